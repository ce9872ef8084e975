//! Files keep their meaning while the code changes.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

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

/// The scene in both formats, with every `LampV1` under another name of the same length.
fn saved_as(name: &str) -> [Vec<u8>; 2] {
    let mut world = World::new();
    world.spawn(LampV1 { power: 3, range: 0.1, mode: OldMode::Blink(4), fuel: 0 });
    world.spawn_zeroed::<LampV1>(1);
    let scene = Scene::capture_world(&world).unwrap();
    let mut bytes = scene.to_bytes();
    let at = bytes.windows(6).position(|window| window == b"LampV1").unwrap();
    bytes[at..at + 6].copy_from_slice(name.as_bytes());
    reseal(&mut bytes);
    [scene.to_ron().replace("LampV1", name).into(), bytes]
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
