//! Spawning a prefab from code, and cloning a tree.

use std::sync::mpsc;

use vixen_ecs::prelude::*;
use vixen_scene::{Instantiate, Scene, id_of};

use super::{LENIENT, TOWER, scene_of};
use crate::components::*;

/// Asserts that `top` heads a tower of its own.
#[track_caller]
fn assert_is_a_tower(world: &World, top: Entity) {
    let [lamp, flag, gun] = world.children(top).collect::<Vec<_>>()[..] else {
        panic!("its parts")
    };
    let quest = world.get::<Quest>(gun).unwrap();
    assert_eq!((quest.giver, &quest.steps[..]), (lamp, &[Step::Defeat(top)][..]));
    assert_eq!(world.get::<Escort>(flag).unwrap().0.entity(), top);
    assert_eq!(world.isotopes::<Ammo>().get(top, Slot::Primary), Some(&Ammo { rounds: 30 }));
    assert!(world.has::<Cache>(top) && world.has::<Light>(lamp) && !world.is_active::<Light>(lamp));
    assert!([top, lamp].iter().all(|&entity| id_of(world, entity).is_none()));
}

#[test]
fn every_way_makes_a_whole_tree_with_no_root_and_no_ids() {
    let (tower, mut world) = (Scene::from_ron(TOWER).unwrap(), World::new());
    let first = tower.instantiate(&mut world, ()).unwrap();
    let second = world.clone_tree(first).unwrap();
    let (sender, queued) = mpsc::channel();
    let system = move |mut commands: Commands| {
        let top = commands.instantiate(&tower, Speed(9.0));
        sender.send([top, commands.clone_tree(top)]).unwrap();
    };
    world.run(system).unwrap();
    let [third, fourth] = queued.recv().unwrap();

    assert_eq!((world.len(), world.query::<&SceneRoot>().count()), (20, 0));
    for (top, speed) in [(first, 2.0), (second, 2.0), (third, 9.0), (fourth, 9.0)] {
        assert_is_a_tower(&world, top);
        assert_eq!((world.parent(top), world.get(top)), (None, Some(&Speed(speed))));
    }
}

#[test]
fn the_bundle_and_every_reference_are_in_place_before_the_first_hook() {
    let (mut world, (sender, seen)) = (World::new(), mpsc::channel());
    let late = sender.clone();
    world.on_add::<Health>(move |world, top| {
        assert_is_a_tower(world, top);
        sender.send(("added", *world.get::<Speed>(top).unwrap())).unwrap();
    });
    world.on_loaded::<Speed>(move |world, top| {
        late.send(("loaded", *world.get(top).unwrap())).unwrap()
    });
    Scene::from_ron(TOWER).unwrap().instantiate(&mut world, Speed(9.0)).unwrap();
    assert!(seen.try_iter().eq([("added", Speed(9.0)), ("loaded", Speed(9.0))]));
}

#[test]
fn the_top_may_come_last_and_be_disabled_and_have_unknown_components() {
    let text = r#"(parent: "top", components: {Speed: 1}), (id: "top", disabled: true, components: {Mod: (1)})"#;
    let (prefab, mut world) = (LENIENT.from_ron(&scene_of(text)).unwrap(), World::new());
    let (sender, queued) = mpsc::channel();
    world
        .run(move |mut commands: Commands| {
            sender.send(commands.instantiate(&prefab, Frozen)).unwrap()
        })
        .unwrap();
    let top = queued.recv().unwrap();
    assert!(world.has::<Frozen>(top) && world.query::<&Speed>().count() == 0);
    assert!(Scene::capture_world(&world).unwrap().to_ron().contains("Mod: (1),"));
}

#[test]
fn a_scene_without_one_top_spawns_nothing() {
    let (scene, mut world) = (Scene::from_ron(&scene_of("(), ()")).unwrap(), World::new());
    assert!(scene.instantiate(&mut world, Frozen).unwrap_err().to_string().contains("has 2"));
    assert!(
        world.run(move |mut commands: Commands| _ = commands.instantiate(&scene, Frozen)).is_err()
    );
    assert!(world.is_empty());
}

#[test]
fn a_rollback_gives_the_same_handles_again() {
    let (tower, mut world) = (Scene::from_ron(TOWER).unwrap(), World::new());
    let gone = tower.instantiate(&mut world, ()).unwrap();
    world.despawn(gone).unwrap();
    let (before, top) = (world.snapshot(), tower.instantiate(&mut world, ()).unwrap());
    let checksum = world.checksum();
    world.restore(&before);
    assert_eq!((tower.instantiate(&mut world, ()).unwrap(), world.checksum()), (top, checksum));
}

#[test]
fn a_clone_keeps_its_parent_and_its_references_to_the_outside() {
    let (mut world, level) = load(TOWER);
    let [tower, flag] = ["tower", "tower/flag"].map(|id| level.entity(id).unwrap());
    let twin = world.clone_tree(flag).unwrap();
    assert_eq!((world.parent(twin), world.children(twin).count()), (Some(tower), 1));
    assert_eq!(world.get::<Escort>(twin).unwrap().0.entity(), tower);
}
