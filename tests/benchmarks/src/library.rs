//! The contenders.

use std::str::FromStr;

use peers::{Sample, Workload};

use crate::vixen;

#[derive(Clone, Copy, PartialEq)]
pub enum Library {
    Vixen,
    Hecs,
    Bevy,
    Sky,
    Shipyard,
    Flecs,
    Floor,
}

impl Library {
    pub const ALL: [Self; 7] =
        [Self::Vixen, Self::Hecs, Self::Bevy, Self::Sky, Self::Shipyard, Self::Flecs, Self::Floor];

    pub fn name(self) -> &'static str {
        match self {
            Self::Vixen => "Vixen",
            Self::Hecs => "hecs",
            Self::Bevy => "bevy_ecs",
            Self::Sky => "sky_ecs",
            Self::Shipyard => "shipyard",
            Self::Flecs => "flecs_ecs",
            Self::Floor => "Floor",
        }
    }

    pub fn is_peer(self) -> bool {
        !matches!(self, Self::Vixen | Self::Floor)
    }

    pub fn run(self, workload: Workload) -> Vec<Sample> {
        match self {
            Self::Vixen => vec![vixen::run(workload, vixen_ecs::World::new())],
            Self::Hecs => peers::hecs::run(workload),
            Self::Bevy => peers::bevy::run(workload),
            Self::Sky => peers::sky::run(workload),
            Self::Shipyard => peers::shipyard::run(workload),
            Self::Flecs => peers::flecs::run(workload),
            Self::Floor => peers::floor::run(workload),
        }
    }
}

impl FromStr for Library {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let short = |name: &str| name.to_lowercase().replace("_ecs", "");
        let library = Self::ALL.into_iter().find(|library| short(library.name()) == short(word));
        library.ok_or_else(|| format!("there is no library {word}"))
    }
}
