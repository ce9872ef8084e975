//! Sharing the rows of a query among threads.

use std::any::type_name;
use std::ops::Range;
use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use rayon::prelude::*;

use super::each::{Pass, fold_holders};
use super::selection::Selection;
use super::{Context, QueryData, QueryFilter};
use crate::threads::{WORTH_THREADS, timed};

/// More jobs than threads, so that one slow job holds nobody up.
const JOBS_PER_THREAD: usize = 16;

/// How long a row took the last time that each loop ran, in picoseconds, below a tag of the loop.
/// It only decides whether threads are used, so two loops may well share a place.
static PACES: [AtomicU64; 256] = [const { AtomicU64::new(0) }; 256];

struct Pace {
    place: &'static AtomicU64,
    tag: u64,
}

impl Pace {
    /// A closure has no `TypeId`, so a loop goes by where it is called and by its closure's name.
    fn of<Visit>(call: &'static Location<'static>) -> Self {
        let bits = std::ptr::from_ref(call).addr() ^ type_name::<Visit>().as_ptr().addr();
        let hash = (bits as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Self { place: &PACES[(hash >> 56) as usize], tag: hash >> 24 << 32 | 1 << 32 }
    }

    /// The first run is taken to be slow.
    fn is_quick_for(&self, rows: usize) -> bool {
        let known = self.place.load(Relaxed);
        let picoseconds = u128::from(known as u32) * rows as u128;
        known >> 32 == self.tag >> 32 && picoseconds < 2 * WORTH_THREADS.as_nanos() * 1000
    }

    fn note(&self, work: Duration, rows: usize) {
        let picoseconds = u32::try_from(work.as_nanos() * 1000 / rows as u128).unwrap_or(u32::MAX);
        self.place.store(self.tag | u64::from(picoseconds), Relaxed);
    }
}

/// Splits the matches into jobs, in order. Each job has one of `states`, which gains as many as
/// are needed.
///
/// # Safety
/// As [`for_each`](super::each::for_each).
#[track_caller]
pub(super) unsafe fn for_each_in_jobs<
    'w,
    D: QueryData,
    F: QueryFilter,
    State: Default + Send,
    Visit,
>(
    context: Context<'w>,
    states: &mut Vec<State>,
    visit: Visit,
) where
    Visit: Fn(&mut State, D::Item<'w>) + Sync,
{
    let selection = Selection::<D, F>::new(context);
    let holders = selection.holders();
    let tables = selection.tables();
    let total = match &holders {
        Some(holders) => holders.as_slice().len(),
        None => selection.lengths(tables).sum(),
    };
    let run = |state: &mut State, mut rows: Range<usize>| {
        let step = |(), item| visit(state, item);
        // SAFETY: the caller's promise, and no two jobs share a row or a holder.
        timed(|| unsafe {
            if let Some(holders) = &holders {
                return fold_holders(&selection, &holders.as_slice()[rows], (), step);
            }
            let window = move |len: usize| {
                let own = rows.start.min(len)..rows.end.min(len);
                rows = rows.start - own.start..rows.end - own.end;
                own
            };
            Pass::<D, F, _, _>::new(context, tables, window, step).run(());
        })
    };
    if total == 0 {
        return;
    }

    let pace = Pace::of::<Visit>(Location::caller());
    let threads = rayon::current_num_threads();
    let count = if threads < 2 || pace.is_quick_for(total) {
        1
    } else {
        total.min(threads * JOBS_PER_THREAD)
    };
    states.resize_with(count.max(states.len()), State::default);
    let size = total.div_ceil(count);
    let job =
        |(nth, state): (usize, _)| run(state, total.min(nth * size)..total.min((nth + 1) * size));
    let work = match &mut states[..count] {
        [only] => job((0, only)),
        several => several.par_iter_mut().enumerate().map(job).sum(),
    };
    pace.note(work, total);
}
