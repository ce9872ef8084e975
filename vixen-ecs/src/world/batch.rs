//! Entities outside any world: what a scene holds, and what a clone or an undo goes through.

#![doc(hidden)]

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::operation::Change;
use super::placing::place;
use super::{SceneRoot, World};
use crate::component::Key;
use crate::entity::Entity;
use crate::reflect::walk;
use crate::storage::{ComponentType, InfoOf, Values, grown_to};

/// Parents form no cycle, and no entity holds an attachment twice.
#[derive(Clone, Default)]
pub struct Batch {
    pub entities: Vec<BatchEntity>,
    /// At most one for each type.
    pub columns: Vec<BatchColumn>,
}

#[derive(Clone, Copy, Default)]
pub struct BatchEntity {
    /// An index into the entities. Siblings keep their order.
    pub parent: Option<u32>,
    pub is_disabled: bool,
}

#[derive(Clone)]
pub struct BatchColumn {
    pub values: Values,
    /// One for each value.
    pub owners: Vec<Owner>,
}

#[derive(Clone, Copy, Default)]
pub struct Owner {
    pub entity: u32,
    pub key: Key,
    pub is_disabled: bool,
}

/// Gives the new target of a reference, from the old one and the spawned entities.
pub(super) type Remap<'a> = &'a dyn Fn(Entity, &[Entity]) -> Entity;

impl BatchColumn {
    pub fn new(ty: &'static ComponentType) -> Self {
        Self { values: Values::new(ty), owners: Vec::new() }
    }

    pub fn ty(&self) -> &'static ComponentType {
        self.values.component_type()
    }

    pub fn can_refer_to_entities(&self) -> bool {
        self.ty().info.is_some_and(walk::can_refer_to_entities)
    }

    /// Replaces every entity reference in the values, but `Entity::NONE`.
    pub fn remap(&mut self, mut remap: impl FnMut(Entity) -> Entity) {
        if self.can_refer_to_entities() {
            for index in 0..self.values.len() {
                if let Some(value) = self.values.get_mut(index).reflect_mut() {
                    walk::remap_references(value, |target, _, _| remap(target));
                }
            }
        }
    }
}

impl Batch {
    /// Clones the types that `keeps` accepts from live `entities`. References stay as they are.
    pub fn capture(
        world: &World,
        entities: &[Entity],
        keeps: impl Fn(&'static ComponentType) -> bool,
    ) -> Self {
        let has_parents = entities.iter().any(|&entity| world.parent(entity).is_some());
        let mut indices = FxHashMap::default();
        if has_parents {
            indices.extend(entities.iter().copied().zip(0..));
        }
        let mut batch = Self::default();
        let (mut positions, mut attachments) = (Vec::new(), Vec::new());
        for (&entity, index) in entities.iter().zip(0..) {
            let parent = world.parent(entity).and_then(|parent| indices.get(&parent).copied());
            batch.entities.push(BatchEntity { parent, is_disabled: !world.is_enabled(entity) });
            world.storage.attachments(entity, &mut attachments);
            for attachment in attachments.drain(..).filter(|attachment| keeps(attachment.ty)) {
                let position = *grown_to::<Option<usize>>(&mut positions, attachment.ty.id)
                    .get_or_insert_with(|| {
                        batch.columns.push(BatchColumn::new(attachment.ty));
                        batch.columns.len() - 1
                    });
                let column = &mut batch.columns[position];
                column.values.push_clone(
                    world.storage.get_attachment(entity, attachment).expect("it was listed"),
                );
                let is_disabled = world.storage.is_switched_on(entity, attachment) == Some(false);
                column.owners.push(Owner { entity: index, key: attachment.key, is_disabled });
            }
        }
        batch.columns.sort_by_key(BatchColumn::ty);
        batch
    }

    /// Spawns the entities, with the parentless ones under `parent`, which must be alive.
    pub fn spawn_under(
        self,
        world: &mut World,
        parent: Option<Entity>,
        remap: Option<Remap<'_>>,
    ) -> Vec<Entity> {
        let columns = self.columns.into_iter().map(Cow::Owned).collect();
        let entities = place(world, &self.entities, columns, parent, remap);
        if !entities.iter().all(|&entity| world.is_quiet_entity(entity)) {
            world.announce(&entities);
        }
        entities
    }

    /// Spawns a new [`SceneRoot`] and a copy of the entities under it, and returns both.
    /// They also get the columns in `extra`.
    pub fn spawn_scene(
        &self,
        world: &mut World,
        extra: impl IntoIterator<Item = BatchColumn>,
        remap: Remap<'_>,
    ) -> (Entity, Vec<Entity>) {
        // Every `Clone` runs before the world changes.
        let own = self.columns.iter().map(|column| {
            if column.values.is_copy() { Cow::Borrowed(column) } else { Cow::Owned(column.clone()) }
        });
        let columns: Vec<_> = own.chain(extra.into_iter().map(Cow::Owned)).collect();
        let root = world.storage.spawn(InfoOf::get(), SceneRoot);
        let mut types =
            columns.iter().map(|column| column.ty()).chain([ComponentType::of::<SceneRoot>()]);
        let is_heard = world.is_in_hook() || types.any(|ty| world.hooks.has_any_for(ty));
        let entities = place(world, &self.entities, columns, Some(root), Some(remap));
        if is_heard {
            world.operate(|operation| {
                operation.plan_entity(root, Change::Attached);
                entities.iter().for_each(|&entity| operation.plan_entity(entity, Change::Attached));
                operation.plan_subtree(root, Change::Loaded);
            });
        }
        (root, entities)
    }
}
