//! One frame of the game.

#![allow(clippy::type_complexity, reason = "a query's type is its declaration")]

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use vixen_ecs::Resource;
use vixen_ecs::prelude::*;
use vixen_scene::{Instantiate, Scene};

use crate::actors::{
    Ammo, Armour, Bot, Brain, Chassis, Damage, Flag, Health, Shot, Stunned, Velocity,
};
use crate::collision::CollisionIndex;
use crate::dice::Dice;
use crate::level::Transform;
use crate::transforms::WorldTransform;

pub(crate) const SECONDS_PER_FRAME: f32 = 1.0 / 30.0;
const FRAMES_BETWEEN_SHOTS: u64 = 45;
const SHOT_SPEED: f32 = 24.0;
const SHOT_RANGE: f32 = 14.0;
/// How close counts as touching.
const REACH: f32 = 1.0;

/// What lasts from one frame to the next, apart from the entities.
#[derive(Clone, Debug, Zeroable, Resource)]
pub struct Match {
    /// How many frames have been played.
    pub frame: u64,
    /// The root of the level, under which everything is spawned. Each load has a new one.
    #[vixen(skip)]
    pub level: Entity,
    /// The player's one input.
    pub holds_fire: bool,
}

/// What the bots fire.
pub struct ShotPrefab(pub Scene);

// ANCHOR: schedule
/// The systems, in the order in which they take effect.
pub fn schedule() -> Schedule {
    Schedule::new()
        .add_system(steer)
        .add_system(walk)
        .add_system(fly)
        .add_system(shoot)
        .add_system(hit)
        .add_system(recover)
        .add_system(carry_flag)
        .add_system(mark_moved)
        .add_system(|mut game: ResMut<Match>| game.frame += 1)
}
// ANCHOR_END: schedule

/// Turns each bot towards the flag, or towards home if it has the flag.
fn steer(
    mut bots: Query<(Entity, &Transform, &Chassis, &mut Brain, &mut Velocity)>,
    flags: Query<(&Flag, &WorldTransform)>,
) {
    let Some((flag, WorldTransform(at))) = flags.iter().next() else { return };
    bots.for_each(|(bot, transform, chassis, brain, velocity)| {
        let goal = if flag.carrier == bot { brain.home } else { at.position };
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
    mut dice: ResMut<Dice>,
) {
    bots.for_each(|(mut transform, velocity, brain)| {
        let next = transform.position + velocity.0 * SECONDS_PER_FRAME;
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

/// Moves each shot, until it falls or meets a wall.
fn fly(
    mut shots: Query<(Entity, &mut Transform, &Velocity, &mut Shot)>,
    walls: Res<CollisionIndex>,
    mut commands: Commands,
) {
    shots.for_each(|(entity, transform, velocity, shot)| {
        transform.position += velocity.0 * SECONDS_PER_FRAME;
        shot.frames = shot.frames.saturating_sub(1);
        if shot.frames == 0 || walls.blocks(transform.position) {
            commands.despawn(entity);
        }
    });
}

/// Has each bot fire at its rival or else at anyone in range, when its turn comes.
fn shoot(
    shooters: Query<(Entity, &Transform, &Brain), Without<Stunned>>,
    targets: Query<(Entity, &Transform), OfKind<Bot>>,
    mut ammo: IsotopeWriter<Ammo>,
    prefab: Res<ShotPrefab>,
    game: Res<Match>,
    mut commands: Commands,
) {
    let has_turn = |brain: &Brain| {
        (game.frame + u64::from(brain.team) * 11).is_multiple_of(FRAMES_BETWEEN_SHOTS)
    };
    for (shooter, from, brain) in
        shooters.iter().filter(|(.., brain)| has_turn(brain) && !game.holds_fire)
    {
        let others = targets
            .get(brain.rival.entity())
            .into_iter()
            .chain(&targets)
            .filter(|&(other, _)| other != shooter);
        let Some(line) = others
            .map(|(_, to)| to.position - from.position)
            .find(|line| line.length() < SHOT_RANGE)
        else {
            continue;
        };
        // ANCHOR: spend_ammo
        let loaded = ammo.of(shooter).find(|(_, ammo)| ammo.rounds > 0).map(|(slot, _)| slot);
        let Some(weapon) = loaded.and_then(|slot| ammo.get_mut(shooter, slot)) else { continue };
        weapon.rounds -= 1;
        // ANCHOR_END: spend_ammo
        let velocity = Velocity(line.normalize_or(Vec3::X) * SHOT_SPEED);
        // ANCHOR: fire
        let start = (Transform::at(from.position), velocity, Shot { shooter, frames: 20 });
        let shot = commands.instantiate(&prefab.0, start);
        commands.set_parent(shot, game.level);
        // ANCHOR_END: fire
    }
}

/// Hurts and stuns each bot that a shot has reached. One with no health left starts again.
fn hit(
    shots: Query<(Entity, &Transform, &Shot, &Damage)>,
    mut bots: Query<(Entity, Mut<Transform>, &mut Health, &Armour, &Brain), Without<Shot>>,
    mut commands: Commands,
) {
    for (entity, at, shot, damage) in &shots {
        let mut others = bots.iter_mut().filter(|(bot, ..)| *bot != shot.shooter);
        let Some((bot, mut transform, health, armour, brain)) =
            others.find(|(_, other, ..)| other.position.distance(at.position) < REACH)
        else {
            continue;
        };
        health.current -= damage.0 * (1.0 - armour.0);
        if health.current <= 0.0 {
            (health.current, transform.position) = (health.maximum, brain.home);
        }
        commands.insert(bot, Stunned { frames: 20 });
        commands.despawn(entity);
    }
}

// ANCHOR: recover
fn recover(mut stunned: Query<(Entity, &mut Stunned)>, mut commands: Commands) {
    for (bot, stun) in &mut stunned {
        stun.frames = stun.frames.saturating_sub(1);
        if stun.frames == 0 {
            commands.remove::<Stunned>(bot);
        }
    }
}
// ANCHOR_END: recover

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

// ANCHOR: mark_moved
/// Writing through `&mut` fires no hook, so this tells the hooks what has moved.
fn mark_moved(moved: Query<Entity, (Changed<Transform>, Without<Shot>)>, mut commands: Commands) {
    moved.iter().for_each(|entity| commands.mark_dirty(entity));
}
// ANCHOR_END: mark_moved
