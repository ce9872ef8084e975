//! What games do, in hecs.

use glam::Mat4;
use hecs::{Entity, PreparedQuery, Query, World};

use super::{checksum_of, checksum_of_rows, frames, iterate, move_to_table, with_rows};
use crate::components::*;
use crate::game::*;
use crate::sample::*;
use crate::workload::*;

pub struct Target(pub Entity);

pub fn run(game: Game) -> Vec<Sample> {
    let size = game.size();
    match game {
        Game::Frame(frame) => frames::run(frame),
        Game::Move => move_all(Loop::For, size, || with_rows(size).0),
        Game::MoveInFewTables(style) => move_all(style, size, || with_few_tables(size)),
        Game::MoveWithOption(style) => move_by::<(&mut Position, &Velocity, Option<&Charge>)>(
            style,
            size,
            || with_half_charged(size),
            |(position, velocity, charge)| {
                boost(&mut position.0, velocity.0, charge.map(|it| it.0))
            },
        ),
        Game::Sum => vec![sum(size)],
        Game::Lookup(style) => vec![lookup(style, size)],
        Game::Propagate | Game::PropagateByHook => vec![propagate(size)],
        Game::RemoveAbsent => vec![remove_absent(size)],
        Game::Hash => vec![hash(size)],
        // hecs has no sparse storage, change ticks, hooks or scenes, and clones only named types.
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

fn with_half_charged(size: usize) -> World {
    let (mut world, entities) = with_rows(size);
    entities.iter().step_by(2).for_each(|&entity| world.insert_one(entity, Charge(2.0)).unwrap());
    world
}

fn with_few_tables(size: usize) -> World {
    let mut world = World::new();
    for (table, mover) in movers(TABLES).enumerate() {
        let visitor = world.spawn(mover);
        move_to_table(&mut world, visitor, table);
        world.despawn(visitor).unwrap();
    }
    for (index, mover) in movers(size).enumerate() {
        let entity = world.spawn(mover);
        move_to_table(&mut world, entity, occupied_table(index));
    }
    world
}

fn move_all(style: Loop, size: usize, new_world: impl Fn() -> World) -> Vec<Sample> {
    move_by::<(&mut Position, &Velocity)>(style, size, new_world, |(position, velocity)| {
        integrate(&mut position.0, velocity.0);
    })
}

/// Through a plain query, and through a prepared one.
fn move_by<Q: Query>(
    style: Loop,
    size: usize,
    new_world: impl Fn() -> World,
    visit: impl Fn(Q::Item<'_>) + Copy,
) -> Vec<Sample> {
    if let Loop::ForEach = style {
        return iterate::<Q>(size, new_world, visit, checksum_of::<Position>);
    }
    let sample = |pass: &mut dyn FnMut(&mut World)| {
        let mut world = new_world();
        time_passes(size, || pass(&mut world)).checked(checksum_of::<Position>(&mut world))
    };
    let mut prepared = PreparedQuery::<Q>::new();
    vec![
        sample(&mut |world| {
            for item in world.query_mut::<Q>() {
                visit(item);
            }
        }),
        sample(&mut |world| {
            for item in prepared.query_mut(world) {
                visit(item);
            }
        }),
    ]
}

fn sum(size: usize) -> Sample {
    let mut world: World = scores(size).map(|score| (score,)).collect();
    time_passes(size, || world.query_mut::<&Score>().into_iter().map(|score| score.0).sum::<u32>())
        .checked_by_tally()
}

fn lookup(style: Loop, size: usize) -> Sample {
    let mut world = World::new();
    let targets = world.spawn_batch((0..size).map(|index| (Charge(index as f32),))).collect();
    world.extend(shuffled(targets).into_iter().map(|target| (Target(target),)));
    time_passes(size, || {
        let (mut targets, charges) = (world.query::<&Target>(), world.view::<&Charge>());
        let mut total = 0;
        let mut visit = |target: &Target| total = tally(total, charges.get(target.0).unwrap().0);
        match style {
            Loop::ForEach => targets.iter().for_each(visit),
            Loop::For => {
                for target in &mut targets {
                    visit(target);
                }
            }
        }
        total
    })
    .checked_by_tally()
}

/// hecs has no hierarchy, so a parent lists its children in a component.
fn propagate(size: usize) -> Sample {
    struct Children(Vec<Entity>);

    let mut world = World::new();
    let nodes: Vec<_> = world.spawn_batch(nodes(size)).collect();
    for (parent, children) in tree::families(&nodes) {
        world.insert_one(parent, Children(children.to_vec())).unwrap();
    }
    let mut pending = Vec::new();
    time_passes(size, || {
        let mut tree = world.view_mut::<(&Transform, &mut Global, Option<&Children>)>();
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
    time_passes(size, || entities.iter().for_each(|&entity| _ = world.remove_one::<Charge>(entity)))
        .checked(checksum_of_rows(&mut world))
}

/// By hand, over the components that the game is known to have.
fn hash(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    let hash = |world: &mut World| {
        let rows = world.query_mut::<(Entity, RowRef)>().into_iter();
        rows.map(|(entity, row)| hash_row(entity, row)).fold(0, u64::wrapping_add)
    };
    let disturb = |world: &mut World| world.get::<&mut Position>(entities[0]).unwrap().0.x += 1.0;
    time_hashing(&mut world, size, hash, disturb, checksum_of_rows)
}
