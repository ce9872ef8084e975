//! Making entities.

use super::operation::Change;
use super::{Batch, World};
use crate::component::Role;
use crate::entity::Entity;
use crate::error::Error;
use crate::storage::{Bundle, InfoOf};

/// # Spawning
impl World {
    /// Makes an entity with the components of `bundle`.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let info = InfoOf::<B>::get();
        let entity = self.storage.spawn(info, bundle);
        if !self.is_quiet_bundle(info) {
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
        let entities = self.storage.spawn_batch(bundles.into_iter());
        if !self.is_quiet_bundle(info) {
            self.announce(&entities);
        }
        entities
    }

    /// Makes `count` entities whose components are all zeroes.
    pub fn spawn_zeroed<B: Bundle>(&mut self, count: usize) -> Vec<Entity> {
        let info = InfoOf::<B>::get();
        let entities = self.storage.spawn_zeroed(&info, count);
        if !self.is_quiet_bundle(info) {
            self.announce(&entities);
        }
        entities
    }

    /// Copies an entity with its components, isotopes, kind, flags and parent.
    /// Its children, and its id in a scene file, stay with the original.
    ///
    /// # Errors
    /// If `entity` is not alive, or its parent is being despawned.
    pub fn clone_entity(&mut self, entity: Entity) -> Result<Entity, Error> {
        self.expect_alive(entity, "be cloned")?;
        let parent = self.tree.parent(entity);
        if let Some(parent) = parent.filter(|&parent| self.is_despawning(parent)) {
            return Err(Error::despawning(parent, "children"));
        }
        let batch = Batch::capture(self, &[entity], |ty| !matches!(ty.role, Role::Identity));
        Ok(batch.spawn_under(self, parent, None)[0])
    }

    /// Fires the hooks of entities that storage has just made.
    #[inline(never)]
    pub(super) fn announce(&mut self, entities: &[Entity]) {
        self.operate(|operation| {
            entities.iter().for_each(|&entity| operation.plan_entity(entity, Change::Attached));
        });
    }

    pub(super) fn expect_alive(&self, entity: Entity, action: &str) -> Result<(), Error> {
        if self.contains(entity) { Ok(()) } else { Err(Error::no_such_entity(entity, action)) }
    }
}
