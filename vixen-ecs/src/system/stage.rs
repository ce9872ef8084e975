//! Systems that can run side by side.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::claims::Claims;
use super::function::System;
use super::queue::Queue;
use crate::storage::Tick;
use crate::world::World;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

pub(super) struct Entry {
    pub(super) system: Box<dyn System + Send>,
    pub(super) claims: Claims,
    /// Names it in a world's record of last runs.
    id: u64,
    /// How many ticks after its segment's first it runs, whichever thread gets there first.
    position: Tick,
    takes_commands: bool,
}

impl Entry {
    pub(super) fn new(system: Box<dyn System + Send>, claims: Claims, position: Tick) -> Self {
        let (id, takes_commands) = (NEXT_ID.fetch_add(1, Relaxed), claims.takes_commands());
        Self { system, claims, id, position, takes_commands }
    }

    /// Where its last run is, or belongs, in the world's record.
    fn search(&self, world: &World) -> Result<usize, usize> {
        world.last_runs.binary_search_by_key(&self.id, |&(id, _)| id)
    }

    /// # Safety
    /// Nothing that clashes with this system uses the world meanwhile.
    #[inline]
    unsafe fn run(&mut self, world: &World, first_tick: Tick, queue: Option<&mut Queue>) {
        let last_run = if self.claims.is_timed {
            self.search(world).map_or(0, |at| world.last_runs[at].1)
        } else {
            0
        };
        // SAFETY: the caller's promise.
        unsafe { self.system.run_shared(world, first_tick + self.position, last_run, queue) }
    }
}

/// No two of its systems clash.
#[derive(Default)]
pub(super) struct Stage {
    entries: Vec<Entry>,
    has_timed: bool,
    #[cfg(feature = "parallel")]
    pace: threads::Pace,
}

impl Stage {
    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(super) fn clashes_with(&self, claims: &Claims) -> bool {
        self.entries.iter().any(|entry| entry.claims.clash(claims).is_some())
    }

    pub(super) fn push(&mut self, entry: Entry) {
        assert!(!self.clashes_with(&entry.claims));
        self.has_timed |= entry.claims.is_timed;
        self.entries.push(entry);
    }

    pub(super) fn run(&mut self, world: &mut World, first_tick: Tick, queue: &mut Queue) {
        #[cfg(feature = "parallel")]
        self.run_at_its_pace(world, first_tick, queue);
        #[cfg(not(feature = "parallel"))]
        self.run_in_turn(world, first_tick, queue);

        if self.has_timed {
            for entry in self.entries.iter().filter(|entry| entry.claims.is_timed) {
                let record = (entry.id, first_tick + entry.position);
                match entry.search(world) {
                    Ok(at) => world.last_runs[at] = record,
                    Err(at) => world.last_runs.insert(at, record),
                }
            }
        }
    }

    fn run_in_turn(&mut self, world: &mut World, first_tick: Tick, queue: &mut Queue) {
        for entry in &mut self.entries {
            let queue = entry.takes_commands.then_some(&mut *queue);
            // SAFETY: the world is borrowed mutably, and one system runs at a time.
            unsafe { entry.run(world, first_tick, queue) }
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

    use super::{Queue, Stage, Tick, World};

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
            first_tick: Tick,
            queue: &mut Queue,
        ) {
            let quick_runs = self.pace.quick_runs;
            let is_slow = quick_runs < QUICK_RUNS;
            let work = if self.entries.len() < 2 || is_slow && rayon::current_num_threads() < 2 {
                return self.run_in_turn(world, first_tick, queue);
            } else if is_slow {
                self.run_side_by_side(world, first_tick, queue)
            } else if quick_runs == QUICK_RUNS + SAMPLING {
                timed(|| self.run_in_turn(world, first_tick, queue))
            } else {
                self.run_in_turn(world, first_tick, queue);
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
            first_tick: Tick,
            queue: &mut Queue,
        ) -> Duration {
            let (world, queue) = (&*world, Mutex::new(Some(queue)));
            let each = self.entries.par_iter_mut().map(|entry| {
                let queue = entry.takes_commands.then(|| queue.lock().ok()?.take()).flatten();
                // SAFETY: the world is borrowed mutably, and the systems of a stage never clash.
                timed(|| unsafe { entry.run(world, first_tick, queue) })
            });
            each.sum()
        }
    }

    fn timed(job: impl FnOnce()) -> Duration {
        let start = Instant::now();
        job();
        start.elapsed()
    }
}
