//! Carrying the flag home.

use glam::Vec3;
use vixen_ecs::prelude::*;

use crate::actors::{Brain, CarriedBy, Flag, Stunned};
use crate::level::Transform;
use crate::systems::{Match, REACH};
use crate::transforms::WorldTransform;

pub(crate) fn add_systems(schedule: &mut Schedule) {
    schedule.phase("play").add(carry_flag);
}

fn is_near(a: Vec3, b: Vec3) -> bool {
    (a - b).with_y(0.0).length() < REACH
}

// ANCHOR: carry
/// Gives the flag to a bot that touches it, and takes it from one that is stunned or home.
fn carry_flag(
    mut flags: Query<(Entity, &Flag, Mut<Transform>, &WorldTransform)>,
    mut bots: Query<(Entity, &Transform, &mut Brain), (Without<Flag>, Without<Stunned>)>,
    carried: Relations<CarriedBy>,
    game: Res<Match>,
    mut commands: Commands,
) {
    for (entity, flag, mut transform, WorldTransform(placed)) in &mut flags {
        if let Some(carrier) = carried.target(entity) {
            transform.position = match bots.get_mut(carrier) {
                Some((_, at, brain)) if is_near(at.position, brain.home) => {
                    brain.score = brain.score.saturating_add(1);
                    flag.base
                }
                Some(_) => continue,
                None => placed.position.with_y(0.0),
            };
            commands.remove_relation::<CarriedBy>(entity, carrier);
            commands.set_parent(entity, game.level);
        } else if let Some((bot, ..)) =
            bots.iter_mut().find(|(_, at, _)| is_near(at.position, placed.position))
        {
            transform.position = Vec3::Y * 2.0;
            commands.add_relation::<CarriedBy>(entity, bot);
            commands.set_parent(entity, bot);
        }
    }
}
// ANCHOR_END: carry
