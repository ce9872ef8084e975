//! Giving out the handles of spawns in the order of the systems, although those run side by side.

use std::marker::PhantomData;
use std::sync::MutexGuard;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::entity::Entity;
use crate::storage::Storage;

/// Returns once each earlier system of the stage that takes `Commands` has ended.
pub(super) type Wait<'a> = &'a (dyn Fn() + Sync);

/// A system's right to promise handles.
pub struct Turn<'w> {
    storage: &'w Storage,
    /// How many the round's systems have promised, which storage has yet to set aside.
    promised: &'w AtomicUsize,
    /// `None` once it has come.
    wait: Option<Wait<'w>>,
    /// On another thread than the system's, the wait could hold up the very system that it is for.
    stays_on_its_thread: PhantomData<MutexGuard<'w, ()>>,
}

impl<'w> Turn<'w> {
    pub(super) fn new(
        storage: &'w Storage,
        promised: &'w AtomicUsize,
        wait: Option<Wait<'w>>,
    ) -> Self {
        Self { storage, promised, wait, stays_on_its_thread: PhantomData }
    }

    /// From here on no other system promises any, and the wait has ordered what the earlier ones did.
    #[inline(always)]
    fn take(&mut self) -> usize {
        if let Some(wait) = self.wait {
            self.wait = None;
            wait();
        }
        self.promised.load(Relaxed)
    }

    /// The handle of the next spawn. Nothing else spawns while systems run, so it is certain.
    #[inline(always)]
    pub(super) fn promise(&mut self) -> Entity {
        let earlier = self.take();
        let entity = self.storage.slots().peek(earlier);
        self.promised.store(earlier + 1, Relaxed);
        entity
    }

    /// Adds the handles of the next `count` spawns. If they cannot fit, it panics and promises none.
    pub(super) fn promise_many(&mut self, count: usize, handles: &mut Vec<Entity>) {
        if count > 0 {
            let earlier = self.take();
            self.storage.slots().assert_room(earlier.saturating_add(count));
            handles.extend((0..count).map(|_| self.promise()));
        }
    }
}
