//! A named part of a schedule.

use std::fmt;
use std::panic::Location;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::handlers::StateReader;
use super::segment::Segment;
use super::timings::Measuring;
use crate::system::entry::Entry;
use crate::system::run::Run;
use crate::system::{Condition, IntoSystem, RunFailure};
use crate::world::{StateType, World};

/// How many systems of a schedule have each name. Its phases share this.
pub(super) type NameCounts = Arc<Mutex<FxHashMap<&'static str, u32>>>;

/// A named part of a [`Schedule`](crate::Schedule), at whose end commands apply. It comes from
/// [`Schedule::phase`](crate::Schedule::phase), which has an example, and from
/// [`on_enter`](crate::Schedule::on_enter) and [`on_exit`](crate::Schedule::on_exit).
pub struct Phase {
    pub(super) name: String,
    conditions: Entry,
    segments: Vec<Segment>,
    pub(super) name_counts: NameCounts,
    /// A hash of the names of its systems, and of the lines of those that are closures.
    pub(super) hash: u64,
    /// Those that its conditions ask about.
    states: Vec<&'static StateType>,
    /// The exits and entries of its fixed steps, which must not wait for a step.
    pub(super) readers: Vec<StateReader>,
}

impl Phase {
    pub(super) fn new(name: &str, name_counts: &NameCounts) -> Self {
        Self {
            name: name.to_owned(),
            conditions: Entry::default(),
            segments: Vec::new(),
            name_counts: name_counts.clone(),
            hash: 0,
            states: Vec::new(),
            readers: Vec::new(),
        }
    }

    /// Adds a system after the phase's others.
    ///
    /// # Panics
    /// If the system's own parameters conflict, with its name and the type's.
    #[track_caller]
    pub fn add<Marker: 'static>(
        &mut self,
        system: impl IntoSystem<Marker> + Send + 'static,
    ) -> &mut Self {
        self.push(system.into_entry(), Location::caller());
        self
    }

    /// Counts one more system of this name, and returns how many there were.
    fn count_name(&self, name: &'static str) -> u32 {
        let mut counts = self.name_counts.lock().unwrap_or_else(PoisonError::into_inner);
        let count = counts.entry(name).or_default();
        *count += 1;
        *count - 1
    }

    fn push(&mut self, mut entry: Entry, place: &'static Location<'static>) {
        entry.enter(self.count_name(entry.name().given), place);
        note_states(&mut self.states, &entry);
        self.readers.append(&mut entry.take_readers());
        let line = entry.name().place.map_or(0, Location::line);
        self.hash = xxh3_64_with_seed(entry.name().given.as_bytes(), self.hash ^ u64::from(line));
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
        note_states(&mut self.states, &self.conditions);
        self.conditions.name_marks(&format!("phase {}", self.name));
        self
    }

    pub(super) fn stages(&self) -> impl Iterator<Item = &[Entry]> {
        self.segments.iter().flat_map(Segment::stages)
    }

    /// In the order in which they were added.
    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.segments.iter().flat_map(Segment::entries)
    }

    pub(super) fn list_timings<'p>(&'p self, timings: &mut Vec<(&'p str, Duration)>) {
        self.conditions.list_timings(timings);
        self.entries().for_each(|entry| entry.list_timings(timings));
    }

    /// `of_steps` is for the schedules that it runs.
    pub(super) fn start_timings(&mut self, of_steps: Measuring) {
        self.conditions.clear_timings();
        for segment in &mut self.segments {
            segment.clear_timings();
            if let Some(inner) = segment.inner_mut() {
                inner.start_timings(of_steps);
            }
        }
    }

    fn attachable(&self) -> impl Iterator<Item = &Entry> {
        self.segments.iter().flat_map(Segment::attachable)
    }

    pub(super) fn attach(&self, world: &mut World, schedule: u32) {
        for state in &self.states {
            (state.open)(world);
        }
        for reader in &self.readers {
            reader.attach(world, schedule);
        }
        if self.conditions.is_conditional() {
            self.conditions.attach(world, schedule);
        }
        for segment in &self.segments {
            segment.attach(world, schedule);
        }
    }

    /// Reports the resources that it is sure to need, and that the world lacks.
    pub(super) fn check_resources(&self, world: &World, failures: &mut Vec<RunFailure>) {
        if !self.conditions.is_conditional() {
            self.segments.iter().for_each(|segment| _ = segment.finds_resources(world, failures));
        }
    }

    /// False if it ends the run, as a resource has gone that was there at the start.
    pub(super) fn run(&mut self, world: &mut World, run: &mut Run) -> bool {
        if self.conditions.is_conditional() {
            self.run_now_and_then(world, run);
            return true;
        }
        self.segments.iter_mut().all(|segment| {
            let goes_on = segment.finds_resources(world, &mut run.failures);
            if goes_on {
                segment.run(world, run, true);
            }
            goes_on
        })
    }

    /// For a phase that is not sure to run, so that a missing resource leaves out only its system.
    pub(super) fn run_now_and_then(&mut self, world: &mut World, run: &mut Run) {
        if self.conditions.is_conditional() && !run.alone(world, &mut self.conditions) {
            return self.skip(world);
        }
        for segment in &mut self.segments {
            segment.run(world, run, false);
        }
    }

    /// Has its readers pass over their events.
    pub(super) fn skip(&self, world: &mut World) {
        self.conditions.skip(world);
        self.attachable().for_each(|entry| entry.skip(world));
    }
}

fn note_states(known: &mut Vec<&'static StateType>, entry: &Entry) {
    for &state in entry.claims().flat_map(|claims| &claims.states) {
        if !known.iter().any(|other| other.is(state)) {
            known.push(state);
        }
    }
}

impl fmt::Debug for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Phase").field("name", &self.name).finish_non_exhaustive()
    }
}
