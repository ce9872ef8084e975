//! A named part of a schedule.

use std::fmt;

use super::segment::Segment;
use crate::system::entry::Entry;
use crate::system::run::Run;
use crate::system::{Condition, IntoSystem, RunFailure};
use crate::world::World;

/// A named part of a [`Schedule`](crate::Schedule), at whose end commands apply. It comes from
/// [`Schedule::phase`](crate::Schedule::phase), which has an example.
pub struct Phase {
    pub(super) name: String,
    conditions: Entry,
    segments: Vec<Segment>,
}

impl Phase {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.to_owned(), conditions: Entry::default(), segments: Vec::new() }
    }

    /// Adds a system after the phase's others.
    ///
    /// # Panics
    /// If the system's own parameters conflict, with its name and the type's.
    pub fn add<Marker: 'static>(
        &mut self,
        system: impl IntoSystem<Marker> + Send + 'static,
    ) -> &mut Self {
        self.push(system.into_entry());
        self
    }

    fn push(&mut self, entry: Entry) {
        match self.segments.last_mut().filter(|segment| !segment.is_ended()) {
            Some(segment) => segment.push(entry),
            None => self.segments.push_mut(Segment::default()).push(entry),
        }
    }

    /// Has the whole phase run only when `condition` holds at its start. It is as
    /// [`IntoSystem::run_if`] in all else.
    pub fn run_if<Marker: 'static>(
        &mut self,
        condition: impl Condition<Marker> + Send + 'static,
    ) -> &mut Self {
        self.conditions.guard(condition.into_part());
        self
    }

    pub(super) fn stages(&self) -> impl Iterator<Item = &[Entry]> {
        self.segments.iter().flat_map(Segment::stages)
    }

    fn attachable(&self) -> impl Iterator<Item = &Entry> {
        self.segments.iter().flat_map(Segment::attachable)
    }

    pub(super) fn attach(&self, world: &mut World) {
        self.conditions.attach(world);
        self.attachable().for_each(|entry| entry.attach(world));
    }

    /// Reports the resources that it is sure to need, and that the world lacks.
    pub(super) fn check_resources(&self, world: &World, failures: &mut Vec<RunFailure>) {
        if !self.conditions.is_conditional() {
            self.segments.iter().for_each(|segment| _ = segment.finds_resources(world, failures));
        }
    }

    /// False if it ends the run, as a resource has gone that was there at the start.
    pub(super) fn run(&mut self, world: &mut World, run: &mut Run<'_>) -> bool {
        let is_sure = !self.conditions.is_conditional();
        if !is_sure && !run.alone(world, &mut self.conditions) {
            self.attachable().for_each(|entry| entry.skip(world));
            return true;
        }
        self.segments.iter_mut().all(|segment| {
            let goes_on = !is_sure || segment.finds_resources(world, &mut run.failures);
            if goes_on {
                segment.run(world, run, is_sure);
            }
            goes_on
        })
    }
}

impl fmt::Debug for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Phase").field("name", &self.name).finish_non_exhaustive()
    }
}
