//! Logs as saves and snapshot bytes have them, where systems go by their names.
#![doc(hidden)]

use std::any::TypeId;
use std::mem;

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use super::awaiting::Awaiting;
use super::log::{AnyLog, Hold, Ledger, Log, Sender};
use super::logs::Logs;
use super::topic::{DerivedEvent, Topic};
use crate::collections::List;
use crate::entity::Entity;
use crate::storage::{ComponentType, Values};
use crate::world::World;
use crate::world::marks::{Awaited, Marks, NamedMark, Wait};

/// More than any game loses, and so few that no number overflows.
const MOST_LOST: u64 = 1 << 60;

pub struct PortableLog {
    pub events: Carried,
    pub places: Places,
}

/// Each costs a pass over the others at the end of a run, so a file's further ones join the last.
const MOST_SENDINGS: usize = 1024;

pub enum Carried {
    /// One value of the event's list type.
    Derived(&'static DerivedEvent, Values),
    Removals(&'static ComponentType, Vec<Entity>),
    /// A log that has only readers, by the name of its topic.
    Nothing(String),
}

/// Whom some events are kept for. Each number counts from the first, which may be a lost one.
#[derive(Clone, Zeroable, crate::Reflect)]
pub struct Places {
    pub readers: List<NamedMark>,
    /// Where every other reader starts.
    pub others: u64,
    /// How many events the cap has taken from before those that are there.
    pub lost: u64,
    pub senders: List<Sending>,
}

/// The events that a schedule has sent in its last run.
#[derive(Clone, Zeroable, crate::Reflect)]
pub struct Sending {
    pub schedule: u32,
    pub start: u64,
    pub end: u64,
}

/// The number of the next event of each type.
#[derive(Default)]
pub(crate) struct LogEnds(FxHashMap<TypeId, u64>);

/// Events that no file can hold, since their type does not derive.
pub struct Stranded {
    pub name: String,
    pub count: u64,
}

impl dyn AnyLog + '_ {
    /// The places, counted from the event `base`.
    fn places(&self, base: u64) -> Places {
        let ledger = self.ledger();
        let from_base = |number: u64| number.saturating_sub(base);
        let mut readers = ledger.readers.named();
        for reader in &mut readers {
            reader.at = from_base(reader.at);
        }
        let holds =
            ledger.holds.iter().filter(|hold| hold.events.end > base.max(hold.events.start));
        let sending = |Hold { sender, events, .. }: &Hold| Sending {
            schedule: sender.schedule,
            start: from_base(events.start),
            end: from_base(events.end),
        };
        Places {
            readers: readers.into(),
            others: from_base(ledger.start()),
            lost: from_base(ledger.first),
            senders: holds.map(sending).collect(),
        }
    }

    /// The index of the event with this number, or of the first one after it that is held.
    pub(super) fn index_of(&self, number: u64) -> usize {
        number.saturating_sub(self.ledger().first) as usize
    }

    /// Gives a log that has just been filled its ledger. No number in a file is trusted.
    fn set_places(&mut self, places: Places, wait_if_behind: Wait) {
        let first = places.lost.min(MOST_LOST);
        let end = first + self.count() as u64;
        let awaited = |mut mark: NamedMark| {
            mark.at = mark.at.min(end);
            Awaited { wait: if mark.at < end { wait_if_behind } else { Wait::Open }, mark }
        };
        let readers = Marks::awaiting(places.readers.into_iter().map(awaited).collect());
        let mut holds = Vec::new();
        let mut settled = 0;
        for sending in places.senders {
            let start = sending.start.clamp(settled, end);
            settled = sending.end.clamp(start, end);
            if let Some(Hold { events, .. }) = holds.get_mut(MOST_SENDINGS - 1) {
                events.end = settled;
                continue;
            }
            let sender = Sender { owner: None, schedule: sending.schedule };
            holds.push(Hold { sender, events: start..settled, is_fresh: false });
        }
        let floor = places.others.min(end);
        *self.ledger_mut() = Ledger { first, oldest: 0, floor, settled, readers, holds };
    }
}

impl Logs {
    /// The events of a log from the one with this `number` on, unless their type does not derive.
    pub(super) fn carried(&self, topic: &Topic, number: u64) -> Option<Carried> {
        let start = self.get(topic)?.index_of(number);
        Some(match *topic {
            Topic::Events(ty) => {
                let derived = ty.derived()?;
                Carried::Derived(derived, (derived.list)(self.by_type.get_any(ty.id)?, start))
            }
            Topic::Removals(ty) => {
                let entities = self.removals_of(ty.id)?.events.range(start..);
                Carried::Removals(ty, entities.copied().collect())
            }
        })
    }

    /// The derived events that have been sent since the last call, or else since the last run.
    pub(crate) fn sent_since(&self, ends: &mut LogEnds) -> Vec<PortableLog> {
        let mut sent = Vec::new();
        for &ty in &self.types {
            let topic = Topic::Events(ty);
            let Some(log) = self.get(&topic) else { continue };
            let start = ends.0.insert(ty.id, log.end()).unwrap_or(log.ledger().settled);
            if start < log.end()
                && let Some(events) = self.carried(&topic, start)
            {
                sent.push((topic.name(), PortableLog { events, places: Places::zeroed() }));
            }
        }
        sent.sort_by(|(one, _), (other, _)| one.cmp(other));
        sent.into_iter().map(|(_, log)| log).collect()
    }

    /// Each log that has events or readers, by name.
    pub(super) fn in_use(&self) -> Vec<(Topic, &dyn AnyLog)> {
        let is_in_use = |log: &dyn AnyLog| {
            log.end() > log.ledger().oldest || log.ledger().readers.values().next().is_some()
        };
        let mut logs: Vec<_> = self.iter().filter(|&(_, log)| is_in_use(log)).collect();
        logs.sort_by_cached_key(|(topic, _)| topic.name());
        logs
    }

    /// Every log exactly, for snapshot bytes. `is_known` tells the types that those can name.
    pub(crate) fn export(
        &self,
        is_known: impl Fn(&ComponentType) -> bool,
    ) -> Result<Vec<PortableLog>, Stranded> {
        let mut exported = Vec::new();
        let mut bare = Vec::new();
        for (topic, log) in self.in_use() {
            let ledger = log.ledger();
            let is_nameless = matches!(topic, Topic::Removals(ty) if !is_known(ty));
            if let Some(events) = self.carried(&topic, ledger.oldest).filter(|_| !is_nameless) {
                exported.push(PortableLog { events, places: log.places(ledger.oldest) });
                continue;
            }
            // With no reader, only what has been sent since the last run is sure to be wanted.
            let count = log.end() - ledger.readers.known().min().unwrap_or(ledger.settled);
            if count > 0 {
                return Err(Stranded { name: topic.name(), count });
            }
            bare.push((topic.name(), log.places(log.end())));
        }
        for (name, log) in &self.unopened {
            bare.push((name.clone(), <dyn AnyLog>::places(log, log.end())));
        }
        bare.sort_by(|(first, _), (second, _)| first.cmp(second));
        for (name, places) in bare.into_iter().filter(|(_, places)| !places.readers.is_empty()) {
            exported.push(PortableLog { events: Carried::Nothing(name), places });
        }
        Ok(exported)
    }

    /// Fills a log, which is empty unless a file has given it twice.
    fn import_one(&mut self, PortableLog { events, places }: PortableLog, wait_if_behind: Wait) {
        let log: &mut dyn AnyLog = match events {
            Carried::Derived(derived, list) => {
                let ty = (derived.ty)();
                self.open(&Topic::Events(ty));
                let log = self.by_type.get_any_mut(ty.id).expect("it was just opened");
                (derived.append)(log, list.get(0));
                self.open(&Topic::Events(ty))
            }
            Carried::Removals(ty, entities) => {
                self.open(&Topic::Removals(ty));
                let log = self.removals_of_mut(ty.id).expect("it was just opened");
                log.events.extend(entities);
                log
            }
            Carried::Nothing(name) => &mut self.unopened.push_mut((name, Log::default())).1,
        };
        log.set_places(places, wait_if_behind);
        self.awaiting = Some(Awaiting::default());
    }

    /// The reverse of [`export`](Self::export). Another machine may well have other readers, so
    /// none is reported.
    pub(crate) fn import(logs: Vec<PortableLog>) -> Self {
        let mut imported = Self::default();
        for log in logs {
            imported.import_one(log, Wait::Open);
        }
        imported
    }

    /// Has the readers that the `earlier` logs know claim their places in these, which came from bytes.
    pub(crate) fn take_over_readers(&mut self, earlier: &Self) {
        for (topic, log) in earlier.iter() {
            self.open(&topic).ledger_mut().readers.take_over(&log.ledger().readers, None);
        }
    }
}

/// The unread events for a save: those that it can hold, and those that it cannot.
pub fn unread_events(world: &World) -> (Vec<PortableLog>, Vec<Stranded>) {
    let mut saved = Vec::new();
    let mut stranded = Vec::new();
    for (topic, log) in world.logs.in_use() {
        if let Topic::Removals(_) = topic {
            continue;
        }
        let base = log.first_unread();
        if let Some(events) = world.logs.carried(&topic, base) {
            let mut places = log.places(base);
            let furthest = places.readers.iter().map(|reader| reader.at).max();
            places.others = places.others.max(furthest.unwrap_or(0));
            saved.push(PortableLog { events, places });
        } else if base < log.end() {
            stranded.push(Stranded { name: topic.name(), count: log.end() - base });
        }
    }
    (saved, stranded)
}

/// Puts a save's events in the place of all that wait. Removals stay, and so do the known readers.
pub fn replace_events(world: &mut World, saved: Vec<PortableLog>) {
    let mut logs = Logs::default();
    for log in saved {
        logs.import_one(log, Wait::Owed);
    }
    logs.removals = mem::take(&mut world.logs.removals);
    logs.awaiting = Some(Awaiting::default());
    for (topic, log) in world.logs.iter() {
        let ledger = logs.open(&topic).ledger_mut();
        ledger.readers.take_over(&log.ledger().readers, Some(ledger.start()));
    }
    world.logs = logs;
}
