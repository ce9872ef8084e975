//! Systems that can run side by side.

#![allow(unsafe_code)]

#[cfg(feature = "parallel")]
mod side_by_side;

use std::slice;

use crate::stopwatch::Stopwatch;
use crate::system::entry::{Entry, Round};
use crate::system::run::Systems;
use crate::unwind::FirstPanic;
use crate::world::World;

/// No two of its systems clash.
#[derive(Default)]
pub(super) struct Stage {
    entries: Vec<Entry>,
    #[cfg(feature = "parallel")]
    threads: side_by_side::Threads,
}

impl Stage {
    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(super) fn entry_mut(&mut self, position: usize) -> &mut impl Systems {
        &mut self.entries[position]
    }

    pub(super) fn clear_timings(&mut self) {
        self.entries.iter_mut().for_each(Entry::clear_timings);
    }

    /// # Safety
    /// `entry` clashes with none of the stage's.
    pub(super) unsafe fn push(&mut self, entry: Entry) {
        #[cfg(vixen_checks)]
        assert!(self.entries.iter().all(|other| other.clash(&entry).is_none()));
        #[cfg(feature = "parallel")]
        self.threads.add(&entry);
        self.entries.push(entry);
    }

    pub(super) fn run(&mut self, world: &mut World, round: &Round<'_>) {
        if round.is_observed {
            return self.run_observed(world, round);
        }
        #[cfg(feature = "parallel")]
        self.run_at_its_pace(world, round);
        #[cfg(not(feature = "parallel"))]
        run_in_turn(&mut self.entries, world, round);
    }

    #[cold]
    fn run_observed(&mut self, world: &mut World, round: &Round<'_>) {
        for entry in &mut self.entries {
            // What a system has written before its panic is its own work too.
            let mut panic = FirstPanic::default();
            panic.catch(|| run_in_turn(slice::from_mut(entry), world, round));
            panic.catch(|| entry.show_work(world));
            panic.resume();
        }
    }
}

fn run_in_turn(entries: &mut [Entry], world: &mut World, round: &Round<'_>) {
    let mut watch = Stopwatch::start_if(round.is_measured);
    for entry in entries {
        // SAFETY: the world is borrowed mutably, and one system runs at a time.
        unsafe { entry.run_shared(world, round) };
        watch.lap(&mut entry.spent);
    }
}
