//! Passing derived events on to something outside the world, and taking them in from there.
#![doc(hidden)]

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::logs::Logs;
use super::portable::Carried;
use super::topic::{DerivedEvent, Topic};
use crate::component::AnyComponent;
use crate::entity::Entity;
use crate::storage::Values;
use crate::world::World;
use crate::world::marks::Ticket;

/// A known reader that is no system. What it has passed on cannot be taken back, so a restore does
/// not make it read an event again.
pub struct Tap {
    ticket: Ticket,
    name: Arc<str>,
}

impl Tap {
    pub fn new(name: &str) -> Self {
        Self { ticket: Ticket::default(), name: name.into() }
    }

    /// From now on the world's restores keep what it needs.
    pub fn join(&self, world: &mut World) {
        if !world.taps.iter().any(|known| self.ticket.is(known)) {
            world.taps.retain(|known| known.strong_count() > 0);
            world.taps.push(self.ticket.downgrade());
        }
    }

    /// Whether the last restore went back to before the handle was given, so that it may name another entity now.
    pub fn is_undone(&self, world: &World, entity: Entity) -> bool {
        let to_come = world.restored_generations.get(entity.index());
        to_come.is_none_or(|&first| u64::from(entity.generation()) >= first)
    }

    /// The new events as one value of their list type, if there are any. It fails with how many
    /// the cap has taken.
    pub fn read(&self, world: &mut World, event: &DerivedEvent) -> Result<Option<Values>, u64> {
        let topic = Topic::Events((event.ty)());
        let log = world.open_log(&topic);
        let end = log.end();
        let ledger = log.ledger_mut();
        ledger.readers.enrol(&self.ticket, &self.name, 0, ledger.start());
        let next = ledger.readers.get(&self.ticket).expect("it has enrolled").swap(end, Relaxed);
        if next < ledger.first {
            return Err(ledger.first - next);
        }
        match (next < end).then(|| world.logs.carried(&topic, next)) {
            Some(Some(Carried::Derived(_, events))) => Ok(Some(events)),
            _ => Ok(None),
        }
    }
}

impl Logs {
    /// For logs that are about to replace the `later` ones of the same world.
    pub(crate) fn keep_places_of(&mut self, taps: &[Weak<()>], later: &Self) {
        for ticket in taps.iter().filter_map(Ticket::of) {
            for (topic, log) in later.iter() {
                let Some(passed) = log.ledger().readers.get(&ticket) else { continue };
                if let Some(own) = self.get(&topic)
                    && let Some(next) = own.ledger().readers.get(&ticket)
                {
                    next.fetch_max(passed.load(Relaxed).min(own.end()), Relaxed);
                }
            }
        }
    }
}

/// Sends clones of `events`, which is a value of the event's list type.
pub fn send_events(world: &mut World, event: &DerivedEvent, events: &dyn AnyComponent) {
    let ty = (event.ty)();
    world.open_log(&Topic::Events(ty));
    (event.append)(world.logs.by_type.get_any_mut(ty.id).expect("it was just opened"), events);
    world.cap_events();
}
