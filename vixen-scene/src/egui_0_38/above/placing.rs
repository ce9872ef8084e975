//! From the poses that a game's components have within their parents to the ground, and back.

use std::iter::successors;

use egui::{Pos2, Rect, Vec2};
use vixen_ecs::{Entity, World};

use super::FromAbove;
use super::camera::Camera;
use super::pose::{Pose, tidy};
use crate::editor::Placing;

/// The pose on the ground within which the children of `parent` are given.
pub(super) fn frame<Game: FromAbove>(world: &World, parent: Entity) -> Pose {
    let upwards = successors(Some(parent), |&below| world.parent(below));
    let places = upwards.filter(|_| Game::IS_WITHIN_PARENT).filter_map(|entity| world.get(entity));
    let poses = Vec::from_iter(places.map(Game::pose));
    poses.into_iter().rfold(Pose::ORIGIN, |above, own| own.outside(above))
}

/// That within which `entity` itself is given.
pub(super) fn frame_around<Game: FromAbove>(world: &World, entity: Entity) -> Pose {
    frame::<Game>(world, world.parent(entity).unwrap_or_default())
}

/// `None` for an entity that has no place.
pub(super) fn on_ground<Game: FromAbove>(world: &World, entity: Entity) -> Option<Pose> {
    Some(Game::pose(world.get(entity)?).outside(frame_around::<Game>(world, entity)))
}

/// `place` with another pose. What the two poses agree in stays as it is, to the last bit.
pub(super) fn with_pose<Game: FromAbove>(place: &Game::Place, new: Pose) -> Game::Place {
    let old = Game::pose(place);
    let mut place = place.clone();
    let tidied = |old: [f32; 2], new: [f32; 2]| {
        [0, 1].map(|axis| if new[axis] == old[axis] { old[axis] } else { tidy(new[axis]) })
    };
    if new.position != old.position {
        Game::move_to(&mut place, tidied(old.position, new.position));
    }
    if new.angle != old.angle {
        Game::turn_to(&mut place, new.angle);
    }
    if new.scale != old.scale {
        Game::scale_to(&mut place, tidied(old.scale, new.scale));
    }
    place
}

/// The entity's place, once it has this position within its parent.
fn moved<Game: FromAbove>(world: &World, entity: Entity, position: Pos2) -> Option<Game::Place> {
    let place = world.get(entity)?;
    Some(with_pose::<Game>(place, Pose { position: position.into(), ..Game::pose(place) }))
}

/// Answers the inspector.
pub(super) fn place<Game: FromAbove>(world: &World, placing: Placing<'_>) -> Option<Game::Place> {
    if let Some(own) = Game::place(world, placing) {
        return Some(own);
    }
    match placing {
        Placing::Under { entity, parent } => {
            let new_frame = frame::<Game>(world, parent);
            if new_frame == frame_around::<Game>(world, entity) {
                return None;
            }
            let pose = on_ground::<Game>(world, entity)?.inside(new_frame);
            Some(with_pose::<Game>(world.get(entity)?, pose))
        }
        Placing::InView(entity) => {
            let landing = world.resource::<Camera>().ok()?.landing();
            moved::<Game>(world, entity, frame_around::<Game>(world, entity).inwards(landing))
        }
        Placing::AtOrigin(entity) => moved::<Game>(world, entity, Pos2::ZERO),
        Placing::Elsewhere(entity) => {
            let own = Game::pose(world.get(entity)?).point();
            // This is far enough for a game that rounds to its grid, and for any size of number.
            let step = own.to_vec2().abs() + Vec2::splat(4.0 * Game::GRID.max(1.0));
            moved::<Game>(world, entity, own + step)
        }
        Placing::Among(members) => {
            let poses = members.iter().filter_map(|&member| on_ground::<Game>(world, member));
            let bounds = Rect::from_points(&Vec::from_iter(poses.map(Pose::point)));
            let camera = world.resource::<Camera>().ok().filter(|_| bounds.is_finite())?;
            let pose = Pose::at(camera.snapped(bounds.center()).into());
            Some(with_pose::<Game>(&bytemuck::Zeroable::zeroed(), pose))
        }
    }
}
