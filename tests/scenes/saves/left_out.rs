//! The entities that are in no file.

use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SceneFile, set_id};

use crate::components::*;

/// Each entity with a `Speed` gets a child that has only a transient component.
fn world_with_barrels() -> World {
    let mut world = World::new();
    world.on_add::<Speed>(|world, turret| {
        let barrel = world.spawn(Cache(1));
        world.set_parent(barrel, turret).unwrap();
    });
    world
}

#[test]
fn what_a_hook_builds_is_built_once_however_often_the_game_is_loaded() {
    let mut world = world_with_barrels();
    world.spawn(Speed(1.0));
    for _ in 0..3 {
        save_and_load(&mut world);
        assert_eq!(world.query::<&Cache>().count(), 1);
        assert_eq!(world.len(), 2);
    }
}

#[test]
fn what_a_hook_builds_is_not_written_into_the_level() {
    let mut file = SceneFile::from_ron(&one("Speed: 1"));
    let mut world = world_with_barrels();
    let root = file.scene().unwrap().spawn(&mut world).root();
    file.sync(&mut world, root).unwrap();
    assert_eq!(file.text(), one("Speed: 1"));
}

#[test]
fn an_entity_of_transient_components_is_saved_if_anything_needs_it() {
    let needs: [fn(&mut World, Entity); 4] = [
        |world, hollow| set_id(world, hollow, "named").unwrap(),
        |world, hollow| world.insert_resource(Purse { gold: 0, owner: hollow }),
        |world, hollow| _ = world.remove::<Cache>(hollow).unwrap(),
        |world, hollow| {
            let child = world.spawn(Frozen);
            world.set_parent(child, hollow).unwrap();
        },
    ];
    for need in needs {
        let mut world = World::new();
        let hollow = world.spawn(Cache(1));
        need(&mut world, hollow);
        let count = world.len();
        save_and_load(&mut world);
        assert_eq!(world.len(), count);
    }
}

#[test]
fn the_tag_keeps_an_entity_and_its_descendants_out_of_every_file() {
    let text = one("Frozen: ()");
    let (mut world, level) = load(&text);
    let smoke = world.spawn((Speed(1.0), Transient));
    let spark = world.spawn(Speed(2.0));
    world.set_parent(smoke, level.entities()[0]).unwrap();
    world.set_parent(spark, smoke).unwrap();

    let root = level.root();
    let scenes =
        [Scene::capture(&world, root), Scene::capture_world(&world), Scene::capture_game(&world)];
    for scene in scenes {
        assert!(!scene.unwrap().to_ron().contains("Speed"));
    }
    let mut file = SceneFile::from_ron(&text);
    file.sync(&mut world, root).unwrap();
    assert_eq!(file.text(), text);
}
