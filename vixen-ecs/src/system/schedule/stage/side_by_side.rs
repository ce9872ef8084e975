//! Running a stage on threads. Waking those costs more than many stages do, so a stage uses them
//! only while it is slow. Unless a system panics, the result is the same either way.
//!
//! A system that spawns waits for the earlier ones that take `Commands`, and runs any of those
//! that nobody has started. Systems are started from the last to the first. So one waits only for
//! what began after it, which cannot lie beneath it on a thread's stack, and no wait is endless.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread;
use std::time::Duration;

use rayon::Yield;
use rayon::prelude::*;

use super::{Entry, Round, Stage, World};
use crate::threads::{WORTH_THREADS, timed};
use crate::unwind::FirstPanic;

/// One run as quick as this sends a stage to one thread.
const FAR_FROM_WORTH: Duration = Duration::from_micros(5);
/// So do this many in a row that are merely not worth threads.
const QUICK_RUNS: u32 = 8;
/// From then on, one run in so many is timed.
const SAMPLING: u32 = 16;
/// Systems that wait for each other nest on one stack, so only so many of a stage run at once.
const MOST_NESTED: usize = 8;

#[derive(Default)]
pub(super) struct Threads {
    quick_runs: u32,
    /// One for each system.
    seats: Vec<Seat>,
}

struct Seat {
    takes_commands: bool,
    /// Whoever holds this lock may use the system.
    has_run: Mutex<bool>,
}

impl Seat {
    /// While it waits it does other jobs, since the system that it waits for may need this thread.
    fn take(&self) -> MutexGuard<'_, bool> {
        loop {
            match self.has_run.try_lock() {
                Ok(has_run) => return has_run,
                Err(TryLockError::Poisoned(poisoned)) => return poisoned.into_inner(),
                Err(TryLockError::WouldBlock) if rayon::yield_now() == Some(Yield::Executed) => {}
                Err(TryLockError::WouldBlock) => thread::yield_now(),
            }
        }
    }
}

impl Threads {
    pub(super) fn add(&mut self, entry: &Entry) {
        self.seats
            .push(Seat { takes_commands: entry.takes_commands(), has_run: Mutex::new(false) });
    }
}

/// One run of some systems of a stage.
struct Crew<'a> {
    world: &'a World,
    round: &'a Round<'a>,
    /// The first of as many systems as there are seats.
    entries: *mut Entry,
    seats: &'a [Seat],
    /// How many have been handed to a thread.
    handed_out: AtomicUsize,
    nanoseconds: AtomicU64,
    panic: Mutex<FirstPanic>,
}

// SAFETY: a system is `Send`, and is used only under the lock of its seat. The rest is `Sync`.
unsafe impl Sync for Crew<'_> {}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Crew<'_> {
    fn work(&self) {
        while let Some(position) =
            self.seats.len().checked_sub(self.handed_out.fetch_add(1, Relaxed) + 1)
        {
            // If the lock is taken, a later system is seeing to this one.
            if let Ok(has_run) = self.seats[position].has_run.try_lock() {
                let time = timed(|| self.run_once(position, has_run));
                self.nanoseconds.fetch_add(time.as_nanos() as u64, Relaxed);
            }
        }
    }

    fn wait_for_those_before(&self, position: usize) {
        for (earlier, seat) in self.seats[..position].iter().enumerate().rev() {
            if seat.takes_commands {
                self.run_once(earlier, seat.take());
            }
        }
    }

    /// `has_run` is of the seat at `position`.
    fn run_once(&self, position: usize, mut has_run: MutexGuard<'_, bool>) {
        if std::mem::replace(&mut *has_run, true) {
            return;
        }
        let wait = || self.wait_for_those_before(position);
        let mut panic = FirstPanic::default();
        // SAFETY: the seat's lock is held, so the system is this thread's alone. The world is
        // borrowed mutably for the stage, whose systems never clash.
        panic.catch(|| unsafe {
            (*self.entries.add(position)).run_shared(self.world, self.round, Some(&wait))
        });
        lock(&self.panic).catch(|| panic.resume());
    }
}

impl Stage {
    pub(super) fn run_at_its_pace(&mut self, world: &mut World, round: &Round<'_>) {
        let quick_runs = self.threads.quick_runs;
        let is_slow = quick_runs < QUICK_RUNS;
        let work = if self.entries.len() < 2 || is_slow && rayon::current_num_threads() < 2 {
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
        assert_eq!(self.threads.seats.len(), self.entries.len());
        let mut entries = &mut self.entries[..];
        let mut seats = &mut self.threads.seats[..];
        let mut work = Duration::ZERO;
        while !seats.is_empty() {
            let mut with_commands = (0..seats.len()).filter(|&seat| seats[seat].takes_commands);
            let count = with_commands.nth(MOST_NESTED).unwrap_or(seats.len());
            let (some_entries, some_seats);
            (some_entries, entries) = entries.split_at_mut(count);
            (some_seats, seats) = seats.split_at_mut(count);
            work += run_at_once(world, round, some_entries, some_seats);
        }
        work
    }
}

/// There is a seat for each entry.
fn run_at_once(
    world: &mut World,
    round: &Round<'_>,
    entries: &mut [Entry],
    seats: &mut [Seat],
) -> Duration {
    for seat in seats.iter_mut() {
        seat.has_run = Mutex::new(false);
    }
    let crew = Crew {
        world,
        round,
        entries: entries.as_mut_ptr(),
        seats,
        handed_out: 0.into(),
        nanoseconds: 0.into(),
        panic: Mutex::default(),
    };
    let workers = rayon::current_num_threads().min(crew.seats.len());
    (0..workers).into_par_iter().for_each(|_| crew.work());
    crew.panic.into_inner().unwrap_or_else(PoisonError::into_inner).resume();
    Duration::from_nanos(crew.nanoseconds.into_inner())
}
