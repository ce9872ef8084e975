//! Ids, and the references to them, which may point forwards.
//!
//! Until the whole text is read, a parent or a reference holds the offset at which its id is
//! written. So waiting takes no memory, and an error still finds its place. An edge's target may
//! be written inside a path, so it holds an index into the written targets instead.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::iter::successors;
use std::mem;
use std::sync::Arc;

use vixen_ecs::__dynamic::{KindId, nearest};
use vixen_ecs::Entity;

use crate::contents::{Contents, Name, is_of_kind, reference, remap_column, target};
use crate::diagnostic::{Report, Span, shortened};
use crate::syntax::{Form, Node, Tree};

/// The ids that a text gives.
pub(super) type Bearers = HashMap<Arc<str>, Bearer>;

#[derive(Clone, Copy)]
pub(super) struct Bearer {
    pub(super) item: u32,
    /// Where the id is written.
    pub(super) at: u32,
}

/// What an id leads to.
#[derive(Clone, Copy)]
pub(super) enum Found {
    Entity(u32),
    RemovedPart,
    Nothing,
}

pub(super) type Find<'a> = &'a dyn Fn(&str) -> Found;

/// Stands for the id that is written at `offset`, and differs from every [`reference`].
pub(super) fn pending(offset: u32) -> Entity {
    Entity::from_bits(u64::from(offset) + (2 << 32))
}

/// What a prefab's reference or target becomes when the instance removes that `member`.
pub(super) fn cut(member: u32) -> Entity {
    Entity::from_bits(u64::from(member) + (3 << 32))
}

pub(super) fn is_cut(reference: Entity) -> bool {
    reference == cut(target(reference) as u32)
}

pub(super) const WANTED_TARGET: &str = "a target's id in double quotes";

pub(super) const WANTED: &str = "an entity's id in double quotes, or `None`";

/// The [`pending`] reference that `node` is, if it is one. `None` in a text is `Entity::NONE`.
pub(super) fn read(node: Node<'_>) -> Option<Entity> {
    match node.implicit_some() {
        Some(id) if id.form == Form::Text => Some(pending(id.span().start as u32)),
        Some(_) => None,
        None => Some(Entity::NONE),
    }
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

/// Why an id names no entity.
pub(super) fn no_bearer(
    id: &str,
    found: Found,
    ids: &[Option<Arc<str>>],
    otherwise: &str,
) -> impl Display {
    fmt::from_fn(move |f| match found {
        Found::RemovedPart => {
            write!(
                f,
                "the part {:?} is removed; name another entity, or keep the part",
                shortened(id)
            )
        }
        Found::Entity(_) | Found::Nothing => no_such_id(id, ids, otherwise).fmt(f),
    })
}

/// Turns every written target into an entity. An edge that names none is dropped.
pub(super) fn resolve_targets(
    bearer_of: Find<'_>,
    places: &[Span],
    contents: &mut Contents,
    report: &mut Report,
) {
    let written = mem::take(&mut contents.written_targets);
    let ids = &contents.ids;
    for column in &mut contents.batch.columns {
        let ty = column.ty();
        column.retarget(|source, held| {
            let index = target(held);
            let id = written.get(index).filter(|_| held == pending(index as u32));
            let Some(Some(id)) = id else { return held };
            let found = bearer_of(id);
            if let Found::Entity(entity) = found {
                return reference(entity);
            }
            report.entity = ids[source].clone();
            let why = no_bearer(id, found, ids, "give one that id, or remove the edge");
            report.error(places[index].clone(), Name::Edge(ty, shortened(id).into()), why);
            Entity::NONE
        });
    }
    contents.batch.columns.retain(|column| !column.owners.is_empty());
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
    let kinds = contents.kinds();
    let ids = &contents.ids;
    let mut find =
        |offset: usize, kind: Option<KindId>, holder: Option<usize>, path: &dyn Display| {
            let node = tree.leaf(offset);
            let id = node.text()?;
            let mut refuse = |message: &dyn Display| {
                report.entity = holder.and_then(|holder| ids[holder].clone());
                report.error(node, path, message);
            };
            let found = bearer_of(&id);
            let Found::Entity(entity) = found else {
                refuse(&no_bearer(&id, found, ids, "give one that id, or write `None`"));
                return None;
            };
            let tag = kinds[entity as usize];
            if let Some(KindId { name, .. }) = kind.filter(|&kind| !is_of_kind(tag, kind)) {
                let actual = tag.map_or("of no kind".into(), |tag| format!("a `{}`", tag.name));
                refuse(&format!("this must name a `{name}`, but {:?} is {actual}", shortened(&id)));
            }
            Some(entity)
        };

    for (index, (entity, offset)) in contents.batch.entities.iter_mut().zip(&parents).enumerate() {
        if let Some(offset) = offset {
            entity.parent = find(*offset as usize, None, Some(index), &"parent");
        }
    }
    let resources = contents
        .resources
        .iter_mut()
        .flat_map(|resources| &mut resources.batch.columns)
        .map(|column| (column, true));
    for (column, is_resource) in
        contents.batch.columns.iter_mut().map(|column| (column, false)).chain(resources)
    {
        remap_column(column, ids, |held, kind, holder, path| {
            let holder = Some(holder).filter(|_| !is_resource);
            if held != pending(target(held) as u32) {
                return held;
            }
            reference(find(target(held), kind, holder, path).unwrap_or(u32::MAX))
        });
    }
    for start in contents.cycles() {
        // A part's parent is given by its prefab, which has no cycle.
        let mut cycle = successors(Some(start), |&entity| contents.parent(entity));
        let Some((entity, offset)) = cycle.find_map(|entity| Some((entity, parents[entity]?)))
        else {
            continue;
        };
        let message =
            "the parents form a cycle, so this entity is its own ancestor; remove one `parent`";
        report.entity = contents.ids[entity].clone();
        report.error(tree.leaf(offset as usize), "parent", message);
        contents.batch.entities[entity].parent = None;
    }
}
