//! What hooks see when a scene is loaded and unloaded.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use crate::components::*;

#[test]
fn a_load_fires_as_attaching_does_and_then_on_loaded_with_parents_first() {
    let (mut world, log) = (World::new(), Arc::new(Mutex::new(Vec::new())));
    let note = |event: &'static str| {
        let log = log.clone();
        move |world: &mut World, entity| {
            log.lock().unwrap().push(format!("{event} {}", world.get::<Speed>(entity).unwrap().0))
        }
    };
    world.on_loaded::<Speed>(note("loaded"));
    world.on_add::<Speed>(note("add"));
    world.on_set::<Speed>(note("set"));
    world.on_scene_enter::<Speed>(note("enter"));
    world.on_dirty::<Speed>(note("dirty"));
    world.on_disable::<Speed>(note("disable"));
    world.on_scene_exit::<Speed>(note("exit"));
    world.on_remove::<Speed>(note("remove"));

    let text = r#"(entities: [(parent: "p", disabled: true, components: {Speed: 2}), (id: "p", components: {Speed: 1})])"#;
    let scene = Scene::from_ron(text).unwrap();
    for scene in [Scene::from_bytes(&scene.to_bytes()).unwrap(), scene] {
        let root = scene.spawn(&mut world).root();
        world.despawn(root).unwrap();
        assert_eq!(
            std::mem::take(&mut *log.lock().unwrap()).join(", "),
            "add 2, set 2, enter 2, dirty 2, add 1, set 1, enter 1, dirty 1, loaded 1, loaded 2, \
             exit 2, remove 2, exit 1, remove 1"
        );
    }
}

#[test]
fn everything_is_in_place_before_the_first_hook() {
    let mut world = World::new();
    world.insert_resource(Vec::<(f32, Slot)>::new());
    world.isotopes_mut::<Ammo>().on_add(|world, player, slot| {
        let maximum =
            world.view(world.get::<Escort>(player).unwrap().0).unwrap().get::<Health>().maximum;
        world.resource_mut::<Vec<(f32, Slot)>>().unwrap().push((maximum, slot));
    });
    Scene::from_ron(SAMPLE).unwrap().spawn(&mut world);
    assert_eq!(
        world.resource::<Vec<(f32, Slot)>>().unwrap(),
        &[(500.0, Slot::Primary), (500.0, Slot::Sidearm)]
    );
}

#[test]
fn flags_and_nested_scenes_are_inherited() {
    let (world, level) = load(
        r#"(entities: [
            (id: "leaf", parent: "room", components: {Frozen: ()}),
            (id: "room", parent: "wing", components: {SceneRoot: ()}),
            (id: "wing", disabled: true),
        ])"#,
    );
    let [leaf, room] = ["leaf", "room"].map(|id| level.entity(id).unwrap());
    assert!(world.is_enabled(leaf) && !world.is_active::<Frozen>(leaf));
    assert_eq!((world.scene_of(leaf), world.scene_of(room)), (Some(room), Some(level.root())));
}

#[test]
fn a_hook_may_load_a_scene() {
    let mut world = World::new();
    let inner = Scene::from_ron(&one("Speed: 1")).unwrap();
    world.on_loaded::<Frozen>(move |world, entity| {
        let root = inner.spawn(world).root();
        world.set_parent(root, entity).unwrap();
    });
    let level = Scene::from_ron(&one("Frozen: ()")).unwrap().spawn(&mut world);
    assert_eq!(world.descendants(level.root()).count(), 3);
}

#[test]
fn a_clone_that_panics_leaves_the_world_untouched() {
    #[derive(Zeroable, Component)]
    struct Unique;

    impl Clone for Unique {
        fn clone(&self) -> Self {
            panic!("there is only one")
        }
    }

    let (scene, mut world) =
        (Scene::from_ron(&one("Quest: (title: \"a\"), Unique: ()")).unwrap(), World::new());
    assert!(catch_unwind(AssertUnwindSafe(|| scene.spawn(&mut world))).is_err());
    assert!(world.is_empty());
}

#[test]
fn a_strictly_aligned_component_loads_aligned() {
    #[derive(Clone, Copy, Zeroable, Component)]
    #[repr(align(256))]
    struct Page(u8);

    let scene = Scene::from_ron(&format!("(entities: [{}])", "(components: {Page: 9}),".repeat(5)))
        .unwrap();
    let mut world = World::new();
    Scene::from_bytes(&scene.to_bytes()).unwrap().spawn(&mut world);
    let is_whole =
        |page: &&Page| page.0 == 9 && std::ptr::from_ref(*page).addr().is_multiple_of(256);
    assert_eq!(world.query::<&Page>().iter().filter(is_whole).count(), 5);
}
