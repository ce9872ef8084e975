//! Putting a batch's entities into a world. No `Clone` or `Drop` of a component runs here, and no
//! hook.

use std::borrow::Cow;

use super::plan::{Plan, TableRun};
use super::{Batch, BatchColumn, Owner, Remap};
use crate::entity::Entity;
use crate::reflect::walk;
use crate::storage::{Attachment, State, Storage, Values};
use crate::world::World;

/// A batch that is ready to go into a world.
pub(in crate::world) struct Placing<'a> {
    pub(in crate::world) batch: &'a Batch,
    pub(in crate::world) plan: &'a Plan,
    /// The values of each column that is not `Copy`, in order. The others are copied.
    pub(in crate::world) owned: Vec<Values>,
    /// Sparse values that the batch does not have.
    pub(in crate::world) extra: Vec<BatchColumn>,
    pub(in crate::world) remap: Option<Remap<'a>>,
}

impl Placing<'_> {
    /// Replaces `entities` with the handles. The parentless ones go under `parent`.
    pub(in crate::world) fn place(
        self,
        world: &mut World,
        parent: Option<Entity>,
        entities: &mut Vec<Entity>,
    ) {
        let Self { batch, plan, owned, extra, remap } = self;
        let storage = &mut world.storage;
        assert!(plan.entity_count == batch.entities.len(), "the plan is of another batch");
        entities.clear();
        entities.resize(batch.entities.len(), Entity::NONE);
        for &TableRun { first, count, table, first_source } in &plan.runs {
            let sources = plan.sources[first_source..].iter().map(|&(column, row)| {
                let values = &batch.columns[column as usize].values;
                if values.is_copy() { Some((values, row as usize)) } else { None }
            });
            storage.spawn_copies(&plan.tables[table], sources, &mut entities[first..][..count]);
        }
        let mut owned = owned.into_iter();
        let placed = GivenHandles { entities, remap };
        for BatchColumn { values, owners } in &batch.columns {
            if !values.is_copy() {
                let values = owned.next().expect("each such column has its values");
                move_in(storage, Cow::Owned(values), owners, placed);
            } else if !values.component_type().is_in_tables() {
                move_in(storage, Cow::Borrowed(values), owners, placed);
            }
        }
        for BatchColumn { values, owners } in extra {
            move_in(storage, Cow::Owned(values), &owners, placed);
        }
        for &(entity, ty) in &plan.switched_off {
            storage.switch(entities[entity as usize], ty, false);
        }
        link(world, batch, plan, entities, parent);
        let Some(remap) = remap else { return };
        for &(entity, attachment) in &plan.referrers {
            let value = world
                .storage
                .get_attachment_mut(entities[entity as usize], placed.held(attachment));
            if let Some(value) = value.and_then(|value| value.reflect_mut()) {
                walk::remap_references(value, |target, _, _| remap(target, entities));
            }
        }
    }
}

/// The handles that a batch's entities have been given.
#[derive(Clone, Copy)]
struct GivenHandles<'a> {
    entities: &'a [Entity],
    remap: Option<Remap<'a>>,
}

impl GivenHandles<'_> {
    /// What an attachment of the batch is in the world.
    #[inline]
    fn held(self, attachment: Attachment) -> Attachment {
        match attachment.target().zip(self.remap) {
            Some((target, remap)) => Attachment::edge(attachment.ty, remap(target, self.entities)),
            None => attachment,
        }
    }
}

fn move_in(
    storage: &mut Storage,
    values: Cow<'_, Values>,
    owners: &[Owner],
    placed: GivenHandles<'_>,
) {
    let ty = values.component_type();
    let entity = |owner: &Owner| placed.entities[owner.entity as usize];
    let held = |owner: &Owner| placed.held(Attachment { ty, key: owner.key });
    if ty.role.is_sparse() {
        storage.add_zeroed_sparse(ty, owners.iter().map(entity));
    } else if !ty.is_in_tables() {
        for owner in owners {
            storage.add_zeroed_attachment(entity(owner), held(owner));
        }
    }
    storage.fill(values, |index| (entity(&owners[index]), held(&owners[index]).key));
}

/// Builds the hierarchy, and sets what each entity inherits through it.
fn link(
    world: &mut World,
    batch: &Batch,
    plan: &Plan,
    entities: &[Entity],
    parent: Option<Entity>,
) {
    let all = || entities.iter().copied().zip(&batch.entities);
    let tops = || all().filter(|(_, described)| described.parent.is_none()).map(|(top, _)| top);
    let scene = world.scene_under(parent);
    if parent.is_some() {
        world.tree.reserve(entities);
    }
    for (entity, _) in all().filter(|(_, described)| described.is_disabled) {
        world.storage.set_state(entity, State::Off);
    }
    let mut rest = entities;
    for siblings in batch.entities.chunk_by(|one, next| one.parent == next.parent) {
        let children = rest.split_off(..siblings.len()).expect("each has its handle");
        if let Some(parent) = siblings[0].parent.map(|index| entities[index as usize]).or(parent) {
            world.tree.link_new(children, parent, scene);
        }
    }
    if !plan.is_uniform || world.state_if_enabled(parent) != State::Active {
        for top in tops() {
            world.inherit(top);
            world.inherit_below(top, true);
        }
    }
}
