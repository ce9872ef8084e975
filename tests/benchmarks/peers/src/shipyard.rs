//! The workloads in shipyard, through views that are borrowed once for each pass.

use rayon::prelude::*;
use shipyard::sparse_set::SparseSet;
use shipyard::{
    AddComponent, Component, Delete, EntitiesViewMut, EntityId, Get, IntoIter, View, ViewMut, World,
};

use crate::checksum::{Checksum, Digest};
use crate::components::*;
use crate::sample::*;
use crate::workload::*;
use crate::{for_each_gauge, for_each_tag, heap};

pub fn run(workload: Workload) -> Vec<Sample> {
    let size = workload.size();
    match workload {
        Workload::Integrate { .. } => vec![integrate_rows(size)],
        Workload::Bounce => vec![bounce_rows(size)],
        Workload::Double { tables, rows_each } => vec![double(tables, rows_each)],
        Workload::Invert => vec![invert_in_parallel(size)],
        Workload::SpawnBatch => vec![spawn(size, |world, rows| {
            world.bulk_add_entity(rows.iter().copied());
        })],
        Workload::SpawnEach => vec![spawn(size, spawn_each)],
        Workload::AddRemove(shape) => vec![add_remove(size, shape)],
        // Every component is sparse in shipyard.
        Workload::AddRemoveSparse => vec![add_remove(size, Shape::Narrow)],
        Workload::AddToAll => vec![add_to_all(size)],
        Workload::Get => vec![get(size)],
        Workload::Despawn => vec![despawn(size, delete_each), despawn(size, delete_in_bulk)],
        Workload::Snapshot { .. } => vec![snapshot(size)],
        Workload::SmallSystems => small_systems(size),
        Workload::Changed => vec![changed(size)],
        Workload::Memory => vec![memory(size)],
        Workload::Game(_)
        | Workload::SpawnDeferred
        | Workload::LoadRon
        | Workload::LoadNamedRon
        | Workload::SaveRon
        | Workload::LoadBinary
        | Workload::Instantiate => {
            vec![]
        }
    }
}

fn with_rows(count: usize) -> (World, Vec<EntityId>) {
    let mut world = World::new();
    let entities = world.bulk_add_entity(rows(count)).collect();
    (world, entities)
}

fn checksum_of<T: Component + Digest + Send + Sync>(world: &World) -> Checksum {
    Checksum::of(world.borrow::<View<T>>().unwrap().as_slice())
}

fn checksum_of_rows(world: &World) -> Checksum {
    Checksum::of(world.iter::<RowRef>().iter())
}

fn checksum_of_charges(world: &World) -> Checksum {
    world.run(|positions: View<Position>, charges: View<Charge>| {
        let entities = positions.iter().with_id();
        Checksum::of(entities.map(|(entity, position)| (position, charges.get(entity).ok())))
    })
}

fn integrate_rows(size: usize) -> Sample {
    let (world, _) = with_rows(size);
    let system = |mut positions: ViewMut<Position>, velocities: View<Velocity>| {
        let rows = (&mut positions, &velocities).iter();
        rows.for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
    };
    time_passes(size, || world.run(system)).checked(checksum_of::<Position>(&world))
}

fn bounce_rows(size: usize) -> Sample {
    let (world, _) = with_rows(size);
    let system = |mut positions: ViewMut<Position>, mut velocities: ViewMut<Velocity>| {
        let rows = (&mut positions, &mut velocities).iter();
        rows.for_each(|(position, velocity)| bounce(&mut position.0, &mut velocity.0));
    };
    time_passes(size, || world.run(system)).checked(checksum_of_rows(&world))
}

fn double(tables: usize, rows_each: usize) -> Sample {
    let mut world = World::new();
    for (table, charge) in scattered_charges(tables, rows_each) {
        let entity = world.add_entity(Charge(charge));
        for_each_tag!(Tag of table => { world.add_component(entity, Tag::default()) });
    }
    let system = |mut charges: ViewMut<Charge>| (&mut charges).iter().for_each(|c| c.0 *= 2.0);
    time_passes(tables * rows_each, || world.run(system)).checked(checksum_of::<Charge>(&world))
}

fn invert_in_parallel(size: usize) -> Sample {
    let (world, _) = with_rows(size);
    let system = |mut transforms: ViewMut<Transform>| {
        (&mut transforms).par_iter().for_each(|transform| invert(&mut transform.0));
    };
    warm(|| time(|| world.run(system)).checked(checksum_of_rows(&world)))
}

fn spawn(size: usize, spawn_rows: impl Fn(&mut World, &[Row])) -> Sample {
    let rows: Vec<Row> = rows(size).collect();
    let mut world = World::new();
    time(|| spawn_rows(&mut world, &rows)).checked(checksum_of_rows(&world))
}

fn spawn_each(world: &mut World, rows: &[Row]) {
    world.run(
        |mut entities: EntitiesViewMut,
         mut transforms: ViewMut<Transform>,
         mut positions: ViewMut<Position>,
         mut rotations: ViewMut<Rotation>,
         mut velocities: ViewMut<Velocity>| {
            for &row in rows {
                let views = (&mut transforms, &mut positions, &mut rotations, &mut velocities);
                entities.add_entity(views, row);
            }
        },
    );
}

fn add_charges(world: &World, entities: &[EntityId], charge: Charge) {
    let mut charges = world.borrow::<ViewMut<Charge>>().unwrap();
    entities.iter().for_each(|&entity| charges.add_component_unchecked(entity, charge));
}

fn add_remove(size: usize, shape: Shape) -> Sample {
    let mut world = World::new();
    let spawn = |row: Row| match shape {
        Shape::Narrow => world.add_entity(row.1),
        Shape::Wide => {
            let entity = world.add_entity(row);
            world.add_component(entity, FOUR_GAUGES);
            entity
        }
    };
    let entities: Vec<EntityId> = rows(size).map(spawn).collect();
    time_there_and_back(
        &mut world,
        |world| add_charges(world, &entities, Charge(1.0)),
        |world| {
            let mut charges = world.borrow::<ViewMut<Charge>>().unwrap();
            entities.iter().for_each(|&entity| _ = charges.delete(entity));
        },
        |world| checksum_of_charges(world),
    )
}

fn add_to_all(size: usize) -> Sample {
    let (world, entities) = with_rows(size);
    time(|| add_charges(&world, &entities, Charge(0.0))).checked(checksum_of_charges(&world))
}

fn get(size: usize) -> Sample {
    let (world, entities) = with_rows(size);
    let entities = shuffled(entities);
    let system = |positions: View<Position>| {
        entities.iter().map(|&entity| positions.get(entity).unwrap().0.x).fold(0, tally)
    };
    time_passes(size, || world.run(system)).checked_by_tally()
}

fn despawn(size: usize, delete: fn(&mut World, &[EntityId])) -> Sample {
    let (mut world, entities) = with_rows(size);
    time_halves(&mut world, &shuffled(entities), delete, |world| checksum_of_rows(world))
}

fn delete_each(world: &mut World, doomed: &[EntityId]) {
    doomed.iter().for_each(|&entity| _ = world.delete_entity(entity));
}

fn delete_in_bulk(world: &mut World, doomed: &[EntityId]) {
    world.bulk_strip(doomed.iter().copied());
    let mut entities = world.borrow::<EntitiesViewMut>().unwrap();
    doomed.iter().for_each(|&entity| _ = entities.delete_unchecked(entity));
}

fn snapshot(size: usize) -> Sample {
    let (mut world, _) = with_rows(size);
    world.register_clone::<(SparseSet<Transform>, SparseSet<Position>)>();
    world.register_clone::<(SparseSet<Rotation>, SparseSet<Velocity>)>();
    warm(|| time(|| world.clone()).checked_by(|copy| checksum_of_rows(&copy)))
}

/// As a workload, which uses threads, and as plain calls, which do not.
fn small_systems(size: usize) -> Vec<Sample> {
    let mut workload = shipyard::Workload::new("frame");
    let mut calls: Vec<fn(&World)> = Vec::new();
    for_each_gauge!(Gauge => {
        fn fill(mut gauges: ViewMut<Gauge>) {
            (&mut gauges).iter().for_each(|gauge| gauge.0 += 1.0);
        }
        for _ in 0..SYSTEMS_PER_GAUGE {
            workload = workload.with_system(fill);
            calls.push(|world| world.run(fill));
        }
    });
    let sample = |mut world: World, run_frame: &dyn Fn(&World)| {
        for_each_gauge!(Gauge => {
            world.bulk_add_entity([Gauge::from(0.0); ENTITIES_PER_GAUGE]);
        });
        let frames = time_passes(size, || run_frame(&world));
        let mut checksum = Checksum::default();
        for_each_gauge!(Gauge => { checksum += checksum_of::<Gauge>(&world) });
        frames.checked(checksum)
    };
    let scheduled = World::new();
    workload.add_to_world(&scheduled).unwrap();
    vec![
        sample(scheduled, &|world| world.run_default_workload().unwrap()),
        sample(World::new(), &|world| calls.iter().for_each(|call| call(world))),
    ]
}

fn changed(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    entities.iter().for_each(|&entity| world.add_component(entity, Health(0.0)));
    let wounded = one_percent(entities);
    let system = |healths: View<Health>| healths.modified().iter().map(|h| h.0).fold(0, tally);
    warm(|| {
        world.borrow::<ViewMut<Health>>().unwrap().clear_all_modified();
        wounded.iter().for_each(|&entity| world.get::<&mut Health>(entity).unwrap().0 -= WOUND);
        time(|| world.run(system)).checked_by_tally()
    })
}

fn memory(size: usize) -> Sample {
    let mut world = World::new();
    heap::weigh(|| _ = world.bulk_add_entity(movers(size))).checked(checksum_of::<Position>(&world))
}
