//! The systems that run when a state leaves a value or enters one.
//!
//! A change of a state is an event, and each schedule that has such systems is one of its readers.

use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::phase::{NameCounts, Phase};
use crate::component::Resource;
use crate::reflect::Value;
use crate::system::name::SystemName;
use crate::system::run::Run;
use crate::world::{AnyTransition, StateType, StateValue, Ticket, World};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Exit,
    Entry,
}

/// The exits and entries that one schedule has for one state.
pub struct StateReader {
    pub(super) state: &'static StateType,
    ticket: Ticket,
    name: OnceLock<Arc<str>>,
    /// The hash of the schedule that it was made for, if another runs it.
    home: Option<u32>,
    handlers: Vec<Handler>,
}

struct Handler {
    moment: Moment,
    value: StateValue,
    phase: Phase,
    has_run: bool,
}

impl StateReader {
    pub(super) fn new(state: &'static StateType) -> Self {
        let name = OnceLock::new();
        Self { state, ticket: Ticket::default(), name, home: None, handlers: Vec::new() }
    }

    /// It goes by its first system, so that it takes no other schedule's place from a file.
    fn name(&self) -> &Arc<str> {
        self.name.get_or_init(|| match self.phases().flat_map(Phase::entries).next() {
            Some(first) => format!("on_exit and on_enter, from {}", first.name()).into(),
            None => "on_exit and on_enter".into(),
        })
    }

    /// Readies it to be run by the schedule that `step` is added to.
    pub(super) fn leave(&mut self, home: u32, step: &SystemName) {
        self.home.get_or_insert(home);
        self.name = OnceLock::from(Arc::from(format!("{}, of {step}", self.name())));
    }

    pub(super) fn phase<S: Resource>(
        &mut self,
        moment: Moment,
        value: S,
        counts: &NameCounts,
    ) -> &mut Phase {
        let verb = if moment == Moment::Exit { "on_exit" } else { "on_enter" };
        let name = format!("{verb}({}::{})", S::DESCRIPTOR.name, Value::of(&value));
        let value: StateValue = Box::new(value);
        let index = self.position(moment, &value).unwrap_or_else(|| {
            let phase = Phase::new(&name, counts);
            self.handlers.push(Handler { moment, value, phase, has_run: false });
            self.handlers.len() - 1
        });
        &mut self.handlers[index].phase
    }

    fn position(&self, moment: Moment, value: &StateValue) -> Option<usize> {
        let is_it = |handler: &Handler| {
            handler.moment == moment && (self.state.equals)(&handler.value, value)
        };
        self.handlers.iter().position(is_it)
    }

    pub(super) fn phases(&self) -> impl Iterator<Item = &Phase> {
        self.handlers.iter().map(|handler| &handler.phase)
    }

    pub(super) fn phases_mut(&mut self) -> impl Iterator<Item = &mut Phase> {
        self.handlers.iter_mut().map(|handler| &mut handler.phase)
    }

    pub(super) fn attach(&self, world: &mut World, schedule: u32) {
        (self.state.open)(world);
        let ledger = world.open_log(&self.state.topic()).ledger_mut();
        ledger.readers.enrol(&self.ticket, self.name(), schedule, ledger.start());
        self.phases().for_each(|phase| phase.attach(world, self.home.unwrap_or(schedule)));
    }

    pub(super) fn is_behind(&self, world: &World) -> bool {
        let Some(log) = world.logs.get(&self.state.topic()) else { return false };
        log.ledger().readers.get(&self.ticket).is_some_and(|next| next.load(Relaxed) < log.end())
    }

    /// The next change that it has yet to follow.
    pub(super) fn read(&self, world: &World) -> Option<AnyTransition> {
        (self.state.read)(world, &self.ticket)
    }

    pub(super) fn handle(
        &mut self,
        moment: Moment,
        change: &AnyTransition,
        world: &mut World,
        run: &mut Run,
    ) {
        let value = if moment == Moment::Exit { &change.from } else { &change.to };
        let Some(index) = value.as_ref().and_then(|value| self.position(moment, value)) else {
            return;
        };
        let mut own = run.of_part(self.home.unwrap_or(run.schedule));
        self.handlers[index].has_run = true;
        self.handlers[index].phase.run_now_and_then(world, &mut own);
        run.failures.append(&mut own.failures);
    }

    /// Has the systems that have not run since the last call pass over their events.
    pub(super) fn skip_the_rest(&mut self, world: &mut World) {
        for handler in &mut self.handlers {
            if !mem::take(&mut handler.has_run) {
                handler.phase.skip(world);
            }
        }
    }
}
