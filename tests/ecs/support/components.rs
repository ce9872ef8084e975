//! One component for each way of storing one, each standing for a number.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

pub const DEFAULT_MASS: u32 = 70;
pub const AMMO_KEYS: [u32; 3] = [0, 7, u32::MAX];

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Mass(pub u32);

impl DefaultComponent for Mass {
    fn default_value() -> Self {
        Self(DEFAULT_MASS)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(tracked)]
pub struct Heat(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(sparse)]
pub struct Stun(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(sparse, tracked)]
pub struct Alarm(pub u32);

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Label(pub Text);

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Frozen;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(isotope = u32)]
pub struct Ammo(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(relation)]
pub struct Likes {
    pub amount: u32,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(relation, exclusive)]
pub struct Hunts {
    pub amount: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(relation, despawn_with_target)]
pub struct Needs {
    pub amount: u32,
}

#[derive(Kind)]
pub struct Tank {
    #[vixen(init = heat_for(mass))]
    heat: Heat,
    #[vixen(default)]
    mass: Mass,
    stun: Stun,
    label: Option<Label>,
}

pub fn heat_for(mass: &Mass) -> Heat {
    Heat(mass.0 + 1)
}

/// A component as a number, whose zero is 0. A tag is always 0.
pub trait Numbered: Component + Zeroable {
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

newtypes!(Mass Heat Stun Alarm);

impl Numbered for Frozen {}
impl Numbered for SceneRoot {}

impl Numbered for Label {
    fn new(number: u32) -> Self {
        Self("x".repeat(number as usize).into())
    }

    fn number(&self) -> u32 {
        self.0.len() as u32
    }
}

/// A component type that is chosen at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Alarm,
    Frozen,
    Heat,
    Label,
    Mass,
    SceneRoot,
    Stun,
}

impl Type {
    pub const ALL: [Self; 7] = {
        use Type::*;
        [Alarm, Frozen, Heat, Label, Mass, SceneRoot, Stun]
    };
}

/// Evaluates `$body` with `$alias` standing for the component that a [`Type`] names.
macro_rules! with_type {
    ($type:expr, $alias:ident => $body:expr) => {
        with_type!($type, $alias => $body, Alarm Frozen Heat Label Mass SceneRoot Stun)
    };
    ($type:expr, $alias:ident => $body:expr, $($name:ident)*) => {
        match $type {
            $(Type::$name => {
                type $alias = $name;
                $body
            })*
        }
    };
}

/// A relation that is chosen at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Hunts,
    Likes,
    Needs,
}

impl Link {
    pub const ALL: [Self; 3] = [Self::Hunts, Self::Likes, Self::Needs];

    /// The far end and the amount of each edge, in order.
    pub fn targets(self, world: &World, source: Entity) -> Vec<(Entity, u32)> {
        with_link!(self, T => {
            world.relations::<T>().targets(source).map(|(it, edge)| (it, edge.amount)).collect()
        })
    }

    pub fn sources(self, world: &World, target: Entity) -> Vec<(Entity, u32)> {
        with_link!(self, T => {
            world.relations::<T>().sources(target).map(|(it, edge)| (it, edge.amount)).collect()
        })
    }

    pub fn amount(self, world: &World, source: Entity, target: Entity) -> Option<u32> {
        with_link!(self, T => world.relations::<T>().get(source, target).map(|edge| edge.amount))
    }
}

/// As [`with_type`], for a [`Link`].
macro_rules! with_link {
    ($link:expr, $alias:ident => $body:expr) => {
        with_link!($link, $alias => $body, Hunts Likes Needs)
    };
    ($link:expr, $alias:ident => $body:expr, $($name:ident)*) => {
        match $link {
            $(Link::$name => {
                type $alias = $name;
                $body
            })*
        }
    };
}

/// A filter that is chosen at run time.
#[derive(Clone, Copy, Debug)]
pub enum Filter {
    Active,
    Everything,
    WithMass,
    WithoutStun,
    WithoutHeatEvenDisabled,
    FrozenOrStunned,
    Tanks,
}

impl Filter {
    pub const ALL: [Self; 7] = {
        use Filter::*;
        [Active, Everything, WithMass, WithoutStun, WithoutHeatEvenDisabled, FrozenOrStunned, Tanks]
    };
}

/// As [`with_type`], for a [`Filter`].
macro_rules! with_filter {
    ($filter:expr, $alias:ident => $body:expr) => {
        with_filter!($filter, $alias => $body,
            Active: (),
            Everything: IncludeDisabled,
            WithMass: With<Mass>,
            WithoutStun: Without<Stun>,
            WithoutHeatEvenDisabled: (Without<Heat>, IncludeDisabled),
            FrozenOrStunned: Or<(With<Frozen>, With<Stun>)>,
            Tanks: OfKind<Tank>
        )
    };
    ($filter:expr, $alias:ident => $body:expr, $($name:ident: $type:ty),*) => {
        match $filter {
            $(Filter::$name => {
                type $alias = $type;
                $body
            })*
        }
    };
}

pub(crate) use {with_filter, with_link, with_type};
