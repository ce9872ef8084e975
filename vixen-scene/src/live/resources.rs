//! Resources on their way between a world and a scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use vixen_ecs::__dynamic::{self as ecs, BatchColumn, ComponentType, Owner, Values};
use vixen_ecs::{ComponentInfo, Entity, World, registry};

use super::instance::to_handle;
use crate::contents::{Contents, Unknown};

/// The resources that files had and this program does not know, sorted by name.
#[derive(Clone)]
pub(super) struct UnknownResources(pub(super) Arc<[Unknown]>);

/// Clones those of `wanted` that the world has. Their references are still handles.
pub(crate) fn resources_of(
    world: &World,
    wanted: impl Iterator<Item = &'static ComponentInfo>,
) -> Contents {
    let mut resources = Contents::no_resources().clone();
    for info in wanted {
        resources.batch.columns.extend(clone_resource(world, info).map(column_of_one));
    }
    if let Ok(UnknownResources(kept)) = world.resource() {
        resources.unknowns.push((0, kept.clone()));
    }
    resources
}

pub(super) fn column_of_one(values: Values) -> BatchColumn {
    BatchColumn { values, owners: vec![Owner::default()] }
}

pub(crate) fn info_of(ty: &ComponentType) -> &'static ComponentInfo {
    registry().of(ty).expect("a derived resource is registered")
}

/// A clone of a resource's value, whose references are handles.
pub(super) fn with_handles(column: &BatchColumn, handles: &[Entity]) -> Values {
    let mut column = column.clone();
    column.remap(|reference| to_handle(reference, handles));
    column.values
}

pub(super) fn insert_resource(world: &mut World, column: &BatchColumn, handles: &[Entity]) {
    ecs::put_resource(world, info_of(column.ty()), Some(with_handles(column, handles).get(0)));
}

/// Gives the world the unknown resources of `new`, in place of those of `old` and of any namesakes.
pub(super) fn exchange_unknown_resources(world: &mut World, old: &Contents, new: &Contents) {
    let mut kept = BTreeMap::new();
    if let Ok(UnknownResources(earlier)) = world.resource() {
        kept.extend(earlier.iter().map(|unknown| (&unknown.name, unknown)));
    }
    for (_, unknown) in old.unknowns() {
        kept.remove(&unknown.name);
    }
    kept.extend(new.unknowns().map(|(_, unknown)| (&unknown.name, unknown)));
    let kept: Arc<[_]> = kept.into_values().cloned().collect();
    if kept.is_empty() {
        forget_unknown_resources(world);
    } else {
        world.insert_resource(UnknownResources(kept));
    }
    // Also where there are none, so that a restore takes away those that come later.
    world.include_in_snapshots::<UnknownResources>();
}

pub(super) fn forget_unknown_resources(world: &mut World) {
    _ = world.remove_resource::<UnknownResources>();
}

/// A clone of each derived resource that the world has.
pub fn derived_resources(world: &World) -> impl Iterator<Item = (&'static ComponentInfo, Values)> {
    registry().resources().filter_map(|info| Some((info, clone_resource(world, info)?)))
}

pub(super) fn clone_resource(world: &World, info: &ComponentInfo) -> Option<Values> {
    let mut value = Values::new(info.component_type());
    value.push_clone(ecs::resource(world, info)?);
    Some(value)
}
