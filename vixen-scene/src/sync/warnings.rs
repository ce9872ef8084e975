//! What a `sync` has to say: the references that it cuts, and the files that have moved on.

use std::collections::HashSet;

use vixen_ecs::__dynamic::{self as ecs, Attachment, walk};
use vixen_ecs::{Entity, World};
use xxhash_rust::xxh3::xxh3_64;

use super::{Draft, Reconciled};
use crate::contents::{path_of, target_of};
use crate::diagnostic::{Diagnostic, shortened};
use crate::diff::{Diff, Sameness};
use crate::document::RowIds;
use crate::file::SceneFile;
use crate::live::instance::to_handle;
use crate::live::root::Root;
use crate::resolve::{Item, Resolved};
use crate::syntax::pieces;

impl SceneFile {
    /// Warns if the world has been reloaded from a text that this file has never had.
    pub(super) fn if_stale(&self, world: &World, root: Entity) -> Option<Diagnostic> {
        let latest = &Root::latest(world, root)?.scene;
        let first = latest.row_ids().filter(|_| latest.resolved().item_count() > 0)?.get(0);
        let live = (0..self.rows().ok()?.heads.len()).map(|row| self.row_ids.get(row));
        let is_known = live.chain(self.deleted.iter().map(|row| row.id)).any(|row| row == first);
        if is_known || latest.resolved().text_hash? == xxh3_64(self.text.as_bytes()) {
            return None;
        }
        Some(Diagnostic::warning(
            "the level has been reloaded from another version of this file, whose new comments and instances are not in this text; read the `SceneFile` again, and reload from its `scene()`",
        ))
    }

    /// Warns if this text, which has loaded as `scene`, does not fit the prefabs that are now on disk.
    pub(super) fn if_outdated(&self, scene: &Resolved) -> Option<Diagnostic> {
        scene.prefabs.first()?;
        let problems =
            self.loaded(&[]).map_or_else(|error| error.diagnostics, |fresh| fresh.warnings);
        let known: HashSet<_> = scene.warnings.iter().map(Diagnostic::message).collect();
        let problem = problems.into_iter().find(|problem| !known.contains(problem.message()))?;
        let message = format_args!(
            "a prefab has changed since the level was spawned, and the text does not fit it: {}",
            problem.message
        );
        Some(Diagnostic::warning(message).within(problem.entity.clone(), &problem.path))
    }
}

/// A warning for each edge of `old` whose target is deleted. A part that is written out is not.
pub(super) fn of_cut_edges(
    diff: &Diff<'_>,
    old: &Resolved,
    row_ids: &RowIds,
    draft: &Draft,
) -> Vec<Diagnostic> {
    if !old.contents.has_edges() {
        return Vec::new();
    }
    let addresses: HashSet<_> = draft.addresses.iter().flatten().collect();
    let ids: HashSet<_> = draft.contents.ids.iter().flatten().collect();
    let is_deleted = |entity: usize| {
        let has_moved_out = old.is_part(entity)
            && old.contents.ids[entity].as_ref().is_some_and(|id| ids.contains(id));
        diff.successors[entity].is_none()
            && !addresses.contains(&old.provenance(entity).address(row_ids))
            && !has_moved_out
    };
    let mut warnings = Vec::new();
    for column in
        old.contents.batch.columns.iter().filter(|column| column.ty().relation().is_some())
    {
        for edge in column.owners.iter().filter(|edge| is_deleted(target_of(edge.key))) {
            let Some(source) = diff.successors[edge.entity as usize] else { continue };
            let name = diff.old.name_of(Attachment { ty: column.ty(), key: edge.key });
            let warning =
                Diagnostic::warning("this edge's target was deleted, so the edge is gone too");
            warnings.push(warning.within(draft.contents.ids[source].clone(), name));
        }
    }
    warnings
}

/// The values that are new or changed, and can refer to entities.
pub(super) fn referring(diff: &Diff<'_>) -> Vec<(usize, Attachment)> {
    let mut columns = diff.new.contents.batch.columns.iter();
    if !columns.any(|column| column.can_refer_to_entities()) {
        return Vec::new();
    }
    let changes = diff.changes(Sameness::Target).into_iter().filter(|change| change.new.is_some());
    let mut all = Vec::from_iter(changes.map(|change| (change.entity, change.attachment)));
    for column in &diff.new.contents.batch.columns {
        let new =
            column.owners.iter().filter(|owner| diff.predecessors[owner.entity as usize].is_none());
        all.extend(
            new.map(|owner| {
                (owner.entity as usize, Attachment { ty: column.ty(), key: owner.key })
            }),
        );
    }
    all.retain(|(_, attachment)| attachment.ty.can_refer_to_entities());
    all.sort_by_key(|&(entity, _)| entity);
    all
}

/// `entities` are those of the draft. A cut is reported by the `sync` that writes it.
pub(super) fn of_dead_targets(
    Reconciled { scene, order, referring, .. }: &Reconciled,
    world: &World,
    entities: &[Entity],
) -> Vec<Diagnostic> {
    if referring.is_empty() {
        return Vec::new();
    }
    let mut ids = vec![None; entities.len()];
    for (id, &entity) in scene.contents.ids.iter().zip(order) {
        ids[entity].clone_from(id);
    }
    let mut warnings = Vec::new();
    for &(entity, attachment) in referring {
        let holder = entities[entity];
        let edge = |target| Attachment::edge(attachment.ty, to_handle(target, entities));
        let in_world = attachment.target().map_or(attachment, edge);
        let Some(value) = ecs::reflected(world, holder, in_world) else { continue };
        walk::references(value, |target, trail| {
            if !world.contains(target) {
                let warning = Diagnostic::warning(format_args!(
                    "entity {holder} refers to {target}, which was deleted, so the reference is written as `None`"
                ));
                warnings
                    .push(warning.within(ids[entity].clone(), path_of(attachment, &ids, trail)));
            }
        });
    }
    warnings
}

/// Refuses to write out an instance whose prefab has an unknown component that mentions one of its
/// ids. In the level, that id would name another entity or none.
pub(super) fn expect_unpackable(scene: &Resolved, row: u32) -> Result<(), Diagnostic> {
    let Item::Instance { prefab, .. } = scene.item(row as usize) else { return Ok(()) };
    let (mention, prefab) = &scene.prefabs[prefab];
    let ids: HashSet<_> = prefab.contents.ids.iter().flatten().map(|id| &**id).collect();
    for (_, unknown) in prefab.contents.unknowns() {
        if let Some(id) = pieces::texts(&unknown.text).find(|text| ids.contains(&**text)) {
            return Err(Diagnostic::error(format_args!(
                "a part that has no id in {:?} has changed, and its instance cannot be written out, since the unknown component `{}` there mentions {:?}; give the part an id in the prefab",
                shortened(&mention.path),
                shortened(&unknown.name),
                shortened(&id),
            )));
        }
    }
    Ok(())
}
