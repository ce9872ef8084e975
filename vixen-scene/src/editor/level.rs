//! A level that an editor has open: its file, and how the world's entities stand to that.
//!
//! Each save starts from the document, and not from the last save. So edits that are undone leave
//! no trace, however often they were saved.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vixen_ecs::{Entity, World};

use super::following::Standing;
use super::instances::{Instance, Prefab};
use super::moves::Move;
use super::renames::{NewIds, Renames};
use super::sight::{Found, Sight};
use super::unmerging::UndoneMerge;
use crate::binary;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::RowId;
use crate::file::SceneFile;
use crate::live::Scene;
use crate::live::instance::Placed;
use crate::live::root::Root;
use crate::read::disk;
use crate::resolve::ReadOptions;
use crate::sync::Synced;

#[derive(Clone)]
pub struct OpenLevel {
    /// Where it is saved. The paths of prefabs stay relative to where the document was read.
    pub(super) path: PathBuf,
    /// Whether the game refuses what the editor keeps as unknown.
    pub(super) is_strict: bool,
    /// Whether it was opened from an instance, and so must keep to one top.
    pub is_prefab: bool,
    /// The text that was opened or last merged, at the program's revision, with the instances that
    /// have been placed and without the overrides that have been reverted. The entities' addresses
    /// are in this.
    pub(super) document: SceneFile,
    pub(super) root: Entity,
    pub(super) instances: HashMap<RowId, Instance>,
    pub(super) base: Arc<Base>,
    /// What the files had at the last look, and what has come of that.
    pub(super) seen: Sight,
    pub(super) standing: Standing,
    pub(super) moves: Vec<Move>,
}

/// A text at the program's revision, the entities that it stands for, and what `sync` had to say of it.
#[derive(Clone)]
pub(super) struct Version {
    pub(super) file: SceneFile,
    pub(super) placed: Placed,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) detached: Vec<(Entity, &'static str)>,
}

impl Version {
    pub(super) fn new(file: SceneFile, placed: Placed) -> Self {
        Self { file, placed, warnings: Vec::new(), detached: Vec::new() }
    }

    /// By its entity, the one of `later` that has the same handle.
    pub(super) fn successors_in(&self, later: &Self) -> Vec<Option<usize>> {
        let positions: HashMap<_, _> = later.placed.entities.iter().zip(0..).collect();
        self.placed.entities.iter().map(|handle| positions.get(handle).copied()).collect()
    }

    fn remap(&mut self, current: impl Fn(Entity) -> Entity) {
        for entity in &mut self.placed.entities {
            *entity = current(*entity);
        }
    }
}

/// What the files had when the editor last read, merged or saved them. Both its own edits and
/// those of other programs start from this.
#[derive(Clone)]
pub(super) struct Base {
    pub(super) version: Version,
    pub(super) form: Form,
    pub(super) sight: Sight,
    /// Those that have been made since, in other tabs.
    pub(super) renames: Renames,
    /// With this, the version is one that the editor has had, and that the files have gone on from.
    pub(super) undone: Option<UndoneMerge>,
}

/// How the file differs from its text.
#[derive(Clone)]
pub(super) struct Form {
    pub(super) is_cooked: bool,
    /// For an old file, the text that migrating gave, and the file as it stays until that is edited.
    pub(super) unmigrated: Option<(String, SceneFile)>,
}

impl Form {
    /// The old file, if `file` is what migrating that gave.
    pub(super) fn unmigrated(&self, file: &SceneFile) -> Option<&SceneFile> {
        self.unmigrated.as_ref().filter(|(text, _)| *text == file.text).map(|(_, old)| old)
    }
}

/// The text of the level that `path` has these bytes of.
pub(super) fn decode(
    bytes: &[u8],
    path: &Path,
    options: ReadOptions,
) -> Result<(SceneFile, Form), SceneError> {
    let is_cooked = binary::is_binary(bytes);
    let file = if is_cooked {
        SceneFile::beside(Some(path), options.decode(bytes, Some(path))?.to_ron(), options)
    } else {
        SceneFile::decode(bytes, path, options)?
    };
    let Some(migrated) = file.migrated()? else {
        return Ok((file, Form { is_cooked, unmigrated: None }));
    };
    // This places an error in the text that a person can see.
    file.scene()?;
    let unmigrated = Some((migrated.text.clone(), file));
    Ok((migrated, Form { is_cooked, unmigrated }))
}

impl OpenLevel {
    /// Spawns the level into `world`. Unknown components are kept.
    pub(super) fn open(
        path: &Path,
        options: ReadOptions,
        world: &mut World,
    ) -> Result<Self, SceneError> {
        let bytes = disk::read(path, options.limits)?;
        let (file, form) = decode(&bytes, path, options.keep_unknown(true))?;
        let (root, placed) = spawn(&file.scene()?, world);
        let version = Version::new(file.clone(), placed);
        let base = Base::new(version, form, Sight::of_level(Found::Bytes(bytes.into())));
        Ok(Self::new(path, options, file, root, base, world))
    }

    /// For a `document` that has been spawned under `root`.
    pub(super) fn new(
        path: &Path,
        options: ReadOptions,
        document: SceneFile,
        root: Entity,
        base: Base,
        world: &World,
    ) -> Self {
        let mut level = Self {
            path: path.to_owned(),
            is_strict: !options.keep_unknown,
            is_prefab: false,
            document,
            root,
            instances: HashMap::new(),
            seen: base.sight.clone(),
            base: base.into(),
            standing: Standing::InStep,
            moves: Vec::new(),
        };
        level.note_instances(world);
        level
    }

    /// Follows a change to the document.
    pub(super) fn note_instances(&mut self, world: &World) {
        let pinned = Root::prefabs(world, self.root);
        let by_path: HashMap<_, _> =
            pinned.iter().map(|(mention, prefab)| (&mention.path, prefab)).collect();
        let heads = self.document.rows().into_iter().flat_map(|rows| &rows.heads);
        self.instances.clear();
        for (row, head) in heads.enumerate() {
            if let Some((&path, &resolved)) =
                head.prefab.as_ref().and_then(|path| by_path.get_key_value(path))
            {
                let prefab = Prefab { path: path.clone(), resolved: resolved.clone() };
                self.instances.insert(self.document.row_ids.get(row), Instance { row, prefab });
            }
        }
        let limits = self.options().limits;
        let mut sight = self.base.sight.clone();
        sight.add(&pinned, None, limits);
        if sight.prefabs.len() > self.base.sight.prefabs.len() {
            self.seen.add(&pinned, Some(&sight), limits);
            Arc::make_mut(&mut self.base).sight = sight;
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Notes that a prefab has been saved with other ids, for the next merge.
    pub fn note_renames(&mut self, prefab: &Path, new_ids: &NewIds) {
        Arc::make_mut(&mut self.base).last_mut().renames.add(prefab, new_ids);
    }

    pub(super) fn options(&self) -> ReadOptions {
        self.document.options
    }

    /// What saving would write.
    pub(super) fn current(&self, world: &World) -> Result<Version, SceneError> {
        let Synced { file, placed, warnings, detached } = self.document.synced(world, self.root)?;
        Ok(Version { file, placed, warnings, detached })
    }

    /// The text that saving would give it.
    pub fn text(&self, world: &World) -> Result<String, SceneError> {
        Ok(self.current(world)?.file.text)
    }

    /// The level as it would be if it were saved now, and as that would load.
    pub fn as_if_saved(&self, world: &World) -> Result<(SceneFile, Scene), SceneError> {
        let Version { file, placed, .. } = self.current(world)?;
        Ok((file, placed.scene))
    }

    pub(super) fn news_in<'v>(&self, version: &'v Version) -> impl Iterator<Item = &'v Diagnostic> {
        let key = |warning: &Diagnostic| {
            (warning.message.clone(), warning.entity.clone(), warning.path.clone())
        };
        let told: HashSet<_> = self.base.version.warnings.iter().map(key).collect();
        version.warnings.iter().filter(move |warning| !told.contains(&key(warning)))
    }
}

/// Returns the root too.
pub(super) fn spawn(scene: &Scene, world: &mut World) -> (Entity, Placed) {
    let spawned = scene.spawn_as_level(world);
    (spawned.root, Placed::clone(&spawned.current.placed))
}

impl Base {
    pub(super) fn new(version: Version, form: Form, sight: Sight) -> Self {
        Self { version, form, sight, renames: Renames::default(), undone: None }
    }

    /// Follows the entities that an undo has brought back under new handles.
    pub(super) fn remap(base: &mut Arc<Self>, current: &impl Fn(Entity) -> Entity) {
        let is_renamed = |&entity: &Entity| current(entity) != entity;
        if base.undone.is_none() && !base.version.placed.entities.iter().any(is_renamed) {
            return;
        }
        let Self { version, undone, .. } = Arc::make_mut(base);
        version.remap(current);
        if let Some(UndoneMerge { merged, base }) = undone {
            merged.remap(current);
            Self::remap(base, current);
        }
    }
}
