//! The one entity that a system is about.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{Frame, RawParam, ReadOnlyParam, SystemParam};
use crate::error::{Error, ErrorKind};
use crate::query::{Context, Query, QueryData, QueryFilter, ReadOnly};
use crate::system::claims::Claims;

/// A system parameter with the terms of the only entity that matches. It dereferences to them.
///
/// If none matches or several do, the system is left out, and the run lists that as a failure.
/// An `Option<Single>` allows none.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Health(u32);
/// # #[derive(Clone, Zeroable, Component)] struct Hero;
/// fn heal(mut health: Single<&mut Health, With<Hero>>) {
///     health.0 += 1;
/// }
///
/// let mut world = World::new();
/// assert!(world.run(heal).is_err());
/// let hero = world.spawn((Hero, Health(5)));
/// world.run(heal)?;
/// assert_eq!(world.get::<Health>(hero).unwrap().0, 6);
/// # Ok::<(), vixen_ecs::RunError>(())
/// ```
pub struct Single<'w, D: QueryData, F: QueryFilter = ()> {
    item: D::Item<'w>,
    filter: PhantomData<fn() -> F>,
}

impl<'w, D: QueryData, F: QueryFilter> Single<'w, D, F> {
    /// The terms themselves, as for taking a tuple apart.
    #[inline]
    pub fn into_inner(self) -> D::Item<'w> {
        self.item
    }

    /// # Safety
    /// The context allows what the query declares.
    unsafe fn check<const MAY_LACK: bool>(context: Context<'_>) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        match unsafe { Query::<D, F>::new(context) }.first_two() {
            [None, _] if !MAY_LACK => Err(Self::refusal(ErrorKind::NoMatch)),
            [_, Some(_)] => Err(Self::refusal(ErrorKind::SeveralMatches)),
            _ => Ok(()),
        }
    }

    #[cold]
    fn refusal(kind: ErrorKind) -> Error {
        let name = format_args!("Single<{}, {}>", type_name::<D>(), type_name::<F>());
        let message = match kind {
            ErrorKind::NoMatch => {
                format!("no entity matches {name}; take it in an `Option` if that can happen")
            }
            _ => format!("several entities match {name}; take a `Query` if that can happen"),
        };
        Error::new(kind, message)
    }
}

impl<'w, D: QueryData, F: QueryFilter> Deref for Single<'w, D, F> {
    type Target = D::Item<'w>;

    #[inline]
    fn deref(&self) -> &D::Item<'w> {
        &self.item
    }
}

impl<'w, D: QueryData, F: QueryFilter> DerefMut for Single<'w, D, F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut D::Item<'w> {
        &mut self.item
    }
}

impl<'w, D: QueryData<Item<'w>: fmt::Debug>, F: QueryFilter> fmt::Debug for Single<'w, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.item.fmt(f)
    }
}

impl<D: QueryData, F: QueryFilter> SystemParam for Option<Single<'_, D, F>> {}
impl<D: ReadOnly, F: QueryFilter> ReadOnlyParam for Option<Single<'_, D, F>> {}

impl<D: QueryData, F: QueryFilter> RawParam for Option<Single<'_, D, F>> {
    type State = ();
    type Item<'w> = Option<Single<'w, D, F>>;

    fn declare(claims: &mut Claims) {
        Query::<D, F>::declare(claims);
        claims.checks.push(Single::<D, F>::check::<true>);
    }

    #[inline]
    unsafe fn fetch<'w>(state: &'w mut (), frame: &mut Frame<'w>) -> Self::Item<'w> {
        // SAFETY: the caller's promise, and this has made the query's claim.
        let query = unsafe { Query::<D, F>::fetch(state, frame) };
        let [entity, _] = query.first_two();
        Some(Single { item: query.into_item(entity?), filter: PhantomData })
    }
}

impl<D: QueryData, F: QueryFilter> SystemParam for Single<'_, D, F> {}
impl<D: ReadOnly, F: QueryFilter> ReadOnlyParam for Single<'_, D, F> {}

impl<D: QueryData, F: QueryFilter> RawParam for Single<'_, D, F> {
    type State = ();
    type Item<'w> = Single<'w, D, F>;

    fn declare(claims: &mut Claims) {
        Query::<D, F>::declare(claims);
        claims.checks.push(Single::<D, F>::check::<false>);
    }

    #[inline]
    unsafe fn fetch<'w>(state: &'w mut (), frame: &mut Frame<'w>) -> Self::Item<'w> {
        // SAFETY: the caller's promise; the optional form makes the same claim.
        unsafe { <Option<Self>>::fetch(state, frame) }.expect("it is checked before a run")
    }
}
