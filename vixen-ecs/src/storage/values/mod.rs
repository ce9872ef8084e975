//! Values of one component type, outside any world.

#![doc(hidden)]

mod floats;
mod packed;
mod plain;

pub(crate) use floats::Floats;
pub(super) use packed::pack_values;
pub(super) use plain::{Makeup, is_dense};

use std::any::Any;
use std::mem;
use std::ptr::NonNull;

use super::{Column, ComponentType, Rows};
use crate::component::{AnyComponent, Stored};

/// A `Vec<T>` whose `T` is known only at run time.
pub struct Values {
    ty: &'static ComponentType,
    /// Holds a valid value in each of its first `len` rows.
    column: Column,
    len: usize,
}

impl Values {
    pub fn new(ty: &'static ComponentType) -> Self {
        Self { ty, column: Column::new(&ty.element), len: 0 }
    }

    pub fn with_capacity(ty: &'static ComponentType, capacity: usize) -> Self {
        let mut values = Self::new(ty);
        values.reserve(capacity);
        values
    }

    pub fn one<T: Stored>(value: T) -> Self {
        Self::collect([value].into_iter())
    }

    /// Takes as many of `items` as they say that they are.
    pub fn collect<T: Stored>(items: impl ExactSizeIterator<Item = T>) -> Self {
        let mut values = Self::new(ComponentType::of::<T>());
        let len = items.len();
        values.reserve(len);
        for (row, item) in (0..len).zip(items) {
            // SAFETY: the column holds `T`, and the row is the first spare one. The range keeps it
            // within the room, whatever the iterator does.
            unsafe { values.column.at::<T>(row).write(item) };
            values.len = row + 1;
        }
        values
    }

    /// Clones of the values in one column of `rows`, which is that of `ty`. The rows are an
    /// image's, which lends out nothing mutable.
    pub(super) fn of_column(ty: &'static ComponentType, rows: &Rows, column: usize) -> Self {
        let mut clones = Self::new(ty);
        clones.clone_column(rows, column);
        clones
    }

    /// As [`of_column`](Self::of_column), into a list that is empty.
    pub(super) fn clone_column(&mut self, rows: &Rows, column: usize) {
        let source = rows.column(column);
        assert!(self.is_empty() && source.is_like(&self.column));
        self.reserve(rows.len());
        // SAFETY: there is room, and the source holds a value of the same type in each row. The rest
        // is as in `Storage::get`.
        unsafe { self.column.clone_in(0..rows.len(), source.first()) };
        self.len = rows.len();
    }

    /// Exchanges its values for as many in a column of `rows`.
    pub(super) fn swap_with_column(&mut self, rows: &mut Rows, column: usize) {
        let other = rows.column(column);
        assert!(other.is_like(&self.column) && rows.len() == self.len);
        let [own, other] = [&self.column, other].map(|column| column.first::<u8>().as_ptr());
        // SAFETY: each allocation holds so many values of one type, and is borrowed mutably.
        unsafe { std::ptr::swap_nonoverlapping(own, other, self.len * self.ty.size()) }
    }

    pub(super) fn clear(&mut self) {
        // SAFETY: the rows hold values, which nothing can reach any more.
        unsafe { self.column.drop_rows(0..mem::take(&mut self.len)) }
    }

    #[inline]
    pub fn component_type(&self) -> &'static ComponentType {
        self.ty
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the type is `Copy`.
    #[inline]
    pub fn is_copy(&self) -> bool {
        self.column.is_copy()
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    fn reserve(&mut self, additional: usize) {
        let needed = self.len.checked_add(additional).expect("too many values");
        if needed > self.column.capacity() {
            self.column.grow_to(needed.max(self.column.capacity().saturating_mul(2)));
        }
    }

    #[inline]
    pub(super) fn bytes_at(&self, index: usize) -> NonNull<u8> {
        assert!(index < self.len);
        // SAFETY: the length is at most the capacity.
        unsafe { self.column.bytes_at(index) }
    }

    /// Where `count` values start. It panics unless they exist, are of `ty`, and are `Copy`.
    #[inline]
    pub(super) fn copies(&self, ty: &ComponentType, first: usize, count: usize) -> NonNull<u8> {
        assert!(self.ty == ty && self.is_copy() && first < self.len && count <= self.len - first);
        self.bytes_at(first)
    }

    pub fn get(&self, index: usize) -> &dyn AnyComponent {
        // SAFETY: the row holds a valid value of `ty`, which is borrowed with `self`.
        unsafe { self.ty.erase(self.bytes_at(index)).as_ref() }
    }

    pub fn get_mut(&mut self, index: usize) -> &mut dyn AnyComponent {
        // SAFETY: the row holds a valid value of `ty`, which is borrowed mutably with `self`.
        unsafe { self.ty.erase(self.bytes_at(index)).as_mut() }
    }

    pub fn push_zeroed(&mut self) -> &mut dyn AnyComponent {
        self.reserve(1);
        // SAFETY: the row is spare, and every stored type is `Zeroable`.
        unsafe { self.column.zero(self.len..self.len + 1) };
        self.len += 1;
        self.get_mut(self.len - 1)
    }

    pub fn push_clone(&mut self, value: &dyn AnyComponent) {
        assert!((value as &dyn Any).type_id() == self.ty.type_id, "the value is of another type");
        self.reserve(1);
        // SAFETY: the row is spare, and the value is of the column's type.
        unsafe { self.column.clone_in(self.len..self.len + 1, NonNull::from(value).cast()) };
        self.len += 1;
    }

    /// Empties the list without dropping the values.
    pub(super) fn forget(&mut self) {
        self.len = 0;
    }
}

impl Clone for Values {
    fn clone(&self) -> Self {
        let mut clone = Self::new(self.ty);
        clone.reserve(self.len);
        // SAFETY: the clone has room, and `self` holds as many values of the same type.
        unsafe { clone.column.clone_in(0..self.len, self.column.first()) };
        clone.len = self.len;
        clone
    }
}

impl Drop for Values {
    fn drop(&mut self) {
        self.clear();
    }
}
