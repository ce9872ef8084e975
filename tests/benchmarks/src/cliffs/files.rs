//! Editing a large open file, saving it, reloading it and giving ids.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use peers::sample::time;
use tempfile::TempDir;
use vixen_ecs::World;
use vixen_scene::{Scene, SceneFile};

use crate::method::Method;
use crate::vixen::components::*;

const ROWS: usize = 20_000;

pub type Edit = fn(&mut SceneFile);

/// A level on disk, which has one instance beside its own entities.
pub struct Level {
    folder: TempDir,
}

impl Level {
    pub fn new() -> Self {
        let mut text = "(entities: [\n    (id: \"lamp\", prefab: \"lamp.ron\"),\n".to_owned();
        for (index, (position, velocity)) in movers(ROWS).enumerate() {
            let [position, velocity] = [position.0, velocity.0].map(|vector| vector.to_array());
            let components = format!("Position: {position:?}, Velocity: {velocity:?}");
            writeln!(text, "    (id: \"e{index}\", components: {{{components}}}),").unwrap();
        }
        let level = Self { folder: tempfile::tempdir().unwrap() };
        let prefab = r#"(entities: [(id: "post"), (id: "bulb", parent: "post")])"#;
        fs::write(level.folder.path().join("lamp.ron"), prefab).unwrap();
        fs::write(level.path(), text + "])").unwrap();
        level
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("level.ron")
    }

    /// The milliseconds of a plain load, and what `measure` gives.
    pub fn beside_a_load(&self, method: Method, measure: &dyn Fn() -> f64) -> [f64; 2] {
        let load = || milliseconds(|| drop(Scene::read(self.path()).unwrap()));
        method.vary([&load, measure], |measure| measure())
    }
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    time(work).cost() / 1e6
}

/// An edit of a file that has been checked, and the check after it.
pub fn edit(method: Method, edit: Edit) -> [f64; 2] {
    let level = Level::new();
    let open = SceneFile::read(level.path()).unwrap();
    open.check().unwrap();
    level.beside_a_load(method, &|| {
        let mut file = open.clone();
        milliseconds(|| {
            edit(&mut file);
            file.check().unwrap();
        })
    })
}

/// Saving a world in which one value has changed, into the file that it was spawned from.
pub fn save(method: Method) -> [f64; 2] {
    let level = Level::new();
    level.beside_a_load(method, &|| {
        let mut file = SceneFile::read(level.path()).unwrap();
        let mut world = World::new();
        let spawned = file.scene().unwrap().spawn(&mut world);
        world.get_mut::<Position>(spawned.entity("e9000").unwrap()).unwrap().0.x += 1.0;
        milliseconds(|| {
            file.sync(&mut world, spawned.root()).unwrap();
            file.write(level.path()).unwrap();
        })
    })
}

/// The milliseconds of a reload that gives each entity of a chain the same parent.
pub fn flatten_chain(method: Method) -> [f64; 2] {
    let scene = |length: usize, parent_of: fn(usize) -> usize| {
        let row = |index| format!("(id: \"{index}\", parent: \"{}\"),", parent_of(index));
        let rows: String = (1..length).map(row).collect();
        Scene::from_ron(&format!("(entities: [(id: \"0\"), {rows}])")).unwrap()
    };
    let versions = |length| (scene(length, |index| index - 1), scene(length, |_| 0));
    method.vary([10_000, 40_000].map(versions), |(chain, flat)| {
        let mut world = World::new();
        let mut level = chain.spawn(&mut world);
        milliseconds(|| drop(level.reload(&mut world, flat).unwrap()))
    })
}

/// The milliseconds for spawning a scene and giving its entity an id, again and again.
pub fn spawn_and_name(method: Method) -> [f64; 2] {
    let scene = Scene::from_ron(r#"(entities: [(id: "a"), (id: "b")])"#).unwrap();
    method.vary([2_500, 10_000], |&count| {
        let mut world = World::new();
        let name_one = |_| {
            let first = scene.spawn(&mut world).entities()[0];
            vixen_scene::set_id(&mut world, first, "hero").unwrap();
        };
        milliseconds(|| (0..count).for_each(name_one))
    })
}
