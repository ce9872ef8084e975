//! The processors that a loop is compiled for.
//!
//! For SSE2, the default x86-64 target, LLVM vectorises a loop over 12-byte structs badly. So the
//! loop, with the user's closure inlined, is compiled again for AVX2 and chosen at run time.
//! Other processors, and short tables, get blocks of four rows, which vectorise without shuffles.
//! Rust never fuses or reorders floating-point operations, so every path gives the same bits.

use std::ptr::NonNull;

#[doc(hidden)]
pub trait Processor {
    /// Up to so many rows go in blocks. More are left to the optimiser, whose loops are the better
    /// ones with AVX2, but are slow to start.
    const MOST_IN_BLOCKS: usize;

    /// Calls `job` with the start of `values`. Rust tells the optimiser that a `&mut` overlaps
    /// nothing only where it is an argument of a call, which Rust itself must not inline.
    ///
    /// # Safety
    /// This is the processor that the program runs on.
    unsafe fn unaliased<T, R>(values: &mut [T], job: impl FnOnce(NonNull<T>) -> R) -> R;
}

/// Every processor is one.
pub(super) struct Portable;

impl Processor for Portable {
    const MOST_IN_BLOCKS: usize = usize::MAX;

    #[inline(never)]
    unsafe fn unaliased<T, R>(values: &mut [T], job: impl FnOnce(NonNull<T>) -> R) -> R {
        job(NonNull::from(values).cast())
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
pub(super) struct Avx2;

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
impl Processor for Avx2 {
    const MOST_IN_BLOCKS: usize = 31;

    // The feature stops Rust from inlining this. LLVM then may, and it keeps what it was told.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn unaliased<T, R>(values: &mut [T], job: impl FnOnce(NonNull<T>) -> R) -> R {
        job(NonNull::from(values).cast())
    }
}

/// Runs a loop in a function of its own, which has AVX2 if the processor does. `job` must be marked
/// `#[inline(always)]`, since what stays a call is compiled without.
#[inline(always)]
pub(crate) fn tuned<R>(job: impl FnOnce() -> R) -> R {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(job: impl FnOnce() -> R) -> R {
            job()
        }
        // SAFETY: the processor has it.
        return unsafe { with_avx2(job) };
    }
    #[inline(never)]
    fn portably<R>(job: impl FnOnce() -> R) -> R {
        job()
    }
    portably(job)
}

/// Has the caller's frame start at a multiple of a vector's size. The compiler does not see to that,
/// and a loop whose spilled vectors then straddle cache lines can take twice as long.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#[inline(always)]
pub(super) fn align_stack_for_avx2() {
    #[repr(align(32))]
    struct Anchor;

    let anchor = (Anchor, 0_u8);
    std::hint::black_box(&anchor);
}
