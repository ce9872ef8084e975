//! Running one system.

use super::entry::{Entry, Round};
use super::failure::Failures;
use super::function::System;
use super::queue::Queue;
use super::{IntoSystem, RunError, RunFailure};
use crate::unwind::FirstPanic;
use crate::world::World;

/// What a run needs beside its world.
pub(super) struct Run<'a> {
    queue: &'a mut Queue,
    /// The hash of the names in the schedule.
    pub(super) schedule: u32,
    unsettled: Failures,
    pub(super) failures: Vec<RunFailure>,
}

impl<'a> Run<'a> {
    pub(super) fn new(queue: &'a mut Queue, schedule: u32) -> Self {
        Self { queue, schedule, unsettled: Failures::default(), failures: Vec::new() }
    }

    /// Runs `systems` from the world's tick on, and then applies what they queued. If they panic,
    /// it is dropped instead.
    pub(super) fn round<R>(
        &mut self,
        world: &mut World,
        has_resources: bool,
        systems: impl FnOnce(&mut World, &Round<'_>, &mut Queue) -> R,
    ) -> R {
        let round =
            Round { first_tick: world.storage.tick, failures: &self.unsettled, has_resources };
        let mut panic = FirstPanic::default();
        let result = panic.catch(|| systems(world, &round, self.queue));
        self.unsettled.settle(&mut self.failures);
        match result {
            Some(_) => self.queue.apply(world, &mut self.failures),
            None => self.queue.discard(world, &mut panic),
        }
        panic.resume();
        result.expect("nothing panicked")
    }

    /// Runs a phase's conditions, or a system that takes `&mut World`. Says whether they held.
    pub(super) fn alone(&mut self, world: &mut World, entry: &mut Entry) -> bool {
        entry.attach(world, self.schedule);
        self.round(world, false, |world, round, _| {
            world.storage.tick += entry.delay_by(0);
            let holds = entry.run_alone(world, round, None);
            entry.note_looks(world);
            holds
        })
    }
}

/// # Systems
impl World {
    /// Runs one system, and applies its commands. For a game's loop, use a
    /// [`Schedule`](crate::Schedule): here `Added` and `Changed` mean ever, a `Local` is new, and
    /// a reader sees every event that the world holds.
    ///
    /// # Errors
    /// If a resource is missing, in which case the system does not run, or it or a command fails.
    ///
    /// # Panics
    /// If the system's own parameters conflict.
    pub fn run<Marker>(&mut self, system: impl IntoSystem<Marker>) -> Result<(), RunError> {
        self.run_entry(system.into_local_entry())
    }

    fn run_entry(&mut self, mut entry: Entry<dyn System + '_>) -> Result<(), RunError> {
        entry.claims().flat_map(|claims| &claims.logs).for_each(|(log, _)| _ = self.open_log(log));
        let mut queue = Queue::default();
        let mut run = Run::new(&mut queue, 0);
        run.round(self, false, |world, round, queue| entry.run_alone(world, round, Some(queue)));
        self.cap_events();
        RunError::unless_empty(run.failures)
    }
}
