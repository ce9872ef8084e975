//! Shots, and what they do.

use bytemuck::Zeroable;
use glam::Vec3;
use vixen_ecs::Time;
use vixen_ecs::prelude::*;
use vixen_scene::{Instantiate, Scene};

use crate::actors::{Ammo, Armour, Bot, Brain, Damage, Health, Shot, Stunned, Velocity};
use crate::collision::CollisionIndex;
use crate::level::Transform;
use crate::systems::{Match, REACH, Screen};

const SHOT_SPEED: f32 = 24.0;
const SHOT_RANGE: f32 = 14.0;

/// What the bots fire.
pub struct ShotPrefab(pub Scene);

// ANCHOR: add_systems
pub(crate) fn add_systems(schedule: &mut Schedule) {
    let may_fire = |game: Res<Match>| !game.holds_fire;
    schedule.phase("play").add(fly).add(shoot.run_if(may_fire)).add(strike).add(hurt).add(recover);
}
// ANCHOR_END: add_systems

/// Moves each shot, until it falls or meets a wall.
fn fly(
    mut shots: Query<(Entity, &mut Transform, &Velocity, &mut Shot)>,
    walls: Res<CollisionIndex>,
    time: Res<Time>,
    mut commands: Commands,
) {
    shots.for_each(|(entity, transform, velocity, shot)| {
        transform.position += velocity.0 * time.delta_secs();
        shot.frames = shot.frames.saturating_sub(1);
        if shot.frames == 0 || walls.blocks(transform.position) {
            commands.despawn(entity);
        }
    });
}

/// Has each bot fire at its rival or else at anyone in range, when it has reloaded.
fn shoot(
    mut shooters: Query<(Entity, &Transform, &mut Brain), Without<Stunned>>,
    targets: Query<(Entity, &Transform), OfKind<Bot>>,
    mut ammo: IsotopeWriter<Ammo>,
    prefab: Res<ShotPrefab>,
    (game, time): (Res<Match>, Res<Time>),
    mut commands: Commands,
) {
    for (shooter, from, brain) in &mut shooters {
        if brain.reload.tick(time.delta_secs()) == 0 {
            continue;
        }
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
        commands.despawn_on_exit::<Screen>(shot);
        // ANCHOR_END: fire
    }
}

// ANCHOR: hits
/// The event of a shot reaching a bot.
#[derive(Clone, Copy, Debug, Zeroable, Event)]
pub struct Hit {
    /// Who was hit.
    pub bot: Entity,
    /// Before armour.
    pub damage: f32,
}

fn strike(
    shots: Query<(Entity, &Transform, &Shot, &Damage)>,
    bots: Query<(Entity, &Transform), (With<Health>, With<Brain>)>,
    mut hits: EventWriter<Hit>,
    mut commands: Commands,
) {
    for (entity, at, shot, damage) in &shots {
        let mut others = bots.iter().filter(|&(bot, _)| bot != shot.shooter);
        if let Some((bot, _)) = others.find(|(_, it)| it.position.distance(at.position) < REACH) {
            hits.send(Hit { bot, damage: damage.0 });
            commands.despawn(entity);
        }
    }
}

/// Hurts and stuns each bot that was hit. One with no health left starts again.
fn hurt(
    mut hits: EventReader<Hit>,
    mut bots: Query<(Mut<Transform>, &mut Health, &Armour, &Brain)>,
    mut commands: Commands,
) {
    for hit in hits.read() {
        let Some((mut transform, health, armour, brain)) = bots.get_mut(hit.bot) else { continue };
        health.current -= hit.damage * (1.0 - armour.0);
        if health.current <= 0.0 {
            (health.current, transform.position) = (health.maximum, brain.home);
        }
        commands.insert(hit.bot, Stunned { frames: 20 });
    }
}
// ANCHOR_END: hits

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
