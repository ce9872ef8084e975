//! Keeping a game: as a save, and as snapshot bytes.

use bytemuck::Zeroable;
use peers::sample::time;
use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SnapshotBytes};

use crate::method::Method;
use crate::vixen::components::*;

/// What a world is made of.
#[derive(Clone, Copy)]
pub enum Content {
    /// Plain numbers, and no parents.
    Movers,
    /// A loaded level of squads, whose members have a name, a list and a reference.
    Squads,
}

#[derive(Clone, Zeroable, Component)]
struct Soldier {
    name: Text,
    orders: List<u32>,
    leader: Entity,
}

const SQUAD_SIZE: usize = 10;

fn world_of(content: Content, count: usize) -> World {
    let mut world = World::new();
    let entities = world.spawn_batch(movers(count));
    if let Content::Movers = content {
        return world;
    }
    for squad in entities.chunks(SQUAD_SIZE) {
        let leader = squad[0];
        for (&member, rank) in squad[1..].iter().zip(1..) {
            let name = format!("private {rank}").into();
            world.insert(member, Soldier { name, orders: [rank, 7].into(), leader }).unwrap();
            world.set_parent(member, leader).unwrap();
        }
    }
    let mut loaded = World::new();
    Scene::capture_world(&world).unwrap().spawn(&mut loaded);
    loaded
}

fn through_a_save(world: &World, other: &mut World) {
    let bytes = Scene::capture_game(world).unwrap().to_bytes();
    Scene::from_bytes(&bytes).unwrap().spawn(other);
}

fn through_snapshot_bytes(world: &World, other: &mut World) {
    let bytes = world.snapshot().to_bytes().unwrap();
    other.restore(&Snapshot::from_bytes(&bytes).unwrap());
}

/// The nanoseconds for each entity, by snapshot bytes and by a binary save.
pub fn travel(method: Method, content: Content, count: usize) -> [f64; 2] {
    let world = world_of(content, count);
    method.vary([through_snapshot_bytes, through_a_save], |travel| {
        let mut other = World::new();
        let cost = time(|| travel(&world, &mut other)).cost();
        assert_eq!(other.len(), world.len());
        cost / count as f64
    })
}

/// The milliseconds of `capture_game`.
pub fn capture(method: Method) -> [f64; 2] {
    let worlds = [250_000, 1_000_000].map(|count| world_of(Content::Squads, count));
    method
        .vary(worlds.each_ref(), |world| time(|| Scene::capture_game(world).unwrap()).cost() / 1e6)
}
