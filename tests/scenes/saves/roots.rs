//! A save keeps each scene's root and ids, and what has no parent.

use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SceneFile, id_of, set_id};

use crate::components::*;

fn road(speed: u32) -> Scene {
    Scene::from_ron(&format!(r#"(entities: [(id: "road", components: {{Speed: {speed}}})])"#))
        .unwrap()
}

#[test]
fn one_level_can_be_despawned_after_a_load() {
    let mut world = World::new();
    road(1).spawn(&mut world);
    road(2).spawn(&mut world);
    world.spawn(Frozen);
    for save in saves_of(&world) {
        world.clear();
        let first_root = save.spawn(&mut world).root();
        assert_eq!(world.len(), 5);
        world.despawn(first_root).unwrap();

        assert_eq!(world.query::<&Speed>().single(), Ok(&Speed(2.0)));
        let player = world.query::<Entity>().filtered::<With<Frozen>>().single().unwrap();
        assert_eq!(world.parent(player), None);
    }
}

#[test]
fn a_save_without_a_scene_has_no_root() {
    let mut world = World::new();
    world.spawn(Frozen);
    assert_eq!(save_and_load(&mut world).root(), Entity::NONE);
    assert_eq!(world.len(), 1);
}

#[test]
fn two_scenes_both_keep_an_id() {
    let mut world = World::new();
    road(1).spawn(&mut world);
    road(2).spawn(&mut world);
    for _ in 0..2 {
        let loaded = save_and_load(&mut world);
        let roads = world.query::<Entity>().filtered::<With<Speed>>();
        assert!(roads.iter().map(|road| id_of(&world, road)).eq([Some("road"); 2]));
        assert_eq!(world.get(loaded.entity("road").unwrap()), Some(&Speed(1.0)));
    }
}

#[test]
fn an_id_that_looks_like_a_saves_own_mark_comes_back_as_it_was() {
    for id in ["road~1", "#0", "#1~1", "~"] {
        let mut world = World::new();
        let entity = road(1).spawn(&mut world).entities()[0];
        set_id(&mut world, entity, id).unwrap();
        let entity = save_and_load(&mut world).entity(id).unwrap();
        assert_eq!(id_of(&world, entity), Some(id));
    }
}

#[test]
fn a_save_is_not_synced_from_a_world_that_plays_it() {
    let mut file = SceneFile::from_ron(SAVE_3);
    let mut world = World::new();
    let root = file.scene().unwrap().spawn(&mut world).root();
    let error = file.sync(&mut world, root).unwrap_err();
    assert!(error.to_string().contains("capture_game"), "{error}");
    assert_eq!(file.text(), SAVE_3);
}
