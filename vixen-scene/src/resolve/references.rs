//! Ids, and the references to them, which may point forwards.
//!
//! Until the whole text is read, a parent or a reference holds the offset at which its id is
//! written. So waiting takes no memory, and an error still finds its place.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::iter::successors;
use std::sync::Arc;

use vixen_ecs::__private::{KindId, nearest};
use vixen_ecs::Entity;

use crate::contents::{Contents, is_of_kind, reference, remap_column, target};
use crate::diagnostic::{Report, shortened};
use crate::syntax::{Form, Node, Tree};

/// The ids that a text gives.
pub(super) type Ids = HashMap<Arc<str>, Bearer>;

#[derive(Clone, Copy)]
pub(super) struct Bearer {
    pub(super) item: u32,
    /// Where the id is written.
    pub(super) at: u32,
}

/// Gives the entity that has an id, or `Some(None)` if that is a part which was removed.
pub(super) type Find<'a> = &'a dyn Fn(&str) -> Option<Option<u32>>;

/// Stands for the id that is written at `offset`, and differs from every [`reference`].
pub(super) fn pending(offset: u32) -> Entity {
    Entity::from_bits(u64::from(offset) + (2 << 32))
}

/// What a prefab's reference becomes when the instance removes its target.
pub(super) const CUT: Entity = Entity::from_bits(3 << 32);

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
/// `parents` has the offset of each parent that this text gives.
pub(super) fn resolve(
    bearer_of: Find<'_>,
    parents: Vec<Option<u32>>,
    contents: &mut Contents,
    tree: &Tree<'_>,
    report: &mut Report,
) {
    let (kinds, ids) = (contents.kinds(), &contents.ids);
    let mut find = |offset: usize, kind: Option<KindId>, holder: usize, path: &dyn Display| {
        let node = tree.leaf(offset);
        let id = node.text()?;
        let mut refuse = |message: &dyn Display| {
            report.entity = ids.get(holder).cloned().flatten();
            report.error(node, path, message);
        };
        let bearer = bearer_of(&id);
        match bearer {
            Some(Some(_)) => {}
            Some(None) => refuse(&format_args!(
                "the part {:?} is removed; name another entity, or keep the part",
                shortened(&id)
            )),
            None => refuse(&no_such_id(&id, ids, "give one that id, or write `None`")),
        }
        let entity = bearer??;
        let tag = kinds[entity as usize];
        if let Some(KindId { name, .. }) = kind.filter(|&kind| !is_of_kind(tag, kind)) {
            let actual = tag.map_or("of no kind".into(), |tag| format!("a `{}`", tag.name));
            refuse(&format!("this must name a `{name}`, but {:?} is {actual}", shortened(&id)));
        }
        Some(entity)
    };

    for (index, (entity, offset)) in contents.batch.entities.iter_mut().zip(&parents).enumerate() {
        if let Some(offset) = offset {
            entity.parent = find(*offset as usize, None, index, &"parent");
        }
    }
    let resources =
        contents.resources.iter_mut().flat_map(|it| &mut it.batch.columns).map(|it| (it, true));
    for (column, is_resource) in
        contents.batch.columns.iter_mut().map(|it| (it, false)).chain(resources)
    {
        remap_column(column, |held, kind, holder, path| {
            let holder = if is_resource { usize::MAX } else { holder };
            if held != pending(target(held) as u32) {
                return held;
            }
            reference(find(target(held), kind, holder, path).unwrap_or(u32::MAX))
        });
    }
    for start in contents.cycles() {
        // A part's parent is given by its prefab, which has no cycle.
        let mut cycle = successors(Some(start), |&entity| contents.parent(entity));
        let Some((entity, offset)) = cycle.find_map(|it| Some((it, parents[it]?))) else {
            continue;
        };
        let message =
            "the parents form a cycle, so this entity is its own ancestor; remove one `parent`";
        report.entity = contents.ids[entity].clone();
        report.error(tree.leaf(offset as usize), "parent", message);
        contents.batch.entities[entity].parent = None;
    }
}
