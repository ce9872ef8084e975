//! Writing a bundle's values, for a spawn or an insert.

use std::slice;

use super::bundle::{Locate, Place};
use super::sparse::SparseSets;
use super::transition::Spot;
use super::{Bundle, Rows, Sight, Tick};
use crate::component::Component;
use crate::entity::Entity;

/// Puts a bundle into an entity's row and into the sparse sets.
pub(super) struct Writer<'a> {
    pub(super) rows: &'a Rows,
    pub(super) row: usize,
    pub(super) spots: slice::Iter<'a, Spot>,
    pub(super) sparse: &'a mut SparseSets,
    pub(super) entity: Entity,
    pub(super) tick: Tick,
    /// Spares a spawn the tests for old values.
    pub(super) is_new: bool,
}

impl Writer<'_> {
    /// Returns the values that were overwritten.
    ///
    /// # Safety
    /// `spots` are those of an attaching transition of `B` that leads to `rows`. `row` is, or is about
    /// to be, that of the live `entity`. It is below the capacity and the caller's alone, and
    /// holds values in the columns of the transition's source.
    // As a call, it would take the bundle through memory once more.
    #[inline(always)]
    pub(super) unsafe fn write<B: Bundle>(mut self, bundle: B) -> B::BundlePieces {
        let places = B::places(&mut self);
        // SAFETY: the caller's promise. A bundle's types are distinct, so finding one place did
        // not move another. Nothing unwinds in between: the types are known already, and a sparse
        // set that cannot grow aborts.
        unsafe { bundle.write(places, 0) }
    }
}

impl Locate for Writer<'_> {
    // Always inlined, with `places` above it and `SparseSets::of` below, or each sparse component
    // costs a call.
    #[inline(always)]
    fn locate<T: Component>(&mut self) -> Place<T> {
        if const { T::DESCRIPTOR.role.is_sparse() } {
            let set = self.sparse.of::<T>(self.entity);
            // SAFETY: the set is that of `T`, and its rows are the writer's alone. A new row has
            // room, and `Writer::write` fills its value next.
            return unsafe {
                if let Some(row) = set.row(self.entity, Sight::All) {
                    return stamped_place(&set.rows, 0, row, true, self.tick);
                }
                set.make_room(self.entity);
                let place = stamped_place(&set.rows, 0, set.rows.len(), false, self.tick);
                set.push(self.entity);
                place
            };
        }
        let spot = self.spots.next().expect("the transition has a spot for each component");
        let is_occupied = !self.is_new && spot.is_in_source;
        // SAFETY: the spot is the column of `T`, and the row is the writer's alone.
        unsafe { stamped_place(self.rows, spot.column.into(), self.row, is_occupied, self.tick) }
    }
}

/// The place of a value that is about to be written. Its ticks are filled here.
///
/// # Safety
/// `column` is that of `T`, and `row` is below the capacity and the caller's alone.
#[inline]
unsafe fn stamped_place<T: Component>(
    rows: &Rows,
    column: usize,
    row: usize,
    is_occupied: bool,
    tick: Tick,
) -> Place<T> {
    // SAFETY: the caller's promise, and ticks follow the column if `T` is tracked.
    unsafe {
        if T::DESCRIPTOR.tracked {
            if !is_occupied {
                rows.column(column + 1).at::<Tick>(row).write(tick);
            }
            rows.stamp_changed(column, row, tick);
        }
        Place { value: rows.column(column).at(row), is_occupied }
    }
}
