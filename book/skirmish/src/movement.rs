//! How bots find their way.

use glam::{Vec2, Vec3};
use vixen_ecs::Time;
use vixen_ecs::prelude::*;

use crate::actors::{Brain, CarriedBy, Chassis, Flag, Stunned, Velocity};
use crate::collision::CollisionIndex;
use crate::dice::Dice;
use crate::level::Transform;
use crate::systems::Match;
use crate::transforms::WorldTransform;

pub(crate) fn add_systems(schedule: &mut Schedule) {
    schedule.phase("play").add(steer).add(walk);
}

/// Turns each bot towards the flag, or towards home if it has the flag.
fn steer(
    mut bots: Query<(Entity, &Transform, &Chassis, &mut Brain, &mut Velocity)>,
    flags: Query<&WorldTransform, With<Flag>>,
    carried: Relations<CarriedBy>,
) {
    let Some(WorldTransform(at)) = flags.iter().next() else { return };
    bots.for_each(|(bot, transform, chassis, brain, velocity)| {
        let goal = if carried.sources(bot).len() > 0 { brain.home } else { at.position };
        brain.detour = brain.detour.saturating_sub(1);
        if brain.detour == 0 {
            velocity.0 =
                (goal - transform.position).with_y(0.0).normalize_or_zero() * chassis.top_speed;
        }
    });
}

// ANCHOR: walk
/// Moves each bot, or sends it on a detour if a wall is in the way.
fn walk(
    mut bots: Query<(Mut<Transform>, &mut Velocity, &mut Brain), Without<Stunned>>,
    walls: Res<CollisionIndex>,
    game: Res<Match>,
    time: Res<Time>,
    mut dice: ResMut<Dice>,
) {
    bots.for_each(|(mut transform, velocity, brain)| {
        let next = transform.position + velocity.0 * time.delta_secs();
        if !walls.blocks(next) || walls.blocks(transform.position) {
            transform.position = next;
        } else {
            let turn = Vec2::new(0.6, if (game.frame / 90).is_multiple_of(2) { 0.8 } else { -0.8 });
            let turned = turn.rotate(Vec2::new(velocity.0.x, velocity.0.z));
            (velocity.0, brain.detour) = (Vec3::new(turned.x, 0.0, turned.y), 12 + dice.below(10));
        }
    });
}
// ANCHOR_END: walk
