//! Scenes that are made of other scenes, and new versions of them.

mod editing;
mod errors;
mod instantiate;
mod loader;
mod model;
mod project;
mod random;
mod real_level;
pub mod reload;
pub mod sync;

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use vixen_ecs::prelude::*;
use vixen_scene::{ReadOptions, Scene, SceneError, id_of};

use crate::components::*;

pub const LENIENT: ReadOptions = ReadOptions::new().keep_unknown(true);
const TOWER: &str = include_str!("../../samples/version-2-prefabs/props/tower.ron");

pub fn scene_of(entities: &str) -> String {
    format!("(entities: [\n{entities}\n])")
}

/// A folder of scenes, which starts with `tower.ron`.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("tower.ron", TOWER);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    /// Writes a scene that has these entities.
    pub fn put(&self, name: &str, entities: &str) -> PathBuf {
        self.write(name, &scene_of(entities))
    }

    pub fn level(&self, entities: &str) -> Result<Scene, SceneError> {
        Scene::read(self.put("level.ron", entities))
    }
}

#[test]
fn the_frozen_sample_loads_as_its_flat_twin() {
    let read = |name| Scene::read(format!("samples/version-2-prefabs/{name}")).unwrap();
    let level = read("level.ron");
    assert_eq!(level, read("flat.ron"));
    assert_eq!(level.warnings(), []);
    assert_eq!(Scene::from_bytes(&level.to_bytes()).unwrap(), level);
}

#[test]
fn an_override_stays_when_it_is_zero_or_equals_the_prefab() {
    let folder = Folder::new();
    let level = r#"(id: "a", prefab: "tower.ron", set: {"Health.current": 50, "Speed": 0})"#;
    folder.write("tower.ron", &TOWER.replace("50", "70"));
    let text = folder.level(level).unwrap().to_ron();
    assert!(text.contains("Health: (current: 50.0, maximum: 70.0)") && text.contains("Speed: 0.0"));
}

#[test]
fn a_written_value_is_whole() {
    let level = r#"(id: "a", prefab: "tower.ron", components: {Health: (current: 1), Ammo: {}}),
        (part: "a/lamp", set: {"Light.colour": (y: 2)})"#;
    let text = Folder::new().level(level).unwrap().to_ron();
    assert!(text.contains("(current: 1.0, maximum: 0.0)") && !text.contains("Ammo"));
    assert!(text.contains("colour: (0.0, 2.0, 0.0), flicker: Some(0.5)"));
}

#[test]
fn a_reference_to_a_removed_part_is_none_with_a_warning_unless_it_is_set() {
    let level = r#"(id: "a", prefab: "tower.ron"), (part: "a/lamp", removed: true)"#;
    let scene = Folder::new().level(level).unwrap();
    assert!(scene.to_ron().contains("giver: None"));
    let [warning] = scene.warnings() else { panic!("{:?}", scene.warnings()) };
    assert_eq!((warning.entity(), warning.path()), (Some("a/gun"), Some("Quest.giver")));

    let level = format!(r#"{level}, (part: "a/gun", set: {{"Quest.giver": None}})"#);
    assert_eq!(Folder::new().level(&level).unwrap().warnings(), []);
}

#[test]
fn an_instance_without_an_id_has_none_in_the_world_and_still_saves() {
    let scene = Folder::new().level(r#"(prefab: "tower.ron"), (prefab: ".\\tower.ron")"#).unwrap();
    let mut world = World::new();
    let level = scene.spawn(&mut world);
    assert!(level.entities().iter().all(|&entity| id_of(&world, entity).is_none()));
    assert_eq!(world.get::<Quest>(level.entities()[9]).unwrap().giver, level.entities()[6]);
    assert_eq!(Scene::from_ron(&scene.to_ron()).unwrap(), scene);
    assert_eq!(Scene::capture(&world, level.root()).unwrap(), scene);
}

#[test]
fn a_whole_scene_is_not_written_over_instances() {
    let folder = Folder::new();
    let scene = folder.level(r#"(prefab: "tower.ron")"#).unwrap();
    for text in [r#"(prefab: "tower.ron")"#, r#"(id: "a" "b"), (prefab : "tower.ron")"#] {
        let path = folder.put("level.ron", text);
        for error in [scene.write(&path), scene.write_binary(&path)].map(Result::unwrap_err) {
            assert!(error.to_string().contains("SceneFile::sync"), "{error}");
        }
        assert_eq!(fs::read_to_string(path).unwrap(), scene_of(text));
    }
    scene.write(folder.put("flat.ron", "// no prefab: here")).unwrap();
}
