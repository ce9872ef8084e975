//! What the migrations change in a text. The result is another text, which a load decodes and
//! `upgrade` saves.

use std::path::Path;
use std::sync::OnceLock;

use super::{ReadOptions, decode_document, rewrite};
use crate::contents::{ByEntity, Contents};
use crate::diagnostic::{Failure, Limits, Report, SceneError, Source};
use crate::document::{Document, Splices, WrittenEntity};
use crate::migration::{
    self, InstanceFate, Instances, OldEntity, OldPrefabs, is_surely_current, revision, revision_of,
};
use crate::syntax::Node;

/// The file that a text is of, and where its prefabs come from.
pub(crate) struct Surroundings<'a> {
    pub(crate) identity: &'a Path,
    pub(crate) prefabs: &'a mut OldPrefabs,
    /// A prefab is given no resources.
    pub(crate) is_prefab: bool,
}

/// The text's document and what the migrations change in it, unless it is up to date.
pub(crate) fn migrate<'s>(
    source: Source<'s>,
    limits: Limits,
    surroundings: Option<Surroundings<'_>>,
) -> Result<Option<(Document<'s>, Splices)>, SceneError> {
    if is_surely_current(source.text, limits) {
        return Ok(None);
    }
    let document = Document::parse(source, limits)?;
    Ok(changes(&document, source, surroundings)?.map(|splices| (document, splices)))
}

pub(super) fn changes(
    document: &Document<'_>,
    source: Source<'_>,
    surroundings: Option<Surroundings<'_>>,
) -> Result<Option<Splices>, SceneError> {
    let Some(own) = revision_of(document).filter(|&own| own < revision()) else { return Ok(None) };
    migration::expect_distinct(own).map_err(|error| error.in_file(source.file))?;
    let is_prefab = surroundings.as_ref().is_some_and(|around| around.is_prefab);
    let mut inheritance = surroundings.map(|around| (around.prefabs, around.identity, None));
    let mut splices = Splices::default();
    let mut report = Report::default();
    let mut note = |row: Option<&WrittenEntity<'_>>, result: Result<(), Failure>| {
        if let Err((at, error)) = result {
            report.entity = row.and_then(|row| row.part.or(row.id)?.text()).map(Into::into);
            report.error(at, &error.path, &error.message);
        }
    };
    for row in document.entities() {
        let fate = match &mut inheritance {
            Some((prefabs, identity, instances)) if row.inherits() => {
                let instances = instances
                    .get_or_insert_with(|| Instances::of(document, identity.to_path_buf()));
                prefabs.migrate(&row, instances, own)
            }
            _ => Ok(InstanceFate::IsOrphan),
        };
        let result = fate.and_then(|fate| match fate {
            InstanceFate::Stays => Ok(()),
            InstanceFate::Becomes(migrated) => rewrite::as_overrides(&row, &migrated, &mut splices),
            InstanceFate::IsOrphan => {
                in_place(OldEntity::of_entity(&row), row.node, own, &mut splices)
            }
        });
        note(Some(&row), result);
    }
    match document.resources().and_then(|written| written.components) {
        Some(map) => {
            note(None, in_place(OldEntity::of_resources(Some(map)), map, own, &mut splices))
        }
        None if is_prefab => {}
        None => note(None, add_resources(document, own, &mut splices)),
    }
    report.finish(source)?;
    Ok(Some(splices))
}

/// `node` is the text that `old` was made from.
fn in_place(
    mut old: OldEntity,
    node: Node<'_>,
    own: u32,
    splices: &mut Splices,
) -> Result<(), Failure> {
    migration::run(own..revision(), &mut old).map_err(|error| (node.span(), error))?;
    splices.absorb(old.splices(), node.span().start);
    Ok(())
}

fn add_resources(document: &Document<'_>, own: u32, splices: &mut Splices) -> Result<(), Failure> {
    let root = document.tree.root().expect("it was parsed");
    let mut added = OldEntity::of_resources(None);
    migration::run(own..revision(), &mut added).map_err(|error| (root.span(), error))?;
    if !added.is_empty() {
        document.set_keys(splices, [("resources", added.text())]);
    }
    Ok(())
}

/// The entry of each resource, as a file would have it.
fn entries(resources: &Contents) -> Vec<String> {
    let all = ByEntity::new(resources);
    all.held(0).iter().map(|held| held.entry(all.printer(u64::MAX))).collect()
}

impl Contents {
    /// Whether it has resources beside those that the migrations give every file. Nothing tells a
    /// prefab that is read alone from a level, so it gets those too.
    pub(crate) fn has_resources_of_its_own(&self) -> bool {
        static GIVEN: OnceLock<Vec<String>> = OnceLock::new();
        let given_from = |own| {
            let mut added = OldEntity::of_resources(None);
            migration::run(own..revision(), &mut added).ok()?;
            let text = format!("(resources: {})", added.text());
            let (_, decoded) =
                decode_document(Source { text: &text, file: None }, ReadOptions::new()).ok()?;
            Some(entries(decoded.written.resources()))
        };
        let given =
            || migration::revisions_before_each().filter_map(given_from).flatten().collect();
        self.resources.is_some()
            && !entries(self.resources())
                .iter()
                .all(|entry| GIVEN.get_or_init(given).contains(entry))
    }
}
