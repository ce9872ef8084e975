//! Columns of equal length, and the entity of each row.
//!
//! Tables, sparse sets, isotopes and relations all keep their values in `Rows`.

mod copying;

use std::ops::Range;
use std::{mem, ptr, slice};

use super::ComponentType;
use super::column::{Column, Element};
use crate::component::{IsCopy, Stored};
use crate::entity::Entity;
use crate::unwind::FirstPanic;

/// Counts runs of systems. At a billion a second, 64 bits last centuries, so it never wraps.
pub type Tick = u64;

/// Later than 0, which stands for "never".
pub(super) const FIRST_TICK: Tick = super::TICK_STEP;

static TICK: Element = Element::of::<Tick>(Some(IsCopy::EVIDENCE));

/// In a list of moves: the column has no counterpart in the target.
pub(super) const NOWHERE: u16 = u16::MAX;

/// What becomes of the values that a move leaves behind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leftovers {
    Drop,
    /// There are none, or the caller has read them out.
    Forget,
}

/// A tracked component's column is followed by two of ticks, added and changed. They move like
/// any column, so an untracked component pays nothing for them.
pub struct Rows {
    entities: Vec<Entity>,
    /// Every column has room for this many rows.
    capacity: usize,
    columns: Box<[Column]>,
    needs_drop: bool,
}

impl Rows {
    pub(super) fn new(types: &[&'static ComponentType]) -> Self {
        let elements = types
            .iter()
            .flat_map(|&ty| [&ty.element, &TICK, &TICK].into_iter().take(Self::width(ty)));
        Self::from_columns(elements.map(Column::new).collect())
    }

    fn from_columns(columns: Box<[Column]>) -> Self {
        let needs_drop = columns.iter().any(Column::needs_drop);
        Self { entities: Vec::new(), capacity: 0, columns, needs_drop }
    }

    /// How many columns a component of this type takes.
    pub(super) fn width(ty: &ComponentType) -> usize {
        if ty.tracked { 3 } else { 1 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entities.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entities.is_empty()
    }

    #[inline]
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    #[inline]
    pub fn column(&self, index: usize) -> &Column {
        &self.columns[index]
    }

    #[inline]
    pub(super) fn columns(&self) -> &[Column] {
        &self.columns
    }

    #[inline]
    pub(super) fn spare_room(&self) -> usize {
        self.capacity - self.len()
    }

    #[inline]
    pub(super) fn reserve(&mut self, additional: usize) {
        if additional > self.spare_room() {
            self.grow(additional);
        }
    }

    #[cold]
    fn grow(&mut self, additional: usize) {
        let capacity = self.len().saturating_add(additional).max(self.capacity * 2).max(4);
        self.entities.reserve_exact(capacity - self.len());
        self.columns.iter_mut().for_each(|column| column.grow_to(capacity));
        self.capacity = capacity;
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.capacity = self.len();
        self.entities.shrink_to_fit();
        self.columns.iter_mut().for_each(|column| column.shrink_to(self.capacity));
    }

    /// Adds a row and returns it.
    ///
    /// # Safety
    /// There is room for it. Every column of it is filled already, or is before anything can
    /// panic or read it.
    #[inline]
    pub(super) unsafe fn push(&mut self, entity: Entity) -> usize {
        let row = self.len();
        // SAFETY: `entities` has room for `capacity` rows, which is more than the length.
        unsafe { std::hint::assert_unchecked(row < self.entities.capacity()) };
        self.entities.push(entity);
        row
    }

    /// Makes the next spare rows those of `entities`.
    ///
    /// # Safety
    /// There is room for them, and every column of them is filled.
    pub(super) unsafe fn adopt(&mut self, entities: &[Entity]) {
        self.entities.extend_from_slice(entities);
    }

    #[inline]
    pub(super) fn extend_zeroed(&mut self, entities: &[Entity], tick: Tick) {
        self.reserve(entities.len());
        let new = self.len()..self.len() + entities.len();
        // SAFETY: the rows are spare and within the capacity, and this fills every column.
        unsafe {
            (0..self.columns.len()).for_each(|column| self.reset(column, new.clone(), tick));
            self.adopt(entities);
        }
    }

    /// Makes `rows` of a column new: zero, which every stored type allows, or `tick` for ticks.
    ///
    /// # Safety
    /// `rows` lie within the capacity, and hold nothing.
    #[inline]
    pub(super) unsafe fn reset(&self, column: usize, rows: Range<usize>, tick: Tick) {
        let column = &self.columns[column];
        // SAFETY: the caller's promise, and the test shows the column's type.
        unsafe {
            if column.holds(&TICK) {
                rows.for_each(|row| column.at::<Tick>(row).write(tick));
            } else {
                column.zero(rows);
            }
        }
    }

    /// # Safety
    /// `rows` lie within the capacity, and are the caller's alone.
    #[inline]
    pub(super) unsafe fn reset_ticks(&self, rows: Range<usize>, tick: Tick) {
        for column in (0..self.columns.len()).filter(|&column| self.columns[column].holds(&TICK)) {
            // SAFETY: the caller's promise, and a tick needs no drop.
            unsafe { self.reset(column, rows.clone(), tick) }
        }
    }

    /// # Safety
    /// `column` is that of a tracked component, and `row` is below the capacity and the caller's
    /// alone.
    #[inline]
    pub(super) unsafe fn stamp_changed(&self, column: usize, row: usize, tick: Tick) {
        // SAFETY: the caller's promise; the changed ticks are two columns on.
        unsafe { self.columns[column + 2].at::<Tick>(row).write(tick) }
    }

    /// A column of ticks. No system runs while one is asked for.
    pub(super) fn ticks(&self, column: usize) -> &[Tick] {
        assert!(self.columns[column].holds(&TICK));
        // SAFETY: the column holds a tick in each row, and the rest is as in `Storage::get`.
        unsafe { slice::from_raw_parts(self.columns[column].first().as_ptr(), self.len()) }
    }

    pub(super) fn ticks_mut(&mut self, column: usize) -> &mut [Tick] {
        assert!(self.columns[column].holds(&TICK));
        // SAFETY: the column holds a tick in each row, and is borrowed mutably with `self`.
        unsafe { slice::from_raw_parts_mut(self.columns[column].first().as_ptr(), self.len()) }
    }

    pub(super) fn swap(&mut self, first: usize, second: usize) {
        self.entities.swap(first, second);
        for column in self.columns.iter().filter(|_| first != second) {
            // SAFETY: swapping the entities has shown both rows to be in bounds. They differ, hold
            // values of the column's type, and are borrowed mutably.
            unsafe {
                let [first, second] = [first, second].map(|row| column.bytes_at(row).as_ptr());
                ptr::swap_nonoverlapping(first, second, column.size());
            }
        }
    }

    /// Drops `row` and fills the gap with the last row. A panic in a `Drop` comes after that.
    #[inline]
    pub(super) fn remove(&mut self, row: usize) {
        // SAFETY: nothing moves to a target.
        unsafe { self.take_out(row, Leftovers::Drop, |_, _| false) }
    }

    /// Takes the value out of `row`, and fills the gap with the last row.
    ///
    /// # Safety
    /// These are the rows of `T` alone.
    #[inline]
    pub(super) unsafe fn take<T: Stored>(&mut self, row: usize) -> T {
        // SAFETY: the first column holds `T`, and the ticks follow if it is tracked. `row` was in
        // bounds, and `last` is the old last row. The value is read once and then overwritten, or
        // left beyond the end.
        unsafe {
            let (values, ticks) = self.columns.split_first().unwrap_unchecked();
            let values = values.first::<T>();
            let last = self.len().wrapping_sub(1);
            self.entities.swap_remove(row);
            let value = values.add(row).read();
            values.add(row).copy_from(values.add(last), 1);
            if T::DESCRIPTOR.tracked {
                ticks.iter().for_each(|ticks| ticks.at::<Tick>(row).copy_from(ticks.at(last), 1));
            }
            value
        }
    }

    /// Moves `row` to the end of `target`, and fills the gap with the last row.
    ///
    /// # Safety
    /// The target has room. `route` gives, for each column, the target's column of the same type
    /// or `NOWHERE`. The caller fills the target's other columns before anything can panic or read
    /// them, so there are none if leftovers are dropped.
    #[inline]
    pub(super) unsafe fn move_row(
        &mut self,
        row: usize,
        target: &mut Rows,
        route: impl Fn(usize) -> u16,
        leftovers: Leftovers,
    ) {
        // SAFETY: the caller's promise. Each value is copied once, and its old place overwritten
        // or left beyond the end.
        unsafe {
            let new_row = target.push(self.entities[row]);
            self.take_out(row, leftovers, |index, value| {
                let column = target.columns.get(route(index) as usize);
                column.map(|column| column.copy_in(new_row, value)).is_some()
            });
        }
    }

    /// Removes `row`, offering each value to `claim` by the index of its column.
    ///
    /// # Safety
    /// `claim` returns `true` exactly for the values that it took, and does not panic.
    #[inline]
    unsafe fn take_out(
        &mut self,
        row: usize,
        leftovers: Leftovers,
        claim: impl Fn(usize, ptr::NonNull<u8>) -> bool,
    ) {
        self.entities.swap_remove(row);
        let last = self.len();
        if leftovers == Leftovers::Drop && self.needs_drop {
            // SAFETY: the caller's promise; `row` was in bounds, and `last` is the old last row.
            return unsafe { self.take_out_dropping(row, last, &claim) };
        }
        for (index, column) in self.columns.iter().enumerate() {
            // SAFETY: both rows are within the capacity, and distinct where one is copied.
            unsafe {
                claim(index, column.bytes_at(row));
                if row != last {
                    column.copy_in(row, column.bytes_at(last));
                }
            }
        }
    }

    /// # Safety
    /// As `take_out`; `row` and `last` hold values, and `last` is the first row beyond the end.
    unsafe fn take_out_dropping(
        &mut self,
        row: usize,
        last: usize,
        claim: &dyn Fn(usize, ptr::NonNull<u8>) -> bool,
    ) {
        // Panics are held back, so every column is mended before one can be observed.
        let mut panic = FirstPanic::default();
        for (index, column) in self.columns.iter().enumerate() {
            // SAFETY: a value that was not claimed is dropped once, and then overwritten or left
            // beyond the end. A `Drop` cannot reach these rows, which are borrowed mutably.
            unsafe {
                if !claim(index, column.bytes_at(row)) {
                    panic.catch(|| column.drop_rows(row..row + 1));
                }
                if row != last {
                    column.copy_in(row, column.bytes_at(last));
                }
            }
        }
        panic.resume();
    }

    /// Makes the room that [`move_all`](Self::move_all) needs. This may panic, so it is a step of
    /// its own, to be taken before anything changes.
    pub(super) fn reserve_for_all(&mut self, source: &Rows, fresh: &[u16]) {
        if !self.is_empty() {
            return self.reserve(source.len());
        }
        // The source's capacity may be far more than a large type could be given.
        let capacity = source.capacity.min(source.len().next_power_of_two());
        fresh.iter().for_each(|&column| self.columns[usize::from(column)].grow_to(capacity));
    }

    /// Moves every row to the end of `target`, dropping the values that have no place there.
    /// An empty target takes over the buffers, so that no value is copied.
    ///
    /// # Safety
    /// `route` is as in `move_row`, and `fresh` lists the target's other columns. The target has
    /// just had [`reserve_for_all`](Self::reserve_for_all).
    pub(super) unsafe fn move_all(
        &mut self,
        target: &mut Rows,
        route: &[u16],
        fresh: &[u16],
        tick: Tick,
    ) {
        let start = target.len();
        let count = self.len();
        if start == 0 {
            mem::swap(&mut self.entities, &mut target.entities);
        } else {
            target.entities.append(&mut self.entities);
        }
        let mut panic = FirstPanic::default();
        // SAFETY: the target has room, and `self` is already empty, so each value has one owner.
        // Panics are held back until every column of the target is filled.
        unsafe {
            for (column, &to) in self.columns.iter_mut().zip(route) {
                match target.columns.get_mut(to as usize) {
                    Some(other) if start == 0 => mem::swap(column, other),
                    Some(other) => other
                        .bytes_at(start)
                        .copy_from_nonoverlapping(column.first(), column.size() * count),
                    None => _ = panic.catch(|| column.drop_rows(0..count)),
                }
            }
            for &column in fresh {
                target.reset(column as usize, start..start + count, tick);
            }
        }
        self.take_stock();
        target.take_stock();
        panic.resume();
    }

    /// Catches up with columns that were swapped in.
    fn take_stock(&mut self) {
        let capacities = self.columns.iter().map(Column::capacity);
        self.capacity = capacities.fold(self.entities.capacity(), usize::min);
    }

    /// Drops `rows` of the first `columns` columns, each in turn although one panics.
    ///
    /// # Safety
    /// Those cells hold values, and lie beyond the end.
    pub(super) unsafe fn drop_spare(
        &self,
        columns: usize,
        rows: Range<usize>,
        panic: &mut FirstPanic,
    ) {
        for column in self.columns[..columns].iter().filter(|column| column.needs_drop()) {
            // SAFETY: the caller's promise.
            panic.catch(|| unsafe { column.drop_rows(rows.clone()) });
        }
    }

    pub(super) fn clear(&mut self) {
        let all = 0..self.len();
        self.entities.clear();
        let mut panic = FirstPanic::default();
        // SAFETY: the rows held values, and now lie beyond the end.
        unsafe { self.drop_spare(self.columns.len(), all, &mut panic) };
        // A second panic would abort the process.
        if !std::thread::panicking() {
            panic.resume();
        }
    }
}

impl Default for Rows {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        self.clear();
    }
}
