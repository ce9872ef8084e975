//! Working out a value for each match from that of the nearest match above it.
//!
//! The rows are visited in their own order, which reads memory as a plain loop does. A row whose
//! parent has not had its turn climbs to the nearest ancestor that has, and gives the rest theirs.

use std::ptr::NonNull;
use std::sync::{Mutex, PoisonError};

use super::processor::tuned;
use super::selection::{Fetched, Selection, is_match};
use super::{Query, QueryData, QueryFilter};
use crate::component::Component;
use crate::entity::Entity;

/// The links of a hierarchy. With a cycle in them, a climb would never end.
pub(crate) trait Ancestry: Copy {
    /// No entity at or beyond this slot has a parent or a child.
    fn slot_count(self) -> usize;
    fn parent(self, entity: Entity) -> Option<Entity>;
    fn parent_slot(self, entity: Entity) -> Option<usize>;
}

/// What one descent knows of a slot.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// The rest is known only if this is the number of the present descent.
    descent: u64,
    /// The value of the nearest match at or above it.
    nearest: Option<NonNull<u8>>,
}

// SAFETY: the address is used only by the descent that wrote it.
unsafe impl Send for Visit {}

#[derive(Default)]
struct Scratch {
    descents: u64,
    by_slot: Vec<Visit>,
    climbed: Vec<Entity>,
}

/// The buffers of earlier descents, so that one neither allocates nor clears any.
#[derive(Default)]
pub(crate) struct Descents(Mutex<Vec<Scratch>>);

impl Descents {
    fn with<R>(&self, job: impl FnOnce(&mut Vec<Scratch>) -> R) -> R {
        job(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

type Nodes<'w, Own, Whole, F> = Selection<'w, (&'w Own, &'w mut Whole), F>;

struct Descent<'a, 'w, Own: Component, Whole: Component, F: QueryFilter, A> {
    nodes: Nodes<'w, Own, Whole, F>,
    ancestry: A,
    visits: Visits<'a>,
}

/// Who has had a turn in the descent of this number.
struct Visits<'a> {
    descent: u64,
    by_slot: &'a mut [Visit],
}

impl<Own: Component, Whole: Component, F: QueryFilter, Origin>
    Query<'_, (&Own, &mut Whole), F, Origin>
{
    #[inline]
    pub(crate) fn descend(
        &mut self,
        ancestry: impl Ancestry,
        descents: &Descents,
        mut compose: impl FnMut(&Own, Option<&Whole>) -> Whole,
    ) {
        let mut scratch = descents.with(Vec::pop).unwrap_or_default();
        scratch.descents += 1;
        scratch.by_slot.resize(ancestry.slot_count(), Visit::default());
        let nodes = Nodes::<Own, Whole, F>::new(self.selection.context());
        let visits = Visits { descent: scratch.descents, by_slot: &mut scratch.by_slot };
        let descent = Descent { nodes, ancestry, visits };
        // SAFETY: the query is borrowed mutably, and no visit has this descent's number yet.
        unsafe { descent.run(&mut scratch.climbed, &mut compose) };
        descents.with(|spare| spare.push(scratch));
    }
}

impl<'w, Own: Component, Whole: Component, F: QueryFilter, A: Ancestry>
    Descent<'_, 'w, Own, Whole, F, A>
{
    /// # Safety
    /// The caller may borrow every match as the query declares, and no visit has this descent's number.
    #[inline]
    unsafe fn run(
        mut self,
        climbed: &mut Vec<Entity>,
        compose: &mut impl FnMut(&Own, Option<&Whole>) -> Whole,
    ) {
        for &id in self.nodes.tables() {
            let Some(table) = self.nodes.fetch(id) else { continue };
            let mut row = 0;
            loop {
                let ancestry = self.ancestry;
                let visits = self.visits.reborrow();
                let stuck = tuned(
                    // SAFETY: the caller's promise, and the table is the query's.
                    #[inline(always)]
                    || unsafe { sweep(&table, row, ancestry, visits, compose) },
                );
                let Some(stuck) = stuck else { break };
                // SAFETY: the caller's promise.
                unsafe { self.climb(table.entities[stuck], climbed, compose) };
                row = stuck;
            }
        }
    }

    /// Gives each ancestor that has not had its turn that, from the top down.
    ///
    /// # Safety
    /// As [`run`](Self::run).
    #[inline]
    unsafe fn climb(
        &mut self,
        mut entity: Entity,
        climbed: &mut Vec<Entity>,
        compose: &mut impl FnMut(&Own, Option<&Whole>) -> Whole,
    ) {
        let mut above = None;
        while let Some(parent) = self.ancestry.parent(entity) {
            if let Some(known) = self.visits.nearest(parent.index()) {
                above = known;
                break;
            }
            climbed.push(parent);
            entity = parent;
        }
        while let Some(ancestor) = climbed.pop() {
            // SAFETY: the ancestors differ, and none has had its turn. `above` is the value of one
            // that has.
            above = unsafe {
                self.visits.take_turn(ancestor, self.nodes.get(ancestor), above, compose)
            };
        }
    }
}

/// Gives the rows from `start` on their turns, and returns the first whose parent has not had its own.
///
/// # Safety
/// The caller may borrow every match as the query declares, and `visits` has those that it has borrowed.
// Kept apart from the climb, so that all it needs stays in registers.
#[inline(always)]
unsafe fn sweep<'w, Own: Component, Whole: Component, F: QueryFilter>(
    table: &Fetched<'w, (&'w Own, &'w mut Whole), F>,
    start: usize,
    ancestry: impl Ancestry,
    mut visits: Visits<'_>,
    compose: &mut impl FnMut(&Own, Option<&Whole>) -> Whole,
) -> Option<usize> {
    let Fetched { fetch, entities } = *table;
    // So that one test of a slot's bounds serves both.
    assert!(visits.by_slot.len() == ancestry.slot_count());
    for (&entity, row) in entities[start..].iter().zip(start..) {
        // SAFETY: the entity is at the row.
        let is_a_match = unsafe { is_match::<(&Own, &mut Whole), F>(&fetch, entity, row) };
        if !is_a_match || visits.nearest(entity.index()).is_some() {
            continue;
        }
        let above = match ancestry.parent_slot(entity).map(|parent| visits.nearest(parent)) {
            None => None,
            Some(None) => return Some(row),
            Some(Some(known)) => known,
        };
        // SAFETY: the entity matches and has not had its turn. `above` is the value of one that has.
        unsafe {
            let item = <(&Own, &mut Whole)>::item(&fetch.0, entity, row);
            visits.take_turn(entity, Some(item), above, compose);
        }
    }
    None
}

impl Visits<'_> {
    #[inline(always)]
    fn reborrow(&mut self) -> Visits<'_> {
        Visits { descent: self.descent, by_slot: self.by_slot }
    }

    /// `None` until the slot has had its turn.
    #[inline(always)]
    fn nearest(&self, slot: usize) -> Option<Option<NonNull<u8>>> {
        let visit = self.by_slot.get(slot)?;
        if visit.descent == self.descent { Some(visit.nearest) } else { None }
    }

    /// Returns the value of the nearest match at or above `entity`.
    ///
    /// # Safety
    /// `above` is the `Whole` of another entity, whose turn is over.
    #[inline(always)]
    unsafe fn take_turn<Own, Whole>(
        &mut self,
        entity: Entity,
        item: Option<(&Own, &mut Whole)>,
        above: Option<NonNull<u8>>,
        compose: &mut impl FnMut(&Own, Option<&Whole>) -> Whole,
    ) -> Option<NonNull<u8>> {
        let mut nearest = above;
        if let Some((own, whole)) = item {
            // SAFETY: that is a `Whole`, and after its one turn nothing borrows it mutably.
            *whole = compose(own, above.map(|value| unsafe { value.cast().as_ref() }));
            nearest = Some(NonNull::from(whole).cast());
        }
        if let Some(visit) = self.by_slot.get_mut(entity.index()) {
            *visit = Visit { descent: self.descent, nearest };
        }
        nearest
    }
}
