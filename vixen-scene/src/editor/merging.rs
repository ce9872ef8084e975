//! Noticing that another program has changed the level or a prefab, and merging that in.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vixen_ecs::{Entity, World};
use xxhash_rust::xxh3::xxh3_64;

use super::instances::Prefab;
use super::level::{OpenLevel, Version, read};
use super::session::Session;
use crate::contents::ByEntity;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::diff::{Diff, Sameness};
use crate::document::{Address, RowId};
use crate::live::Scene;
use crate::live::instance::Placed;
use crate::live::origin::{Origin, OwnedOrigin, Stamp};
use crate::live::root::Root;

pub type Conflicts = Vec<Diagnostic>;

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
    pub(super) fn add<'p>(&mut self, prefabs: impl Iterator<Item = &'p Prefab>) {
        let mut pending = Vec::from_iter(prefabs.map(|prefab| &prefab.resolved));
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

/// What a merge has done.
pub struct Merged {
    /// `None` if it has not changed the world.
    pub conflicts: Option<Conflicts>,
    /// Why it could not take in all.
    pub failure: Option<SceneError>,
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// Takes in what other programs have written.
    pub fn merge(&mut self, world: &mut World) -> Merged {
        let is_modified = self.history.is_modified();
        let mut reloads = Vec::new();
        let failure = self.level_mut().merge(world, is_modified, &mut reloads).err();
        if reloads.is_empty() {
            return Merged { conflicts: None, failure };
        }
        // The steps and the copies were of a world that is no more.
        self.history.forget();
        self.clipboard = self.clipboard.text_alone();
        Merged { conflicts: Some(reloads.concat()), failure }
    }
}

impl OpenLevel {
    /// Whether saving would replace what another program has written.
    pub fn has_changed_on_disk(&self) -> bool {
        hash_of(&self.path).is_some_and(|hash| Some(hash) != self.watch.level)
    }

    fn has_changed_prefabs(&self) -> bool {
        self.watch.prefabs.iter().any(|(file, &hash)| hash_of(file) != hash)
    }

    /// Applies to the world what has changed on disk, and adds to `reloads` what each
    /// step had to say. It may take one step before it fails.
    ///
    /// Prefabs go first if there is unsaved work, so that an unsaved override stays one.
    fn merge(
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
        placed.stamp(world);
        self.reload(world, placed, &scene, reloads)?;
        let entities = self.entities_of(&saved, world);
        self.saved.placed = Placed { scene: saved, entities, ..self.saved.placed };
        self.start_from(file, world)
    }

    /// Finds the entities of the saved text, which now loads as `scene`.
    fn entities_of(&self, scene: &Scene, world: &World) -> Vec<Entity> {
        let Placed { scene: earlier, entities, .. } = &self.saved.placed;
        let address = |entity| Origin::of(world, entity).address;
        let all = world.descendants(self.root());
        let by_address: HashMap<_, _> =
            all.filter_map(|entity| Some((address(entity)?, entity))).collect();
        let subjects = earlier.resolved().subjects();
        let find = |position| {
            let provenance = scene.resolved().provenance(position);
            let row = address(entities[subjects[provenance.item as usize]?])?.row;
            by_address.get(&Address { row, part: provenance.part }).copied()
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
        let scene = file.scene()?;
        let current = self.current(world);
        let reversions =
            current.map(|current| self.unsaved_reversions(world, &current)).unwrap_or_default();
        let unsaved = self.unsaved_instances(world);
        self.reload(world, self.saved.placed.clone(), &scene, reloads)?;
        let placed = Placed::clone(&self.spawned.current.placed);
        self.saved = Version { file: file.clone(), placed, warnings: Vec::new() };
        self.is_cooked = is_cooked;
        self.watch.level = level;
        self.start_from(file, world)?;

        self.place_again(world, unsaved)?;
        self.document = self.reverted(world, &reversions)?;
        Ok(())
    }

    /// The instances that were placed since the last save, each with its entities.
    fn unsaved_instances(&self, world: &World) -> Vec<(Prefab, Vec<Entity>)> {
        let saved: HashSet<_> = self.saved.placed.entities.iter().collect();
        let mut members = BTreeMap::<RowId, Vec<_>>::new();
        for entity in world.descendants(self.root()) {
            if let Some(address) = Origin::of(world, entity).address {
                members.entry(address.row).or_default().push(entity);
            }
        }
        let is_new = |&entity: &Entity| {
            !saved.contains(&entity)
                && Origin::of(world, entity).address.is_some_and(|own| own.part.is_none())
        };
        members.retain(|_, entities| entities.iter().any(is_new));
        members
            .into_iter()
            .filter_map(|(row, entities)| Some((self.prefab_of(row)?.clone(), entities)))
            .collect()
    }

    /// Gives such instances rows in a new document.
    fn place_again(
        &mut self,
        world: &mut World,
        instances: Vec<(Prefab, Vec<Entity>)>,
    ) -> Result<(), SceneError> {
        let prefabs = instances.iter().map(|(prefab, _)| self.prefab(world, prefab.file()));
        let applied = self.document.with_instances(&prefabs.collect::<Result<Vec<_>, _>>()?)?;
        for ((_, entities), row) in instances.into_iter().zip(applied.created) {
            for entity in entities {
                let Some(source) = world.get_mut::<Stamp>(entity) else { continue };
                let origin = Stamp::to_owned(source);
                let address = origin.address.map(|old| Address { row, ..old });
                *source = Stamp::own(OwnedOrigin { address, ..origin });
            }
        }
        self.document = applied.file;
        self.note_instances(world);
        Ok(())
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
