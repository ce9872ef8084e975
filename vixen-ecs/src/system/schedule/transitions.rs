//! What happens at the start of a run: exits, then despawns, then entries.

use super::handlers::{Moment, StateReader};
use crate::system::run::Run;
use crate::unwind::FirstPanic;
use crate::world::{AnyTransition, Era, StateType, World};

type Change = (&'static StateType, AnyTransition);

pub(super) struct Transitions<'a> {
    readers: Vec<&'a mut StateReader>,
    world: &'a mut World,
    run: &'a mut Run,
    /// If a system loads a save, the change is of a game that is gone, and is given up.
    era: Era,
    /// No panic leaves a change half made.
    panic: FirstPanic,
}

impl<'a> Transitions<'a> {
    pub(super) fn new(
        readers: Vec<&'a mut StateReader>,
        world: &'a mut World,
        run: &'a mut Run,
    ) -> Self {
        Self { readers, era: world.era(), world, run, panic: FirstPanic::default() }
    }

    /// Catches up with what other schedules have entered. An outermost run then enters what has
    /// been written since.
    pub(super) fn run(mut self, is_outermost: bool) {
        while self.follow_one_each(&[Moment::Exit, Moment::Entry]) {}
        if is_outermost {
            self.enter_what_is_written();
        }
        self.panic.resume();
    }

    fn is_given_up(&self) -> bool {
        self.world.era() != self.era
    }

    /// A state that an exit or an entry writes changes too, but enters at most one value in a run.
    fn enter_what_is_written(&mut self) {
        let mut changed: Vec<&StateType> = Vec::new();
        while !self.is_given_up() {
            let mut changes = self.world.written_changes();
            changes.retain(|(state, change)| {
                change.to.is_none() || !changed.iter().any(|other| other.is(state))
            });
            if changes.is_empty() {
                break;
            }
            self.make(&changes);
            changed.extend(changes.iter().map(|&(state, _)| state));
        }
    }

    /// The exits run while the old values stand, so that a save which one makes is of those.
    fn make(&mut self, changes: &[Change]) {
        for (state, change) in changes {
            for index in 0..self.readers.len() {
                if self.readers[index].state.is(state) {
                    self.handle(index, Moment::Exit, change);
                }
            }
        }
        if self.is_given_up() {
            return;
        }
        self.world.work_as("a change of state", self.run.is_observed, |world| {
            for (state, change) in changes {
                (state.enter)(world, change);
            }
            for (state, _) in changes.iter().filter(|(_, change)| change.from.is_some()) {
                self.panic.catch(|| (state.despawn_members)(world));
            }
        });
        self.follow_one_each(&[Moment::Entry]);
    }

    /// Has each reader follow its next unread change, and says whether there was any.
    fn follow_one_each(&mut self, moments: &[Moment]) -> bool {
        if self.is_given_up() {
            return false;
        }
        let read = |index: usize| Some((index, self.readers[index].read(self.world)?));
        let changes: Vec<_> = (0..self.readers.len()).filter_map(read).collect();
        for &moment in moments {
            for (index, change) in &changes {
                self.handle(*index, moment, change);
            }
        }
        !changes.is_empty()
    }

    fn handle(&mut self, reader: usize, moment: Moment, change: &AnyTransition) {
        if !self.is_given_up() {
            self.panic.catch(|| self.readers[reader].handle(moment, change, self.world, self.run));
        }
    }
}
