//! What data terms and filters have in common: deciding which rows match.

use super::footprint::{TypeKey, Use};
use super::holders::Sets;
use crate::entity::Entity;
use crate::storage::{Sight, Storage, TableId, Tick};
use crate::tuples::for_each_tuple;

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Context<'w> {
    pub(crate) storage: &'w Storage,
    /// What writes are stamped with.
    pub(crate) this_run: Tick,
    /// Later stamps count as new.
    pub(crate) last_run: Tick,
}

impl<'w> Context<'w> {
    #[inline]
    pub(crate) fn outside_systems(storage: &'w Storage) -> Self {
        Self { storage, this_run: storage.tick, last_run: 0 }
    }
}

/// A row matches if its table can be fetched, it is admitted, and it is recent, in that order.
/// The order matters: another thread may be writing the ticks of a row that is not admitted.
///
/// # Safety
/// It declares all that it borrows, and its constants and answers are as they are described here.
#[doc(hidden)]
pub unsafe trait Term {
    /// The term without its lifetimes, to key the cache of matches. Terms with one key must fetch
    /// from the same tables.
    type Key: 'static;
    /// What is the same for every table, looked up once for a query. It has no lifetime, so that
    /// a query stays covariant.
    type Source: Copy + Send + Sync;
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
    /// Whether it asks nothing of an entity, as `()` does.
    const IS_VOID: bool = false;

    fn declare(visit: &mut impl FnMut(Use, TypeKey));

    fn source(storage: &Storage) -> Self::Source;

    /// Whether this gives `None` depends on the table's key alone, so it can be cached. Soundness
    /// rests on that: a cached match is fetched unchecked.
    ///
    /// # Safety
    /// `source` was made from the context's storage, which has been borrowed ever since.
    // Each is always inlined, or a lookup passes the whole fetch through memory.
    unsafe fn fetch<'w>(
        source: &Self::Source,
        context: &Context<'w>,
        sight: Sight,
        table: TableId,
    ) -> Option<Self::Fetch<'w>>;

    /// Those of the sparse components that every match must have, if there are any.
    #[inline]
    fn sets<'w>(_source: &Self::Source, _storage: &'w Storage) -> Option<Sets<'w>> {
        None
    }

    /// Whether an entity of the fetched table has the right sparse components.
    #[inline]
    fn admits(_fetch: &Self::Fetch<'_>, _entity: Entity) -> bool {
        true
    }

    /// False if, as far as the stamps of its values tell, no row of the table is recent.
    #[inline]
    fn may_be_recent(_source: &Self::Source, _context: &Context<'_>, _table: TableId) -> bool {
        true
    }

    /// # Safety
    /// `entity` is at `row` of the fetched table and is admitted, and its ticks may be read.
    #[inline]
    unsafe fn is_recent(_fetch: &Self::Fetch<'_>, _entity: Entity, _row: usize) -> bool {
        true
    }
}

/// Declares the borrows of `T`, but none of its conditions, which need not hold for a match.
#[inline]
pub(super) fn declare_borrows<T: Term>(visit: &mut impl FnMut(Use, TypeKey)) {
    T::declare(&mut |how, key| {
        if how.is_borrow() || how == Use::Added {
            visit(how, key);
        }
    });
}

macro_rules! tuple {
    ($($type:ident $index:tt)*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        // SAFETY: it is each of its elements at once.
        unsafe impl<$($type: Term),*> Term for ($($type,)*) {
            type Key = ($($type::Key,)*);
            type Source = ($($type::Source,)*);
            type Fetch<'w> = ($($type::Fetch<'w>,)*);

            const IS_VOID: bool = true $(&& $type::IS_VOID)*;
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
            fn source(storage: &Storage) -> Self::Source {
                ($($type::source(storage),)*)
            }

            #[inline(always)]
            unsafe fn fetch<'w>(source: &Self::Source, context: &Context<'w>, sight: Sight, table: TableId) -> Option<Self::Fetch<'w>> {
                // SAFETY: the caller's promise covers each element.
                unsafe { Some(($($type::fetch(&source.$index, context, sight, table)?,)*)) }
            }

            #[inline]
            fn sets<'w>(source: &Self::Source, storage: &'w Storage) -> Option<Sets<'w>> {
                let each = [None, $($type::sets(&source.$index, storage)),*];
                each.into_iter().flatten().reduce(Sets::then)
            }

            #[inline]
            fn admits(fetch: &Self::Fetch<'_>, entity: Entity) -> bool {
                true $(&& $type::admits(&fetch.$index, entity))*
            }

            #[inline]
            fn may_be_recent(source: &Self::Source, context: &Context<'_>, table: TableId) -> bool {
                true $(&& $type::may_be_recent(&source.$index, context, table))*
            }

            #[inline]
            unsafe fn is_recent(fetch: &Self::Fetch<'_>, entity: Entity, row: usize) -> bool {
                // SAFETY: the caller's promise covers each element.
                unsafe { true $(&& $type::is_recent(&fetch.$index, entity, row))* }
            }
        }
    };
}

for_each_tuple!(tuple);
