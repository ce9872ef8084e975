//! The comparison's tables, and their rows.

use peers::Workload::{self, *};
use peers::frames::Frame;
use peers::game::Borrow;
use peers::game::Game::{self, *};
use peers::game::Loop::{For, ForEach};
use peers::game::relations::Part;
use peers::workload::Shape;

use crate::library::Library::{self, Bevy, Flecs, Hecs, Sky, Vixen};
use crate::options::Named;

pub struct Table {
    pub title: &'static str,
    pub libraries: &'static [Library],
    pub cases: &'static [Case],
}

pub struct Case {
    pub key: &'static str,
    pub name: &'static str,
    pub workload: Workload,
}

impl Named for Case {
    fn name(&self) -> &str {
        self.name
    }

    fn key(&self) -> Option<&str> {
        Some(self.key)
    }
}

pub const TABLES: [Table; 4] = [
    Table {
        title: "Whole frames, ns per frame",
        libraries: &[Vixen, Hecs, Bevy, Sky],
        cases: FRAMES,
    },
    Table { title: "What games do", libraries: &[Vixen, Hecs, Bevy, Sky], cases: GAMES },
    Table { title: "Relations, ns per edge", libraries: &[Vixen, Bevy, Flecs], cases: RELATIONS },
    Table { title: "Micro-benchmarks", libraries: &Library::ALL, cases: MICRO },
];

pub fn all() -> impl Iterator<Item = &'static Case> {
    TABLES.iter().flat_map(|table| table.cases)
}

const fn case(key: &'static str, name: &'static str, workload: Workload) -> Case {
    Case { key, name, workload }
}

const fn game(key: &'static str, name: &'static str, game: Game) -> Case {
    case(key, name, Workload::Game(game))
}

#[rustfmt::skip]
const FRAMES: &[Case] = &[
    game("battle", "Battle", Game::Frame(Frame::Battle)),
    game("bullets", "Bullet hell", Game::Frame(Frame::Bullets)),
    game("army", "Army", Game::Frame(Frame::Army)),
    game("colony", "Colony", Game::Frame(Frame::Colony)),
    game("rollback", "Rollback, while all move", Game::Frame(Frame::Rollback { one_in: 1 })),
    game("rollback-quarter", "Rollback, while a quarter move", Game::Frame(Frame::Rollback { one_in: 4 })),
];

#[rustfmt::skip]
const GAMES: &[Case] = &[
    game("move-for", "Iterate p += v * dt, by `for`", Move),
    case("move-each", "Iterate p += v * dt, by `for_each`", Integrate { rows: 10_000 }),
    game("option-for", "Iterate with `Option<&T>`, by `for`", MoveWithOption(For)),
    game("option-each", "Iterate with `Option<&T>`, by `for_each`", MoveWithOption(ForEach)),
    game("empty-for", "Iterate 500 tables, mostly empty, by `for`", MoveInFewTables(For)),
    game("empty-each", "Iterate 500 tables, mostly empty, by `for_each`", MoveInFewTables(ForEach)),
    game("sum", "Add up by `.iter().map().sum()`", Sum),
    game("tracked-for", "Write a tracked type by `&mut`, by `for`", WriteTracked(Borrow::Reference, For)),
    game("tracked-each", "Write a tracked type by `&mut`, by `for_each`", WriteTracked(Borrow::Reference, ForEach)),
    game("mut-for", "Write a tracked type by `Mut`, by `for`", WriteTracked(Borrow::Mut, For)),
    game("mut-each", "Write a tracked type by `Mut`, by `for_each`", WriteTracked(Borrow::Mut, ForEach)),
    game("get-for", "Call `query.get` inside `for`", Lookup(For)),
    game("get-each", "Call `query.get` inside `for_each`", Lookup(ForEach)),
    game("get-tracked", "Call `query.get` inside `for`, of a tracked type", LookupTracked),
    game("sparse-for", "Iterate a sparse term that half hold, by `for`", MoveWithSparse(For)),
    game("sparse-each", "Iterate a sparse term that half hold, by `for_each`", MoveWithSparse(ForEach)),
    game("spawn-hook", "Spawn, with one hook", SpawnHooked),
    game("despawn-hook", "Despawn, with one hook", DespawnHooked),
    game("tree-walk", "Transforms down 10k nodes, by `propagate`, while peers walk", Propagate),
    game("tree-dirty", "Transforms down 10k nodes, by `mark_dirty`, while peers walk", PropagateByHook),
    game("clone", "Clone an entity", Game::Clone),
    game("scene", "Spawn a scene of five, while bevy spawns by hand", SpawnScene),
    case("prefab", "Instantiate a prefab of five, while bevy spawns by hand", Instantiate),
    game("despawn-sparse", "Despawn, with 30 sparse types in the world", DespawnBesideSparse),
    game("remove-absent", "Remove an absent component", RemoveAbsent),
    game("checksum", "Take a checksum, while peers hash by hand", Hash),
    game("changed-none", "Look for a change where there is none, by `for`", NothingChanged),
    game("single-fails", "Call `single` on an empty query (ns per call)", MissingSingle),
    game("events", "Send and read 10k events (ns per event)", Events),
    game("conditions", "Skip 50 systems behind conditions (ns per system)", SkippedSystems),
];

#[rustfmt::skip]
const RELATIONS: &[Case] = &[
    game("edges", "Relate, look up both ways and despawn", Exclusive(Part::All)),
    game("edges-relate", "Relate 10k sources to 1k targets", Exclusive(Part::Relate)),
    game("edges-look", "Look up 10k edges both ways", Exclusive(Part::LookUp)),
    game("edges-despawn", "Despawn the 1k targets of 10k edges", Exclusive(Part::Despawn)),
    game("edges-many", "Relate, look up and despawn, many to many, with values", ManyToMany),
];

#[rustfmt::skip]
const MICRO: &[Case] = &[
    case("move-1m", "Iterate p += v * dt, 1M rows", Integrate { rows: 1_000_000 }),
    case("branch", "Iterate with a branch, 10k rows", Bounce),
    case("tables-26", "Iterate 26 tables of 20", Double { tables: 26, rows_each: 20 }),
    case("tables-1000", "Iterate 1,000 tables of 10", Double { tables: 1_000, rows_each: 10 }),
    case("invert", "Invert 100 matrices each, 1k, all cores", Invert),
    case("spawn-batch", "Spawn 10k rows, as a batch", SpawnBatch),
    case("spawn-each", "Spawn 10k rows, one by one", SpawnEach),
    case("spawn-commands", "Spawn 10k rows, through commands", SpawnDeferred),
    case("add-narrow", "Add then remove, 10k of one component", AddRemove(Shape::Narrow)),
    case("add-wide", "Add then remove, 10k of eight components", AddRemove(Shape::Wide)),
    case("add-sparse", "Add then remove, 10k, sparse", AddRemoveSparse),
    case("add-all", "Add a zeroed component to all 100k rows", AddToAll),
    case("get-shuffled", "Get by handle, shuffled, 100k", Get),
    case("despawn-shuffled", "Despawn, shuffled, 100k", Despawn),
    case("snapshot-handles", "Snapshot 100k rows", Snapshot { keeps_handles: true }),
    case("snapshot-values", "Snapshot 100k rows, while hecs drops the handles", Snapshot { keeps_handles: false }),
    case("systems", "Run 50 small systems (ns per system)", SmallSystems),
    case("changed", "Changed query, 1% of 100k rows", Changed),
    case("load-tuples", "Load RON, 10k rows of tuples", LoadRon),
    case("load-named", "Load RON, 10k rows of named fields", LoadNamedRon),
    case("save", "Save RON, 10k rows", SaveRon),
    case("load-binary", "Load binary, 10k rows", LoadBinary),
    case("memory", "Memory, 1M of 24 B (bytes per entity)", Memory),
];
