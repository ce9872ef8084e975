//! Carrying the flag home.

use glam::Vec3;
use vixen_ecs::prelude::*;

use crate::actors::{Brain, Flag, Stunned};
use crate::level::Transform;
use crate::systems::{Match, REACH};
use crate::transforms::WorldTransform;

pub(crate) fn add_systems(schedule: &mut Schedule) {
    schedule.phase("play").add(carry_flag);
}

/// Gives the flag to a bot that touches it, and takes it from one that is stunned or home.
fn carry_flag(
    mut flags: Query<(Entity, &mut Flag, Mut<Transform>, &WorldTransform)>,
    mut bots: Query<(Entity, &Transform, &mut Brain), (Without<Flag>, Without<Stunned>)>,
    game: Res<Match>,
    mut commands: Commands,
) {
    for (entity, flag, mut transform, WorldTransform(placed)) in &mut flags {
        let is_near = |a: Vec3, b: Vec3| (a - b).with_y(0.0).length() < REACH;
        let (carrier, position) = match bots.get_mut(flag.carrier) {
            Some((_, at, brain)) if is_near(at.position, brain.home) => {
                brain.score = brain.score.saturating_add(1);
                (Entity::NONE, flag.base)
            }
            Some(_) => continue,
            None if !flag.carrier.is_none() => (Entity::NONE, placed.position.with_y(0.0)),
            None => {
                match bots.iter_mut().find(|(_, at, _)| is_near(at.position, placed.position)) {
                    Some((bot, ..)) => (bot, Vec3::Y * 2.0),
                    None => continue,
                }
            }
        };
        (flag.carrier, transform.position) = (carrier, position);
        commands.set_parent(entity, if carrier.is_none() { game.level } else { carrier });
    }
}
