//! What goes into a scene, under which ids, and in what order.

use std::sync::Arc;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{ReadOptions, Scene};

use crate::components::*;

fn ids(scene: &Scene) -> Vec<String> {
    let text = scene.to_ron();
    text.lines()
        .filter_map(|line| {
            Some(line.trim().strip_prefix("id: ")?.trim_matches(['"', ',']).to_owned())
        })
        .collect()
}

#[test]
fn loading_then_saving_changes_nothing() {
    let (world, level) = load(SAMPLE);
    assert_eq!(Scene::capture(&world, level.root()).unwrap().to_ron(), *SAMPLE_REWRITTEN);
    assert_eq!(Scene::capture_world(&world).unwrap().to_ron(), *SAMPLE_REWRITTEN);
}

#[test]
fn each_instance_refers_to_its_own_entities() {
    let (scene, mut world) = (Scene::from_ron(SAMPLE).unwrap(), World::new());
    for level in [scene.spawn(&mut world), scene.spawn(&mut world)] {
        let [gun, player, boss] = ["gun", "player", "boss"].map(|id| level.entity(id).unwrap());
        assert_eq!(world.get::<Quest>(player).unwrap().steps[1], Step::Defeat(boss));
        assert_eq!(world.get::<Burning>(boss).unwrap().by, [Opt::Some(gun), Opt::None]);
        assert_eq!(world.isotopes().get(player, -5), Some(&Grudge(boss)));
        assert_eq!(
            world.view(world.get::<Escort>(player).unwrap().0).unwrap().get::<Health>().maximum,
            500.0
        );
        assert_eq!((world.parent(gun), world.parent(boss)), (Some(player), Some(level.root())));
    }
    let ids = ids(&Scene::capture_world(&world).unwrap());
    assert_eq!(ids[..3], ["gun", "player", "boss"]);
    assert!(ids[3..].iter().map(|id| id.split_once('-').unwrap().0).eq(&ids[..3]));
}

#[test]
fn ids_and_order_outlive_reused_slots_and_snapshots_but_not_cloning() {
    let mut world = World::new();
    world.spawn_zeroed::<()>(9);
    world.clear();
    let level = Scene::from_ron(SAMPLE).unwrap().spawn(&mut world);
    let mut other = World::new();
    other.restore(&world.snapshot());
    assert_eq!(Scene::capture_world(&other).unwrap().to_ron(), *SAMPLE_REWRITTEN);

    world.clone_entity(level.entity("boss").unwrap()).unwrap();
    world.despawn(level.entity("boss").unwrap()).unwrap();
    assert_eq!(ids(&Scene::capture_world(&world).unwrap()), ["gun", "player"]);
}

#[test]
fn siblings_are_saved_in_their_order() {
    let (mut world, level) = load(r#"(entities: [(id: "a"), (id: "b"), (id: "c")])"#);
    let first = level.entity("a").unwrap();
    world.set_parent(first, Entity::NONE).unwrap();
    world.set_parent(first, level.root()).unwrap();
    assert_eq!(ids(&Scene::capture(&world, level.root()).unwrap()), ["b", "c", "a"]);
}

#[test]
fn a_reference_to_the_outside_is_cut_with_a_warning() {
    let (mut world, level) = load(&one("Quest: ()"));
    let [outside, dead] = [world.spawn(()), world.spawn(())];
    world.despawn(dead).unwrap();
    let quest = world.get_mut::<Quest>(level.entities()[0]).unwrap();
    (quest.giver, quest.steps) = (dead, [Step::Defeat(outside)].into());

    let scene = Scene::capture(&world, level.root()).unwrap();
    assert!(scene.to_ron().contains("steps: [Defeat(None)], giver: None"));
    let [warning] = scene.warnings() else { panic!("{:?}", scene.warnings()) };
    assert_eq!((warning.entity(), warning.path()), (Some("e"), Some("Quest.steps[0].0")));
}

#[test]
fn a_root_that_carries_anything_is_kept() {
    let changes: [fn(&mut World, Entity); 4] = [
        |world, root| world.set_enabled(root, false).unwrap(),
        |world, root| world.add::<Frozen>(root).unwrap(),
        |world, root| _ = world.spawn(Burning { by: [Opt::Some(root); 2] }),
        |world, root| {
            let parent = world.spawn(());
            world.set_parent(root, parent).unwrap();
        },
    ];
    for change in changes {
        let (mut world, level) = load(&one(""));
        change(&mut world, level.root());
        let scene = Scene::capture_world(&world).unwrap();
        assert_eq!(scene.len(), world.len());
        assert_eq!(Scene::capture_world(&load(&scene.to_ron()).0).unwrap(), scene);
    }
}

#[test]
fn transient_components_and_skipped_fields_do_not_travel() {
    let mut world = World::new();
    let tank = world.spawn_kind::<Tank>(Cache(7)).entity();
    world.insert(tank, Sound { volume: 2, voice: Opt::Some(Arc::new(1)) }).unwrap();
    let scene = Scene::capture_world(&world).unwrap();
    assert!(!scene.to_ron().contains("Cache") && scene.to_ron().contains("Sound: (volume: 2),"));

    let copy = scene.spawn(&mut world).entities()[0];
    assert_eq!(world.get(copy), Some(&Cache(0)));
    assert!(world.get::<Sound>(copy).unwrap().voice.is_none());
}

#[test]
fn a_generic_component_needs_a_name() {
    #[derive(Clone, Zeroable, Component)]
    struct Buffer<T>(List<T>);
    register_component!(Buffer<u8>, "ByteBuffer");

    let mut world = World::new();
    world.spawn(Buffer(List::from([1_u8])));
    assert!(Scene::capture_world(&world).unwrap().to_ron().contains("ByteBuffer: [1],"));
    world.spawn(Buffer(List::from([1_u16])));
    assert!(Scene::capture_world(&world).unwrap_err().to_string().contains("register_component!"));
}

#[test]
fn an_unknown_component_survives_verbatim() {
    let kept = "Mod( boss : \"entity-1\", /* why */ list: [0x10, 'x', 0..5, ..=b'z', inf.., b'\\'', br#\"\"\"#, {a: r\"b\"}] )";
    let text = format!(
        "(entities: [(id: \"e\", disabled_components: [Mod], components: {{Speed: 1, Mod: {kept}}})])"
    );
    let scene = ReadOptions::new().keep_unknown(true).from_ron(&text).unwrap();
    assert!(scene.warnings()[0].message().contains("`Mod`"));

    let mut world = World::new();
    let level = scene.spawn(&mut world);
    let nameless = world.spawn(());
    world.set_parent(level.entities()[0], nameless).unwrap();
    let saved = Scene::capture_world(&world).unwrap();
    assert!(
        saved.to_ron().contains(&format!("Mod: {kept},\n")) && saved.to_ron().contains("[Mod]")
    );
    assert_eq!(ReadOptions::new().keep_unknown(true).from_bytes(&saved.to_bytes()).unwrap(), saved);
    assert!(Scene::from_bytes(&saved.to_bytes()).is_err());
}

#[test]
fn a_dead_root_is_an_error() {
    assert!(
        Scene::capture(&World::new(), Entity::NONE).unwrap_err().to_string().contains("not alive")
    );
}
