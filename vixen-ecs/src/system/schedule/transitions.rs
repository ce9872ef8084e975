//! The systems that run when a state leaves a value or enters one.
//!
//! A change of a state is an event, and each schedule that has such systems is one of its readers.

use std::sync::Arc;

use super::phase::{NameCounts, Phase};
use crate::component::Resource;
use crate::reflect::Value;
use crate::system::run::Run;
use crate::unwind::FirstPanic;
use crate::world::{AnyTransition, StateType, StateValue, Ticket, World};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Exit,
    Entry,
}

/// In the order of the states' names.
#[derive(Default)]
pub(super) struct Transitions(Vec<StateReader>);

struct StateReader {
    state: &'static StateType,
    ticket: Ticket,
    name: Arc<str>,
    handlers: Vec<Handler>,
}

struct Handler {
    moment: Moment,
    value: StateValue,
    phase: Phase,
    has_run: bool,
}

impl Transitions {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn phase<S: Resource + PartialEq>(
        &mut self,
        moment: Moment,
        value: S,
        counts: &NameCounts,
    ) -> &mut Phase {
        let state = StateType::of::<S>();
        let verb = if moment == Moment::Exit { "on_exit" } else { "on_enter" };
        let name = format!("{verb}({}::{})", S::DESCRIPTOR.name, Value::of(&value));
        let value: StateValue = Box::new(value);
        let handlers = &mut self.reader_of(state).handlers;
        let is_it =
            |handler: &Handler| handler.moment == moment && (state.equals)(&handler.value, &value);
        match handlers.iter().position(is_it) {
            Some(index) => &mut handlers[index].phase,
            None => {
                let phase = Phase::new(&name, counts);
                &mut handlers.push_mut(Handler { moment, value, phase, has_run: false }).phase
            }
        }
    }

    fn reader_of(&mut self, state: &'static StateType) -> &mut StateReader {
        match self.0.binary_search_by_key(&(state.ty)(), |reader| (reader.state.ty)()) {
            Ok(index) => &mut self.0[index],
            Err(index) => {
                let name = "on_exit and on_enter".into();
                let reader =
                    StateReader { state, ticket: Ticket::default(), name, handlers: Vec::new() };
                self.0.insert_mut(index, reader)
            }
        }
    }

    pub(super) fn phases(&self) -> impl Iterator<Item = &Phase> {
        self.0.iter().flat_map(|reader| &reader.handlers).map(|handler| &handler.phase)
    }

    pub(super) fn attach(&self, world: &mut World, schedule: u32) {
        for StateReader { state, ticket, name, .. } in &self.0 {
            (state.open)(world);
            let ledger = world.open_log(&state.topic()).ledger_mut();
            ledger.readers.enrol(ticket, name, schedule, ledger.start());
        }
    }

    /// Catches up with what other schedules have entered. An outermost run then enters what has
    /// been written since.
    #[inline]
    pub(super) fn run(&mut self, world: &mut World, run: &mut Run, is_outermost: bool) {
        while !self.is_empty() && self.follow_one_each(world, run, &[]) {}
        if is_outermost {
            let left = world.enter_states();
            if !self.is_empty() || !left.is_empty() {
                self.follow_one_each(world, run, &left);
            }
        }
        for handler in self.0.iter_mut().flat_map(|reader| &mut reader.handlers) {
            if !std::mem::take(&mut handler.has_run) {
                handler.phase.skip(world);
            }
        }
    }

    /// Follows the next unread change of each state, and says whether there was any. Between the
    /// exits and the entries, the members of the states that have been `left` go.
    fn follow_one_each(&mut self, world: &mut World, run: &mut Run, left: &[&StateType]) -> bool {
        let read = |(index, reader): (usize, &StateReader)| {
            Some((index, (reader.state.read)(world, &reader.ticket)?))
        };
        let changes: Vec<(usize, AnyTransition)> =
            self.0.iter().enumerate().filter_map(read).collect();
        // The values are left already, so their members must go even after a panic.
        let mut panic = FirstPanic::default();
        panic.catch(|| {
            for (index, change) in &changes {
                self.0[*index].handle(Moment::Exit, change.from.as_ref(), world, run);
            }
        });
        for state in left {
            panic.catch(|| (state.despawn_members)(world));
        }
        panic.resume();
        for (index, change) in &changes {
            self.0[*index].handle(Moment::Entry, change.to.as_ref(), world, run);
        }
        !changes.is_empty()
    }
}

impl StateReader {
    fn handle(
        &mut self,
        moment: Moment,
        value: Option<&StateValue>,
        world: &mut World,
        run: &mut Run,
    ) {
        for handler in self.handlers.iter_mut().filter(|handler| handler.moment == moment) {
            if value.is_some_and(|value| (self.state.equals)(value, &handler.value)) {
                handler.has_run = true;
                handler.phase.run_now_and_then(world, run);
            }
        }
    }
}
