//! The events that a world holds, and how far each reader has got.

mod awaiting;
mod compare;
mod log;
mod logs;
mod portable;
mod tap;
mod topic;

pub(crate) use awaiting::Unclaimed;
pub(crate) use compare::Backlog;
pub(crate) use log::{AnyLog, Log, MOST_EVENTS, Sender};
pub(crate) use logs::Logs;
pub(crate) use portable::LogEnds;
pub use portable::{Carried, Places, PortableLog, Stranded, replace_events, unread_events};
pub use tap::{Tap, send_events};
pub use topic::{DerivedEvent, derived_events};
pub(crate) use topic::{EventType, Topic};

use std::sync::Arc;

use super::World;
use super::hooks;
use crate::storage::ComponentType;

/// # Events
impl World {
    /// Sends an event to each [`EventReader`](crate::EventReader) of its type.
    pub fn send<E: Clone + Send + Sync + 'static>(&mut self, event: E) {
        match self.logs.by_type.get_mut::<Log<E>>() {
            Some(log) if self.running.is_some() => log.events.push_back(event),
            Some(log) => log.push_within_cap(event),
            None => {
                self.open_log(&Topic::Events(EventType::of::<E>()));
                self.send(event);
            }
        }
    }

    /// The log of this topic, which is made if there is none.
    pub(crate) fn open_log(&mut self, topic: &Topic) -> &mut dyn AnyLog {
        if let Topic::Removals(ty) = topic {
            self.log_removals(ty);
        }
        self.logs.open(topic)
    }

    /// The hash of the names in the innermost schedule that is running.
    pub(crate) fn running_schedule(&self) -> Option<u32> {
        Some(self.running.as_ref()?.schedule)
    }

    /// Drops what only a dropped schedule has kept. This comes before new readers enrol.
    pub(crate) fn release_dropped_senders(&mut self) {
        self.logs.for_each(|log| log.release_dropped());
    }

    /// Has the events that are sent from now on belong to `sender`. Returns the schedule that it
    /// runs inside, and the readers of a save that have now had their chance to come.
    #[inline]
    pub(crate) fn begin_sending(&mut self, sender: Sender) -> (Option<Sender>, Vec<Unclaimed>) {
        let outer = self.running.take();
        self.logs.for_each(|log| log.settle(outer.as_ref()));
        let unclaimed = if outer.is_none() { self.logs.count_run(&sender) } else { Vec::new() };
        self.running = Some(sender);
        (outer, unclaimed)
    }

    /// Drops the events that nobody is waiting for, now that `sender` has run. Gives back the
    /// copy of it that the world has held.
    #[inline]
    pub(crate) fn end_sending(&mut self, sender: &Sender, outer: Option<Sender>) -> Option<Sender> {
        let held = std::mem::replace(&mut self.running, outer);
        self.logs.for_each(|log| log.end_run(sender));
        self.cap_events();
        // A system may have swapped in a world that another schedule was running.
        held.filter(|held| held.is(sender))
    }

    /// While a schedule runs nothing is capped, since a reader may come later in that run.
    pub(crate) fn cap_events(&mut self) {
        if self.running.is_none() {
            self.logs.for_each(|log| log.cap());
        }
    }

    /// For logs that came from a snapshot, which may be another world's.
    pub(crate) fn feed_logs(&mut self) {
        for index in 0..self.logs.removals.len() {
            self.log_removals(self.logs.removals[index].0);
        }
    }

    /// Registers the hook that sends removals, once. It outlasts a restore.
    fn log_removals(&mut self, ty: &'static ComponentType) {
        if self.logged_removals.contains(&ty) {
            return;
        }
        self.logged_removals.push(ty);
        let send = move |world: &mut World, entity, _| {
            let Some(log) = world.logs.removals_of_mut(ty.id) else { return };
            if log.ledger.readers.values().next().is_none() {
                return;
            }
            match world.running {
                Some(_) => log.events.push_back(entity),
                None => log.push_within_cap(entity),
            }
        };
        self.add_hook(
            hooks::HookTopic { ty: Some(ty), event: hooks::HookEvent::Remove },
            Arc::new(send),
        );
    }
}
