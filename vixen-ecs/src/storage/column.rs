//! Raw memory for values of one type.

use std::alloc::{self, Layout};
use std::mem;
use std::ops::Range;
use std::ptr::{self, NonNull};

use crate::component::IsCopy;

/// Columns start on one, so that a short column fills few, and no vector load straddles two.
const CACHE_LINE: usize = 64;

type DropFn = unsafe fn(NonNull<u8>, usize);
type CloneFn = unsafe fn(NonNull<u8>, NonNull<u8>, usize);

/// What a column must know about its type, which is always `Send + Sync`.
pub(super) struct Element {
    pub(super) layout: Layout,
    drop: Option<DropFn>,
    /// `None` for a `Copy` type.
    clone: Option<CloneFn>,
}

impl Element {
    pub(super) const fn of<T: Clone + Send + Sync>(is_copy: Option<IsCopy<T>>) -> Self {
        Self {
            layout: Layout::new::<T>(),
            drop: if mem::needs_drop::<T>() { Some(drop_values::<T>) } else { None },
            clone: if is_copy.is_some() { None } else { Some(clone_values::<T>) },
        }
    }

    pub(super) fn is_copy(&self) -> bool {
        self.clone.is_none()
    }

    #[inline]
    pub(super) fn needs_drop(&self) -> bool {
        self.drop.is_some()
    }
}

/// # Safety
/// `first` points to `count` valid values of `T`, which are never used again.
unsafe fn drop_values<T>(first: NonNull<u8>, count: usize) {
    // SAFETY: the caller's promise.
    unsafe { NonNull::slice_from_raw_parts(first.cast::<T>(), count).drop_in_place() }
}

/// If a `clone` panics, the clones made so far are dropped.
///
/// # Safety
/// `source` points to `count` valid values of `T`, and `target` to separate room for as many.
unsafe fn clone_values<T: Clone>(source: NonNull<u8>, target: NonNull<u8>, count: usize) {
    struct Made<T> {
        first: NonNull<T>,
        count: usize,
    }

    impl<T> Drop for Made<T> {
        fn drop(&mut self) {
            // SAFETY: so many clones were written there, and after a panic nobody owns them.
            unsafe { drop_values::<T>(self.first.cast(), self.count) }
        }
    }

    // Unoptimised, `write_clone_of_slice` copies each value on the stack often enough to overflow.
    let mut made = Made { first: target.cast::<T>(), count: 0 };
    while made.count < count {
        // SAFETY: the caller's promise, and the index is below `count`.
        unsafe {
            ptr::write(
                made.first.add(made.count).as_ptr(),
                source.cast::<T>().add(made.count).as_ref().clone(),
            )
        };
        made.count += 1;
    }
    mem::forget(made);
}

/// An allocation. Its owner knows which rows hold values, and drops them.
pub struct Column {
    data: NonNull<u8>,
    /// The element's size, repeated here to spare each move a load.
    size: usize,
    capacity: usize,
    element: &'static Element,
}

// SAFETY: a column owns its memory, and `Element::of` admits only `Send + Sync` types.
unsafe impl Send for Column {}
// SAFETY: as above. Whoever writes through `&Column` has promised exclusive use of the row.
unsafe impl Sync for Column {}

impl Column {
    pub(super) fn new(element: &'static Element) -> Self {
        let data = element.layout.dangling_ptr();
        Self { data, size: element.layout.size(), capacity: 0, element }
    }

    pub(super) fn holds(&self, element: &Element) -> bool {
        ptr::eq(self.element, element)
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.holds(other.element)
    }

    pub(super) fn empty_like(&self) -> Self {
        Self::new(self.element)
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        self.size
    }

    #[inline]
    pub(super) fn needs_drop(&self) -> bool {
        self.element.needs_drop()
    }

    pub(super) fn is_copy(&self) -> bool {
        self.element.is_copy()
    }

    fn layout(&self, capacity: usize) -> Layout {
        let align = self.element.layout.align().max(CACHE_LINE);
        let layout = self.size.checked_mul(capacity).map(|n| Layout::from_size_align(n, align));
        layout.and_then(Result::ok).expect("a column cannot hold so many values")
    }

    /// Makes room for `capacity` rows, keeping every byte of the old ones.
    pub(super) fn grow_to(&mut self, capacity: usize) {
        if capacity <= self.capacity {
            return;
        }
        let old = self.layout(self.capacity);
        let new = self.layout(capacity);
        if new.size() > 0 {
            // SAFETY: `new` is a valid layout that is not empty, and has the alignment of `old`.
            // If `old` is not empty, `data` was allocated with it.
            let data = unsafe {
                match old.size() {
                    0 => alloc::alloc(new),
                    _ => alloc::realloc(self.data.as_ptr(), old, new.size()),
                }
            };
            self.data = NonNull::new(data).unwrap_or_else(|| alloc::handle_alloc_error(new));
        }
        self.capacity = capacity;
    }

    /// Gives up the room beyond `capacity` rows, keeping every byte of those.
    pub(super) fn shrink_to(&mut self, capacity: usize) {
        if capacity < self.capacity {
            let mut smaller = self.empty_like();
            smaller.grow_to(capacity);
            // SAFETY: the two allocations differ, and each has room for so many rows. A column
            // drops no values, so they still have one owner.
            unsafe { smaller.data.copy_from_nonoverlapping(self.data, self.size * capacity) };
            *self = smaller;
        }
    }

    /// The place of row 0, which is aligned even when there is no such row.
    #[inline]
    pub fn first<T>(&self) -> NonNull<T> {
        self.data.cast()
    }

    /// # Safety
    /// The column holds `T`, and `row` is at most the capacity.
    #[inline]
    pub unsafe fn at<T>(&self, row: usize) -> NonNull<T> {
        check!(Layout::new::<T>() == self.element.layout && row <= self.capacity);
        // SAFETY: the offset is within the allocation or one past it.
        unsafe { self.first::<T>().add(row) }
    }

    /// # Safety
    /// `row` is at most the capacity.
    #[inline]
    pub(super) unsafe fn bytes_at(&self, row: usize) -> NonNull<u8> {
        check!(row <= self.capacity);
        // SAFETY: the offset is within the allocation or one past it.
        unsafe { self.data.add(row * self.size) }
    }

    /// Copies one value's bytes from `source` to `row`, dropping nothing.
    ///
    /// # Safety
    /// `row` is below the capacity, and `source` is another place of the same type.
    #[inline]
    pub(super) unsafe fn copy_in(&self, row: usize, source: NonNull<u8>) {
        // SAFETY: the caller's promise.
        unsafe { self.copy_run(row..row + 1, source) }
    }

    /// As [`copy_in`](Self::copy_in), for consecutive values.
    ///
    /// # Safety
    /// `rows` lie within the capacity, and `source` is as many places of the same type elsewhere.
    #[inline]
    pub(super) unsafe fn copy_run(&self, rows: Range<usize>, source: NonNull<u8>) {
        // SAFETY: the caller's promise. The copy is untyped, so padding is never read as a value.
        unsafe {
            let target = self.bytes_at(rows.start);
            in_pieces(self.size * rows.len(), |at, len| {
                target.add(at).copy_from_nonoverlapping(source.add(at), len)
            });
        }
    }

    /// Zeroes `rows`, dropping nothing.
    ///
    /// # Safety
    /// `rows` lie within the capacity, and nothing refers to them.
    #[inline]
    pub(super) unsafe fn zero(&self, rows: Range<usize>) {
        // SAFETY: the caller's promise.
        unsafe {
            let target = self.bytes_at(rows.start);
            in_pieces(self.size * rows.len(), |at, len| target.add(at).write_bytes(0, len));
        }
    }

    /// Fills `rows` with clones of the values at `source`. After a panic they hold nothing.
    ///
    /// # Safety
    /// `rows` lie within the capacity and hold nothing, and `source` points to as many valid
    /// values of the same type elsewhere.
    #[inline]
    pub(super) unsafe fn clone_in(&self, rows: Range<usize>, source: NonNull<u8>) {
        // SAFETY: the caller's promise; a type without a `clone` function is `Copy`.
        unsafe {
            match self.element.clone {
                Some(clone) => clone(source, self.bytes_at(rows.start), rows.len()),
                None => self.copy_run(rows, source),
            }
        }
    }

    /// # Safety
    /// `rows` hold valid values, which are never used again, even if this panics.
    pub(super) unsafe fn drop_rows(&self, rows: Range<usize>) {
        if let Some(drop) = self.element.drop {
            // SAFETY: the caller's promise, and `drop` was made for this column's type.
            unsafe { drop(self.bytes_at(rows.start), rows.len()) }
        }
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        let layout = self.layout(self.capacity);
        if layout.size() > 0 {
            // SAFETY: `grow_to` allocated `data` with this layout.
            unsafe { alloc::dealloc(self.data.as_ptr(), layout) }
        }
    }
}

/// Covers `0..size` with pieces, each a start and a length, that may overlap. The lengths are
/// constants for the common sizes, so that `job` becomes a move and not a call. Ranges are
/// tested, and not sizes, because a jump table predicts worse than these branches do.
#[inline]
fn in_pieces(size: usize, job: impl Fn(usize, usize)) {
    if (8..=16).contains(&size) {
        job(0, 8);
        job(size - 8, 8);
    } else if (4..8).contains(&size) {
        job(0, 4);
        job(size - 4, 4);
    } else if size > 0 {
        job(0, size);
    }
}
