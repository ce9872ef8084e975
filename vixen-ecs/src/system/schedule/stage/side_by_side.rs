//! Running a stage on threads. A stage uses them only while it gains from them.
//! Unless a system panics, the result is the same either way.
//!
//! The systems that take `Commands` are one job, in their order, since a handle depends on the
//! spawns before it. So no system ever waits for another.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::{Entry, Round, Stage, World, run_in_turn};
use crate::stopwatch::Stopwatch;
use crate::storage::grown_to;
use crate::threads::{Pace, timed};
use crate::unwind::FirstPanic;

#[derive(Default)]
pub(super) struct Threads {
    /// The positions of each job's systems. Soundness rests on each being here once.
    jobs: Vec<Vec<usize>>,
    job_with_commands: Option<usize>,
    system_count: usize,
    pace: Pace,
}

impl Threads {
    pub(super) fn add(&mut self, entry: &Entry) {
        let mut job = self.jobs.len();
        if entry.takes_commands() {
            job = *self.job_with_commands.get_or_insert(job);
        }
        grown_to(&mut self.jobs, job).push(self.system_count);
        self.system_count += 1;
    }
}

/// One run of a stage.
struct Crew<'a> {
    world: &'a World,
    round: &'a Round<'a>,
    entries: *mut Entry,
    panic: Mutex<FirstPanic>,
}

// SAFETY: a system is `Send`, and only its one job uses it. The rest is `Sync`.
unsafe impl Sync for Crew<'_> {}

impl Crew<'_> {
    /// # Safety
    /// The positions are among the entries, and no other thread uses those meanwhile.
    unsafe fn run(&self, job: &[usize]) {
        let mut panic = FirstPanic::default();
        let mut watch = Stopwatch::start_if(self.round.is_measured);
        for &position in job {
            // SAFETY: the caller's promise.
            let entry = unsafe { &mut *self.entries.add(position) };
            // SAFETY: the world is borrowed mutably for the stage, whose systems never clash.
            panic.catch(|| unsafe { entry.run_shared(self.world, self.round) });
            watch.lap(&mut entry.spent);
        }
        self.panic.lock().unwrap_or_else(PoisonError::into_inner).catch(|| panic.resume());
    }
}

impl Stage {
    pub(super) fn run_at_its_pace(&mut self, world: &mut World, round: &Round<'_>) {
        let Self { entries, threads } = self;
        if threads.jobs.len() < 2 {
            return run_in_turn(entries, world, round);
        }
        let attempt = threads.pace.attempt(1);
        if !attempt.is_shared() {
            run_in_turn(entries, world, round);
            return attempt.finish_alone();
        }
        assert_eq!(threads.system_count, entries.len());
        let crew = Crew { world, round, entries: entries.as_mut_ptr(), panic: Mutex::default() };
        // SAFETY: each entry is in one job, which runs once.
        let run = |job: &Vec<usize>| timed(|| unsafe { crew.run(job) });
        attempt.finish_shared(threads.jobs.par_iter().with_max_len(1).map(run).sum());
        crew.panic.into_inner().unwrap_or_else(PoisonError::into_inner).resume();
    }
}
