//! The components of what moves.

use bytemuck::Zeroable;
use glam::Vec3;
use vixen_ecs::Timer;
use vixen_ecs::prelude::*;

use crate::level::Transform;

// ANCHOR: bot
/// A fighter.
#[derive(Kind)]
pub struct Bot {
    #[vixen(default)]
    transform: Transform,
    brain: Brain,
    #[vixen(default)]
    chassis: Chassis,
    #[vixen(init = armour_for(chassis))]
    armour: Armour,
    health: Option<Health>,
}

/// The slower a bot is, the more it can carry.
fn armour_for(chassis: &Chassis) -> Armour {
    Armour((1.0 - chassis.top_speed / 10.0).clamp(0.0, 0.9))
}
// ANCHOR_END: bot

/// What a bot knows.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(replicated)]
pub struct Brain {
    /// The index of its spawn point.
    pub team: u32,
    /// Where it takes the flag.
    pub home: Vec3,
    /// How often it has got the flag there.
    pub score: u32,
    /// The bot whose spawn point comes next, which it aims at before any other.
    pub rival: Handle<Bot>,
    /// Frames for which it keeps its course, after meeting a wall.
    #[vixen(private)]
    pub detour: u32,
    /// When it next fires.
    #[vixen(private)]
    pub reload: Timer,
}

/// What a bot runs on.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
pub struct Chassis {
    /// In metres a second.
    pub top_speed: f32,
}

impl DefaultComponent for Chassis {
    fn default_value() -> Self {
        Self { top_speed: 6.0 }
    }
}

/// The share of damage that is stopped.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
pub struct Armour(pub f32);

// ANCHOR: health
/// How much more can be taken.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(replicated)]
pub struct Health {
    /// At 0, a bot starts again from home.
    pub current: f32,
    /// What it starts with.
    pub maximum: f32,
}

impl DefaultComponent for Health {
    fn default_value() -> Self {
        Self { current: 100.0, maximum: 100.0 }
    }
}
// ANCHOR_END: health

/// In metres a second. Its zero, standing still, needs no default.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
pub struct Velocity(pub Vec3);

// ANCHOR: stunned
/// Keeps a bot that was hit from acting.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(sparse)]
pub struct Stunned {
    /// How much longer.
    pub frames: u32,
}
// ANCHOR_END: stunned

// ANCHOR: ammo
/// Where a weapon is carried.
#[derive(Clone, Copy, Debug, PartialEq, IsotopeKey)]
pub enum Slot {
    /// Used first.
    Primary,
    /// Used when the primary is empty.
    Sidearm,
}

/// What is left for one weapon.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(isotope = Slot)]
pub struct Ammo {
    /// One for each shot.
    pub rounds: u32,
}
// ANCHOR_END: ammo

impl DefaultComponent for Ammo {
    fn default_value() -> Self {
        Self { rounds: 30 }
    }
}

/// A round in flight.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(replicated)]
pub struct Shot {
    /// The one bot that it cannot hit.
    pub shooter: Entity,
    /// Until it falls.
    pub frames: u32,
}

/// How much health a shot takes from a bot with no armour.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
pub struct Damage(pub f32);

/// What the bots fight over. While it is carried, it is the child of its carrier.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(retired = "carrier", replicated)]
pub struct Flag {
    /// Where it goes back to.
    pub base: Vec3,
}

// ANCHOR: carried_by
/// From the flag to the bot that has it.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(relation, exclusive)]
pub struct CarriedBy;
// ANCHOR_END: carried_by
