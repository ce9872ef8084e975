//! What data terms and filters have in common: deciding which rows match.

use std::ptr::NonNull;

use super::footprint::{TypeKey, Use};
use crate::component::Component;
use crate::entity::Entity;
use crate::storage::{ComponentType, Rows, Sight, SparseSet, Storage, TableId, Tick};
use crate::tuples::for_each_tuple;

#[derive(Clone, Copy)]
pub struct Context<'w> {
    pub storage: &'w Storage,
    /// What writes are stamped with.
    pub this_run: Tick,
    /// Later stamps count as new.
    pub last_run: Tick,
}

impl<'w> Context<'w> {
    #[inline]
    pub fn outside_systems(storage: &'w Storage) -> Self {
        Self { storage, this_run: storage.tick, last_run: 0 }
    }
}

/// Fetches from a table. Whether that gives `None` depends on the table's key alone, so it can be
/// cached. Soundness rests on that: a cached match is fetched unchecked.
pub trait Fetcher<Fetch>: Fn(TableId) -> Option<Fetch> + Copy {}

impl<Fetch, F: Fn(TableId) -> Option<Fetch> + Copy> Fetcher<Fetch> for F {}

/// Makes a [`Fetcher`] that is always inlined, as is `point_into` within it. Left to itself, the
/// optimiser finds them too large.
macro_rules! fetcher {
    (|$table:ident| $body:expr) => {
        std::convert::identity(
            #[inline(always)]
            move |$table: $crate::storage::TableId| $body,
        )
    };
}

pub(super) use fetcher;

/// A row matches if its table can be fetched, it is admitted, and it is recent, in that order.
/// The order matters: another thread may be writing the ticks of a row that is not admitted.
pub trait Term {
    /// The term without its lifetimes, to key the cache of matches. Terms with one key must fetch
    /// from the same tables.
    type Key: 'static;
    /// The ids of its components, looked up once for a query.
    type Ids: Copy + Send + Sync;
    /// Where its values are for one table.
    type Fetch<'w>: Copy + Send + Sync;

    /// Checked beside `ReadOnly`, which the orphan rule lets a user implement for `&mut T`.
    const WRITES: bool = false;
    const IS_SPARSE: bool = false;
    const IS_TIMED: bool = false;
    const SEES_DISABLED: bool = false;
    /// Whether, with `Sight::Active`, it fetches only from tables that the directory lists.
    /// Soundness rests on this being false for a term that can match without a column.
    const VETS_TABLE: bool = false;

    fn declare(visit: &mut impl FnMut(Use, TypeKey));

    fn ids() -> Self::Ids;

    /// Looks up what is the same for every table, so that a loop over tables need not.
    fn fetcher<'w>(
        ids: Self::Ids,
        context: Context<'w>,
        sight: Sight,
    ) -> impl Fetcher<Self::Fetch<'w>>;

    /// The holders of the rarest sparse component that every match must have.
    #[inline]
    fn holders(_ids: Self::Ids, _storage: &Storage) -> Option<&[Entity]> {
        None
    }

    /// Whether an entity of the fetched table has the right sparse components.
    #[inline]
    fn admits(_fetch: Self::Fetch<'_>, _entity: Entity) -> bool {
        true
    }

    /// # Safety
    /// `entity` is at `row` of the fetched table and is admitted, and its ticks may be read.
    #[inline]
    unsafe fn is_recent(_fetch: Self::Fetch<'_>, _entity: Entity, _row: usize) -> bool {
        true
    }
}

/// Where the values and ticks of `T` are: in the fetched table, or in its sparse set.
pub struct Cells<'w, T> {
    pub(super) values: NonNull<T>,
    pub(super) added: NonNull<Tick>,
    pub(super) changed: NonNull<Tick>,
    pub(super) this_run: Tick,
    pub(super) last_run: Tick,
    set: Option<&'w SparseSet>,
    sight: Sight,
}

// SAFETY: these are pointers to `Send + Sync` values, and every use of them is `unsafe`.
unsafe impl<T: Component> Send for Cells<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Component> Sync for Cells<'_, T> {}

impl<T> Copy for Cells<'_, T> {}

impl<T> Clone for Cells<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'w, T: Component> Cells<'w, T> {
    pub(super) const IS_SPARSE: bool = T::DESCRIPTOR.role.is_sparse();
    pub(super) const IS_TRACKED: bool = T::DESCRIPTOR.tracked;

    #[inline]
    pub(super) fn id() -> usize {
        ComponentType::id_of::<T>()
    }

    /// Without `WITH_TICKS`, the ticks must not be used. The directory then has all that it needs.
    #[inline]
    pub(super) fn fetcher<const WITH_TICKS: bool>(
        id: usize,
        context: Context<'w>,
        sight: Sight,
    ) -> impl Fetcher<Self> {
        let Context { storage, this_run, last_run } = context;
        let (values, ticks) = (NonNull::dangling(), NonNull::dangling());
        let mut common =
            Self { values, added: ticks, changed: ticks, this_run, last_run, set: None, sight };
        if Self::IS_SPARSE
            && let Some(set) = storage.sparse_set(id)
        {
            common.set = Some(set);
            common.point_into(set.rows(), 0);
        }
        let active_start = storage.tables().active_starts(id);
        fetcher!(|table| {
            let mut cells = common;
            if !Self::IS_SPARSE && sight == Sight::Active {
                cells.values = active_start(table)?.cast();
            }
            if !Self::IS_SPARSE && (sight == Sight::All || Self::IS_TRACKED && WITH_TICKS) {
                let table = storage.tables().get(table)?;
                cells.point_into(table.rows(), table.column(id, sight)?);
            }
            Some(cells)
        })
    }

    #[inline(always)]
    fn point_into(&mut self, rows: &Rows, column: usize) {
        self.values = rows.column(column).first();
        if Self::IS_TRACKED {
            self.added = rows.column(column + 1).first();
            self.changed = rows.column(column + 2).first();
        }
    }

    #[inline]
    pub(super) fn holders(id: usize, storage: &Storage) -> Option<&[Entity]> {
        Self::IS_SPARSE.then(|| storage.sparse_set(id).map_or(&[][..], |set| set.rows().entities()))
    }

    #[inline]
    pub(super) fn admits(self, entity: Entity) -> bool {
        self.index(entity, 0).is_some()
    }

    #[inline]
    fn index(self, entity: Entity, row: usize) -> Option<usize> {
        if Self::IS_SPARSE { self.set?.row(entity, self.sight) } else { Some(row) }
    }

    /// The offset of an admitted entity's value and ticks.
    #[inline]
    pub(super) fn offset(self, entity: Entity, row: usize) -> usize {
        self.index(entity, row).expect("the entity was admitted")
    }
}

/// The members of `Term` for a term that needs the component `T`.
macro_rules! needs_component {
    ($component:ty: $($how:ident),*; ticks: $ticks:literal) => {
        type Ids = usize;
        type Fetch<'w> = Cells<'w, $component>;

        const IS_SPARSE: bool = Cells::<$component>::IS_SPARSE;
        const VETS_TABLE: bool = !Self::IS_SPARSE;

        #[inline]
        fn declare(visit: &mut impl FnMut(Use, TypeKey)) {
            $(visit(Use::$how, TypeKey::of::<$component>());)*
        }

        #[inline]
        fn ids() -> usize {
            Cells::<$component>::id()
        }

        #[inline]
        fn fetcher<'w>(id: usize, context: Context<'w>, sight: Sight) -> impl Fetcher<Self::Fetch<'w>> {
            Cells::fetcher::<$ticks>(id, context, sight)
        }

        #[inline]
        fn holders(id: usize, storage: &Storage) -> Option<&[Entity]> {
            Cells::<$component>::holders(id, storage)
        }

        #[inline]
        fn admits(cells: Self::Fetch<'_>, entity: Entity) -> bool {
            cells.admits(entity)
        }
    };
}

pub(super) use needs_component;

/// Declares the borrows of `T`, but none of its conditions, which need not hold for a match.
#[inline]
pub(super) fn declare_borrows<T: Term>(visit: &mut impl FnMut(Use, TypeKey)) {
    T::declare(&mut |how, key| {
        if how.is_borrow() {
            visit(how, key);
        }
    });
}

macro_rules! tuple {
    ($($type:ident $index:tt)*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($type: Term),*> Term for ($($type,)*) {
            type Key = ($($type::Key,)*);
            type Ids = ($($type::Ids,)*);
            type Fetch<'w> = ($($type::Fetch<'w>,)*);

            const WRITES: bool = false $(|| $type::WRITES)*;
            const IS_SPARSE: bool = false $(|| $type::IS_SPARSE)*;
            const IS_TIMED: bool = false $(|| $type::IS_TIMED)*;
            const SEES_DISABLED: bool = false $(|| $type::SEES_DISABLED)*;
            const VETS_TABLE: bool = false $(|| $type::VETS_TABLE)*;

            #[inline]
            fn declare(visit: &mut impl FnMut(Use, TypeKey)) {
                $($type::declare(visit);)*
            }

            #[inline]
            fn ids() -> Self::Ids {
                ($($type::ids(),)*)
            }

            #[inline]
            fn fetcher<'w>(ids: Self::Ids, context: Context<'w>, sight: Sight) -> impl Fetcher<Self::Fetch<'w>> {
                let each = ($($type::fetcher(ids.$index, context, sight),)*);
                fetcher!(|table| Some(($(each.$index(table)?,)*)))
            }

            #[inline]
            fn holders(ids: Self::Ids, storage: &Storage) -> Option<&[Entity]> {
                let each = [None, $($type::holders(ids.$index, storage)),*];
                each.into_iter().flatten().min_by_key(|holders: &&[Entity]| holders.len())
            }

            #[inline]
            fn admits(fetch: Self::Fetch<'_>, entity: Entity) -> bool {
                true $(&& $type::admits(fetch.$index, entity))*
            }

            #[inline]
            unsafe fn is_recent(fetch: Self::Fetch<'_>, entity: Entity, row: usize) -> bool {
                // SAFETY: the caller's promise covers each element.
                unsafe { true $(&& $type::is_recent(fetch.$index, entity, row))* }
            }
        }
    };
}

for_each_tuple!(tuple);
