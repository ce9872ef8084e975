//! A level that an editor has open: its file, and how the world's entities stand to that.
//!
//! Each save starts from the document, and not from the last save. So edits that are undone leave
//! no trace, however often they were saved.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use vixen_ecs::{Entity, World};

use super::instances::Prefab;
use super::merging::Watch;
use crate::binary;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::RowId;
use crate::file::SceneFile;
use crate::live::instance::Placed;
use crate::live::root::Root;
use crate::live::{Scene, SceneInstance};
use crate::project::Project;
use crate::read::disk;
use crate::resolve::ReadOptions;

pub struct OpenLevel {
    /// Where it is saved. The paths of prefabs stay relative to where the document was read.
    pub(super) path: PathBuf,
    pub(super) is_cooked: bool,
    /// Whether the game refuses what the editor keeps as unknown.
    pub(super) is_strict: bool,
    /// Whether it was opened from an instance, and so must keep to one top.
    pub is_prefab: bool,
    /// The text that was opened, at the program's revision, with the instances that have been placed
    /// and without the overrides that have been reverted. The entities' addresses are in this.
    pub(super) document: SceneFile,
    /// For an old file, the text that migrating gave, and the file as it stays until that is edited.
    unmigrated: Option<(String, SceneFile)>,
    pub(super) spawned: SceneInstance,
    pub(super) instances: HashMap<RowId, Prefab>,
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
    pub(super) fn new(
        path: &Path,
        options: ReadOptions,
        world: &mut World,
    ) -> Result<Self, SceneError> {
        let watch = Watch::of_level(path);
        let (file, is_cooked) = read(path, options.keep_unknown(true))?;
        let spawned = file.scene()?.spawn_as_level(world);
        let placed = Placed::clone(&spawned.current.placed);
        let mut level = Self {
            path: path.to_owned(),
            is_cooked,
            is_strict: !options.keep_unknown,
            is_prefab: false,
            document: file.clone(),
            unmigrated: None,
            spawned,
            instances: HashMap::new(),
            saved: Version { file: file.clone(), placed, warnings: Vec::new() },
            watch,
        };
        level.start_from(file, world)?;
        Ok(level)
    }

    /// Makes the document of a text that the entities' addresses are in.
    pub(super) fn start_from(&mut self, file: SceneFile, world: &World) -> Result<(), SceneError> {
        match file.migrated()? {
            Some(migrated) => {
                self.unmigrated = Some((migrated.text.clone(), file));
                self.document = migrated;
            }
            None => {
                self.unmigrated = None;
                self.document = file;
            }
        }
        // Each later check then reads only the rows that differ from these.
        _ = self.document.check();
        self.note_instances(world);
        Ok(())
    }

    /// Follows a change to the document.
    pub(super) fn note_instances(&mut self, world: &World) {
        let pinned = Root::prefabs(world, self.root());
        let by_path: HashMap<_, _> =
            pinned.iter().map(|(mention, prefab)| (&mention.path, prefab)).collect();
        let heads = self.document.rows().into_iter().flat_map(|rows| &rows.heads);
        self.instances.clear();
        for (row, head) in heads.enumerate() {
            if let Some((&path, &resolved)) =
                head.prefab.as_ref().and_then(|path| by_path.get_key_value(path))
            {
                let prefab = Prefab { path: path.clone(), resolved: resolved.clone() };
                self.instances.insert(self.document.row_ids.get(row), prefab);
            }
        }
        self.watch.add(self.instances.values());
    }

    pub(super) fn root(&self) -> Entity {
        self.spawned.root
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn options(&self) -> ReadOptions {
        self.document.options
    }

    /// What saving would write.
    pub(super) fn current(&self, world: &World) -> Result<Version, SceneError> {
        let synced = self.document.synced(world, self.root())?;
        let placed = Placed { load: self.spawned.current.placed.load, ..synced.placed };
        let file = match &self.unmigrated {
            Some((migrated, file)) if *migrated == synced.file.text => file.clone(),
            _ => synced.file,
        };
        Ok(Version { file, placed, warnings: synced.warnings })
    }

    /// The level as it would load if it were saved now.
    pub fn scene(&self, world: &World) -> Result<Scene, SceneError> {
        Ok(self.current(world)?.placed.scene)
    }

    /// Saves at `path`, which is the level's from then on. Returns the warnings that are new.
    pub(super) fn save(
        &mut self,
        world: &World,
        path: &Path,
    ) -> Result<Vec<Diagnostic>, SceneError> {
        let current = self.current(world)?;
        if self.is_first_migrated(&current) && current.file.may_be_a_prefab() {
            // A user that cannot be upgraded must not keep work from being saved.
            Project::around(path)?.options(self.options()).force(true).upgrade_users_of(path)?;
        }
        if self.is_cooked {
            current.placed.scene.write_binary(path)?;
        } else {
            // The editor has its own watch, and has asked.
            current.file.overwrite(path)?;
        }
        let warnings = self.news_in(&current).cloned().collect();
        self.watch.note_level(path);
        self.path = path.to_owned();
        self.saved = current;
        Ok(warnings)
    }

    /// Whether the file is at an old revision, and `version` is not.
    fn is_first_migrated(&self, version: &Version) -> bool {
        let is_old = |other: &Version| {
            self.unmigrated.as_ref().is_some_and(|(_, old)| old.text == other.file.text)
        };
        is_old(&self.saved) && !is_old(version)
    }

    pub(super) fn news_in<'v>(&self, version: &'v Version) -> impl Iterator<Item = &'v Diagnostic> {
        let key = |warning: &Diagnostic| {
            (warning.message.clone(), warning.entity.clone(), warning.path.clone())
        };
        let told: HashSet<_> = self.saved.warnings.iter().map(key).collect();
        version.warnings.iter().filter(move |warning| !told.contains(&key(warning)))
    }

    /// Each entity of the last save, with the id that it has in the file.
    pub(super) fn saved_ids(&self) -> impl Iterator<Item = (Entity, &str)> {
        let Placed { scene, entities, .. } = &self.saved.placed;
        let ids = entities.iter().zip(&scene.contents().ids);
        ids.filter_map(|(&entity, id)| Some((entity, id.as_deref()?)))
    }

    /// Follows the entities that an undo has brought back under new handles.
    pub(super) fn remap(&mut self, current: impl Fn(Entity) -> Entity) {
        for entity in &mut self.saved.placed.entities {
            *entity = current(*entity);
        }
    }
}
