//! Which handles are alive, and where their rows are.

use super::stamp::Copied;
use super::{Storage, TableId};
use crate::entity::Entity;

/// Leaves a bit of a row's number free for sparse sets.
const MOST_SLOTS: usize = (1 << 31) - 1;

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Location {
    pub table: TableId,
    pub row: u32,
}

impl Location {
    const FREE: Self = Self { table: TableId::MAX, row: 0 };
    /// Promised by `Commands::spawn`: neither alive nor free.
    const HELD: Self = Self { table: TableId::MAX, row: 1 };

    #[inline]
    fn is_live(self) -> bool {
        self.table != TableId::MAX
    }

    #[inline]
    fn is_held(self) -> bool {
        !self.is_live() && self.row == Self::HELD.row
    }
}

#[derive(Clone, Copy)]
struct Slot {
    /// Of the entity that lives here, or else of the next one that will.
    generation: u32,
    location: Location,
}

/// The slots, for one who looks up many.
#[derive(Clone, Copy)]
pub struct SlotView<'s>(&'s [Slot]);

impl SlotView<'_> {
    /// The table of a vacant slot is out of range, so indexing by it completes the test.
    #[inline(always)]
    pub fn locate_or_vacant(self, entity: Entity) -> Option<Location> {
        // Unoptimised, `get` would be two calls.
        let index = entity.index();
        if index < self.0.len() && self.0[index].generation == entity.generation() {
            Some(self.0[index].location)
        } else {
            None
        }
    }
}

#[derive(Default)]
pub struct Slots {
    slots: Vec<Slot>,
    /// The last one is reused first.
    free: Vec<u32>,
    live: usize,
    /// How many generations a new slot skips.
    skipped: u32,
}

impl Slots {
    #[inline]
    pub fn live(&self) -> usize {
        self.live
    }

    #[inline]
    pub(super) fn locate(&self, entity: Entity) -> Option<Location> {
        self.locate_or_vacant(entity).filter(|location| location.is_live())
    }

    #[inline]
    pub(super) fn locate_or_vacant(&self, entity: Entity) -> Option<Location> {
        self.view().locate_or_vacant(entity)
    }

    #[inline(always)]
    pub fn view(&self) -> SlotView<'_> {
        SlotView(&self.slots)
    }

    /// A vacant slot stays, since its generation keeps old handles stale.
    pub(super) fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.free.shrink_to_fit();
    }

    pub fn free_count(&self) -> usize {
        self.free.len()
    }

    /// Whether the entity is alive or has been. Any other handle may yet come to name one.
    pub fn has_given(&self, entity: Entity) -> bool {
        let is_past = |slot: &Slot| entity.generation() < slot.generation;
        self.locate(entity).is_some() || self.slots.get(entity.index()).is_some_and(is_past)
    }

    /// By slot, the first generation that it has not [given](Self::has_given).
    pub fn generations_to_come(&self) -> impl Iterator<Item = u64> {
        self.slots
            .iter()
            .map(|slot| u64::from(slot.generation) + u64::from(slot.location.is_live()))
    }

    /// The live entities, by slot.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        let live = (0..).zip(&self.slots).filter(|(_, slot)| slot.location.is_live());
        live.map(|(index, slot)| Entity::new(index, slot.generation))
    }

    #[inline]
    fn first_generation(&self) -> u32 {
        self.skipped + 1
    }

    /// The handle that a spawn would return after so many `others`.
    #[inline]
    pub fn peek(&self, others: usize) -> Entity {
        if others < self.free.len() {
            let index = self.free[self.free.len() - 1 - others];
            return Entity::new(index, self.slots[index as usize].generation);
        }
        self.assert_room(others + 1);
        Entity::new((self.slots.len() + others - self.free.len()) as u32, self.first_generation())
    }

    #[inline]
    pub fn assert_room(&self, count: usize) {
        let room = MOST_SLOTS - self.slots.len() + self.free.len();
        assert!(count <= room, "a world cannot hold more than {MOST_SLOTS} entities");
    }

    #[inline]
    pub(super) fn allocate(&mut self, table: TableId, row: usize) -> Entity {
        let location = Location { table, row: row as u32 };
        let Some(index) = self.free.pop() else {
            self.assert_room(1);
            let generation = self.first_generation();
            self.slots.push(Slot { generation, location });
            self.live += 1;
            return Entity::new(self.slots.len() as u32 - 1, generation);
        };
        self.live += 1;
        let slot = &mut self.slots[index as usize];
        slot.location = location;
        Entity::new(index, slot.generation)
    }

    /// The handles that `count` calls of `allocate` would give, for consecutive rows.
    pub(super) fn allocate_many(
        &mut self,
        table: TableId,
        first_row: usize,
        count: usize,
    ) -> Vec<Entity> {
        self.assert_room(count);
        let mut entities = vec![Entity::NONE; count];
        self.allocate_into(table, first_row, &mut entities);
        entities
    }

    /// As [`allocate_many`](Self::allocate_many), for as many as `entities` has room for.
    #[inline]
    pub(super) fn allocate_into(
        &mut self,
        table: TableId,
        first_row: usize,
        entities: &mut [Entity],
    ) {
        self.assert_room(entities.len());
        let (reused, new) = entities.split_at_mut(entities.len().min(self.free.len()));
        for (entity, row) in reused.iter_mut().zip(first_row..) {
            *entity = self.allocate(table, row);
        }
        let generation = self.first_generation();
        let first_index = self.slots.len() as u32;
        for (offset, entity) in new.iter_mut().enumerate() {
            *entity = Entity::new(first_index + offset as u32, generation);
        }
        let first_new_row = (first_row + reused.len()) as u32;
        let rows = first_new_row..first_new_row + new.len() as u32;
        self.slots.extend(rows.map(|row| Slot { generation, location: Location { table, row } }));
        self.live += new.len();
    }

    #[inline]
    pub(super) fn relocate(&mut self, entity: Entity, table: TableId, row: usize) {
        self.slots[entity.index()].location = Location { table, row: row as u32 };
    }

    /// Frees the slot of a live entity.
    #[inline]
    pub(super) fn release(&mut self, entity: Entity) {
        self.live -= 1;
        self.recycle(entity.index());
    }

    #[inline]
    fn recycle(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        slot.location = Location::FREE;
        // A slot whose generations have run out is retired, so that no handle is given twice.
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next.max(self.skipped);
            self.free.push(index as u32);
        }
    }

    /// Sets aside the first `count` handles that `peek` gives.
    fn hold(&mut self, count: usize) {
        self.assert_room(count);
        let reused = count.min(self.free.len());
        let slots = &mut self.slots[..];
        for index in self.free.drain(self.free.len() - reused..) {
            slots[index as usize].location = Location::HELD;
        }
        let new = Slot { generation: self.first_generation(), location: Location::HELD };
        self.slots.resize(self.slots.len() + count - reused, new);
    }

    #[inline]
    pub(super) fn is_held(&self, entity: Entity) -> bool {
        self.locate_or_vacant(entity).is_some_and(Location::is_held)
    }

    /// Makes a held handle alive.
    #[inline]
    pub(super) fn redeem(&mut self, entity: Entity, table: TableId, row: usize) {
        self.relocate(entity, table, row);
        self.live += 1;
    }

    /// Makes a held handle the one that the next spawn returns. False if it is not held.
    #[inline]
    fn offer(&mut self, entity: Entity) -> bool {
        let is_held = self.is_held(entity);
        if is_held {
            self.slots[entity.index()].location = Location::FREE;
            self.free.push(entity.index() as u32);
        }
        is_held
    }

    /// Makes sure that a handle which was held, and never spawned, never comes alive.
    fn revoke(&mut self, entity: Entity) {
        match self.locate_or_vacant(entity) {
            Some(location) if location.is_held() => self.recycle(entity.index()),
            // It was offered, so it is near the end of the free list.
            Some(location) if !location.is_live() => {
                if let Some(at) = self.free.iter().rposition(|&i| i as usize == entity.index()) {
                    self.free.remove(at);
                    self.recycle(entity.index());
                }
            }
            _ => {}
        }
    }
}

impl Copied for Slots {
    fn is_steady(&self) -> bool {
        true
    }

    fn copy_from(&mut self, source: &Self) {
        self.slots.clone_from(&source.slots);
        self.free.clone_from(&source.free);
        self.live = source.live;
        self.skipped = source.skipped;
    }
}

/// For snapshot bytes.
impl Slots {
    /// The generation of each slot, and the free ones.
    pub(super) fn take_apart(&self) -> (Vec<u32>, Vec<u32>) {
        (self.slots.iter().map(|slot| slot.generation).collect(), self.free.clone())
    }

    /// Slots in which nothing lives yet. `None` unless the free ones exist and differ.
    pub(super) fn assemble(generations: &[u32], free: Vec<u32>) -> Option<Self> {
        if generations.len() > MOST_SLOTS || generations.contains(&0) {
            return None;
        }
        let mut is_free = vec![false; generations.len()];
        for &index in &free {
            if std::mem::replace(is_free.get_mut(index as usize)?, true) {
                return None;
            }
        }
        let vacant = |&generation| Slot { generation, location: Location::FREE };
        Some(Self { slots: generations.iter().map(vacant).collect(), free, ..Self::default() })
    }

    /// The handle of a slot's entity, or of its next one.
    pub(crate) fn handle(&self, index: u32) -> Option<Entity> {
        Some(Entity::new(index, self.slots.get(index as usize)?.generation))
    }

    /// Makes a slot's entity alive, unless it is.
    pub(super) fn occupy(&mut self, index: u32, table: TableId, row: usize) -> Option<Entity> {
        let entity = self.handle(index).filter(|&entity| self.locate(entity).is_none())?;
        self.relocate(entity, table, row);
        self.live += 1;
        Some(entity)
    }

    pub(super) fn is_a_free_one_occupied(&self) -> bool {
        self.free.iter().any(|&index| self.slots[index as usize].location.is_live())
    }
}

/// Holding handles makes and ends no entity, so it is the one change to slots that others may make.
impl Storage {
    /// Until the next restore, spawning gives handles from the far end of the generations. So one
    /// that outlives that restore names no entity that is spawned after it.
    pub fn give_throwaway_handles(&mut self) {
        let Slots { slots, free, skipped, .. } = &mut *self.slots;
        *skipped = u32::MAX - u32::from(u16::MAX);
        for &index in &*free {
            let generation = &mut slots[index as usize].generation;
            *generation = (*generation).max(*skipped);
        }
    }

    /// As [`Slots::hold`].
    pub fn hold_handles(&mut self, count: usize) {
        if count > 0 {
            self.slots.hold(count);
        }
    }

    /// Makes sure that the handles of the next `count` spawns never come alive.
    pub fn skip_handles(&mut self, count: usize) {
        let skipped = Vec::from_iter((0..count).map(|others| self.slots.peek(others)));
        self.hold_handles(count);
        skipped.into_iter().for_each(|entity| self.slots.revoke(entity));
    }

    /// As [`Slots::offer`].
    #[inline]
    pub fn offer_handle(&mut self, entity: Entity) -> bool {
        self.slots.offer(entity)
    }

    /// As [`Slots::revoke`].
    pub fn revoke_handle(&mut self, entity: Entity) {
        self.slots.revoke(entity);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_is_retired_after_its_last_generation() {
        let mut slots = Slots::default();
        slots.allocate(0, 0);
        slots.slots[0].generation = u32::MAX;
        let last = Entity::new(0, u32::MAX);
        assert!(slots.locate(last).is_some());

        slots.release(last);
        assert_eq!(slots.allocate(0, 0), Entity::new(1, 1));
        assert!(slots.locate(last).is_none());
        assert!(slots.locate(Entity::NONE).is_none());
    }

    #[test]
    fn peeking_foretells_the_handles() {
        let mut slots = Slots::default();
        let first = slots.allocate_many(0, 0, 3);
        first.iter().for_each(|&entity| slots.release(entity));
        let foretold: Vec<_> = (0..5).map(|skipped| slots.peek(skipped)).collect();
        assert_eq!(slots.allocate_many(0, 0, 5), foretold);
    }

    #[test]
    fn holding_sets_aside_the_foretold_handles_and_no_others() {
        for count in 0..6 {
            let mut slots = Slots::default();
            let first = slots.allocate_many(0, 0, 3);
            first.iter().for_each(|&entity| slots.release(entity));
            let foretold: Vec<_> = (0..=count).map(|skipped| slots.peek(skipped)).collect();
            slots.hold(count);
            assert_eq!(slots.allocate(0, 0), foretold[count]);
            assert!(foretold[..count].iter().all(|&entity| slots.offer(entity)));
        }
    }
}
