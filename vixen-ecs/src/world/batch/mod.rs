//! Entities outside any world: what a scene holds, and what an undo goes through.

#![doc(hidden)]

pub(super) mod placing;
pub(super) mod plan;
pub(super) mod revision;

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::split;
use super::hooks::operation::Change;
use super::hooks::{Anything, Events, HookEvent};
use super::{SceneRoot, World, next_handles};
use crate::component::Key;
use crate::entity::Entity;
use crate::reflect::walk;
use crate::storage::{Bundle, ComponentType, InfoOf, Values, grown_to};
use crate::unwind::FirstPanic;
use placing::Placing;
use plan::Plan;

const LOADING: Events = Change::Attached.events().and(Change::Loaded.events());

/// Parents form no cycle, and no entity holds an attachment twice, or two edges of an exclusive
/// relation. The key of an edge is a reference like any other.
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
    /// One for each value, in the order of the entities, and then of the keys or of the edges.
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
        self.ty().can_refer_to_entities()
    }

    /// A column of clones of some `rows`.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self::new(self.ty());
        for row in rows {
            selected.values.push_clone(self.values.get(row));
            selected.owners.push(self.owners[row]);
        }
        selected
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(&Owner) -> bool) {
        let kept: Vec<_> = (0..self.owners.len()).filter(|&row| keeps(&self.owners[row])).collect();
        if kept.len() < self.owners.len() {
            *self = self.select(kept);
        }
    }

    /// Replaces the target of each edge, given its source. One that gets `Entity::NONE` goes.
    pub fn retarget(&mut self, mut remap: impl FnMut(usize, Entity) -> Entity) {
        if self.ty().relation().is_some() {
            for Owner { entity, key, .. } in &mut self.owners {
                *key = remap(*entity as usize, Entity::from_bits(*key)).to_bits();
            }
            self.retain(|owner| owner.key != Entity::NONE.to_bits());
        }
    }

    /// Replaces every target, and every entity reference in the values but `Entity::NONE`.
    pub fn remap(&mut self, mut remap: impl FnMut(Entity) -> Entity) {
        self.retarget(|_, target| remap(target));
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
        let mut positions = Vec::new();
        let mut attachments = Vec::new();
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
        let entities = self.place(world, parent, remap);
        world.announce_if_heard(&entities);
        entities
    }

    /// Moves the entities into the world, and tells no hook.
    pub(super) fn place(
        mut self,
        world: &mut World,
        parent: Option<Entity>,
        remap: Option<Remap<'_>>,
    ) -> Vec<Entity> {
        self.drop_dangling_edges(world, remap);
        let plan = &Plan::new(&self, 0);
        let mut entities = Vec::new();
        let values = self
            .columns
            .iter_mut()
            .map(|column| &mut column.values)
            .filter(|values| !values.is_copy());
        let owned =
            values.map(|taken| mem::replace(taken, Values::new(taken.component_type()))).collect();
        Placing { batch: &self, plan, owned, extra: Vec::new(), remap }.place(
            world,
            parent,
            &mut entities,
        );
        entities
    }

    /// An edge may lead out of the batch, to an entity that has gone or is going.
    fn drop_dangling_edges(&mut self, world: &World, remap: Option<Remap<'_>>) {
        if self.columns.iter().all(|column| column.ty().relation().is_none()) {
            return;
        }
        let handles: Vec<_> = next_handles(world, self.entities.len()).collect();
        let own: FxHashSet<_> = handles.iter().collect();
        for column in self.columns.iter_mut().filter(|column| column.ty().relation().is_some()) {
            column.retain(|owner| {
                let target = Entity::from_bits(owner.key);
                let target = remap.map_or(target, |remap| remap(target, &handles));
                own.contains(&target) || world.contains(target) && !world.is_despawning(target)
            });
        }
        self.columns.retain(|column| !column.owners.is_empty());
    }

    /// Runs every `Clone`, before the world changes.
    #[inline]
    fn copy<'a>(
        &'a self,
        plan: &'a Plan,
        extra: Vec<BatchColumn>,
        remap: Remap<'a>,
    ) -> Placing<'a> {
        let values = self.columns.iter().map(|column| &column.values);
        let owned = values.filter(|values| !values.is_copy()).cloned().collect();
        Placing { batch: self, plan, owned, extra, remap: Some(remap) }
    }

    /// The extra columns are of private types, which no hook can be for.
    #[inline]
    fn is_heard_in(&self, world: &mut World) -> bool {
        self.columns.iter().any(|column| world.concerns(column.ty(), LOADING))
    }

    /// Spawns a new [`SceneRoot`] and a copy of the entities under it, and returns both.
    /// They also get the sparse columns in `extra`, and `prepare` gets them before any hook does.
    pub fn spawn_scene(
        &self,
        world: &mut World,
        plan: &Plan,
        extra: Vec<BatchColumn>,
        remap: Remap<'_>,
        prepare: impl FnOnce(&mut World, &[Entity]),
    ) -> (Entity, Vec<Entity>) {
        let copy = self.copy(plan, extra, remap);
        let mut entities = Vec::new();
        let root = world.storage.spawn(InfoOf::get(), SceneRoot);
        copy.place(world, Some(root), &mut entities);
        let mut panic = FirstPanic::default();
        panic.catch(|| prepare(world, &entities));
        if self.is_heard_in(world) || world.concerns(root, LOADING) {
            world.announce_loaded(&[root], &[&[root], &entities[..]].concat());
        }
        panic.resume();
        (root, entities)
    }

    /// As [`spawn_scene`](Self::spawn_scene), with no root above them.
    pub fn spawn_game(
        &self,
        world: &mut World,
        plan: &Plan,
        extra: Vec<BatchColumn>,
        remap: Remap<'_>,
        prepare: impl FnOnce(&mut World, &[Entity]),
    ) -> Vec<Entity> {
        let mut entities = Vec::new();
        self.copy(plan, extra, remap).place(world, None, &mut entities);
        let mut panic = FirstPanic::default();
        panic.catch(|| prepare(world, &entities));
        if self.is_heard_in(world) {
            let is_top = |&entity: &Entity| world.tree.parent(entity).is_none();
            world.announce_loaded(
                &Vec::from_iter(entities.iter().copied().filter(is_top)),
                &entities,
            );
        }
        panic.resume();
        entities
    }

    /// Spawns a copy of the entities, which all lie under the plan's lead, and gives that `bundle`.
    #[inline]
    pub fn instantiate<B: Bundle>(
        &self,
        world: &mut World,
        plan: &Plan,
        extra: Vec<BatchColumn>,
        remap: Remap<'_>,
        bundle: B,
    ) -> Entity {
        let info = InfoOf::<B>::get();
        let (bundle, edges) = split(bundle);
        let copy = self.copy(plan, extra, remap);
        let mut entities = mem::take(&mut world.spare_handles);
        copy.place(world, None, &mut entities);
        let top = entities[plan.lead];
        // What the bundle overwrites is dropped last, so that a panic in a `Drop` loses no event.
        let _overwritten = world.storage.insert(top, info, bundle);
        let announce = |world: &mut World| {
            if B::HAS_EDGE
                || world.concerns(info, LOADING.and(Events::SCOPE))
                || self.is_heard_in(world)
            {
                // The bundle may have made the top a `SceneRoot`.
                world.inherit_below(top, false);
                world.announce_loaded(&[top], &entities);
            }
        };
        if B::HAS_EDGE {
            world.link_and_announce([(top, edges)], announce);
        } else {
            announce(world);
        }
        world.spare_handles = entities;
        top
    }
}

impl World {
    /// Fires the hooks of a load for every entity.
    pub(crate) fn announce_all_loaded(&mut self) {
        let tops = self.tops();
        let trees = tops.iter().flat_map(|&top| [top].into_iter().chain(self.descendants(top)));
        self.announce_loaded(&tops, &Vec::from_iter(trees));
    }

    /// Fires the hooks of `entities`, which are new, and are `tops` and all that lies under them.
    fn announce_loaded(&mut self, tops: &[Entity], entities: &[Entity]) {
        self.operate(|operation| {
            operation.plan_whole(entities, Change::Attached);
            for &top in tops {
                operation.plan_subtree(top, Change::Loaded);
            }
        });
    }

    pub(crate) fn would_announce_restored(&mut self) -> bool {
        self.concerns(Anything, Events::of(&[HookEvent::Set, HookEvent::Loaded]))
    }

    /// Fires `on_set` for every component in the world, and then `on_loaded`.
    pub(crate) fn announce_restored(&mut self) {
        let tops = self.tops();
        self.operate(|operation| {
            for change in [Change::Overwritten, Change::Loaded] {
                for &top in &tops {
                    operation.plan_subtree(top, change);
                }
            }
        });
    }
}
