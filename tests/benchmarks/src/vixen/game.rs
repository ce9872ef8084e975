//! What games do, in Vixen.

use bytemuck::Zeroable;
use peers::checksum::Checksum;
use peers::for_each_sparse_type;
use peers::game::{Borrow, Game, Loop, TABLES, boost, occupied_table};
use peers::sample::*;
use peers::workload::*;
use vixen_ecs::prelude::*;

use super::components::*;
use super::{
    checksum_of, checksum_of_rows, frames, game_loop, move_to_table, prefabs, relations,
    touch_rows, tree, with_rows,
};

/// What a hook counts.
struct Census(u32);

pub fn run(game: Game, world: World) -> Sample {
    let size = game.size();
    match game {
        Game::Frame(frame) => frames::run(frame, world),
        Game::Move => move_all(with_rows(world, size).0, Loop::For, size),
        Game::MoveInFewTables(style) => move_all(with_few_tables(world, size), style, size),
        Game::MoveWithOption(style) => move_with_option(world, style, size),
        Game::MoveWithSparse(style) => move_with_sparse(world, style, size),
        Game::WriteTracked(borrow, style) => write_tracked(world, borrow, style, size),
        Game::Sum => sum(world, size),
        Game::Lookup(style) => lookup::<Charge>(world, style, size),
        Game::LookupTracked => lookup::<Health>(world, Loop::For, size),
        Game::SpawnHooked => spawn_hooked(world, size),
        Game::DespawnHooked => despawn_hooked(world, size),
        Game::DespawnBesideSparse => despawn_beside_sparse(world, size),
        Game::Propagate => tree::propagate(world, size),
        Game::PropagateByHook => tree::propagate_by_hook(world, size),
        Game::Clone => clone(world, size),
        Game::SpawnScene => prefabs::spawn_scenes(world, size),
        Game::RemoveAbsent => remove_absent(world, size),
        Game::Hash => hash(world, size),
        Game::Events => game_loop::events(world, size),
        Game::SkippedSystems => game_loop::skipped_systems(world, size),
        Game::NothingChanged => game_loop::nothing_changed(world, size),
        Game::MissingSingle => game_loop::missing_single(world, size),
        Game::Exclusive(part) => relations::exclusive(world, part, size),
        Game::ManyToMany => relations::many_to_many(world, size),
    }
}

fn with_half_holding(world: World, size: usize, value: impl Bundle + Copy) -> World {
    let (mut world, entities) = with_rows(world, size);
    entities.iter().step_by(2).for_each(|&entity| world.insert(entity, value).unwrap());
    world
}

fn with_few_tables(mut world: World, size: usize) -> World {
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

fn time_loop<D: QueryData>(
    world: &mut World,
    style: Loop,
    size: usize,
    visit: impl Fn(D::Item<'_>) + Copy,
) -> Unchecked<()> {
    match style {
        Loop::ForEach => time_passes(size, || world.query_mut::<D>().for_each(visit)),
        Loop::For => time_passes(size, || {
            for item in world.query_mut::<D>() {
                visit(item);
            }
        }),
    }
}

pub fn move_all(mut world: World, style: Loop, size: usize) -> Sample {
    time_loop::<(&mut Position, &Velocity)>(&mut world, style, size, |(position, velocity)| {
        integrate(&mut position.0, velocity.0);
    })
    .checked(checksum_of::<Position>(&world))
}

fn move_with_option(world: World, style: Loop, size: usize) -> Sample {
    let mut world = with_half_holding(world, size, Charge(2.0));
    time_loop::<(&mut Position, &Velocity, Option<&Charge>)>(
        &mut world,
        style,
        size,
        |(position, velocity, charge)| boost(&mut position.0, velocity.0, charge.map(|it| it.0)),
    )
    .checked(checksum_of::<Position>(&world))
}

fn move_with_sparse(world: World, style: Loop, size: usize) -> Sample {
    let mut world = with_half_holding(world, size, Stunned(0.5));
    time_loop::<(&mut Position, &Velocity, &Stunned)>(
        &mut world,
        style,
        size,
        |(position, velocity, stunned)| boost(&mut position.0, velocity.0, Some(stunned.0)),
    )
    .checked(checksum_of::<Position>(&world))
}

fn write_tracked(mut world: World, borrow: Borrow, style: Loop, size: usize) -> Sample {
    world.spawn_batch((0..size).map(|index| Health(index as f32)));
    match borrow {
        Borrow::Reference => time_loop::<&mut Health>(&mut world, style, size, |it| it.0 -= WOUND),
        Borrow::Mut => time_loop::<Mut<Health>>(&mut world, style, size, |mut it| it.0 -= WOUND),
    }
    .checked(checksum_of::<Health>(&world))
}

fn sum(mut world: World, size: usize) -> Sample {
    world.spawn_batch(scores(size));
    time_passes(size, || world.query::<&Score>().iter().map(|score| score.0).sum::<u32>())
        .checked_by_tally()
}

fn lookup<T>(mut world: World, style: Loop, size: usize) -> Sample
where
    T: Component + Bundle + Copy + From<f32> + Into<f32>,
{
    let targets = world.spawn_batch((0..size).map(|index| T::from(index as f32)));
    world.spawn_batch(shuffled(targets).into_iter().map(Target));
    time_passes(size, || {
        let (mut targets, values) = (world.query::<&Target>(), world.query::<&T>());
        let mut total = 0;
        let mut visit =
            |target: &Target| total = tally(total, (*values.get(target.0).unwrap()).into());
        match style {
            Loop::ForEach => targets.for_each(visit),
            Loop::For => {
                for target in targets {
                    visit(target);
                }
            }
        }
        total
    })
    .checked_by_tally()
}

fn count(world: &mut World, _: Entity) {
    world.resource_mut::<Census>().unwrap().0 += 1;
}

fn checksum_with_census(world: &World) -> Checksum {
    let mut checksum = checksum_of_rows(world);
    checksum += Checksum::of([world.resource::<Census>().unwrap().0]);
    checksum
}

fn spawn_hooked(mut world: World, size: usize) -> Sample {
    let rows: Vec<Row> = rows(size).collect();
    world.insert_resource(Census(0));
    world.on_add::<Position>(count);
    time(|| rows.iter().for_each(|&row| _ = world.spawn(row))).checked(checksum_with_census(&world))
}

fn despawn_hooked(mut world: World, size: usize) -> Sample {
    world.insert_resource(Census(0));
    world.on_remove::<Position>(count);
    despawn_rows(world, size, checksum_with_census)
}

fn despawn_beside_sparse(mut world: World, size: usize) -> Sample {
    let bystander = world.spawn(());
    for_each_sparse_type!(#[derive(Zeroable, Component)] #[vixen(sparse)] Sparse => {
        world.add::<Sparse>(bystander).unwrap();
    });
    despawn_rows(world, size, checksum_of_rows)
}

fn despawn_rows(world: World, size: usize, check: fn(&World) -> Checksum) -> Sample {
    let (mut world, entities) = with_rows(world, size);
    time_halves(&mut world, &entities, super::despawn_each, |world| check(world))
}

fn clone(world: World, size: usize) -> Sample {
    let (mut world, entities) = with_rows(world, size);
    time(|| entities.iter().for_each(|&entity| _ = world.clone_entity(entity).unwrap()))
        .checked(checksum_of_rows(&world))
}

fn remove_absent(world: World, size: usize) -> Sample {
    let (mut world, entities) = with_rows(world, size);
    time_passes(size, || entities.iter().for_each(|&entity| _ = world.remove::<Charge>(entity)))
        .checked(checksum_of_rows(&world))
}

fn hash(world: World, size: usize) -> Sample {
    let (mut world, entities) = with_rows(world, size);
    let disturb = |world: &mut World| world.get_mut::<Position>(entities[0]).unwrap().0.x += 1.0;
    let hash = |world: &mut World| {
        touch_rows(world);
        world.checksum()
    };
    time_hashing(&mut world, size, hash, disturb, |world| checksum_of_rows(world))
}
