//! The tuned loops behind `for_each` and `par_for_each`.

use std::marker::PhantomData;
use std::ops::Range;

use super::processor::{Portable, Processor};
use super::selection::{Fetched, Selection, is_match};
use super::{Context, QueryData, QueryFilter};
use crate::storage::TableId;

/// How many rows make one turn of the loop that goes in blocks.
const BLOCK: usize = 4;

/// Most rows have not changed, so `Added` and `Changed` test this many without a branch.
const TICKS_AT_ONCE: usize = 32;

/// # Safety
/// The caller may borrow every admitted row, recent or not, as `D` declares, for `'w`.
#[inline]
pub(super) unsafe fn for_each<'w, D: QueryData, F: QueryFilter>(
    context: Context<'w>,
    visit: impl FnMut(D::Item<'w>),
) {
    if Selection::<D, F>::IS_SPARSE
        && let selection = Selection::<D, F>::new(context)
        && let Some(holders) = selection.holders()
    {
        // SAFETY: the caller's promise, and holders are distinct.
        return holders
            .as_slice()
            .iter()
            .filter_map(|&held| unsafe { selection.get(held) })
            .for_each(visit);
    }
    let tables = Selection::<D, F>::tables_in(context.storage);
    // SAFETY: the caller's promise, and tables are distinct.
    unsafe { Pass::<D, F, _, _>::new(context, tables, |len| 0..len, visit).run() }
}

#[cfg(not(feature = "parallel"))]
pub(super) use for_each as par_for_each;

/// # Safety
/// As [`for_each`].
#[cfg(feature = "parallel")]
pub(super) unsafe fn par_for_each<'w, D: QueryData, F: QueryFilter>(
    context: Context<'w>,
    visit: impl Fn(D::Item<'w>) + Sync,
) {
    use rayon::prelude::*;

    /// More jobs than threads, so that one slow job holds nobody up.
    const JOBS_PER_THREAD: usize = 16;

    let selection = Selection::<D, F>::new(context);
    if let Some(holders) = selection.holders() {
        // SAFETY: the caller's promise, and holders are distinct.
        return holders
            .as_slice()
            .par_iter()
            .filter_map(|&held| unsafe { selection.get(held) }.map(&visit))
            .for_each(drop);
    }
    let total: usize = selection.lengths(selection.tables()).sum();
    let job_size = total.div_ceil(rayon::current_num_threads() * JOBS_PER_THREAD).max(1);
    selection.tables().par_chunks(1).for_each(|tables| {
        let len: usize = selection.lengths(tables).sum();
        (0..len.div_ceil(job_size)).into_par_iter().for_each(|job| {
            let window = |len: usize| job * job_size..len.min((job + 1) * job_size);
            // SAFETY: the caller's promise, and no two jobs share a row.
            unsafe { Pass::<D, F, _, _>::new(context, tables, window, &visit).run() }
        });
    });
}

/// A loop that is about to run.
struct Pass<'w, D: QueryData, F: QueryFilter, Window, Visit> {
    /// The selection is made anew from this, which is faster than passing it through memory.
    context: Context<'w>,
    query: PhantomData<fn() -> (D, F)>,
    tables: &'w [TableId],
    /// Gives the rows to visit in a table of some length.
    window: Window,
    visit: Visit,
}

impl<'w, D: QueryData, F: QueryFilter, Window, Visit> Pass<'w, D, F, Window, Visit>
where
    Window: Fn(usize) -> Range<usize>,
    Visit: FnMut(D::Item<'w>),
{
    #[inline]
    fn new(context: Context<'w>, tables: &'w [TableId], window: Window, visit: Visit) -> Self {
        Self { context, query: PhantomData, tables, window, visit }
    }

    /// # Safety
    /// The tables match and are distinct, and the window rises and lies within each. The caller
    /// may borrow its admitted rows, recent or not, as `D` declares, for `'w`.
    #[inline]
    unsafe fn run(self) {
        // SAFETY: the caller's promise. AVX2 is used only once detected, and blocks only where
        // nothing is sparse.
        unsafe {
            if Selection::<D, F>::IS_SPARSE {
                return self.row_by_row();
            }
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            if std::arch::is_x86_feature_detected!("avx2") {
                return self.with_avx2();
            }
            self.portably();
        }
    }

    /// # Safety
    /// As [`run`](Self::run).
    #[inline]
    unsafe fn row_by_row(mut self) {
        let selection = Selection::<D, F>::new(self.context);
        for &id in self.tables {
            let Some(table) = selection.fetch(id) else { continue };
            for row in (self.window)(table.entities.len()) {
                // SAFETY: the caller's promise.
                unsafe { visit_row(&table, row, &mut self.visit) }
            }
        }
    }

    /// # Safety
    /// As [`in_blocks`](Self::in_blocks), on a processor with AVX2.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    #[target_feature(enable = "avx2")]
    unsafe fn with_avx2(self) {
        // SAFETY: the caller's promise.
        unsafe { self.in_blocks::<super::processor::Avx2>() }
    }

    /// # Safety
    /// As [`in_blocks`](Self::in_blocks), on any processor.
    #[inline(never)]
    unsafe fn portably(self) {
        // SAFETY: the caller's promise.
        unsafe { self.in_blocks::<Portable>() }
    }

    /// # Safety
    /// As [`run`](Self::run); nothing is sparse, and the program runs on a `Cpu`.
    // Everything from here to `visit`, `isolate` included, is always inlined: what stays a call
    // is compiled without AVX2.
    #[inline(always)]
    unsafe fn in_blocks<Cpu: Processor>(self) {
        let Self { context, tables, window, mut visit, .. } = self;
        let selection = Selection::<D, F>::new(context);
        for &id in tables {
            // SAFETY: the table matched, and whether it can be fetched depends on its key alone.
            let Fetched { fetch: (data, filter), entities } =
                unsafe { selection.fetch(id).unwrap_unchecked() };
            let visit = &mut visit;
            let rows = window(entities.len());
            // SAFETY: the caller's promise; with nothing sparse, every row is admitted. The job
            // uses only `rows`, and a filter never reads values.
            unsafe {
                D::isolate::<Cpu>(
                    data,
                    rows.clone(),
                    #[inline(always)]
                    move |data| {
                        let table = Fetched::<D, F> { fetch: (data, filter), entities };
                        visit_rows::<Cpu, D, F>(&table, rows, visit);
                    },
                );
            }
        }
    }
}

/// # Safety
/// As [`Pass::in_blocks`], for `rows` of the one table.
#[inline(always)]
unsafe fn visit_rows<'w, Cpu: Processor, D: QueryData, F: QueryFilter>(
    table: &Fetched<'w, D, F>,
    Range { mut start, end }: Range<usize>,
    visit: &mut impl FnMut(D::Item<'w>),
) {
    // SAFETY: the caller's promise, and every row here lies in `start..end`. A row is visited at
    // most once, and its ticks are not read after that.
    unsafe {
        while F::IS_TIMED && end - start >= TICKS_AT_ONCE {
            let mut matches = 0_u64;
            for offset in 0..TICKS_AT_ONCE {
                let row = start + offset;
                let entity = *table.entities.get_unchecked(row);
                matches |= u64::from(is_match::<D, F>(&table.fetch, entity, row)) << offset;
            }
            while matches != 0 {
                visit_row(table, start + matches.trailing_zeros() as usize, visit);
                matches &= matches - 1;
            }
            start += TICKS_AT_ONCE;
        }
        if !F::IS_TIMED && end - start <= Cpu::MOST_IN_BLOCKS {
            // The constant bounds tell the optimiser that these loops are short.
            for _ in 0..Cpu::MOST_IN_BLOCKS / BLOCK {
                if end - start < BLOCK {
                    break;
                }
                for offset in 0..BLOCK {
                    visit_row(table, start + offset, visit);
                }
                start += BLOCK;
            }
            for offset in 0..BLOCK - 1 {
                if start + offset == end {
                    break;
                }
                visit_row(table, start + offset, visit);
            }
            return;
        }
        for row in start..end {
            visit_row(table, row, visit);
        }
    }
}

/// # Safety
/// As [`Pass::run`], for the one row.
#[inline(always)]
unsafe fn visit_row<'w, D: QueryData, F: QueryFilter>(
    table: &Fetched<'w, D, F>,
    row: usize,
    visit: &mut impl FnMut(D::Item<'w>),
) {
    // SAFETY: the caller's promise, and the entity is read from its row.
    unsafe {
        let entity = *table.entities.as_ptr().add(row);
        if is_match::<D, F>(&table.fetch, entity, row) {
            visit(D::item(&table.fetch.0, entity, row));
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

    fn step((position, velocity): (&mut Position, &mut Velocity)) {
        (0..3).for_each(|axis| position.0[axis] += velocity.0[axis] * 0.016);
        velocity.0[1] -= 0.157;
    }

    fn step_portably(world: &mut World) {
        type Moving<'a> = (&'a mut Position, &'a mut Velocity);
        let query = world.query_mut::<Moving<'_>>();
        let context = query.selection.context();
        let tables = query.selection.tables();
        // SAFETY: the query borrows the world mutably, and is not used otherwise.
        unsafe { Pass::<Moving<'_>, (), _, _>::new(context, tables, |len| 0..len, step).portably() }
    }

    /// Without AVX2 the chosen loop is the portable one, so each is compared with rows that were
    /// stepped outside any world.
    #[test]
    fn each_loop_gives_the_bits_of_plain_arithmetic() {
        let row = |n| (Position([n as f32 / 7.0; 3]), Velocity([0.1, n as f32 / 3.0, -9.7]));
        let stepped = |n| {
            let (mut position, mut velocity) = row(n);
            step((&mut position, &mut velocity));
            (position, velocity)
        };
        for len in 0..70 {
            let [mut portable, mut chosen, mut expected] = [(); 3].map(|()| World::new());
            portable.spawn_batch((0..len).map(row));
            chosen.spawn_batch((0..len).map(row));
            expected.spawn_batch((0..len).map(stepped));

            step_portably(&mut portable);
            chosen.query_mut::<(&mut Position, &mut Velocity)>().for_each(step);
            assert_eq!([portable.checksum(), chosen.checksum()], [expected.checksum(); 2]);
        }
    }
}
