//! The workloads in Vixen.

pub mod calls;
pub mod components;
pub mod frames;
mod game;
mod game_calls;
mod game_loop;
pub mod prefabs;
pub mod relations;
mod scenes;
mod tree;

use peers::checksum::{Checksum, Digest};
use peers::game::Loop;
use peers::sample::*;
use peers::workload::*;
use peers::{for_each_gauge, for_each_tag, heap};
use vixen_ecs::prelude::*;

use components::*;

/// `world` may hold entities, but none with a component that a workload uses.
pub fn run(workload: Workload, mut world: World) -> Sample {
    let size = workload.size();
    match workload {
        Workload::Game(job) => game::run(job, world),
        Workload::Integrate { .. } => integrate_rows(with_rows(world, size).0, size),
        Workload::Bounce => bounce_rows(world, size),
        Workload::Double { tables, rows_each } => double(world, tables, rows_each),
        Workload::Invert => invert_in_parallel(world, size),
        Workload::SpawnBatch => spawn(world, size, |world, rows| {
            world.spawn_batch(rows.iter().copied());
        }),
        Workload::SpawnEach => spawn(world, size, |world, rows| {
            rows.iter().for_each(|&row| _ = world.spawn(row));
        }),
        Workload::SpawnDeferred => spawn_deferred(world, size),
        Workload::AddRemove(shape) => {
            let entities = spawn_shapes(&mut world, size, shape);
            add_remove(world, &entities, Charge(1.0))
        }
        Workload::AddRemoveSparse => {
            let entities = spawn_shapes(&mut world, size, Shape::Narrow);
            add_remove(world, &entities, Stunned(1.0))
        }
        Workload::AddToAll => add_to_all(world, size),
        Workload::Get => get(world, size),
        Workload::Despawn => {
            let (world, entities) = with_rows(world, size);
            despawn(world, &shuffled(entities))
        }
        Workload::Snapshot { .. } => snapshot(world, size),
        Workload::SmallSystems => small_systems(world, size),
        Workload::Changed => changed(world, size),
        Workload::LoadRon => scenes::load_ron(world, size),
        Workload::LoadNamedRon => scenes::load_named_ron(world, size),
        Workload::SaveRon => scenes::save_ron(world, size),
        Workload::LoadBinary => scenes::load_binary(world, size),
        Workload::Instantiate => prefabs::instantiate(world, size),
        Workload::Memory => memory(world, size),
    }
}

fn with_rows(mut world: World, count: usize) -> (World, Vec<Entity>) {
    let entities = world.spawn_batch(rows(count));
    (world, entities)
}

fn spawn_shapes(world: &mut World, count: usize, shape: Shape) -> Vec<Entity> {
    let spawn = |row: Row| match shape {
        Shape::Narrow => world.spawn(row.1),
        Shape::Wide => {
            let entity = world.spawn(row);
            world.insert(entity, FOUR_GAUGES).unwrap();
            entity
        }
    };
    rows(count).map(spawn).collect()
}

pub fn move_to_table(world: &mut World, entity: Entity, table: usize) {
    for_each_tag!(Tag of table => { world.add::<Tag>(entity).unwrap() });
}

pub fn checksum_of<T: Component + Digest>(world: &World) -> Checksum {
    Checksum::of(world.query::<&T>())
}

fn checksum_of_rows(world: &World) -> Checksum {
    Checksum::of(world.query::<RowRef>())
}

fn checksum_of_added<T: Component + Digest>(world: &World) -> Checksum {
    Checksum::of(world.query::<(&Position, Option<&T>)>())
}

pub fn integrate_rows(world: World, size: usize) -> Sample {
    game::move_all(world, Loop::ForEach, size)
}

fn bounce_rows(world: World, size: usize) -> Sample {
    let (mut world, _) = with_rows(world, size);
    time_passes(size, || {
        let mut rows = world.query_mut::<(&mut Position, &mut Velocity)>();
        rows.for_each(|(position, velocity)| bounce(&mut position.0, &mut velocity.0));
    })
    .checked(checksum_of_rows(&world))
}

fn double(mut world: World, tables: usize, rows_each: usize) -> Sample {
    for (table, charge) in scattered_charges(tables, rows_each) {
        let entity = world.spawn(Charge(charge));
        move_to_table(&mut world, entity, table);
    }
    time_passes(tables * rows_each, || world.query_mut::<&mut Charge>().for_each(|c| c.0 *= 2.0))
        .checked(checksum_of::<Charge>(&world))
}

fn invert_in_parallel(world: World, size: usize) -> Sample {
    let (mut world, _) = with_rows(world, size);
    warm(|| {
        time(|| world.query_mut::<&mut Transform>().par_for_each(|matrix| invert(&mut matrix.0)))
            .checked(checksum_of_rows(&world))
    })
}

fn spawn(mut world: World, size: usize, spawn_rows: impl Fn(&mut World, &[Row])) -> Sample {
    let rows: Vec<Row> = rows(size).collect();
    time(|| spawn_rows(&mut world, &rows)).checked(checksum_of_rows(&world))
}

fn spawn_deferred(mut world: World, size: usize) -> Sample {
    let rows: Vec<Row> = rows(size).collect();
    let mut schedule = Schedule::new().add_system(move |mut commands: Commands| {
        rows.iter().for_each(|&row| _ = commands.spawn(row));
    });
    warm(|| {
        world.despawn_all::<With<Position>>();
        time(|| schedule.run(&mut world).unwrap()).checked(checksum_of_rows(&world))
    })
}

pub fn add_remove<T>(mut world: World, entities: &[Entity], value: T) -> Sample
where
    T: Component + Bundle + Copy + Digest,
{
    time_there_and_back(
        &mut world,
        |world| entities.iter().for_each(|&entity| world.insert(entity, value).unwrap()),
        |world| entities.iter().for_each(|&entity| _ = world.remove::<T>(entity).unwrap()),
        |world| checksum_of_added::<T>(world),
    )
}

fn add_to_all(world: World, size: usize) -> Sample {
    let (mut world, _) = with_rows(world, size);
    time(|| world.add_all::<Charge, With<Position>>()).checked(checksum_of_added::<Charge>(&world))
}

fn get(world: World, size: usize) -> Sample {
    let (world, entities) = with_rows(world, size);
    let entities = shuffled(entities);
    time_passes(size, || {
        let positions = world.query::<&Position>();
        entities.iter().map(|&entity| positions.get(entity).unwrap().0.x).fold(0, tally)
    })
    .checked_by_tally()
}

pub fn despawn_each(world: &mut World, entities: &[Entity]) {
    entities.iter().for_each(|&entity| world.despawn(entity).unwrap());
}

pub fn despawn(mut world: World, entities: &[Entity]) -> Sample {
    time_halves(&mut world, entities, despawn_each, |world| checksum_of_rows(world))
}

fn snapshot(world: World, size: usize) -> Sample {
    let (mut world, _) = with_rows(world, size);
    let mut snapshot = Snapshot::new();
    warm(|| {
        touch_rows(&mut world);
        time(|| world.snapshot_into(&mut snapshot)).checked_by(|()| {
            let mut copy = World::new();
            copy.restore(&snapshot);
            checksum_of_rows(&copy)
        })
    })
}

/// Borrows every column to write it, so that no snapshot or checksum can pass over one.
fn touch_rows(world: &mut World) {
    let mut all =
        world.query_mut::<(&mut Transform, &mut Position, &mut Rotation, &mut Velocity)>();
    all.chunks().for_each(|slices| _ = std::hint::black_box(slices));
}

fn small_systems(mut world: World, size: usize) -> Sample {
    let mut schedule = Schedule::new();
    for_each_gauge!(Gauge => {
        world.spawn_zeroed::<Gauge>(ENTITIES_PER_GAUGE);
        for _ in 0..SYSTEMS_PER_GAUGE {
            schedule = schedule.add_system(|mut gauges: Query<&mut Gauge>| {
                gauges.for_each(|gauge| gauge.0 += 1.0);
            });
        }
    });
    let frames = time_passes(size, || schedule.run(&mut world).unwrap());
    let mut checksum = Checksum::default();
    for_each_gauge!(Gauge => { checksum += checksum_of::<Gauge>(&world) });
    frames.checked(checksum)
}

fn changed(world: World, size: usize) -> Sample {
    struct Total(u32);

    fn add_up(mut changed: Query<&Health, Changed<Health>>, mut total: ResMut<Total>) {
        let mut sum = 0;
        changed.for_each(|health| sum = tally(sum, health.0));
        total.0 = sum;
    }

    let (mut world, entities) = with_rows(world, size);
    world.add_all::<Health, With<Position>>();
    world.insert_resource(Total(0));
    let wounded = one_percent(entities);
    let mut schedule = Schedule::new().add_system(add_up);
    warm(|| {
        wounded.iter().for_each(|&entity| world.get_mut::<Health>(entity).unwrap().0 -= WOUND);
        time(|| schedule.run(&mut world).unwrap())
            .checked(Checksum::of([world.resource::<Total>().unwrap().0]))
    })
}

fn memory(mut world: World, size: usize) -> Sample {
    heap::weigh(|| drop(world.spawn_batch(movers(size)))).checked(checksum_of::<Position>(&world))
}
