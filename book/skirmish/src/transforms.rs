//! World transforms, kept up to date by hooks.

use bytemuck::Zeroable;
use glam::{Quat, Vec3, Vec4};
use vixen_ecs::prelude::*;

use crate::level::Transform;

// ANCHOR: transforms
/// Where an entity is in the world. It follows from the `Transform`s, so it is never saved.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(transient)]
pub struct WorldTransform(pub Transform);

/// Registers the hooks.
pub fn install(world: &mut World) {
    world.on_dirty::<Transform>(|world, entity| {
        let placed = WorldTransform(place(world, entity));
        // This fails only while the entity is being despawned, when it no longer matters.
        _ = world.insert(entity, placed);
    });
    world.on_remove::<Transform>(|world, entity| _ = world.remove::<WorldTransform>(entity));
    // A file may list a child before its parent, so the whole scene is placed again.
    world.on_loaded::<SceneRoot>(|world, root| _ = world.mark_dirty(root));
}
// ANCHOR_END: transforms

fn place(world: &World, entity: Entity) -> Transform {
    let origin = Transform::at(Vec3::ZERO);
    let local = world.get::<Transform>(entity).unwrap_or(&origin);
    let mut ancestors = std::iter::successors(world.parent(entity), |&at| world.parent(at));
    let parent =
        ancestors.find_map(|at| world.get::<WorldTransform>(at)).map_or(origin, |placed| placed.0);
    // A rotation that the file omits is all zeroes, which this game takes as none.
    let rotation =
        Vec4::from(local.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
    Transform {
        position: parent.position + parent.rotation * (parent.scale * local.position),
        rotation: parent.rotation * rotation,
        scale: parent.scale * local.scale,
    }
}
