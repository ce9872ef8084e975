//! Making entities.

use super::World;
use super::hooks::operation::Change;
use crate::entity::Entity;
use crate::error::{Error, Phrase};
use crate::storage::{Bundle, InfoOf, refuse_edges};

/// # Spawning
impl World {
    /// Makes an entity with the components of `bundle`.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        if B::HAS_EDGE {
            return self.spawn_with_edges(bundle);
        }
        let info = InfoOf::<B>::get();
        let entity = self.storage.spawn(info, bundle);
        if self.concerns(info, Change::Attached.events()) {
            self.announce(&[entity]);
        }
        entity
    }

    /// Makes an entity for each bundle, faster than one by one.
    /// If the iterator panics, none is made.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Lane(u32);
    /// let mut world = World::new();
    /// let runners = world.spawn_batch((1..=8).map(Lane));
    /// assert_eq!(world.get::<Lane>(runners[7]).unwrap().0, 8);
    /// ```
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        let info = InfoOf::<B>::get();
        if B::HAS_EDGE {
            return self.spawn_batch_with_edges(bundles.into_iter());
        }
        let entities = self.storage.spawn_batch(bundles.into_iter());
        if self.concerns(info, Change::Attached.events()) {
            self.announce(&entities);
        }
        entities
    }

    /// Makes `count` entities whose components are all zeroes.
    pub fn spawn_zeroed<B: Bundle>(&mut self, count: usize) -> Vec<Entity> {
        const { refuse_edges::<B>() };
        let info = InfoOf::<B>::get();
        let entities = self.storage.spawn_zeroed(&info, count);
        if self.concerns(info, Change::Attached.events()) {
            self.announce(&entities);
        }
        entities
    }

    /// As [`Storage::spawn_held`](crate::storage::Storage::spawn_held), unless a hook or an edge is concerned.
    #[inline(always)]
    pub(crate) fn spawn_held_unheard<B: Bundle>(
        &mut self,
        handles: &[Entity],
        bundles: &mut impl Iterator<Item = B>,
    ) {
        let info = InfoOf::<B>::get();
        if !B::HAS_EDGE && !self.concerns(info, Change::Attached.events()) {
            self.storage.spawn_held(info, handles, bundles);
        }
    }

    #[inline]
    pub(super) fn announce_if_heard(&mut self, entities: &[Entity]) {
        if entities.iter().any(|&entity| self.concerns(entity, Change::Attached.events())) {
            self.announce(entities);
        }
    }

    /// Fires the hooks of entities that storage has just made.
    #[inline(never)]
    fn announce(&mut self, entities: &[Entity]) {
        self.operate(|operation| operation.plan_whole(entities, Change::Attached));
    }

    #[inline]
    pub(super) fn expect_alive(&self, entity: Entity, action: &'static str) -> Result<(), Error> {
        if self.contains(entity) { Ok(()) } else { Err(Phrase::DEAD.of(entity, action)) }
    }
}
