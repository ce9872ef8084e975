//! Bringing a text up to the game's revision, before any type is looked at.
//!
//! An instance is first expanded, as text, from its prefab at the same revision.

mod ahead;
mod events;
mod instances;
mod old_entity;
mod overrides;
mod path;
mod piece;
mod prefabs;
mod values;

use std::ops::Range;
use std::sync::OnceLock;

pub(crate) use instances::{InstanceFate, MigratedInstance};
pub use old_entity::OldEntity;
pub(crate) use path::is_same_component;
pub(crate) use piece::{ANY_DEPTH, with_node};
pub(crate) use prefabs::{Instances, OldPrefabs, ReadPrefab};

use crate::diagnostic::{Diagnostic, Limits, SceneError};
use crate::document::Document;

/// Vixen writes the revision within so many bytes, which spares a current file a second parse.
const USUAL_HEAD: usize = 4096;

type Migrate = fn(&mut OldEntity) -> Result<(), SceneError>;

/// What [`register_migration!`](crate::register_migration) submits.
#[doc(hidden)]
pub struct Migration {
    revision: u32,
    step: Migrate,
}

inventory::collect!(Migration);

impl Migration {
    pub const fn new(revision: u32, step: Migrate) -> Self {
        assert!(revision > 0, "a file with no revision is at 0, so the first migration is 1");
        Self { revision, step }
    }
}

/// Registers a function that brings each entity of an older file to this `revision`.
///
/// A file's revision is the game's own number, and is 0 if the file has none. Writers stamp the
/// highest one that is registered. A read runs each migration above the file's, in order, on every
/// entity and on the resources. See [`OldEntity`] for an example.
#[macro_export]
macro_rules! register_migration {
    ($revision:expr, $step:expr $(,)?) => {
        $crate::__private::submit! {
            ::core::stringify!($revision);
            $crate::__private::Migration::new($revision, $step)
        }
    };
}

fn migrations() -> &'static [&'static Migration] {
    static SORTED: OnceLock<Vec<&Migration>> = OnceLock::new();
    SORTED.get_or_init(|| {
        let mut all: Vec<_> = inventory::iter::<Migration>().collect();
        all.sort_by_key(|migration| migration.revision);
        all
    })
}

/// The revision that this program writes.
pub(crate) fn revision() -> u32 {
    migrations().last().map_or(0, |migration| migration.revision)
}

/// Whether the start of a text shows that it needs no migration.
pub(crate) fn is_surely_current(text: &str, limits: Limits) -> bool {
    let head = &text[..text.floor_char_boundary(USUAL_HEAD)];
    let is_current = |(_, own)| own == Some(revision());
    revision() == 0 || Document::salvage(head, limits).revision().is_some_and(is_current)
}

/// The revision of a document, unless that is no number.
pub(crate) fn revision_of(document: &Document<'_>) -> Option<u32> {
    document.revision().map_or(Some(0), |(_, own)| own)
}

/// The migrations that lead from the start of `revisions` to its end.
fn due(revisions: Range<u32>) -> &'static [&'static Migration] {
    let count = |revision| migrations().partition_point(|migration| migration.revision <= revision);
    &migrations()[count(revisions.start)..count(revisions.end.max(revisions.start))]
}

/// Fails if two of the migrations above `own` have one number.
pub(crate) fn expect_distinct(own: u32) -> Result<(), SceneError> {
    match due(own..revision()).windows(2).find(|pair| pair[0].revision == pair[1].revision) {
        Some(twins) => Err(SceneError::new(format_args!(
            "two migrations are registered for revision {}; give one another number",
            twins[0].revision
        ))),
        None => Ok(()),
    }
}

impl Migration {
    fn run(&self, old: &mut OldEntity) -> Result<(), Diagnostic> {
        let result = if old.is_resources() {
            events::run_keeping_places(self.step, old)
        } else {
            (self.step)(old)
        };
        old.end_migration();
        result.map_err(|error| {
            let cause = &error.diagnostics[0];
            let message = format_args!(
                "the migration to revision {} failed: {}",
                self.revision, cause.message
            );
            Diagnostic::error(message).within(None, &cause.path)
        })
    }
}

/// Brings `old` from the start of `revisions` to its end.
pub(crate) fn run(revisions: Range<u32>, old: &mut OldEntity) -> Result<(), Diagnostic> {
    due(revisions).iter().try_for_each(|migration| migration.run(old))
}

pub(crate) fn revisions_before_each() -> impl Iterator<Item = u32> {
    migrations().iter().map(|migration| migration.revision - 1)
}
