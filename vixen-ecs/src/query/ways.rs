//! Going through a query in other ways than row by row: by a list, by a key, and in pairs.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::iter::FusedIterator;
use std::ops::Range;

use super::selection::{Fetched, Selection};
use super::{Query, QueryData, QueryFilter, ReadOnly};
use crate::entity::Entity;
use crate::storage::TableId;

impl<'w, D: QueryData, F: QueryFilter, Origin> Query<'w, D, F, Origin> {
    /// The read-only terms of those of `entities` that match, in their order.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Mass(u32);
    /// let mut world = World::new();
    /// let cargo = [world.spawn(Mass(3)), world.spawn(()), world.spawn(Mass(4))];
    /// assert_eq!(world.query::<&Mass>().iter_many(cargo).map(|mass| mass.0).sum::<u32>(), 7);
    /// ```
    #[inline]
    pub fn iter_many<Entities: IntoIterator<Item: Borrow<Entity>>>(
        &self,
        entities: Entities,
    ) -> impl Iterator<Item = D::Item<'w>> + use<'w, D, F, Origin, Entities>
    where
        D: ReadOnly,
    {
        const { assert!(!D::WRITES) };
        let selection = self.selection;
        // SAFETY: the items only read, and this query may read for `'w`.
        entities.into_iter().filter_map(move |entity| unsafe { selection.get(*entity.borrow()) })
    }

    /// Iterates over any terms, by rising key. Entities with equal keys keep the query's order,
    /// and those whose key is a NaN come last.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Depth(f32);
    /// let mut world = World::new();
    /// world.spawn_batch([2.0, 0.5, 1.0].map(Depth));
    /// let mut depths = world.query::<&Depth>();
    /// assert!(depths.sorted_by_key(|depth| depth.0).map(|depth| depth.0).eq([0.5, 1.0, 2.0]));
    /// ```
    pub fn sorted_by_key<'q, Key: PartialOrd, KeyOf: FnMut(&D::Item<'q>) -> Key>(
        &'q mut self,
        mut key_of: KeyOf,
    ) -> impl DoubleEndedIterator<Item = D::Item<'q>>
    + ExactSizeIterator
    + FusedIterator
    + use<'q, D, F, Origin, Key, KeyOf> {
        let items = self.iter_mut();
        let mut keyed = Vec::with_capacity(items.size_hint().0);
        items.for_each(|item| keyed.push((key_of(&item), item)));
        let is_nan = |key: &Key| key.partial_cmp(key).is_none();
        let nans = Vec::from_iter(keyed.extract_if(.., |(key, _)| is_nan(key)));
        keyed.sort_by(|(one, _), (other, _)| one.partial_cmp(other).unwrap_or(Ordering::Equal));
        keyed.extend(nans);
        keyed.into_iter().map(|(_, item)| item)
    }

    /// Calls `visit` once for each two entities, with the earlier one first.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Games(u32);
    /// let mut world = World::new();
    /// world.spawn_zeroed::<Games>(4);
    /// world.query_mut::<&mut Games>().for_each_pair(|home, away| {
    ///     home.0 += 1;
    ///     away.0 += 1;
    /// });
    /// assert!(world.query::<&Games>().iter().all(|games| games.0 == 3));
    /// ```
    #[inline]
    pub fn for_each_pair(&mut self, mut visit: impl for<'p> FnMut(D::Item<'p>, D::Item<'p>)) {
        let spans = Span::all_of(self.selection);
        for (index, span) in spans.iter().enumerate() {
            for row in span.rows.clone() {
                let mut pair_with = |later: &Span<'w, D, F>, rows: Range<usize>| {
                    for later_row in rows {
                        // SAFETY: these are two different matches, and the query is borrowed
                        // mutably. `visit` takes any lifetime, so it cannot keep an item.
                        unsafe { visit(span.item(row), later.item(later_row)) }
                    }
                };
                pair_with(span, row + 1..span.rows.end);
                for later in &spans[index + 1..] {
                    pair_with(later, later.rows.clone());
                }
            }
        }
    }
}

/// Rows that match, and follow one another both in a table and in the query's order.
struct Span<'w, D: QueryData, F: QueryFilter> {
    id: TableId,
    table: Fetched<'w, D, F>,
    rows: Range<usize>,
}

impl<'w, D: QueryData, F: QueryFilter> Span<'w, D, F> {
    /// They are found before any is written, which could change what `Changed` passes.
    fn all_of(selection: Selection<'w, D, F>) -> Vec<Self> {
        let mut spans = Vec::<Self>::new();
        for entity in selection.entities() {
            let at = selection.locate_or_vacant(entity).expect("it matches");
            let row = at.row as usize;
            match spans.last_mut() {
                Some(last) if last.id == at.table && last.rows.end == row => last.rows.end += 1,
                _ => {
                    let table = selection.fetch(at.table).expect("it matches");
                    spans.push(Self { id: at.table, table, rows: row..row + 1 });
                }
            }
        }
        spans
    }

    /// # Safety
    /// `row` is one of its rows, which the caller may borrow as `D` declares while the item lives.
    #[inline(always)]
    unsafe fn item(&self, row: usize) -> D::Item<'w> {
        // SAFETY: the caller's promise, and the entity is read from its row.
        unsafe { D::item(&self.table.fetch.0, *self.table.entities.get_unchecked(row), row) }
    }
}
