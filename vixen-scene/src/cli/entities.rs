//! The subcommands that add, take out and move entities. Each spawns the level, changes the world
//! and syncs, as the editor does.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use vixen_ecs::{Entity, ErrorKind, World};

use super::commands::{complain, print};
use crate::contents::ByEntity;
use crate::document::{Comments, Writer};
use crate::file::moving::path_from;
use crate::file::rename::Renaming;
use crate::live::origin::cycle;
use crate::resolve::no_such_id;
use crate::sync::instances::Instances;
use crate::{Diagnostic, ReadOptions, Scene, SceneError, SceneFile, SceneInstance, set_id};

type Refusal = Box<dyn std::error::Error>;

/// A level that is being changed.
pub(super) struct Level {
    path: PathBuf,
    file: SceneFile,
    scene: Scene,
    world: World,
    spawned: SceneInstance,
    instances: Instances,
}

/// Saves the level at `path` with a change, unless that is refused.
pub(super) fn change(
    path: &Path,
    options: ReadOptions,
    change: impl FnOnce(&mut Level) -> Result<(), Refusal>,
) -> Result<(), SceneError> {
    let (file, mut world) = (SceneFile::read_with(path, options.keep_unknown(true))?, World::new());
    let scene = file.scene()?;
    let spawned = scene.spawn_as_level(&mut world);
    let mut level =
        Level { path: path.into(), file, scene, world, spawned, instances: Instances::default() };
    change(&mut level).map_err(|refusal| match refusal.downcast::<SceneError>() {
        Ok(error) if error.diagnostics[0].file().is_some() => *error,
        Ok(error) => error.in_file(Some(path)),
        Err(other) => SceneError::new(other).in_file(Some(path)),
    })?;
    let synced = level.file.synced_with(&level.instances, &level.world, level.spawned.root())?;
    synced.file.write(path)?;
    synced.warnings.iter().for_each(complain);
    Ok(())
}

fn unknown_id(scene: &Scene, id: &str) -> String {
    no_such_id(id, &scene.contents().ids, "`show` prints the ids").to_string()
}

/// An empty argument is most often a variable that a script has not set.
fn expect_name(id: &str) -> Result<(), SceneError> {
    if id.is_empty() { Err(SceneError::new("the new id is empty; give it a name")) } else { Ok(()) }
}

impl Level {
    fn entity(&self, id: &str) -> Result<Entity, String> {
        self.spawned.entity(id).ok_or_else(|| unknown_id(&self.scene, id))
    }

    fn parent(&self, id: Option<&str>) -> Result<Entity, String> {
        id.map_or(Ok(self.spawned.root()), |id| self.entity(id))
    }

    pub(super) fn create(
        &mut self,
        id: &str,
        parent: Option<&str>,
        prefab: Option<&str>,
    ) -> Result<(), Refusal> {
        expect_name(id)?;
        let parent = self.parent(parent)?;
        if self.spawned.entity(id).is_some() {
            Err(format!("an entity already has the id {id:?}; choose another"))?;
        }
        let Some(path) = prefab else {
            let entity = self.world.spawn(());
            self.world.set_parent(entity, parent)?;
            return Ok(set_id(&mut self.world, entity, id)?);
        };
        let prefab =
            self.file.prefab(&mut self.world, self.spawned.root(), &path.replace('\\', "/"));
        let meant = || {
            path_from(&self.path, path.as_ref())
                .filter(|it| it != path && Path::new(path).is_file())
        };
        let prefab = prefab.map_err(|error| match meant() {
            Some(meant) => SceneError::new(format_args!(
                "a prefab's path is relative to the level's file; write `{meant}`"
            )),
            None => error,
        })?;
        let top = self.instances.place(&mut self.world, prefab, parent, id);
        let mut ids =
            self.world.descendants(top).filter_map(|part| crate::id_of(&self.world, part));
        match ids.find(|id| self.spawned.entity(id).is_some()) {
            Some(taken) => Err(format!(
                "a part would get the id {taken:?}, which an entity has; choose another id"
            ))?,
            None => Ok(()),
        }
    }

    fn delete(&mut self, id: &str) -> Result<(), Refusal> {
        let top = self.entity(id)?;
        let own: HashSet<_> = self.world.descendants(top).chain([top]).collect();
        self.world.despawn(top)?;
        for (other, _) in
            self.spawned.ids().filter(|(_, it)| !self.world.contains(*it) && !own.contains(it))
        {
            complain(Diagnostic::warning(format_args!(
                "{other:?} is deleted too, since it or its ancestor despawns with its target"
            )));
        }
        Ok(())
    }

    pub(super) fn reparent(&mut self, id: &str, parent: Option<&str>) -> Result<(), Refusal> {
        match self.world.set_parent(self.entity(id)?, self.parent(parent)?) {
            Err(error) if error.kind() == ErrorKind::Cycle => Err(cycle(id, parent.unwrap_or(id)))?,
            outcome => Ok(outcome?),
        }
    }

    pub(super) fn switch(
        &mut self,
        id: &str,
        component: Option<&str>,
        on: bool,
    ) -> Result<(), Refusal> {
        let entity = self.entity(id)?;
        let Some(name) = component else { return Ok(self.world.set_enabled(entity, on)?) };
        match self.world.set_component_enabled_by_name(entity, name, on) {
            Err(error) if error.kind() == ErrorKind::MissingComponent => {
                Err(format!("{id:?} has no `{name}`; use `add` first"))?
            }
            outcome => Ok(outcome?),
        }
    }
}

pub(super) fn delete(path: &Path, id: &str, options: ReadOptions) -> Result<(), SceneError> {
    match SceneFile::read_with(path, options)?.without_stray(id) {
        Some(mended) => mended.write(path),
        None => change(path, options, |level| level.delete(id)),
    }
}

pub(super) fn new(path: &Path) -> Result<(), SceneError> {
    SceneFile::empty(path, ReadOptions::new())?.write(path)
}

/// Writes no file unless every one can be mended.
pub(super) fn rename(
    paths: &[PathBuf],
    old: &str,
    new: &str,
    options: ReadOptions,
) -> Result<(), SceneError> {
    expect_name(new)?;
    let (renaming, mut renamed) = (Renaming::new(&paths[0], old, new), Vec::new());
    for path in paths {
        let file = SceneFile::read_with(path, options.keep_unknown(true))?;
        let (edited, warnings) = file.renamed(&renaming)?;
        renamed.extend((edited.text() != file.text()).then_some((path, edited, warnings)));
    }
    let mut seen = HashSet::new();
    renamed.retain(|(path, ..)| seen.insert(fs::canonicalize(path).ok()));
    for (path, file, warnings) in renamed {
        file.write(path)?;
        warnings.iter().for_each(complain);
        print(format_args!("{}: renamed\n", path.display()))?;
    }
    Ok(())
}

/// One entity as it loads.
pub(super) fn show(scene: &Scene, id: &str) -> Result<String, SceneError> {
    let (contents, mut writer) = (scene.flat(), Writer::at("", "\n"));
    let all = ByEntity::new(&contents);
    let entity = all.entity_with(id).ok_or_else(|| SceneError::new(unknown_id(scene, id)))?;
    all.write(&mut writer, entity, &Comments::NONE, u64::MAX);
    Ok(writer.out.trim_end_matches([',', '\n']).to_owned() + "\n")
}
