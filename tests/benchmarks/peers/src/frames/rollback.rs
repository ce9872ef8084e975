//! A frame of a game with rollback. It restores the oldest of its snapshots, and then [`STEPS`]
//! times moves what has a `Velocity`, takes a snapshot and takes a checksum.
//!
//! The peers have neither call, so they do the least that a game could by hand: they copy each
//! column into a `Vec` and back in place, and hash each row with FxHash.

use std::hash::{Hash, Hasher};

use bytemuck::bytes_of;
use rustc_hash::FxHasher;

use crate::components::*;

pub const ENTITIES: usize = 2_000;
pub const STEPS: usize = 8;

/// Some rows that lie side by side.
pub type Slices<'a> = (&'a [Transform], &'a [Position], &'a [Rotation], Option<&'a [Velocity]>);
pub type SlicesMut<'a> =
    (&'a mut [Transform], &'a mut [Position], &'a mut [Rotation], Option<&'a mut [Velocity]>);

/// A peer's snapshot.
pub struct Saved<Handle> {
    handles: Vec<Handle>,
    columns: Columns,
}

/// How many rows have been restored, and how many velocities.
#[derive(Default)]
pub struct Progress {
    rows: usize,
    velocities: usize,
}

impl<Handle: Copy + PartialEq> Saved<Handle> {
    pub fn ring() -> [Self; STEPS] {
        std::array::from_fn(|_| Self { handles: Vec::new(), columns: Columns::default() })
    }

    pub fn clear(&mut self) {
        self.handles.clear();
        self.columns.0.clear();
        self.columns.1.clear();
        self.columns.2.clear();
        self.columns.3.clear();
    }

    #[inline]
    pub fn push(&mut self, handles: &[Handle], slices: Slices<'_>) {
        self.handles.extend_from_slice(handles);
        self.columns.0.extend_from_slice(slices.0);
        self.columns.1.extend_from_slice(slices.1);
        self.columns.2.extend_from_slice(slices.2);
        self.columns.3.extend_from_slice(slices.3.unwrap_or_default());
    }

    #[inline]
    pub fn restore(&self, progress: &mut Progress, handles: &[Handle], slices: SlicesMut<'_>) {
        let rows = progress.rows..progress.rows + handles.len();
        assert!(self.handles[rows.clone()] == *handles, "the entities are still the same");
        slices.0.copy_from_slice(&self.columns.0[rows.clone()]);
        slices.1.copy_from_slice(&self.columns.1[rows.clone()]);
        slices.2.copy_from_slice(&self.columns.2[rows.clone()]);
        progress.rows = rows.end;
        if let Some(velocities) = slices.3 {
            velocities.copy_from_slice(&self.columns.3[progress.velocities..][..handles.len()]);
            progress.velocities += handles.len();
        }
    }
}

#[inline]
pub fn hash_rows(
    handles: &[impl Hash],
    (transforms, positions, rotations, velocities): Slices<'_>,
) -> u64 {
    let mut total = 0_u64;
    let rows = handles.iter().zip(transforms).zip(positions).zip(rotations);
    for (row, (((handle, transform), position), rotation)) in rows.enumerate() {
        let mut hasher = FxHasher::default();
        handle.hash(&mut hasher);
        hasher.write(bytes_of(transform));
        hasher.write(bytes_of(position));
        hasher.write(bytes_of(rotation));
        if let Some(velocities) = velocities {
            hasher.write(bytes_of(&velocities[row]));
        }
        total = total.wrapping_add(hasher.finish());
    }
    total
}
