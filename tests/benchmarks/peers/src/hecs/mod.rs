//! The workloads in hecs.

pub mod calls;
mod frames;
mod game;
mod scenes;

use hecs::{
    Archetype, ChangeTracker, ColumnBatch, ColumnBatchBuilder, ColumnBatchType, CommandBuffer,
    Component, Entity, PreparedQuery, Query, World,
};
use rayon::prelude::*;

use crate::checksum::{Checksum, Digest};
use crate::components::*;
use crate::sample::*;
use crate::workload::*;
use crate::{for_each_tag, heap};

pub fn run(workload: Workload) -> Vec<Sample> {
    let size = workload.size();
    match workload {
        Workload::Game(job) => game::run(job),
        Workload::Integrate { .. } => iterate::<(&mut Position, &Velocity)>(
            size,
            || with_rows(size).0,
            |(position, velocity)| integrate(&mut position.0, velocity.0),
            checksum_of::<Position>,
        ),
        Workload::Bounce => iterate::<(&mut Position, &mut Velocity)>(
            size,
            || with_rows(size).0,
            |(position, velocity)| bounce(&mut position.0, &mut velocity.0),
            checksum_of_rows,
        ),
        Workload::Double { tables, rows_each } => iterate::<&mut Charge>(
            size,
            || with_tables(tables, rows_each),
            |charge| charge.0 *= 2.0,
            checksum_of::<Charge>,
        ),
        Workload::Invert => vec![invert_in_parallel(size)],
        Workload::SpawnBatch => vec![spawn_columns(size)],
        Workload::SpawnEach => vec![spawn_each(size)],
        Workload::SpawnDeferred => vec![spawn_deferred(size)],
        Workload::AddRemove(shape) => vec![add_remove(size, shape)],
        Workload::AddToAll => vec![add_to_all(size)],
        Workload::Get => vec![get(size)],
        Workload::Despawn => vec![despawn(size)],
        Workload::Snapshot { keeps_handles } => vec![snapshot(size, keeps_handles)],
        Workload::Changed => vec![changed(size)],
        Workload::LoadNamedRon => vec![scenes::load_named_ron(size)],
        Workload::LoadRon => vec![scenes::load_ron(size)],
        Workload::SaveRon => vec![scenes::save_ron(size)],
        Workload::LoadBinary => vec![scenes::load_binary(size)],
        Workload::Memory => vec![memory(size)],
        Workload::AddRemoveSparse | Workload::SmallSystems | Workload::Instantiate => vec![],
    }
}

fn with_rows(count: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch(rows(count)).collect();
    (world, entities)
}

fn with_tables(tables: usize, rows_each: usize) -> World {
    let mut world = World::new();
    for (table, charge) in scattered_charges(tables, rows_each) {
        let entity = world.spawn((Charge(charge),));
        move_to_table(&mut world, entity, table);
    }
    world
}

fn move_to_table(world: &mut World, entity: Entity, table: usize) {
    for_each_tag!(Tag of table => { world.insert_one(entity, Tag::default()).unwrap() });
}

fn checksum_of<T: Component + Digest>(world: &mut World) -> Checksum {
    Checksum::of(world.query_mut::<&T>())
}

fn checksum_of_rows(world: &mut World) -> Checksum {
    Checksum::of(world.query_mut::<RowRef>())
}

fn checksum_of_charges(world: &mut World) -> Checksum {
    Checksum::of(world.query_mut::<(&Position, Option<&Charge>)>())
}

/// Through a plain query, and through a prepared one.
fn iterate<Q: Query>(
    size: usize,
    new_world: impl Fn() -> World,
    visit: impl Fn(Q::Item<'_>) + Copy,
    check: fn(&mut World) -> Checksum,
) -> Vec<Sample> {
    let sample = |pass: &mut dyn FnMut(&mut World)| {
        let mut world = new_world();
        time_passes(size, || pass(&mut world)).checked(check(&mut world))
    };
    let mut prepared = PreparedQuery::<Q>::new();
    vec![
        sample(&mut |world| world.query_mut::<Q>().into_iter().for_each(visit)),
        sample(&mut |world| prepared.query_mut(world).for_each(visit)),
    ]
}

fn invert_in_parallel(size: usize) -> Sample {
    let (mut world, _) = with_rows(size);
    warm(|| {
        time(|| {
            let batches = world.query_mut::<&mut Transform>().into_iter_batched(32).par_bridge();
            batches.for_each(|batch| batch.for_each(|transform| invert(&mut transform.0)));
        })
        .checked(checksum_of_rows(&mut world))
    })
}

fn row_batch_type() -> ColumnBatchType {
    let mut batch_type = ColumnBatchType::new();
    batch_type.add_bundle::<Row>();
    batch_type
}

fn write_column<T: Component + Copy>(batch: &ColumnBatchBuilder, values: &[T]) {
    let mut writer = batch.writer::<T>().unwrap();
    values.iter().for_each(|&value| _ = writer.push(value));
}

fn spawn_columns(size: usize) -> Sample {
    let (transforms, positions, rotations, velocities): Columns = rows(size).collect();
    let mut world = World::new();
    time(|| {
        let batch = row_batch_type().into_batch(size as u32);
        write_column(&batch, &transforms);
        write_column(&batch, &positions);
        write_column(&batch, &rotations);
        write_column(&batch, &velocities);
        world.spawn_column_batch(batch.build().unwrap());
    })
    .checked(checksum_of_rows(&mut world))
}

fn spawn_each(size: usize) -> Sample {
    let rows: Vec<Row> = rows(size).collect();
    let mut world = World::new();
    time(|| rows.iter().for_each(|&row| _ = world.spawn(row))).checked(checksum_of_rows(&mut world))
}

fn spawn_deferred(size: usize) -> Sample {
    let rows: Vec<Row> = rows(size).collect();
    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    warm(|| {
        world.clear();
        time(|| {
            rows.iter().for_each(|&row| commands.spawn(row));
            commands.run_on(&mut world);
        })
        .checked(checksum_of_rows(&mut world))
    })
}

fn add_remove(size: usize, shape: Shape) -> Sample {
    let mut world = World::new();
    let spawn = |row: Row| match shape {
        Shape::Narrow => world.spawn((row.1,)),
        Shape::Wide => {
            let entity = world.spawn(row);
            world.insert(entity, FOUR_GAUGES).unwrap();
            entity
        }
    };
    let entities: Vec<Entity> = rows(size).map(spawn).collect();
    time_there_and_back(
        &mut world,
        |world| entities.iter().for_each(|&e| world.insert_one(e, Charge(1.0)).unwrap()),
        |world| entities.iter().for_each(|&e| _ = world.remove_one::<Charge>(e).unwrap()),
        checksum_of_charges,
    )
}

fn add_to_all(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    time(|| entities.iter().for_each(|&entity| world.insert_one(entity, Charge(0.0)).unwrap()))
        .checked(checksum_of_charges(&mut world))
}

fn get(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    let entities = shuffled(entities);
    time_passes(size, || {
        let positions = world.view_mut::<&Position>();
        entities.iter().map(|&entity| positions.get(entity).unwrap().0.x).fold(0, tally)
    })
    .checked_by_tally()
}

fn despawn(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    time_halves(
        &mut world,
        &shuffled(entities),
        |world, half| half.iter().for_each(|&entity| world.despawn(entity).unwrap()),
        checksum_of_rows,
    )
}

/// hecs has no snapshots. Its examples clone a world through column batches, as this does.
fn snapshot(size: usize, keeps_handles: bool) -> Sample {
    fn copy_rows(table: &Archetype) -> ColumnBatch {
        let batch = row_batch_type().into_batch(table.len());
        write_column(&batch, &table.get::<&Transform>().unwrap());
        write_column(&batch, &table.get::<&Position>().unwrap());
        write_column(&batch, &table.get::<&Rotation>().unwrap());
        write_column(&batch, &table.get::<&Velocity>().unwrap());
        batch.build().unwrap()
    }

    let (world, _) = with_rows(size);
    warm(|| {
        let mut copy = World::new();
        let tables = world.archetypes().filter(|table| !table.is_empty());
        let copy_table = |table: &Archetype| {
            if !keeps_handles {
                return drop(copy.spawn_column_batch(copy_rows(table)));
            }
            // SAFETY: the ids are those of live entities of this world.
            let handle = |&id| unsafe { world.find_entity_from_id(id) };
            let handles: Vec<_> = table.ids().iter().map(handle).collect();
            copy.spawn_column_batch_at(&handles, copy_rows(table));
        };
        time(|| tables.for_each(copy_table)).checked(checksum_of_rows(&mut copy))
    })
}

/// hecs keeps no ticks: its tracker compares each value with a copy.
fn changed(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    entities.iter().for_each(|&entity| world.insert_one(entity, Health(0.0)).unwrap());
    let wounded = one_percent(entities);
    let mut tracker = ChangeTracker::<Health>::new();
    tracker.track(&mut world);
    warm(|| {
        wounded.iter().for_each(|&entity| world.get::<&mut Health>(entity).unwrap().0 -= WOUND);
        time(|| tracker.track(&mut world).changed().map(|(_, _, health)| health.0).fold(0, tally))
            .checked_by_tally()
    })
}

fn memory(size: usize) -> Sample {
    let mut world = World::new();
    heap::weigh(|| drop(world.spawn_batch(movers(size))))
        .checked(checksum_of::<Position>(&mut world))
}
