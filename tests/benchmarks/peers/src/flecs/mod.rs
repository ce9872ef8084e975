//! The workloads in flecs, through flecs_ecs.
//!
//! Its safety locks stay on, as they are by default: without them `get` crashes in 0.2.2.

mod relations;

use flecs_ecs::prelude::*;

use crate::checksum::{Checksum, Digest};
use crate::components::*;
use crate::game::Game;
use crate::sample::*;
use crate::workload::*;
use crate::{for_each_gauge, for_each_tag, heap};

pub fn run(workload: Workload) -> Vec<Sample> {
    let size = workload.size();
    match workload {
        Workload::Integrate { .. } => iterate::<(&mut Position, &Velocity)>(
            size,
            || with_rows(size).0,
            |(position, velocity)| integrate(&mut position.0, velocity.0),
            |table| {
                let mut positions = table.field_mut::<Position>(0);
                let velocities = table.field::<Velocity>(1);
                let rows = positions.as_mut_slice().iter_mut().zip(velocities.as_slice());
                rows.for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
            },
            checksum_of::<&Position>,
        ),
        Workload::Bounce => iterate::<(&mut Position, &mut Velocity)>(
            size,
            || with_rows(size).0,
            |(position, velocity)| bounce(&mut position.0, &mut velocity.0),
            |table| {
                let mut positions = table.field_mut::<Position>(0);
                let mut velocities = table.field_mut::<Velocity>(1);
                let rows = positions.as_mut_slice().iter_mut().zip(velocities.as_mut_slice());
                rows.for_each(|(position, velocity)| bounce(&mut position.0, &mut velocity.0));
            },
            checksum_of::<RowRef>,
        ),
        Workload::Double { tables, rows_each } => iterate::<&mut Charge>(
            size,
            || with_tables(tables, rows_each),
            |charge| charge.0 *= 2.0,
            |table| table.field_mut::<Charge>(0).as_mut_slice().iter_mut().for_each(|c| c.0 *= 2.0),
            checksum_of::<&Charge>,
        ),
        Workload::Invert => vec![invert_in_parallel(size)],
        Workload::SpawnBatch => vec![spawn_batch(size)],
        Workload::SpawnEach => vec![spawn_each(size)],
        Workload::SpawnDeferred => vec![spawn_deferred(size)],
        Workload::AddRemove(shape) => vec![add_remove(new_world(), size, shape)],
        Workload::AddRemoveSparse => vec![add_remove_sparse(size)],
        Workload::AddToAll => vec![add_to_all(size)],
        Workload::Get => vec![get(size)],
        Workload::Despawn => vec![despawn(size)],
        Workload::SmallSystems => vec![small_systems(size)],
        Workload::Memory => memory(size).into_iter().collect(),
        Workload::Game(Game::Exclusive(part)) => relations::exclusive(part, size),
        Workload::Game(Game::ManyToMany) => relations::many_to_many(size),
        // flecs detects changes to tables, not to entities.
        Workload::Changed => vec![],
        Workload::Game(_)
        | Workload::Snapshot { .. }
        | Workload::LoadRon
        | Workload::LoadNamedRon
        | Workload::SaveRon
        | Workload::LoadBinary
        | Workload::Instantiate => vec![],
    }
}

/// Registering a component is slow in flecs, and is set-up.
fn new_world() -> World {
    let world = World::new();
    world.component::<Transform>();
    world.component::<Position>();
    world.component::<Rotation>();
    world.component::<Velocity>();
    world.component::<Charge>();
    world
}

fn spawn_columns(world: &World, columns: &Columns) -> Vec<Entity> {
    let (transforms, positions, rotations, velocities) = columns;
    let mut batch = world.entity_bulk(transforms.len() as u32);
    batch.set(transforms).set(positions).set(rotations).set(velocities).build()
}

fn spawn_row(world: &World, (transform, position, rotation, velocity): Row) -> EntityView<'_> {
    world.entity().set(transform).set(position).set(rotation).set(velocity)
}

fn with_rows(count: usize) -> (World, Vec<Entity>) {
    let world = new_world();
    let entities = spawn_columns(&world, &rows(count).collect());
    (world, entities)
}

fn with_tables(tables: usize, rows_each: usize) -> World {
    let world = new_world();
    for (table, charge) in scattered_charges(tables, rows_each) {
        let entity = world.entity().set(Charge(charge));
        for_each_tag!(Tag of table => { entity.add(Tag::id()); });
    }
    world
}

fn checksum_of<Q: QueryTuple>(world: &World) -> Checksum
where
    for<'a> Q::TupleType<'a>: Digest,
{
    let mut checksum = Checksum::default();
    world.new_query::<Q>().each(|entity| checksum += Checksum::of([entity]));
    checksum
}

/// With a cached query: an entity at a time, and a table's slices at a time.
fn iterate<Q: QueryTuple>(
    size: usize,
    new_world: impl Fn() -> World,
    visit: impl Fn(Q::TupleType<'_>) + Copy,
    visit_slices: impl Fn(&TableIter<true, ()>),
    check: fn(&World) -> Checksum,
) -> Vec<Sample> {
    let sample = |pass: &dyn Fn(&Query<Q>)| {
        let world = new_world();
        let query = world.query::<Q>().set_cached().build();
        time_passes(size, || pass(&query)).checked(check(&world))
    };
    let each_table = |mut tables: TableIter<true, ()>| {
        while tables.next() {
            visit_slices(&tables);
        }
    };
    vec![sample(&|query| query.each(visit)), sample(&|query| query.run(each_table))]
}

fn invert_in_parallel(size: usize) -> Sample {
    let (world, _) = with_rows(size);
    world.set_threads(rayon::current_num_threads() as i32);
    world.system::<&mut Transform>().par_each(|transform| invert(&mut transform.0));
    warm(|| time(|| world.progress()).checked(checksum_of::<RowRef>(&world)))
}

fn spawn_batch(size: usize) -> Sample {
    let (world, columns) = (new_world(), rows(size).collect());
    time(|| spawn_columns(&world, &columns)).checked(checksum_of::<RowRef>(&world))
}

/// Each `set` would move the entity, so this makes it in its final table, as a batch of one.
fn spawn_each(size: usize) -> Sample {
    let (world, rows) = (new_world(), Vec::from_iter(rows(size)));
    time(|| {
        for &(transform, position, rotation, velocity) in &rows {
            let mut batch = world.entity_bulk(1);
            batch.set(&[transform]).set(&[position]).set(&[rotation]).set(&[velocity]).build();
        }
    })
    .checked(checksum_of::<RowRef>(&world))
}

fn spawn_deferred(size: usize) -> Sample {
    let (world, rows) = (new_world(), Vec::from_iter(rows(size)));
    warm(|| {
        world.delete_entities_with(Position::id());
        time(|| world.defer(|| rows.iter().for_each(|&row| _ = spawn_row(&world, row))))
            .checked(checksum_of::<RowRef>(&world))
    })
}

fn add_remove(mut world: World, size: usize, shape: Shape) -> Sample {
    let (first, second, third, fourth) = FOUR_GAUGES;
    let spawn = |row: Row| match shape {
        Shape::Narrow => world.entity().set(row.1).id(),
        Shape::Wide => spawn_row(&world, row).set(first).set(second).set(third).set(fourth).id(),
    };
    let entities: Vec<Entity> = rows(size).map(spawn).collect();
    time_there_and_back(
        &mut world,
        |world| entities.iter().for_each(|&e| _ = world.entity_from_id(e).set(Charge(1.0))),
        |world| entities.iter().for_each(|&e| _ = world.entity_from_id(e).remove(Charge::id())),
        |world| checksum_of_charges(world, &entities),
    )
}

fn checksum_of_charges(world: &World, entities: &[Entity]) -> Checksum {
    let values = |&entity| world.entity_from_id(entity).cloned::<(&Position, Option<&Charge>)>();
    Checksum::of(entities.iter().map(values))
}

fn add_remove_sparse(size: usize) -> Sample {
    let world = new_world();
    world.component::<Charge>().add_trait::<flecs::DontFragment>();
    add_remove(world, size, Shape::Narrow)
}

fn add_to_all(size: usize) -> Sample {
    let (world, entities) = with_rows(size);
    // From the last row, so that no other row has to fill the gap.
    time(|| entities.iter().rev().for_each(|&e| _ = world.entity_from_id(e).set(Charge(0.0))))
        .checked(checksum_of_charges(&world, &entities))
}

fn get(size: usize) -> Sample {
    let (world, entities) = with_rows(size);
    let entities = shuffled(entities);
    let x_of = |&entity| world.entity_from_id(entity).get::<&Position>(|position| position.0.x);
    time_passes(size, || entities.iter().map(x_of).fold(0, tally)).checked_by_tally()
}

fn despawn(size: usize) -> Sample {
    let (mut world, entities) = with_rows(size);
    time_halves(
        &mut world,
        &shuffled(entities),
        |world, half| half.iter().for_each(|&entity| world.entity_from_id(entity).destruct()),
        |world| checksum_of::<RowRef>(world),
    )
}

fn small_systems(size: usize) -> Sample {
    let world = new_world();
    for_each_gauge!(Gauge => {
        let gauges = [Gauge::from(0.0); ENTITIES_PER_GAUGE];
        world.entity_bulk(gauges.len() as u32).set(&gauges).build();
        for _ in 0..SYSTEMS_PER_GAUGE {
            world.system::<&mut Gauge>().each(|gauge| gauge.0 += 1.0);
        }
    });
    let frames = time_passes(size, || world.progress());
    let mut checksum = Checksum::default();
    for_each_gauge!(Gauge => { checksum += checksum_of::<&Gauge>(&world) });
    frames.checked(checksum)
}

fn memory(size: usize) -> Option<Sample> {
    let world = new_world();
    let (positions, velocities): (Vec<_>, Vec<_>) = movers(size).collect();
    let spawn = || drop(world.entity_bulk(size as u32).set(&positions).set(&velocities).build());
    Some(heap::weigh_malloc(spawn)?.checked(checksum_of::<&Position>(&world)))
}
