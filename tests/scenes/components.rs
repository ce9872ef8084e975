//! The components that the scene tests share. Those in the frozen samples must keep loading.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytemuck::Zeroable;
use glam::Vec3;
use proptest::test_runner::{Config, RngSeed};
use vixen_ecs::prelude::*;
use vixen_ecs::{Foreign, Map, Relation};
use vixen_scene::{Scene, SceneInstance};

pub const SAMPLE: &str = include_str!("../samples/version-1.ron");
/// What [`SAMPLE`] is written as today.
pub static SAMPLE_REWRITTEN: LazyLock<String> = LazyLock::new(|| rewritten(SAMPLE));
pub const SAVE: &str = include_str!("../samples/version-2.ron");
pub const SAVE_3: &str = include_str!("../samples/version-3.ron");
pub const RELATIONS: &str = include_str!("../samples/version-2-relations.ron");

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Health {
    pub current: f32,
    pub maximum: f32,
}

impl DefaultComponent for Health {
    fn default_value() -> Self {
        Self { current: 100.0, maximum: 100.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Reflect)]
#[repr(u8)]
pub enum Beam {
    Spot { angle: f32, softness: f32 } = 1,
    Point = 0,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Light {
    pub kind: Beam,
    pub colour: Vec3,
    pub flicker: Opt<f32>,
}

impl DefaultComponent for Light {
    fn default_value() -> Self {
        Self {
            kind: Beam::Spot { angle: 0.5, softness: 0.25 },
            colour: Vec3::ONE,
            flicker: Opt::None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Zeroable, Reflect)]
#[repr(u8)]
pub enum Step {
    Idle = 0,
    Reach { at: Vec3, speed: Speed, tries: u8 },
    Defeat(Entity),
    Either(List<Step>, Opt<Health>),
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Quest {
    pub title: Text,
    pub steps: List<Step>,
    pub giver: Entity,
    pub reward: Opt<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Speed(pub f32);

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Position(pub Vec3);

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Frozen;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Numbers {
    pub byte: u8,
    pub small: i16,
    pub wide: u128,
    pub signed: i128,
    pub index: usize,
    pub double: f64,
    pub letter: char,
    pub flag: bool,
    pub pair: (i8, f32),
    pub grid: [[u8; 2]; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(sparse, name = "on fire")]
pub struct Burning {
    pub by: [Opt<Entity>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, IsotopeKey)]
pub enum Slot {
    Primary,
    #[vixen(alias = "Pistol")]
    Sidearm,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(isotope = Slot)]
pub struct Ammo {
    pub rounds: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(isotope = i64)]
pub struct Grudge(pub Entity);

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(relation)]
pub struct Likes {
    pub amount: f32,
    pub witness: Entity,
}

impl DefaultComponent for Likes {
    fn default_value() -> Self {
        Self { amount: 1.0, witness: Entity::NONE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(relation, exclusive)]
pub struct Wields {
    pub grip: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(relation, despawn_with_target)]
pub struct Orbits;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(transient)]
pub struct Cache(pub u32);

#[derive(Clone, Debug, Zeroable, Component)]
pub struct Sound {
    pub volume: u8,
    #[vixen(skip)]
    pub voice: Opt<Arc<u32>>,
}

#[derive(Kind)]
pub struct Tank {
    #[vixen(default)]
    health: Health,
    cache: Cache,
    light: Option<Light>,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Escort(pub Handle<Tank>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Zeroable, Reflect)]
#[repr(u8)]
pub enum Metal {
    Iron = 0,
    #[vixen(alias = "Brass")]
    Gold,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Bag {
    pub items: Map<Text, u32>,
    pub owed: Map<(Metal, i8), Entity>,
    pub tiles: Map<[u8; 2], Map<char, Health>>,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Fuse(pub Foreign<Duration>);

#[derive(Clone, Debug, PartialEq, Zeroable, Resource)]
pub struct Purse {
    pub gold: u32,
    pub owner: Entity,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Event)]
pub struct Reward {
    pub gold: u32,
    pub giver: Entity,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Route(pub Foreign<Vec<Entity>>);

/// A scene of one entity, `"e"`, with these components.
pub fn one(components: &str) -> String {
    format!("(entities: [(id: \"e\", components: {{{components}}})])")
}

pub fn load(text: &str) -> (World, SceneInstance) {
    let mut world = World::new();
    let level = Scene::from_ron(text).unwrap().spawn(&mut world);
    (world, level)
}

/// The world's save game as it is read back from text, and from binary.
pub fn saves_of(world: &World) -> [Scene; 2] {
    let save = Scene::capture_game(world).unwrap();
    [save.to_ron().into(), save.to_bytes()].map(|bytes| Scene::from_bytes(&bytes).unwrap())
}

/// Saves through text and loads, as the guide does.
pub fn save_and_load(world: &mut World) -> SceneInstance {
    let [save, _] = saves_of(world);
    world.clear();
    save.spawn(world)
}

pub fn targets<T: Relation>(world: &World, source: Entity) -> Vec<Entity> {
    world.relations::<T>().targets(source).map(|(target, _)| target).collect()
}

pub fn sources<T: Relation>(world: &World, target: Entity) -> Vec<Entity> {
    world.relations::<T>().sources(target).map(|(source, _)| source).collect()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Makes a changed binary scene's or snapshot's length and checksum right again.
pub fn reseal(bytes: &mut [u8]) {
    let length = bytes.len() as u64;
    if let Some(field) = bytes.get_mut(20..28) {
        field.copy_from_slice(&length.to_le_bytes());
        let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[20..]);
        bytes[12..20].copy_from_slice(&checksum.to_le_bytes());
    }
}

/// A text of version 1 with the version that is written today.
pub fn rewritten(text: &str) -> String {
    text.replace("version: 1,", "version: 3,")
}
