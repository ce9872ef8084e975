//! Systems that can run side by side.

#![allow(unsafe_code)]

use crate::system::claims::Claims;
use crate::system::entry::{Entry, Round};
use crate::system::queue::Queue;
use crate::world::World;

/// No two of its systems clash.
#[derive(Default)]
pub(super) struct Stage {
    entries: Vec<Entry>,
    /// The one that takes `Commands`.
    commander: Option<usize>,
    #[cfg(feature = "parallel")]
    pace: threads::Pace,
}

impl Stage {
    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// # Safety
    /// `entry` clashes with none of the stage's.
    pub(super) unsafe fn push(&mut self, entry: Entry) {
        #[cfg(vixen_checks)]
        assert!(self.entries.iter().all(|other| other.clash(&entry).is_none()));
        if entry.claims().any(Claims::takes_commands) {
            self.commander = Some(self.entries.len());
        }
        self.entries.push(entry);
    }

    pub(super) fn run(&mut self, world: &mut World, round: &Round<'_>, queue: &mut Queue) {
        #[cfg(feature = "parallel")]
        self.run_at_its_pace(world, round, queue);
        #[cfg(not(feature = "parallel"))]
        self.run_in_turn(world, round, queue);
    }

    fn run_in_turn(&mut self, world: &mut World, round: &Round<'_>, queue: &mut Queue) {
        for (index, entry) in self.entries.iter_mut().enumerate() {
            let queue = (self.commander == Some(index)).then_some(&mut *queue);
            // SAFETY: the world is borrowed mutably, and one system runs at a time.
            unsafe { entry.run_shared(world, round, queue) };
        }
    }
}

/// Waking threads costs more than many stages do, so a stage uses them only while it is slow.
/// The result is the same either way.
#[cfg(feature = "parallel")]
mod threads {
    use std::sync::Mutex;
    use std::time::{Duration, Instant};

    use rayon::prelude::*;

    use super::{Queue, Round, Stage, World};

    const WORTH_THREADS: Duration = Duration::from_micros(25);
    /// One run as quick as this sends a stage to one thread.
    const FAR_FROM_WORTH: Duration = Duration::from_micros(5);
    /// So do this many in a row that are merely not worth threads.
    const QUICK_RUNS: u32 = 8;
    /// From then on, one run in so many is timed.
    const SAMPLING: u32 = 16;

    #[derive(Default)]
    pub(super) struct Pace {
        quick_runs: u32,
    }

    impl Stage {
        pub(super) fn run_at_its_pace(
            &mut self,
            world: &mut World,
            round: &Round<'_>,
            queue: &mut Queue,
        ) {
            let quick_runs = self.pace.quick_runs;
            let is_slow = quick_runs < QUICK_RUNS;
            let work = if self.entries.len() < 2 || is_slow && rayon::current_num_threads() < 2 {
                return self.run_in_turn(world, round, queue);
            } else if is_slow {
                self.run_side_by_side(world, round, queue)
            } else if quick_runs == QUICK_RUNS + SAMPLING {
                timed(|| self.run_in_turn(world, round, queue))
            } else {
                self.run_in_turn(world, round, queue);
                Duration::ZERO
            };
            self.pace.quick_runs = if work >= WORTH_THREADS {
                0
            } else if quick_runs == QUICK_RUNS + SAMPLING || is_slow && work < FAR_FROM_WORTH {
                QUICK_RUNS
            } else {
                quick_runs + 1
            };
        }

        /// Returns the time that the systems took, added up.
        fn run_side_by_side(
            &mut self,
            world: &mut World,
            round: &Round<'_>,
            queue: &mut Queue,
        ) -> Duration {
            let world = &*world;
            let queue = Mutex::new(Some(queue));
            let each = self.entries.par_iter_mut().enumerate().map(|(index, entry)| {
                let queue =
                    (self.commander == Some(index)).then(|| queue.lock().ok()?.take()).flatten();
                // SAFETY: the world is borrowed mutably, and the systems of a stage never clash.
                timed(|| _ = unsafe { entry.run_shared(world, round, queue) })
            });
            each.sum()
        }
    }

    fn timed(job: impl FnOnce()) -> Duration {
        // The browser's target has no clock, so there a stage uses whatever threads it is given.
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            job();
            return WORTH_THREADS;
        }
        let start = Instant::now();
        job();
        start.elapsed()
    }
}
