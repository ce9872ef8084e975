//! A set of entities, at one bit for each slot.

use crate::entity::Entity;
use crate::storage::grown_to;

/// It goes by slot alone, so a slot's next entity inherits the bit.
#[derive(Default)]
pub(super) struct SlotSet(Vec<u64>);

impl SlotSet {
    #[inline]
    pub(super) fn contains(&self, entity: Entity) -> bool {
        self.0.get(entity.index() / 64).is_some_and(|word| word & bit(entity) != 0)
    }

    #[inline]
    pub(super) fn insert(&mut self, entity: Entity) {
        *grown_to(&mut self.0, entity.index() / 64) |= bit(entity);
    }

    /// Says whether it was there.
    #[inline]
    pub(super) fn remove(&mut self, entity: Entity) -> bool {
        let was_there = self.contains(entity);
        if was_there {
            self.0[entity.index() / 64] &= !bit(entity);
        }
        was_there
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}

#[inline]
fn bit(entity: Entity) -> u64 {
    1 << (entity.index() % 64)
}
