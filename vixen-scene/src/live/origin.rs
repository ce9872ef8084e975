//! What an entity remembers of the file that it came from.
//!
//! These are hidden components, so snapshots and despawning need know nothing of them.

use std::sync::Arc;

use bytemuck::Zeroable;
use vixen_ecs::{Component, Entity, Opt, World};

use super::root::Root;
use super::roster::Roster;
use crate::contents::Unknown;
use crate::document::Address;

/// An entity's id and place in a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Origin<'w> {
    pub(crate) id: Option<&'w Arc<str>>,
    /// Rises with each scene that is spawned, and keeps the entities of one together.
    pub(crate) load: u64,
    pub(crate) position: u32,
    /// Tells a `SceneFile` which of its entities this is, whatever is done to either.
    pub(crate) address: Option<Address>,
}

impl<'w> Origin<'w> {
    /// Of an entity that was never in a file. It sorts after those that were.
    pub(crate) const UNLOADED: Self = Self { id: None, load: u64::MAX, position: 0, address: None };

    pub(crate) fn of(world: &'w World, entity: Entity) -> Self {
        world.get(entity).map_or(Self::UNLOADED, Stamp::origin)
    }
}

/// Orders entities as they were loaded. A level's root stands right before its entities.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    load: u64,
    position: Option<u32>,
}

impl Rank {
    pub(super) fn of(world: &World, entity: Entity) -> Self {
        Self::new(world.get(entity), world.get(entity))
    }

    pub(super) fn new(stamp: Option<&Stamp>, root: Option<&Root>) -> Self {
        let Origin { load, position, .. } = stamp.map_or(Origin::UNLOADED, Stamp::origin);
        match root.and_then(Root::own_load) {
            Some(own) if load == Origin::UNLOADED.load => Self { load: own, position: None },
            _ => Self { load, position: Some(position) },
        }
    }
}

/// One spawning of a level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LevelKey {
    pub(super) load: u64,
    /// A save game brings back several levels in one load. They count from 1, the oldest first.
    pub(super) index: u32,
}

impl LevelKey {
    pub(super) const fn of(load: u64) -> Self {
        Self { load, index: 0 }
    }

    /// Rises with the time at which the level was first spawned. A save sets a number of a load
    /// aside for each of its levels, which `adopt` then gives it.
    pub(super) fn seniority(self) -> u64 {
        self.load.saturating_add(self.index.into())
    }
}

/// The row of a level that gave an entity. A save keeps it, for `adopt` and so that the next save
/// still knows what play has made.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LevelRow {
    pub(super) level: LevelKey,
    /// That of the level's [`Roster`].
    pub(super) layout: u64,
    pub(super) position: u32,
}

impl LevelRow {
    /// The position of a level's root.
    pub(super) const ROOT: u32 = u32::MAX;

    /// For what a prefab has given outside any level.
    const OF_A_PREFAB: Self =
        Self { level: LevelKey::of(Origin::UNLOADED.load), layout: 0, position: 0 };

    pub(super) fn of(world: &World, entity: Entity) -> Option<Self> {
        Self::new(world.get(entity), world.get(entity))
    }

    pub(super) fn new(stamp: Option<&Stamp>, root: Option<&Root>) -> Option<Self> {
        match root.and_then(Root::own_load) {
            Some(load) => Some(Self { level: LevelKey::of(load), layout: 0, position: Self::ROOT }),
            None => stamp?.row(),
        }
    }

    /// A save gives the parts of prefabs a level too, but leaves them without a layout. So it does
    /// the root of a level that has no rows left.
    pub(super) fn is_of_a_level(self) -> bool {
        self.layout != Self::OF_A_PREFAB.layout || self.position == Self::ROOT
    }

    /// As [`of`](Self::of), but for a root it is the row that gave the root itself.
    pub(super) fn of_source(world: &World, entity: Entity) -> Option<Self> {
        world.get::<Stamp>(entity)?.row()
    }
}

/// An origin that owes nothing to a roster.
#[derive(Clone, PartialEq)]
pub(crate) struct OwnedOrigin {
    pub(crate) id: Option<Arc<str>>,
    pub(crate) load: u64,
    pub(crate) position: u32,
    pub(crate) address: Option<Address>,
    pub(crate) row: Option<LevelRow>,
}

impl OwnedOrigin {
    pub(crate) const UNLOADED: Self =
        Self { id: None, load: Origin::UNLOADED.load, position: 0, address: None, row: None };

    fn borrowed(&self) -> Origin<'_> {
        let Self { ref id, load, position, address, .. } = *self;
        Origin { id: id.as_ref(), load, position, address }
    }
}

/// An origin as its entity holds it. Nearly all of it is shared, which keeps the entity small.
#[derive(Clone, Zeroable)]
#[repr(u32)]
pub(crate) enum Stamp {
    Unloaded,
    /// At this position.
    Listed(u32, Arc<Spawning>),
    /// At this index.
    Among(u32, Arc<Vec<OwnedOrigin>>),
    Own(Arc<OwnedOrigin>),
}

/// One spawning of a scene.
pub(crate) struct Spawning {
    pub(super) number: u64,
    pub(super) roster: Arc<Roster>,
}

impl Stamp {
    pub(crate) fn own(origin: OwnedOrigin) -> Self {
        Self::Own(Arc::new(origin))
    }

    pub(super) fn of_each(origins: Vec<OwnedOrigin>) -> impl ExactSizeIterator<Item = Self> {
        let origins = Arc::new(origins);
        (0..origins.len() as u32).map(move |index| Self::Among(index, origins.clone()))
    }

    /// That of a part of a prefab which code has instantiated.
    pub(crate) fn of_a_prefab() -> Self {
        Self::own(OwnedOrigin { row: Some(LevelRow::OF_A_PREFAB), ..OwnedOrigin::UNLOADED })
    }

    #[inline]
    pub(super) fn origin(&self) -> Origin<'_> {
        match self {
            Self::Unloaded => Origin::UNLOADED,
            Self::Listed(position, load) => load.roster.origin(load.number, *position),
            Self::Among(index, origins) => origins[*index as usize].borrowed(),
            Self::Own(origin) => origin.borrowed(),
        }
    }

    pub(super) fn row(&self) -> Option<LevelRow> {
        match self {
            Self::Unloaded => None,
            Self::Listed(position, load) => load.roster.row(load.number, *position),
            Self::Among(index, origins) => origins[*index as usize].row,
            Self::Own(origin) => origin.row,
        }
    }

    pub(super) fn is_from_a_file(&self) -> bool {
        self.row().is_some()
    }

    pub(super) fn without_id(&self) -> OwnedOrigin {
        let Origin { load, position, address, .. } = self.origin();
        OwnedOrigin { id: None, load, position, address, row: self.row() }
    }

    pub(crate) fn to_owned(&self) -> OwnedOrigin {
        OwnedOrigin { id: self.origin().id.cloned(), ..self.without_id() }
    }

    pub(crate) fn with_id(self, id: Option<&Arc<str>>) -> Self {
        if self.origin().id == id {
            return self;
        }
        Self::own(OwnedOrigin { id: id.cloned(), ..self.without_id() })
    }
}

/// Implements `Component` with the role that `clone_entity` leaves behind, which no attribute gives.
macro_rules! identity_component {
    ($type:ident) => {
        impl vixen_ecs::Component for $type {}

        impl vixen_ecs::__dynamic::Stored for $type {
            const DESCRIPTOR: vixen_ecs::__dynamic::Descriptor<Self> =
                vixen_ecs::__dynamic::Descriptor {
                    name: stringify!($type),
                    role: vixen_ecs::__dynamic::Role::Identity,
                    tracked: false,
                    reflection: None,
                    is_copy: || None,
                    id: None,
                };
        }
    };
}

pub(super) use identity_component;

identity_component!(Stamp);

/// An entity's unknown components, sorted by name.
#[derive(Clone, Zeroable, Component)]
#[vixen(transient, sparse)]
pub(crate) struct Unknowns(pub(crate) Opt<Arc<[Unknown]>>);

pub(crate) fn unknowns_of(world: &World, entity: Entity) -> Option<&Arc<[Unknown]>> {
    world.get::<Unknowns>(entity)?.0.as_ref()
}
