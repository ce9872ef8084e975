//! Where each of some entities stands in a list.

use vixen_ecs::__dynamic::slot_of;
use vixen_ecs::Entity;

/// It goes by slot, which stays quick for a million entities where hashing does not.
pub(super) struct Positions<'a> {
    entities: &'a [Entity],
    by_slot: Vec<u32>,
}

impl<'a> Positions<'a> {
    pub(super) fn of(entities: &'a [Entity]) -> Self {
        let slots = entities.iter().map(|&entity| slot_of(entity) + 1).max().unwrap_or(0);
        let mut by_slot = vec![0; slots];
        for (&entity, position) in entities.iter().zip(0..) {
            by_slot[slot_of(entity)] = position;
        }
        Self { entities, by_slot }
    }

    #[inline]
    pub(super) fn get(&self, entity: Entity) -> Option<u32> {
        let position = *self.by_slot.get(slot_of(entity))?;
        Some(position).filter(|_| self.entities[position as usize] == entity)
    }

    #[inline]
    pub(super) fn contains(&self, entity: Entity) -> bool {
        self.get(entity).is_some()
    }
}
