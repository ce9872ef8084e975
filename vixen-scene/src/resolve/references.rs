//! Ids, and the references to them, which may point forwards.
//!
//! Until the whole text is read, a parent or a reference holds the offset at which its id is
//! written. So waiting takes no memory, and an error still finds its place.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use vixen_ecs::__private::{KindId, nearest};

use crate::contents::{Contents, is_of_kind, reference, remap_column, target};
use crate::diagnostic::{Report, shortened};
use crate::syntax::{Form, Node, Tree};

/// The entity that has each id.
pub(super) type Ids = HashMap<Arc<str>, u32>;

pub(super) const WANTED: &str = "an entity's id in double quotes, or `None`";

/// If `node` is a reference: the offset of the id that it names, unless it is `None`.
pub(super) fn mention(node: Node<'_>) -> Option<Option<u32>> {
    let id = node.implicit_some();
    id.is_none_or(|id| id.form == Form::Text).then(|| id.map(|id| id.span().start as u32))
}

/// The message for an id that is none of `ids`, which is made only when it is printed.
pub(crate) fn no_such_id(id: &str, ids: &[Option<Arc<str>>], otherwise: &str) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "no entity has the id {:?}; ", shortened(id))?;
        match nearest(id, ids.iter().flatten().map(|id| &**id)) {
            Some(nearest) => write!(f, "did you mean {nearest:?}?"),
            None => f.write_str(otherwise),
        }
    })
}

/// Turns every offset into an entity. A reference that names none then leads nowhere.
pub(super) fn resolve(bearers: &Ids, contents: &mut Contents, tree: &Tree, report: &mut Report) {
    let (kinds, ids) = (contents.kinds(), &contents.ids);
    let mut find = |offset: usize, kind: Option<KindId>, holder: usize, path: &dyn Display| {
        let node = tree.leaf(offset);
        let id = node.text()?;
        let mut refuse = |message: &dyn Display| {
            report.entity = ids[holder].clone();
            report.error(node, path, message);
        };
        let Some(&entity) = bearers.get(&*id) else {
            refuse(&no_such_id(&id, ids, "give one that id, or write `None`"));
            return None;
        };
        let tag = kinds[entity as usize];
        if let Some(KindId { name, .. }) = kind.filter(|&kind| !is_of_kind(tag, kind)) {
            let actual = tag.map_or("of no kind".into(), |tag| format!("a `{}`", tag.name));
            refuse(&format!("this must name a `{name}`, but {:?} is {actual}", shortened(&id)));
        }
        Some(entity)
    };

    let offsets: Vec<_> = contents.batch.entities.iter().map(|entity| entity.parent).collect();
    for (index, entity) in contents.batch.entities.iter_mut().enumerate() {
        entity.parent = entity.parent.and_then(|at| find(at as usize, None, index, &"parent"));
    }
    for column in &mut contents.batch.columns {
        remap_column(column, |offset, kind, holder, path| {
            reference(find(target(offset), kind, holder, path).unwrap_or(u32::MAX))
        });
    }
    for entity in contents.cycles() {
        let cycle =
            "the parents form a cycle, so this entity is its own ancestor; remove one `parent`";
        report.entity = contents.ids[entity].clone();
        report.error(tree.leaf(offsets[entity].unwrap_or(0) as usize), "parent", cycle);
    }
}
