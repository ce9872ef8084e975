//! Editing a large open file, and giving ids.

use std::fmt::Write;

use peers::sample::time;
use vixen_ecs::World;
use vixen_scene::{Scene, SceneFile};

use crate::method::Method;
use crate::vixen::components::*;

const ROWS: usize = 20_000;

pub type Edit = fn(&mut SceneFile);

fn level() -> String {
    let mut text = "(entities: [\n".to_owned();
    for (index, (position, velocity)) in movers(ROWS).enumerate() {
        let [position, velocity] = [position.0, velocity.0].map(|vector| vector.to_array());
        let components = format!("Position: {position:?}, Velocity: {velocity:?}");
        writeln!(text, "    (id: \"e{index}\", components: {{{components}}}),").unwrap();
    }
    text + "])"
}

/// The milliseconds of a plain load, and of an edit that is not the file's first.
pub fn edit(method: Method, edit: Edit) -> [f64; 2] {
    let text = level();
    let mut open = SceneFile::from_ron(&text);
    open.set("e0", "Position.x", "1").unwrap();
    let load = |file: &mut SceneFile| drop(Scene::from_ron(file.text()).unwrap());
    method.vary([load, edit], |work| {
        let mut file = open.clone();
        time(|| work(&mut file)).cost() / 1e6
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
        time(|| (0..count).for_each(name_one)).cost() / 1e6
    })
}
