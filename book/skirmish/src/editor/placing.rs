//! What a pose on the ground does not say of a `Transform`: heights, and tilts.

use std::iter::successors;

use glam::{Quat, Vec3};
use vixen_ecs::prelude::*;
use vixen_scene::egui_0_38::Placing;

use crate::level::Transform;
use crate::transforms::WorldTransform;

pub(super) fn place(world: &World, placing: Placing<'_>) -> Option<Transform> {
    match placing {
        Placing::Under { entity, parent } => {
            Some(local(frame(world, parent), placed(world, entity)?))
        }
        Placing::Among(members) => {
            let placed = members.iter().filter_map(|&member| placed(world, member));
            let positions = Vec::from_iter(placed.map(|transform| transform.position));
            let middle = positions.iter().sum::<Vec3>() / positions.len().max(1) as f32;
            Some(Transform::at(middle.with_y(0.0).round()))
        }
        _ => None,
    }
}

/// Where an entity that has a `Transform` is in the world.
fn placed(world: &World, entity: Entity) -> Option<Transform> {
    Some(world.get::<WorldTransform>(entity).filter(|_| world.has::<Transform>(entity))?.0)
}

/// What the children of `parent` are placed within.
fn frame(world: &World, parent: Entity) -> Transform {
    let mut upwards = successors(Some(parent), |&below| world.parent(below));
    let nearest = upwards.find_map(|entity| world.get::<WorldTransform>(entity));
    nearest.map_or(Transform::at(Vec3::ZERO), |placed| placed.0)
}

/// What gives `wanted` within `frame`. A scale of zero, which an omitted one is, cannot be undone.
fn local(frame: Transform, wanted: Transform) -> Transform {
    if frame == Transform::at(Vec3::ZERO) {
        return wanted;
    }
    let back = frame.rotation.inverse();
    let scale = frame.scale.map(|factor| if factor == 0.0 { 1.0 } else { factor });
    // Rounding errors would only clutter the file.
    let tidy = |metres: f32| (metres * 1e4).round() / 1e4 + 0.0;
    Transform {
        position: (back * (wanted.position - frame.position) / scale).map(tidy),
        rotation: tidied(back * wanted.rotation),
        scale: wanted.scale / scale,
    }
}

pub(super) fn tidied(rotation: Quat) -> Quat {
    let parts = rotation.to_array().map(|part| if part.abs() < 1e-6 { 0.0 } else { part });
    Quat::from_array(parts).normalize()
}
