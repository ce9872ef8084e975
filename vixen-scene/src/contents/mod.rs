//! What a scene holds, whichever format it came from: decoded entities, in columns.

mod budget;
mod by_entity;
mod fresh_ids;
mod length;
mod measure;
mod name;
mod naming;
mod order;
mod print;
mod references;

use std::fmt::{self, Display};
use std::iter::successors;
use std::mem;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use vixen_ecs::__dynamic::walk::{self, Trail};
use vixen_ecs::__dynamic::{
    Attachment, Batch, BatchColumn, BatchEntity, ComponentType, Key, KindId, Owner,
};
use vixen_ecs::{Entity, Reflect, registry};

pub(crate) use budget::Budget;
pub(crate) use by_entity::{ByEntity, Held, HeldValue, Holdings};
pub(crate) use fresh_ids::FreshIds;
pub(crate) use measure::{Measure, Size};
pub(crate) use name::Name;
pub(crate) use order::Order;
pub(crate) use print::{Printer, foreign_text, push_number};

pub(crate) type Ids = [Option<Arc<str>>];

#[derive(Clone, Default)]
pub(crate) struct Contents {
    /// After `settle`, its columns go by name, and their rows by entity and key, except that
    /// an entity's edges keep their order. A reference or a target is made by [`reference`].
    pub(crate) batch: Batch,
    /// One for each entity. The ids are distinct. Where a prefab was expanded, a parent or a
    /// target may lack one until [`name_targets`](Self::name_targets).
    pub(crate) ids: Vec<Option<Arc<str>>>,
    /// Until a text's references are resolved, the targets of its edges count through these instead.
    pub(crate) written_targets: Vec<Option<Arc<str>>>,
    /// By entity, for those that have any, and then by name.
    pub(crate) unknowns: Vec<(u32, Arc<[Unknown]>)>,
    /// As the components of one entity, whose references are to the entities here. Never empty.
    pub(crate) resources: Option<Box<Contents>>,
    pub(crate) order: Option<Order>,
}

/// A component that this program does not know, as the file had it.
#[derive(Clone)]
pub(crate) struct Unknown {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) is_disabled: bool,
}

/// Stands for the entity at `index`, until the scene is spawned.
pub(crate) fn reference(index: u32) -> Entity {
    Entity::from_bits(u64::from(index) + (1 << 32))
}

/// The reverse of [`reference`].
pub(crate) fn target(reference: Entity) -> usize {
    reference.to_bits() as u32 as usize
}

/// The position of the entity that an edge with this key leads to.
pub(crate) fn target_of(key: Key) -> usize {
    target(Entity::from_bits(key))
}

/// The id that a reference is written as, unless it is `None` or leads nowhere.
pub(crate) fn id_of_target(ids: &Ids, reference: Entity) -> Option<&str> {
    if reference.is_none() { None } else { ids.get(target(reference))?.as_deref() }
}

/// The type's name in files. A transient component that a kind requires has none.
pub(crate) fn file_name(ty: &ComponentType) -> Option<&'static str> {
    Some(registry().of(ty)?.name())
}

pub(crate) fn reflected(column: &BatchColumn, row: usize) -> &dyn Reflect {
    column.values.get(row).reflect().expect("a component with a name is reflected")
}

/// The path of a place in a component. It is spelt only when it is printed.
pub(crate) fn path_of(attachment: Attachment, ids: &Ids, trail: &Trail<'_>) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{}{trail}", Name::of_value(attachment, ids)))
}

/// Replaces each reference in a column's values. `remap` is also told the kind that it must be,
/// the entity that holds it, and its path, in which a target has one of `ids`.
pub(crate) fn remap_column(
    column: &mut BatchColumn,
    ids: &Ids,
    mut remap: impl FnMut(Entity, Option<KindId>, usize, &dyn Display) -> Entity,
) {
    let ty = column.ty();
    let can_refer = column.can_refer_to_entities();
    for (row, &Owner { entity, key, .. }) in column.owners.iter().enumerate() {
        let (true, Some(value)) = (can_refer, column.values.get_mut(row).reflect_mut()) else {
            return;
        };
        walk::remap_references(value, |target, kind, trail| {
            remap(target, kind, entity as usize, &path_of(Attachment { ty, key }, ids, trail))
        });
    }
}

/// Calls `visit` with the holder and the target of each edge and each reference in a column.
pub(crate) fn visit_references(column: &BatchColumn, mut visit: impl FnMut(usize, usize)) {
    if column.ty().relation().is_some() {
        column.owners.iter().for_each(|edge| visit(edge.entity as usize, target_of(edge.key)));
    }
    if column.can_refer_to_entities() {
        for (row, owner) in column.owners.iter().enumerate() {
            walk::references(reflected(column, row), |reference, _| {
                visit(owner.entity as usize, target(reference))
            });
        }
    }
}

/// The rows of `entity` among sorted owners.
pub(crate) fn rows_of(owners: &[Owner], entity: u32) -> Range<usize> {
    let start = owners.partition_point(|owner| owner.entity < entity);
    start..start + owners[start..].partition_point(|owner| owner.entity == entity)
}

/// The edges of a relation are not sorted by key, so [`ByEntity::row`] finds those.
pub(crate) fn row_of(owners: &[Owner], entity: u32, key: Key) -> Option<usize> {
    owners.binary_search_by_key(&(entity, key), |owner| (owner.entity, owner.key)).ok()
}

pub(crate) fn is_of_kind(tag: Option<&ComponentType>, kind: KindId) -> bool {
    tag.and_then(ComponentType::kind).is_some_and(|actual| actual.id.type_id == kind.type_id)
}

impl Contents {
    pub(crate) fn len(&self) -> usize {
        self.batch.entities.len()
    }

    pub(crate) fn no_resources() -> &'static Self {
        static NONE: LazyLock<Contents> = LazyLock::new(|| {
            let batch = Batch { entities: vec![BatchEntity::default()], columns: Vec::new() };
            Contents { batch, ids: vec![None], ..Contents::default() }
        });
        &NONE
    }

    pub(crate) fn resources(&self) -> &Self {
        self.resources.as_deref().unwrap_or(Self::no_resources())
    }

    pub(crate) fn set_resources(&mut self, resources: Self) {
        let resources = resources.settle();
        let has_any = !resources.batch.columns.is_empty() || !resources.unknowns.is_empty();
        self.resources = has_any.then(|| Box::new(resources));
    }

    /// The columns of the components, and then those of the resources.
    pub(crate) fn all_columns(&self) -> impl Iterator<Item = &BatchColumn> {
        self.batch.columns.iter().chain(&self.resources().batch.columns)
    }

    pub(crate) fn has_edges(&self) -> bool {
        self.batch.columns.iter().any(|column| column.ty().relation().is_some())
    }

    /// The ids that the targets of its edges stand for.
    pub(crate) fn target_ids(&self) -> &Ids {
        if self.written_targets.is_empty() { &self.ids } else { &self.written_targets }
    }

    /// Each unknown component, with its entity.
    pub(crate) fn unknowns(&self) -> impl Iterator<Item = (u32, &Unknown)> {
        self.unknowns
            .iter()
            .flat_map(|(entity, kept)| kept.iter().map(|unknown| (*entity, unknown)))
    }

    pub(crate) fn unknowns_of(&self, entity: usize) -> Option<&Arc<[Unknown]>> {
        let found = self.unknowns.binary_search_by_key(&entity, |&(holder, _)| holder as usize);
        Some(&self.unknowns[found.ok()?].1)
    }

    pub(crate) fn column(&self, ty: &ComponentType) -> Option<&BatchColumn> {
        self.batch.columns.iter().find(|column| column.ty() == ty)
    }

    /// Whether the entity has what a name in `remove` stands for. For an edge it searches.
    pub(crate) fn has(&self, entity: usize, name: &Name) -> bool {
        let owners =
            name.ty().and_then(|ty| self.column(ty)).map_or(&[][..], |column| &column.owners);
        match name {
            Name::Component(_) => !rows_of(owners, entity as u32).is_empty(),
            Name::Key(attachment) => row_of(owners, entity as u32, attachment.key).is_some(),
            Name::Edge(_, id) => owners[rows_of(owners, entity as u32)]
                .iter()
                .any(|edge| self.target_ids()[target_of(edge.key)].as_ref() == Some(id)),
            Name::Unknown(name) => self.unknowns_of(entity).is_some_and(|kept| {
                kept.binary_search_by(|unknown| unknown.name.cmp(name)).is_ok()
            }),
        }
    }

    /// The names of the entity's components that are off.
    pub(crate) fn disabled_components(&self, entity: usize) -> impl Iterator<Item = String> {
        let is_off = move |column: &&BatchColumn| {
            let rows = rows_of(&column.owners, entity as u32);
            column.owners[rows].first().is_some_and(|owner| owner.is_disabled)
        };
        let known =
            self.batch.columns.iter().filter(is_off).filter_map(|column| file_name(column.ty()));
        let unknowns = self.unknowns_of(entity).into_iter().flat_map(|kept| kept.iter());
        let unknown = unknowns.filter(|unknown| unknown.is_disabled).map(|unknown| &*unknown.name);
        known.map(str::to_owned).chain(unknown.map(str::to_owned))
    }

    pub(crate) fn parent(&self, entity: usize) -> Option<usize> {
        Some(self.batch.entities[entity].parent? as usize)
    }

    /// Attaches the one value of `new`, or overwrites with it. A flag that it has stays.
    pub(crate) fn put(&mut self, mut new: BatchColumn) {
        let mut all = mem::take(self);
        let entity = new.owners[0].entity;
        if let Some(index) = all.batch.columns.iter().position(|column| column.ty() == new.ty()) {
            let old = all.batch.columns.remove(index);
            for (row, &owner) in old.owners.iter().enumerate() {
                if owner.entity == entity {
                    new.owners[0] = owner;
                } else {
                    new.values.push_clone(old.values.get(row));
                    new.owners.push(owner);
                }
            }
        }
        all.batch.columns.push(new);
        *self = all.settle();
    }

    /// A scene of some entities, in this order. A reference to another becomes `None`, and an edge
    /// to one goes.
    pub(crate) fn select(&self, entities: &[usize]) -> Self {
        let mut positions = vec![None; self.len()];
        for (&entity, position) in entities.iter().zip(0..) {
            positions[entity] = Some(position);
        }
        self.renumbered(&positions, entities.len())
    }

    /// As [`select`](Self::select), by the position that each entity is to have among `len`. One
    /// that none takes is an empty entity.
    pub(crate) fn renumbered(&self, positions: &[Option<u32>], len: usize) -> Self {
        let follow = |held: Entity| positions[target(held)].map_or(Entity::NONE, reference);
        let mut selected = self.clone();
        selected.ids = vec![None; len];
        selected.batch.entities = vec![BatchEntity::default(); len];
        for (entity, position) in positions.iter().enumerate() {
            if let Some(position) = *position {
                selected.ids[position as usize] = self.ids[entity].clone();
                selected.batch.entities[position as usize] = self.batch.entities[entity];
            }
        }
        for entity in &mut selected.batch.entities {
            entity.parent = entity.parent.and_then(|parent| positions[parent as usize]);
        }
        for column in &mut selected.batch.columns {
            column.retain(|owner| positions[owner.entity as usize].is_some());
            for owner in &mut column.owners {
                owner.entity = positions[owner.entity as usize].expect("the others are gone");
            }
            column.remap(follow);
        }
        for column in selected.resources.iter_mut().flat_map(|all| &mut all.batch.columns) {
            column.remap(follow);
        }
        let kept = |(holder, kept)| Some((positions[holder as usize]?, kept));
        selected.unknowns =
            mem::take(&mut selected.unknowns).into_iter().filter_map(kept).collect();
        selected.unknowns.sort_by_key(|&(holder, _)| holder);
        selected.settle()
    }

    /// The children of each entity, and last the entities at the top, all in this `order`.
    pub(crate) fn families(&self, order: &[usize]) -> Vec<Vec<usize>> {
        let mut families = vec![Vec::new(); self.len() + 1];
        for &child in order {
            families[self.parent(child).unwrap_or(self.len())].push(child);
        }
        families
    }

    /// The entities, each after its parent.
    pub(crate) fn top_down(&self) -> Vec<usize> {
        let mut order = Vec::new();
        let mut is_listed = vec![false; self.len()];
        for start in 0..self.len() {
            let listed = order.len();
            let line = successors(Some(start), |&entity| self.parent(entity));
            order.extend(line.take_while(|&entity| !mem::replace(&mut is_listed[entity], true)));
            order[listed..].reverse();
        }
        order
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
        let mut first_reached_from = vec![None; self.len()];
        let climbs = (0..self.len()).filter_map(|start| {
            let mut at = start;
            while first_reached_from[at].is_none() {
                first_reached_from[at] = Some(start);
                at = self.batch.entities[at].parent? as usize;
            }
            if first_reached_from[at] == Some(start) { Some(at) } else { None }
        });
        climbs.collect()
    }

    /// Each component that a kind requires and its entity lacks.
    pub(crate) fn missing_requirements(&self) -> Vec<(&'static ComponentType, u32)> {
        let columns = &self.batch.columns;
        let mut missing = Vec::new();
        for tags in columns {
            for ty in registry().of(tags.ty()).into_iter().flat_map(|kind| kind.required()) {
                let held = self.column(ty).map_or(&[][..], |column| &column.owners);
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
        self.batch.columns.iter_mut().for_each(sort_rows);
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
    let is_relation = column.ty().relation().is_some();
    let place = |owner: &Owner| (owner.entity, if is_relation { 0 } else { owner.key });
    let has_one_each = column.owners.is_sorted_by(|a, b| a.entity < b.entity);
    if has_one_each || column.owners.is_sorted_by_key(place) {
        return;
    }
    let mut rows: Vec<_> = (0..column.owners.len()).collect();
    rows.sort_by_key(|&row| place(&column.owners[row]));
    *column = column.select(rows);
}
