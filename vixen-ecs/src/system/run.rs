//! Running one system.

use super::entry::{Entry, Part, Round};
use super::failure::Failures;
use super::function::{Bound, Evaluation, Function, System};
use super::name::SystemName;
use super::queue::Queue;
use super::span::span;
use super::{IntoSystem, RunError, RunFailure};
use crate::stopwatch::Stopwatch;
use crate::storage::Reach;
use crate::unwind::FirstPanic;
use crate::world::{Marks, World};

/// The systems of a round, and what they leave for its end.
pub(super) trait Systems {
    /// In the order in which the systems were added.
    fn for_each_queue(&mut self, visit: &mut impl FnMut(&mut Queue, &SystemName));

    /// Gives a mark to each that has asked after a resource and had none.
    fn enrol_the_curious(&mut self, marks: &mut Marks);
}

/// What a run needs beside its world.
pub(super) struct Run {
    /// The hash of the names in the schedule.
    pub(super) schedule: u32,
    pub(super) is_measured: bool,
    pub(super) is_observed: bool,
    unsettled: Failures,
    pub(super) failures: Vec<RunFailure>,
}

impl Run {
    pub(super) fn new(schedule: u32) -> Self {
        Self {
            schedule,
            is_measured: false,
            is_observed: false,
            unsettled: Failures::default(),
            failures: Vec::new(),
        }
    }

    /// For a part of it whose systems go by another schedule's hash.
    pub(super) fn of_part(&self, schedule: u32) -> Self {
        Self { is_measured: self.is_measured, is_observed: self.is_observed, ..Self::new(schedule) }
    }

    /// Runs `systems` from the world's tick on, and then applies what they queued. If they panic,
    /// it is dropped instead, and the handles that were promised never come alive.
    pub(super) fn round<Group: Systems, R>(
        &mut self,
        world: &mut World,
        has_resources: bool,
        systems: &mut Group,
        run: impl FnOnce(&mut Group, &mut World, &Round<'_>) -> R,
    ) -> R {
        let first_tick = world.storage.tick;
        let round = Round {
            first_tick,
            failures: &self.unsettled,
            has_resources,
            promised: 0.into(),
            schedule: self.schedule,
            has_newly_curious: false.into(),
            is_measured: self.is_measured,
            is_observed: self.is_observed,
        };
        let mut panic = FirstPanic::default();
        let result = panic.catch(|| run(systems, world, &round));
        if round.has_newly_curious.into_inner() {
            systems.enrol_the_curious(&mut world.last_runs);
        }
        let promised = round.promised.into_inner();
        self.unsettled.settle(&mut self.failures);
        if result.is_none() {
            world.storage.skip_handles(promised);
            systems.for_each_queue(&mut |queue, _| queue.discard(&mut panic));
        } else {
            // They are set aside first, so that hooks that spawn get other handles.
            world.storage.hold_handles(promised);
            systems.for_each_queue(&mut |queue, system| {
                if !queue.is_empty() {
                    let outer = world.begin_work_if(self.is_observed, &system);
                    {
                        span!("commands", name = %system);
                        let mut watch = Stopwatch::start_if(self.is_measured);
                        queue.apply(world, system, &mut self.failures, &mut panic);
                        watch.lap(&mut queue.spent);
                    }
                    if self.is_observed {
                        // The later queues must apply, even if the observer panics.
                        panic.catch(|| world.end_work(outer));
                    }
                } else if self.is_observed {
                    // So two recordings have the same steps, whichever has had commands.
                    panic.catch(|| world.show(&system.to_string(), Reach::Types(&[])));
                }
            });
        }
        panic.resume();
        result.expect("nothing panicked")
    }

    /// Runs a phase's conditions, or a system that takes `&mut World`. Says whether they held.
    pub(super) fn alone(&mut self, world: &mut World, entry: &mut Entry) -> bool {
        entry.attach(world, self.schedule);
        self.round(world, false, entry, |entry, world, round| {
            world.storage.tick += entry.delay_by(0);
            let name = entry.name();
            // A phase's conditions have no name, and write nothing.
            let is_shown = round.is_observed && !name.given.is_empty();
            let holds = world.work_as(name, is_shown, |world| {
                let mut watch = Stopwatch::start_if(round.is_measured);
                let earlier = world.time_of_observer();
                let holds = entry.run_alone(world, round);
                watch.lap(&mut entry.spent);
                if round.is_observed {
                    let observing = world.time_of_observer().saturating_sub(earlier);
                    entry.spent = entry.spent.saturating_sub(observing);
                }
                holds
            });
            entry.note_looks(world);
            holds
        })
    }
}

/// What [`World::eval`] takes: a function like a [system](IntoSystem), which may return anything
/// that borrows nothing from its parameters. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be evaluated",
    note = "its parameters are those of a system, such as `Query` and `Res`",
    note = "what it returns cannot borrow from them; copy or clone that"
)]
pub trait Evaluate<Marker, Output>: Function<Marker, Output = Output> {}

#[diagnostic::do_not_recommend]
impl<Marker, Output, F: Function<Marker, Output = Output>> Evaluate<Marker, Output> for F {}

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

    /// As [`run`](Self::run), for a function that returns a value. It suits a test, or a question
    /// from outside the schedule.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Gold(u32);
    /// let mut world = World::new();
    /// world.spawn_batch([Gold(3), Gold(4)]);
    /// let total: u32 = world.eval(|purses: Query<&Gold>| purses.iter().map(|gold| gold.0).sum())?;
    /// assert_eq!(total, 7);
    /// # Ok::<(), vixen_ecs::RunError>(())
    /// ```
    ///
    /// # Errors
    /// If a resource is missing, a [`Single`](crate::Single) has no one match, or a command fails.
    ///
    /// # Panics
    /// If the function's own parameters conflict.
    pub fn eval<Marker, Output>(
        &mut self,
        function: impl Evaluate<Marker, Output>,
    ) -> Result<Output, RunError> {
        let mut output = None;
        let (bound, claims) = Bound::new(function);
        let evaluation = Box::new(Evaluation { bound: *bound, output: &mut output });
        self.run_entry(Entry::new(Part::new(evaluation, claims)))?;
        Ok(output.expect("with no failure, it has run"))
    }

    fn run_entry(&mut self, mut entry: Entry<dyn System + '_>) -> Result<(), RunError> {
        entry.claims().flat_map(|claims| &claims.logs).for_each(|(log, _)| _ = self.open_log(log));
        let mut run = Run::new(0);
        run.round(self, false, &mut entry, Entry::run_alone);
        self.cap_events();
        RunError::unless_empty(run.failures)
    }
}
