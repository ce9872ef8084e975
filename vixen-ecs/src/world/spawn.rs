//! Making entities.

use rustc_hash::FxHashMap;

use super::batch::Remap;
use super::operation::Change;
use super::{Batch, World};
use crate::component::Role;
use crate::entity::Entity;
use crate::error::{Error, Phrase};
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
        self.clone_under_parent(&[entity], None)
    }

    /// Copies an entity as [`clone_entity`](Self::clone_entity) does, and its descendants too.
    /// A reference from one of them to another leads to the copy, and any other stays as it is.
    /// So does a handle in a transient component or a skipped field, which Vixen cannot see.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// #[derive(Clone, Zeroable, Component)]
    /// struct Weapon(Entity);
    ///
    /// let mut world = World::new();
    /// let gun = world.spawn(());
    /// let tower = world.spawn(Weapon(gun));
    /// world.set_parent(gun, tower)?;
    ///
    /// let twin = world.clone_tree(tower)?;
    /// assert!(world.children(twin).eq([world.get::<Weapon>(twin).unwrap().0]));
    /// # Ok::<(), vixen_ecs::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`clone_entity`](Self::clone_entity).
    pub fn clone_tree(&mut self, top: Entity) -> Result<Entity, Error> {
        let originals: Vec<_> = [top].into_iter().chain(self.descendants(top)).collect();
        let indices: FxHashMap<_, usize> = originals.iter().copied().zip(0..).collect();
        let remap =
            |target, copies: &[Entity]| indices.get(&target).map_or(target, |&it| copies[it]);
        self.clone_under_parent(&originals, Some(&remap))
    }

    /// The first of `originals` is above the rest. Returns its copy.
    fn clone_under_parent(
        &mut self,
        originals: &[Entity],
        remap: Option<Remap<'_>>,
    ) -> Result<Entity, Error> {
        self.expect_alive(originals[0], "be cloned")?;
        let parent = self.tree.parent(originals[0]);
        if let Some(parent) = parent.filter(|&parent| self.is_despawning(parent)) {
            return Err(Error::despawning(parent, "children"));
        }
        let batch = Batch::capture(self, originals, |ty| !matches!(ty.role, Role::Identity));
        Ok(batch.spawn_under(self, parent, remap)[0])
    }

    /// Fires the hooks of entities that storage has just made.
    #[inline(never)]
    pub(super) fn announce(&mut self, entities: &[Entity]) {
        self.operate(|operation| {
            entities.iter().for_each(|&entity| operation.plan_entity(entity, Change::Attached));
        });
    }

    #[inline]
    pub(super) fn expect_alive(&self, entity: Entity, action: &'static str) -> Result<(), Error> {
        if self.contains(entity) { Ok(()) } else { Err(Phrase::DEAD.of(entity, action)) }
    }
}
