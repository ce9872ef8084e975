//! One frame of the game.

use bytemuck::Zeroable;
use vixen_ecs::Resource;
use vixen_ecs::prelude::*;

use crate::{collision, combat, flag, movement, transforms};

pub(crate) const SECONDS_PER_FRAME: f32 = 1.0 / 30.0;
/// How close counts as touching.
pub(crate) const REACH: f32 = 1.0;

/// What lasts from one frame to the next, apart from the entities.
#[derive(Clone, Debug, Zeroable, Resource)]
pub struct Match {
    /// How many frames have been played.
    pub frame: u64,
    /// The root of the level, under which everything is spawned.
    pub level: Entity,
    /// The player's one input.
    pub holds_fire: bool,
}

// ANCHOR: schedule
/// The systems of every module, in the order in which they take effect.
pub fn schedule() -> Schedule {
    let mut schedule = Schedule::with_phases(["play", "settle"]);
    movement::add_systems(&mut schedule);
    combat::add_systems(&mut schedule);
    flag::add_systems(&mut schedule);
    transforms::add_systems(&mut schedule);
    collision::add_systems(&mut schedule);
    schedule.add(|mut game: ResMut<Match>| game.frame += 1);
    schedule
}
// ANCHOR_END: schedule
