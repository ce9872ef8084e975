//! Components that live outside the tables.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Attachment, ComponentType, Rows, Sight, Tick, grown_to};
use crate::component::Component;
use crate::entity::Entity;
use crate::unwind::FirstPanic;

/// Marks an entry whose component is switched off, which puts it out of range.
const OFF: u32 = 1 << 31;
const ABSENT: u32 = u32::MAX;
/// The index grows by this many slots at a time.
const INDEX_STEP: usize = 64;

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

    /// Makes the room that [`push`](Self::push) needs. This never unwinds.
    #[inline]
    pub(super) fn make_room(&mut self, entity: Entity) {
        if self.rows.spare_room() == 0 || entity.index() >= self.index.len() {
            self.grow_or_abort(entity);
        }
    }

    /// Room is made half way through a bundle, while other rows are not yet filled. So a column
    /// that outgrows a 32-bit address space is as fatal here as one that outgrows memory.
    #[cold]
    fn grow_or_abort(&mut self, entity: Entity) {
        if catch_unwind(AssertUnwindSafe(|| self.reserve(1, entity.index() + 1))).is_err() {
            std::process::abort();
        }
    }

    #[inline]
    fn reserve(&mut self, rows: usize, slots: usize) {
        self.rows.reserve(rows);
        if slots > self.index.len() {
            self.index.resize(slots.next_multiple_of(INDEX_STEP), ABSENT);
        }
    }

    /// Adds a row for an entity that has none.
    ///
    /// # Safety
    /// There is room for the entity. The rest is as in [`Rows::push`].
    #[inline]
    pub(super) unsafe fn push(&mut self, entity: Entity) {
        let entry = &mut self.index[entity.index()];
        // SAFETY: the caller's promise.
        *entry = unsafe { self.rows.push(entity) } as u32;
    }

    #[inline]
    pub(super) fn push_zeroed(&mut self, entity: Entity, tick: Tick) {
        debug_assert!(self.row(entity, Sight::All).is_none());
        self.reserve(1, entity.index() + 1);
        self.index[entity.index()] = self.rows.len() as u32;
        self.rows.extend_zeroed(&[entity], tick);
    }

    /// As `push_zeroed` for each, passing over an entity that has a row or comes twice.
    pub(super) fn extend_zeroed(&mut self, entities: &mut Vec<Entity>, tick: Tick) {
        let slots = entities.iter().map(|entity| entity.index() + 1).max().unwrap_or(0);
        self.reserve(entities.len(), slots);
        let mut next_row = self.rows.len() as u32;
        entities.retain(|entity| {
            let is_new = self.index[entity.index()] == ABSENT;
            if is_new {
                self.index[entity.index()] = next_row;
                next_row += 1;
            }
            is_new
        });
        self.rows.extend_zeroed(entities, tick);
    }

    /// Has `remove`, which must not unwind, remove the entity's row, and mends the index.
    #[inline]
    fn unlink<R>(
        &mut self,
        entity: Entity,
        remove: impl FnOnce(&mut Rows, usize) -> R,
    ) -> Option<R> {
        let row = self.row(entity, Sight::All)?;
        let (index, moved) = (&mut self.index[..], self.rows.entities().last()?.index());
        let removed = remove(&mut self.rows, row);
        index[moved] = index[moved] & OFF | row as u32;
        index[entity.index()] = ABSENT;
        Some(removed)
    }

    #[inline]
    pub(super) fn remove(&mut self, entity: Entity, panic: &mut FirstPanic) {
        self.unlink(entity, |rows, row| panic.catch(|| rows.remove(row)));
    }

    pub(super) fn swap(&mut self, first: usize, second: usize) {
        self.rows.swap(first, second);
        for row in [first, second] {
            let entry = &mut self.index[self.rows.entities()[row].index()];
            *entry = *entry & OFF | row as u32;
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        let slots = self.rows.entities().iter().map(|entity| entity.index() + 1).max();
        self.index.truncate(slots.unwrap_or(0));
        self.index.shrink_to_fit();
        self.rows.shrink_to_fit();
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
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    #[inline]
    pub(super) fn get(&self, id: usize) -> Option<&SparseSet> {
        self.sets.get(id)?.as_ref()
    }

    #[inline]
    pub(super) fn get_or_create(&mut self, ty: &'static ComponentType) -> &mut SparseSet {
        self.find_or_create(ty.id, || ty)
    }

    #[inline(always)]
    pub(super) fn of<T: Component>(&mut self) -> &mut SparseSet {
        self.find_or_create(ComponentType::id_of::<T>(), ComponentType::of::<T>)
    }

    #[inline(always)]
    fn find_or_create(
        &mut self,
        id: usize,
        ty: impl FnOnce() -> &'static ComponentType,
    ) -> &mut SparseSet {
        if self.get(id).is_none() {
            return self.create(ty);
        }
        self.sets[id].as_mut().expect("it was just found")
    }

    #[cold]
    fn create(&mut self, ty: impl FnOnce() -> &'static ComponentType) -> &mut SparseSet {
        let ty = ty();
        self.ids.push(ty.id);
        grown_to(&mut self.sets, ty.id).insert(SparseSet::new(ty))
    }

    #[inline]
    pub(super) fn take<T: Component>(&mut self, entity: Entity) -> Option<T> {
        let set = self.sets.get_mut(ComponentType::id_of::<T>())?.as_mut()?;
        // SAFETY: the set is that of `T`.
        set.unlink(entity, |rows, row| unsafe { rows.take(row) })
    }

    #[inline]
    pub(super) fn holds(&self, entity: Entity, id: usize) -> bool {
        self.get(id).is_some_and(|set| set.row(entity, Sight::All).is_some())
    }

    fn iter(&self) -> impl Iterator<Item = &SparseSet> {
        self.ids.iter().filter_map(|&id| self.get(id))
    }

    pub(super) fn all_rows(&self) -> impl Iterator<Item = (Attachment, &Rows)> {
        self.iter().map(|set| (set.ty.into(), &set.rows))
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
