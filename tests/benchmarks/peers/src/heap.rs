//! Counting the bytes that a world holds, and keeping the heap out of the timings.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

use crate::sample::Unchecked;

pub use glibc::{keep_freed_pages, weigh_malloc};

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static BYTES: AtomicIsize = AtomicIsize::new(0);

/// The bytes that `build` allocates and does not free.
pub fn weigh<Output>(build: impl FnOnce() -> Output) -> Unchecked<Output> {
    IS_COUNTING.store(true, Relaxed);
    let output = build();
    IS_COUNTING.store(false, Relaxed);
    Unchecked { cost: BYTES.swap(0, Relaxed) as f64, output }
}

/// The system's allocator. Outside [`weigh`] it adds only the test of a flag.
struct Counting;

#[inline]
fn count(bytes: isize) {
    if IS_COUNTING.load(Relaxed) {
        BYTES.fetch_add(bytes, Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged, under the same contract.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(new_size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use super::Unchecked;

    /// Stops `malloc` from returning memory to the kernel. Otherwise whether a library pays for
    /// page faults depends on what the one before it freed.
    pub fn keep_freed_pages() {
        // SAFETY: these calls only set tuning parameters.
        unsafe {
            libc::mallopt(libc::M_MMAP_MAX, 0);
            libc::mallopt(libc::M_TRIM_THRESHOLD, -1);
        }
    }

    /// As [`weigh`](super::weigh), for C code, which goes around Rust's allocator.
    pub fn weigh_malloc<Output>(build: impl FnOnce() -> Output) -> Option<Unchecked<Output>> {
        let bytes_in_use = || {
            // SAFETY: it only reads statistics.
            let heap = unsafe { libc::mallinfo2() };
            (heap.uordblks + heap.hblkhd) as f64
        };
        let before = bytes_in_use();
        let output = build();
        Some(Unchecked { cost: bytes_in_use() - before, output })
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod glibc {
    use super::Unchecked;

    pub fn keep_freed_pages() {}

    pub fn weigh_malloc<Output>(_: impl FnOnce() -> Output) -> Option<Unchecked<Output>> {
        None
    }
}
