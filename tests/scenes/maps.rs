//! `Map`, wherever a field can be.

use bytemuck::Zeroable;
use vixen_ecs::Map;
use vixen_ecs::prelude::*;
use vixen_scene::{Loader, Scene, SceneFile};

use crate::components::*;

fn bag(fields: &str) -> Bag {
    load(&one(&format!("Bag: ({fields})"))).0.query::<&Bag>().single().unwrap().clone()
}

#[test]
fn a_map_is_read_in_any_order_and_from_a_list_of_pairs() {
    let expected = Map::from([("a".into(), 1), ("b".into(), 2)]);
    assert_eq!(bag(r#"items: {"b": 2, "a": 1}"#).items, expected);
    assert_eq!(bag(r#"items: [("b", 2), ("a", 1)]"#).items, expected);
    assert_eq!(bag("owed: {(Brass, 1): None}").owed, Map::from([((Metal::Gold, 1), Entity::NONE)]));
    assert_eq!(
        bag("tiles: {[1, 2]: {'a': (maximum: 2)}}").tiles[&[1, 2]][&'a'],
        Health { current: 0.0, maximum: 2.0 }
    );
}

#[test]
fn a_binary_list_of_pairs_loads_as_a_map() {
    #[derive(Clone, Zeroable, Component)]
    struct Box {
        items: List<(Text, u32)>,
    }

    let mut world = World::new();
    world.spawn(Box { items: [("b".into(), 2), ("a".into(), 1)].into() });
    let [_, binary] = crate::evolution::renamed(&world, "Box", "Bag");
    assert!(Scene::from_bytes(&binary).unwrap().to_ron().contains(r#"items: {"a": 1, "b": 2}"#));
}

#[test]
fn a_bad_entry_is_refused_with_its_path() {
    for (fields, path, cause) in [
        (r#"items: {"a": 1, "a": 2}"#, "Bag.items", "twice"),
        ("owed: {(Gold, 1): None, (Brass, 1): None}", "Bag.owed", "twice"),
        (r#"items: {"a": -1}"#, "Bag.items[a]", "-1"),
        ("items: {1: 1}", "Bag.items", "text"),
        ("items: [1]", "Bag.items", "pair"),
        (r#"owed: {(Iron, 0): "f"}"#, "Bag.owed[(Iron, 0)]", "\"f\""),
    ] {
        let error = Scene::from_ron(&one(&format!("Bag: ({fields})"))).unwrap_err();
        let first = &error.diagnostics()[0];
        assert!(first.path() == Some(path) && first.message().contains(cause), "{first:?}");
    }
}

#[test]
fn a_path_goes_through_keys() {
    let (mut world, level) = load(&one(r#"Bag: (items: {"a.b]": 1}, tiles: {[1, 2]: {'x': ()}})"#));
    let (entity, before) = (level.entities()[0], world.snapshot());
    assert_eq!(world.field(entity, r#"Bag.items["a.b]"]"#), Ok(Value::Integer(1)));
    assert!(world.field(entity, r#"Bag.items["a"]"#).is_err());

    world.set_field(entity, "Bag.tiles[(1, 2)]['x'].current", 3.0).unwrap();
    let difference = world.snapshot().first_difference(&before).unwrap();
    assert_eq!(difference.field(), Some("tiles[(1, 2)][x].current"));
}

#[test]
fn a_key_counts_in_the_checksum_and_an_emptied_map_does_not() {
    let checksum = |fields: &str| load(&one(&format!("Bag: ({fields})"))).0.checksum();
    assert_ne!(checksum(r#"items: {"a": 1}"#), checksum(r#"items: {"b": 1}"#));

    let (mut world, level) = load(&one(r#"Bag: (items: {"a": 1})"#));
    world.get_mut::<Bag>(level.entities()[0]).unwrap().items.clear();
    assert_eq!(world.checksum(), checksum(""));
}

#[test]
fn set_and_sync_change_only_their_entry() {
    let text = one("Bag: (items: {\"b\": 0x2, /* first */ \"a\": 1}, owed: {}, tiles: {})");
    let (mut file, mut world) = (SceneFile::from_ron(&text), World::new());
    file.set("e", r#"Bag.items["a"]"#, "5").unwrap();
    assert_eq!(file.text(), text.replace(": 1}", ": 5}"));

    let level = file.scene().unwrap().spawn(&mut world);
    world.get_mut::<Bag>(level.entities()[0]).unwrap().items.insert("c".into(), 3);
    file.sync(&mut world, level.root()).unwrap();
    assert!(
        file.text().contains("{\"b\": 0x2, /* first */ \"a\": 5, \"c\": 3}"),
        "{}",
        file.text()
    );
}

#[test]
fn an_override_and_a_reload_take_a_map_whole() {
    let level = |set: &str| {
        let level = format!("(entities: [(id: \"i\", prefab: \"a.ron\", set: {{{set}}})])");
        let prefab = one(
            r#"Bag: (items: {"a": 1}, owed: {(Iron, 0): "e"}), Fuse: Some((secs: 1, nanos: 0))"#,
        );
        Loader::from_fn(move |path| Ok(if path == "a.ron" { &*prefab } else { &*level }.into()))
            .load("level.ron")
    };
    assert!(level(r#""Bag.items[\"a\"]": 2"#).unwrap_err().to_string().contains("whole"));

    let mut world = World::new();
    let mut instance = level("").unwrap().spawn(&mut world);
    let new = level(r#""Bag.items": {"b": 2}, "Fuse": None"#).unwrap();
    assert_eq!(instance.reload(&mut world, &new).unwrap().conflicts(), []);
    let (entity, bag, fuse) = world.query::<(Entity, &Bag, &Fuse)>().single().unwrap();
    assert_eq!(bag.items, Map::from([("b".into(), 2)]));
    assert_eq!((bag.owed[&(Metal::Iron, 0)], fuse.0.get()), (entity, None));
}
