//! An allocator that counts for each thread, so that tests can run side by side.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    pub allocations: usize,
    pub bytes: usize,
}

impl Cost {
    pub const NOTHING: Self = Self { allocations: 0, bytes: 0 };
}

thread_local! {
    static SPENT: Cell<Cost> = const { Cell::new(Cost::NOTHING) };
    /// The bytes that are held now, and the most that were.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

/// What `job` allocates on this thread, whether or not it frees it again.
pub fn cost_of<R>(job: impl FnOnce() -> R) -> Cost {
    SPENT.set(Cost::NOTHING);
    job();
    SPENT.get()
}

/// The most bytes that `job` holds at once on this thread. A buffer that grows counts twice.
pub fn peak_of<R>(job: impl FnOnce() -> R) -> usize {
    HELD.set((0, 0));
    job();
    HELD.get().1 as usize
}

/// The bytes that `job` leaves allocated on this thread, with what it returns still alive.
pub fn held_after<R>(job: impl FnOnce() -> R) -> usize {
    HELD.set((0, 0));
    let _kept = job();
    HELD.get().0 as usize
}

fn hold(bytes: isize) {
    let (held, peak) = HELD.get();
    let held = held.saturating_add(bytes);
    HELD.set((held, peak.max(held)));
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: `System` does the work, and counting neither allocates nor unwinds. The provided
// `realloc` and `alloc_zeroed` go through `alloc`, and so are counted too.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Cost { allocations, bytes } = SPENT.get();
        SPENT
            .set(Cost { allocations: allocations + 1, bytes: bytes.saturating_add(layout.size()) });
        hold(layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        hold(-(layout.size() as isize));
        // SAFETY: the caller's promise, and the pointer came from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}
