//! Components that live outside the tables.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::stamp::{Copied, Stamped};
use super::{Attachment, ComponentType, Rows, Sight, Tick, grown_to, is_thin, name_bucket};
use crate::component::{Component, Role};
use crate::entity::Entity;
use crate::unwind::FirstPanic;

/// Marks an entry whose component is switched off.
const OFF: u32 = 1 << 31;
const ABSENT: u32 = u32::MAX;
/// The index grows by this many slots at a time.
const INDEX_STEP: usize = 64;

/// The row of each slot in a set, or `ABSENT`.
#[derive(Clone, Copy)]
pub struct SparseIndex<'s>(pub &'s [u32]);

impl SparseIndex<'_> {
    #[inline]
    pub fn row(self, entity: Entity, sight: Sight) -> Option<usize> {
        let entry = *self.0.get(entity.index())?;
        let end = if matches!(sight, Sight::All) { ABSENT } else { OFF };
        if entry < end { Some((entry & !OFF) as usize) } else { None }
    }
}

/// The values of one type. It goes by slot alone, so callers pass only live entities.
pub struct SparseSet {
    pub(super) ty: &'static ComponentType,
    group: usize,
    pub(super) rows: Rows,
    /// Soundness rests on every entry but `ABSENT` naming a row.
    index: Vec<u32>,
}

impl SparseSet {
    fn new(ty: &'static ComponentType) -> Self {
        Self { ty, group: group_of(ty.name), rows: Rows::new(&[ty]), index: Vec::new() }
    }

    #[inline]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    #[inline]
    pub fn row(&self, entity: Entity, sight: Sight) -> Option<usize> {
        self.index().row(entity, sight)
    }

    #[inline]
    pub fn index(&self) -> SparseIndex<'_> {
        SparseIndex(&self.index)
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
        check!(self.row(entity, Sight::All).is_none());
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

    fn clone_value(&mut self, original: Entity, copy: Entity, tick: Tick) {
        if let Some(row) = self.row(original, Sight::All)
            && !matches!(self.ty.role, Role::Identity)
        {
            self.reserve(1, copy.index() + 1);
            self.rows.push_clone(row, copy, tick);
            self.index[copy.index()] =
                self.index[original.index()] & OFF | (self.rows.len() as u32 - 1);
        }
    }

    /// Has `remove`, which must not unwind, remove the entity's row, and mends the index.
    #[inline]
    fn unlink<R>(
        &mut self,
        entity: Entity,
        remove: impl FnOnce(&mut Rows, usize) -> R,
    ) -> Option<R> {
        let row = self.row(entity, Sight::All)?;
        let index = &mut self.index[..];
        let moved = self.rows.entities().last()?.index();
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

    fn shrink_to_fit(&mut self) {
        let slots = self.rows.entities().iter().map(|entity| entity.index() + 1).max();
        self.index.truncate(slots.unwrap_or(0));
        self.index.shrink_to_fit();
        self.rows.shrink_to_fit();
    }

    fn clear(&mut self) {
        if is_thin(self.rows.len(), self.index.len()) {
            self.rows.entities().iter().for_each(|holder| self.index[holder.index()] = ABSENT);
        } else {
            self.index.clear();
        }
        self.rows.clear();
    }

    /// The holders whose own flag is off.
    pub(super) fn switched_off(&self) -> impl Iterator<Item = Entity> {
        let holders = self.rows.entities().iter().copied();
        holders.filter(|&holder| self.row(holder, Sight::Active).is_none())
    }

    pub(super) fn switch(&mut self, entity: Entity, on: bool) {
        if let Some(row) = self.row(entity, Sight::All) {
            self.index[entity.index()] = if on { row as u32 } else { row as u32 | OFF };
        }
    }
}

impl Copied for SparseSet {
    fn is_steady(&self) -> bool {
        self.ty.is_steady()
    }

    fn copy_from(&mut self, source: &Self) {
        self.clear();
        self.rows.copy_from(&source.rows);
        if !is_thin(source.rows.len(), source.index.len()) {
            return self.index.clone_from(&source.index);
        }
        self.index.resize(source.index.len(), ABSENT);
        for holder in source.rows.entities() {
            self.index[holder.index()] = source.index[holder.index()];
        }
    }
}

/// A bit for each group of sets.
type Groups = u16;

/// Names spread the sets over the groups alike in every process.
const fn group_of(name: &str) -> usize {
    name_bucket(name) % Groups::BITS as usize
}

#[derive(Default)]
pub(super) struct SparseSets {
    /// By the component's id.
    sets: Vec<Option<Stamped<SparseSet>>>,
    /// The ids that have a set, by group.
    ids: [Vec<usize>; Groups::BITS as usize],
    /// For each slot, the groups that its entity has ever been in, so that a despawn asks no others.
    joined: Vec<Groups>,
}

impl SparseSets {
    #[inline]
    pub(super) fn may_hold(&self, entity: Entity) -> bool {
        self.groups_of(entity).next().is_some()
    }

    #[inline]
    fn groups_of(&self, entity: Entity) -> impl Iterator<Item = usize> + use<> {
        let mut left = self.joined.get(entity.index()).copied().unwrap_or(0);
        std::iter::from_fn(move || {
            let group = left.checked_ilog2()?;
            left ^= 1 << group;
            Some(group as usize)
        })
    }

    /// This never unwinds: a slot takes less room here than it already does in `Slots`.
    #[inline]
    fn join(&mut self, entity: Entity, group: usize) {
        if entity.index() >= self.joined.len() {
            self.joined.resize((entity.index() + 1).next_multiple_of(INDEX_STEP), 0);
        }
        self.joined[entity.index()] |= 1 << group;
    }

    /// The set of `ty`, to which the caller may add `entities`.
    #[inline]
    pub(super) fn admitting(
        &mut self,
        ty: &'static ComponentType,
        entities: &[Entity],
    ) -> &mut SparseSet {
        let group = self.get_or_create(ty).group;
        entities.iter().for_each(|&entity| self.join(entity, group));
        self.get_or_create(ty)
    }

    pub(super) fn clone_all(&mut self, original: Entity, copy: Entity, tick: Tick) {
        for group in self.groups_of(original) {
            self.join(copy, group);
            for &id in &self.ids[group] {
                self.sets[id].iter_mut().for_each(|set| set.clone_value(original, copy, tick));
            }
        }
    }

    pub(super) fn discard_all(&mut self, entity: Entity, panic: &mut FirstPanic) {
        for group in self.groups_of(entity) {
            for &id in &self.ids[group] {
                // Only a set that holds it is borrowed mutably, and so counts as changed.
                if let Some(set) = &mut self.sets[id]
                    && set.row(entity, Sight::All).is_some()
                {
                    set.remove(entity, panic);
                }
            }
        }
        if let Some(groups) = self.joined.get_mut(entity.index()) {
            *groups = 0;
        }
    }

    #[inline]
    pub(super) fn get(&self, id: usize) -> Option<&SparseSet> {
        self.sets.get(id)?.as_deref()
    }

    #[inline]
    pub(super) fn stamped(&self, id: usize) -> Option<&Stamped<SparseSet>> {
        self.sets.get(id)?.as_ref()
    }

    pub(super) fn get_mut(&mut self, id: usize) -> Option<&mut SparseSet> {
        self.sets.get_mut(id)?.as_deref_mut()
    }

    #[inline]
    pub(super) fn get_or_create(&mut self, ty: &'static ComponentType) -> &mut SparseSet {
        self.find_or_create(ty.id, || ty)
    }

    /// The set of `T`, to which the caller may add `entity`.
    #[inline(always)]
    pub(super) fn of<T: Component>(&mut self, entity: Entity) -> &mut SparseSet {
        self.join(entity, const { group_of(T::DESCRIPTOR.name) });
        self.find_or_create(ComponentType::id_of::<T>(), ComponentType::of::<T>)
    }

    #[inline(always)]
    fn find_or_create(
        &mut self,
        id: usize,
        ty: impl FnOnce() -> &'static ComponentType,
    ) -> &mut Stamped<SparseSet> {
        if self.get(id).is_none() {
            return self.create(ty);
        }
        self.sets[id].as_mut().expect("it was just found")
    }

    #[cold]
    fn create(&mut self, ty: impl FnOnce() -> &'static ComponentType) -> &mut Stamped<SparseSet> {
        let ty = ty();
        self.ids[group_of(ty.name)].push(ty.id);
        grown_to(&mut self.sets, ty.id).insert(Stamped::new(SparseSet::new(ty)))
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

    pub(super) fn iter(&self) -> impl Iterator<Item = &Stamped<SparseSet>> {
        self.ids.iter().flatten().filter_map(|&id| self.stamped(id))
    }

    pub(super) fn all_rows(&self) -> impl Iterator<Item = (Attachment, &Rows)> {
        self.iter().map(|set| (set.ty.into(), &set.rows))
    }

    pub(super) fn held_by(&self, entity: Entity) -> impl Iterator<Item = &'static ComponentType> {
        let ids = self.groups_of(entity).flat_map(|group| &self.ids[group]);
        let sets = ids.filter_map(|&id| self.get(id));
        sets.filter(move |set| set.row(entity, Sight::All).is_some()).map(|set| set.ty)
    }

    fn for_each_mut(&mut self, mut visit: impl FnMut(&mut Stamped<SparseSet>)) {
        self.ids.iter().flatten().for_each(|&id| self.sets[id].iter_mut().for_each(&mut visit));
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.for_each_mut(|set| set.shrink_to_fit());
        while self.joined.pop_if(|groups| *groups == 0).is_some() {}
        self.joined.shrink_to_fit();
    }

    pub(super) fn clear(&mut self, panic: &mut FirstPanic) {
        self.for_each_mut(|set| {
            if !set.rows.is_empty() {
                panic.catch(|| set.clear());
            }
        });
    }

    fn like(&mut self, other: &SparseSet) -> &mut Stamped<SparseSet> {
        self.find_or_create(other.ty.id, || other.ty)
    }

    /// Whether its set of that type is sure to equal `other`.
    fn has_one_like(&self, other: &Stamped<SparseSet>) -> bool {
        match self.stamped(other.ty.id) {
            Some(own) if !own.rows.is_empty() => own.matches(other),
            _ => other.rows.is_empty(),
        }
    }

    /// Becomes a copy of `source`.
    pub(super) fn catch_up(&mut self, source: &Self) {
        self.for_each_mut(|set| {
            if source.get(set.ty.id).is_none() {
                set.clear();
            }
        });
        for set in source.iter() {
            self.like(set).catch_up(set);
        }
        self.joined.clone_from(&source.joined);
    }

    /// For sets that are clear: copies those of `wanted` that `present` lacks, and lists the types
    /// in which the two differ.
    pub(super) fn stage(
        &mut self,
        wanted: &Self,
        present: &Self,
        differing: &mut Vec<&'static ComponentType>,
    ) {
        for set in wanted.iter().filter(|set| !present.has_one_like(set)) {
            self.like(set).catch_up(set);
            differing.push(set.ty);
        }
        let unwanted = present.iter().filter(|set| wanted.get(set.ty.id).is_none());
        differing.extend(unwanted.map(|set| set.ty));
        self.joined.clone_from(&wanted.joined);
    }

    /// Exchanges the sets of the `differing` types for those that are `staged`.
    pub(super) fn exchange(&mut self, staged: &mut Self, differing: &[&'static ComponentType]) {
        for &ty in differing {
            mem::swap(self.find_or_create(ty.id, || ty), staged.find_or_create(ty.id, || ty));
        }
        mem::swap(&mut self.joined, &mut staged.joined);
    }
}
