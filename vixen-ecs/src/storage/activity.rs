//! What becoming active or inactive does to change ticks.
//!
//! Queries pass over what is inactive, so a component that becomes active counts as changed. It
//! also counts as added, unless a system had the chance to see that before. To remember which,
//! the added tick is made odd while it is inactive, which no comparison with a run's tick shows.

use std::any::TypeId;

use rustc_hash::FxHashMap;

use super::{ComponentType, Rows, Sight, State, Storage, TableId, Tick};
use crate::entity::Entity;

/// The ticks of runs are even.
pub const TICK_STEP: Tick = 2;

/// For each type, when a system last looked for its additions.
#[derive(Default)]
pub struct Looks(FxHashMap<TypeId, Tick>);

impl Looks {
    pub fn note(&mut self, ty: TypeId, tick: Tick) {
        let last = self.0.entry(ty).or_default();
        *last = tick.max(*last);
    }

    pub(crate) fn get(&self, ty: TypeId) -> Option<Tick> {
        self.0.get(&ty).copied()
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Storage {
    /// For an entity that has just moved from `old` to a table that differs only in its flags.
    pub(super) fn stamp_relabelled(&mut self, entity: Entity, old: TableId) {
        let old = &self.tables[old];
        let (new, row) = self.find(entity).expect("it has just moved");
        let was_active = old.state() == State::Active;
        let is_active = new.state() == State::Active;
        for ty in new.key().types.iter().filter(|ty| ty.tracked) {
            let before = was_active && old.column(ty.id, Sight::Active).is_some();
            let now = is_active && new.column(ty.id, Sight::Active).is_some();
            if let Some(column) = new.column(ty.id, Sight::All).filter(|_| before != now) {
                // SAFETY: this is the entity's cell of a tracked type, and `self` is exclusive.
                unsafe { self.stamp(ty, new.rows(), column, row, now) }
            }
        }
        for ty in self.sparse.held_by(entity).filter(|ty| ty.tracked && was_active != is_active) {
            if let Some((rows, column, row)) = self.cell(entity, ty.id, true, Sight::Active) {
                self.touch_sparse_set(ty.id);
                // SAFETY: as above.
                unsafe { self.stamp(ty, rows, column, row, is_active) }
            }
        }
    }

    /// For a sparse component whose own flag has just changed.
    pub(super) fn stamp_switched(&mut self, entity: Entity, ty: &ComponentType, on: bool) {
        if ty.tracked
            && self.state(entity) == Some(State::Active)
            && let Some((rows, column, row)) = self.cell(entity, ty.id, true, Sight::All)
        {
            // SAFETY: this is the entity's cell of a tracked type, and `self` is exclusive.
            unsafe { self.stamp(ty, rows, column, row, on) }
        }
    }

    /// # Safety
    /// The cell holds a tracked component, and is the caller's alone.
    unsafe fn stamp(
        &self,
        ty: &ComponentType,
        rows: &Rows,
        column: usize,
        row: usize,
        is_active: bool,
    ) {
        // SAFETY: the caller's promise; the added ticks are in the next column.
        let added = unsafe { rows.column(column + 1).at::<Tick>(row).as_mut() };
        if is_active {
            *added = if added.is_multiple_of(TICK_STEP) { self.tick } else { *added + 1 };
            // SAFETY: the caller's promise.
            unsafe { rows.stamp_changed(column, row, self.tick) }
        } else if self.last_looks.get(ty.type_id).is_some_and(|look| *added <= look) {
            // Snapshot bytes may say 0.
            *added = added.saturating_sub(1);
        }
    }
}
