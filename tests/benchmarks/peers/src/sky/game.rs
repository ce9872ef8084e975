//! What games do, in sky_ecs.

use std::iter::zip;

use glam::Mat4;
use sky_ecs::{EntityId, PreparedEntityAccessor, PreparedEntityView, PreparedQuery, World};

use super::{
    checksum_of, checksum_of_rows, frames, integrate_slices, iterate, move_all, move_to_table,
    with_rows,
};
use crate::components::*;
use crate::game::*;
use crate::sample::*;
use crate::workload::*;

pub struct Target(pub EntityId);

pub fn run(game: Game) -> Vec<Sample> {
    let size = game.size();
    match game {
        Game::Frame(frame) => frames::run(frame),
        Game::MoveInFewTables(Loop::ForEach) => move_all(size, || with_few_tables(size)),
        Game::MoveWithOption(Loop::ForEach) => move_with_option(size),
        Game::Sum => vec![sum(size)],
        Game::Lookup(Loop::ForEach) => vec![lookup(size)],
        Game::Propagate | Game::PropagateByHook => vec![propagate(size)],
        Game::RemoveAbsent => vec![remove_absent(size)],
        Game::Hash => vec![hash(size)],
        // A query is not an iterator.
        Game::Move
        | Game::MoveInFewTables(Loop::For)
        | Game::MoveWithOption(Loop::For)
        | Game::Lookup(Loop::For) => vec![],
        // sky has no sparse storage, change ticks, hooks, scenes or clones.
        Game::MoveWithSparse(_)
        | Game::DespawnBesideSparse
        | Game::WriteTracked(..)
        | Game::LookupTracked
        | Game::SpawnHooked
        | Game::DespawnHooked
        | Game::SpawnScene
        | Game::Events
        | Game::SkippedSystems
        | Game::NothingChanged
        | Game::MissingSingle
        | Game::Clone => vec![],
        // Nor has it relations.
        Game::Exclusive(_) | Game::ManyToMany => vec![],
    }
}

fn with_few_tables(size: usize) -> World {
    let mut world = World::new();
    for (table, mover) in movers(TABLES).enumerate() {
        let visitor = world.spawn(mover);
        move_to_table(&mut world, visitor, table);
        world.despawn(visitor);
    }
    for (index, mover) in movers(size).enumerate() {
        let entity = world.spawn(mover);
        move_to_table(&mut world, entity, occupied_table(index));
    }
    world
}

fn move_with_option(size: usize) -> Vec<Sample> {
    let new_world = || {
        let (mut world, entities) = with_rows(size);
        entities.iter().step_by(2).for_each(|&entity| _ = world.insert(entity, Charge(2.0)));
        world
    };
    iterate::<PreparedQuery<(&mut Position, &Velocity, Option<&Charge>)>>(
        size,
        new_world,
        [
            |query, world| {
                query.for_each(world, |position, velocity, charge| {
                    boost(&mut position.0, velocity.0, charge.map(|it| it.0));
                });
            },
            |query, world| query.for_each_chunk(world, boost_slices),
        ],
        checksum_of::<Position>,
    )
}

fn boost_slices(positions: &mut [Position], velocities: &[Velocity], charges: Option<&[Charge]>) {
    let Some(charges) = charges else { return integrate_slices(positions, velocities) };
    for ((position, velocity), charge) in zip(positions, velocities).zip(charges) {
        boost(&mut position.0, velocity.0, Some(charge.0));
    }
}

/// A query is not an iterator, so the adapters go on each chunk's slice.
fn sum(size: usize) -> Sample {
    let (mut world, mut query) = (World::new(), PreparedQuery::<&Score>::new());
    world.spawn_batch(scores(size).map(|score| (score,)));
    time_passes(size, || {
        let mut total = 0;
        query.for_each_chunk(&world, |scores| total += scores.iter().map(|it| it.0).sum::<u32>());
        total
    })
    .checked_by_tally()
}

fn lookup(size: usize) -> Sample {
    let mut world = World::new();
    let targets = (0..size).map(|index| world.spawn((Charge(index as f32),))).collect();
    world.spawn_batch(shuffled(targets).into_iter().map(|target| (Target(target),)));
    let mut targets = PreparedQuery::<&Target>::new();
    let mut charges = PreparedEntityAccessor::<Charge>::new();
    time_passes(size, || {
        let (charges, mut total) = (charges.bind(&world), 0);
        targets.for_each(&world, |target| total = tally(total, charges.get(target.0).unwrap().0));
        total
    })
    .checked_by_tally()
}

/// sky has no hierarchy, so a parent lists its children in a component.
fn propagate(size: usize) -> Sample {
    struct Children(Vec<EntityId>);

    let mut world = World::new();
    let nodes: Vec<_> = nodes(size).map(|node| world.spawn(node)).collect();
    for (parent, children) in tree::families(&nodes) {
        world.insert(parent, Children(children.to_vec()));
    }
    let mut view = PreparedEntityView::<(&Transform, &mut Global, Option<&Children>)>::new();
    let mut pending = Vec::new();
    time_passes(size, || {
        let mut tree = view.bind_mut(&mut world);
        pending.push((nodes[0], Mat4::IDENTITY));
        while let Some((node, above)) = pending.pop() {
            let (local, global, children) = tree.get_mut(node).unwrap();
            global.0 = above * local.0;
            if let Some(children) = children {
                pending.extend(children.0.iter().map(|&child| (child, global.0)));
            }
        }
    })
    .checked(checksum_of::<Global>(&mut world))
}

fn remove_absent(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    time_passes(size, || entities.iter().for_each(|&entity| _ = world.remove::<Charge>(entity)))
        .checked(checksum_of_rows(&mut world))
}

/// By hand, over the components that the game is known to have.
fn hash(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    let hash = |world: &mut World| {
        let mut total = 0_u64;
        world.query::<RowRef>().for_each_with_entity(
            |entity, transform, position, rotation, velocity| {
                total =
                    total.wrapping_add(hash_row(entity, (transform, position, rotation, velocity)));
            },
        );
        total
    };
    let disturb = |world: &mut World| world.get_mut::<Position>(entities[0]).unwrap().0.x += 1.0;
    time_hashing(&mut world, size, hash, disturb, checksum_of_rows)
}
