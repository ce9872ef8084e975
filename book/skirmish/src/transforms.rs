//! World transforms, kept up to date by a system, and by hooks for what happens between frames.

use bytemuck::Zeroable;
use glam::Vec3;
use vixen_ecs::prelude::*;

use crate::level::Transform;

// ANCHOR: transforms
/// Where an entity is in the world. It follows from the `Transform`s, so it is never saved.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(transient, tracked)]
pub struct WorldTransform(pub Transform);

/// Registers the hooks.
pub fn install(world: &mut World) {
    world.on_dirty::<Transform>(|world, entity| {
        let placed = place(world.get(entity), world.ancestors(entity).find_map(|at| world.get(at)));
        // This fails only while the entity is being despawned, when it no longer matters.
        _ = world.insert(entity, placed);
    });
    world.on_remove::<Transform>(|world, entity| _ = world.remove::<WorldTransform>(entity));
    // A file may list a child before its parent, so the whole scene is placed again.
    world.on_loaded::<SceneRoot>(|world, root| _ = world.mark_dirty(root));
}
// ANCHOR_END: transforms

pub(crate) fn add_systems(schedule: &mut Schedule) {
    let has_moved = |moved: Query<(), Changed<Transform>>| !moved.is_empty();
    schedule.phase("settle").add(follow.run_if(has_moved));
}

// ANCHOR: follow
/// Places each entity within the nearest one above it that has a place.
fn follow(mut nodes: Query<(&Transform, &mut WorldTransform), IncludeDisabled>, tree: Hierarchy) {
    tree.propagate(&mut nodes, |local, above| place(Some(local), above));
}
// ANCHOR_END: follow

fn place(local: Option<&Transform>, above: Option<&WorldTransform>) -> WorldTransform {
    let origin = Transform::at(Vec3::ZERO);
    let local = local.unwrap_or(&origin);
    let parent = above.map_or(origin, |above| above.0);
    WorldTransform(Transform {
        position: parent.position + parent.rotation * (parent.scale * local.position),
        rotation: parent.rotation * local.usable_rotation(),
        scale: parent.scale * local.scale,
    })
}
