//! Bringing a text to what a draft says.

use std::collections::BTreeMap;

use vixen_ecs::__dynamic::Attachment;

use super::draft::Draft;
use super::groundwork::Prepared;
use super::{edits, warnings};
use crate::contents::{ByEntity, Contents};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::diff::{Diff, Sameness};
use crate::document::{Address, RowIds};
use crate::file::SceneFile;
use crate::file::edit::{Goal, Respelling, View};
use crate::file::prefabs::Pinned;
use crate::resolve::Resolved;

pub(crate) struct Reconciled {
    pub(crate) file: SceneFile,
    /// What that loads as, and the entity of the draft that each of its own is.
    pub(crate) scene: Resolved,
    pub(crate) order: Vec<usize>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// The entities of the draft that no longer follow their prefabs, each with the reason.
    pub(super) detached: BTreeMap<usize, &'static str>,
    /// The values of the draft that are new or changed, and can refer to entities.
    pub(super) referring: Vec<(usize, Attachment)>,
}

impl SceneFile {
    /// `old` is what this file loads as.
    pub(crate) fn reconciled(
        &self,
        old: Resolved,
        mut draft: Draft,
    ) -> Result<Reconciled, SceneError> {
        draft.pinned.extend_from_slice(&old.prefabs);
        let Prepared { file, old, paired } = self.prepared(old, &mut draft)?;
        for &item in paired.unpacked.values() {
            warnings::expect_unpackable(&old, item).map_err(|error| self.refuse(error))?;
        }
        paired.name(&mut draft);
        draft.contents.check_limits(self.options.limits).map_err(|error| self.refuse(error))?;

        let [before, after] = [&old.contents, &draft.contents].map(ByEntity::new);
        let diff = paired.diff(&before, &after);
        let [old_resources, new_resources] =
            [&before, &after].map(|all| ByEntity::new(all.contents.resources()));
        let of_resources = Diff::of_resources(&old_resources, &new_resources, &diff);
        let printer = after.printer(self.options.limits.file_size);
        let rows = Vec::from_iter(0..old.item_count());
        let view = View { scene: &old, entities: &before, rows: &rows };
        let attempt = |respelling| {
            let (mut edits, created) =
                edits::of_the_tree(&file, &old, &diff, &draft, &paired.unpacked)?;
            edits.extend(Goal { diff: &diff, printer, respelling }.entity_edits());
            edits.extend(Goal { diff: &of_resources, printer, respelling }.resource_edits());
            let applied = file.apply(view, edits)?;
            let mut addresses = paired.addresses(&old, &file.row_ids);
            for (entity, &row) in created.into_iter().zip(&applied.created) {
                addresses[entity] = Some(row.into());
            }
            let (scene, order) =
                applied.file.verified(&draft.contents, &addresses, &draft.pinned)?;
            Ok::<_, SceneError>((applied, scene, order))
        };
        // A changed value can give the brackets around it another meaning. It is then printed whole.
        let (applied, scene, order) =
            attempt(Respelling::Filled).or_else(|_| attempt(Respelling::Whole))?;

        let mut warnings = draft.warnings.clone();
        warnings.extend(applied.warnings);
        warnings.extend(warnings::of_cut_edges(&diff, &old, &file.row_ids, &draft));
        let referring = warnings::referring(&diff);
        let detached = draft.detached;
        Ok(Reconciled { file: applied.file, scene, order, warnings, detached, referring })
    }

    /// What this file loads as, if that is `wanted`, and the wanted entity that each of its own is.
    fn verified(
        &self,
        wanted: &Contents,
        addresses: &[Option<Address>],
        pinned: &[Pinned],
    ) -> Result<(Resolved, Vec<usize>), SceneError> {
        let scene = self.loaded(pinned)?;
        let Some(order) = pair_if_equal(&scene, &self.row_ids, wanted, addresses) else {
            let message =
                "Vixen could not make the text say what the world holds; report it as a bug";
            return Err(self.refuse(Diagnostic::error(message)));
        };
        Ok((scene, order))
    }
}

/// The wanted entity that each loaded one is, unless they differ in anything.
fn pair_if_equal(
    loaded: &Resolved,
    row_ids: &RowIds,
    wanted: &Contents,
    addresses: &[Option<Address>],
) -> Option<Vec<usize>> {
    let [before, after] = [&loaded.contents, wanted].map(ByEntity::new);
    let mut diff = Diff::new(&before, &after);
    diff.pair_by_unique(
        |entity| Some(loaded.provenance(entity).address(row_ids)),
        |entity| addresses[entity],
    );
    let [old, new] = [&loaded.contents, wanted].map(|scene| ByEntity::new(scene.resources()));
    let is_same = !diff.changed_entities(&diff.changes(Sameness::Target)).contains(&true)
        && diff.pairs().all(|(old, new)| loaded.contents.ids[old] == wanted.ids[new])
        && Diff::of_resources(&old, &new, &diff).changes(Sameness::Target).is_empty();
    diff.successors.into_iter().collect::<Option<_>>().filter(|_| is_same)
}
