//! Bringing a text up to the game's revision, before any type is looked at.
//!
//! The result is another text, which loading decodes and `upgrade` saves.

mod events;
mod old_entity;
mod piece;
mod values;

use std::sync::OnceLock;

pub use old_entity::OldEntity;

use crate::diagnostic::{Limits, Report, SceneError, Source, Span};
use crate::document::{Document, Splices};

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

/// The text's document and what the migrations change in it, unless it is up to date.
pub(crate) fn migrate(
    source: Source<'_>,
    limits: Limits,
) -> Result<Option<(Document<'_>, Splices)>, SceneError> {
    if is_surely_current(source.text, limits) {
        return Ok(None);
    }
    migrate_document(Document::parse(source, limits)?, source)
}

/// As [`migrate`], given the text's document.
pub(crate) fn migrate_document<'s>(
    document: Document<'s>,
    source: Source<'s>,
) -> Result<Option<(Document<'s>, Splices)>, SceneError> {
    let Some(own) =
        document.revision().map_or(Some(0), |(_, own)| own).filter(|&own| own < revision())
    else {
        return Ok(None);
    };
    let due = &migrations()[migrations().partition_point(|migration| migration.revision <= own)..];
    if let Some(twins) = due.windows(2).find(|pair| pair[0].revision == pair[1].revision) {
        let message = format_args!(
            "two migrations are registered for revision {}; give one another number",
            twins[0].revision
        );
        return Err(SceneError::new(message).in_file(source.file));
    }
    let mut splices = Splices::default();
    let mut report = Report::default();
    for entity in document.entities() {
        let mut old = OldEntity::of_entity(&entity);
        run(due, &mut old, entity.node.span(), &mut report);
        splices.absorb(old.splices(), entity.node.span().start);
    }
    let root = document.tree.root().expect("it was parsed");
    let resources = document.resources();
    let mut old = OldEntity::of_resources(resources.and_then(|written| written.components));
    run(due, &mut old, resources.map_or(root, |written| written.node).span(), &mut report);
    match resources.and_then(|written| written.components) {
        Some(map) => splices.absorb(old.splices(), map.span().start),
        None if let Some(map) = old.text_if_changed() => {
            document.set_keys(&mut splices, [("resources", map)])
        }
        None => {}
    }
    report.finish(source)?;
    Ok(Some((document, splices)))
}

fn run(due: &[&Migration], old: &mut OldEntity, at: Span, report: &mut Report) {
    let mut attempt = |step: Migrate| {
        if old.is_resources() { events::run_keeping_places(step, old) } else { step(old) }
    };
    let failure = due.iter().find_map(|due| Some((due.revision, attempt(due.step).err()?)));
    if let Some((revision, error)) = failure {
        let cause = &error.diagnostics[0];
        report.entity = old.id().map(Into::into);
        report.error(
            at,
            &cause.path,
            format_args!("the migration to revision {revision} failed: {}", cause.message),
        );
    }
}
