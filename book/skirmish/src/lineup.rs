//! The bots and the flag with which a battle starts.

use bytemuck::Zeroable;
use glam::Vec3;
use vixen_ecs::prelude::*;
use vixen_ecs::{Error, Timer};

use crate::actors::{Ammo, Bot, Brain, Flag, Health, Slot, Velocity};
use crate::level::{SpawnPoint, Transform};
use crate::systems::{Match, Screen};
use crate::transforms::WorldTransform;

const SECONDS_BETWEEN_SHOTS: f32 = 1.5;

/// Puts a bot on each spawn point, and a flag between them. A level that has bots gets no more.
pub(crate) fn line_up(world: &mut World) -> Result<(), Error> {
    let mut points = world.query::<(&SpawnPoint, &WorldTransform)>();
    let points = points.sorted_by_key(|(point, _)| point.index);
    let homes = Vec::from_iter(points.map(|(point, at)| (point.index, at.0.position)));
    if homes.is_empty() || !world.query::<&Brain>().is_empty() {
        return Ok(());
    }
    let bots = homes.iter().map(|&(team, home)| spawn_bot(world, team, home));
    let bots = bots.collect::<Result<Vec<_>, _>>()?;
    for (&bot, &rival) in bots.iter().zip(bots.iter().cycle().skip(1)) {
        world.view_mut(bot)?.get_mut::<Brain>().rival = rival;
    }
    let base = (homes.iter().map(|(_, home)| home).sum::<Vec3>() / homes.len() as f32).with_y(0.0);
    let flag = world.spawn((Transform::at(base), Flag { base }));
    enlist(world, flag)
}

// ANCHOR: spawn_bot
fn spawn_bot(world: &mut World, team: u32, home: Vec3) -> Result<Handle<Bot>, Error> {
    let mut reload = Timer::repeating(SECONDS_BETWEEN_SHOTS);
    reload.tick(team as f32 * 0.35); // so that the teams take turns
    let brain = Brain { team, home, reload, ..Brain::zeroed() };
    let bot = world.spawn_kind::<Bot>((Transform::at(home), brain));
    let entity = bot.entity();
    world.add::<Velocity>(entity)?; // zeroes: it stands still
    world.add_default::<Health>(entity)?; // the declared default: 100 of 100
    world.isotopes_mut::<Ammo>().add_default(entity, Slot::Primary)?;
    world.isotopes_mut().insert(entity, Slot::Sidearm, Ammo { rounds: 8 })?;
    enlist(world, entity).map(|()| bot)
}
// ANCHOR_END: spawn_bot

/// Puts an entity into the level, for as long as the battle lasts.
fn enlist(world: &mut World, entity: Entity) -> Result<(), Error> {
    world.set_parent(entity, world.resource::<Match>()?.level)?;
    world.despawn_on_exit::<Screen>(entity)
}
