//! One frame of the game.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{FixedStep, in_state};

use crate::{collision, combat, flag, lineup, movement, transforms};

/// How many steps the battle makes in a second.
pub const STEPS_PER_SECOND: u32 = 30;
/// How close counts as touching.
pub(crate) const REACH: f32 = 1.0;

/// What lasts from one frame to the next, apart from the entities.
#[derive(Clone, Debug, Zeroable, Resource)]
#[vixen(replicated)]
pub struct Match {
    /// How many steps have been played.
    pub frame: u64,
    /// The root of the level, under which everything is spawned.
    pub level: Entity,
    /// The player's one input.
    pub holds_fire: bool,
}

// ANCHOR: frame
/// What the player sees.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Resource)]
#[repr(u8)]
pub enum Screen {
    /// The level stands empty.
    Menu,
    /// The bots fight.
    Battle,
}

/// One frame, which has as many steps as are due.
pub fn frame() -> Schedule {
    let mut frame = Schedule::new();
    frame.on_enter(Screen::Battle).add(lineup::line_up);
    frame.add(FixedStep::new(STEPS_PER_SECOND, step()).run_if(in_state(Screen::Battle)));
    frame
}
// ANCHOR_END: frame

// ANCHOR: schedule
/// The systems of every module, in the order in which they take effect.
fn step() -> Schedule {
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
