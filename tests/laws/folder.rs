//! A project on disk, and what its files mean.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use tempfile::TempDir;
use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SceneFile};

/// What lies under `root`, whatever the order of its rows and the ids that a `sync` has invented.
pub fn meaning(world: &World, root: Entity) -> String {
    let mut scratch = World::new();
    scratch.restore(&world.snapshot());
    let copy = scratch.clone_tree(root).unwrap();
    let in_order = Vec::from_iter(scratch.descendants(copy));
    for (entity, rank) in in_order.into_iter().zip(0..) {
        vixen_scene::set_id(&mut scratch, entity, &format!("{rank:04}")).unwrap();
    }
    let text = Scene::capture(&scratch, copy).unwrap().to_ron();
    let mut rows =
        Vec::from_iter(text.split("\n        (\n").map(|row| row.split("\n        ),").next()));
    rows.sort();
    Vec::from_iter(rows.into_iter().flatten()).join("\n")
}

/// A project on disk.
pub struct Folder(TempDir);

impl Folder {
    pub fn of(files: BTreeMap<String, String>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The text of every file, also of a hidden one.
    pub fn contents(&self) -> BTreeMap<PathBuf, String> {
        let mut files = BTreeMap::new();
        let mut folders = vec![self.path().to_owned()];
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                match fs::read_to_string(&path) {
                    Ok(text) => _ = files.insert(path, text),
                    Err(_) => folders.push(path),
                }
            }
        }
        files
    }

    pub fn level(&self) -> PathBuf {
        self.path().join("level0-0.ron")
    }

    /// Gives the level this text, and reads it.
    pub fn with_level(&self, text: &str) -> SceneFile {
        fs::write(self.level(), text).unwrap();
        SceneFile::read(self.level()).unwrap()
    }

    pub fn meaning_of(&self, text: &str) -> Result<String, TestCaseError> {
        let scene = self.with_level(text).scene();
        let scene = scene.map_err(|error| TestCaseError::fail(format!("{error}\n{text}")))?;
        let mut world = World::new();
        let root = scene.spawn(&mut world).root();
        Ok(meaning(&world, root))
    }
}
