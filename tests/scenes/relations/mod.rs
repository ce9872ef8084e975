//! Edges in files: loading them, and saving a world that has them.

mod editing;
mod errors;
mod reload;
mod sync;

use std::sync::mpsc;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Diagnostic, Scene, set_id};

use crate::components::*;
use crate::evolution::renamed;
use crate::prefabs::{Folder, LENIENT, scene_of};

/// The entities of a prefab.
pub const CAMP: &str = r#"
    (id: "camp", components: {Likes: {"tent": (amount: 1), "fire": ()}, Wields: {"fire": (grip: 1)}}),
    (id: "fire", parent: "camp"),
    (id: "tent", parent: "camp", components: {Likes: {"camp": (), "fire": ()}, Orbits: {"fire": ()}}),"#;

fn camp() -> Folder {
    let folder = Folder::new();
    folder.put("camp.ron", CAMP);
    folder
}

/// The entity and the path of each.
fn places(diagnostics: &[Diagnostic]) -> Vec<String> {
    let place = |it: &Diagnostic| format!("{} {}", it.entity().unwrap(), it.path().unwrap());
    diagnostics.iter().map(place).collect()
}

/// These two files are frozen.
#[test]
fn the_samples_open_whole() {
    for bytes in [RELATIONS.as_bytes(), include_bytes!("../../samples/version-2-relations.bin")] {
        let mut world = World::new();
        let level = Scene::from_bytes(bytes).unwrap().spawn(&mut world);
        let [alice, bob, carol] = ["alice", "bob", "carol"].map(|id| level.entity(id).unwrap());
        assert_eq!(targets::<Likes>(&world, alice), [carol, alice, bob]);
        assert_eq!(sources::<Likes>(&world, carol), [bob, alice]);
        assert_eq!(targets::<Orbits>(&world, bob), [carol, alice]);
        assert_eq!(world.relations().get(alice, carol), Some(&Likes { amount: 0.5, witness: bob }));
        assert_eq!(world.relations().get(alice, carol), Some(&Wields { grip: 3 }));
        assert_eq!(Scene::from_bytes(bytes).unwrap(), Scene::from_ron(RELATIONS).unwrap());
    }
}

#[test]
fn the_order_of_targets_tells_two_scenes_apart() {
    let scene = |edges| {
        Scene::from_ron(&scene_of(&format!(
            r#"(id: "a", components: {{Likes: {edges}}}), (id: "b")"#
        )))
    };
    assert_ne!(scene(r#"{"a": (), "b": ()}"#).unwrap(), scene(r#"{"b": (), "a": ()}"#).unwrap());
}

#[test]
fn only_a_save_game_keeps_the_order_of_sources() {
    let (world, _) = load(RELATIONS);
    let saves = [
        (Scene::capture_game(&world), ["bob", "alice"]),
        (Scene::capture_world(&world), ["alice", "bob"]),
    ];
    for (scene, order) in saves.map(|(scene, order)| (scene.unwrap(), order)) {
        for bytes in [scene.to_ron().into(), scene.to_bytes()] {
            let mut loaded = World::new();
            let level = Scene::from_bytes(&bytes).unwrap().spawn(&mut loaded);
            let entity = |id| level.entity(id).unwrap();
            assert_eq!(sources::<Likes>(&loaded, entity("carol")), order.map(entity));
        }
    }
}

#[test]
fn an_edge_that_leads_outside_is_left_out_with_a_warning() {
    let (mut world, level) = load(&one(""));
    let outsider = world.spawn(());
    world.relations_mut::<Likes>().add(level.entities()[0], outsider).unwrap();
    let scene = Scene::capture(&world, level.root()).unwrap();
    assert_eq!(places(scene.warnings()), ["e Likes"]);
    assert!(scene.warnings()[0].message().contains(&format!("edge to {outsider}")));
    assert_eq!(scene.to_bytes(), Scene::from_ron(&one("")).unwrap().to_bytes());
}

#[test]
fn each_instance_has_edges_of_its_own() {
    let (prefab, mut world) = (Scene::from_ron(&scene_of(CAMP)).unwrap(), World::new());
    for top in [(); 2].map(|()| prefab.instantiate(&mut world, Frozen).unwrap()) {
        let [fire, tent] = world.children(top).collect::<Vec<_>>()[..] else { panic!("its parts") };
        assert_eq!(targets::<Likes>(&world, top), [tent, fire]);
        assert_eq!(sources::<Likes>(&world, fire), [top, tent]);
        world.despawn(fire).unwrap();
        assert!(!world.contains(tent));
    }
}

#[test]
fn an_edge_to_a_removed_part_is_dropped_with_a_warning_unless_it_is_listed() {
    let level = r#"(id: "a", prefab: "camp.ron", remove: ["Likes[a/fire]", Wields]),
        (part: "a/fire", removed: true)"#;
    let scene = camp().level(level).unwrap();
    let mut dropped = places(scene.warnings());
    dropped.sort();
    assert_eq!(dropped, ["a/tent Likes[a/fire]", "a/tent Orbits[a/fire]"]);
    assert_eq!(scene.len(), 2);

    let level =
        format!(r#"{level}, (part: "a/tent", remove: ["Likes[a/fire]", "Orbits[a/fire]"])"#);
    let quiet = camp().level(&level).unwrap();
    assert_eq!((quiet.warnings(), &quiet), (&[][..], &scene));
}

#[test]
fn the_first_hook_sees_every_edge_and_each_edge_is_loaded_once() {
    let (mut world, (sender, seen)) = (World::new(), mpsc::channel());
    let log = |event| {
        let sender = sender.clone();
        move |world: &mut World, source, target| {
            let all = world.query::<Entity>().iter().map(|it| targets::<Likes>(world, it).len());
            assert_eq!(all.sum::<usize>(), 4);
            sender.send((event, source, target)).unwrap();
        }
    };
    world.relations_mut::<Wields>().on_add(log("added"));
    world.relations_mut::<Wields>().on_loaded(log("loaded"));
    let level = Scene::from_ron(&scene_of(CAMP)).unwrap().spawn(&mut world);
    let [camp, fire] = ["camp", "fire"].map(|id| level.entity(id).unwrap());
    assert_eq!(Vec::from_iter(seen.try_iter()), [("added", camp, fire), ("loaded", camp, fire)]);
}

#[test]
fn a_path_in_a_world_names_the_target_in_its_own_scene() {
    let (scene, mut world) = (Scene::from_ron(&scene_of(CAMP)).unwrap(), World::new());
    for level in [(); 2].map(|()| scene.spawn(&mut world)) {
        let [camp, fire] = ["camp", "fire"].map(|id| level.entity(id).unwrap());
        world.set_field(camp, "Likes[fire].amount", 2).unwrap();
        assert_eq!(world.relations::<Likes>().get(camp, fire).unwrap().amount, 2.0);

        set_id(&mut world, fire, "ash").unwrap();
        let error = world.set_field(camp, "Likes[fir].amount", 3).unwrap_err().to_string();
        assert!(error.contains("`Likes` has no target `fir`"), "{error}");
        world.set_field(camp, "Likes[ash].amount", 3).unwrap();
    }
}

/// How the next two once were. The test gives its files their names.
#[derive(Clone, Zeroable, Component)]
#[vixen(relation)]
struct OwesV1 {
    gold: u8,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(relation)]
struct OwesV2 {
    days: u16,
    gold: u32,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(relation, exclusive)]
struct OwesV3 {
    gold: u8,
}

/// A save in which the first of three entities owes the last `count`, the very last first.
fn debts(count: usize, name: &str) -> [Vec<u8>; 2] {
    let mut world = World::new();
    let entities = [(); 3].map(|()| world.spawn(()));
    for &target in entities.iter().rev().take(count) {
        world.relations_mut().insert(entities[0], target, OwesV1 { gold: 5 }).unwrap();
    }
    renamed(&world, "OwesV1", name)
}

#[test]
fn a_relation_may_gain_a_field() {
    for bytes in debts(2, "OwesV2") {
        let mut world = World::new();
        let level = Scene::from_bytes(&bytes).unwrap().spawn(&mut world);
        let (all, debt) = (level.entities(), &OwesV2 { days: 0, gold: 5 });
        assert!(world.relations::<OwesV2>().targets(all[0]).eq([(all[2], debt), (all[1], debt)]));
    }
}

#[test]
fn a_relation_may_become_exclusive_where_it_has_one_target() {
    for bytes in debts(1, "OwesV3") {
        let mut world = World::new();
        let level = Scene::from_bytes(&bytes).unwrap().spawn(&mut world);
        assert_eq!(targets::<OwesV3>(&world, level.entities()[0]), [level.entities()[2]]);
    }
    let [text, binary] = debts(2, "OwesV3").map(|bytes| Scene::from_bytes(&bytes).unwrap_err());
    assert_eq!(text, binary);
    assert!(text.to_string().contains("`OwesV3` is exclusive"), "{text}");
}

#[test]
fn a_renamed_relation_keeps_the_order_of_its_sources() {
    #[derive(Clone, Zeroable, Component)]
    #[vixen(relation, alias = "Heeds")]
    struct Obeys;

    let mut world = World::new();
    let [first, second] = [(); 2].map(|()| world.spawn(()));
    for source in [second, first] {
        world.relations_mut::<Obeys>().add(source, first).unwrap();
    }
    let save = Scene::capture_game(&world).unwrap();
    let mut binary = save.to_bytes();
    while let Some(at) = binary.windows(5).position(|it| it == b"Obeys") {
        binary[at..at + 5].copy_from_slice(b"Heeds");
    }
    reseal(&mut binary);
    for bytes in [save.to_ron().replace("Obeys", "Heeds").into(), binary] {
        let mut loaded = World::new();
        let level = Scene::from_bytes(&bytes).unwrap().spawn(&mut loaded);
        assert_eq!(
            sources::<Obeys>(&loaded, level.entities()[0]),
            [1, 0].map(|it| level.entities()[it])
        );
    }
}

#[test]
fn an_unknown_relation_is_kept_as_it_is_written() {
    let [text, binary] = debts(2, "OwesV9").map(|bytes| LENIENT.from_bytes(&bytes).unwrap());
    assert_eq!(text, binary);
    let mut world = World::new();
    binary.spawn(&mut world);
    let saved = Scene::capture_world(&world).unwrap().to_ron().replace("OwesV9", "OwesV1");
    assert_eq!(Scene::from_ron(&saved), Scene::from_bytes(&debts(2, "OwesV1")[0]));
}
