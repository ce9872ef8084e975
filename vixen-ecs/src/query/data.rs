//! The terms that a query hands out.

use std::ops::{Deref, DerefMut, Range};
use std::{fmt, slice};

use super::cells::{Cells, Source, needs_component};
use super::footprint::{TypeKey, Use};
use super::processor::Processor;
use super::term::{Context, Term, declare_borrows};
use crate::component::{Component, TableComponent};
use crate::entity::Entity;
use crate::storage::{Location, Sight, Storage, TableId, Tick};
use crate::tuples::for_each_tuple;

/// What a [`Query`](crate::Query) hands out: [`Entity`], `&T`, `&mut T`, [`Mut<T>`],
/// [`Has<T>`](crate::Has), an `Option` of a term, or a tuple or a struct of up to twelve.
///
/// Only `#[derive(QueryData)]` implements this for a struct. In
/// [`chunks`](crate::Query::chunks) and [`as_read_only`](crate::Query::as_read_only) it stands for
/// the tuple of its fields.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Position(f32);
/// # #[derive(Clone, Zeroable, Component)] struct Velocity(f32);
/// #[derive(QueryData)]
/// struct Mover<'w> {
///     position: &'w mut Position,
///     velocity: &'w Velocity,
/// }
///
/// let mut world = World::new();
/// let ship = world.spawn((Position(1.0), Velocity(2.0)));
/// world.query_mut::<Mover>().for_each(|mover| mover.position.0 += mover.velocity.0);
/// assert_eq!(world.get::<Position>(ship).unwrap().0, 3.0);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something that a query can fetch",
    note = "use `Entity`, `&T`, `&mut T`, `Mut<T>`, `Has<T>`, `Option<_>`, a tuple of those, \
            or a struct that derives `QueryData`",
    note = "a filter goes into `filtered::<F>()`, or into a `Query`'s second parameter"
)]
pub trait QueryData: Term {
    /// What one entity gives.
    type Item<'w>;
    /// What one table gives in [`chunks`](crate::Query::chunks).
    type Chunk<'w>;
    /// The same terms with `&T` for each that writes, as [`as_read_only`](crate::Query::as_read_only) has.
    type Shared: ReadOnly;

    /// # Safety
    /// `entity` is at `row` of the fetched table and is admitted, and the caller may borrow it
    /// as the term declares for `'w`.
    #[doc(hidden)]
    unsafe fn item<'w>(fetch: &Self::Fetch<'w>, entity: Entity, row: usize) -> Self::Item<'w>;

    /// # Safety
    /// The term is not sparse, `entities` are all the fetched table's, and the caller may borrow
    /// them as the term declares for `'w`.
    #[doc(hidden)]
    unsafe fn chunk<'w>(fetch: Self::Fetch<'w>, entities: &'w [Entity]) -> Self::Chunk<'w>;

    /// Whether the directory alone leads to its items. Unoptimised, a lookup is then several times
    /// as fast, since it builds no fetch.
    #[doc(hidden)]
    const IS_LISTED: bool = false;

    /// Whether the directory has a column of the table for each of its components.
    ///
    /// # Safety
    /// The term is listed, and storage has not changed since it gave the source.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn lists(_source: &Self::Source, _table: TableId) -> bool {
        true
    }

    /// # Safety
    /// The term [`lists`](Self::lists) the table. The rest is as for [`item`](Self::item).
    #[doc(hidden)]
    unsafe fn listed_item<'w>(_source: &Self::Source, _: Entity, _: Location) -> Self::Item<'w> {
        unreachable!("the term is not listed")
    }

    /// Runs `job` with a fetch whose written columns the optimiser knows to overlap nothing.
    ///
    /// # Safety
    /// The term is not sparse, the caller may borrow `rows` of the fetched table as the term
    /// declares, `job` uses only those rows, and the program runs on a `Cpu`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn isolate<'w, Cpu: Processor, R>(
        fetch: Self::Fetch<'w>,
        _rows: Range<usize>,
        job: impl FnOnce(Self::Fetch<'w>) -> R,
    ) -> R {
        job(fetch)
    }
}

/// Terms that write nothing, and so work through `&World` and `&Query`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a read-only term, such as `Entity` or `&T` of a component",
    note = "a query that writes needs `iter_mut`, `get_mut`, `single_mut` or `for_each`, and \
            outside a system `query_mut`",
    note = "in place of `iter_many`, it calls `get_mut` in a loop",
    note = "a component needs `#[derive(Clone, Zeroable, Component)]`, and an isotope or a \
            relation is read through `Isotopes` or `Relations`"
)]
pub trait ReadOnly: QueryData {}

/// Terms and filters that treat all rows of a table alike, and so work in
/// [`chunks`](crate::Query::chunks).
#[diagnostic::on_unimplemented(
    message = "`{Self}` works row by row, so it cannot be used with `chunks`",
    note = "use `for_each` or `iter` instead"
)]
pub trait Chunked: Term {}

// SAFETY: it borrows nothing.
unsafe impl Term for Entity {
    type Key = Self;
    type Source = ();
    type Fetch<'w> = ();

    #[inline]
    fn declare(_: &mut impl FnMut(Use, TypeKey)) {}

    #[inline]
    fn source(_: &Storage) {}

    #[inline(always)]
    unsafe fn fetch<'w>(_: &(), _: &Context<'w>, _: Sight, _: TableId) -> Option<Self::Fetch<'w>> {
        Some(())
    }
}

impl ReadOnly for Entity {}
impl Chunked for Entity {}

impl QueryData for Entity {
    type Item<'w> = Self;
    type Chunk<'w> = &'w [Self];
    type Shared = Self;

    #[inline(always)]
    unsafe fn item<'w>(_: &Self::Fetch<'w>, entity: Entity, _: usize) -> Self::Item<'w> {
        entity
    }

    const IS_LISTED: bool = true;

    #[inline(always)]
    unsafe fn listed_item<'w>(_: &(), entity: Entity, _: Location) -> Self::Item<'w> {
        entity
    }

    #[inline]
    unsafe fn chunk<'w>(_: Self::Fetch<'w>, entities: &'w [Entity]) -> &'w [Self] {
        entities
    }
}

// SAFETY: it declares the read.
unsafe impl<T: Component> Term for &T {
    type Key = &'static T;
    needs_component!(T: Read, With; ticks: false, writes: false);
}

impl<T: Component> ReadOnly for &T {}
impl<T: TableComponent> Chunked for &T {}

impl<T: Component> QueryData for &T {
    type Item<'w> = &'w T;
    type Chunk<'w> = &'w [T];
    type Shared = Self;

    #[inline(always)]
    unsafe fn item<'w>(cells: &Self::Fetch<'w>, entity: Entity, row: usize) -> &'w T {
        // SAFETY: the offset is that of the entity's value, which the caller may read.
        unsafe { cells.values.add(cells.offset(entity, row)).as_ref() }
    }

    const IS_LISTED: bool = !Cells::<T>::IS_SPARSE;

    #[inline(always)]
    unsafe fn lists(source: &Source, table: TableId) -> bool {
        // SAFETY: the caller's promise.
        unsafe { source.lists(table) }
    }

    #[inline(always)]
    unsafe fn listed_item<'w>(source: &Source, _: Entity, at: Location) -> Self::Item<'w> {
        // SAFETY: the caller's promise, and the source is of `T`.
        unsafe { &*source.listed::<T, false>(at) }
    }

    #[inline]
    unsafe fn chunk<'w>(cells: Self::Fetch<'w>, entities: &'w [Entity]) -> &'w [T] {
        // SAFETY: the column has a value for each entity, and the caller may read them.
        unsafe { slice::from_raw_parts(cells.values.as_ptr(), entities.len()) }
    }
}

// SAFETY: it declares the write.
unsafe impl<T: Component> Term for &mut T {
    type Key = &'static T;
    needs_component!(T: Write, With; ticks: true, writes: true);
}

impl<T: TableComponent> Chunked for &mut T {}

impl<'a, T: Component> QueryData for &'a mut T {
    type Item<'w> = &'w mut T;
    type Chunk<'w> = &'w mut [T];
    type Shared = &'a T;

    #[inline(always)]
    unsafe fn item<'w>(cells: &Self::Fetch<'w>, entity: Entity, row: usize) -> &'w mut T {
        let offset = cells.offset(entity, row);
        // SAFETY: the offset is that of the entity's value, and of its tick if `T` is tracked.
        // The caller may write both.
        unsafe {
            if Cells::<T>::IS_TRACKED {
                cells.changed.add(offset).write(cells.this_run);
            }
            cells.values.add(offset).as_mut()
        }
    }

    const IS_LISTED: bool = !Cells::<T>::IS_SPARSE && !Cells::<T>::IS_TRACKED;

    #[inline(always)]
    unsafe fn lists(source: &Source, table: TableId) -> bool {
        // SAFETY: the caller's promise.
        unsafe { source.lists(table) }
    }

    #[inline(always)]
    unsafe fn listed_item<'w>(source: &Source, _: Entity, at: Location) -> Self::Item<'w> {
        // SAFETY: the caller's promise, and the source is of `T`.
        unsafe { &mut *source.listed::<T, true>(at) }
    }

    #[inline]
    unsafe fn chunk<'w>(cells: Self::Fetch<'w>, entities: &'w [Entity]) -> &'w mut [T] {
        // SAFETY: there is a value for each entity, and a tick if `T` is tracked, and the caller
        // may write them.
        unsafe {
            if Cells::<T>::IS_TRACKED {
                slice::from_raw_parts_mut(cells.changed.as_ptr(), entities.len())
                    .fill(cells.this_run);
            }
            slice::from_raw_parts_mut(cells.values.as_ptr(), entities.len())
        }
    }

    #[inline(always)]
    unsafe fn isolate<'w, Cpu: Processor, R>(
        mut cells: Self::Fetch<'w>,
        rows: Range<usize>,
        job: impl FnOnce(Self::Fetch<'w>) -> R,
    ) -> R {
        // SAFETY: the caller may write these rows, and `job` reaches them only through the
        // pointer derived here, which is moved back to row 0 within the same allocation. So
        // do the items that it keeps, and while they live no other slice covers their rows.
        unsafe {
            let values =
                slice::from_raw_parts_mut(cells.values.add(rows.start).as_ptr(), rows.len());
            Cpu::unaliased(
                values,
                #[inline(always)]
                move |first| {
                    cells.values = first.sub(rows.start);
                    job(cells)
                },
            )
        }
    }
}

/// Like `&mut T`, but it counts as a change only if it is written through.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Zeroable, Component)]
/// #[vixen(tracked)]
/// struct Health(u32);
///
/// fn cap(mut healths: Query<Mut<Health>>) {
///     for mut health in &mut healths {
///         if health.0 > 100 {
///             health.0 = 100;
///         }
///     }
/// }
/// # World::new().run(cap).unwrap();
/// ```
pub struct Mut<'w, T> {
    value: &'w mut T,
    /// `None` if `T` is not tracked.
    changed: Option<&'w mut Tick>,
    now: Tick,
}

impl<'w, T> Mut<'w, T> {
    /// The plain reference. This counts as a change.
    #[inline]
    pub fn into_inner(mut self) -> &'w mut T {
        self.deref_mut();
        self.value
    }
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Mut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        if let Some(changed) = &mut self.changed {
            **changed = self.now;
        }
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

// SAFETY: it declares the write.
unsafe impl<T: Component> Term for Mut<'_, T> {
    type Key = &'static T;
    needs_component!(T: Write, With; ticks: true, writes: true);
}

impl<'a, T: Component> QueryData for Mut<'a, T> {
    type Item<'w> = Mut<'w, T>;
    type Chunk<'w> = ();
    type Shared = &'a T;

    #[inline(always)]
    unsafe fn item<'w>(cells: &Self::Fetch<'w>, entity: Entity, row: usize) -> Mut<'w, T> {
        let offset = cells.offset(entity, row);
        // SAFETY: the offset is that of the entity's value, and of its tick if `T` is tracked.
        // The caller may write both.
        unsafe {
            let changed = Cells::<T>::IS_TRACKED.then(|| cells.changed.add(offset).as_mut());
            Mut { value: cells.values.add(offset).as_mut(), changed, now: cells.this_run }
        }
    }

    unsafe fn chunk<'w>(_: Self::Fetch<'w>, _: &'w [Entity]) {}
}

// SAFETY: it declares the borrows of `D`, and no condition.
unsafe impl<D: QueryData> Term for Option<D> {
    type Key = Option<D::Key>;
    type Source = D::Source;
    type Fetch<'w> = Option<D::Fetch<'w>>;

    const WRITES: bool = D::WRITES;
    const IS_SPARSE: bool = D::IS_SPARSE;

    #[inline]
    fn declare(visit: &mut impl FnMut(Use, TypeKey)) {
        declare_borrows::<D>(visit);
    }

    #[inline]
    fn source(storage: &Storage) -> D::Source {
        D::source(storage)
    }

    #[inline(always)]
    unsafe fn fetch<'w>(
        source: &Self::Source,
        context: &Context<'w>,
        sight: Sight,
        table: TableId,
    ) -> Option<Self::Fetch<'w>> {
        // SAFETY: the caller's promise.
        Some(unsafe { D::fetch(source, context, sight, table) })
    }
}

impl<D: ReadOnly> ReadOnly for Option<D> {}
impl<D: QueryData + Chunked> Chunked for Option<D> {}

impl<D: QueryData> QueryData for Option<D> {
    type Item<'w> = Option<D::Item<'w>>;
    type Chunk<'w> = Option<D::Chunk<'w>>;
    type Shared = Option<D::Shared>;

    #[inline(always)]
    unsafe fn item<'w>(fetch: &Self::Fetch<'w>, entity: Entity, row: usize) -> Self::Item<'w> {
        match fetch {
            // SAFETY: the caller's promise, and `D` has admitted the entity.
            Some(fetch) if D::admits(fetch, entity) => Some(unsafe { D::item(fetch, entity, row) }),
            _ => None,
        }
    }

    #[inline]
    unsafe fn chunk<'w>(fetch: Self::Fetch<'w>, entities: &'w [Entity]) -> Self::Chunk<'w> {
        // SAFETY: the caller's promise.
        Some(unsafe { D::chunk(fetch?, entities) })
    }
}

/// Nests the `isolate` of each element of `$fetch`, with `$job` innermost.
macro_rules! isolate_each {
    ($fetch:ident $rows:ident $job:ident) => { $job($fetch) };
    ($fetch:ident $rows:ident $job:ident $type:ident $index:tt $($rest:tt)*) => {
        $type::isolate::<Cpu, R>($fetch.$index, $rows.clone(), #[inline(always)] move |isolated| {
            $fetch.$index = isolated;
            isolate_each!($fetch $rows $job $($rest)*)
        })
    };
}

macro_rules! tuple {
    ($($type:ident $index:tt)*) => {
        impl<$($type: ReadOnly),*> ReadOnly for ($($type,)*) {}
        impl<$($type: Chunked),*> Chunked for ($($type,)*) {}

        #[allow(unused_variables, unused_mut, unused_unsafe, clippy::unused_unit)]
        impl<$($type: QueryData),*> QueryData for ($($type,)*) {
            type Item<'w> = ($($type::Item<'w>,)*);
            type Chunk<'w> = ($($type::Chunk<'w>,)*);
            type Shared = ($($type::Shared,)*);

            #[inline(always)]
            unsafe fn item<'w>(fetch: &Self::Fetch<'w>, entity: Entity, row: usize) -> Self::Item<'w> {
                // SAFETY: the caller's promise covers each element.
                unsafe { ($($type::item(&fetch.$index, entity, row),)*) }
            }

            const IS_LISTED: bool = true $(&& $type::IS_LISTED)*;

            #[inline(always)]
            unsafe fn lists(source: &Self::Source, table: TableId) -> bool {
                // SAFETY: the caller's promise covers each element.
                unsafe { true $(&& $type::lists(&source.$index, table))* }
            }

            #[inline(always)]
            unsafe fn listed_item<'w>(source: &Self::Source, entity: Entity, at: Location) -> Self::Item<'w> {
                // SAFETY: the caller's promise covers each element.
                unsafe { ($($type::listed_item(&source.$index, entity, at),)*) }
            }

            #[inline]
            unsafe fn chunk<'w>(fetch: Self::Fetch<'w>, entities: &'w [Entity]) -> Self::Chunk<'w> {
                // SAFETY: the caller's promise covers each element.
                unsafe { ($($type::chunk(fetch.$index, entities),)*) }
            }

            #[inline(always)]
            unsafe fn isolate<'w, Cpu: Processor, R>(mut fetch: Self::Fetch<'w>, rows: Range<usize>, job: impl FnOnce(Self::Fetch<'w>) -> R) -> R {
                // SAFETY: the caller's promise covers each element.
                unsafe { isolate_each!(fetch rows job $($type $index)*) }
            }
        }
    };
}

for_each_tuple!(tuple);
