//! Components that live outside the tables.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{ComponentType, Rows, Sight, Tick};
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

    #[inline]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    #[inline]
    pub fn row(&self, entity: Entity, sight: Sight) -> Option<usize> {
        let entry = *self.index.get(entity.index())?;
        let row = if sight == Sight::All { entry & !OFF } else { entry } as usize;
        (row < self.rows.len()).then_some(row)
    }

    /// Points the slot at the row that is about to be pushed.
    #[inline]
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
    #[inline]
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

    #[inline]
    pub(super) fn push_zeroed(&mut self, entity: Entity, tick: Tick) {
        debug_assert!(self.row(entity, Sight::All).is_none());
        self.rows.reserve(1);
        self.link(entity);
        self.rows.extend_zeroed(&[entity], tick);
    }

    /// Mends the index for the removal of the entity's row, which the caller must then remove.
    #[inline]
    pub(super) fn unlink(&mut self, entity: Entity) -> Option<usize> {
        let row = self.row(entity, Sight::All)?;
        let moved = &mut self.index[self.rows.entities().last()?.index()];
        *moved = *moved & OFF | row as u32;
        self.index[entity.index()] = ABSENT;
        Some(row)
    }

    #[inline]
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
    pub(super) sets: Vec<SparseSet>,
    /// The set of each component, by its id; out of range where there is none.
    directory: Vec<u32>,
}

impl SparseSets {
    #[inline]
    fn position(&self, id: usize) -> usize {
        self.directory.get(id).map_or(usize::MAX, |&position| position as usize)
    }

    #[inline]
    pub(super) fn get(&self, id: usize) -> Option<&SparseSet> {
        self.sets.get(self.position(id))
    }

    #[inline]
    pub(super) fn get_or_create(&mut self, ty: &'static ComponentType) -> &mut SparseSet {
        let position = self.position(ty.id);
        if position < self.sets.len() { &mut self.sets[position] } else { self.create(ty) }
    }

    #[cold]
    fn create(&mut self, ty: &'static ComponentType) -> &mut SparseSet {
        self.directory.resize(self.directory.len().max(ty.id + 1), ABSENT);
        self.directory[ty.id] = self.sets.len() as u32;
        self.sets.push_mut(SparseSet::new(ty))
    }

    #[inline]
    pub(super) fn holds(&self, entity: Entity, ty: &ComponentType, sight: Sight) -> bool {
        self.get(ty.id).is_some_and(|set| set.row(entity, sight).is_some())
    }

    pub(super) fn held_by(&self, entity: Entity) -> impl Iterator<Item = &'static ComponentType> {
        self.sets.iter().filter(move |set| set.row(entity, Sight::All).is_some()).map(|set| set.ty)
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.sets.truncate(source.sets.len());
        self.sets.extend(source.sets[self.sets.len()..].iter().map(|set| SparseSet::new(set.ty)));
        for (set, source) in self.sets.iter_mut().zip(&source.sets) {
            set.rows.copy_from(&source.rows);
            set.index.clone_from(&source.index);
            set.ty = source.ty;
        }
        self.directory.clone_from(&source.directory);
    }
}
