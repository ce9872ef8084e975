//! What a `sync` has to say: the references that it cuts, and the files that have moved on.

use std::collections::{BTreeSet, HashMap, HashSet};

use vixen_ecs::__dynamic::{self as ecs, Attachment, walk};
use vixen_ecs::{Entity, World};
use xxhash_rust::xxh3::xxh3_64;

use crate::contents::{path_of, target_of};
use crate::diagnostic::{Diagnostic, shortened};
use crate::diff::Diff;
use crate::document::Slot;
use crate::file::SceneFile;
use crate::live::Scene;
use crate::live::ids::stale_mention;
use crate::live::instance::to_handle;
use crate::live::origin::Origin;
use crate::live::root::Root;
use crate::live::roster::Marks;
use crate::resolve::{Item, Resolved};
use crate::syntax::pieces;

/// `entities` are those of the new scene. A cut is reported by the `sync` that writes it.
pub(super) fn of(
    diff: &Diff<'_>,
    is_deleted: impl Fn(usize) -> bool,
    world: &World,
    entities: &[Entity],
) -> Vec<Diagnostic> {
    let mut warnings = to_deleted(diff, world, entities);
    warnings.extend(edges_to_deleted(diff, is_deleted));
    let old = diff.old.contents;
    let new = diff.new.contents;
    let old_ids = old.ids.iter().zip(&diff.successors);
    let fates: HashMap<_, _> = old_ids
        .filter_map(|(id, successor)| match successor.map(|successor| &new.ids[successor]) {
            None => Some((id.as_deref()?, "was deleted")),
            Some(new_id) => (new_id != id).then_some((id.as_deref()?, "was renamed")),
        })
        .collect();
    for (holder, unknown) in new.unknowns() {
        for id in pieces::texts(&unknown.text).collect::<BTreeSet<_>>() {
            let holder = || new.ids[holder as usize].clone();
            warnings
                .extend(fates.get(&*id).map(|fate| stale_mention(holder(), unknown, &id, fate)));
        }
    }
    warnings
}

impl SceneFile {
    /// Warns if the world has been reloaded from a text that this file has never had.
    pub(super) fn if_stale(
        &self,
        world: &World,
        root: Entity,
        slots: &[Slot],
    ) -> Option<Diagnostic> {
        let latest = &Root::latest(world, root)?.scene;
        let is_other = latest.resolved().text_hash? != xxh3_64(self.text.as_bytes())
            && latest.resolved().item_count() > 0
            && slots.iter().all(|slot| slot.mark != latest.marks().get(0));
        is_other.then(|| Diagnostic::warning(
            "the level has been reloaded from another version of this file, whose new comments and instances are not in this text; read the `SceneFile` again, and reload from its `scene()`",
        ))
    }

    /// Warns if `text`, which loads as `scene`, does not fit the prefabs that are now on disk.
    pub(super) fn if_outdated(&self, text: &str, scene: &Scene) -> Option<Diagnostic> {
        scene.resolved().prefabs.first()?;
        let problems = match self.load(text, &[]) {
            Ok(fresh) => fresh.warnings,
            Err(error) => error.diagnostics,
        };
        let known: HashSet<_> = scene.resolved().warnings.iter().map(Diagnostic::message).collect();
        let problem = problems.into_iter().find(|problem| !known.contains(problem.message()))?;
        let message = format_args!(
            "a prefab has changed since the level was spawned, and the text does not fit it: {}",
            problem.message
        );
        Some(Diagnostic::warning(message).within(problem.entity.clone(), &problem.path))
    }
}

/// The marks and the parts of the entities that the text gives and the world has lost, if the text
/// has edges. The diff cannot tell those from parts that were removed before, or that are detached.
pub(super) fn deleted_targets(
    loaded: &Resolved,
    marks: &Marks,
    origins: &[Origin],
) -> HashSet<(u32, u32)> {
    if !loaded.contents.has_edges() {
        return HashSet::new();
    }
    let alive: HashSet<_> = origins.iter().map(|origin| (origin.mark, origin.part)).collect();
    let given = (0..loaded.contents.len()).map(|entity| marks.origin(loaded.provenance(entity)));
    given.filter(|origin| !alive.contains(origin)).collect()
}

fn edges_to_deleted(diff: &Diff<'_>, is_deleted: impl Fn(usize) -> bool) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for column in
        diff.old.contents.batch.columns.iter().filter(|column| column.ty().relation().is_some())
    {
        for owner in &column.owners {
            let target = target_of(owner.key);
            if let Some(source) = diff.successors[owner.entity as usize]
                && diff.successors[target].is_none()
                && is_deleted(target)
            {
                let name = diff.old.name_of(Attachment { ty: column.ty(), key: owner.key });
                let warning =
                    Diagnostic::warning("this edge's target was deleted, so the edge is gone too");
                warnings.push(warning.within(diff.new.contents.ids[source].clone(), name));
            }
        }
    }
    warnings
}

fn to_deleted(diff: &Diff<'_>, world: &World, entities: &[Entity]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (new, &holder) in entities.iter().enumerate() {
        for held in diff.new.held(new) {
            let is_kept = diff.predecessors[new].is_some_and(|old| diff.keeps(old, new, held.name));
            let (Some(ty), false) = (held.ty(), is_kept) else { continue };
            for attachment in held.values().map(|(key, _)| Attachment { ty, key }) {
                let in_world = attachment
                    .target()
                    .map_or(attachment, |target| Attachment::edge(ty, to_handle(target, entities)));
                let Some(value) = ecs::reflected(world, holder, in_world) else { continue };
                walk::references(value, |target, trail| {
                    if !world.contains(target) {
                        let message = format_args!(
                            "entity {holder} refers to {target}, which was deleted, so the reference is written as `None`"
                        );
                        let id = diff.new.contents.ids[new].clone();
                        warnings.push(
                            Diagnostic::warning(message)
                                .within(id, path_of(attachment, &diff.new.contents.ids, trail)),
                        );
                    }
                });
            }
        }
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
