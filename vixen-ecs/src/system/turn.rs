//! Giving out the handles of spawns in the order of the systems.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::entity::Entity;
use crate::storage::Storage;

/// A system's right to promise handles. The systems that have one run one after another.
pub struct Turn<'w> {
    storage: &'w Storage,
    /// How many the round's systems have promised, which storage has yet to set aside.
    promised: &'w AtomicUsize,
}

impl<'w> Turn<'w> {
    pub(super) fn new(storage: &'w Storage, promised: &'w AtomicUsize) -> Self {
        Self { storage, promised }
    }

    /// The handle of the next spawn. Nothing else spawns while systems run, so it is certain.
    #[inline(always)]
    pub(super) fn promise(&mut self) -> Entity {
        let earlier = self.promised.load(Relaxed);
        let entity = self.storage.slots().peek(earlier);
        self.promised.store(earlier + 1, Relaxed);
        entity
    }

    /// Adds the handles of the next `count` spawns. If they cannot fit, it panics and promises none.
    pub(super) fn promise_many(&mut self, count: usize, handles: &mut Vec<Entity>) {
        if count > 0 {
            let earlier = self.promised.load(Relaxed);
            self.storage.slots().assert_room(earlier.saturating_add(count));
            handles.extend((0..count).map(|_| self.promise()));
        }
    }
}
