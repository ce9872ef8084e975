//! The workloads that games run, and the data and arithmetic that every library shares in them.

pub mod relations;
pub mod tree;

use std::hash::{Hash, Hasher};

use bytemuck::bytes_of;
use glam::Vec3;
use rustc_hash::FxHasher;

use crate::components::RowRef;
use crate::frames::Frame;
use crate::workload::integrate;

/// A job from a game, written as the library's users would write it.
#[derive(Clone, Copy)]
pub enum Game {
    Frame(Frame),
    /// [`integrate`] every row, by `for`. `Workload::Integrate` is the same by `for_each`.
    Move,
    /// [`boost`] every row by its `Charge`, which every other row has.
    MoveWithOption(Loop),
    /// [`boost`] the rows that have a `Stunned`, which is sparse, and which every other row has.
    MoveWithSparse(Loop),
    /// [`integrate`] the entities that [`occupied_table`] puts in a few of [`TABLES`] tables.
    MoveInFewTables(Loop),
    /// Add up every `Score`, through iterator adapters.
    Sum,
    /// Wound every `Health`, which keeps change ticks.
    WriteTracked(Borrow, Loop),
    /// Read the `Charge` of each entity's `Target`. The targets are shuffled.
    Lookup(Loop),
    /// The same by `for`, of a `Health`.
    LookupTracked,
    /// Spawn rows one by one, while a hook on `Position` counts them.
    SpawnHooked,
    /// Despawn rows, while a hook on `Position` counts them.
    DespawnHooked,
    /// Despawn rows, in a world where a bystander holds 30 sparse types.
    DespawnBesideSparse,
    /// Work out each `Global` of the [`tree`], by a walk from its root.
    Propagate,
    /// The same, which Vixen does by `mark_dirty` and a hook. The peers still walk.
    PropagateByHook,
    /// Clone each row, without naming its components.
    Clone,
    /// As `Workload::Instantiate`, but Vixen spawns each tree as a scene, under a root of its own.
    SpawnScene,
    /// Try to remove a `Charge` from rows that have none.
    RemoveAbsent,
    /// Hash every row and its handle, as a game does to find a desync.
    Hash,
    /// Send numbers as events in one system, and add them up in another.
    Events,
    /// Run a schedule whose systems each stand behind a condition that is false.
    SkippedSystems,
    /// Look for a changed `Health` by `for`, where there is none.
    NothingChanged,
    /// Ask for the one entity of a query that has none, again and again.
    MissingSingle,
    /// Relate, look up both ways and despawn, through an [exclusive](relations::exclusive) relation.
    Exclusive(relations::Part),
    /// All the same steps, through a relation that is [many to many](relations::many_to_many).
    ManyToMany,
}

/// How a query is walked. A row compares only loops of one style.
#[derive(Clone, Copy)]
pub enum Loop {
    For,
    /// The library drives the loop: `for_each`, or its slices where it has them.
    ForEach,
}

/// How Vixen fetches a tracked component. bevy's `&mut T` is always a `Mut<T>`.
#[derive(Clone, Copy)]
pub enum Borrow {
    Reference,
    Mut,
}

impl Game {
    /// How many entities or edges share the cost. A frame's is not shared.
    pub fn size(self) -> usize {
        match self {
            Self::Frame(_) => 1,
            Self::SkippedSystems => 50,
            Self::MoveInFewTables(_) => 1_000,
            _ => 10_000,
        }
    }
}

pub const TABLES: usize = 500;

/// Spreads entities over one table in 25.
pub fn occupied_table(index: usize) -> usize {
    index * 25 % TABLES
}

#[inline(always)]
pub fn boost(position: &mut Vec3, velocity: Vec3, factor: Option<f32>) {
    integrate(position, factor.map_or(velocity, |factor| velocity * factor));
}

/// A quick hash, for the libraries that have none of their own.
#[inline]
pub fn hash_row(handle: impl Hash, (transform, position, rotation, velocity): RowRef) -> u64 {
    let mut hasher = FxHasher::default();
    handle.hash(&mut hasher);
    hasher.write(bytes_of(transform));
    hasher.write(bytes_of(position));
    hasher.write(bytes_of(rotation));
    hasher.write(bytes_of(velocity));
    hasher.finish()
}
