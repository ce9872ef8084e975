//! Going through the holders of a sparse component.

use std::borrow::Cow;

use crate::entity::Entity;
use crate::storage::{Sight, SparseSet};

/// Sorting an entity into a set's order costs about as much as testing so many holders.
pub(super) const SORTING_COST: usize = 8;

/// The sets of the sparse components that every match must have. One that has never had a holder
/// is `None`.
#[derive(Clone, Copy)]
pub struct Sets<'w> {
    /// That of the one which the query names first. It gives the order.
    pub(super) first: Option<&'w SparseSet>,
    pub(super) rarest: Option<&'w SparseSet>,
}

impl<'w> Sets<'w> {
    #[inline]
    pub(super) fn only(set: Option<&'w SparseSet>) -> Self {
        Self { first: set, rarest: set }
    }

    #[inline]
    pub(super) fn then(self, later: Self) -> Self {
        let size = |set: &Option<&SparseSet>| set.map_or(0, |set| set.rows().len());
        Self { first: self.first, rarest: std::cmp::min_by_key(self.rarest, later.rarest, size) }
    }
}

/// Distinct holders of one sparse component, in the order of its set.
pub(super) struct Holders<'w> {
    entities: Cow<'w, [Entity]>,
    next: usize,
}

impl<'w> Holders<'w> {
    pub(super) const NONE: Self = Self { entities: Cow::Borrowed(&[]), next: 0 };

    #[inline]
    pub(super) fn all(set: &'w SparseSet) -> Self {
        Self { entities: set.rows().entities().into(), next: 0 }
    }

    /// Those that are in `lists`, which share no entity.
    pub(super) fn among(set: &'w SparseSet, lists: impl Iterator<Item = &'w [Entity]>) -> Self {
        let row = |&entity: &Entity| set.row(entity, Sight::All);
        let mut entities =
            Vec::from_iter(lists.flatten().copied().filter(|held| row(held).is_some()));
        entities.sort_unstable_by_key(row);
        Self { entities: entities.into(), next: 0 }
    }

    /// Those that are left.
    #[inline]
    pub(super) fn as_slice(&self) -> &[Entity] {
        &self.entities[self.next..]
    }
}

impl Iterator for Holders<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        let entity = *self.entities.get(self.next)?;
        self.next += 1;
        Some(entity)
    }
}
