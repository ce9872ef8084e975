//! Running a stage on threads. Waking those costs more than many stages do, so a stage uses them
//! only while it is slow. Unless a system panics, the result is the same either way.
//!
//! The systems that take `Commands` are one job, in their order, since a handle depends on the
//! spawns before it. So no system ever waits for another.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rayon::prelude::*;

use super::{Entry, Round, Stage, World};
use crate::storage::grown_to;
use crate::threads::{WORTH_THREADS, timed};
use crate::unwind::FirstPanic;

/// One run as quick as this sends a stage to one thread.
const FAR_FROM_WORTH: Duration = Duration::from_micros(5);
/// So do this many in a row that are merely not worth threads.
const QUICK_RUNS: u32 = 8;
/// From then on, one run in so many is timed.
const SAMPLING: u32 = 16;

#[derive(Default)]
pub(super) struct Threads {
    quick_runs: u32,
    /// The positions of each job's systems. Soundness rests on each being here once.
    jobs: Vec<Vec<usize>>,
    job_with_commands: Option<usize>,
    system_count: usize,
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
        for &position in job {
            // SAFETY: the caller's promise. The world is borrowed mutably for the stage, whose
            // systems never clash.
            panic.catch(|| unsafe {
                (*self.entries.add(position)).run_shared(self.world, self.round)
            });
        }
        self.panic.lock().unwrap_or_else(PoisonError::into_inner).catch(|| panic.resume());
    }
}

impl Stage {
    pub(super) fn run_at_its_pace(&mut self, world: &mut World, round: &Round<'_>) {
        let quick_runs = self.threads.quick_runs;
        let is_slow = quick_runs < QUICK_RUNS;
        let work = if self.threads.jobs.len() < 2 || is_slow && rayon::current_num_threads() < 2 {
            return self.run_in_turn(world, round);
        } else if is_slow {
            self.run_side_by_side(world, round)
        } else if quick_runs == QUICK_RUNS + SAMPLING {
            timed(|| self.run_in_turn(world, round))
        } else {
            self.run_in_turn(world, round);
            Duration::ZERO
        };
        self.threads.quick_runs = if work >= WORTH_THREADS {
            0
        } else if quick_runs == QUICK_RUNS + SAMPLING || is_slow && work < FAR_FROM_WORTH {
            QUICK_RUNS
        } else {
            quick_runs + 1
        };
    }

    /// Returns the time that the systems took, added up.
    fn run_side_by_side(&mut self, world: &mut World, round: &Round<'_>) -> Duration {
        assert_eq!(self.threads.system_count, self.entries.len());
        let crew =
            Crew { world, round, entries: self.entries.as_mut_ptr(), panic: Mutex::default() };
        // SAFETY: each entry is in one job, which runs once.
        let run = |job: &Vec<usize>| timed(|| unsafe { crew.run(job) });
        let work = self.threads.jobs.par_iter().with_max_len(1).map(run).sum();
        crew.panic.into_inner().unwrap_or_else(PoisonError::into_inner).resume();
        work
    }
}
