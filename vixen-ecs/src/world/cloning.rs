//! Copying entities.

use rustc_hash::FxHashMap;

use super::World;
use crate::entity::Entity;
use crate::error::Error;
use crate::reflect::walk;
use crate::unwind::FirstPanic;

/// # Cloning
impl World {
    /// Copies an entity with its components, isotopes, kind, flags, parent, and the edges to its
    /// targets. Its children, its sources and its id in a scene file stay with the original.
    ///
    /// # Errors
    /// If `entity` is not alive, or its parent is being despawned.
    pub fn clone_entity(&mut self, entity: Entity) -> Result<Entity, Error> {
        let parent = self.permit_clone(entity)?;
        let copy = self.storage.clone_entity(entity);
        if self.storage.may_have_edges(entity) {
            self.clone_edges(&[entity], &[copy], &|target| target);
        }
        self.place_copy(copy, parent);
        self.announce_if_heard(&[copy]);
        Ok(copy)
    }

    /// Copies an entity as [`clone_entity`](Self::clone_entity) does, and its descendants too.
    /// A reference or an edge from one of them to another leads to the copy, and any other stays
    /// as it is. So does a handle in a transient component or a skipped field, which Vixen cannot see.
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
        let parent = self.permit_clone(top)?;
        let originals: Vec<_> = self.tree.subtree(top).collect();
        let copies = self.clone_all_or_none(&originals);
        let copy_of: FxHashMap<_, _> = originals.iter().copied().zip(copies.clone()).collect();
        let remap = |target| copy_of.get(&target).copied().unwrap_or(target);
        self.clone_edges(&originals, &copies, &remap);
        for (&original, &copy) in originals.iter().zip(&copies) {
            self.storage
                .copy_order_of_sources(original, copy, |source| copy_of.get(&source).copied());
        }
        self.place_copy(copies[0], parent);
        for (&original, &copy) in originals.iter().zip(&copies).skip(1) {
            self.place_copy(copy, self.tree.parent(original).map(remap));
        }
        self.remap_references(&copies, remap);
        self.announce_if_heard(&copies);
        Ok(copies[0])
    }

    /// The parent that a copy gets, unless cloning is refused.
    fn permit_clone(&self, original: Entity) -> Result<Option<Entity>, Error> {
        self.expect_alive(original, "be cloned")?;
        match self.tree.parent(original) {
            Some(parent) if self.is_despawning(parent) => {
                Err(Error::despawning(parent, "children"))
            }
            parent => Ok(parent),
        }
    }

    fn clone_all_or_none(&mut self, originals: &[Entity]) -> Vec<Entity> {
        let mut copies = Vec::with_capacity(originals.len());
        let mut panic = FirstPanic::default();
        let clone = |&original| copies.push(self.storage.clone_entity(original));
        if panic.catch(|| originals.iter().for_each(clone)).is_none() {
            self.take_back(&copies, panic);
        }
        copies
    }

    /// A target that is being despawned takes no new edge.
    fn clone_edges(
        &mut self,
        originals: &[Entity],
        copies: &[Entity],
        remap: &dyn Fn(Entity) -> Entity,
    ) {
        let is_in_hook = self.is_in_hook();
        let mut panic = FirstPanic::default();
        let Self { storage, lifecycle, .. } = self;
        let is_open = |target: &Entity| !(is_in_hook && lifecycle.despawning.contains(*target));
        let clone = |(&original, &copy): (&Entity, &Entity)| {
            storage.clone_edges(original, copy, |target| Some(remap(target)).filter(is_open))
        };
        if panic.catch(|| originals.iter().zip(copies).for_each(clone)).is_none() {
            self.take_back(copies, panic);
        }
    }

    /// Goes on with the panic of a `Clone`, once the copies are gone.
    fn take_back(&mut self, copies: &[Entity], mut panic: FirstPanic) {
        copies.iter().rev().for_each(|&copy| _ = panic.catch(|| self.storage.despawn(copy)));
        panic.resume();
    }

    /// A copy has its original's state already, and that suits its place.
    fn place_copy(&mut self, copy: Entity, parent: Option<Entity>) {
        if let Some(parent) = parent {
            self.tree.link(copy, parent, None);
            self.tree.set_scene(copy, self.scene_under(Some(parent)));
        }
    }

    fn remap_references(&mut self, entities: &[Entity], remap: impl Fn(Entity) -> Entity) {
        let mut attachments = Vec::new();
        for &entity in entities {
            self.storage.attachments(entity, &mut attachments);
            for attachment in attachments.drain(..).filter(|held| held.ty.can_refer_to_entities()) {
                let value = self.storage.get_attachment_mut(entity, attachment);
                if let Some(value) = value.and_then(|value| value.reflect_mut()) {
                    walk::remap_references(value, |target, _, _| remap(target));
                }
            }
        }
    }
}
