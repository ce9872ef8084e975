//! What a scene holds, whichever format it came from.

use std::sync::Arc;

use vixen_ecs::__private::{
    Batch, BatchColumn, ComponentType, KindId, Leaf, Owner, Shape, Values, walk,
};
use vixen_ecs::{Entity, Reflect, registry};

use crate::origin::Unknown;

#[derive(Clone, Default)]
pub(crate) struct Contents {
    /// After `settle`, its columns go by name, and their rows by entity and key.
    /// A reference in it is made by [`reference`].
    pub(crate) batch: Batch,
    /// One for each entity. The ids are distinct, and every parent and target has one.
    pub(crate) ids: Vec<Option<Arc<str>>>,
    /// By entity, for those that have any.
    pub(crate) unknowns: Vec<(u32, Arc<[Unknown]>)>,
}

/// Stands for the entity at `index`, until the scene is spawned.
pub(crate) fn reference(index: u32) -> Entity {
    Entity::from_bits(u64::from(index) + (1 << 32))
}

/// The reverse of [`reference`].
pub(crate) fn target(reference: Entity) -> usize {
    reference.to_bits() as u32 as usize
}

/// The type's name in files. A transient component that a kind requires has none.
pub(crate) fn file_name(ty: &ComponentType) -> Option<&'static str> {
    Some(registry().of(ty)?.name())
}

pub(crate) fn reflected(column: &BatchColumn, row: usize) -> &dyn Reflect {
    column.values.get(row).reflect().expect("a component with a name is reflected")
}

/// Calls `visit` with each reference in `value` but `None`, the kind it must be, and its route.
pub(crate) fn references(
    value: &dyn Reflect,
    route: &mut Vec<usize>,
    visit: &mut impl FnMut(Entity, Option<KindId>, &[usize]),
) {
    if let (Some(Leaf::Entity(entity)), Shape::Entity(kind)) = (value.leaf(), value.info().shape)
        && !entity.is_none()
    {
        visit(entity, kind, route);
    }
    for (index, child) in walk::children(value).enumerate() {
        route.push(index);
        references(child, route, visit);
        route.pop();
    }
}

pub(crate) fn is_of_kind(tag: Option<&ComponentType>, kind: KindId) -> bool {
    tag.and_then(ComponentType::kind).is_some_and(|actual| actual.id.type_id == kind.type_id)
}

impl Contents {
    pub(crate) fn len(&self) -> usize {
        self.batch.entities.len()
    }

    /// The tag of each entity's kind.
    pub(crate) fn kinds(&self) -> Vec<Option<&'static ComponentType>> {
        let mut kinds = vec![None; self.len()];
        for column in self.batch.columns.iter().filter(|column| column.ty().kind().is_some()) {
            column.owners.iter().for_each(|owner| kinds[owner.entity as usize] = Some(column.ty()));
        }
        kinds
    }

    /// The entities that close a cycle of parents, one for each cycle.
    pub(crate) fn cycles(&self) -> Vec<usize> {
        if self.batch.entities.iter().all(|entity| entity.parent.is_none()) {
            return Vec::new();
        }
        let mut first_reached_from = vec![usize::MAX; self.len()];
        let climbs = (0..self.len()).filter_map(|start| {
            let mut at = start;
            while first_reached_from[at] == usize::MAX {
                first_reached_from[at] = start;
                at = self.batch.entities[at].parent? as usize;
            }
            (first_reached_from[at] == start).then_some(at)
        });
        climbs.collect()
    }

    /// Each component that a kind requires and its entity lacks.
    pub(crate) fn missing_requirements(&self) -> Vec<(&'static ComponentType, u32)> {
        let columns = &self.batch.columns;
        let mut missing = Vec::new();
        for tags in columns {
            for ty in registry().of(tags.ty()).into_iter().flat_map(|kind| kind.required()) {
                let held = columns
                    .iter()
                    .find(|column| column.ty() == ty)
                    .map_or(&[][..], |column| &column.owners);
                let lacks =
                    |entity: &u32| held.binary_search_by_key(entity, |owner| owner.entity).is_err();
                missing.extend(
                    tags.owners
                        .iter()
                        .map(|owner| owner.entity)
                        .filter(lacks)
                        .map(|entity| (ty, entity)),
                );
            }
        }
        missing
    }

    /// Adds zeroes for what kinds require, and puts everything in the order of a file.
    pub(crate) fn settle(mut self) -> Self {
        for (ty, entity) in self.missing_requirements() {
            let columns = &mut self.batch.columns;
            let column = match columns.iter().position(|column| column.ty() == ty) {
                Some(position) => &mut columns[position],
                None => columns.push_mut(BatchColumn::new(ty)),
            };
            column.values.push_zeroed();
            column.owners.push(Owner { entity, ..Owner::default() });
        }
        self.batch.columns.retain(|column| !column.owners.is_empty());
        self.batch.columns.iter_mut().for_each(sort_rows);
        self.batch.columns.sort_by_key(|column| (file_name(column.ty()), column.ty()));
        self
    }
}

fn sort_rows(column: &mut BatchColumn) {
    let place = |owner: &Owner| (owner.entity, owner.key);
    let has_one_each = column.owners.is_sorted_by(|a, b| a.entity < b.entity);
    if has_one_each || column.owners.is_sorted_by_key(place) {
        return;
    }
    let mut rows: Vec<_> = (0..column.owners.len()).collect();
    rows.sort_by_key(|&row| place(&column.owners[row]));
    let mut values = Values::new(column.ty());
    rows.iter().for_each(|&row| values.push_clone(column.values.get(row)));
    *column = BatchColumn { values, owners: rows.iter().map(|&row| column.owners[row]).collect() };
}
