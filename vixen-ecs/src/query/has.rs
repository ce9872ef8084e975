//! Asking whether an entity has a component, without borrowing it.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use super::cells::{Cells, Source};
use super::footprint::{TypeKey, Use};
use super::term::{Context, Term};
use super::{Chunked, QueryData, ReadOnly};
use crate::component::{Component, TableComponent};
use crate::entity::Entity;
use crate::storage::{Sight, Storage, TableId};

/// A term that gives `true` where [`With<T>`](crate::With) would pass, and `false` elsewhere.
/// It borrows nothing, so it conflicts with no other term or system.
///
/// In a struct that derives [`QueryData`](trait@QueryData), it dereferences to that `bool`.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Frozen;
/// let mut world = World::new();
/// let [yeti, camel] = [world.spawn(Frozen), world.spawn(())];
/// assert!(world.query::<Has<Frozen>>().iter_many([yeti, camel]).eq([true, false]));
/// ```
pub struct Has<T>(bool, PhantomData<fn() -> T>);

impl<T> From<bool> for Has<T> {
    #[inline(always)]
    fn from(has: bool) -> Self {
        Self(has, PhantomData)
    }
}

impl<T> Deref for Has<T> {
    type Target = bool;

    #[inline]
    fn deref(&self) -> &bool {
        &self.0
    }
}

impl<T> Copy for Has<T> {}

impl<T> Clone for Has<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> fmt::Debug for Has<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

// SAFETY: it reads neither values nor ticks, and who holds what stays while any query lives.
unsafe impl<T: Component> Term for Has<T> {
    type Key = Option<&'static T>;
    type Source = Source;
    type Fetch<'w> = Option<Cells<'w, T>>;

    const IS_SPARSE: bool = Cells::<T>::IS_SPARSE;

    #[inline]
    fn declare(_: &mut impl FnMut(Use, TypeKey)) {}

    #[inline]
    fn source(storage: &Storage) -> Source {
        Cells::<T>::source::<false>(storage)
    }

    #[inline(always)]
    unsafe fn fetch<'w>(
        source: &Source,
        context: &Context<'w>,
        sight: Sight,
        table: TableId,
    ) -> Option<Self::Fetch<'w>> {
        // SAFETY: the caller's promise.
        Some(unsafe { Cells::fetch::<false, false>(source, context, sight, table) })
    }
}

impl<T: Component> ReadOnly for Has<T> {}
impl<T: TableComponent> Chunked for Has<T> {}

impl<T: Component> QueryData for Has<T> {
    type Item<'w> = bool;
    type Chunk<'w> = bool;
    type Shared = Self;

    #[inline(always)]
    unsafe fn item<'w>(cells: &Self::Fetch<'w>, entity: Entity, _: usize) -> Self::Item<'w> {
        matches!(cells, Some(cells) if cells.admits(entity))
    }

    #[inline]
    unsafe fn chunk<'w>(cells: Self::Fetch<'w>, _: &'w [Entity]) -> bool {
        cells.is_some()
    }
}
