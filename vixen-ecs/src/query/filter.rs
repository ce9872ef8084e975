//! The terms that only choose entities.

use std::marker::PhantomData;

use super::Chunked;
use super::cells::{Cells, Source, needs_component};
use super::footprint::{TypeKey, Use};
use super::term::{Context, Term, declare_borrows};
use crate::component::{Component, DeclaresKind, KindTag, TableComponent, TrackedComponent};
use crate::entity::Entity;
use crate::storage::{Sight, Storage, TableId};
use crate::tuples::for_each_tuple;

/// What narrows a [`Query`](crate::Query): [`With`], [`Without`], [`Or`], [`OfKind`],
/// [`IncludeDisabled`], in systems [`Added`] and [`Changed`], or a tuple of filters that must all
/// pass. `()` passes everything.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Burning;
/// # #[derive(Clone, Zeroable, Component)] struct Poisoned;
/// # #[derive(Clone, Zeroable, Component)] struct Immune;
/// type Suffering = (Or<(With<Burning>, With<Poisoned>)>, Without<Immune>);
///
/// let mut world = World::new();
/// let victim = world.spawn(Burning);
/// world.spawn((Poisoned, Immune));
/// assert_eq!(world.query::<Entity>().filtered::<Suffering>().single(), Ok(victim));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter",
    note = "use `With<T>`, `Without<T>`, `Or<(..)>`, `OfKind<K>`, `IncludeDisabled`, `Added<T>`, \
            `Changed<T>` or a tuple of those"
)]
pub trait QueryFilter: Term {}

/// Passes entities that have `T`.
pub struct With<T>(PhantomData<fn() -> T>);

impl<T: Component> QueryFilter for With<T> {}
impl<T: TableComponent> Chunked for With<T> {}

// SAFETY: it borrows nothing, and each match has `T`.
unsafe impl<T: Component> Term for With<T> {
    type Key = &'static T;
    needs_component!(T: With; ticks: false, writes: false);
}

/// Passes entities that lack `T`, or whose `T` is disabled.
pub struct Without<T>(PhantomData<fn() -> T>);

impl<T: Component> QueryFilter for Without<T> {}
impl<T: TableComponent> Chunked for Without<T> {}

// SAFETY: it borrows nothing, and no match has `T`.
unsafe impl<T: Component> Term for Without<T> {
    type Key = Self;
    type Source = Source;
    type Fetch<'w> = Option<Cells<'w, T>>;

    const IS_SPARSE: bool = Cells::<T>::IS_SPARSE;

    #[inline]
    fn declare(visit: &mut impl FnMut(Use, TypeKey)) {
        visit(Use::Without, TypeKey::of::<T>());
    }

    #[inline]
    fn source(storage: &Storage) -> Source {
        Cells::<T>::source::<false>(storage)
    }

    #[inline(always)]
    unsafe fn fetch<'w>(
        source: &Self::Source,
        context: &Context<'w>,
        sight: Sight,
        table: TableId,
    ) -> Option<Self::Fetch<'w>> {
        // SAFETY: the caller's promise.
        let cells = unsafe { Cells::fetch::<false, false>(source, context, sight, table) };
        if Self::IS_SPARSE || cells.is_none() { Some(cells) } else { None }
    }

    #[inline]
    fn admits(cells: &Self::Fetch<'_>, entity: Entity) -> bool {
        !Self::IS_SPARSE || !cells.is_some_and(|cells| cells.admits(entity))
    }
}

/// Passes entities that were spawned as the [`Kind`](trait@crate::Kind) `K`.
pub struct OfKind<K>(PhantomData<fn() -> K>);

impl<K: DeclaresKind> QueryFilter for OfKind<K> {}
impl<K: DeclaresKind> Chunked for OfKind<K> {}

// SAFETY: it borrows nothing, and each match is a `K`.
unsafe impl<K: DeclaresKind> Term for OfKind<K> {
    type Key = Self;
    needs_component!(KindTag<K>: OfKind; ticks: false, writes: false);
}

/// Makes a query see disabled entities, and count disabled components as present.
#[non_exhaustive]
pub struct IncludeDisabled;

impl QueryFilter for IncludeDisabled {}
impl Chunked for IncludeDisabled {}

// SAFETY: it borrows nothing.
unsafe impl Term for IncludeDisabled {
    type Key = Self;
    type Source = ();
    type Fetch<'w> = ();

    const SEES_DISABLED: bool = true;

    #[inline]
    fn declare(_: &mut impl FnMut(Use, TypeKey)) {}

    #[inline]
    fn source(_: &Storage) {}

    #[inline(always)]
    unsafe fn fetch<'w>(_: &(), _: &Context<'w>, _: Sight, _: TableId) -> Option<Self::Fetch<'w>> {
        Some(())
    }
}

/// Passes entities that gained `T` since this system last ran. `T` must be `#[vixen(tracked)]`.
pub struct Added<T>(PhantomData<fn() -> T>);

/// Passes entities whose `T` was added or written since this system last ran.
/// `T` must be `#[vixen(tracked)]`.
///
/// Fetching `&mut T` counts as a write; [`Mut<T>`](crate::Mut) counts only when written through.
pub struct Changed<T>(PhantomData<fn() -> T>);

macro_rules! timed {
    ($filter:ident, $ticks:ident, $($how:ident),*) => {
        impl<T: TrackedComponent> QueryFilter for $filter<T> {}

        // SAFETY: it declares a read, which covers the ticks.
        unsafe impl<T: TrackedComponent> Term for $filter<T> {
            type Key = &'static T;
            const IS_TIMED: bool = true;
            needs_component!(T: $($how),*; ticks: true, writes: false);

            #[inline]
            fn may_be_recent(source: &Source, context: &Context<'_>, table: TableId) -> bool {
                Cells::<T>::is_touched_after(source, context.storage, table, context.last_run)
            }

            #[inline]
            unsafe fn is_recent(cells: &Self::Fetch<'_>, entity: Entity, row: usize) -> bool {
                const { assert!(Cells::<T>::IS_TRACKED) };
                // SAFETY: `T` has ticks, the offset is the entity's, and the caller may read it.
                unsafe { cells.$ticks.add(cells.offset(entity, row)).read() > cells.last_run }
            }
        }
    };
}

timed!(Added, added, Read, With, Added);
timed!(Changed, changed, Read, With);

/// Passes entities that pass any filter of the tuple `T`.
pub struct Or<T>(PhantomData<fn() -> T>);

macro_rules! tuple {
    ($($type:ident $index:tt)*) => {
        impl<$($type: QueryFilter),*> QueryFilter for ($($type,)*) {}
        impl<$($type: QueryFilter),*> QueryFilter for Or<($($type,)*)> {}
        impl<$($type: QueryFilter + Chunked),*> Chunked for Or<($($type,)*)> {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        // SAFETY: it declares the borrows of each alternative, and no condition.
        unsafe impl<$($type: QueryFilter),*> Term for Or<($($type,)*)> {
            type Key = Or<($($type::Key,)*)>;
            type Source = ($($type::Source,)*);
            type Fetch<'w> = ($(Option<$type::Fetch<'w>>,)*);

            const IS_SPARSE: bool = <($($type,)*)>::IS_SPARSE;
            const IS_TIMED: bool = <($($type,)*)>::IS_TIMED;
            const SEES_DISABLED: bool = <($($type,)*)>::SEES_DISABLED;

            #[inline]
            fn declare(visit: &mut impl FnMut(Use, TypeKey)) {
                declare_borrows::<($($type,)*)>(visit);
            }

            #[inline]
            fn source(storage: &Storage) -> Self::Source {
                <($($type,)*)>::source(storage)
            }

            #[inline(always)]
            unsafe fn fetch<'w>(source: &Self::Source, context: &Context<'w>, sight: Sight, table: TableId) -> Option<Self::Fetch<'w>> {
                // SAFETY: the caller's promise covers each element.
                let each = unsafe { ($($type::fetch(&source.$index, context, sight, table),)*) };
                (false $(|| each.$index.is_some())*).then_some(each)
            }

            #[inline]
            fn admits(each: &Self::Fetch<'_>, entity: Entity) -> bool {
                !Self::IS_SPARSE $(|| each.$index.as_ref().is_some_and(|fetch| $type::admits(fetch, entity)))*
            }

            #[inline]
            fn may_be_recent(source: &Self::Source, context: &Context<'_>, table: TableId) -> bool {
                !Self::IS_TIMED $(|| $type::may_be_recent(&source.$index, context, table))*
            }

            #[inline]
            unsafe fn is_recent(each: &Self::Fetch<'_>, entity: Entity, row: usize) -> bool {
                !Self::IS_TIMED $(|| each.$index.as_ref().is_some_and(|fetch| {
                    // SAFETY: the caller's promise, and this alternative has admitted the entity.
                    $type::admits(fetch, entity) && unsafe { $type::is_recent(fetch, entity, row) }
                }))*
            }
        }
    };
}

for_each_tuple!(tuple);
