//! Ending an entity, and dropping what it holds.

use super::Storage;
use crate::entity::Entity;
use crate::unwind::FirstPanic;

impl Storage {
    /// Does nothing if the entity is not alive. A panic in a `Drop` comes once it is gone.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        let Some(location) = self.locate(entity) else { return };
        let has_loose_values = self.sparse.may_hold(entity)
            || !self.isotopes.is_empty()
            || self.may_have_edges(entity);
        let rows = self.tables.with_room(location.table, 0, self.tick);
        let moved = *rows.entities().last().expect("the table holds the entity");
        self.slots.relocate(moved, location.table, location.row as usize);
        self.slots.release(entity);
        if !has_loose_values {
            return rows.remove(location.row as usize);
        }
        let mut panic = FirstPanic::default();
        panic.catch(|| rows.remove(location.row as usize));
        self.sparse.discard_all(entity, &mut panic);
        self.isotopes.discard_all(entity, &mut panic);
        self.relations.discard_all(entity, &mut panic);
        panic.resume();
    }
}
