//! Which entities one client may see.

use rustc_hash::{FxHashMap, FxHashSet};
use vixen_ecs::{Entity, World};

use crate::net::types::TYPES;
use crate::net::{Tick, UnitId};

/// A restore may bring a hidden entity back, so one is forgotten only when it has been dead at two
/// looks that are so far apart.
const TICKS_BETWEEN_LOOKS: Tick = 4_096;

pub(super) struct Visibility {
    shows_by_default: bool,
    /// Each with whether it was dead at the last look.
    exceptions: FxHashMap<Entity, bool>,
    /// The units of those that have been hidden or shown since the last packets.
    pub(super) switched: FxHashSet<UnitId>,
}

impl Visibility {
    pub(super) fn new(shows_by_default: bool) -> Self {
        Self { shows_by_default, exceptions: FxHashMap::default(), switched: FxHashSet::default() }
    }

    #[inline]
    pub(super) fn shows(&self, entity: Entity) -> bool {
        self.shows_by_default
            != (!self.exceptions.is_empty() && self.exceptions.contains_key(&entity))
    }

    pub(super) fn set(&mut self, entity: Entity, is_visible: bool) {
        if entity.is_none() || self.shows(entity) == is_visible {
            return;
        }
        if self.exceptions.remove(&entity).is_none() {
            self.exceptions.insert(entity, false);
        }
        self.switched.insert(TYPES.unit_of(entity));
    }

    pub(super) fn forget_the_dead(&mut self, world: &World, tick: Tick) {
        if tick.is_multiple_of(TICKS_BETWEEN_LOOKS) {
            self.exceptions.retain(|&entity, was_dead| {
                let is_dead = !world.contains(entity);
                !(std::mem::replace(was_dead, is_dead) && is_dead)
            });
        }
    }
}
