//! The unread events of a world, for comparing it with another.

use std::collections::BTreeMap;

use super::logs::Logs;
use super::portable::Carried;
use super::topic::Topic;
use crate::world::marks::NamedMark;

/// What is unread of one topic.
#[derive(Default)]
pub(crate) struct Backlog {
    pub(crate) count: u64,
    /// `None` if their type does not derive.
    pub(crate) events: Option<Carried>,
    /// Each with how many it has yet to read.
    pub(crate) readers: Vec<NamedMark>,
}

impl Logs {
    /// By the name of the topic.
    pub(crate) fn backlogs(&self) -> BTreeMap<String, Backlog> {
        let mut backlogs = BTreeMap::new();
        for (topic, log) in self.in_use() {
            let ledger = log.ledger();
            let is_derived = matches!(topic, Topic::Events(ty) if ty.derived().is_some());
            // Bytes carry no other event that has been through a run and has no reader.
            let unheard = if is_derived { ledger.start() } else { ledger.settled };
            let first_unread = ledger.readers.values().min().unwrap_or(unheard);
            let mut readers = ledger.readers.named();
            for reader in &mut readers {
                reader.at = log.end() - reader.at;
            }
            let events = self.carried(&topic, first_unread);
            let backlog = Backlog { count: log.end() - first_unread, events, readers };
            backlogs.insert(topic.name(), backlog);
        }
        backlogs
    }
}
