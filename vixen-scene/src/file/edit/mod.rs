//! The edits of a file, and the one way in which they are made.
//!
//! The commands, `sync` and the editor all build [`Edit`]s. Only `apply` knows how a row says them:
//! what goes into `set` or `remove`, when a part needs a row, and when a row has nothing left to say.

mod amendment;
mod apply;
mod changes;
mod differences;
mod entries;
mod fates;
mod overrides;
mod release;
mod resources;
mod row;
mod switches;
mod typed;
mod values;

use std::sync::Arc;

pub(crate) use changes::Applied;
pub(crate) use differences::{Goal, Respelling};

use crate::contents::{ByEntity, Name};
use crate::document::{RowComments, RowId};
use crate::resolve::Resolved;
use crate::syntax::literal::{push_text, spelt};

/// What some rows of a file load as. An edit names an entity by its position here.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) scene: &'a Resolved,
    /// Of that scene.
    pub(crate) entities: &'a ByEntity<'a>,
    /// By item of the scene, the row of the file.
    pub(crate) rows: &'a [usize],
}

/// The edits of one `apply` all speak of the text as it is before any of them.
pub(crate) enum Edit<'a> {
    Row(Subject, RowEdit<'a>),
    Create(NewRow),
    /// Takes out one entity. Its descendants and the references to it need edits of their own.
    Delete(usize),
    /// Takes out a row that is about no entity.
    Discard(usize),
    /// Brings back a deleted row, with those of its parts.
    Undelete(RowId),
    /// Brings back the part that this row removes.
    Unremove(usize),
    /// Has the row of a part be about another.
    Repoint {
        row: usize,
        part: String,
    },
    /// Gives a row another place, with those of its parts.
    Move {
        row: usize,
        rows_before: usize,
    },
    /// All that names the entity follows, and so do the ids of its parts.
    Rename {
        entity: usize,
        id: Option<Arc<str>>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Entity(usize),
    Resources,
}

/// An edit that concerns one row alone. A `&str` is spelt as a person would type it.
pub(crate) enum RowEdit<'a> {
    Add(&'a str),
    Set {
        path: &'a str,
        value: &'a str,
    },
    Remove(&'a str),
    /// Makes the component of this name what the entity has at the goal, which may be nothing.
    Put(&'a str, Goal<'a>),
    /// Drops each override that concerns what lies at `route` in a value.
    Revert {
        name: Name,
        route: &'a [usize],
    },
    /// As `Revert`, by a path. The rest of an override that covers more than that stays overridden.
    Release(&'a str),
    /// Drops every override.
    ReleaseAll,
    /// Drops each override that keeps the prefab's value away.
    Readmit(Name),
    /// Turns a whole component of an instance or a part into a `set` for each field that it writes.
    Narrow(&'a str),
    /// Drops each edge whose target is no entity of the view.
    DropLostEdges,
    Switch {
        component: Option<&'a str>,
        is_on: bool,
    },
    Kind(Option<&'a str>),
    /// By the id that it will have.
    Parent(Option<&'a str>),
}

#[derive(Default)]
pub(crate) struct NewRow {
    /// Without its comma, and without the margin of its first line.
    pub(crate) text: String,
    pub(crate) comments: RowComments,
    pub(crate) id: Option<Arc<str>>,
    pub(crate) rows_before: usize,
    /// The row of an instance that this one writes out, and whose comments it takes.
    pub(crate) replaces: Option<usize>,
}

impl NewRow {
    /// An instance if it has a `prefab`, and else an entity with no components.
    pub(crate) fn bare(
        id: Option<&str>,
        prefab: Option<&str>,
        parent: Option<&str>,
        rows_before: usize,
    ) -> Self {
        let mut keys = Vec::new();
        for (key, text) in [("id", id), ("prefab", prefab), ("parent", parent)] {
            keys.extend(text.map(|text| format!("{key}: {}", spelt(push_text, text))));
        }
        let text = format!("({})", keys.join(", "));
        Self { text, id: id.map(Arc::from), rows_before, ..Self::default() }
    }
}

impl<'a> RowEdit<'a> {
    /// The path that a refusal names.
    pub(crate) fn path(&self) -> &'a str {
        match *self {
            Self::Add(path)
            | Self::Set { path, .. }
            | Self::Remove(path)
            | Self::Narrow(path)
            | Self::Release(path) => path,
            Self::Switch { component: Some(name), .. } => name,
            _ => "",
        }
    }
}
