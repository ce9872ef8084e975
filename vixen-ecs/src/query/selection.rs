//! Which rows a query matches.

use super::holders::{Holders, SORTING_COST, Sets};
use super::term::{Context, Term};
use super::{QueryData, QueryFilter};
use crate::entity::Entity;
use crate::storage::{Location, Sight, SlotView, State, Storage, TableId, Tick};

/// A query without its rights. It is `Copy`, so making an item from it is `unsafe`.
pub(super) struct Selection<'w, D: Term, F: Term> {
    // Not a `Context`: to copy one out, the optimiser would copy the whole selection.
    storage: &'w Storage,
    this_run: Tick,
    last_run: Tick,
    slots: SlotView<'w>,
    source: (D::Source, F::Source),
}

pub(super) type Fetch<'w, D, F> = (<D as Term>::Fetch<'w>, <F as Term>::Fetch<'w>);

/// A matching table.
pub(super) struct Fetched<'w, D: Term, F: Term> {
    pub(super) fetch: Fetch<'w, D, F>,
    pub(super) entities: &'w [Entity],
}

impl<D: Term, F: Term> Copy for Selection<'_, D, F> {}

impl<D: Term, F: Term> Clone for Selection<'_, D, F> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Whether a row of the fetched table matches.
///
/// # Safety
/// `entity` is at `row` of the fetched table.
#[inline(always)]
pub(super) unsafe fn is_match<D: Term, F: Term>(
    fetch: &Fetch<'_, D, F>,
    entity: Entity,
    row: usize,
) -> bool {
    // SAFETY: the entity is at the row and admitted. A selection comes from a query, which may
    // read the ticks of the rows that it admits.
    (!<(D, F)>::IS_SPARSE || <(D, F)>::admits(fetch, entity))
        && (!F::IS_TIMED || unsafe { F::is_recent(&fetch.1, entity, row) })
}

impl<'w, D: QueryData, F: QueryFilter> Selection<'w, D, F> {
    /// Whether a row of a matching table may still fail to match.
    pub(super) const TESTS_ROWS: bool = Self::IS_SPARSE || F::IS_TIMED;
    pub(super) const IS_SPARSE: bool = D::IS_SPARSE || F::IS_SPARSE;
    /// Whether an entity matches just if the directory lists its table for each term.
    const IS_LISTED: bool = D::IS_LISTED && D::VETS_TABLE && F::IS_VOID;

    #[inline]
    pub(super) fn new(Context { storage, this_run, last_run }: Context<'w>) -> Self {
        Self {
            storage,
            this_run,
            last_run,
            slots: storage.slots().view(),
            source: <(D, F)>::source(storage),
        }
    }

    #[inline(always)]
    pub(super) fn context(&self) -> Context<'w> {
        Context { storage: self.storage, this_run: self.this_run, last_run: self.last_run }
    }

    /// `None` unless the table exists and matches.
    // This and `find` are always inlined, or each lookup passes the whole fetch through memory.
    #[inline(always)]
    pub(super) fn fetch_if_matching(&self, id: TableId) -> Option<Fetch<'w, D, F>> {
        if F::SEES_DISABLED || !<(D, F)>::VETS_TABLE {
            let table = self.storage.tables().get(id)?;
            if !F::SEES_DISABLED && table.state() != State::Active {
                return None;
            }
        }
        let sight = if F::SEES_DISABLED { Sight::All } else { Sight::Active };
        // SAFETY: `new` made the source from this storage.
        unsafe { <(D, F)>::fetch(&self.source, &self.context(), sight, id) }
    }

    /// Fetches from one of [`tables`](Self::tables), which always succeeds.
    #[inline(always)]
    pub(super) fn fetch(&self, id: TableId) -> Option<Fetched<'w, D, F>> {
        let entities = self.storage.tables().get(id)?.rows().entities();
        Some(Fetched { fetch: self.fetch_if_matching(id)?, entities })
    }

    /// Whether one of [`tables`](Self::tables) has no row that is recent enough to match.
    #[inline(always)]
    pub(super) fn is_stale(&self, id: TableId) -> bool {
        F::IS_TIMED
            && !self.storage.tables()[id].stamp.is_touched_after(self.last_run)
            && !F::may_be_recent(&self.source.1, &self.context(), id)
    }

    /// The tables that match, in order.
    #[inline]
    pub(super) fn tables(&self) -> &'w [TableId] {
        Self::tables_in(self.storage)
    }

    /// As [`tables`](Self::tables). A hit in the cache needs no selection.
    #[inline]
    pub(super) fn tables_in(storage: &'w Storage) -> &'w [TableId] {
        storage.tables().matching::<(D::Key, F::Key)>(move |id| {
            Self::new(Context::outside_systems(storage)).fetch_if_matching(id).is_some()
        })
    }

    /// The lengths of `tables`.
    #[inline]
    pub(super) fn lengths(
        &self,
        tables: &'w [TableId],
    ) -> impl Iterator<Item = usize> + use<'w, D, F> {
        let all = self.storage.tables();
        tables.iter().map(move |&id| all[id].rows().len())
    }

    /// If every match must have a sparse component: the entities that may match, in the order of
    /// the first such component's set. Their number never decides the order.
    #[inline]
    pub(super) fn holders(&self) -> Option<Holders<'w>> {
        if !Self::IS_SPARSE {
            return None;
        }
        let Sets { first, rarest } = <(D, F)>::sets(&self.source, self.storage)?;
        let (Some(first), Some(rarest)) = (first, rarest) else { return Some(Holders::NONE) };
        let few = first.rows().len() / SORTING_COST;
        let mut rows = 0;
        let are_tables_small = self.lengths(self.tables()).all(|length| {
            rows += length;
            rows < few
        });
        Some(if are_tables_small {
            let all = self.storage.tables();
            Holders::among(first, self.tables().iter().map(|&id| all[id].rows().entities()))
        } else if rarest.rows().len() < few {
            Holders::among(first, [rarest.rows().entities()].into_iter())
        } else {
            Holders::all(first)
        })
    }

    #[inline(always)]
    pub(super) fn locate_or_vacant(&self, entity: Entity) -> Option<Location> {
        self.slots.locate_or_vacant(entity)
    }

    /// The fetch and the row of an entity that matches.
    #[inline(always)]
    fn find(&self, entity: Entity) -> Option<(Fetch<'w, D, F>, usize)> {
        let Location { table, row } = self.slots.locate_or_vacant(entity)?;
        let fetch = self.fetch_if_matching(table)?;
        let row = row as usize;
        // SAFETY: a vacant slot's table is in neither the list nor the directory, and a match has
        // been found in one of them. So the entity is alive, and at this row.
        if unsafe { is_match::<D, F>(&fetch, entity, row) } { Some((fetch, row)) } else { None }
    }

    #[inline]
    pub(super) fn contains(&self, entity: Entity) -> bool {
        if Self::IS_LISTED {
            // SAFETY: the source is this storage's.
            let is_listed = |at: Location| unsafe { D::lists(&self.source.0, at.table) };
            return self.slots.locate_or_vacant(entity).is_some_and(is_listed);
        }
        self.find(entity).is_some()
    }

    /// # Safety
    /// If the entity matches, the caller may borrow it as `D` declares, for `'w`.
    #[inline(always)]
    pub(super) unsafe fn get(&self, entity: Entity) -> Option<D::Item<'w>> {
        if Self::IS_LISTED {
            // SAFETY: the source is this storage's. A vacant slot's table is not listed, so the
            // entity is alive and matches. The rest is the caller's promise.
            return unsafe {
                match self.slots.locate_or_vacant(entity) {
                    Some(at) if D::lists(&self.source.0, at.table) => {
                        Some(D::listed_item(&self.source.0, entity, at))
                    }
                    _ => None,
                }
            };
        }
        let Some(((fetch, _), row)) = &self.find(entity) else { return None };
        // SAFETY: the caller's promise, and the entity was found at this row.
        Some(unsafe { D::item(fetch, entity, *row) })
    }

    /// The entities that match, in the query's order.
    pub(super) fn entities(self) -> impl Iterator<Item = Entity> {
        let holders = self.holders();
        let all = self.storage.tables();
        let tables = if holders.is_some() { &[] } else { self.tables() };
        let in_tables = tables.iter().filter(move |&&id| !self.is_stale(id));
        let in_tables = in_tables.flat_map(|&id| all[id].rows().entities());
        let candidates = in_tables.copied().chain(holders.unwrap_or(Holders::NONE));
        candidates.filter(move |&entity| !Self::TESTS_ROWS || self.contains(entity))
    }

    /// As [`entities`](Self::entities), whose iterator costs more to make than this to answer.
    #[inline]
    pub(super) fn first_two(&self) -> [Option<Entity>; 2] {
        if Self::TESTS_ROWS {
            let mut found = self.entities();
            return [found.next(), found.next()];
        }
        let mut first = None;
        for &id in self.tables() {
            match (first, self.storage.tables()[id].rows().entities()) {
                (_, []) => {}
                (None, &[only]) => first = Some(only),
                (None, &[one, other, ..]) | (Some(one), &[other, ..]) => {
                    return [Some(one), Some(other)];
                }
            }
        }
        [first, None]
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        if Self::TESTS_ROWS {
            return self.entities().next().is_none();
        }
        self.lengths(self.tables()).all(|length| length == 0)
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        if Self::TESTS_ROWS { self.entities().count() } else { self.lengths(self.tables()).sum() }
    }
}
