//! What games do, in bevy.

use std::iter::zip;

use bevy_ecs::entity::EntityCloner;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{ContiguousQueryData, IterQueryData};

use super::{
    checksum_of, checksum_of_rows, frames, game_loop, move_to_table, relations, trees, with_rows,
};
use crate::checksum::Checksum;
use crate::components::*;
use crate::for_each_sparse_type;
use crate::game::*;
use crate::sample::*;
use crate::workload::*;

#[derive(Component)]
pub struct Target(pub Entity);

/// What a hook counts.
#[derive(Default, Resource)]
struct Census(u32);

pub fn run(game: Game) -> Vec<Sample> {
    let size = game.size();
    match game {
        Game::Frame(frame) => frames::run(frame),
        Game::Move => move_all(Loop::For, size, || with_rows(size).0),
        Game::MoveInFewTables(style) => move_all(style, size, || with_few_tables(size)),
        Game::MoveWithOption(style) => move_with_option(style, size),
        Game::MoveWithSparse(style) => vec![move_with_sparse(style, size)],
        Game::WriteTracked(_, style) => write_tracked(style, size),
        Game::Sum => vec![sum(size)],
        Game::Lookup(style) => vec![lookup::<Charge>(style, size)],
        Game::LookupTracked => vec![lookup::<Health>(Loop::For, size)],
        Game::SpawnHooked => vec![spawn_hooked(size)],
        Game::DespawnHooked => vec![despawn_hooked(size)],
        Game::DespawnBesideSparse => vec![despawn_beside_sparse(size)],
        Game::Propagate | Game::PropagateByHook => vec![trees::propagate(size)],
        Game::Clone => clone(size),
        Game::SpawnScene => trees::by_hand(size),
        Game::RemoveAbsent => remove_absent(size),
        Game::Hash => vec![hash(size)],
        Game::Events => game_loop::events(size),
        Game::SkippedSystems => game_loop::skipped_systems(size),
        Game::NothingChanged => game_loop::nothing_changed(size),
        Game::MissingSingle => game_loop::missing_single(size),
        Game::Exclusive(part) => relations::exclusive(part, size),
        // A relationship has one target.
        Game::ManyToMany => vec![],
    }
}

fn with_half_holding(size: usize, value: impl Bundle + Copy) -> World {
    let (mut world, entities) = with_rows(size);
    entities.iter().step_by(2).for_each(|&entity| _ = world.entity_mut(entity).insert(value));
    world
}

fn with_few_tables(size: usize) -> World {
    let mut world = World::new();
    for (table, mover) in movers(TABLES).enumerate() {
        let mut visitor = world.spawn(mover);
        move_to_table(&mut visitor, table);
        visitor.despawn();
    }
    for (index, mover) in movers(size).enumerate() {
        move_to_table(&mut world.spawn(mover), occupied_table(index));
    }
    world
}

/// With cached query state, an entity at a time.
fn time_loop<D: IterQueryData>(
    style: Loop,
    size: usize,
    mut world: World,
    visit: impl Fn(D::Item<'_, '_>) + Copy,
    check: fn(&mut World) -> Checksum,
) -> Sample {
    let mut query = world.query::<D>();
    match style {
        Loop::ForEach => time_passes(size, || query.iter_mut(&mut world).for_each(visit)),
        Loop::For => time_passes(size, || {
            for item in query.iter_mut(&mut world) {
                visit(item);
            }
        }),
    }
    .checked(check(&mut world))
}

/// For a query with no sparse term, which may go by slices where others go by `for_each`.
fn time_dense_loop<D: IterQueryData + ContiguousQueryData>(
    style: Loop,
    size: usize,
    new_world: impl Fn() -> World,
    visit: impl Fn(D::Item<'_, '_>) + Copy,
    visit_slices: impl Fn(D::Contiguous<'_, '_>) + Copy,
    check: fn(&mut World) -> Checksum,
) -> Vec<Sample> {
    match style {
        Loop::For => vec![time_loop::<D>(style, size, new_world(), visit, check)],
        Loop::ForEach => super::iterate::<D>(size, new_world, visit, visit_slices, check),
    }
}

pub fn move_all(style: Loop, size: usize, new_world: impl Fn() -> World) -> Vec<Sample> {
    time_dense_loop::<(&mut Position, &Velocity)>(
        style,
        size,
        new_world,
        |(mut position, velocity)| integrate(&mut position.bypass_change_detection().0, velocity.0),
        |(mut positions, velocities)| {
            let rows = zip(positions.bypass_change_detection(), velocities);
            rows.for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
        },
        checksum_of::<Position>,
    )
}

fn move_with_option(style: Loop, size: usize) -> Vec<Sample> {
    time_dense_loop::<(&mut Position, &Velocity, Option<&Charge>)>(
        style,
        size,
        || with_half_holding(size, Charge(2.0)),
        |(mut position, velocity, charge)| {
            boost(&mut position.bypass_change_detection().0, velocity.0, charge.map(|it| it.0));
        },
        |(mut positions, velocities, charges)| {
            let rows = zip(positions.bypass_change_detection(), velocities);
            match charges {
                Some(charges) => zip(rows, charges).for_each(|((position, velocity), charge)| {
                    boost(&mut position.0, velocity.0, Some(charge.0));
                }),
                None => {
                    rows.for_each(|(position, velocity)| integrate(&mut position.0, velocity.0))
                }
            }
        },
        checksum_of::<Position>,
    )
}

fn move_with_sparse(style: Loop, size: usize) -> Sample {
    time_loop::<(&mut Position, &Velocity, &Stunned)>(
        style,
        size,
        with_half_holding(size, Stunned(0.5)),
        |(mut position, velocity, stunned)| {
            boost(&mut position.bypass_change_detection().0, velocity.0, Some(stunned.0));
        },
        checksum_of::<Position>,
    )
}

fn write_tracked(style: Loop, size: usize) -> Vec<Sample> {
    let new_world = || {
        let mut world = World::new();
        world.spawn_batch((0..size).map(|index| Health(index as f32)));
        world
    };
    time_dense_loop::<&mut Health>(
        style,
        size,
        new_world,
        |mut health| health.0 -= WOUND,
        |mut healths| healths.iter_mut().for_each(|health| health.0 -= WOUND),
        checksum_of::<Health>,
    )
}

fn sum(size: usize) -> Sample {
    let mut world = World::new();
    world.spawn_batch(scores(size));
    let mut query = world.query::<&Score>();
    time_passes(size, || query.iter(&world).map(|score| score.0).sum::<u32>()).checked_by_tally()
}

fn lookup<T: Component + Copy + From<f32> + Into<f32>>(style: Loop, size: usize) -> Sample {
    let mut world = World::new();
    let targets = world.spawn_batch((0..size).map(|index| T::from(index as f32))).collect();
    world.spawn_batch(shuffled(targets).into_iter().map(Target));
    let (mut targets, mut values) = (world.query::<&Target>(), world.query::<&T>());
    time_passes(size, || {
        let (targets, values) = (targets.query(&world), values.query(&world));
        let mut total = 0;
        let mut visit =
            |target: &Target| total = tally(total, (*values.get(target.0).unwrap()).into());
        match style {
            Loop::ForEach => targets.iter().for_each(visit),
            Loop::For => {
                for target in &targets {
                    visit(target);
                }
            }
        }
        total
    })
    .checked_by_tally()
}

fn checksum_with_census(world: &mut World) -> Checksum {
    let mut checksum = checksum_of_rows(world);
    checksum += Checksum::of([world.resource::<Census>().0]);
    checksum
}

fn spawn_hooked(size: usize) -> Sample {
    let (mut world, rows) = (World::new(), Vec::from_iter(rows(size)));
    world.init_resource::<Census>();
    let hooks = world.register_component_hooks::<Position>();
    hooks.on_add(|mut world, _| world.resource_mut::<Census>().0 += 1);
    time(|| rows.iter().for_each(|&row| _ = world.spawn(row)))
        .checked(checksum_with_census(&mut world))
}

fn despawn_hooked(size: usize) -> Sample {
    let mut world = World::new();
    world.init_resource::<Census>();
    let hooks = world.register_component_hooks::<Position>();
    hooks.on_remove(|mut world, _| world.resource_mut::<Census>().0 += 1);
    despawn_rows(world, size, checksum_with_census)
}

fn despawn_beside_sparse(size: usize) -> Sample {
    let mut world = World::new();
    let mut bystander = world.spawn_empty();
    for_each_sparse_type!(#[derive(Component)] #[component(storage = "SparseSet")] Sparse => {
        bystander.insert(Sparse::default());
    });
    despawn_rows(world, size, checksum_of_rows)
}

fn despawn_rows(mut world: World, size: usize, check: fn(&mut World) -> Checksum) -> Sample {
    let entities: Vec<_> = world.spawn_batch(rows(size)).collect();
    let despawn =
        |world: &mut World, half: &[Entity]| half.iter().for_each(|&e| _ = world.despawn(e));
    time_halves(&mut world, &entities, despawn, check)
}

/// By `clone_and_spawn`, and by a cloner that is kept between calls.
fn clone(size: usize) -> Vec<Sample> {
    let sample = |clone_all: fn(&mut World, &[Entity])| {
        let (mut world, entities) = with_rows(size);
        time(|| clone_all(&mut world, &entities)).checked(checksum_of_rows(&mut world))
    };
    vec![
        sample(|world, all| all.iter().for_each(|&e| _ = world.entity_mut(e).clone_and_spawn())),
        sample(|world, all| {
            let mut cloner = EntityCloner::default();
            all.iter().for_each(|&entity| _ = cloner.spawn_clone(world, entity));
        }),
    ]
}

/// By `remove`, and by `take`.
fn remove_absent(size: usize) -> Vec<Sample> {
    let sample = |pass: fn(&mut World, &[Entity])| {
        let (mut world, entities) = with_rows(size);
        time_passes(size, || pass(&mut world, &entities)).checked(checksum_of_rows(&mut world))
    };
    vec![
        sample(|world, all| all.iter().for_each(|&e| _ = world.entity_mut(e).remove::<Charge>())),
        sample(|world, all| all.iter().for_each(|&e| _ = world.entity_mut(e).take::<Charge>())),
    ]
}

/// By hand, over the components that the game is known to have.
fn hash(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    let mut rows = world.query::<(Entity, RowRef)>();
    let hash = |world: &mut World| {
        rows.iter(world).map(|(entity, row)| hash_row(entity, row)).fold(0, u64::wrapping_add)
    };
    let disturb = |world: &mut World| world.get_mut::<Position>(entities[0]).unwrap().0.x += 1.0;
    time_hashing(&mut world, size, hash, disturb, checksum_of_rows)
}
