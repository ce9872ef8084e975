//! Which entities one client may see.

use rustc_hash::{FxHashMap, FxHashSet};
use vixen_ecs::{Entity, World};

use crate::net::types::TYPES;
use crate::net::{Tick, UnitId};

/// A restore may bring a hidden entity back, so one is forgotten only when it has been dead at two
/// looks that are so far apart.
const TICKS_BETWEEN_LOOKS: Tick = 4_096;

#[derive(Clone, Copy, PartialEq)]
enum Age {
    /// It has been asked for since the last update.
    New,
    Old,
    DeadAtTheLastLook,
}

pub(super) struct Visibility {
    shows_by_default: bool,
    exceptions: FxHashMap<Entity, Age>,
    /// Those that have been made [`Age::New`].
    new: Vec<Entity>,
    /// The units of those that have been hidden or shown since the last packets.
    pub(super) switched: FxHashSet<UnitId>,
}

impl Visibility {
    pub(super) fn new(shows_by_default: bool) -> Self {
        Self {
            shows_by_default,
            exceptions: FxHashMap::default(),
            new: Vec::new(),
            switched: FxHashSet::default(),
        }
    }

    #[inline]
    pub(super) fn shows(&self, entity: Entity) -> bool {
        self.shows_by_default
            != (!self.exceptions.is_empty() && self.exceptions.contains_key(&entity))
    }

    pub(super) fn set(&mut self, entity: Entity, is_visible: bool) {
        if entity.is_none() {
            return;
        }
        if self.shows(entity) != is_visible {
            self.switched.insert(TYPES.unit_of(entity));
        }
        if is_visible == self.shows_by_default {
            self.exceptions.remove(&entity);
        } else if self.exceptions.insert(entity, Age::New) != Some(Age::New) {
            self.new.push(entity);
        }
    }

    /// A handle that a restore has undone may be another entity's. If that is in doubt, it is hidden.
    pub(super) fn forget_the_undone(&mut self, world: &World, is_undone: impl Fn(Entity) -> bool) {
        let is_void = |&entity: &Entity, age: &mut Age| {
            let may_be_a_secret = self.shows_by_default && world.contains(entity);
            *age != Age::New && is_undone(entity) && !may_be_a_secret
        };
        let void = self.exceptions.extract_if(is_void);
        self.switched.extend(void.map(|(entity, _)| TYPES.unit_of(entity)));
    }

    pub(super) fn grow_older(&mut self, world: &World, tick: Tick) {
        for entity in self.new.drain(..) {
            self.exceptions.entry(entity).and_modify(|age| *age = Age::Old);
        }
        if tick.is_multiple_of(TICKS_BETWEEN_LOOKS) {
            self.exceptions.retain(|&entity, age| {
                let was_dead = *age == Age::DeadAtTheLastLook;
                let is_dead = !world.contains(entity);
                *age = if is_dead { Age::DeadAtTheLastLook } else { Age::Old };
                !(was_dead && is_dead)
            });
        }
    }
}
