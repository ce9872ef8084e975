//! The workloads in bevy_ecs.
//!
//! Where Vixen keeps no change ticks, these loops bypass bevy's.

pub mod calls;
mod frames;
mod game;
mod game_calls;
mod game_loop;
mod relations;
#[cfg(feature = "bevy-scenes")]
mod scenes;
mod trees;

use bevy_ecs::prelude::*;
use bevy_ecs::query::{ContiguousQueryData, IterQueryData};
use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor};
use bevy_tasks::{ComputeTaskPool, TaskPool};

use crate::checksum::{Checksum, Digest};
use crate::components::*;
use crate::game::Loop;
use crate::sample::*;
use crate::workload::*;
use crate::{for_each_gauge, for_each_tag, heap};

pub fn run(workload: Workload) -> Vec<Sample> {
    ComputeTaskPool::get_or_init(TaskPool::new);
    let size = workload.size();
    match workload {
        Workload::Game(job) => game::run(job),
        Workload::Integrate { .. } => game::move_all(Loop::ForEach, size, || with_rows(size).0),
        Workload::Bounce => iterate::<(&mut Position, &mut Velocity)>(
            size,
            || with_rows(size).0,
            |(mut position, mut velocity)| {
                let position = position.bypass_change_detection();
                bounce(&mut position.0, &mut velocity.bypass_change_detection().0);
            },
            |(mut positions, mut velocities)| {
                let positions = positions.bypass_change_detection().iter_mut();
                let rows = positions.zip(velocities.bypass_change_detection());
                rows.for_each(|(position, velocity)| bounce(&mut position.0, &mut velocity.0));
            },
            checksum_of_rows,
        ),
        Workload::Double { tables, rows_each } => iterate::<&mut Charge>(
            size,
            || with_tables(tables, rows_each),
            |mut charge| charge.bypass_change_detection().0 *= 2.0,
            |mut charges| charges.bypass_change_detection().iter_mut().for_each(|c| c.0 *= 2.0),
            checksum_of::<Charge>,
        ),
        Workload::Invert => vec![invert_in_parallel(size)],
        Workload::SpawnBatch => vec![spawn(size, |world, rows| {
            world.spawn_batch(rows.iter().copied());
        })],
        Workload::SpawnEach => vec![spawn(size, |world, rows| {
            rows.iter().for_each(|&row| _ = world.spawn(row));
        })],
        Workload::SpawnDeferred => on_each_executor(|schedule| spawn_deferred(size, schedule)),
        Workload::AddRemove(shape) => add_remove(size, shape, Charge(1.0)),
        Workload::AddRemoveSparse => add_remove(size, Shape::Narrow, Stunned(1.0)),
        Workload::AddToAll => vec![add_to_all(size)],
        Workload::Get => vec![get(size)],
        Workload::Despawn => vec![despawn(size)],
        Workload::SmallSystems => on_each_executor(|schedule| small_systems(size, schedule)),
        Workload::Changed => on_each_executor(|schedule| changed(size, schedule)),
        #[cfg(feature = "bevy-scenes")]
        Workload::LoadRon => vec![scenes::load_ron(size)],
        #[cfg(feature = "bevy-scenes")]
        Workload::LoadNamedRon => vec![scenes::load_named_ron(size)],
        #[cfg(feature = "bevy-scenes")]
        Workload::SaveRon => vec![scenes::save_ron(size)],
        #[cfg(not(feature = "bevy-scenes"))]
        Workload::LoadRon | Workload::LoadNamedRon | Workload::SaveRon => vec![],
        Workload::Instantiate => trees::by_hand(size),
        Workload::Memory => vec![memory(size)],
        Workload::Snapshot { .. } | Workload::LoadBinary => vec![],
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
        move_to_table(&mut world.spawn(Charge(charge)), table);
    }
    world
}

fn move_to_table(entity: &mut EntityWorldMut, table: usize) {
    for_each_tag!(Tag of table => { entity.insert(Tag::default()); });
}

fn checksum_of<T: Component + Digest>(world: &mut World) -> Checksum {
    Checksum::of(world.query::<&T>().iter(world))
}

fn checksum_of_rows(world: &mut World) -> Checksum {
    Checksum::of(world.query::<RowRef>().iter(world))
}

fn checksum_of_added<T: Component + Digest>(world: &mut World) -> Checksum {
    Checksum::of(world.query::<(&Position, Option<&T>)>().iter(world))
}

fn on_each_executor(sample: impl Fn(&mut Schedule) -> Sample) -> Vec<Sample> {
    vec![
        sample(Schedule::default().set_executor(SingleThreadedExecutor::new())),
        sample(Schedule::default().set_executor(MultiThreadedExecutor::new())),
    ]
}

/// With cached query state: an entity at a time, and a table's slices at a time.
fn iterate<D: IterQueryData + ContiguousQueryData>(
    size: usize,
    new_world: impl Fn() -> World,
    visit: impl Fn(D::Item<'_, '_>) + Copy,
    visit_slices: impl Fn(D::Contiguous<'_, '_>) + Copy,
    check: fn(&mut World) -> Checksum,
) -> Vec<Sample> {
    let sample = |pass: &dyn Fn(&mut QueryState<D>, &mut World)| {
        let mut world = new_world();
        let mut query = world.query::<D>();
        time_passes(size, || pass(&mut query, &mut world)).checked(check(&mut world))
    };
    vec![
        sample(&|query, world| query.iter_mut(world).for_each(visit)),
        sample(&|query, world| query.contiguous_iter_mut(world).unwrap().for_each(visit_slices)),
    ]
}

fn invert_in_parallel(size: usize) -> Sample {
    let (mut world, _) = with_rows(size);
    let mut query = world.query::<&mut Transform>();
    warm(|| {
        time(|| query.par_iter_mut(&mut world).for_each(|mut transform| invert(&mut transform.0)))
            .checked(checksum_of_rows(&mut world))
    })
}

fn spawn(size: usize, spawn_rows: impl Fn(&mut World, &[Row])) -> Sample {
    let rows: Vec<Row> = rows(size).collect();
    let mut world = World::new();
    time(|| spawn_rows(&mut world, &rows)).checked(checksum_of_rows(&mut world))
}

fn spawn_deferred(size: usize, schedule: &mut Schedule) -> Sample {
    let rows: Vec<Row> = rows(size).collect();
    schedule.add_systems(move |mut commands: Commands| {
        rows.iter().for_each(|&row| _ = commands.spawn(row));
    });
    let mut world = World::new();
    warm(|| {
        world.despawn_all::<With<Position>>();
        time(|| schedule.run(&mut world)).checked(checksum_of_rows(&mut world))
    })
}

/// Inserting an entity at a time, and as a batch. Removal has no batch.
fn add_remove<T: Component + Copy + Digest>(size: usize, shape: Shape, value: T) -> Vec<Sample> {
    let sample = |insert: &dyn Fn(&mut World, &[Entity])| {
        let mut world = World::new();
        let spawn = |row: Row| match shape {
            Shape::Narrow => world.spawn(row.1).id(),
            Shape::Wide => world.spawn((row, FOUR_GAUGES)).id(),
        };
        let entities: Vec<Entity> = rows(size).map(spawn).collect();
        time_there_and_back(
            &mut world,
            |world| insert(world, &entities),
            |world| entities.iter().for_each(|&entity| _ = world.entity_mut(entity).remove::<T>()),
            checksum_of_added::<T>,
        )
    };
    vec![
        sample(&|world, all| all.iter().for_each(|&e| _ = world.entity_mut(e).insert(value))),
        sample(&|world, all| world.insert_batch(all.iter().map(|&entity| (entity, value)))),
    ]
}

fn add_to_all(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    time(|| world.insert_batch(entities.iter().map(|&entity| (entity, Charge(0.0)))))
        .checked(checksum_of_added::<Charge>(&mut world))
}

fn get(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    let entities = shuffled(entities);
    let mut query = world.query::<&Position>();
    time_passes(size, || {
        let positions = query.query(&world);
        entities.iter().map(|&entity| positions.get(entity).unwrap().0.x).fold(0, tally)
    })
    .checked_by_tally()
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

fn small_systems(size: usize, schedule: &mut Schedule) -> Sample {
    let mut world = World::new();
    for_each_gauge!(Gauge => {
        world.spawn_batch([Gauge::from(0.0); ENTITIES_PER_GAUGE]);
        for _ in 0..SYSTEMS_PER_GAUGE {
            schedule.add_systems(|mut query: Query<&mut Gauge>| {
                for mut gauges in query.contiguous_iter_mut().unwrap() {
                    gauges.bypass_change_detection().iter_mut().for_each(|gauge| gauge.0 += 1.0);
                }
            });
        }
    });
    let frames = time_passes(size, || schedule.run(&mut world));
    let mut checksum = Checksum::default();
    for_each_gauge!(Gauge => { checksum += checksum_of::<Gauge>(&mut world) });
    frames.checked(checksum)
}

fn changed(size: usize, schedule: &mut Schedule) -> Sample {
    #[derive(Resource)]
    struct Total(u32);

    schedule.add_systems(|changed: Query<&Health, Changed<Health>>, mut total: ResMut<Total>| {
        total.0 = changed.iter().map(|health| health.0).fold(0, tally);
    });
    let mut world = World::new();
    world.insert_resource(Total(0));
    let wounded = one_percent(world.spawn_batch(rows(size).map(|r| (r, Health(0.0)))).collect());
    warm(|| {
        wounded.iter().for_each(|&entity| world.get_mut::<Health>(entity).unwrap().0 -= WOUND);
        time(|| schedule.run(&mut world)).checked(Checksum::of([world.resource::<Total>().0]))
    })
}

fn memory(size: usize) -> Sample {
    let mut world = World::new();
    heap::weigh(|| drop(world.spawn_batch(movers(size))))
        .checked(checksum_of::<Position>(&mut world))
}
