//! The iterators of a query.

use std::iter::FusedIterator;
use std::mem::{self, MaybeUninit};
use std::slice;

use super::each::{Pass, fold_holders};
use super::holders::Holders;
use super::selection::{Fetch, Fetched, Selection, is_match};
use super::{QueryData, QueryFilter};
use crate::entity::Entity;
use crate::opaque::debug_by_name;
use crate::storage::TableId;

/// The items of a [`Query`](crate::Query), entity by entity.
// It goes through the holders of a sparse component, or else table by table.
#[must_use = "iterators are lazy"]
pub struct QueryIter<'w, D: QueryData, F: QueryFilter = ()> {
    selection: Selection<'w, D, F>,
    holders: Holders<'w>,
    tables: &'w [TableId],
    next_table: usize,
    /// Set whenever `entities` is not empty. An `Option` would be tested on each row.
    fetch: MaybeUninit<Fetch<'w, D, F>>,
    /// Those of the current table.
    entities: &'w [Entity],
    row: usize,
}

// All of this is always inlined, so that a `for` loop keeps the iterator in registers. In a debug
// build that would only give the compiler more to do after each edit.
impl<'w, D: QueryData, F: QueryFilter> QueryIter<'w, D, F> {
    /// # Safety
    /// The caller may borrow every admitted row, recent or not, as `D` declares, for `'w`.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn new(selection: Selection<'w, D, F>) -> Self {
        let holders = selection.holders();
        let tables = if holders.is_some() { &[] } else { selection.tables() };
        let holders = holders.unwrap_or(Holders::NONE);
        Self {
            selection,
            holders,
            tables,
            next_table: 0,
            fetch: MaybeUninit::uninit(),
            entities: &[],
            row: 0,
        }
    }

    /// Goes to the start of the next table that has rows, if there is one.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn advance(&mut self) -> Option<()> {
        let all = self.selection.context().storage.tables();
        let id = loop {
            let &id = self.tables.get(self.next_table)?;
            self.next_table += 1;
            if !all[id].rows().is_empty() && !self.selection.is_stale(id) {
                break id;
            }
        };
        let Fetched { fetch, entities } = self.selection.fetch(id)?;
        self.fetch = MaybeUninit::new(fetch);
        self.entities = entities;
        self.row = 0;
        Some(())
    }

    /// That row of the current table, if it matches.
    ///
    /// # Safety
    /// `row` is below the length of `entities`, and has not been taken.
    #[inline(always)]
    unsafe fn take_row(&self, row: usize) -> Option<D::Item<'w>> {
        // SAFETY: there are entities, so the fetch is set, and is of the table that they are in.
        // The rest is the promise made to `new`.
        unsafe {
            let fetch = &*self.fetch.as_ptr();
            let entity = *self.entities.as_ptr().add(row);
            if is_match::<D, F>(fetch, entity, row) {
                Some(D::item(&fetch.0, entity, row))
            } else {
                None
            }
        }
    }

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_holder(&mut self) -> Option<D::Item<'w>> {
        if !Selection::<D, F>::IS_SPARSE {
            return None;
        }
        loop {
            // SAFETY: the promise made to `new`, and each holder comes once.
            if let Some(item) = unsafe { self.selection.get(self.holders.next()?) } {
                return Some(item);
            }
        }
    }
}

impl<'w, D: QueryData, F: QueryFilter> Iterator for QueryIter<'w, D, F> {
    type Item = D::Item<'w>;

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if self.row == self.entities.len() && self.advance().is_none() {
                return self.next_holder();
            }
            self.row += 1;
            // SAFETY: the row rises by one from 0, and was not at the end of a table that has rows.
            if let item @ Some(_) = unsafe { self.take_row(self.row - 1) } {
                return item;
            }
        }
    }

    /// The tuned loop, which so serves `sum`, `for_each` and their kin.
    #[inline]
    fn fold<B, Step: FnMut(B, Self::Item) -> B>(self, total: B, step: Step) -> B {
        if Selection::<D, F>::IS_SPARSE && !self.holders.as_slice().is_empty() {
            // SAFETY: the promise made to `new`, and these holders have yet to come.
            return unsafe { fold_holders(&self.selection, self.holders.as_slice(), total, step) };
        }
        let is_within_a_table = self.row < self.entities.len();
        let tables = &self.tables[self.next_table - usize::from(is_within_a_table)..];
        let mut first_row = if is_within_a_table { self.row } else { 0 };
        let window = move |len| mem::take(&mut first_row)..len;
        // SAFETY: the promise made to `new`, and the rows start at the first that is not taken.
        unsafe {
            Pass::<D, F, _, _>::new(self.selection.context(), tables, window, step).run(total)
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let in_current = self.entities.len() - self.row;
        let in_tables: usize = self.selection.lengths(&self.tables[self.next_table..]).sum();
        let most = in_current + in_tables + self.holders.as_slice().len();
        (if Selection::<D, F>::TESTS_ROWS { 0 } else { most }, Some(most))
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
        let mut tables = self.tables.by_ref().filter_map(|&id| self.selection.fetch(id));
        let table = tables.find(|table| !table.entities.is_empty())?;
        // SAFETY: `new` checked that every row matches, and each table comes once.
        Some(unsafe { D::chunk(table.fetch.0, table.entities) })
    }
}

impl<D: QueryData, F: QueryFilter> FusedIterator for Chunks<'_, D, F> {}

debug_by_name!(QueryIter<'w, D: QueryData, F: QueryFilter>);
debug_by_name!(Chunks<'w, D: QueryData, F: QueryFilter>);
