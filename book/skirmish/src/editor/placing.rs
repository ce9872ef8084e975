//! Where an entity goes when the editor gives it a parent, places it or drags it.

use std::iter::successors;

use glam::{Quat, Vec2, Vec3};
use vixen_ecs::prelude::*;
use vixen_scene::egui_0_38::Placing;

use super::camera::Camera;
use crate::level::Transform;
use crate::transforms::WorldTransform;

/// What the inspector asks of the game.
pub(super) fn place(world: &World, placing: Placing<'_>) -> Option<Transform> {
    let at = |entity, ground: Vec2| {
        let own = *world.get::<Transform>(entity)?;
        Some(Transform { position: Vec3::new(ground.x, own.position.y, ground.y), ..own })
    };
    match placing {
        Placing::Under { entity, parent } => {
            Some(local(frame(world, parent), placed(world, entity)?))
        }
        Placing::InView(entity) => {
            let camera = world.resource::<Camera>().ok()?;
            at(entity, camera.snapped(camera.centre))
        }
        Placing::AtOrigin(entity) => at(entity, Vec2::ZERO),
        Placing::Among(members) => {
            let all =
                Vec::from_iter(members.iter().filter_map(|&it| Some(placed(world, it)?.position)));
            let middle = all.iter().sum::<Vec3>() / all.len().max(1) as f32;
            Some(Transform::at(middle.with_y(0.0).round()))
        }
        _ => None,
    }
}

/// Where an entity that has a `Transform` is in the world.
pub(super) fn placed(world: &World, entity: Entity) -> Option<Transform> {
    Some(world.get::<WorldTransform>(entity).filter(|_| world.has::<Transform>(entity))?.0)
}

/// What the children of `parent` are placed within.
fn frame(world: &World, parent: Entity) -> Transform {
    let mut upwards = successors(Some(parent), |&it| world.parent(it));
    upwards
        .find_map(|it| world.get::<WorldTransform>(it))
        .map_or(Transform::at(Vec3::ZERO), |it| it.0)
}

/// The entity's own transform, once it stands at `position` in the world.
pub(super) fn moved_to(world: &World, entity: Entity, position: Vec3) -> Option<Transform> {
    let frame = frame(world, world.parent(entity)?);
    Some(Transform {
        position: local(frame, Transform::at(position)).position,
        ..*world.get(entity)?
    })
}

/// What gives `wanted` within `frame`. A scale of zero, which an omitted one is, cannot be undone.
fn local(frame: Transform, wanted: Transform) -> Transform {
    if frame == Transform::at(Vec3::ZERO) {
        return wanted;
    }
    let (back, scale) =
        (frame.rotation.inverse(), frame.scale.map(|it| if it == 0.0 { 1.0 } else { it }));
    // Rounding errors would only clutter the file.
    let tidy = |it: f32| (it * 1e4).round() / 1e4 + 0.0;
    let rotation =
        (back * wanted.rotation).to_array().map(|it| if it.abs() < 1e-6 { 0.0 } else { it });
    Transform {
        position: (back * (wanted.position - frame.position) / scale).map(tidy),
        rotation: Quat::from_array(rotation).normalize(),
        scale: wanted.scale / scale,
    }
}
