//! A set of entities, at one bit for each slot.

use super::grown_to;
use crate::entity::Entity;

/// It goes by slot alone, so a slot's next entity inherits the bit.
#[derive(Default)]
pub(crate) struct SlotSet(Vec<u64>);

impl SlotSet {
    #[inline]
    pub(crate) fn contains(&self, entity: Entity) -> bool {
        self.0.get(entity.index() / 64).is_some_and(|word| word & bit(entity) != 0)
    }

    #[inline]
    pub(crate) fn insert(&mut self, entity: Entity) {
        *grown_to(&mut self.0, entity.index() / 64) |= bit(entity);
    }

    /// Says whether it was there.
    #[inline]
    pub(crate) fn remove(&mut self, entity: Entity) -> bool {
        let was_there = self.contains(entity);
        if was_there {
            self.0[entity.index() / 64] &= !bit(entity);
        }
        was_there
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        while self.0.pop_if(|word| *word == 0).is_some() {}
        self.0.shrink_to_fit();
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

#[inline]
fn bit(entity: Entity) -> u64 {
    1 << (entity.index() % 64)
}
