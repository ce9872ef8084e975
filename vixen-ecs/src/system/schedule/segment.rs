//! The systems up to a point where commands apply.

#![allow(unsafe_code)]

use std::any::TypeId;
use std::slice;

use rustc_hash::FxHashMap;

use super::Schedule;
use super::stage::Stage;
use crate::error::Error;
use crate::query::TypeKey;
use crate::storage::{Tick, grown_to};
use crate::system::RunFailure;
use crate::system::claims::Claims;
use crate::system::entry::Entry;
use crate::system::name::SystemName;
use crate::system::queue::Queue;
use crate::system::run::{Run, Systems};
use crate::world::{Marks, World};

/// A stage, and a position in it.
type StagePosition = (usize, usize);

#[derive(Default)]
pub(super) struct Segment {
    stages: Vec<Stage>,
    /// Those of all the systems, in the order in which they were added.
    places: Vec<StagePosition>,
    ticks: Tick,
    /// Those that are needed before any condition, each with the first system that needs it.
    resources: Vec<(TypeKey, SystemName)>,
    /// Who borrows each type, and whether to write it. Each list is sorted.
    borrowers: FxHashMap<(TypeId, bool), Vec<StagePosition>>,
    attachable: Vec<StagePosition>,
    /// The systems that take `Commands`. Their stages never fall, so each can wait for those before it.
    commanders: Vec<StagePosition>,
    /// The system that takes `&mut World`, and so ends the segment.
    exclusive: Option<Entry>,
}

impl Segment {
    pub(super) fn is_ended(&self) -> bool {
        self.exclusive.is_some()
    }

    /// Each system goes into the stage after the last one that it conflicts with.
    pub(super) fn push(&mut self, mut entry: Entry) {
        if entry.claims().any(Claims::is_exclusive) {
            return self.exclusive = Some(entry);
        }
        for (claims, key) in entry
            .claims()
            .take(1)
            .flat_map(|claims| claims.required_resources().map(move |key| (claims, key)))
        {
            if !self.resources.iter().any(|(known, _)| known.id == key.id) {
                self.resources.push((key, claims.name));
            }
        }
        let last_commander = self.commanders.last().filter(|_| entry.takes_commands());
        let stage =
            self.first_free_stage(&entry).max(last_commander.map_or(0, |&(stage, _)| stage));
        let place = (stage, grown_to(&mut self.stages, stage).entries().len());
        for borrow in entry.claims().flat_map(Claims::borrows) {
            let places = self.borrowers.entry(borrow).or_default();
            places.insert(places.partition_point(|&other| other < place), place);
        }
        self.places.push(place);
        if entry.is_attachable() {
            self.attachable.push(place);
        }
        if entry.takes_commands() {
            self.commanders.push(place);
        }
        self.ticks = entry.delay_by(self.ticks);
        // SAFETY: two systems clash only over a type that both borrow and one writes, so every
        // one that clashes with this was considered, and is in an earlier stage.
        unsafe { self.stages[stage].push(entry) }
    }

    fn first_free_stage(&self, entry: &Entry) -> usize {
        let borrows = entry.claims().flat_map(Claims::borrows);
        let rivals =
            borrows.flat_map(|(id, writes)| [Some((id, true)), writes.then_some((id, false))]);
        let lists = rivals.flatten().filter_map(|rival| self.borrowers.get(&rival));
        let last_clashes = lists.filter_map(|places| {
            places.iter().rfind(|&&place| self.entry(place).clash(entry).is_some())
        });
        last_clashes.map(|(stage, _)| stage + 1).max().unwrap_or(0)
    }

    fn entry(&self, (stage, position): StagePosition) -> &Entry {
        &self.stages[stage].entries()[position]
    }

    pub(super) fn stages(&self) -> impl Iterator<Item = &[Entry]> {
        self.stages.iter().map(Stage::entries).chain(self.exclusive.as_ref().map(slice::from_ref))
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.places.iter().map(|&place| self.entry(place)).chain(&self.exclusive)
    }

    pub(super) fn clear_timings(&mut self) {
        self.stages.iter_mut().for_each(Stage::clear_timings);
        self.exclusive.iter_mut().for_each(Entry::clear_timings);
    }

    /// The schedule that its last system runs, if that runs one.
    pub(super) fn inner_mut(&mut self) -> Option<&mut Schedule> {
        self.exclusive.as_mut()?.inner_mut()
    }

    /// The entries that the world keeps something for.
    pub(super) fn attachable(&self) -> impl Iterator<Item = &Entry> {
        self.attachable.iter().map(|&place| self.entry(place)).chain(&self.exclusive)
    }

    #[inline]
    pub(super) fn attach(&self, world: &mut World, schedule: u32) {
        for entry in self.attachable() {
            entry.attach(world, schedule);
        }
    }

    /// Reports each resource that is needed before any condition, and that the world lacks.
    pub(super) fn finds_resources(&self, world: &World, failures: &mut Vec<RunFailure>) -> bool {
        let earlier = failures.len();
        for &(key, system) in
            self.resources.iter().filter(|(wanted, _)| !world.resources.contains(wanted.id))
        {
            failures.push(RunFailure::new(&system, Error::missing_resource(key.name)));
        }
        failures.len() == earlier
    }

    pub(super) fn run(&mut self, world: &mut World, run: &mut Run, has_resources: bool) {
        // Whatever had the world since the run began may have restored or replaced it.
        self.attach(world, run.schedule);
        run.round(world, has_resources, self, |segment, world, round| {
            world.storage.tick += segment.ticks;
            segment.stages.iter_mut().for_each(|stage| stage.run(world, round));
            for &place in &segment.attachable {
                segment.entry(place).note_looks(world);
            }
        });
        if let Some(entry) = &mut self.exclusive {
            run.alone(world, entry);
        }
    }
}

impl Systems for Segment {
    fn enrol_the_curious(&mut self, marks: &mut Marks) {
        for stage in &mut self.stages {
            for position in 0..stage.entries().len() {
                stage.entry_mut(position).enrol_the_curious(marks);
            }
        }
    }

    fn for_each_queue(&mut self, visit: &mut impl FnMut(&mut Queue, &SystemName)) {
        for &(stage, position) in &self.commanders {
            self.stages[stage].entry_mut(position).for_each_queue(visit);
        }
    }
}
