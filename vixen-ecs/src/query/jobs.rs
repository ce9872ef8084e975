//! Sharing the rows of a query among threads.

use std::any::type_name;
use std::ops::Range;
use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::each::{Pass, fold_holders};
use super::selection::Selection;
use super::{Context, QueryData, QueryFilter};
use crate::storage::grown_to;
use crate::threads::{Pace, timed};

/// More jobs than threads, so that one slow job holds nobody up.
const JOBS_PER_THREAD: usize = 16;

/// The pace of each loop, after a hash of the loop. Two may share a place, and then take turns.
static PACES: [(AtomicU64, Pace); 1024] = [const { (AtomicU64::new(0), Pace::new()) }; 1024];

/// A closure has no `TypeId`, so a loop goes by where it is called and by its closure's name.
fn pace_of<Visit>(call: &'static Location<'static>) -> &'static Pace {
    let bits = std::ptr::from_ref(call).addr() ^ type_name::<Visit>().as_ptr().addr();
    let hash = (bits as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let (owner, pace) = &PACES[(hash >> 32) as usize % PACES.len()];
    if owner.load(Relaxed) != hash {
        owner.store(hash, Relaxed);
        pace.forget();
    }
    pace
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
        unsafe {
            if let Some(holders) = &holders {
                return fold_holders(&selection, &holders.as_slice()[rows], (), step);
            }
            let window = move |len: usize| {
                let own = rows.start.min(len)..rows.end.min(len);
                rows = rows.start - own.start..rows.end - own.end;
                own
            };
            Pass::<D, F, _, _>::new(context, tables, window, step).run(());
        }
    };
    if total == 0 {
        return;
    }

    let attempt = pace_of::<Visit>(Location::caller()).attempt(total);
    if !attempt.is_shared() {
        run(grown_to(states, 0), 0..total);
        return attempt.finish_alone();
    }
    let count = total.min(rayon::current_num_threads() * JOBS_PER_THREAD);
    states.resize_with(count.max(states.len()), State::default);
    let size = total.div_ceil(count);
    let job = |(nth, state): (usize, _)| {
        timed(|| run(state, total.min(nth * size)..total.min((nth + 1) * size)))
    };
    attempt.finish_shared(states[..count].par_iter_mut().enumerate().map(job).sum());
}
