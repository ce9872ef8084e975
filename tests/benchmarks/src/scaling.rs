//! How Vixen's cost for each entity grows with the entities, and with the tables.

use peers::Sample;
use peers::sample::time;
use peers::workload::shuffled;
use vixen_ecs::prelude::*;

use crate::Result;
use crate::markdown::{self, figure, times, with_commas};
use crate::method::Method;
use crate::options::Options;
use crate::vixen::components::*;
use crate::vixen::{self, checksum_of};

const ENTITY_COUNTS: [usize; 4] = [10_000, 100_000, 1_000_000, 10_000_000];
const TABLE_COUNTS: [usize; 4] = [10, 100, 1_000, 10_000];
const ENTITIES_OVER_TABLES: usize = 100_000;

/// Each is given a world of movers, and their handles in the order of their spawning.
type Operation = fn(World, Vec<Entity>) -> Sample;

const OPERATIONS: [(&str, Operation); 5] = [
    ("Spawn as many again, one by one", spawn_as_many),
    ("Query p += v * dt", |world, entities| vixen::integrate_rows(world, entities.len())),
    ("Add then remove", |world, entities| vixen::add_remove(world, &entities, Charge(1.0))),
    ("Despawn, in order", |world, entities| vixen::despawn(world, &entities)),
    ("Despawn, shuffled", |world, entities| vixen::despawn(world, &shuffled(entities))),
];

fn spawn_as_many(mut world: World, entities: Vec<Entity>) -> Sample {
    let movers: Vec<_> = movers(entities.len()).collect();
    time(|| movers.iter().for_each(|&mover| _ = world.spawn(mover)))
        .checked(checksum_of::<Position>(&world))
}

#[derive(Clone, Copy)]
struct Population {
    entities: usize,
    tables: usize,
}

impl Population {
    fn cost_for_each_entity(self, operation: Operation) -> f64 {
        let mut world = World::new();
        let entities = world.spawn_batch(movers(self.entities));
        for (table, members) in entities.chunks(self.entities / self.tables).enumerate() {
            members.iter().for_each(|&entity| vixen::move_to_table(&mut world, entity, table));
        }
        operation(world, entities).cost / self.entities as f64
    }
}

pub fn print(options: &Options) -> Result<()> {
    let operations = options.filter.choose(&OPERATIONS)?;
    print_growth(
        options.method,
        "Entities, in one table",
        ENTITY_COUNTS,
        &operations,
        |entities| Population { entities, tables: 1 },
    );
    println!();
    let title = format!("Tables, of {} entities in all", with_commas(ENTITIES_OVER_TABLES));
    print_growth(options.method, &title, TABLE_COUNTS, &operations, |tables| Population {
        entities: ENTITIES_OVER_TABLES,
        tables,
    });
    println!("\nFigures are nanoseconds per entity. Growth is the last over the first.");
    Ok(())
}

fn print_growth(
    method: Method,
    title: &str,
    counts: [usize; 4],
    operations: &[&(&str, Operation)],
    population: impl Fn(usize) -> Population,
) {
    markdown::print_header(title, counts.map(with_commas).into_iter().chain(["Growth".into()]));
    for &&(name, operation) in operations {
        let costs = method.vary(counts, |&count| population(count).cost_for_each_entity(operation));
        let [first, .., last] = costs;
        markdown::print_row(name, costs.map(figure).into_iter().chain([times(last / first)]));
    }
}
