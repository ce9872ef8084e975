//! A level that an editor has open: its file, and how the world's entities stand to that.
//!
//! Each save starts from the text that was opened, and not from the last save. So edits that are
//! undone leave no trace, however often they were saved.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use vixen_ecs::{Entity, World};

use super::instances::{Instances, Prefab};
use super::merging::Watch;
use super::overrides::Written;
use crate::binary;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::file::SceneFile;
use crate::live::instance::Placed;
use crate::live::origin::Origin;
use crate::live::{Scene, SceneInstance};
use crate::read::disk;
use crate::resolve::ReadOptions;

pub(crate) struct OpenLevel {
    /// Where it is saved. The paths of prefabs stay relative to where `base` was read.
    pub(super) path: PathBuf,
    pub(super) is_cooked: bool,
    /// Whether the game refuses what the editor keeps as unknown.
    pub(super) is_strict: bool,
    /// Whether it was opened from an instance, and so must keep to one top.
    pub(crate) is_prefab: bool,
    /// The text that the entities' marks refer to.
    pub(super) base: SceneFile,
    pub(super) written: Written,
    pub(super) spawned: SceneInstance,
    pub(crate) instances: Instances,
    /// What the file has.
    pub(super) saved: Version,
    pub(super) watch: Watch,
}

/// A text, the entities that it stands for, and what `sync` had to say of it.
pub(super) struct Version {
    pub(super) file: SceneFile,
    pub(super) placed: Placed,
    pub(super) warnings: Vec<Diagnostic>,
}

/// The text of a level, and whether the file has it in binary.
pub(super) fn read(path: &Path, options: ReadOptions) -> Result<(SceneFile, bool), SceneError> {
    let bytes = disk::read(path, options.limits)?;
    if binary::is_binary(&bytes) {
        return Ok((SceneFile::beside(Some(path), options.read(path)?.to_ron(), options), true));
    }
    Ok((SceneFile::decode(&bytes, path, options)?, false))
}

impl OpenLevel {
    /// Spawns the level into `world`. Unknown components are kept.
    pub(crate) fn new(
        path: &Path,
        options: ReadOptions,
        world: &mut World,
    ) -> Result<Self, SceneError> {
        let watch = Watch::of_level(path);
        let (base, is_cooked) = read(path, options.keep_unknown(true))?;
        let spawned = base.scene()?.spawn_as_level(world);
        let placed = Placed::clone(&spawned.current.placed);
        let saved = Version { file: base.clone(), placed, warnings: Vec::new() };
        let path = path.to_owned();
        let is_strict = !options.keep_unknown;
        let is_prefab = false;
        let mut level = Self {
            path,
            is_cooked,
            is_strict,
            is_prefab,
            base,
            written: Written::default(),
            spawned,
            instances: Instances::default(),
            saved,
            watch,
        };
        level.study(world)?;
        Ok(level)
    }

    /// Takes note of a new base.
    pub(super) fn study(&mut self, world: &World) -> Result<(), SceneError> {
        self.instances.learn(&self.spawned.current.placed.scene);
        self.watch.add(&self.instances);
        self.written = self.base.written_overrides(world, self.root())?;
        Ok(())
    }

    pub(crate) fn root(&self) -> Entity {
        self.spawned.root
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn options(&self) -> ReadOptions {
        self.base.options
    }

    /// The prefab at `file`, as this level has it or would name it.
    pub(crate) fn prefab(&self, world: &mut World, file: &Path) -> Result<Prefab, SceneError> {
        self.base.prefab_at(world, self.root(), file)
    }

    /// The prefab of an instance or a part, and the top of that instance. A part that has been
    /// given another parent follows none.
    pub(crate) fn instance_of(&self, world: &World, entity: Entity) -> Option<(&Prefab, Entity)> {
        let Origin { mark, mut part, .. } = Origin::of(world, entity);
        let prefab = self.instances.prefabs.get(&mark)?;
        let mut top = entity;
        while part > 0 {
            let given = prefab.resolved.contents.batch.entities.get(part as usize - 1)?.parent?;
            top = world.parent(top)?;
            let parent = Origin::of(world, top);
            part = parent.part;
            if parent.mark != mark || prefab.position(part) != given as usize {
                return None;
            }
        }
        Some((prefab, top))
    }

    /// What saving would write.
    pub(super) fn current(&self, world: &World) -> Result<Version, SceneError> {
        let file = self.base.without_reverted(world, self.root())?;
        let synced = file.synced_with(&self.instances, world, self.root())?;
        let placed = synced.placed.unwrap_or_else(|| Placed::clone(&self.spawned.current.placed));
        let placed = Placed { load: self.spawned.current.placed.load, ..placed };
        Ok(Version { file: synced.file, placed, warnings: synced.warnings })
    }

    /// The level as it would load if it were saved now.
    pub(crate) fn scene(&self, world: &World) -> Result<Scene, SceneError> {
        Ok(self.current(world)?.placed.scene)
    }

    /// Saves at `path`, which is the level's from then on. Returns the warnings that are new.
    pub(crate) fn save(
        &mut self,
        world: &World,
        path: &Path,
    ) -> Result<Vec<Diagnostic>, SceneError> {
        let current = self.current(world)?;
        if self.is_cooked {
            current.placed.scene.write_binary(path)?;
        } else {
            // The editor has its own watch, and has asked.
            SceneFile { seen: Default::default(), ..current.file.clone() }.write(path)?;
        }
        let warnings = self.news_in(&current).cloned().collect();
        self.watch.note_level(path);
        (self.path, self.saved) = (path.to_owned(), current);
        Ok(warnings)
    }

    pub(super) fn news_in<'v>(&self, version: &'v Version) -> impl Iterator<Item = &'v Diagnostic> {
        let key = |warning: &Diagnostic| {
            (warning.message.clone(), warning.entity.clone(), warning.path.clone())
        };
        let told: HashSet<_> = self.saved.warnings.iter().map(key).collect();
        version.warnings.iter().filter(move |warning| !told.contains(&key(warning)))
    }

    /// Each entity of the last save, with the id that it has in the file.
    pub(crate) fn saved_ids(&self) -> impl Iterator<Item = (Entity, &str)> {
        let Placed { scene, entities, .. } = &self.saved.placed;
        let ids = entities.iter().zip(&scene.contents().ids);
        ids.filter_map(|(&entity, id)| Some((entity, id.as_deref()?)))
    }

    /// Follows the entities that an undo has brought back under new handles.
    pub(crate) fn remap(&mut self, current: impl Fn(Entity) -> Entity) {
        self.saved.placed.entities.iter_mut().for_each(|entity| *entity = current(*entity));
    }
}
