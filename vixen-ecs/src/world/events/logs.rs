//! Every log of a world or of a snapshot.

use super::awaiting::Awaiting;
use super::log::{AnyLog, Log};
use super::topic::{EventType, Topic};
use crate::entity::Entity;
use crate::storage::{ComponentType, Resources};

#[derive(Default)]
pub(crate) struct Logs {
    /// Kept as resources are, so that systems can write to different ones at once.
    pub(crate) by_type: Resources,
    pub(super) types: Vec<EventType>,
    pub(super) removals: Vec<(&'static ComponentType, Log<Entity>)>,
    /// The readers that snapshot bytes have named for a topic whose type has yet to be met.
    pub(super) unopened: Vec<(String, Log<()>)>,
    pub(super) awaiting: Option<Awaiting>,
}

impl Logs {
    pub(crate) fn get(&self, topic: &Topic) -> Option<&dyn AnyLog> {
        match topic {
            Topic::Events(ty) => (ty.view)(self.by_type.get_any(ty.id)?),
            Topic::Removals(ty) => Some(self.removals_of(ty.id)?),
        }
    }

    pub(super) fn get_mut(&mut self, topic: &Topic) -> Option<&mut dyn AnyLog> {
        match topic {
            Topic::Events(ty) => (ty.view_mut)(self.by_type.get_any_mut(ty.id)?),
            Topic::Removals(ty) => Some(self.removals_of_mut(ty.id)?),
        }
    }

    #[inline]
    pub(crate) fn removals_of(&self, component: usize) -> Option<&Log<Entity>> {
        self.removals.iter().find(|(ty, _)| ty.id == component).map(|(_, log)| log)
    }

    #[inline]
    pub(super) fn removals_of_mut(&mut self, component: usize) -> Option<&mut Log<Entity>> {
        self.removals.iter_mut().find(|(ty, _)| ty.id == component).map(|(_, log)| log)
    }

    /// The log of this topic, which is made if there is none.
    #[inline]
    pub(super) fn open(&mut self, topic: &Topic) -> &mut dyn AnyLog {
        if self.get(topic).is_none() {
            self.create(topic);
        }
        self.get_mut(topic).expect("it was just made")
    }

    #[cold]
    fn create(&mut self, topic: &Topic) {
        match *topic {
            Topic::Events(ty) => {
                self.by_type.insert((ty.new_log)(), 0);
                self.types.push(ty);
            }
            Topic::Removals(ty) => self.removals.push((ty, Log::default())),
        }
        if let Some(index) = self.unopened.iter().position(|(name, _)| *name == topic.name()) {
            let (_, named) = self.unopened.remove(index);
            *self.open(topic).ledger_mut() = named.ledger;
        }
    }

    /// Each log that is open.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Topic, &dyn AnyLog)> {
        let events = self.types.iter().copied().map(Topic::Events);
        let topics = events.chain(self.removals.iter().map(|&(ty, _)| Topic::Removals(ty)));
        topics.filter_map(|topic| Some((topic, self.get(&topic)?)))
    }

    pub(super) fn for_each(&mut self, mut visit: impl FnMut(&mut dyn AnyLog)) {
        for ty in &self.types {
            if let Some(log) = self.by_type.get_any_mut(ty.id).and_then(ty.view_mut) {
                visit(log);
            }
        }
        for (_, log) in &mut self.removals {
            visit(log);
        }
        for (_, log) in &mut self.unopened {
            visit(log);
        }
    }

    /// Has new readers of the topic start at what the present ones have yet to read.
    pub(crate) fn hide_what_is_read(&mut self, topic: &Topic) {
        if let Some(log) = self.get_mut(topic) {
            log.ledger_mut().floor = log.first_unread();
        }
    }

    pub(crate) fn drop_all(&mut self) {
        self.for_each(|log| log.drop_all());
    }

    pub(in crate::world) fn shrink_to_fit(&mut self) {
        self.for_each(|log| log.shrink_to_fit());
    }

    /// After a panic it is of use only for another copy.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        for ty in self.types.iter().filter(|ty| !source.by_type.contains(ty.id)) {
            self.by_type.remove(ty.id);
        }
        self.types.clone_from(&source.types);
        for ty in &source.types {
            let log = source.by_type.get_any(ty.id).expect("each type has its log");
            let kept = self.by_type.remove(ty.id);
            self.by_type.insert((ty.copy_log)(log, kept), 0);
        }
        // A tuple's own `clone_from` would not keep the buffers.
        self.removals.truncate(source.removals.len());
        for (own, (ty, log)) in self.removals.iter_mut().zip(&source.removals) {
            own.0 = ty;
            own.1.clone_from(log);
        }
        self.removals.extend_from_slice(&source.removals[self.removals.len()..]);
        self.unopened.clone_from(&source.unopened);
        self.awaiting.clone_from(&source.awaiting);
    }
}
