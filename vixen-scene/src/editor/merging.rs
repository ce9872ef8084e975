//! Noticing that another program has changed the level or a prefab, and merging that in.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vixen_ecs::{Entity, World};
use xxhash_rust::xxh3::xxh3_64;

use super::instances::Instances;
use super::level::{OpenLevel, Version, read};
use crate::contents::ByEntity;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::diff::{Diff, Sameness};
use crate::live::Scene;
use crate::live::instance::Placed;
use crate::live::origin::Origin;
use crate::live::root::Root;

type Conflicts = Vec<Diagnostic>;

/// Of a file's bytes, if it can be read.
type Hash = Option<u64>;

fn hash_of(file: &Path) -> Hash {
    fs::read(file).ok().map(|bytes| xxh3_64(&bytes))
}

/// The files as the world has them.
pub(super) struct Watch {
    level: Hash,
    prefabs: HashMap<PathBuf, Hash>,
}

impl Watch {
    pub(super) fn of_level(path: &Path) -> Self {
        Self { level: hash_of(path), prefabs: HashMap::new() }
    }

    pub(super) fn note_level(&mut self, path: &Path) {
        self.level = hash_of(path);
    }

    /// Starts to watch the prefabs that it does not know, at any depth.
    pub(super) fn add(&mut self, instances: &Instances) {
        let mut pending: Vec<_> =
            instances.prefabs.values().map(|prefab| &prefab.resolved).collect();
        while let Some(prefab) = pending.pop() {
            if let Some(file) =
                prefab.file.as_deref().filter(|&file| !self.prefabs.contains_key(file))
            {
                self.prefabs.insert(file.to_owned(), hash_of(file));
                pending.extend(prefab.prefabs.iter().map(|(_, inner)| inner));
            }
        }
    }
}

impl OpenLevel {
    /// Notes the state of the prefabs that instances have just been made of.
    pub(crate) fn watch_prefabs(&mut self) {
        self.watch.add(&self.instances);
    }

    /// Whether saving would replace what another program has written.
    pub(crate) fn has_changed_on_disk(&self) -> bool {
        hash_of(&self.path).is_some_and(|hash| Some(hash) != self.watch.level)
    }

    pub(crate) fn has_changed_prefabs(&self) -> bool {
        self.watch.prefabs.iter().any(|(file, &hash)| hash_of(file) != hash)
    }

    /// Applies to the world what has changed on disk, and adds to `reloads` what each
    /// step had to say. It may take one step before it fails.
    ///
    /// Prefabs go first if there is unsaved work, so that an unsaved override stays one.
    pub(crate) fn merge(
        &mut self,
        world: &mut World,
        is_modified: bool,
        reloads: &mut Vec<Conflicts>,
    ) -> Result<(), SceneError> {
        if !self.has_changed_on_disk() && !self.has_changed_prefabs() {
            return Ok(());
        }
        let edited = if is_modified { self.edited(world) } else { Vec::new() };
        if is_modified && self.has_changed_prefabs() {
            self.follow_prefabs(world, reloads)?;
        }
        let is_behind = self.has_changed_on_disk() || self.has_changed_prefabs();
        let outcome = if is_behind { self.follow_file(world, reloads) } else { Ok(()) };
        let message = "this had unsaved edits, which are lost, since a file has deleted or renamed it or an ancestor";
        for (_, id) in edited.into_iter().filter(|&(entity, _)| !world.contains(entity)) {
            let loss = Diagnostic::warning(message).within(id, "");
            reloads.last_mut().expect("only a reload despawns").push(loss);
        }
        outcome
    }

    /// The entities that are not as they were saved, with their ids.
    fn edited(&self, world: &World) -> Vec<(Entity, Option<Arc<str>>)> {
        let Ok(Version { placed: now, .. }) = self.current(world) else { return Vec::new() };
        let saved = &self.saved.placed;
        let [before, after] = [saved, &now].map(|placed| ByEntity::new(placed.scene.contents()));
        let mut diff = Diff::new(&before, &after);
        diff.pair_by(|old| Some(saved.entities[old]), |new| Some(now.entities[new]));
        let is_changed = diff.changed_entities(&diff.changes(Sameness::Target));
        let edited = (0..is_changed.len()).filter(|&entity| is_changed[entity]);
        edited.map(|entity| (now.entities[entity], after.contents.ids[entity].clone())).collect()
    }

    fn follow_prefabs(
        &mut self,
        world: &mut World,
        reloads: &mut Vec<Conflicts>,
    ) -> Result<(), SceneError> {
        let Version { file, placed, .. } = self.current(world)?;
        let scene = file.scene()?;
        let saved = self.saved.file.scene()?;
        placed.stamp(world, true);
        self.reload(world, placed, &scene, reloads)?;
        let entities = self.entities_of(&saved, world);
        self.saved.placed = Placed { scene: saved, entities, ..self.saved.placed };
        self.base = file;
        self.instances.prefabs.clear();
        self.study(world)
    }

    /// Finds the entities of the saved text, which now loads as `scene`.
    fn entities_of(&self, scene: &Scene, world: &World) -> Vec<Entity> {
        let Placed { scene: earlier, entities, .. } = &self.saved.placed;
        let origin = |entity| {
            let Origin { mark, part, .. } = Origin::of(world, entity);
            (mark, part)
        };
        let by_origin: HashMap<_, _> =
            world.descendants(self.root()).map(|entity| (origin(entity), entity)).collect();
        let subjects = earlier.resolved().subjects();
        let find = |position| {
            let provenance = scene.resolved().provenance(position);
            let (mark, _) = origin(entities[subjects[provenance.item as usize]?]);
            by_origin.get(&(mark, provenance.part)).copied()
        };
        (0..scene.len()).map(|position| find(position).unwrap_or_default()).collect()
    }

    fn follow_file(
        &mut self,
        world: &mut World,
        reloads: &mut Vec<Conflicts>,
    ) -> Result<(), SceneError> {
        let level = hash_of(&self.path);
        let (file, is_cooked) = read(&self.path, self.options())?;
        self.reload(world, self.saved.placed.clone(), &file.scene()?, reloads)?;
        let placed = Placed::clone(&self.spawned.current.placed);
        self.saved = Version { file: file.clone(), placed, warnings: Vec::new() };
        (self.base, self.is_cooked, self.watch.level) = (file, is_cooked, level);

        // The instances that were never saved still have their marks.
        let all = world.descendants(self.root());
        let marks: HashSet<_> = all.map(|entity| Origin::of(world, entity).mark).collect();
        for (mark, prefab) in std::mem::take(&mut self.instances.prefabs) {
            if marks.contains(&mark) {
                self.instances.prefabs.insert(mark, self.prefab(world, prefab.file())?);
            }
        }
        self.study(world)
    }

    /// Reloads from `old` to `scene`, and forgets every other version of a prefab.
    fn reload(
        &mut self,
        world: &mut World,
        old: Placed,
        scene: &Scene,
        reloads: &mut Vec<Conflicts>,
    ) -> Result<(), SceneError> {
        let root = self.root();
        Root::remember(world, root, Arc::new(old));
        let reloaded = self.spawned.reload_against("an unsaved edit", world, scene)?;
        reloads.push(reloaded.conflicts().to_vec());
        _ = world.remove::<Root>(root);
        Root::pin(world, root, scene);
        // What lies under a changed value may follow from it.
        _ = world.mark_dirty(root);
        self.watch.prefabs.clear();
        Ok(())
    }
}
