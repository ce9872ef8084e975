//! Components that live outside the tables.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{ComponentType, Rows, Sight, Tick, grown_to};
use crate::entity::Entity;
use crate::unwind::FirstPanic;

/// Marks an entry whose component is switched off, which puts it out of range.
const OFF: u32 = 1 << 31;
const ABSENT: u32 = u32::MAX;

/// The values of one type. It goes by slot alone, so callers pass only live entities.
pub struct SparseSet {
    ty: &'static ComponentType,
    pub(super) rows: Rows,
    /// The row of each slot; out of range where there is none.
    index: Vec<u32>,
}

impl SparseSet {
    fn new(ty: &'static ComponentType) -> Self {
        Self { ty, rows: Rows::new(&[ty]), index: Vec::new() }
    }

    #[inline(always)]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    #[inline(always)]
    pub fn row(&self, entity: Entity, sight: Sight) -> Option<usize> {
        let entry = *self.index.get(entity.index())?;
        let row = if sight == Sight::All { entry & !OFF } else { entry } as usize;
        (row < self.rows.len()).then_some(row)
    }

    /// Points the slot at the row that is about to be pushed.
    #[inline(always)]
    fn link(&mut self, entity: Entity) {
        if entity.index() >= self.index.len() {
            self.index.resize(entity.index() + 1, ABSENT);
        }
        self.index[entity.index()] = self.rows.len() as u32;
    }

    /// Adds a row for an entity that has none, and returns it. This never unwinds.
    ///
    /// # Safety
    /// As [`Rows::push`].
    #[inline(always)]
    pub(super) unsafe fn push(&mut self, entity: Entity) -> usize {
        if self.rows.spare_room() == 0 {
            self.grow_or_abort();
        }
        self.link(entity);
        // SAFETY: the caller's promise.
        unsafe { self.rows.push(entity) }
    }

    /// A push comes half way through a bundle, while other rows are not yet filled. So a column
    /// that outgrows a 32-bit address space is as fatal here as one that outgrows memory.
    #[cold]
    fn grow_or_abort(&mut self) {
        if catch_unwind(AssertUnwindSafe(|| self.rows.reserve(1))).is_err() {
            std::process::abort();
        }
    }

    #[inline(always)]
    pub(super) fn push_zeroed(&mut self, entity: Entity, tick: Tick) {
        debug_assert!(self.row(entity, Sight::All).is_none());
        self.rows.reserve(1);
        self.link(entity);
        self.rows.extend_zeroed(&[entity], tick);
    }

    /// As `push_zeroed` for each, passing over an entity that has a row or comes twice.
    pub(super) fn extend_zeroed(&mut self, mut entities: Vec<Entity>, tick: Tick) {
        self.rows.reserve(entities.len());
        let slots = entities.iter().map(|entity| entity.index() + 1).max().unwrap_or(0);
        self.index.resize(self.index.len().max(slots), ABSENT);
        let mut next_row = self.rows.len() as u32;
        entities.retain(|entity| {
            let is_new = self.index[entity.index()] == ABSENT;
            if is_new {
                self.index[entity.index()] = next_row;
                next_row += 1;
            }
            is_new
        });
        self.rows.extend_zeroed(&entities, tick);
    }

    /// Mends the index for the removal of the entity's row, which the caller must then remove.
    #[inline(always)]
    pub(super) fn unlink(&mut self, entity: Entity) -> Option<usize> {
        let row = self.row(entity, Sight::All)?;
        let moved = &mut self.index[self.rows.entities().last()?.index()];
        *moved = *moved & OFF | row as u32;
        self.index[entity.index()] = ABSENT;
        Some(row)
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, entity: Entity, panic: &mut FirstPanic) {
        if let Some(row) = self.unlink(entity) {
            panic.catch(|| self.rows.remove(row));
        }
    }

    pub(super) fn switch(&mut self, entity: Entity, on: bool) {
        if let Some(row) = self.row(entity, Sight::All) {
            self.index[entity.index()] = if on { row as u32 } else { row as u32 | OFF };
        }
    }
}

#[derive(Default)]
pub(super) struct SparseSets {
    /// By the component's id.
    sets: Vec<Option<SparseSet>>,
    /// The ids that have a set.
    ids: Vec<usize>,
}

impl SparseSets {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    #[inline(always)]
    pub(super) fn get(&self, id: usize) -> Option<&SparseSet> {
        self.sets.get(id)?.as_ref()
    }

    #[inline(always)]
    pub(super) fn get_or_create(&mut self, ty: &'static ComponentType) -> &mut SparseSet {
        let id = ty.id;
        if self.get(id).is_none() {
            return self.create(ty);
        }
        self.sets[id].as_mut().expect("it was just found")
    }

    #[cold]
    fn create(&mut self, ty: &'static ComponentType) -> &mut SparseSet {
        self.ids.push(ty.id);
        grown_to(&mut self.sets, ty.id).insert(SparseSet::new(ty))
    }

    #[inline(always)]
    pub(super) fn holds(&self, entity: Entity, id: usize) -> bool {
        self.get(id).is_some_and(|set| set.row(entity, Sight::All).is_some())
    }

    fn iter(&self) -> impl Iterator<Item = &SparseSet> {
        self.ids.iter().filter_map(|&id| self.get(id))
    }

    pub(super) fn held_by(&self, entity: Entity) -> impl Iterator<Item = &'static ComponentType> {
        self.iter().filter(move |set| set.row(entity, Sight::All).is_some()).map(|set| set.ty)
    }

    #[inline]
    pub(super) fn for_each_mut(&mut self, mut visit: impl FnMut(&mut SparseSet)) {
        self.ids.iter().for_each(|&id| self.sets[id].iter_mut().for_each(&mut visit));
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.for_each_mut(|set| {
            set.index.clear();
            set.rows.clear();
        });
        for source in source.iter() {
            let set = self.get_or_create(source.ty);
            set.rows.copy_from(&source.rows);
            set.index.clone_from(&source.index);
        }
    }
}
