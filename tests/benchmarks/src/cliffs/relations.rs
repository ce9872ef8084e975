//! Relations that are very long or very wide, and entities that stand beside them.

use bytemuck::Zeroable;
use peers::for_each_type;
use peers::sample::{time, time_passes};
use peers::workload::shuffled;
use vixen_ecs::Relation;
use vixen_ecs::prelude::*;

use crate::method::Method;
use crate::vixen::components::movers;
use crate::vixen::despawn_each;
use crate::vixen::relations::{Hunts, Likes};

const EDGE_COUNTS: [usize; 2] = [250_000, 1_000_000];

#[derive(Clone, Zeroable, Component)]
#[vixen(relation, despawn_with_target)]
struct Needs;

#[derive(Clone, Zeroable, Component)]
#[vixen(relation)]
struct Knows;

/// Despawning the first entity takes every edge away.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Each entity [`Needs`] the one before it.
    Chain,
    /// The same, and the first needs the last.
    Ring,
    /// Every other entity [`Likes`] the first.
    StarIn,
    /// The first likes every other.
    StarOut,
}

impl Shape {
    fn spawn(self, edges: usize) -> (World, Vec<Entity>) {
        let mut world = World::new();
        let entities =
            world.spawn_batch(movers(if self == Self::Ring { edges } else { edges + 1 }));
        (world, entities)
    }

    fn relate(self, world: &mut World, entities: &[Entity]) {
        let (first, others) = (entities[0], entities[1..].iter().copied());
        let chain = entities.windows(2).map(|pair| (pair[1], pair[0]));
        match self {
            Self::Chain => add::<Needs>(world, chain),
            Self::Ring => add::<Needs>(world, chain.chain([(first, *entities.last().unwrap())])),
            Self::StarIn => add::<Likes>(world, others.map(|other| (other, first))),
            Self::StarOut => add::<Likes>(world, others.map(|other| (first, other))),
        }
    }
}

fn add<T: Relation>(world: &mut World, edges: impl Iterator<Item = (Entity, Entity)>) {
    let mut relation = world.relations_mut::<T>();
    edges.for_each(|(source, target)| relation.add(source, target).unwrap());
}

pub fn build(method: Method, shape: Shape) -> [f64; 2] {
    method.vary(EDGE_COUNTS, |&edges| {
        let (mut world, entities) = shape.spawn(edges);
        time(|| shape.relate(&mut world, &entities)).cost() / 1e6
    })
}

pub fn despawn(method: Method, shape: Shape) -> [f64; 2] {
    method.vary(EDGE_COUNTS, |&edges| {
        let (mut world, entities) = shape.spawn(edges);
        shape.relate(&mut world, &entities);
        let cost = time(|| world.despawn(entities[0]).unwrap()).cost();
        let survivors = if matches!(shape, Shape::Chain | Shape::Ring) { 0 } else { edges };
        assert_eq!(entities.iter().filter(|&&entity| world.contains(entity)).count(), survivors);
        cost / 1e6
    })
}

/// The source has so many other targets, and the target so many other sources.
pub fn add_and_remove(method: Method, others: [usize; 2]) -> [f64; 2] {
    const REPEATS: usize = 10_000;
    method.vary(others, |&others| {
        let mut world = World::new();
        let [source, target] = [(); 2].map(|()| world.spawn(()));
        let others = world.spawn_batch(movers(others));
        add::<Likes>(&mut world, others.iter().flat_map(|&it| [(source, it), (it, target)]));
        let mut likes = world.relations_mut::<Likes>();
        let passes = time_passes(REPEATS, || {
            for _ in 0..REPEATS {
                likes.add(source, target).unwrap();
                likes.remove(source, target).unwrap();
            }
        });
        passes.cost() / REPEATS as f64
    })
}

/// Both worlds have the bystanders, whose slots are mixed with those of the despawned.
pub fn despawn_unrelated(method: Method) -> [f64; 2] {
    const COUNT: usize = 100_000;
    const BYSTANDERS: usize = 10_000;
    method.vary([false, true], |&has_edges| {
        let [mut world, mut twin] = [World::new(), World::new()];
        let [twins, entities] = [&mut twin, &mut world]
            .map(|world| shuffled(world.spawn_batch(movers(COUNT + BYSTANDERS))));
        // Adding edges empties the caches, so the plain case adds them too, to a twin.
        let (holder, all) = if has_edges { (&mut world, &entities) } else { (&mut twin, &twins) };
        let chain = || all[COUNT..].windows(2).map(|pair| (pair[1], pair[0]));
        for_each_type!(T { add::<T>(holder, chain()) } Hunts Knows Likes Needs);
        time(|| despawn_each(&mut world, &entities[..COUNT])).cost() / COUNT as f64
    })
}
