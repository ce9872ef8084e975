//! The rows of the table, and what Vixen aims for in each.

use peers::Workload::{self, *};
use peers::workload::Shape;

use crate::comparison::Library::{self, Bevy, Hecs, Shipyard};
use Target::*;

pub struct Case {
    pub name: &'static str,
    pub workload: Workload,
    /// What the other libraries do, which is nearly always the same.
    pub workload_of_peers: Workload,
    pub targets: &'static [Target],
}

pub enum Target {
    /// The fastest of these peers takes at least this many times as long as Vixen.
    Lead(&'static [Library], f64),
    /// Vixen's own cost is no more than this.
    AtMost(f64),
}

const fn case(name: &'static str, workload: Workload, targets: &'static [Target]) -> Case {
    Case { name, workload, workload_of_peers: workload, targets }
}

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    case("Iterate p += v * dt, 10k rows", Integrate { rows: 10_000 }, &[Lead(&[Hecs, Bevy], 3.0)]),
    case("Iterate p += v * dt, 1M rows", Integrate { rows: 1_000_000 }, &[Lead(&[Bevy], 1.6)]),
    case("Iterate with a branch, 10k rows", Bounce, &[Lead(&[Hecs], 1.25)]),
    case("Iterate 26 tables of 20", Double { tables: 26, rows_each: 20 }, &[Lead(&[Hecs], 1.0)]),
    case("Iterate 1,000 tables of 10", Double { tables: 1_000, rows_each: 10 }, &[Lead(&[Hecs], 1.3)]),
    case("Invert 100 matrices each, 1k, all cores", Invert, &[Lead(&Library::PEERS, 0.95)]),
    case("Spawn 10k rows, as a batch", SpawnBatch, &[Lead(&[Hecs], 1.3)]),
    case("Spawn 10k rows, one by one", SpawnEach, &[Lead(&[Shipyard], 2.0)]),
    case("Spawn 10k rows, through commands", SpawnDeferred, &[Lead(&[Bevy], 2.0)]),
    case("Add then remove, 10k of one component", AddRemove(Shape::Narrow), &[Lead(&[Hecs], 2.0)]),
    case("Add then remove, 10k of eight components", AddRemove(Shape::Wide), &[Lead(&[Bevy], 2.5)]),
    case("Add then remove, 10k, sparse", AddRemoveSparse, &[Lead(&[Shipyard], 1.0)]),
    case("Add a zeroed component to all 100k rows", AddToAll, &[Lead(&[Shipyard], 5.0)]),
    case("Get by handle, shuffled, 100k", Get, &[Lead(&[Hecs], 1.0)]),
    case("Despawn, shuffled, 100k", Despawn, &[Lead(&[Hecs], 1.2)]),
    case("Snapshot 100k rows", Snapshot { keeps_handles: true }, &[Lead(&[Hecs], 1.8)]),
    case("Snapshot 100k rows, while hecs drops the handles", Snapshot { keeps_handles: false }, &[]),
    case("Frame of 50 small systems (ns per system)", Frame, &[Lead(&[Bevy], 2.0)]),
    case("Changed query, 1% of 100k rows", Changed, &[Lead(&[Bevy], 1.0)]),
    case("Load RON, 10k rows of tuples", LoadRon, &[Lead(&[Hecs], 0.8)]),
    case("Load RON, 10k rows of named fields", LoadNamedRon, &[Lead(&[Hecs], 0.8)]),
    case("Save RON, 10k rows", SaveRon, &[Lead(&[Bevy], 3.0), Lead(&[Hecs], 1.0)]),
    Case {
        workload_of_peers: LoadRon,
        ..case("Load binary, 10k rows, while peers load RON", LoadBinary, &[Lead(&[Hecs], 100.0)])
    },
    case("Load binary, 10k rows", LoadBinary, &[]),
    case("Instantiate 2k trees of five, while bevy spawns by hand", Instantiate, &[Lead(&[Bevy], 2.0)]),
    case("Memory, 1M of 24 B (bytes per entity)", Memory, &[AtMost(44.0)]),
];
