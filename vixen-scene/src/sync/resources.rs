//! Keeping the resources that a file has in step with the world's. It gains no others.

use vixen_ecs::World;

use super::patch::Patch;
use crate::contents::{ByEntity, Contents};
use crate::diagnostic::Limits;
use crate::diff::Diff;
use crate::document::{Document, Splices};
use crate::live::resources::{info_of, resources_of};

/// The world's values of the resources that `old` has.
pub(super) fn capture(world: &World, old: &Contents) -> Option<Contents> {
    let old = old.resources.as_deref()?;
    let known = old.batch.columns.iter().map(|column| info_of(column.ty()));
    Some(Contents { unknowns: old.unknowns.clone(), ..resources_of(world, known) })
}

/// `text` has the entities of the new scene, and still the resources of the old.
pub(super) fn patch(
    text: String,
    scenes: &Diff<'_>,
    limits: Limits,
    keeps_spelling: bool,
) -> String {
    if scenes.old.contents.resources.is_none() {
        return text;
    }
    let [old, new] =
        [scenes.old, scenes.new].map(|scene| ByEntity::new(scene.contents.resources()));
    let diff = Diff::of_resources(&old, &new, scenes);
    let document = Document::salvage(&text, limits);
    let Some((written, map)) =
        document.resources().and_then(|written| Some((written, written.components?)))
    else {
        return text;
    };
    let printer = scenes.new.printer(limits.file_size);
    let mut patch = Patch { diff: &diff, printer, keeps_spelling, splices: Splices::default() };
    let (is_gone, _) = patch.components(&written, 0, 0);
    patch.splices.regroup(map, |index| is_gone[index], Vec::new());
    patch.splices.apply(&text, 0..text.len())
}
