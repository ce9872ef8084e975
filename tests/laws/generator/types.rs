//! A type for each way of storing, saving and sending a value.

use std::collections::{HashMap, HashSet};

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{Foreign, Map, Timer};

#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(replicated)]
pub struct Mass(#[vixen(range = 0..=5)] pub u32);

#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(tracked, replicated)]
pub struct Heat(pub f32);

#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(sparse, replicated)]
pub struct Stun(pub u32);

#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(sparse, tracked)]
pub struct Alarm(pub u32);

#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(replicated)]
pub struct Frozen;

/// A hook fills `length` from `text`.
#[derive(Clone, Debug, Zeroable, Component)]
#[vixen(replicated)]
pub struct Label {
    pub text: Text,
    #[vixen(skip)]
    pub length: usize,
}

/// It has padding, and fields that not every number suits.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(replicated)]
pub struct Stance {
    pub is_alert: bool,
    pub height: u32,
    pub gait: Gait,
}

#[derive(Clone, Copy, Debug, Zeroable, Reflect)]
#[repr(u8)]
pub enum Gait {
    Standing,
    Walking,
    Running,
}

/// Hooks give it a `Barrel` and a `Glow` as children.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
pub struct Turret;

/// Its entity is `Transient`.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
pub struct Barrel;

/// It is all that its entity has.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(transient)]
pub struct Glow;

/// Hooks keep this beside each `Mass`, at twice its number.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(transient, tracked)]
pub struct Weight(pub u32);

/// References, in each place that can hold one.
#[derive(Clone, Debug, Zeroable, Component)]
#[vixen(replicated)]
pub struct Friends {
    pub best: Entity,
    pub by_rank: Map<u32, Entity>,
    pub listed: Foreign<Vec<Entity>>,
    pub scores: Foreign<HashMap<Entity, u32>>,
    pub words: Foreign<HashSet<String>>,
}

#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(isotope = u32, replicated)]
pub struct Ammo(pub u32);

pub const AMMO_KEYS: [u32; 3] = [0, 7, u32::MAX];

#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(relation, replicated)]
pub struct Likes(pub u32);

#[derive(Clone, Debug, Zeroable, Component)]
#[vixen(relation, exclusive, replicated)]
pub struct Hunts(pub u32);

#[derive(Clone, Copy, Debug, Zeroable, Component)]
#[vixen(relation, despawn_with_target, replicated)]
pub struct Needs(pub u32);

#[derive(Kind)]
pub struct Tank {
    heat: Heat,
    stun: Stun,
    label: Option<Label>,
}

/// All that the systems have seen, as one number.
#[derive(Clone, Debug, Zeroable, Resource)]
pub struct Diary(pub u32);

/// It comes and goes.
#[derive(Clone, Debug, Zeroable, Resource)]
#[vixen(replicated)]
pub struct Curse(pub Entity);

/// A state, which comes and goes too.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Resource)]
#[vixen(replicated)]
pub struct Season(pub u32);

/// It rings by the game's time.
#[derive(Clone, Debug, Zeroable, Resource)]
pub struct Belfry(pub Timer);

/// The levels that are in the world.
#[derive(Clone, Debug, Zeroable, Resource)]
pub struct Levels(pub List<Level>);

#[derive(Clone, Copy, Debug, Zeroable, Reflect)]
pub struct Level {
    pub root: Entity,
    pub file: usize,
    pub version: usize,
}

#[derive(Clone, Debug, Zeroable, Event)]
#[vixen(replicated)]
pub struct Hit {
    pub target: Entity,
    pub damage: u32,
}

#[derive(Clone, Debug, Zeroable, Event)]
pub struct Bell(pub u32);

/// Neither commutes nor repeats itself, so that any change of order shows.
pub fn stir(into: &mut u32, number: u32) {
    *into = (*into % 100_003 * 31 + number % 100_003 + 1) % 100_003;
}

/// A value that is made from a number, and gives one.
pub trait Numbered: Zeroable {
    fn new(_number: u32) -> Self {
        Self::zeroed()
    }

    fn number(&self) -> u32 {
        0
    }
}

macro_rules! newtypes {
    ($($name:ident)*) => {$(
        impl Numbered for $name {
            fn new(number: u32) -> Self {
                Self(number)
            }

            fn number(&self) -> u32 {
                self.0
            }
        }
    )*};
}
newtypes!(Mass Stun Alarm Likes Hunts Needs);

impl Numbered for Frozen {}
impl Numbered for Turret {}
impl Numbered for SceneRoot {}

impl Numbered for Heat {
    fn new(number: u32) -> Self {
        Self(if number == 1 { -f32::NAN } else { number as f32 })
    }

    fn number(&self) -> u32 {
        self.0 as u32
    }
}

impl Numbered for Stance {
    fn new(number: u32) -> Self {
        let gait = [Gait::Standing, Gait::Walking, Gait::Running][number as usize % 3];
        Self { is_alert: number % 2 == 1, height: number / 2, gait }
    }

    fn number(&self) -> u32 {
        2 * self.height + u32::from(self.is_alert)
    }
}

impl Numbered for Label {
    fn new(number: u32) -> Self {
        Self { text: "x".repeat(number as usize).into(), length: 0 }
    }

    fn number(&self) -> u32 {
        self.length as u32
    }
}

/// Declares an enum with a list of its variants. If those are types, it can add a macro that
/// evaluates `$body` with `$alias` as one of them.
macro_rules! choice {
    ($choice:ident: $($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $choice {
            $($name),*
        }

        impl $choice {
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
    ($choice:ident, $with:ident: $($name:ident)*) => {
        choice!($choice: $($name)*);

        macro_rules! $with {
            ($chosen:expr, $alias:ident => $body:expr) => {
                match $chosen {
                    $($choice::$name => {
                        type $alias = $name;
                        $body
                    })*
                }
            };
        }
        pub(crate) use $with;
    };
}
pub(crate) use choice;
choice!(Type, with_type: Alarm Frozen Heat Label Mass SceneRoot Stance Stun Turret);
choice!(Link, with_link: Hunts Likes Needs);
