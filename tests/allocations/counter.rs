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
}

/// What `job` allocates on this thread, whether or not it frees it again.
pub fn cost_of<R>(job: impl FnOnce() -> R) -> Cost {
    SPENT.set(Cost::NOTHING);
    job();
    SPENT.get()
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
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise, and the pointer came from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}
