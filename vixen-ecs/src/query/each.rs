//! The tuned loops behind `for_each` and `par_for_each`.
//!
//! For SSE2, the default x86-64 target, LLVM vectorises a loop over 12-byte structs badly. So the
//! loop, with the user's closure inlined, is compiled again for AVX2 and chosen at run time.
//! Other processors get blocks of four rows, which vectorise without shuffles. Rust never fuses
//! or reorders floating-point operations, so every path gives the same bits.

use std::ops::Range;

use super::selection::{Fetched, Selection};
use super::{QueryData, QueryFilter};

const BLOCK: usize = 4;

/// Rows to visit, none of them twice.
type Span<'w, D, F> = (Fetched<'w, D, F>, Range<usize>);

/// # Safety
/// The caller may borrow every matching row as `D` declares, for `'w`.
#[inline]
pub(super) unsafe fn for_each<'w, D: QueryData, F: QueryFilter>(
    selection: Selection<'w, D, F>,
    mut visit: impl FnMut(D::Item<'w>),
) {
    // SAFETY: the caller's promise. Holders are distinct, and so are tables.
    unsafe {
        match selection.holders() {
            Some(holders) => {
                holders.iter().filter_map(|&e| selection.find(e)).for_each(|row| visit(row.item()));
            }
            None => run(whole_tables(selection), visit),
        }
    }
}

#[inline(always)]
fn whole_tables<'w, D: QueryData, F: QueryFilter>(
    selection: Selection<'w, D, F>,
) -> impl Iterator<Item = Span<'w, D, F>> {
    let mut ids = selection.tables().iter();
    std::iter::from_fn(
        #[inline(always)]
        move || loop {
            if let Some(table) = selection.fetch(*ids.next()?) {
                let rows = 0..table.entities.len();
                return Some((table, rows));
            }
        },
    )
}

#[cfg(not(feature = "parallel"))]
pub(super) use for_each as par_for_each;

/// # Safety
/// As [`for_each`].
#[cfg(feature = "parallel")]
pub(super) unsafe fn par_for_each<'w, D: QueryData, F: QueryFilter>(
    selection: Selection<'w, D, F>,
    visit: impl Fn(D::Item<'w>) + Sync,
) {
    use rayon::prelude::*;

    /// More jobs than threads, so that one slow job holds nobody up.
    const JOBS_PER_THREAD: usize = 16;

    if let Some(holders) = selection.holders() {
        let rows = holders.par_iter().filter_map(|&entity| selection.find(entity));
        // SAFETY: the caller's promise, and holders are distinct.
        return rows.for_each(|row| visit(unsafe { row.item() }));
    }
    let total: usize = selection.lengths(selection.tables()).sum();
    let job_size = total.div_ceil(rayon::current_num_threads() * JOBS_PER_THREAD).max(1);
    selection.tables().par_iter().for_each(|&id| {
        let len = selection.fetch(id).map_or(0, |table| table.entities.len());
        (0..len.div_ceil(job_size)).into_par_iter().for_each(|job| {
            let rows = job * job_size..len.min((job + 1) * job_size);
            // SAFETY: the caller's promise, and no two jobs share a row.
            unsafe { run(selection.fetch(id).map(|table| (table, rows)).into_iter(), &visit) }
        });
    });
}

/// # Safety
/// The spans lie within their tables, and the caller may borrow their matching rows as `D`
/// declares, for `'w`.
#[inline(always)]
unsafe fn run<'w, D: QueryData, F: QueryFilter>(
    spans: impl Iterator<Item = Span<'w, D, F>>,
    visit: impl FnMut(D::Item<'w>),
) {
    // SAFETY: the caller's promise. AVX2 is used only once detected, and blocks only where
    // nothing is sparse.
    unsafe {
        if Selection::<D, F>::TESTS_ROWS {
            return row_by_row(spans, visit);
        }
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if std::arch::is_x86_feature_detected!("avx2") {
            return with_avx2(spans, visit);
        }
        in_blocks(spans, visit);
    }
}

/// # Safety
/// As [`run`], for the one row.
#[inline(always)]
unsafe fn visit_row<'w, D: QueryData, F: QueryFilter>(
    table: &Fetched<'w, D, F>,
    row: usize,
    visit: &mut impl FnMut(D::Item<'w>),
) {
    // SAFETY: the caller's promise, and the entity is read from its row.
    unsafe {
        if let Some(row) = table.test(*table.entities.get_unchecked(row), row) {
            visit(row.item());
        }
    }
}

/// # Safety
/// As [`run`].
#[inline(always)]
unsafe fn row_by_row<'w, D: QueryData, F: QueryFilter>(
    spans: impl Iterator<Item = Span<'w, D, F>>,
    mut visit: impl FnMut(D::Item<'w>),
) {
    for (table, rows) in spans {
        for row in rows {
            // SAFETY: the caller's promise.
            unsafe { visit_row(&table, row, &mut visit) }
        }
    }
}

/// # Safety
/// As [`run`], on a processor with AVX2.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#[target_feature(enable = "avx2")]
unsafe fn with_avx2<'w, D: QueryData, F: QueryFilter>(
    spans: impl Iterator<Item = Span<'w, D, F>>,
    visit: impl FnMut(D::Item<'w>),
) {
    // SAFETY: the caller's promise.
    unsafe { row_by_row(spans, visit) }
}

/// # Safety
/// As [`run`], and `D` is not sparse.
#[inline(never)]
unsafe fn in_blocks<'w, D: QueryData, F: QueryFilter>(
    spans: impl Iterator<Item = Span<'w, D, F>>,
    mut visit: impl FnMut(D::Item<'w>),
) {
    for (Fetched { fetch: (data, filter), entities }, rows) in spans {
        let (visit, Range { mut start, end }) = (&mut visit, rows.clone());
        // SAFETY: the caller's promise, and the job visits each of `rows` once.
        unsafe {
            D::isolate(data, rows, move |data| {
                let table = Fetched::<D, F> { fetch: (data, filter), entities };
                while end - start >= BLOCK {
                    (0..BLOCK).for_each(|offset| visit_row(&table, start + offset, visit));
                    start += BLOCK;
                }
                (start..end).for_each(|row| visit_row(&table, row, visit));
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;
    use crate::prelude::*;

    #[derive(Clone, Zeroable, Component)]
    struct Position([f32; 3]);

    #[derive(Clone, Zeroable, Component)]
    struct Velocity([f32; 3]);

    /// The processor picks one loop for the public API, so the other is reached from here.
    #[test]
    fn the_blocked_loop_gives_the_same_bits_as_the_chosen_one() {
        fn step((position, velocity): (&mut Position, &mut Velocity)) {
            (0..3).for_each(|axis| position.0[axis] += velocity.0[axis] * 0.016);
            velocity.0[1] -= 0.157;
        }

        for len in 0..40 {
            let [mut blocked, mut chosen] = [World::new(), World::new()];
            let row = |n| (Position([n as f32 / 7.0; 3]), Velocity([0.1, n as f32 / 3.0, -9.7]));
            blocked.spawn_batch((0..len).map(row));
            chosen.spawn_batch((0..len).map(row));

            let query = blocked.query_mut::<(&mut Position, &mut Velocity)>();
            // SAFETY: the query borrows the world mutably, and is not used otherwise.
            unsafe { in_blocks(whole_tables(query.selection), step) };
            chosen.query_mut::<(&mut Position, &mut Velocity)>().for_each(step);
            assert_eq!(blocked.checksum(), chosen.checksum());
        }
    }
}
