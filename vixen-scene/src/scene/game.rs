//! What a save game has beside its entities: the resources, and the order of queries.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::sync::Arc;

use vixen_ecs::__private::{self as ecs, Attachment, BatchColumn, ComponentType, Owner, Role};
use vixen_ecs::{ComponentInfo, Entity, World, registry};

use super::instance::to_handle;
use super::origin::Unknowns;
use crate::contents::{Contents, Order, Unknown, file_name};

/// The resources that a file had and this program does not know.
#[derive(Clone)]
struct UnknownResources(Arc<[Unknown]>);

/// Clones those of `wanted` that the world has. Their references are still handles.
pub(super) fn resources_of(
    world: &World,
    wanted: impl Iterator<Item = &'static ComponentInfo>,
) -> Contents {
    let mut resources = Contents::no_resources().clone();
    for (info, value) in wanted.filter_map(|info| Some((info, ecs::resource(world, info)?))) {
        let column = resources.batch.columns.push_mut(BatchColumn::new(info.component_type()));
        column.values.push_clone(value);
        column.owners.push(Owner::default());
    }
    resources.unknowns.extend(world.resource::<UnknownResources>().map(|kept| (0, kept.0.clone())));
    resources
}

pub(super) fn info_of(ty: &ComponentType) -> &'static ComponentInfo {
    registry().of(ty).expect("a derived resource is registered")
}

pub(super) fn insert_resources(world: &mut World, resources: &Contents, handles: &[Entity]) {
    for column in &resources.batch.columns {
        let mut column = column.clone();
        column.remap(|reference| to_handle(reference, handles));
        ecs::put_resource(world, info_of(column.ty()), Some(column.values.get(0)));
    }
    keep_unknown_resources(world, resources);
}

pub(super) fn keep_unknown_resources(world: &mut World, resources: &Contents) {
    if let Some(kept) = resources.unknowns_of(0) {
        world.insert_resource(UnknownResources(kept.clone()));
        world.include_in_snapshots::<UnknownResources>();
    }
}

type Positions = HashMap<Entity, u32>;

/// A transient set counts too, since a hook will fill it again.
fn name_of(set: Attachment, positions: &Positions) -> Option<String> {
    let name = file_name(set.ty).unwrap_or(set.ty.name);
    if let Some(target) = set.target() {
        return Some(format!("{name}[{}]", positions.get(&target)?));
    }
    let is_hidden =
        matches!(set.ty.role, Role::Identity) || set.ty == ComponentType::of::<Unknowns>();
    (!is_hidden).then(|| set.spell(name))
}

/// `entities` are those that are being saved, in the scene's order.
pub(super) fn order_of(world: &World, entities: &[Entity]) -> Order {
    let positions: Positions = entities.iter().copied().zip(0..).collect();
    let find =
        |holders: &[Entity]| holders.iter().filter_map(|it| positions.get(it).copied()).collect();
    let sets = ecs::sets(world).filter(|(_, holders)| holders.len() > 1);
    let sets: BTreeMap<_, _> =
        sets.filter_map(|(set, it)| Some((name_of(set, &positions)?, find(&it)))).collect();
    Order { tables: find(&ecs::in_table_order(world)), sets: sets.into_iter().collect() }
}

/// A position that a hand's edit has made wrong is passed over.
pub(super) fn restore_order(world: &mut World, order: &Order, handles: &[Entity]) {
    let mut is_listed = vec![false; handles.len()];
    let mut find = |positions: &[u32]| -> Vec<_> {
        let valid = || positions.iter().map(|&it| it as usize).filter(|&it| it < handles.len());
        let found = valid()
            .filter(|&it| !mem::replace(&mut is_listed[it], true))
            .map(|it| handles[it])
            .collect();
        valid().for_each(|it| is_listed[it] = false);
        found
    };
    ecs::arrange(world, &find(&order.tables), None);
    let sets: Vec<_> =
        ecs::sets(world).filter(|(_, it)| it.len() > 1).map(|(set, _)| set).collect();
    let targets = if sets.iter().any(|set| set.target().is_some()) { handles } else { &[] };
    let positions = targets.iter().copied().zip(0..).collect();
    for (set, name) in sets.into_iter().filter_map(|set| Some((set, name_of(set, &positions)?))) {
        if let Ok(index) = order.sets.binary_search_by(|(other, _)| other.cmp(&name)) {
            ecs::arrange(world, &find(&order.sets[index].1), Some(set));
        }
    }
}
