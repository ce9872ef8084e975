//! Entities outside any world: what a scene holds, and what a clone or an undo goes through.

#![doc(hidden)]

use rustc_hash::FxHashMap;

use super::operation::Change;
use super::{SceneRoot, World};
use crate::component::{Key, Role};
use crate::entity::Entity;
use crate::reflect::walk;
use crate::storage::{ComponentType, InfoOf, Part, State, Storage, TableKey, Values, grown_to};

/// Parents form no cycle, and no entity holds a part twice.
#[derive(Clone, Default)]
pub struct Prefab {
    pub entities: Vec<PrefabEntity>,
    /// At most one for each type.
    pub columns: Vec<PrefabColumn>,
}

#[derive(Clone, Copy, Default)]
pub struct PrefabEntity {
    /// An index into the entities. Siblings keep their order.
    pub parent: Option<u32>,
    pub is_disabled: bool,
}

#[derive(Clone)]
pub struct PrefabColumn {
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
type Remap<'a> = &'a dyn Fn(Entity, &[Entity]) -> Entity;

impl PrefabColumn {
    pub fn new(ty: &'static ComponentType) -> Self {
        Self { values: Values::new(ty), owners: Vec::new() }
    }

    pub fn ty(&self) -> &'static ComponentType {
        self.values.component_type()
    }

    /// Replaces every entity reference in the values, but `Entity::NONE`.
    pub fn remap(&mut self, mut remap: impl FnMut(Entity) -> Entity) {
        if self.ty().info.is_some_and(walk::can_refer_to_entities) {
            for index in 0..self.values.len() {
                if let Some(value) = self.values.get_mut(index).reflect_mut() {
                    walk::remap_entities(value, &mut remap);
                }
            }
        }
    }
}

impl Prefab {
    /// Clones the types that `keeps` accepts from live `entities`. References stay as they are.
    pub fn capture(
        world: &World,
        entities: &[Entity],
        keeps: impl Fn(&'static ComponentType) -> bool,
    ) -> Self {
        let has_parents = entities.iter().any(|&entity| world.parent(entity).is_some());
        let indices: FxHashMap<_, _> =
            entities.iter().copied().zip(0..).take_while(|_| has_parents).collect();
        let mut prefab = Self::default();
        let (mut positions, mut parts) = (Vec::new(), Vec::new());
        for (&entity, index) in entities.iter().zip(0..) {
            let parent = world.parent(entity).and_then(|parent| indices.get(&parent).copied());
            prefab.entities.push(PrefabEntity { parent, is_disabled: !world.is_enabled(entity) });
            world.storage.parts(entity, &mut parts);
            for part in parts.drain(..).filter(|part| keeps(part.ty)) {
                let position = *grown_to::<Option<usize>>(&mut positions, part.ty.id)
                    .get_or_insert_with(|| {
                        prefab.columns.push(PrefabColumn::new(part.ty));
                        prefab.columns.len() - 1
                    });
                let column = &mut prefab.columns[position];
                column
                    .values
                    .push_clone(world.storage.get_part(entity, part).expect("it was listed"));
                let is_disabled = world.storage.is_switched_on(entity, part) == Some(false);
                column.owners.push(Owner { entity: index, key: part.key, is_disabled });
            }
        }
        prefab.columns.sort_by_key(PrefabColumn::ty);
        prefab
    }

    /// Spawns the entities, with the parentless ones under `parent`, which must be alive.
    pub fn spawn_under(
        self,
        world: &mut World,
        parent: Option<Entity>,
        remap: Option<Remap<'_>>,
    ) -> Vec<Entity> {
        let entities = self.place(world, parent, remap);
        if !entities.iter().all(|&entity| world.is_quiet_entity(entity)) {
            world.announce(&entities);
        }
        entities
    }

    /// Spawns a new [`SceneRoot`] and the entities under it, and returns both.
    pub fn spawn_scene(self, world: &mut World, remap: Remap<'_>) -> (Entity, Vec<Entity>) {
        let root = world.storage.spawn(InfoOf::get(), SceneRoot);
        let mut types =
            self.columns.iter().map(PrefabColumn::ty).chain([ComponentType::of::<SceneRoot>()]);
        let is_heard = world.is_in_hook() || types.any(|ty| world.hooks.has_any_for(ty));
        let entities = self.place(world, Some(root), Some(remap));
        if is_heard {
            world.operate(|operation| {
                operation.plan_entity(root, Change::Attached);
                entities.iter().for_each(|&entity| operation.plan_entity(entity, Change::Attached));
                operation.plan_subtree(root, Change::Loaded);
            });
        }
        (root, entities)
    }

    /// Puts everything in place. No user code runs here, and no hook.
    fn place(
        self,
        world: &mut World,
        parent: Option<Entity>,
        remap: Option<Remap<'_>>,
    ) -> Vec<Entity> {
        let entities = self.spawn_rows(&mut world.storage);
        for mut column in self.columns {
            if let Some(remap) = remap {
                column.remap(|target| remap(target, &entities));
            }
            move_in(column, &mut world.storage, &entities);
        }
        if parent.is_some() {
            world.tree.reserve(&entities);
        }
        for (&entity, described) in entities.iter().zip(&self.entities) {
            if described.is_disabled {
                world.storage.set_state(entity, State::Off);
            }
            if let Some(parent) = described.parent.map(|index| entities[index as usize]).or(parent)
            {
                world.tree.link(entity, parent, None);
            }
        }
        // The tops have one parent, so what they inherit is worked out once.
        let (scene, state) = (world.scene_under(parent), world.state_if_enabled(parent));
        for (&top, described) in
            entities.iter().zip(&self.entities).filter(|(_, it)| it.parent.is_none())
        {
            world.tree.set_scene(top, scene);
            if state != State::Active && !described.is_disabled {
                world.storage.set_state(top, state);
            }
            if world.tree.first_child(top).is_some() {
                world.inherit_below(top, true);
            }
        }
        entities
    }

    /// Spawns each entity straight into its table, with zeroes to keep the places.
    fn spawn_rows(&self, storage: &mut Storage) -> Vec<Entity> {
        // Each column splits the groups of entities that have had the same types so far.
        // A group is the one that it came from, and one more type.
        let mut groups: Vec<Option<(usize, &'static ComponentType)>> = vec![None];
        let mut group_of = vec![0; self.entities.len()];
        for column in self.columns.iter().filter(|column| is_in_tables(column.ty())) {
            let mut split = vec![None; groups.len()];
            for owner in &column.owners {
                let group = &mut group_of[owner.entity as usize];
                *group = *split[*group].get_or_insert_with(|| {
                    groups.push(Some((*group, column.ty())));
                    groups.len() - 1
                });
            }
        }
        let mut tables = vec![None; groups.len()];
        let mut entities = Vec::with_capacity(group_of.len());
        for run in group_of.chunk_by(|a, b| a == b) {
            let table = *tables[run[0]].get_or_insert_with(|| {
                let chain = std::iter::successors(groups[run[0]], |&(from, _)| groups[from]);
                let mut types: Vec<_> = chain.map(|(_, ty)| ty).collect();
                types.sort();
                storage.table_for(&TableKey { types, ..TableKey::default() })
            });
            entities.extend(storage.spawn_zeroed_in(table, run.len()));
        }
        entities
    }
}

fn is_in_tables(ty: &ComponentType) -> bool {
    matches!(ty.role, Role::Table | Role::Kind(_))
}

fn move_in(
    PrefabColumn { mut values, owners }: PrefabColumn,
    storage: &mut Storage,
    entities: &[Entity],
) {
    let ty = values.component_type();
    let entity = |owner: &Owner| entities[owner.entity as usize];
    if ty.role.is_sparse() {
        storage.add_zeroed_sparse(ty, owners.iter().map(entity));
    } else if !is_in_tables(ty) {
        // In the order of the keys, so that each goes at the end of its entity's.
        let mut keyed: Vec<_> = owners.iter().collect();
        keyed.sort_by_key(|owner| owner.key);
        keyed.into_iter().for_each(|owner| {
            _ = storage.add_zeroed_part(entity(owner), Part { ty, key: owner.key })
        });
    }
    storage.exchange(&mut values, |index| (entity(&owners[index]), owners[index].key));
    values.forget();
    for owner in owners.iter().filter(|owner| owner.is_disabled) {
        storage.switch(entity(owner), ty, false);
    }
}
