//! A system with its conditions, ready to run.

#![allow(unsafe_code)]

use std::any::TypeId;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::claims::{Claims, Contested};
use super::curiosity::Curiosity;
use super::failure::{Failures, Report};
use super::function::{Negation, System};
use super::name::{Numbered, SystemName};
use super::param::Frame;
use super::queue::Queue;
use super::run::Systems;
use super::schedule::{Schedule, StateReader};
use super::span::span;
use super::turn::Turn;
use crate::error::Error;
use crate::query::Context;
use crate::storage::{Reach, TICK_STEP, Tick};
use crate::world::{Marks, Ticket, World};

pub type Sendable<'a> = dyn System + Send + 'a;

/// What the systems that run together have in common.
pub(super) struct Round<'a> {
    pub(super) first_tick: Tick,
    pub(super) failures: &'a Failures,
    /// Whether the resources that are needed before any condition are known to be there.
    pub(super) has_resources: bool,
    /// How many handles their spawns have returned.
    pub(super) promised: AtomicUsize,
    /// The hash of the names in their schedule.
    pub(super) schedule: u32,
    /// Whether one has asked after a resource, and the world has no mark for that.
    pub(super) has_newly_curious: AtomicBool,
    pub(super) is_measured: bool,
    pub(super) is_observed: bool,
}

/// A condition, or the system itself.
pub struct Part<S: ?Sized> {
    system: Box<S>,
    claims: Claims,
    /// Names it in a world's record of last runs, if it looks for changes.
    ticket: Option<Ticket>,
    /// What its marks go by in a file: one name for its last run, and then one for each reader.
    mark_names: Vec<Arc<str>>,
    /// How long after its round's first tick it runs, whichever thread gets there first.
    delay: Tick,
    /// `None` unless it takes `Commands`.
    queue: Option<Box<Queue>>,
    curiosity: Curiosity,
}

impl<'a> Part<Sendable<'a>> {
    /// The condition that holds where this one runs and does not.
    pub(super) fn negated(self) -> Self {
        Self::new(Box::new(Negation(self.system)), self.claims)
    }
}

impl<S: System + ?Sized> Part<S> {
    pub(super) fn new(system: Box<S>, claims: Claims) -> Self {
        let ticket = claims.is_timed.then(Ticket::default);
        let queue = claims.takes_commands().then(Box::default);
        Self {
            system,
            claims,
            ticket,
            mark_names: Vec::new(),
            delay: 0,
            queue,
            curiosity: Curiosity::default(),
        }
    }

    fn name_marks(&mut self, name: &str) {
        self.mark_names = vec![name.into()];
        if self.claims.takes_a_resource() {
            self.curiosity.name = Some(format!("{name}, of resources").into());
        }
        for (index, (topic, _)) in self.claims.logs.iter().enumerate() {
            let earlier = self.claims.logs[..index].iter().filter(|(other, _)| other.is(topic));
            self.mark_names.push(match earlier.count() {
                0 => name.into(),
                count => format!("{name}, reader {}", count + 1).into(),
            });
        }
    }

    /// False if it is a condition that fails, if it `may_lack` a resource and does, or if one of its checks fails.
    ///
    /// # Safety
    /// Nothing that clashes with it uses the world meanwhile.
    #[inline(always)]
    unsafe fn run(&mut self, world: &World, round: &Round<'_>, may_lack: bool) -> bool {
        let this_run = round.first_tick + self.delay;
        let report = round.failures.report(&self.claims.name, this_run);
        if may_lack && !self.claims.finds_resources(world, report) {
            return false;
        }
        let mark = self.ticket.as_ref().and_then(|ticket| world.last_runs.get(ticket));
        let last_run = mark.map_or(0, |mark| mark.load(Relaxed));
        let context = Context { storage: &world.storage, this_run, last_run };
        for check in &self.claims.checks {
            // SAFETY: the caller's promise.
            if let Err(error) = unsafe { check(context) } {
                report.fail(error);
                return false;
            }
        }
        let turn = Turn::new(&world.storage, &round.promised);
        let commands = self.queue.as_deref_mut().map(|queue| (queue, turn));
        self.curiosity.schedule = round.schedule;
        let curiosity = &self.curiosity;
        // SAFETY: the caller's promise.
        let holds = unsafe {
            self.system.run_shared(&mut Frame {
                world,
                this_run,
                last_run,
                commands,
                report,
                curiosity,
            })
        };
        if !self.curiosity.settle(&world.last_runs, this_run) {
            round.has_newly_curious.store(true, Relaxed);
        }
        mark.inspect(|mark| mark.store(this_run, Relaxed));
        holds
    }

    /// Moves its readers past their events. It has the right to, as it has to run.
    #[inline(always)]
    fn pass_over(&self, world: &World) {
        for (log, reader) in &self.claims.logs {
            if let Some(reader) = reader
                && let Some(log) = world.logs.get(log)
                && let Some(next) = log.ledger().readers.get(reader)
            {
                next.store(log.end(), Relaxed);
            }
        }
    }
}

/// Conditions, and the system that they guard. Those of a phase have none.
pub struct Entry<S: ?Sized = Sendable<'static>> {
    conditions: Vec<Part<S>>,
    system: Option<Part<S>>,
    /// On its parts, in the last run that was measured.
    pub(super) spent: Duration,
    name_of_commands: String,
    /// The types that it may write, if it shares the world.
    written: Vec<TypeId>,
}

impl<S: ?Sized> Default for Entry<S> {
    fn default() -> Self {
        Self {
            conditions: Vec::new(),
            system: None,
            spent: Duration::ZERO,
            name_of_commands: String::new(),
            written: Vec::new(),
        }
    }
}

impl<'a> Entry<Sendable<'a>> {
    pub(super) fn into_local(self) -> Entry<dyn System + 'a> {
        let local = |part: Part<Sendable<'a>>| Part::<dyn System>::new(part.system, part.claims);
        let conditions = self.conditions.into_iter().map(local).collect();
        Entry { conditions, system: self.system.map(local), ..Entry::default() }
    }
}

impl<S: System + ?Sized> Entry<S> {
    pub(super) fn new(system: Part<S>) -> Self {
        Self { system: Some(system), ..Self::default() }
    }

    pub(super) fn guard(&mut self, condition: Part<S>) {
        self.conditions.push(condition);
    }

    pub(super) fn takes_commands(&self) -> bool {
        self.system.as_ref().is_some_and(|system| system.queue.is_some())
    }

    pub(super) fn is_conditional(&self) -> bool {
        !self.conditions.is_empty()
    }

    pub(super) fn name(&self) -> SystemName {
        self.system.as_ref().map_or(SystemName::new(""), |system| system.claims.name)
    }

    pub(super) fn rename(&mut self, name: SystemName) {
        if let Some(system) = &mut self.system {
            system.claims.name = name;
        }
    }

    /// Settles its name, now that it has joined a schedule at `place`, after some `namesakes`.
    pub(super) fn enter(&mut self, namesakes: u32, place: &'static Location<'static>) {
        let mut name = self.name();
        name.namesakes = namesakes;
        name.place = Some(place).filter(|_| name.is_of_a_closure());
        self.rename(name);
        self.name_marks(&name.to_string());
        let shared = self.claims().filter(|claims| !claims.is_exclusive());
        let borrows = shared.flat_map(Claims::borrows);
        self.written = borrows.filter_map(|(ty, writes)| writes.then_some(ty)).collect();
        if self.takes_commands() {
            self.name_of_commands = format!("{name} (commands)");
        }
    }

    /// The exits and entries of the schedule that it runs, if it runs one.
    pub(super) fn take_readers(&mut self) -> Vec<StateReader> {
        let name = self.name();
        self.inner_mut().map(|inner| inner.take_readers(&name)).unwrap_or_default()
    }

    /// The schedule that it runs, if it runs one.
    pub(super) fn inner_mut(&mut self) -> Option<&mut Schedule> {
        self.system.as_mut()?.system.inner_mut()
    }

    /// Shows the world's observer what it has just done. It shares the world.
    pub(super) fn show_work(&self, world: &World) {
        if let Some(part) = &self.system {
            world.show(&part.mark_names[0], Reach::Types(&self.written));
        }
    }

    pub(super) fn clear_timings(&mut self) {
        self.spent = Duration::ZERO;
        self.for_each_queue(&mut |queue, _| queue.spent = Duration::ZERO);
    }

    /// Adds its own timing, that of its commands, and those of the schedule that it runs.
    pub(super) fn list_timings<'e>(&'e self, timings: &mut Vec<(&'e str, Duration)>) {
        // A phase's conditions have no system, and go by the first of them.
        let Some(part) = self.system.as_ref().or(self.conditions.first()) else { return };
        timings.push((&part.mark_names[0], self.spent));
        if let Some(queue) = &part.queue {
            timings.push((&self.name_of_commands, queue.spent));
        }
        if let Some(inner) = part.system.inner() {
            timings.extend(inner.timings());
        }
    }

    /// A condition goes by what it guards, since most are closures.
    pub(super) fn name_marks(&mut self, name: &str) {
        for (condition, earlier) in self.conditions.iter_mut().zip(0..) {
            condition.name_marks(&format!("{name}, {}", Numbered("condition", earlier)));
        }
        if let Some(system) = &mut self.system {
            system.name_marks(name);
        }
    }

    /// Those of each part, in the order of running.
    pub(super) fn claims(&self) -> impl Iterator<Item = &Claims> {
        self.parts().map(|part| &part.claims)
    }

    fn parts(&self) -> impl Iterator<Item = &Part<S>> {
        self.conditions.iter().chain(&self.system)
    }

    pub(super) fn clash<'e>(&'e self, other: &'e Self) -> Option<Contested> {
        self.claims().find_map(|own| other.claims().find_map(|others| own.clash(others)))
    }

    /// Gives each part a tick of its own, from `delay` on, and returns the one after those.
    pub(super) fn delay_by(&mut self, mut delay: Tick) -> Tick {
        for part in self.conditions.iter_mut().chain(&mut self.system) {
            part.delay = delay;
            delay += TICK_STEP;
        }
        delay
    }

    /// Whether the world keeps anything for it.
    pub(super) fn is_attachable(&self) -> bool {
        self.claims().any(|claims| claims.is_timed || !claims.logs.is_empty())
    }

    /// Has the world keep its last runs and its readers' places. `schedule` is the hash of the
    /// names in the one that it belongs to.
    pub(super) fn attach(&self, world: &mut World, schedule: u32) {
        for part in self.parts() {
            if part.claims.is_exclusive() {
                part.system.attach(world);
            }
            if let Some(ticket) = &part.ticket {
                world.last_runs.enrol(ticket, &part.mark_names[0], schedule, 0);
            }
            for ((topic, reader), name) in part.claims.logs.iter().zip(&part.mark_names[1..]) {
                let ledger = world.open_log(topic).ledger_mut();
                if let Some(reader) = reader {
                    ledger.readers.enrol(reader, name, schedule, ledger.start());
                }
            }
        }
    }

    /// Tells storage when it last looked for additions.
    pub(super) fn note_looks(&self, world: &mut World) {
        for part in self.parts() {
            if let Some(mark) = part.ticket.as_ref().and_then(|ticket| world.last_runs.get(ticket))
            {
                let looks = &mut world.storage.last_looks;
                part.claims.additions().for_each(|ty| looks.note(ty, mark.load(Relaxed)));
            }
        }
    }

    /// For when its whole phase is skipped.
    pub(super) fn skip(&self, world: &mut World) {
        for part in self.parts() {
            part.pass_over(world);
            part.system.skip(world, &part.claims.name);
        }
    }

    /// Runs the conditions, and if they hold a system that shares the world. Says whether they did.
    ///
    /// # Safety
    /// Nothing that clashes with any of its parts uses the world meanwhile.
    #[inline(always)]
    pub(super) unsafe fn run_shared(&mut self, world: &World, round: &Round<'_>) -> bool {
        let mut holds = true;
        let mut may_lack = !round.has_resources;
        for condition in &mut self.conditions {
            // SAFETY: the caller's promise, and the parts run one at a time.
            holds = holds && unsafe { condition.run(world, round, may_lack) };
            condition.pass_over(world);
            may_lack = true;
        }
        match &mut self.system {
            Some(system) if holds => {
                span!(if !system.claims.is_exclusive() => "system", name = %system.claims.name);
                // SAFETY: as above.
                unsafe { system.run(world, round, may_lack) };
            }
            Some(system) => system.pass_over(world),
            None => {}
        }
        holds
    }

    /// As [`run_shared`](Self::run_shared), and the system may also take `&mut World`.
    pub(super) fn run_alone(&mut self, world: &mut World, round: &Round<'_>) -> bool {
        // SAFETY: the world is borrowed mutably.
        let holds = unsafe { self.run_shared(world, round) };
        match &mut self.system {
            Some(Part { system, claims, delay, .. }) if holds => {
                let report = round.failures.report(&claims.name, round.first_tick + *delay);
                span!(if claims.is_exclusive() => "system", name = %claims.name);
                system.run_exclusive(world, report);
            }
            Some(part) => part.system.skip(world, &part.claims.name),
            None => {}
        }
        holds
    }
}

impl<S: ?Sized> Systems for Entry<S> {
    fn enrol_the_curious(&mut self, marks: &mut Marks) {
        for part in self.conditions.iter_mut().chain(&mut self.system) {
            part.curiosity.enrol(marks);
        }
    }

    fn for_each_queue(&mut self, visit: &mut impl FnMut(&mut Queue, &SystemName)) {
        if let Some(Part { queue: Some(queue), claims, .. }) = &mut self.system {
            visit(queue, &claims.name);
        }
    }
}

impl Claims {
    /// Reports each resource that it needs and the world lacks.
    pub(super) fn finds_resources(&self, world: &World, report: Report<'_>) -> bool {
        let mut finds_all = true;
        for key in self.required_resources().filter(|key| !world.resources.contains(key.id)) {
            report.fail(Error::missing_resource(key.name));
            finds_all = false;
        }
        finds_all
    }
}
