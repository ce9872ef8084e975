//! What an entity remembers of the file that it came from.
//!
//! These are hidden components, so snapshots and despawning need know nothing of them.

use std::sync::Arc;

use bytemuck::Zeroable;
use vixen_ecs::__private::{Descriptor, Role, Stored};
use vixen_ecs::{Component, Entity, Opt, World};

/// An entity's id and place in a file.
#[derive(Clone, Zeroable)]
pub(crate) struct Origin {
    pub(crate) id: Opt<Arc<str>>,
    /// The root that it was loaded under, which keeps the entities of one load together.
    pub(crate) load: Entity,
    pub(crate) position: u32,
}

#[cfg(feature = "egui-0-38")]
impl Origin {
    /// Of an entity that was never in a file. It sorts after those that were.
    pub(crate) const UNLOADED: Self =
        Self { id: Opt::None, load: Entity::from_bits(u64::MAX), position: 0 };
}

// By hand, because no attribute gives the role that `clone_entity` leaves behind.
impl Component for Origin {}

impl Stored for Origin {
    const DESCRIPTOR: Descriptor<Self> = Descriptor {
        name: "Origin",
        role: Role::Identity,
        tracked: false,
        reflection: None,
        is_copy: || None,
        id: None,
    };
}

pub(crate) fn id_of(world: &World, entity: Entity) -> Option<&Arc<str>> {
    world.get::<Origin>(entity)?.id.as_ref()
}

/// A component that this program does not know, as the file had it.
#[derive(Clone)]
pub(crate) struct Unknown {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) is_disabled: bool,
    /// Every string in it. Any of them may be an id, so no new id may be one of them.
    pub(crate) mentions: Vec<String>,
}

/// An entity's unknown components, sorted by name.
#[derive(Clone, Zeroable, Component)]
#[vixen(transient, sparse)]
pub(crate) struct Unknowns(pub(crate) Opt<Arc<[Unknown]>>);

pub(crate) fn unknowns_of(world: &World, entity: Entity) -> Option<&Arc<[Unknown]>> {
    world.get::<Unknowns>(entity)?.0.as_ref()
}
