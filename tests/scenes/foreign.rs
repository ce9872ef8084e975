//! `Foreign`: the types of other crates, through serde.

use std::collections::BTreeMap;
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

    assert!(file.set("e", "Fuse.secs", "2").is_err());
    file.set("e", "Fuse", "Some((secs: 2, nanos: 0))").unwrap();
    let (world, _) = load(file.text());
    assert_eq!(world.query::<&Fuse>().single(), Ok(&Fuse(Duration::from_secs(2).into())));
}
