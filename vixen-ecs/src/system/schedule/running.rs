//! One run of a schedule.

use super::timings::Measuring;
use super::transitions::Transitions;
use super::{Phase, Schedule};
use crate::system::run::Run;
use crate::system::span::span;
use crate::system::{RunError, RunFailure, Time};
use crate::unwind::FirstPanic;
use crate::world::{Sender, World};

/// What a run would otherwise work out anew.
pub(super) struct Summary {
    hash: u32,
    sender: Sender,
    /// A copy for the world to hold during a run. Making one takes atomic operations.
    spare: Option<Sender>,
    has_readers: bool,
}

impl Schedule {
    /// Has the world keep events for the schedule's readers from now on, until it is dropped.
    /// Its first run does so too, so this is for a schedule that may first run frames after a sender.
    pub fn attach(&self, world: &mut World) {
        world.last_runs.forget_dropped();
        world.release_dropped_senders();
        let hash = self.hash();
        for reader in &self.readers {
            reader.attach(world, hash);
        }
        for phase in self.frame_phases() {
            phase.attach(world, hash);
        }
    }

    /// Has its readers pass over their events, as when a condition skips each of its systems.
    pub(in crate::system) fn skip(&self, world: &mut World) {
        self.all_phases().for_each(|phase| phase.skip(world));
    }

    /// Tells it from the game's other schedules in a file, where two have a system of one name.
    pub(in crate::system) fn hash(&self) -> u32 {
        let mix = |hash: u32, phase: &Phase| hash.rotate_left(7) ^ phase.hash as u32;
        match &self.summary {
            Some(summary) => summary.hash,
            None => self.all_phases().fold(0, mix),
        }
    }

    #[inline]
    pub(in crate::system) fn set_host(&mut self, host: u32) {
        if self.host != host {
            self.host = host;
            self.summary = None;
        }
    }

    #[cold]
    fn summarize(&self) -> Summary {
        let hash = self.hash();
        let sender = Sender { owner: Some(self.ticket.downgrade()), schedule: hash ^ self.host };
        Summary { hash, sender, spare: None, has_readers: self.all_readers().next().is_some() }
    }

    /// Runs every system whose conditions hold, and applies their commands. Then it drops the
    /// events that no reader is waiting for, except those that this run has sent.
    ///
    /// # Errors
    /// If a system or a command fails, in which case the rest go on. If a resource is missing, in
    /// which case only exits and entries run; behind a condition, only the system that needs it is left out.
    /// A resource that is removed during the run ends it before the next systems that need it.
    ///
    /// # Panics
    /// If a system does. The commands that were waiting are dropped, and the world stays usable.
    pub fn run(&mut self, world: &mut World) -> Result<(), RunError> {
        span!("schedule");
        if self.measuring == Measuring::EachRun {
            self.start_timings(Measuring::EachRun);
        }
        self.attach(world);
        let mut summary = self.summary.take().unwrap_or_else(|| self.summarize());
        let outcome = self.run_as(&mut summary, world);
        self.summary = Some(summary);
        outcome
    }

    #[inline]
    fn run_as(&mut self, summary: &mut Summary, world: &mut World) -> Result<(), RunError> {
        let Summary { hash, sender, spare, has_readers } = summary;
        let mut run = Run::new(*hash);
        run.is_measured = self.measuring != Measuring::Off;
        run.is_observed = world.is_observed();
        if run.is_observed {
            world.show_work_so_far();
        }
        // Entering a state may bring the resources, so then they are looked for after that.
        if !*has_readers && !self.finds_resources(world, &mut run) {
            return RunError::unless_empty(run.failures);
        }
        let (outer, unclaimed) =
            world.begin_sending(spare.take().unwrap_or_else(|| sender.clone()));
        for reader in unclaimed {
            run.failures.push(RunFailure::of_unclaimed(reader));
        }
        let is_outermost = outer.is_none();
        let mut panic = FirstPanic::default();
        panic.catch(|| {
            if *has_readers || is_outermost && world.has_written_change() {
                self.follow_states(world, &mut run, is_outermost);
            }
            if !*has_readers || self.finds_resources(world, &mut run) {
                self.run_phases(world, &mut run);
            }
        });
        panic.catch(|| *spare = world.end_sending(sender, outer));
        if is_outermost && let Some(time) = world.resources.get_mut::<Time>() {
            time.end_frame();
        }
        panic.resume();
        RunError::unless_empty(run.failures)
    }

    fn follow_states(&mut self, world: &mut World, run: &mut Run, is_outermost: bool) {
        let is_behind = self.all_readers().any(|reader| reader.is_behind(world));
        if is_behind || is_outermost && world.has_written_change() {
            Transitions::new(self.all_readers_mut().collect(), world, run).run(is_outermost);
        }
        self.all_readers_mut().for_each(|reader| reader.skip_the_rest(world));
    }

    #[inline]
    fn run_phases(&mut self, world: &mut World, run: &mut Run) {
        if self.phases.iter_mut().all(|phase| phase.run(world, run)) {
            self.last.run(world, run);
        }
    }

    /// Reports each resource that a system is sure to need, and that the world lacks.
    #[inline]
    fn finds_resources(&self, world: &World, run: &mut Run) -> bool {
        let earlier = run.failures.len();
        for phase in self.frame_phases() {
            phase.check_resources(world, &mut run.failures);
        }
        run.failures.len() == earlier
    }
}
