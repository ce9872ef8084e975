//! Ids, and the references to them, which may point forwards.
//!
//! Until the whole text is read, a parent or a reference holds the offset at which its id is
//! written. So waiting takes no memory, and an error still finds its place.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use vixen_ecs::__private::{Attachment, KindId, nearest, walk};

use crate::contents::{Contents, is_of_kind, path_of, reference, target};
use crate::diagnostic::{Report, shortened};
use crate::syntax::{Form, Node, Tree};

/// The offset of the id that `node` names, unless it is `None`. The error says what was wanted.
pub(super) fn mention(node: Node<'_>) -> Result<Option<u32>, &'static str> {
    match node.implicit_some() {
        Some(id) if id.form != Form::Text => Err("an entity's id in double quotes, or `None`"),
        id => Ok(id.map(|id| id.span().start as u32)),
    }
}

/// The entity that has each id.
#[derive(Default)]
pub(super) struct Ids(HashMap<Arc<str>, u32>);

impl Ids {
    /// Gives `id` to `entity`, and says whether it was still free.
    pub(super) fn define(&mut self, id: &Arc<str>, entity: u32) -> bool {
        *self.0.entry(id.clone()).or_insert(entity) == entity
    }

    /// Turns every offset into an entity. A reference that names none then leads nowhere.
    pub(super) fn resolve(&self, contents: &mut Contents, tree: &Tree<'_>, report: &mut Report) {
        let (kinds, ids) = (contents.kinds(), &contents.ids);
        let mut advice = HashMap::new();
        let mut find = |offset: usize, kind: Option<KindId>, holder: usize, path: &dyn Display| {
            let node = tree.leaf(offset);
            let id = node.text().unwrap_or_default();
            let found = self.0.get(&*id).copied();
            let misfit =
                found.zip(kind).filter(|&(it, kind)| !is_of_kind(kinds[it as usize], kind));
            if found.is_none() || misfit.is_some() {
                let id = shortened(&id).into_owned();
                report.entity = ids[holder].clone();
                report.error(node.span(), path, || match misfit {
                    Some((entity, kind)) => {
                        let actual = kinds[entity as usize]
                            .map_or("of no kind".into(), |tag| format!("a `{}`", tag.name));
                        format!("this must name a `{}`, but {id:?} is {actual}", kind.name)
                    }
                    None => match advice
                        .entry(id.clone())
                        .or_insert_with(|| nearest(&id, ids.iter().flatten().map(|id| &**id)))
                    {
                        Some(nearest) => {
                            format!("no entity has the id {id:?}; did you mean {nearest:?}?")
                        }
                        None => format!(
                            "no entity has the id {id:?}; give one that id, or write `None`"
                        ),
                    },
                });
            }
            found
        };

        let offsets: Vec<_> = contents.batch.entities.iter().map(|entity| entity.parent).collect();
        for (index, entity) in contents.batch.entities.iter_mut().enumerate() {
            entity.parent = entity.parent.and_then(|at| find(at as usize, None, index, &"parent"));
        }
        for column in contents.batch.columns.iter_mut().filter(|it| it.can_refer_to_entities()) {
            let ty = column.ty();
            for (row, owner) in column.owners.iter().enumerate() {
                let value = column.values.get_mut(row).reflect_mut().expect("it has references");
                walk::remap_references(value, |offset, kind, trail| {
                    let path = path_of(Attachment { ty, key: owner.key }, trail);
                    reference(
                        find(target(offset), kind, owner.entity as usize, &path)
                            .unwrap_or(u32::MAX),
                    )
                });
            }
        }
        for entity in contents.cycles() {
            report.entity = contents.ids[entity].clone();
            let parent = tree.leaf(offsets[entity].expect("it has a parent") as usize);
            report.error(parent.span(), "parent", || "the parents form a cycle, so this entity is its own ancestor; remove one `parent`");
        }
    }
}
