//! Which rows a query matches. Nothing here borrows a component.

use std::mem::MaybeUninit;
use std::slice;

use super::term::{Context, Fetcher, Term, fetcher};
use super::{QueryData, QueryFilter};
use crate::entity::Entity;
use crate::storage::{Location, Sight, State, TableId};

/// A query without its rights. It is `Copy`, so making an item from it is `unsafe`.
pub(super) struct Selection<'w, D: Term, F: Term> {
    context: Context<'w>,
    ids: (D::Ids, F::Ids),
}

type Fetch<'w, D, F> = (<D as Term>::Fetch<'w>, <F as Term>::Fetch<'w>);

/// A matching table.
pub(super) struct Fetched<'w, D: Term, F: Term> {
    pub(super) fetch: Fetch<'w, D, F>,
    pub(super) entities: &'w [Entity],
}

/// A matching row.
pub(super) struct Row<'w, D: Term> {
    fetch: D::Fetch<'w>,
    pub(super) entity: Entity,
    row: usize,
}

impl<D: Term, F: Term> Copy for Selection<'_, D, F> {}

impl<D: Term, F: Term> Clone for Selection<'_, D, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'w, D: QueryData> Row<'w, D> {
    /// # Safety
    /// The caller may borrow this row as `D` declares, for `'w`.
    // Always inlined, with the `item` of tuples and `Option`, or a loop tests each row for a
    // column that its whole table has or lacks.
    #[inline(always)]
    pub(super) unsafe fn item(self) -> D::Item<'w> {
        // SAFETY: the caller's promise; a `Row` is made only for an admitted entity.
        unsafe { D::item(self.fetch, self.entity, self.row) }
    }
}

impl<'w, D: Term, F: Term> Fetched<'w, D, F> {
    /// # Safety
    /// `entity` is at `row` of this table.
    #[inline]
    pub(super) unsafe fn test(&self, entity: Entity, row: usize) -> Option<Row<'w, D>> {
        // SAFETY: the caller's promise.
        unsafe { test_row::<D, F>(self.fetch, entity, row) }
    }
}

/// # Safety
/// `entity` is at `row` of the fetched table.
#[inline]
unsafe fn test_row<'w, D: Term, F: Term>(
    fetch: Fetch<'w, D, F>,
    entity: Entity,
    row: usize,
) -> Option<Row<'w, D>> {
    // SAFETY: the entity is at the row and admitted. A selection comes from a query, which may
    // read the ticks of the rows that it admits.
    let is_match = <(D, F)>::admits(fetch, entity) && unsafe { F::is_recent(fetch.1, entity, row) };
    is_match.then_some(Row { fetch: fetch.0, entity, row })
}

impl<'w, D: QueryData, F: QueryFilter> Selection<'w, D, F> {
    /// Whether a row of a matching table may still fail to match.
    pub(super) const TESTS_ROWS: bool = Self::IS_SPARSE || F::IS_TIMED;
    pub(super) const IS_SPARSE: bool = D::IS_SPARSE || F::IS_SPARSE;

    #[inline]
    pub(super) fn new(context: Context<'w>) -> Self {
        context.storage.home.check();
        Self { context, ids: <(D, F)>::ids() }
    }

    #[inline]
    pub(super) fn context(self) -> Context<'w> {
        self.context
    }

    /// `None` unless the table exists and matches.
    // This and `find` are always inlined, or each lookup passes the whole fetch through memory.
    #[inline(always)]
    fn fetch_if_matching(self, id: TableId) -> Option<Fetch<'w, D, F>> {
        let table = || self.context.storage.tables().get(id);
        let is_visible = if F::SEES_DISABLED {
            table().is_some()
        } else {
            <(D, F)>::VETS_TABLE || table()?.state() == State::Active
        };
        if is_visible { self.terms_fetcher()(id) } else { None }
    }

    #[inline]
    fn terms_fetcher(self) -> impl Fetcher<Fetch<'w, D, F>> {
        let sight = if F::SEES_DISABLED { Sight::All } else { Sight::Active };
        <(D, F)>::fetcher(self.ids, self.context, sight)
    }

    /// Fetches from one of [`tables`](Self::tables), which always succeeds.
    #[inline]
    pub(super) fn fetcher(self) -> impl Fetcher<Fetched<'w, D, F>> {
        let (tables, terms) = (self.context.storage.tables().as_slice(), self.terms_fetcher());
        fetcher!(|id| {
            let entities = tables.get(id as usize)?.rows().entities();
            Some(Fetched { fetch: terms(id)?, entities })
        })
    }

    /// The tables that match, in order.
    #[inline]
    pub(super) fn tables(self) -> &'w [TableId] {
        let storage = self.context.storage;
        // The test starts afresh, so that a hit in the cache need not copy `self` for it.
        storage.tables().matching::<(D::Key, F::Key)>(move |id| {
            Self::new(Context::outside_systems(storage)).fetch_if_matching(id).is_some()
        })
    }

    /// The lengths of `tables`.
    #[inline]
    pub(super) fn lengths(self, tables: &'w [TableId]) -> impl Iterator<Item = usize> {
        let all = self.context.storage.tables();
        tables.iter().map(move |&id| all[id].rows().len())
    }

    /// The holders of a sparse component, if there are fewer of them than rows in the tables.
    #[inline]
    pub(super) fn holders(self) -> Option<&'w [Entity]> {
        if !Self::IS_SPARSE {
            return None;
        }
        let holders = <(D, F)>::holders(self.ids, self.context.storage)?;
        let mut rows = 0;
        let is_rarer = self.lengths(self.tables()).any(|length| {
            rows += length;
            rows >= holders.len()
        });
        is_rarer.then_some(holders)
    }

    #[inline(always)]
    pub(super) fn find(self, entity: Entity) -> Option<Row<'w, D>> {
        let Location { table, row } = self.context.storage.locate_or_vacant(entity)?;
        // SAFETY: a vacant slot's table is in neither the list nor the directory, and a match has
        // been found in one of them. So the entity is alive, and at this row.
        unsafe { test_row::<D, F>(self.fetch_if_matching(table)?, entity, row as usize) }
    }

    pub(super) fn count(self) -> usize {
        if Self::TESTS_ROWS { self.cursor().count() } else { self.lengths(self.tables()).sum() }
    }

    // This and each `next` are always inlined, so that a `for` loop keeps the cursor in registers.
    #[inline(always)]
    pub(super) fn cursor(self) -> Cursor<'w, D, F> {
        let holders = self.holders();
        let tables = if holders.is_some() { &[] } else { self.tables() };
        let holders = holders.unwrap_or_default().iter();
        Cursor {
            selection: self,
            holders,
            tables: tables.iter(),
            fetch: MaybeUninit::uninit(),
            entities: &[],
            row: 0,
        }
    }
}

/// Yields each matching row once: from the holders of a sparse component, or table by table.
pub(super) struct Cursor<'w, D: Term, F: Term> {
    selection: Selection<'w, D, F>,
    holders: slice::Iter<'w, Entity>,
    tables: slice::Iter<'w, TableId>,
    /// Set whenever `entities` is not empty. An `Option` would be tested on each row.
    fetch: MaybeUninit<Fetch<'w, D, F>>,
    /// Those of the current table.
    entities: &'w [Entity],
    row: usize,
}

impl<'w, D: QueryData, F: QueryFilter> Cursor<'w, D, F> {
    /// Goes to the start of the next table that has rows, if there is one.
    #[inline(always)]
    fn advance(&mut self) -> Option<()> {
        let all = self.selection.context.storage.tables();
        let &id = self.tables.find(|&&id| !all[id].rows().is_empty())?;
        let Fetched { fetch, entities } = self.selection.fetcher()(id)?;
        (self.fetch, self.entities, self.row) = (MaybeUninit::new(fetch), entities, 0);
        Some(())
    }

    /// That row of the current table, if it matches.
    ///
    /// # Safety
    /// `row` is below the length of `entities`.
    #[inline(always)]
    unsafe fn test(&self, row: usize) -> Option<Row<'w, D>> {
        // SAFETY: there are entities, so the fetch is set, and is of the table that they are in.
        unsafe {
            test_row::<D, F>(self.fetch.assume_init(), *self.entities.get_unchecked(row), row)
        }
    }
}

impl<'w, D: QueryData, F: QueryFilter> Iterator for Cursor<'w, D, F> {
    type Item = Row<'w, D>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if self.row == self.entities.len() && self.advance().is_none() {
                let selection = Some(self.selection).filter(|_| Selection::<D, F>::IS_SPARSE)?;
                return self.holders.find_map(|&entity| selection.find(entity));
            }
            self.row += 1;
            // SAFETY: the row rises by one from 0, and was not at the end of a table that has rows.
            if let Some(row) = unsafe { self.test(self.row - 1) } {
                return Some(row);
            }
        }
    }

    /// A counted loop for each table, which the optimiser can vectorise.
    #[inline]
    fn fold<B, Step: FnMut(B, Self::Item) -> B>(mut self, mut total: B, mut step: Step) -> B {
        loop {
            for row in self.row..self.entities.len() {
                // SAFETY: the range ends at that length.
                if let Some(row) = unsafe { self.test(row) } {
                    total = step(total, row);
                }
            }
            if self.advance().is_none() {
                break;
            }
        }
        if Selection::<D, F>::IS_SPARSE {
            total =
                self.holders.filter_map(|&entity| self.selection.find(entity)).fold(total, step);
        }
        total
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let in_current = self.entities.len() - self.row;
        let in_tables: usize = self.selection.lengths(self.tables.as_slice()).sum();
        let most = in_current + in_tables + self.holders.len();
        (if Selection::<D, F>::TESTS_ROWS { 0 } else { most }, Some(most))
    }
}
