//! Many changes as one operation, so that all are in place before the first hook.

#![doc(hidden)]

use super::Batch;
use crate::component::{AnyComponent, Key};
use crate::entity::Entity;
use crate::storage::{Attachment, ComponentType, Side, Values};
use crate::unwind::FirstPanic;
use crate::world::World;
use crate::world::components::{Intent, overwrite_or_attach};
use crate::world::hooks::operation::{Change, Operation};

/// Each change is that of the [`World`] call of its name. One that the world refuses, as it does
/// on an entity that a hook is despawning, is left out.
pub struct Revision<'o, 'w> {
    operation: &'o mut Operation<'w>,
    /// What is new, and so is to be told that it was loaded.
    spawned: Vec<Entity>,
    attached: Vec<(Entity, Attachment)>,
    /// The values that wait until the hooks have seen what they replace.
    replacing: Vec<(Entity, Attachment, Values)>,
    removed: Vec<(Entity, Attachment)>,
    despawned: Vec<Entity>,
    overwritten: &'o mut Vec<Values>,
}

/// Makes the changes of `body`, and fires their hooks. Then it removes, and last it despawns.
pub fn revise(world: &mut World, body: impl FnOnce(&mut Revision<'_, '_>)) {
    // The old values are dropped last, so that a panic in a `Drop` loses no event.
    let mut overwritten = Vec::new();
    let mut panic = FirstPanic::default();
    let run = |operation: &mut Operation<'_>| {
        let mut revision = Revision {
            operation,
            spawned: Vec::new(),
            attached: Vec::new(),
            replacing: Vec::new(),
            removed: Vec::new(),
            despawned: Vec::new(),
            overwritten: &mut overwritten,
        };
        body(&mut revision);
        revision.finish();
    };
    panic.catch(|| world.operate(run));
    overwritten.into_iter().for_each(|old| _ = panic.catch(|| drop(old)));
    panic.resume();
}

/// The handles that the next `count` entities will get.
pub fn next_handles(world: &World, count: usize) -> impl Iterator<Item = Entity> {
    (0..count).map(|skipped| world.storage.slots().peek(skipped))
}

impl Revision<'_, '_> {
    pub fn world(&self) -> &World {
        self.operation.world
    }

    /// For a change that fires no hook.
    pub fn world_mut(&mut self) -> &mut World {
        self.operation.world
    }

    /// Spawns a batch, whose entities get the [`next_handles`].
    /// `parents` has one for each that the batch leaves parentless.
    pub fn spawn(&mut self, batch: Batch, parents: &[Entity]) {
        let world = &mut *self.operation.world;
        let entities = batch.place(world, None, None);
        let tops: Vec<_> = entities
            .iter()
            .copied()
            .filter(|&entity| world.tree.parent(entity).is_none())
            .collect();
        for (top, &parent) in tops.into_iter().zip(parents) {
            if world.permit_parent(top, Some(parent)).is_err() {
                self.despawned.push(top);
                continue;
            }
            world.tree.link(top, parent, None);
            world.inherit(top);
            world.inherit_below(top, false);
            self.spawned.extend(world.tree.subtree(top));
        }
        for entity in entities {
            self.operation.plan_entity(entity, Change::Attached);
        }
    }

    /// Attaches the one value in `value`, or overwrites with it.
    pub fn put(&mut self, entity: Entity, key: Key, value: Values) {
        let attachment = Attachment { ty: value.component_type(), key };
        if self.operation.world.is_loss_heard(entity, attachment) {
            self.replacing.push((entity, attachment, value));
        } else {
            self.put_now(entity, attachment, value);
        }
    }

    /// As [`put`](Self::put), of what `write` makes of the value that is there, or else of a zero.
    #[inline]
    pub fn write(
        &mut self,
        entity: Entity,
        attachment: Attachment,
        write: impl FnOnce(&mut dyn AnyComponent),
    ) {
        let world = &mut *self.operation.world;
        let is_heard = world
            .concerns(attachment.ty, Change::Replacing.events().and(Change::Overwritten.events()));
        if !is_heard && let Some(value) = world.storage.get_attachment_mut(entity, attachment) {
            write(value);
            return world.storage.note_write(entity, attachment);
        }
        let mut value = Values::new(attachment.ty);
        match world.storage.get_attachment(entity, attachment) {
            Some(old) => value.push_clone(old),
            None => _ = value.push_zeroed(),
        }
        write(value.get_mut(0));
        self.put(entity, attachment.key, value);
    }

    fn put_now(&mut self, entity: Entity, attachment: Attachment, value: Values) {
        if self.world().refusal(entity, &[attachment], Intent::Insert).is_some() {
            return self.overwritten.push(value);
        }
        let mut held = Some(value);
        self.operation.change(entity, &[attachment], Intent::Insert, &mut |storage| {
            overwrite_or_attach(storage, entity, attachment.key, &mut held);
        });
        match held {
            Some(old) => self.overwritten.push(old),
            None => self.attached.push((entity, attachment)),
        }
    }

    /// Gives each child its parent, all at once. Returns the children that are refused: those with
    /// a dead parent or `Entity::NONE`, and one of each cycle.
    pub fn set_parents(&mut self, moves: &[(Entity, Entity)]) -> Vec<Entity> {
        let (moves, refused) = self.world().permit_parents(moves);
        // Apart from one another, their trees have each entity once.
        for &(child, _) in &moves {
            self.operation.world.tree.unlink(child);
        }
        for &(child, _) in &moves {
            self.operation.plan_subtree(child, Change::Reparented);
        }
        let world = &mut *self.operation.world;
        for &(child, parent) in &moves {
            world.tree.link(child, parent, None);
        }
        for (child, _) in moves {
            if world.inherit(child) {
                world.inherit_below(child, false);
            }
        }
        refused
    }

    pub fn move_before(&mut self, child: Entity, sibling: Entity) {
        self.operation.world.move_before(child, sibling);
    }

    /// Puts the edges from `source` to `targets` first, in that order.
    pub fn arrange_targets(
        &mut self,
        source: Entity,
        ty: &'static ComponentType,
        targets: &[Entity],
    ) {
        self.operation.world.storage.arrange_edges(ty, (source, Side::Targets), targets);
    }

    pub fn set_enabled(&mut self, entity: Entity, enabled: bool) {
        if self.world().contains(entity) {
            self.operation.set_enabled(entity, enabled, true);
        }
    }

    pub fn set_component_enabled(&mut self, entity: Entity, attachment: Attachment, enabled: bool) {
        if self.world().storage.is_switched_on(entity, attachment) == Some(!enabled) {
            self.operation.switch(entity, attachment, enabled);
        }
    }

    pub fn remove(&mut self, entity: Entity, attachment: Attachment) {
        self.removed.push((entity, attachment));
    }

    pub fn despawn(&mut self, entity: Entity) {
        self.despawned.push(entity);
    }

    fn finish(mut self) {
        self.operation.attach_last();
        let replacing = std::mem::take(&mut self.replacing);
        for &(entity, attachment, _) in &replacing {
            self.operation.warn_of_replacing(entity, attachment);
        }
        replacing
            .into_iter()
            .for_each(|(entity, attachment, new)| self.put_now(entity, attachment, new));
        let Self { operation, spawned, attached, removed, despawned, .. } = self;
        spawned.into_iter().for_each(|entity| operation.plan_entity(entity, Change::Loaded));
        for (entity, attachment) in attached {
            if operation.world.storage.has(entity, attachment) {
                operation.plan(entity, attachment, Change::Loaded);
            }
        }
        operation.run();
        for (entity, attachment) in removed {
            if operation.world.refusal(entity, &[attachment], Intent::Remove).is_none() {
                operation.change(entity, &[attachment], Intent::Remove, &mut |storage| {
                    storage.discard_attachment(entity, attachment);
                });
            }
        }
        operation.world.lifecycle.deferred.extend(despawned);
    }
}
