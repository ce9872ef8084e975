//! Damaged files never panic, and whatever is accepted reaches a fixed point.
//!
//! `VIXEN_MUTATIONS` sets how many cases each test tries.

use std::cell::Cell;

use bytemuck::Zeroable;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;
use vixen_ecs::prelude::*;
use vixen_scene::{Fill, Loader, ReadOptions, Scene, SceneFile, SnapshotBytes};

use crate::components::*;
use crate::prefabs::scene_of;
use crate::relations::CAMP;
use crate::snapshot_bytes::busy_world;

const OPTIONS: ReadOptions = ReadOptions::new().keep_unknown(true);

const TOKENS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    "\"",
    "'",
    "\\",
    "/*",
    "*/",
    "//",
    "\n",
    "\r",
    " ",
    "\u{2028}",
    "é",
    "r#",
    "r#\"",
    "b",
    "#![",
    "-",
    "+",
    ".",
    "..",
    "_",
    "0x",
    "1e9",
    "9",
    "u8",
    "inf",
    "NaN",
    "None",
    "Some",
    "Some(",
    "()",
    "true",
    "\"boss\"",
    "Speed",
    "Idle,",
    "id: \"x\",",
    "(),",
    "X",
    "b\"a\"",
    "b'",
    "..=",
    "#![enable(unwrap_newtypes, unwrap_variant_newtypes)]",
];

#[derive(Clone, Debug)]
enum Mutation {
    Replace(Index, usize, Vec<u8>),
    Copy(Index, usize, Index),
    Cut(Index),
}

fn mutations(
    replacement: impl Strategy<Value = (usize, Vec<u8>)>,
) -> impl Strategy<Value = Vec<Mutation>> {
    let mutation = prop_oneof![
        20 => (any::<Index>(), replacement).prop_map(|(at, (len, new))| Mutation::Replace(at, len, new)),
        3 => (any::<Index>(), 1..40_usize, any::<Index>()).prop_map(|(from, len, to)| Mutation::Copy(from, len, to)),
        1 => any::<Index>().prop_map(Mutation::Cut),
    ];
    vec(mutation, 1..3)
}

fn mutate(mut bytes: Vec<u8>, mutations: Vec<Mutation>) -> Vec<u8> {
    for mutation in mutations {
        let end = bytes.len();
        let span = |at: Index, len| at.index(end + 1)..end.min(at.index(end + 1) + len);
        match mutation {
            Mutation::Replace(at, len, new) => _ = bytes.splice(span(at, len), new),
            Mutation::Copy(from, len, to) => {
                let copied = bytes[span(from, len)].to_vec();
                bytes.splice(span(to, 0), copied);
            }
            Mutation::Cut(at) => bytes.truncate(at.index(end + 1)),
        }
    }
    bytes
}

/// Says whether the file was accepted.
fn assert_settles(bytes: &[u8]) -> bool {
    let scene = match OPTIONS.from_bytes(bytes) {
        Ok(scene) => scene,
        Err(error) => {
            assert!(error.to_string().starts_with("error: "));
            return false;
        }
    };
    let (text, mut world) = (scene.to_ron(), World::new());
    let root = scene.spawn(&mut world).root();
    let is_save = text.contains("\n        VixenSave: ") || text.contains("\"VixenEvents<");
    // A capture of a level has no resources and no order, and one of a game mends the order.
    if !text.contains("\n    resources: ") && !text.contains("\n    order: ") {
        assert_eq!(Scene::capture(&world, root).unwrap().to_ron(), text);
    }
    let (save, mut loaded) = (Scene::capture_game(&world).unwrap(), World::new());
    save.spawn(&mut loaded);
    assert_eq!(Scene::capture_game(&loaded).unwrap(), save);
    assert_eq!(OPTIONS.from_ron(&text).unwrap().to_ron(), text);
    assert_eq!(OPTIONS.from_bytes(&scene.to_bytes()).unwrap().to_ron(), text);
    if let Ok(source) = str::from_utf8(bytes) {
        let mut file = SceneFile::from_ron(source);
        assert_eq!(file.sync(&mut world, root).is_err(), is_save);
        assert_eq!(file.text(), source);
        file.fill(Fill::Zeroes, None).unwrap();
        assert_eq!(OPTIONS.from_ron(file.text()).unwrap().to_ron(), text);
        assert_eq!(file.fill(Fill::Defaults, None).unwrap(), 0);
    }
    true
}

pub fn cases() -> u32 {
    std::env::var("VIXEN_MUTATIONS").map_or(2_000, |cases| cases.parse().unwrap())
}

/// A reader that refused everything would settle too, so some mutants must be accepted.
fn assert_mutants_settle(
    original: &[u8],
    mutations: impl Strategy<Value = Vec<Mutation>>,
    repair: fn(&mut [u8]),
) {
    let accepted = Cell::new(0);
    let property = |mutations| {
        let mut bytes = mutate(original.to_vec(), mutations);
        repair(&mut bytes);
        accepted.update(|count| count + u32::from(assert_settles(&bytes) && bytes != original));
        Ok(())
    };
    assert!(assert_settles(original));
    TestRunner::new(seeded(cases())).run(&mutations, property).unwrap();
    assert!(accepted.get() > cases() / 200, "only {} mutants were accepted", accepted.get());
}

fn of_text() -> impl Strategy<Value = Vec<Mutation>> {
    mutations((0..16_usize, prop_oneof![Just(""), select(TOKENS)].prop_map(Vec::from)))
}

#[test]
fn damaged_text() {
    let compact: Vec<_> = SAMPLE.lines().map(str::trim).collect();
    assert_mutants_settle(compact.join("\n").as_bytes(), of_text(), |_| {});
}

#[test]
fn damaged_text_as_people_and_ron_write_it() {
    let text = r#"(entities: [ // one
(id: Some("a"), kind: None, components: {Position: ([1]), Speed: Speed(), Mod: (0..5, b'a')}),
(parent: "a", kind: Tank, components: {Light: (kind: Spot, flicker: 2), /* two */ Grudge: {1: ("a")},
Quest: (steps: [Either([Defeat], Some(current: 1)), Reach(at: (y: 0x1), speed: (2))], reward: Some)}),
(components: {Numbers: (grid: [b"a"], pair: (1)), "on fire": (by: ("a"))}, disabled_components: [Numbers])
])"#;
    assert_mutants_settle(text.as_bytes(), of_text(), |_| {});
}

#[test]
fn damaged_text_of_a_save() {
    let compact: Vec<_> = SAVE.lines().map(str::trim).collect();
    assert_mutants_settle(compact.join("\n").as_bytes(), of_text(), |_| {});
}

#[test]
fn damaged_text_of_a_save_of_version_3() {
    let compact: Vec<_> = SAVE_3.lines().map(str::trim).collect();
    assert_mutants_settle(compact.join("\n").as_bytes(), of_text(), |_| {});
}

#[test]
fn damaged_text_of_relations() {
    let compact: Vec<_> = RELATIONS.lines().map(str::trim).collect();
    assert_mutants_settle(compact.join("\n").as_bytes(), of_text(), |_| {});
}

#[test]
fn damaged_overrides() {
    assert_overrides_settle(include_bytes!("../samples/version-2-prefabs/level.ron"));
}

#[test]
fn damaged_overrides_of_edges() {
    assert_overrides_settle(br#"(entities: [(id: "x"), (id: "a", prefab: "camp.ron",
set: {"Likes[a/tent].amount": 2, "Likes[x]": (witness: "a"), "Wields[x]": ()}, remove: ["Likes[a/fire]"]),
(part: "a/fire", removed: true), (part: "a/tent", components: {Orbits: {"x": (), "a": ()}}),
(prefab: "camp.ron", remove: [Likes])])"#);
}

fn assert_overrides_settle(original: &[u8]) {
    let accepted = Cell::new(0);
    let property = |mutations| {
        let level = mutate(original.to_vec(), mutations);
        let read = move |path: &str| match path {
            "level.ron" => Ok(level.clone()),
            "props/tower.ron" => {
                Ok(include_bytes!("../samples/version-2-prefabs/props/tower.ron").into())
            }
            "props/ruin.ron" => {
                Ok(include_bytes!("../samples/version-2-prefabs/props/ruin.ron").into())
            }
            "camp.ron" => Ok(scene_of(CAMP).into()),
            _ => Err(std::io::ErrorKind::NotFound.into()),
        };
        match Loader::from_fn(read).options(OPTIONS).load("level.ron") {
            Ok(scene) => {
                accepted.update(|count| count + u32::from(assert_settles(&scene.to_bytes())))
            }
            Err(error) => assert!(error.to_string().starts_with("error: ")),
        }
        Ok(())
    };
    TestRunner::new(seeded(cases() / 2)).run(&of_text(), property).unwrap();
    assert!(accepted.get() > cases() / 200, "only {} mutants were accepted", accepted.get());
}

fn of_bytes() -> impl Strategy<Value = Vec<Mutation>> {
    mutations(prop_oneof![0..3_u8, any::<u8>(), Just(0xFF)].prop_map(|byte| (1, vec![byte])))
}

#[test]
fn damaged_binary() {
    assert_mutants_settle(include_bytes!("../samples/version-1.bin"), of_bytes(), reseal);
}

#[test]
fn damaged_binary_of_a_save() {
    assert_mutants_settle(include_bytes!("../samples/version-2.bin"), of_bytes(), reseal);
}

#[test]
fn damaged_binary_of_relations() {
    assert_mutants_settle(include_bytes!("../samples/version-2-relations.bin"), of_bytes(), reseal);
}

#[test]
fn damaged_binary_of_a_save_of_version_3() {
    assert_mutants_settle(include_bytes!("../samples/version-3.bin"), of_bytes(), reseal);
}

/// A world that was restored from any accepted bytes can be played, saved and sent on.
fn assert_playable(snapshot: &Snapshot) {
    let (mut world, mut schedule) = busy_world();
    world.restore(snapshot);
    if let Ok(bytes) = world.snapshot().to_bytes() {
        let again = Snapshot::from_bytes(&bytes).unwrap();
        assert_eq!(again.first_difference(&world.snapshot()), None);
    }
    if let Ok(save) = Scene::capture_game(&world) {
        OPTIONS.from_bytes(&save.to_bytes()).unwrap().spawn(&mut World::new());
    }
    _ = schedule.run(&mut world);
    for entity in Vec::from_iter(world.query::<Entity>().filtered::<IncludeDisabled>()) {
        _ = world.clone_tree(entity);
        _ = world.set_enabled(entity, true);
        _ = world.insert(entity, (Frozen, Burning::zeroed()));
        _ = world.despawn(entity);
    }
    world.clear();
    assert!(world.is_empty());
}

#[test]
fn damaged_snapshot_bytes() {
    let (world, _schedule) = busy_world();
    let original = world.snapshot().to_bytes().unwrap();
    // Most of the bytes list the program's types, and no change there gets past a comparison.
    let of_no_world = World::new().snapshot().to_bytes().unwrap();
    let after_header = original.iter().zip(&of_no_world).skip(28);
    let shared = 28 + after_header.take_while(|(own, other)| own == other).count();

    let accepted = Cell::new(0);
    let property = |(mutations, is_anywhere)| {
        let (kept, rest) = original.split_at(if is_anywhere { 0 } else { shared });
        let mut bytes = [kept, &mutate(rest.to_vec(), mutations)].concat();
        reseal(&mut bytes);
        match Snapshot::from_bytes(&bytes) {
            Ok(snapshot) => {
                assert_playable(&snapshot);
                accepted.update(|count| count + u32::from(bytes != original));
            }
            Err(error) => assert!(error.to_string().starts_with("error: ")),
        }
        Ok(())
    };
    let mutants = (of_bytes(), prop::bool::weighted(0.2));
    TestRunner::new(seeded(cases())).run(&mutants, property).unwrap();
    assert!(accepted.get() > cases() / 200, "only {} mutants were accepted", accepted.get());
}
