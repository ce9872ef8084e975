//! The iterators of a query.

use std::iter::FusedIterator;
use std::slice;

use super::selection::{Cursor, Selection};
use super::{QueryData, QueryFilter};
use crate::opaque::debug_by_name;
use crate::storage::TableId;

/// The items of a [`Query`](crate::Query), entity by entity.
#[must_use = "iterators are lazy"]
pub struct QueryIter<'w, D: QueryData, F: QueryFilter = ()>(Cursor<'w, D, F>);

impl<'w, D: QueryData, F: QueryFilter> QueryIter<'w, D, F> {
    /// # Safety
    /// The caller may borrow every matching row as `D` declares, for `'w`.
    #[inline]
    pub(super) unsafe fn new(selection: Selection<'w, D, F>) -> Self {
        Self(selection.cursor())
    }
}

impl<'w, D: QueryData, F: QueryFilter> Iterator for QueryIter<'w, D, F> {
    type Item = D::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the promise made to `new`, and the cursor yields each row once.
        Some(unsafe { self.0.next()?.item() })
    }

    #[inline]
    fn fold<B, Step: FnMut(B, Self::Item) -> B>(self, start: B, mut step: Step) -> B {
        // SAFETY: as in `next`.
        self.0.fold(start, |total, row| step(total, unsafe { row.item() }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<D: QueryData, F: QueryFilter> FusedIterator for QueryIter<'_, D, F> {}

/// The items of a [`Query`](crate::Query) as slices, table by table.
#[must_use = "iterators are lazy"]
pub struct Chunks<'w, D: QueryData, F: QueryFilter = ()> {
    selection: Selection<'w, D, F>,
    tables: slice::Iter<'w, TableId>,
}

impl<'w, D: QueryData, F: QueryFilter> Chunks<'w, D, F> {
    /// # Safety
    /// As [`QueryIter::new`].
    #[inline]
    pub(super) unsafe fn new(selection: Selection<'w, D, F>) -> Self {
        const { assert!(!Selection::<D, F>::TESTS_ROWS) };
        Self { selection, tables: selection.tables().iter() }
    }
}

impl<'w, D: QueryData, F: QueryFilter> Iterator for Chunks<'w, D, F> {
    type Item = D::Chunk<'w>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let mut tables = self.tables.by_ref().copied().filter_map(self.selection.fetcher());
        let table = tables.find(|table| !table.entities.is_empty())?;
        // SAFETY: `new` checked that every row matches, and each table comes once.
        Some(unsafe { D::chunk(table.fetch.0, table.entities) })
    }
}

impl<D: QueryData, F: QueryFilter> FusedIterator for Chunks<'_, D, F> {}

debug_by_name!(QueryIter<'w, D: QueryData, F: QueryFilter>);
debug_by_name!(Chunks<'w, D: QueryData, F: QueryFilter>);
