//! Copying an entity within its storage.

use super::{Location, Storage};
use crate::entity::Entity;
use crate::unwind::FirstPanic;

impl Storage {
    /// Makes an entity with the values and flags of a live one, except for those that are about
    /// its identity, and for its edges. If a `Clone` panics, none is made.
    #[inline]
    pub fn clone_entity(&mut self, original: Entity) -> Entity {
        let Location { table, row } = self.locate(original).expect("the original is alive");
        let copy = self.slots.peek(0);
        let rows = self.tables.with_room(table, 1, self.tick);
        rows.push_clone(row as usize, copy, self.tick);
        self.slots.allocate(table, rows.len() - 1);
        if self.sparse.may_hold(original) || !self.isotopes.is_empty() {
            self.clone_loose_values(original, copy);
        }
        copy
    }

    fn clone_loose_values(&mut self, original: Entity, copy: Entity) {
        let mut panic = FirstPanic::default();
        let cloned = panic.catch(|| {
            self.sparse.clone_all(original, copy, self.tick);
            self.isotopes.clone_all(original, copy);
        });
        if cloned.is_none() {
            panic.catch(|| self.despawn(copy));
        }
        panic.resume();
    }
}
