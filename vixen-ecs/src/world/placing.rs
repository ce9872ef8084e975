//! Putting a batch's entities into a world. No `Clone` or `Drop` of a component runs here, and no
//! hook.

use std::borrow::Cow;

use super::World;
use super::batch::{BatchColumn, BatchEntity, Owner, Remap};
use crate::component::Role;
use crate::entity::Entity;
use crate::storage::{Attachment, ComponentType, State, Storage, TableKey, Values};

/// A column is borrowed only if its type is `Copy`.
pub(super) fn place(
    world: &mut World,
    described: &[BatchEntity],
    columns: Vec<Cow<'_, BatchColumn>>,
    parent: Option<Entity>,
    remap: Option<Remap<'_>>,
) -> Vec<Entity> {
    let entities = spawn_rows(&mut world.storage, described.len(), &columns);
    for mut column in columns {
        if let Some(remap) = remap
            && column.can_refer_to_entities()
        {
            column.to_mut().remap(|target| remap(target, &entities));
        }
        match column {
            Cow::Borrowed(BatchColumn { values, owners }) => {
                move_in(&mut world.storage, Cow::Borrowed(values), owners, &entities)
            }
            Cow::Owned(BatchColumn { values, owners }) => {
                move_in(&mut world.storage, Cow::Owned(values), &owners, &entities)
            }
        }
    }
    link(world, described, &entities, parent);
    entities
}

/// Spawns each entity straight into its table, with zeroes to keep the places.
fn spawn_rows(
    storage: &mut Storage,
    count: usize,
    columns: &[Cow<'_, BatchColumn>],
) -> Vec<Entity> {
    let (shared, partial): (Vec<_>, Vec<_>) = columns
        .iter()
        .filter(|column| is_in_tables(column.ty()))
        .partition(|column| column.owners.len() == count);
    // Each column splits the groups of entities that have had the same types so far.
    // A group is the one that it came from, and one more type.
    let mut groups: Vec<Option<(usize, &'static ComponentType)>> = vec![None];
    let mut group_of = vec![0; count];
    for column in partial {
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
    let mut entities = Vec::with_capacity(count);
    for run in group_of.chunk_by(|a, b| a == b) {
        let table = *tables[run[0]].get_or_insert_with(|| {
            let chain = std::iter::successors(groups[run[0]], |&(from, _)| groups[from]);
            let mut types: Vec<_> = chain.map(|(_, ty)| ty).collect();
            types.extend(shared.iter().map(|column| column.ty()));
            types.sort();
            storage.table_for(&TableKey { types, ..TableKey::default() })
        });
        entities.extend(storage.spawn_zeroed_in(table, run.len()));
    }
    entities
}

fn is_in_tables(ty: &ComponentType) -> bool {
    matches!(ty.role, Role::Table | Role::Kind(_))
}

fn move_in(storage: &mut Storage, values: Cow<'_, Values>, owners: &[Owner], entities: &[Entity]) {
    let ty = values.component_type();
    let entity = |owner: &Owner| entities[owner.entity as usize];
    if ty.role.is_sparse() {
        storage.add_zeroed_sparse(ty, owners.iter().map(entity).collect());
    } else if !is_in_tables(ty) {
        // In the order of the keys, so that each goes at the end of its entity's.
        let mut keyed: Vec<_> = owners.iter().collect();
        keyed.sort_by_key(|owner| owner.key);
        keyed.into_iter().for_each(|owner| {
            _ = storage.add_zeroed_attachment(entity(owner), Attachment { ty, key: owner.key })
        });
    }
    storage.fill(values, |index| (entity(&owners[index]), owners[index].key));
    for owner in owners.iter().filter(|owner| owner.is_disabled) {
        storage.switch(entity(owner), ty, false);
    }
}

/// Builds the hierarchy, and sets what each entity inherits through it.
fn link(world: &mut World, described: &[BatchEntity], entities: &[Entity], parent: Option<Entity>) {
    let all = || entities.iter().copied().zip(described);
    let tops = || all().filter(|(_, described)| described.parent.is_none());
    // The tops have one parent, so what they inherit is worked out once.
    let (scene, state) = (world.scene_under(parent), world.state_if_enabled(parent));
    if let Some(parent) = parent {
        world.tree.reserve(entities);
        world.tree.append(tops().map(|(top, _)| top), parent, scene);
    }
    let mut has_depth = false;
    for (entity, described) in all() {
        if described.is_disabled {
            world.storage.set_state(entity, State::Off);
        }
        if let Some(index) = described.parent {
            world.tree.link(entity, entities[index as usize], None);
            has_depth = true;
        }
    }
    if !has_depth && state == State::Active {
        return;
    }
    for (top, described) in tops() {
        if state != State::Active && !described.is_disabled {
            world.storage.set_state(top, state);
        }
        if world.tree.first_child(top).is_some() {
            world.inherit_below(top, true);
        }
    }
}
