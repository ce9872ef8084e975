//! A game at its fifth revision, with the migrations that it has gathered.

use bytemuck::Zeroable;
use vixen_ecs::Foreign;
use vixen_ecs::prelude::*;
use vixen_scene::{OldEntity, SceneError, register_migration};

// ANCHOR: retired
#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(retired = "luck")]
pub struct Health {
    pub current: f32,
}
// ANCHOR_END: retired

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Armour(pub f32);

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Speed {
    pub metres: f32,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[repr(u8)]
pub enum Mood {
    Calm = 0,
    Angry(Entity),
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Loot(pub u8, pub Text);

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Lamp {
    pub at: glam::Vec3,
    pub height: f32,
    pub colours: Foreign<((u8, u8), char)>,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(relation)]
pub struct Serves {
    pub tithe: u8,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Resource)]
pub struct Purse {
    pub gold: u32,
    pub owner: Entity,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Event)]
pub struct Hit {
    pub damage: u32,
}

// ANCHOR: moved
/// `Health.armour` has become a component of its own.
fn move_armour(old: &mut OldEntity) -> Result<(), SceneError> {
    if let Some(armour) = old.take_as::<f32>("Health.armour")? {
        old.set("Armour", armour)?;
    }
    Ok(())
}
register_migration!(1, move_armour);
// ANCHOR_END: moved

// ANCHOR: retyped
/// `Speed(u8)`, in tenths, has become `Speed { metres: f32 }`, and the purse now counts gold.
fn change_units(old: &mut OldEntity) -> Result<(), SceneError> {
    if let Some(tenths) = old.take_as::<u8>("Speed")? {
        old.set("Speed.metres", f32::from(tenths) / 10.0)?;
    }
    if let Some(silver) = old.take_as::<u32>("Purse.silver")? {
        old.set("Purse.gold", silver / 10)?;
    }
    Ok(())
}
register_migration!(2, change_units);
// ANCHOR_END: retyped

// ANCHOR: dropped
/// `Mood` as it was, with a reference as its id.
#[derive(Clone, Zeroable, Reflect)]
#[repr(u8)]
enum OldMood {
    Calm = 0,
    Sleepy { hours: u8 },
    Angry(Opt<Text>),
}

fn simplify(old: &mut OldEntity) -> Result<(), SceneError> {
    old.take("Shadow"); // a component that is gone
    if let Some(OldMood::Sleepy { .. }) = old.get_as("Mood")? {
        old.set("Mood", Value::of(&Mood::Calm))?;
    }
    old.take("Loot.0"); // `Loot(weight, count, name)` has lost its first field
    Ok(())
}
register_migration!(3, simplify);
// ANCHOR_END: dropped

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Flag;

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Path {
    #[vixen(alias = "tail")]
    pub last: u8,
    pub stops: List<u8>,
}

/// This also turns the unread `Blow`s into `Hit`s.
fn ground_lamps(old: &mut OldEntity) -> Result<(), SceneError> {
    if let Some(blows) = old.take("VixenEvents<Blow>") {
        old.set("VixenEvents<Hit>", blows)?;
    }
    if let Some(force) = old.take("VixenEvents<Hit>[1].force") {
        old.set("VixenEvents<Hit>[1].damage", force)?;
    }
    if let Some(Value::Struct(mut fields)) = old.take("Lamp") {
        fields.extend([("height".to_owned(), Value::Integer(0))]);
        old.set("Lamp", Value::Struct(fields))?;
    }
    if let Some(stops) = old.take("Path.fixed") {
        old.set("Path.stops", stops)?;
    }
    if let Some(last) = old.get_as::<u8>("Path.last")? {
        old.set("Path.last", last + 1)?;
    }
    if old.id() == Some("banner") {
        old.set("Flag", Value::Struct(Vec::new()))?;
    }
    old.take("Lamp.at.y").map_or(Ok(()), |height| old.set("Lamp.height", height))
}
register_migration!(4, ground_lamps);

/// `Vassal { lord: Entity, tithe }` has become an edge to the lord.
fn swear_fealty(old: &mut OldEntity) -> Result<(), SceneError> {
    let (lord, rest) = (old.take("Vassal.lord"), old.take("Vassal"));
    match lord.zip(rest) {
        Some((Value::Text(lord), rest)) => old.set(&format!("Serves[{lord}]"), rest),
        _ => Ok(()),
    }
}
register_migration!(5, swear_fealty);
