//! What every library is asked to do, and the data and arithmetic that they all share.

use std::array;

use glam::{Mat4, Vec3};

use crate::game::Game;

/// A job that each library does in its own way, with the same result.
///
/// A *row* is a `Transform` of 64 bytes, and a `Position`, a `Rotation` and a `Velocity` of 12 each.
#[derive(Clone, Copy)]
pub enum Workload {
    /// Something that games do. Vixen, hecs, bevy and sky run these, and flecs the relations.
    Game(Game),
    /// [`integrate`] every row.
    Integrate { rows: usize },
    /// [`bounce`] every row.
    Bounce,
    /// Double a `Charge` on entities that tags spread over many tables.
    Double { tables: usize, rows_each: usize },
    /// [`invert`] every row, on all cores.
    Invert,
    /// Spawn rows in an empty world, all at once, from data that is ready.
    SpawnBatch,
    /// The same, with a call for each row and nothing reserved.
    SpawnEach,
    /// The same, through a command buffer that has been used before, in a world that has room.
    SpawnDeferred,
    /// Add a `Charge` to each of a list of entities, then remove it from each.
    AddRemove(Shape),
    /// The same with a `Stunned`, which is kept outside the tables.
    AddRemoveSparse,
    /// Add a zeroed `Charge` to every row.
    AddToAll,
    /// Read each row's `Position` by its handle, in a shuffled order.
    Get,
    /// Despawn every row, in a shuffled order.
    Despawn,
    /// Copy a world of rows, not for the first time. Only hecs can gain by giving them new handles.
    Snapshot { keeps_handles: bool },
    /// Run [`SYSTEMS_PER_GAUGE`] systems for each gauge type, over [`ENTITIES_PER_GAUGE`] entities.
    SmallSystems,
    /// Find the hundredth of the rows whose `Health` has changed since the last look.
    Changed,
    /// From RON text to live rows.
    LoadRon,
    /// The same, for entities of four vectors that are structs with named fields.
    LoadNamedRon,
    /// From live rows to RON text.
    SaveRon,
    /// From bytes to live rows.
    LoadBinary,
    /// Spawn trees of five, in a world that has room. Each has a row at its top, in a `Position` of
    /// its own, and under that four [`parts`](crate::components::parts). Vixen has a prefab of one.
    Instantiate,
    /// The bytes held by a world of entities that have a `Position` and a `Velocity`.
    Memory,
}

/// What an entity holds before a component is added to it.
#[derive(Clone, Copy)]
pub enum Shape {
    /// A `Position`.
    Narrow,
    /// A row and four gauges: eight components.
    Wide,
}

pub const SYSTEMS_PER_GAUGE: usize = 5;
pub const ENTITIES_PER_GAUGE: usize = 100;
pub const GAUGE_TYPES: usize = 10;

impl Workload {
    /// How many entities share the cost; for [`SmallSystems`](Self::SmallSystems), how many systems.
    pub fn size(self) -> usize {
        match self {
            Self::Game(game) => game.size(),
            Self::Integrate { rows } => rows,
            Self::Double { tables, rows_each } => tables * rows_each,
            Self::SmallSystems => GAUGE_TYPES * SYSTEMS_PER_GAUGE,
            Self::Invert => 1_000,
            Self::Bounce | Self::AddRemove(_) | Self::AddRemoveSparse => 10_000,
            Self::SpawnBatch | Self::SpawnEach | Self::SpawnDeferred => 10_000,
            Self::LoadRon | Self::LoadNamedRon | Self::SaveRon | Self::LoadBinary => 10_000,
            Self::Instantiate => 10_000,
            Self::AddToAll | Self::Get | Self::Despawn | Self::Snapshot { .. } | Self::Changed => {
                100_000
            }
            Self::Memory => 1_000_000,
        }
    }
}

pub const TIME_STEP: f32 = 1.0 / 60.0;
/// What a changed `Health` loses.
pub const WOUND: f32 = 1.1;

#[inline(always)]
pub fn integrate(position: &mut Vec3, velocity: Vec3) {
    *position += velocity * TIME_STEP;
}

/// Treats each axis differently, and branches.
#[inline(always)]
pub fn bounce(position: &mut Vec3, velocity: &mut Vec3) {
    velocity.y -= 9.81 * TIME_STEP;
    integrate(position, *velocity);
    if position.y < 0.0 {
        position.y = -position.y;
        velocity.y *= -0.8;
    }
}

/// Never inlined, so that every library runs the very same code and only its threading differs.
#[inline(never)]
pub fn invert(transform: &mut Mat4) {
    *transform = (0..100).fold(*transform, |matrix, _| matrix.inverse());
}

/// Adds a value to a total that no order of visits changes, and that costs next to nothing.
#[inline(always)]
pub fn tally(total: u32, value: f32) -> u32 {
    total.wrapping_add(value.to_bits())
}

/// Floats from 0 to 100 that use all their digits, as a game's would.
pub fn floats<const N: usize>(index: usize, stream: u64) -> [f32; N] {
    array::from_fn(|lane| {
        let bits = scramble((stream << 48) + (index * N + lane) as u64) >> 40;
        bits as f32 * (100.0 / (1 << 24) as f32)
    })
}

/// A matrix whose diagonal dominates, so that it has an inverse.
pub fn matrix(index: usize) -> [f32; 16] {
    (Mat4::from_cols_array(&floats(index, 0)) + Mat4::IDENTITY * 400.0).to_cols_array()
}

/// The table that an entity is in, and a charge so small that doubling keeps it finite.
pub fn scattered_charges(tables: usize, rows_each: usize) -> impl Iterator<Item = (usize, f32)> {
    (0..tables * rows_each).map(move |index| (index / rows_each, (index + 1) as f32 * 1e-20))
}

/// The same order for every list of one length.
pub fn shuffled<T>(mut items: Vec<T>) -> Vec<T> {
    for last in 1..items.len() {
        items.swap(last, scramble(last as u64) as usize % (last + 1));
    }
    items
}

/// A hundredth of the items, from all over the list.
pub fn one_percent<T>(items: Vec<T>) -> Vec<T> {
    let count = items.len() / 100;
    shuffled(items).into_iter().take(count).collect()
}

/// SplitMix64's mixing function.
pub(crate) fn scramble(seed: u64) -> u64 {
    let bits = seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}
