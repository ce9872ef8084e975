//! Files keep their meaning while the code changes.

use bytemuck::Zeroable;
use glam::Vec3;
use vixen_ecs::prelude::*;
use vixen_scene::{Fill, Scene, SceneFile};

use crate::components::*;

/// These two files are frozen. A change of format adds samples, and never alters them.
#[test]
fn the_samples_of_version_1_open_whole() {
    for bytes in [SAMPLE.as_bytes(), include_bytes!("../samples/version-1.bin")] {
        let mut world = World::new();
        let level = Scene::from_bytes(bytes).unwrap().spawn(&mut world);
        let [gun, player, boss] = ["gun", "player", "boss"].map(|id| level.entity(id).unwrap());
        assert_eq!(
            world.get::<Position>(gun).unwrap().0.to_array().map(f32::to_bits),
            [0x3F80_0000, 0x8000_0000, 1]
        );
        assert_eq!(world.get::<Quest>(player).unwrap().title, "Ashes, \"é\"\n");
        assert_eq!(world.get::<Numbers>(boss).unwrap().wide, u128::MAX);
        assert!(!world.is_enabled(gun) && !world.is_component_enabled::<Burning>(boss));
        assert_eq!(Scene::capture_world(&world).unwrap(), Scene::from_ron(SAMPLE).unwrap());
    }
}

#[derive(Clone, Zeroable, Reflect)]
#[repr(u8)]
enum OldMode {
    Off = 0,
    Blink(u8),
}

/// How `Torch` once was. The test gives its files the name `LampV2`, which `Torch` answers to.
#[derive(Clone, Zeroable, Component)]
struct LampV1 {
    power: u8,
    range: f32,
    mode: OldMode,
    fuel: u16,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Reflect)]
#[repr(u8)]
enum Mode {
    #[vixen(alias = "Blink")]
    Flash(u8, u8) = 1,
    Off = 0,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(alias = "LampV2")]
struct Torch {
    mode: Mode,
    warmth: f32,
    range: f64,
    #[vixen(alias = "power")]
    intensity: f32,
    fuel: Opt<u32>,
}

impl DefaultComponent for Torch {
    fn default_value() -> Self {
        Self {
            mode: Mode::Flash(9, 9),
            warmth: 9.0,
            range: 9.0,
            intensity: 9.0,
            fuel: Opt::Some(9),
        }
    }
}

fn saved_as(name: &str) -> [Vec<u8>; 2] {
    let mut world = World::new();
    world.spawn(LampV1 { power: 3, range: 0.1, mode: OldMode::Blink(4), fuel: 0 });
    world.spawn_zeroed::<LampV1>(1);
    renamed(&world, "LampV1", name)
}

/// The world in both formats, with a component under another name of the same length.
pub fn renamed(world: &World, old: &str, new: &str) -> [Vec<u8>; 2] {
    let scene = Scene::capture_world(world).unwrap();
    let mut bytes = scene.to_bytes();
    let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
    reseal(&mut bytes);
    [scene.to_ron().replace(old, new).into(), bytes]
}

#[test]
fn each_value_is_what_the_file_said_or_zero() {
    for bytes in saved_as("LampV2") {
        let mut world = World::new();
        Scene::from_bytes(&bytes).unwrap().spawn(&mut world);
        let expected = [
            Torch {
                mode: Mode::Flash(4, 0),
                warmth: 0.0,
                range: 0.1,
                intensity: 3.0,
                fuel: Opt::Some(0),
            },
            Torch { fuel: Opt::Some(0), ..Torch::zeroed() },
        ];
        assert!(world.query::<&Torch>().iter().eq(&expected));
    }
}

#[test]
fn a_field_that_is_gone_is_the_same_error_in_both_formats() {
    let [text, binary] = saved_as("Health").map(|bytes| Scene::from_bytes(&bytes).unwrap_err());
    assert_eq!(text, binary);
    assert!(text.to_string().contains("`Health` has no field `power`"));
}

#[derive(Clone, Debug, PartialEq, Zeroable, Reflect)]
struct Before<T>(T);

#[derive(Clone, Debug, PartialEq, Zeroable, Reflect)]
struct After<T>(T, f32);

#[derive(Clone, Zeroable, Component)]
struct GearV1 {
    speed: Before<f32>,
    place: Opt<Before<Vec3>>,
    health: List<Before<Health>>,
    stops: Before<List<u8>>,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
struct GearV2 {
    speed: After<f32>,
    place: Opt<After<Vec3>>,
    health: List<After<Health>>,
    stops: After<List<u8>>,
}

#[test]
fn a_newtype_may_gain_fields() {
    let (mut world, place, health) =
        (World::new(), Vec3::new(1.0, 2.0, 3.0), Health::default_value());
    world.spawn(GearV1 {
        speed: Before(3.0),
        place: Opt::Some(Before(place)),
        health: [Before(health)].into(),
        stops: Before([4, 5].into()),
    });
    let expected = GearV2 {
        speed: After(3.0, 0.0),
        place: Opt::Some(After(place, 0.0)),
        health: [After(health, 0.0)].into(),
        stops: After([4, 5].into(), 0.0),
    };
    let [text, binary] = renamed(&world, "GearV1", "GearV2");
    let mut filled = SceneFile::from_ron(str::from_utf8(&text).unwrap());
    assert_eq!(filled.fill(Fill::Zeroes, None), Ok(4));
    assert_eq!(filled.text(), Scene::from_bytes(&text).unwrap().to_ron());
    for bytes in [text, binary] {
        let mut world = World::new();
        Scene::from_bytes(&bytes).unwrap().spawn(&mut world);
        assert!(world.query::<&GearV2>().iter().eq([&expected]));
    }
}

#[test]
fn missing_brackets_are_an_error_where_no_newtype_explains_them_or_two_do() {
    #[derive(Clone, Zeroable, Component)]
    struct Twice(After<f32>, f32);

    for (component, cause) in [
        ("Position: 3.0", "`(..)` for `Vec3`"),
        ("GearV2: (place: Some((1, 2)))", "`(..)` for `Vec3`"),
        ("Numbers: (pair: 1)", "`(..)` for `(i8, f32)`"),
        ("Twice: (1.0, 2.0)", "that of `Twice` or of `After`"),
    ] {
        let error = Scene::from_ron(&one(component)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
