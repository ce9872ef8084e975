//! `Foreign`: the types of other crates, through serde.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use bytemuck::Zeroable;
use rand_pcg::Pcg64;
use rand_pcg::rand_core::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use vixen_ecs::prelude::*;
use vixen_ecs::{Foreign, Map};
use vixen_scene::{Scene, SceneFile};

use crate::components::*;
use crate::prefabs::Folder;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    struct Layers: u8 {
        const GROUND = 1;
        const AIR = 4;
    }
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
struct Borrowed {
    random: Foreign<Pcg64>,
    id: Foreign<Uuid>,
    layers: Foreign<Layers>,
    waits: List<Foreign<Duration>>,
    ours: Foreign<Ours>,
}

type Ours = (Text, List<u8>, Opt<f32>, Map<u8, bool>, Entity);

#[test]
fn the_types_of_real_crates_come_back_from_both_formats() {
    let mut random = Pcg64::seed_from_u64(7);
    random.next_u64();
    let ours = ("a".into(), [1].into(), Opt::Some(0.1), [(2, true)].into(), Entity::NONE);
    let original = Borrowed {
        random: random.clone().into(),
        id: Uuid::from_u128(u128::MAX / 7).into(),
        layers: Layers::all().into(),
        waits: [Duration::MAX.into(), Foreign::zeroed()].into(),
        ours: ours.into(),
    };
    let mut world = World::new();
    world.spawn(original.clone());
    let scene = Scene::capture_world(&world).unwrap();
    assert!(scene.to_ron().contains(r#"Some("24924924-9249-2492-4924-924924924924")"#));

    for bytes in [scene.to_bytes(), scene.to_ron().into()] {
        let mut world = World::new();
        let entity = Scene::from_bytes(&bytes).unwrap().spawn(&mut world).entities()[0];
        assert_eq!(world.get(entity), Some(&original));

        let before = world.snapshot();
        let loaded = world.get_mut::<Borrowed>(entity).unwrap().random.get_mut().unwrap();
        assert_eq!(loaded.next_u64(), random.clone().next_u64());
        assert_eq!(world.snapshot().first_difference(&before).unwrap().field(), Some("random"));
    }
}

#[test]
fn serdes_rules_hold_inside_and_the_error_is_placed() {
    assert_eq!(load(&one("Borrowed: ()")).0.query::<&Borrowed>().single(), Ok(&Borrowed::zeroed()));
    let error = Scene::from_ron(&one("Fuse: Some((secs: 1))")).unwrap_err();
    let first = &error.diagnostics()[0];
    assert!(
        first.message().contains("nanos") && first.path() == Some("Fuse") && first.column() > 0,
        "{error}"
    );
}

#[test]
fn a_value_that_would_not_come_back_is_not_saved() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Lossy {
        #[serde(skip_serializing)]
        _needed: u8,
        kept: BTreeMap<u8, u8>,
    }

    #[derive(Clone, Zeroable, Component)]
    struct Holder(Foreign<Lossy>);

    let mut world = World::new();
    world.spawn(Holder(Lossy { _needed: 1, kept: BTreeMap::new() }.into()));
    assert!(Scene::capture_world(&world).unwrap_err().to_string().contains("does not read back"));
}

#[test]
fn it_is_set_whole_and_keeps_its_spelling_until_then() {
    let text = one("Fuse: Some(( secs: 0x1, /* none */ nanos: 0 )), Speed: 1");
    let (mut file, mut world) = (SceneFile::from_ron(&text), World::new());
    let level = file.scene().unwrap().spawn(&mut world);
    world.set_field(level.entities()[0], "Speed", 2.0).unwrap();
    file.sync(&mut world, level.root()).unwrap();
    assert_eq!(file.text(), text.replace("Speed: 1", "Speed: 2.0"));

    let error = file.set("e", "Fuse.secs", "2").unwrap_err();
    assert!(error.to_string().contains("`secs`"), "{error}");
    file.set("e", "Fuse", "Some((secs: 2, nanos: 0))").unwrap();
    let (world, _) = load(file.text());
    assert_eq!(world.query::<&Fuse>().single(), Ok(&Fuse(Duration::from_secs(2).into())));
}

#[test]
fn an_entity_inside_follows_its_target_through_a_save() {
    let mut world = World::new();
    let [doomed, _, target] = [1.0, 2.0, 3.0].map(|speed| world.spawn(Speed(speed)));
    world.spawn(Route(vec![target, doomed].into()));
    world.despawn(doomed).unwrap();
    for save in saves_of(&world) {
        let mut loaded = World::new();
        save.spawn(&mut loaded);
        let stops = loaded.query::<&Route>().single().unwrap().0.get().unwrap().clone();
        assert_eq!(loaded.get(stops[0]), Some(&Speed(3.0)));
        assert_eq!(stops[1], Entity::NONE);
    }
}

#[test]
fn an_entity_inside_follows_its_target_in_each_instance_of_a_prefab() {
    let folder = Folder::new();
    folder.put(
        "patrol.ron",
        r#"(id: "top", components: {Route: Some(["post"])}), (id: "post", parent: "top")"#,
    );
    let level = folder.level(r#"(id: "a", prefab: "patrol.ron"), (id: "b", prefab: "patrol.ron")"#);
    let mut world = World::new();
    let level = level.unwrap().spawn(&mut world);
    for instance in ["a", "b"] {
        let post = level.entity(&format!("{instance}/post")).unwrap();
        let route = world.get::<Route>(level.entity(instance).unwrap());
        assert_eq!(route, Some(&Route(vec![post].into())));
    }
}

#[test]
fn an_id_inside_follows_a_rename() {
    let text = one(r#"Route: Some(["e", None])"#);
    let mut file = SceneFile::from_ron(&text);
    let mut world = World::new();
    let level = file.scene().unwrap().spawn(&mut world);
    vixen_scene::set_id(&mut world, level.entities()[0], "f").unwrap();
    file.sync(&mut world, level.root()).unwrap();
    let (world, level) = load(file.text());
    let stops = vec![level.entity("f").unwrap(), Entity::NONE];
    assert_eq!(world.query::<&Route>().single(), Ok(&Route(stops.into())));
}

#[test]
fn an_id_inside_that_names_nothing_is_an_error() {
    let error = Scene::from_ron(&one(r#"Route: Some(["lost"])"#)).unwrap_err();
    assert!(error.diagnostics()[0].message().contains(r#""lost""#), "{error}");
}

#[derive(Clone, Zeroable, Component)]
struct Stock {
    prices: Foreign<HashMap<String, f32>>,
    seen: Foreign<HashSet<u32>>,
}

fn stock(numbers: impl Iterator<Item = u32> + Clone, price: f32) -> World {
    let prices = HashMap::from_iter(numbers.clone().map(|number| (number.to_string(), price)));
    let mut world = World::new();
    world.spawn(Stock { prices: prices.into(), seen: HashSet::from_iter(numbers).into() });
    world
}

#[test]
fn equal_values_hash_compare_and_save_alike() {
    let first = stock(0..8, f32::NAN);
    let second = stock((0..8).rev(), -f32::NAN);
    assert_eq!(first.checksum(), second.checksum());
    assert_eq!(first.first_difference(&second), None);
    let [first, second] = [&first, &second].map(|world| Scene::capture_game(world).unwrap());
    assert_eq!(first.to_ron(), second.to_ron());
    assert_eq!(first.to_bytes(), second.to_bytes());
    assert_ne!(stock(0..8, 1.0).checksum(), stock(1..9, 1.0).checksum());
}

#[test]
fn a_hash_map_keeps_its_text_when_something_else_is_synced() {
    let text = one("Stock: (seen: Some([8, 3, 5, 1, 7, 2, 6, 4])), Speed: 1");
    let mut file = SceneFile::from_ron(&text);
    let mut world = World::new();
    let level = file.scene().unwrap().spawn(&mut world);
    world.set_field(level.entities()[0], "Speed", 2.0).unwrap();
    file.sync(&mut world, level.root()).unwrap();
    assert_eq!(file.text(), text.replace("Speed: 1", "Speed: 2.0"));
}

#[test]
fn keys_whose_entities_are_gone_stay_apart() {
    #[derive(Clone, Zeroable, Component)]
    struct Threats(Foreign<HashMap<Entity, u32>>);

    let mut world = World::new();
    let foes = [(); 4].map(|()| world.spawn(Frozen));
    world.spawn(Threats(HashMap::from_iter(foes.into_iter().zip(1..)).into()));
    world.despawn(foes[0]).unwrap();
    for alive in [2, 1, 0] {
        let foe = world.query::<Entity>().filtered::<With<Frozen>>().iter().next().unwrap();
        world.despawn(foe).unwrap();
        save_and_load(&mut world);
        let [_, binary] = saves_of(&world);
        world.clear();
        binary.spawn(&mut world);

        let threats = world.query::<&Threats>().single().unwrap().0.get().unwrap();
        assert_eq!(threats.values().sum::<u32>(), 10);
        assert_eq!(threats.keys().filter(|&&foe| world.contains(foe)).count(), alive);
    }
}

#[test]
fn an_entity_that_would_be_read_as_a_text_is_not_saved() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Addressee {
        Name(String),
        Entity(Entity),
    }

    #[derive(Clone, Zeroable, Component)]
    struct Letter(Foreign<Addressee>);

    let mut world = World::new();
    let friend = world.spawn(());
    world.spawn(Letter(Addressee::Entity(friend).into()));
    let error = Scene::capture_game(&world).unwrap_err();
    assert!(error.to_string().contains("taken for a text"), "{error}");
}
