//! The tuned loop, behind `for_each` and every iterator adapter that ends in a `fold`.

use std::marker::PhantomData;
use std::ops::Range;

use super::processor::{Portable, Processor};
use super::selection::{Fetched, Selection, is_match};
use super::{Context, QueryData, QueryFilter};
use crate::entity::Entity;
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
    mut visit: impl FnMut(D::Item<'w>),
) {
    let step = move |(), item| visit(item);
    if Selection::<D, F>::IS_SPARSE
        && let selection = Selection::<D, F>::new(context)
        && let Some(holders) = selection.holders()
    {
        // SAFETY: the caller's promise, and holders are distinct.
        return unsafe { fold_holders(&selection, holders.as_slice(), (), step) };
    }
    let tables = Selection::<D, F>::tables_in(context.storage);
    // SAFETY: the caller's promise, and tables are distinct.
    unsafe { Pass::<D, F, _, _>::new(context, tables, |len| 0..len, step).run(()) }
}

/// Fetches once for each run of holders that share a table.
///
/// # Safety
/// The holders differ, and the caller may borrow those that match as `D` declares, for `'w`.
#[inline(always)]
pub(super) unsafe fn fold_holders<'w, D: QueryData, F: QueryFilter, B>(
    selection: &Selection<'w, D, F>,
    holders: &[Entity],
    mut total: B,
    mut step: impl FnMut(B, D::Item<'w>) -> B,
) -> B {
    let mut rest = holders;
    while let [first, others @ ..] = rest {
        let table = selection.locate_or_vacant(*first).map(|location| location.table);
        let Some((table, fetch)) =
            table.and_then(|id| Some((id, selection.fetch_if_matching(id)?)))
        else {
            rest = others;
            continue;
        };
        while let [entity, others @ ..] = rest
            && let Some(location) = selection.locate_or_vacant(*entity)
            && location.table == table
        {
            let row = location.row as usize;
            // SAFETY: the entity is at that row of the fetched table, and the rest is the caller's promise.
            unsafe {
                if is_match::<D, F>(&fetch, *entity, row) {
                    total = step(total, D::item(&fetch.0, *entity, row));
                }
            }
            rest = others;
        }
    }
    total
}

/// A loop that is about to run.
pub(super) struct Pass<'w, D: QueryData, F: QueryFilter, Window, Step> {
    /// The selection is made anew from this, which is faster than passing it through memory.
    context: Context<'w>,
    query: PhantomData<fn() -> (D, F)>,
    tables: &'w [TableId],
    /// Gets the length of each table in turn, and gives the rows to visit in that.
    window: Window,
    step: Step,
}

impl<'w, D: QueryData, F: QueryFilter, Window, Step> Pass<'w, D, F, Window, Step>
where
    Window: FnMut(usize) -> Range<usize>,
{
    #[inline]
    pub(super) fn new(
        context: Context<'w>,
        tables: &'w [TableId],
        window: Window,
        step: Step,
    ) -> Self {
        Self { context, query: PhantomData, tables, window, step }
    }

    /// # Safety
    /// The tables match and are distinct, and the window rises and lies within each. The caller
    /// may borrow its admitted rows, recent or not, as `D` declares, for `'w`.
    #[inline]
    pub(super) unsafe fn run<B>(self, total: B) -> B
    where
        Step: FnMut(B, D::Item<'w>) -> B,
    {
        // SAFETY: the caller's promise. AVX2 is used only once detected, and blocks only where
        // nothing is sparse.
        unsafe {
            // Without optimisation, blocks would only add calls.
            if Selection::<D, F>::IS_SPARSE || cfg!(debug_assertions) && !cfg!(vixen_checks) {
                return self.row_by_row(total);
            }
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            if std::arch::is_x86_feature_detected!("avx2") {
                return self.with_avx2(total);
            }
            self.portably(total)
        }
    }

    /// # Safety
    /// As [`run`](Self::run).
    #[inline]
    unsafe fn row_by_row<B>(mut self, mut total: B) -> B
    where
        Step: FnMut(B, D::Item<'w>) -> B,
    {
        let selection = Selection::<D, F>::new(self.context);
        for &id in self.tables {
            let Some(table) = selection.fetch(id) else { continue };
            let rows = (self.window)(table.entities.len());
            if !selection.is_stale(id) {
                // SAFETY: the caller's promise.
                total = unsafe { fold_rows(&table, rows.start, rows.len(), total, &mut self.step) };
            }
        }
        total
    }

    /// # Safety
    /// As [`in_blocks`](Self::in_blocks), on a processor with AVX2.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    #[target_feature(enable = "avx2")]
    unsafe fn with_avx2<B>(self, total: B) -> B
    where
        Step: FnMut(B, D::Item<'w>) -> B,
    {
        super::processor::align_stack_for_avx2();
        // SAFETY: the caller's promise.
        unsafe { self.in_blocks::<super::processor::Avx2, B>(total) }
    }

    /// # Safety
    /// As [`in_blocks`](Self::in_blocks), on any processor.
    #[inline(never)]
    unsafe fn portably<B>(self, total: B) -> B
    where
        Step: FnMut(B, D::Item<'w>) -> B,
    {
        // SAFETY: the caller's promise.
        unsafe { self.in_blocks::<Portable, B>(total) }
    }

    /// # Safety
    /// As [`run`](Self::run); nothing is sparse, and the program runs on a `Cpu`.
    // Everything from here to `fold_rows`, `isolate` included, is always inlined: what stays a
    // call is compiled without AVX2.
    #[inline(always)]
    unsafe fn in_blocks<Cpu: Processor, B>(self, mut total: B) -> B
    where
        Step: FnMut(B, D::Item<'w>) -> B,
    {
        let Self { context, tables, mut window, mut step, .. } = self;
        let selection = Selection::<D, F>::new(context);
        for &id in tables {
            // SAFETY: the table matched, and whether it can be fetched depends on its key alone.
            let Fetched { fetch: (data, filter), entities } =
                unsafe { selection.fetch(id).unwrap_unchecked() };
            let step = &mut step;
            let rows = window(entities.len());
            if selection.is_stale(id) {
                continue;
            }
            // SAFETY: the caller's promise; with nothing sparse, every row is admitted. The job
            // uses only `rows`, and a filter never reads values.
            total = unsafe {
                D::isolate::<Cpu, B>(
                    data,
                    rows.clone(),
                    #[inline(always)]
                    move |data| {
                        let table = Fetched::<D, F> { fetch: (data, filter), entities };
                        fold_table::<Cpu, D, F, B>(&table, rows, total, step)
                    },
                )
            };
        }
        total
    }
}

/// # Safety
/// As [`Pass::in_blocks`], for `rows` of the one table.
#[inline(always)]
unsafe fn fold_table<'w, Cpu: Processor, D: QueryData, F: QueryFilter, B>(
    table: &Fetched<'w, D, F>,
    Range { mut start, end }: Range<usize>,
    mut total: B,
    step: &mut impl FnMut(B, D::Item<'w>) -> B,
) -> B {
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
                total = fold_rows(table, start + matches.trailing_zeros() as usize, 1, total, step);
                matches &= matches - 1;
            }
            start += TICKS_AT_ONCE;
        }
        if F::IS_TIMED || end - start > Cpu::MOST_IN_BLOCKS {
            return fold_rows(table, start, end - start, total, step);
        }
        // The constant bounds tell the optimiser that these loops are short.
        for _ in 0..Cpu::MOST_IN_BLOCKS / BLOCK {
            if end - start < BLOCK {
                break;
            }
            total = fold_rows(table, start, BLOCK, total, step);
            start += BLOCK;
        }
        for offset in 0..BLOCK - 1 {
            if start + offset == end {
                break;
            }
            total = fold_rows(table, start + offset, 1, total, step);
        }
        total
    }
}

/// This is the one place that calls `step`, so the optimiser inlines that here however long it is.
/// A short one then goes with this into each of the loops above, and a long one stays in this loop.
///
/// # Safety
/// As [`Pass::run`], for `count` rows from `start` on.
#[inline]
// A feature that every such processor has. It keeps Rust from inlining this before LLVM can.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "sse2"))]
unsafe fn fold_rows<'w, D: QueryData, F: QueryFilter, B>(
    table: &Fetched<'w, D, F>,
    start: usize,
    count: usize,
    mut total: B,
    step: &mut impl FnMut(B, D::Item<'w>) -> B,
) -> B {
    let Fetched { fetch, entities } = *table;
    let mut offset = 0;
    while offset < count {
        let row = start + offset;
        // SAFETY: the caller's promise, and the entity is read from its row.
        unsafe {
            let entity = *entities.as_ptr().add(row);
            if is_match::<D, F>(&fetch, entity, row) {
                total = step(total, D::item(&fetch.0, entity, row));
            }
        }
        offset += 1;
    }
    total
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
        unsafe {
            Pass::<Moving<'_>, (), _, _>::new(context, tables, |len| 0..len, |(), item| step(item))
                .portably(())
        }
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
