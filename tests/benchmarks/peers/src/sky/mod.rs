//! The workloads in sky_ecs.

mod frames;
mod game;

use std::iter::zip;
use std::thread;

use rayon::prelude::*;
use sky_ecs::{
    CommandBuffer, EntityId, PreparedEntityAccessor, PreparedQuery, Update, View, World,
};

use crate::checksum::{Checksum, Digest};
use crate::components::*;
use crate::sample::*;
use crate::workload::*;
use crate::{for_each_gauge, for_each_tag, heap};

pub fn run(workload: Workload) -> Vec<Sample> {
    let size = workload.size();
    match workload {
        Workload::Game(job) => game::run(job),
        Workload::Integrate { .. } => move_all(size, || with_rows(size).0),
        Workload::Bounce => bounce_rows(size),
        Workload::Double { tables, rows_each } => double(tables, rows_each),
        Workload::Invert => invert_in_parallel(size),
        Workload::SpawnBatch => vec![
            spawn_columns(size),
            spawn(size, |world, rows| world.spawn_batch(rows.iter().copied())),
        ],
        Workload::SpawnEach => {
            vec![spawn(size, |world, rows| rows.iter().for_each(|&row| _ = world.spawn(row)))]
        }
        Workload::SpawnDeferred => vec![spawn_deferred(size)],
        Workload::AddRemove(shape) => vec![add_remove(size, shape)],
        Workload::AddToAll => vec![add_to_all(size)],
        Workload::Get => get(size),
        Workload::Despawn => vec![despawn(size)],
        Workload::SmallSystems => vec![small_systems(size)],
        Workload::Memory => vec![memory(size)],
        Workload::AddRemoveSparse
        | Workload::Snapshot { .. }
        | Workload::Changed
        | Workload::LoadRon
        | Workload::LoadNamedRon
        | Workload::SaveRon
        | Workload::LoadBinary
        | Workload::Instantiate => vec![],
    }
}

/// A batch returns no handles, so a query finds them.
fn with_rows(count: usize) -> (World, Vec<EntityId>) {
    let (mut world, mut entities) = (World::new(), Vec::new());
    world.spawn_batch(rows(count));
    world.query::<&Position>().for_each_with_entity(|entity, _| entities.push(entity));
    (world, entities)
}

fn move_to_table(world: &mut World, entity: EntityId, table: usize) {
    for_each_tag!(Tag of table => { world.insert(entity, Tag::default()); });
}

fn checksum_of<T: Digest + 'static>(world: &mut World) -> Checksum {
    Checksum::of(world.entities().filter_map(|entity| world.get::<T>(entity)))
}

fn checksum_of_rows(world: &mut World) -> Checksum {
    let mut checksum = Checksum::default();
    world.query::<RowRef>().for_each(|transform, position, rotation, velocity| {
        checksum += Checksum::of([(transform, position, rotation, velocity)]);
    });
    checksum
}

fn checksum_of_charges(world: &mut World) -> Checksum {
    Checksum::of(world.entities().map(|e| (world.get::<Position>(e), world.get::<Charge>(e))))
}

/// With a prepared query: an entity at a time, and a chunk's slices at a time.
fn iterate<Prepared: Default>(
    size: usize,
    new_world: impl Fn() -> World,
    passes: [fn(&mut Prepared, &mut World); 2],
    check: fn(&mut World) -> Checksum,
) -> Vec<Sample> {
    Vec::from(passes.map(|pass| {
        let (mut world, mut query) = (new_world(), Prepared::default());
        time_passes(size, || pass(&mut query, &mut world)).checked(check(&mut world))
    }))
}

fn move_all(size: usize, new_world: impl Fn() -> World) -> Vec<Sample> {
    iterate::<PreparedQuery<(&mut Position, &Velocity)>>(
        size,
        new_world,
        [
            |query, world| {
                query.for_each(world, |position, velocity| integrate(&mut position.0, velocity.0));
            },
            |query, world| query.for_each_chunk(world, integrate_slices),
        ],
        checksum_of::<Position>,
    )
}

fn integrate_slices(positions: &mut [Position], velocities: &[Velocity]) {
    zip(positions, velocities)
        .for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
}

fn bounce_rows(size: usize) -> Vec<Sample> {
    iterate::<PreparedQuery<(&mut Position, &mut Velocity)>>(
        size,
        || with_rows(size).0,
        [
            |query, world| query.for_each(world, |p, v| bounce(&mut p.0, &mut v.0)),
            |query, world| {
                query.for_each_chunk(world, |positions, velocities| {
                    zip(positions, velocities).for_each(|(p, v)| bounce(&mut p.0, &mut v.0));
                });
            },
        ],
        checksum_of_rows,
    )
}

fn double(tables: usize, rows_each: usize) -> Vec<Sample> {
    let new_world = || {
        let mut world = World::new();
        for (table, charge) in scattered_charges(tables, rows_each) {
            let entity = world.spawn((Charge(charge),));
            move_to_table(&mut world, entity, table);
        }
        world
    };
    iterate::<PreparedQuery<&mut Charge>>(
        tables * rows_each,
        new_world,
        [
            |query, world| query.for_each(world, |charge| charge.0 *= 2.0),
            |query, world| {
                query.for_each_chunk(world, |all| all.iter_mut().for_each(|c| c.0 *= 2.0))
            },
        ],
        checksum_of::<Charge>,
    )
}

/// `par_for_each` keeps so few rows on one thread, so rayon is also given the chunks by hand.
fn invert_in_parallel(size: usize) -> Vec<Sample> {
    let sample = |pass: fn(&mut World)| {
        let (mut world, _) = with_rows(size);
        warm(|| time(|| pass(&mut world)).checked(checksum_of_rows(&mut world)))
    };
    vec![
        sample(|world| world.query_mut::<&mut Transform>().par_for_each(|it| invert(&mut it.0))),
        sample(|world| {
            let mut query = world.query_mut::<&mut Transform>();
            query.for_each_chunk(|all| all.par_iter_mut().for_each(|it| invert(&mut it.0)));
        }),
    ]
}

fn spawn_columns(size: usize) -> Sample {
    let (mut world, mut columns): (_, Columns) = (World::new(), rows(size).collect());
    time(|| world.spawn_columns(&mut columns).unwrap()).checked(checksum_of_rows(&mut world))
}

fn spawn(size: usize, spawn_rows: impl Fn(&mut World, &[Row])) -> Sample {
    let (mut world, rows) = (World::new(), Vec::from_iter(rows(size)));
    time(|| spawn_rows(&mut world, &rows)).checked(checksum_of_rows(&mut world))
}

fn spawn_deferred(size: usize) -> Sample {
    let rows: Vec<Row> = rows(size).collect();
    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    warm(|| {
        world.clear();
        time(|| {
            rows.iter().for_each(|&row| commands.spawn(row));
            commands.apply(&mut world);
        })
        .checked(checksum_of_rows(&mut world))
    })
}

fn add_remove(size: usize, shape: Shape) -> Sample {
    let mut world = World::new();
    let (a, b, c, d) = FOUR_GAUGES;
    let spawn = |(transform, position, rotation, velocity): Row| match shape {
        Shape::Narrow => world.spawn((position,)),
        Shape::Wide => world.spawn((transform, position, rotation, velocity, a, b, c, d)),
    };
    let entities: Vec<EntityId> = rows(size).map(spawn).collect();
    time_there_and_back(
        &mut world,
        |world| entities.iter().for_each(|&entity| _ = world.insert(entity, Charge(1.0))),
        |world| entities.iter().for_each(|&entity| _ = world.remove::<Charge>(entity)),
        checksum_of_charges,
    )
}

fn add_to_all(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    // From the last row, so that no other row has to fill the gap.
    time(|| entities.iter().rev().for_each(|&entity| _ = world.insert(entity, Charge(0.0))))
        .checked(checksum_of_charges(&mut world))
}

/// Through an accessor, and through a prepared one. `prepare_access` would look no handle up.
fn get(size: usize) -> Vec<Sample> {
    let (world, entities) = with_rows(size);
    let entities = shuffled(entities);
    let mut prepared = PreparedEntityAccessor::<Position>::new();
    let plain = time_passes(size, || {
        let positions = world.accessor::<Position>();
        entities.iter().map(|&entity| positions.get(entity).unwrap().0.x).fold(0, tally)
    });
    let prepared = time_passes(size, || {
        let positions = prepared.bind(&world);
        entities.iter().map(|&entity| positions.get(entity).unwrap().0.x).fold(0, tally)
    });
    vec![plain.checked_by_tally(), prepared.checked_by_tally()]
}

fn despawn(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    time_halves(
        &mut world,
        &shuffled(entities),
        |world, half| half.iter().for_each(|&entity| _ = world.despawn(entity)),
        checksum_of_rows,
    )
}

/// On one thread, since waking others costs more than these systems do.
fn small_systems(size: usize) -> Sample {
    let mut world = World::new();
    world.stage(Update).parallel_wave_min_systems(usize::MAX).unwrap();
    for_each_gauge!(Gauge => {
        world.spawn_batch([(Gauge::from(0.0),); ENTITIES_PER_GAUGE]);
        for _ in 0..SYSTEMS_PER_GAUGE {
            world.stage(Update).add(|gauges: View<&mut Gauge>| gauges.for_each(|it| it.0 += 1.0));
        }
    });
    let frames = time_passes(size, || world.tick_with_delta(TIME_STEP).unwrap());
    let mut checksum = Checksum::default();
    for_each_gauge!(Gauge => { checksum += checksum_of::<Gauge>(&mut world) });
    frames.checked(checksum)
}

/// On a new thread, whose pool holds no chunks that an earlier world paid for.
fn memory(size: usize) -> Sample {
    let weigh = move || {
        let mut world = World::new();
        heap::weigh(|| world.spawn_batch(movers(size))).checked(checksum_of::<Position>(&mut world))
    };
    thread::spawn(weigh).join().unwrap()
}
