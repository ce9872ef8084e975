//! The units that a client has had, in the order in which they first came.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use vixen_ecs::Entity;

use super::delivery::Survey;
use super::states::States;
use crate::net::UnitId;

#[derive(Default)]
pub(super) struct Unit {
    pub(super) id: UnitId,
    pub(super) states: States,
    /// `NONE` unless it is an entity that the server has.
    pub(super) remote: Entity,
    pub(super) local: Entity,
    /// The two handles of its last copy that has gone, which an event may still name.
    pub(super) former: (Entity, Entity),
    pub(super) survey: Survey,
}

/// Where a unit is in the list.
pub(super) type Place = usize;

#[derive(Default)]
pub(super) struct Units {
    list: Vec<Unit>,
    places: FxHashMap<UnitId, u32>,
}

impl Units {
    /// Units tend to come in the same order again, so the one after the last is `likely`.
    #[inline]
    pub(super) fn find(&self, id: UnitId, likely: Place) -> Option<Place> {
        match self.list.get(likely) {
            Some(unit) if unit.id == id => Some(likely),
            _ => self.places.get(&id).map(|&place| place as Place),
        }
    }

    /// For a run of units. Their states lie all over the heap, and to wait for many of those at
    /// once takes little longer than to wait for one.
    #[inline]
    pub(super) fn read_ahead(&self, place: Place) {
        const AT_ONCE: usize = 32;
        if place.is_multiple_of(AT_ONCE) {
            self.list[place..].iter().take(AT_ONCE).for_each(|unit| unit.states.touch());
        }
    }

    pub(super) fn add(&mut self, id: UnitId) -> Place {
        let place = self.list.len();
        self.places.insert(id, place as u32);
        self.list.push(Unit { id, ..Unit::default() });
        place
    }

    pub(super) fn get(&self, id: UnitId) -> Option<&Unit> {
        self.find(id, 0).map(|place| &self.list[place])
    }

    pub(super) fn get_mut(&mut self, id: UnitId) -> Option<&mut Unit> {
        self.find(id, 0).map(|place| &mut self.list[place])
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Unit> {
        self.list.iter_mut()
    }
}

impl Index<Place> for Units {
    type Output = Unit;

    #[inline]
    fn index(&self, place: Place) -> &Unit {
        &self.list[place]
    }
}

impl IndexMut<Place> for Units {
    #[inline]
    fn index_mut(&mut self, place: Place) -> &mut Unit {
        &mut self.list[place]
    }
}
