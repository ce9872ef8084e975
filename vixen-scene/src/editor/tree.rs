//! The entities that an editor shows: those under a root, or all if that is `Entity::NONE`.

use vixen_ecs::__dynamic::live_entities;
use vixen_ecs::{Entity, SceneRoot, World};

use crate::contents::FreshIds;
use crate::live::id_of;
use crate::live::origin::Origin;

/// The entities at the top of the tree.
pub fn tops(world: &World, root: Entity) -> Vec<Entity> {
    if root.is_none() {
        live_entities(world).filter(|&entity| world.parent(entity).is_none()).collect()
    } else {
        world.children(root).collect()
    }
}

/// Every entity of the tree, in its order.
pub fn everyone(world: &World, root: Entity) -> impl Iterator<Item = Entity> {
    tops(world, root).into_iter().flat_map(|top| [top].into_iter().chain(world.descendants(top)))
}

/// Its id, or else its kind and handle.
pub fn label(world: &World, entity: Entity) -> String {
    match id_of(world, entity) {
        Some(id) => id.to_string(),
        None if entity.is_none() => "None".to_owned(),
        None if !world.contains(entity) => "(deleted)".to_owned(),
        None if world.has::<SceneRoot>(entity) => format!("Scene {entity}"),
        None => format!("{} {entity}", world.kind_name(entity).unwrap_or("Entity")),
    }
}

/// Gives out ids that no entity of the tree has.
pub(super) fn fresh_ids(world: &World, root: Entity) -> FreshIds {
    let id = |entity| Origin::of(world, entity).id.cloned();
    FreshIds::besides(everyone(world, root).filter_map(id))
}
