//! Filling rows with clones of others.

use std::ops::Range;

use super::{Column, Rows, Tick};
use crate::entity::Entity;
use crate::unwind::FirstPanic;

impl Rows {
    pub(in crate::storage) fn empty_like(&self) -> Self {
        Self::from_columns(self.columns.iter().map(Column::empty_like).collect())
    }

    /// Becomes a copy of `source`, in the same buffers if the types match.
    /// After a panic it is empty.
    pub(in crate::storage) fn copy_from(&mut self, source: &Rows) {
        self.clear();
        let pairs = || self.columns.iter().zip(&source.columns);
        if self.columns.len() != source.columns.len() || !pairs().all(|(a, b)| a.is_like(b)) {
            *self = source.empty_like();
        }
        self.reserve(source.len());
        // SAFETY: the columns match, there is room, and the new rows are then filled.
        unsafe {
            self.clone_to_spare(source, 0..source.len());
            self.adopt(&source.entities);
        }
    }

    /// Replaces the values of one column by clones of those that `source` has in as many rows.
    /// After a panic in a `Clone` it is empty.
    pub(in crate::storage) fn refresh(&mut self, index: usize, source: &Rows) {
        let all = 0..self.len();
        let [own, other] = [&self.columns[index], &source.columns[index]];
        assert!(own.is_like(other) && source.len() == all.end);
        let mut panic = FirstPanic::default();
        // SAFETY: both columns hold a value of one type in each row. Each old one is dropped once,
        // and then overwritten. If that fails, the rows are given up and the other columns dropped.
        unsafe {
            panic.catch(|| own.drop_rows(all.clone()));
            if panic.catch(|| own.clone_in(all.clone(), other.first())).is_none() {
                self.entities.clear();
                for column in self.columns[..index].iter().chain(&self.columns[index + 1..]) {
                    panic.catch(|| column.drop_rows(all.clone()));
                }
            }
        }
        panic.resume();
    }

    /// Whether a column is sure to hold what that of `other` does, as far as its bytes can tell.
    #[cfg(vixen_checks)]
    pub(in crate::storage) fn seems_equal(
        &self,
        other: &Rows,
        ty: &'static super::ComponentType,
        index: usize,
    ) -> bool {
        let bytes = |rows| crate::storage::Contents::new(ty.into(), rows, index).as_dense_bytes();
        let mut ticks = index + 1..index + Self::width(ty);
        self.entities == other.entities
            && bytes(self) == bytes(other)
            && ticks.all(|column| self.ticks(column) == other.ticks(column))
    }

    /// Adds a row for `entity` with clones of the values in `row`. After a panic there is none.
    #[inline]
    pub(in crate::storage) fn push_clone(&mut self, row: usize, entity: Entity, tick: Tick) {
        assert!(row < self.len());
        self.reserve(1);
        // SAFETY: the row exists, there is room for one more, and that is then filled.
        unsafe {
            self.clone_to_spare(self, row..row + 1);
            self.reset_ticks(self.len()..self.len() + 1, tick);
            self.push(entity);
        }
    }

    /// Fills the first spare rows with clones. After a panic they hold nothing.
    ///
    /// # Safety
    /// `source` has the same columns and has `rows`. There are as many spare rows, which are the
    /// caller's alone.
    #[inline]
    unsafe fn clone_to_spare(&self, source: &Rows, rows: Range<usize>) {
        let spare = self.len()..self.len() + rows.len();
        let mut panic = FirstPanic::default();
        for (index, (column, from)) in self.columns.iter().zip(&source.columns).enumerate() {
            // SAFETY: the caller's promise. After a panic, exactly the columns before `index`
            // are filled.
            unsafe {
                if panic
                    .catch(|| column.clone_in(spare.clone(), from.bytes_at(rows.start)))
                    .is_none()
                {
                    self.drop_spare(index, spare, &mut panic);
                    return panic.resume();
                }
            }
        }
    }
}
