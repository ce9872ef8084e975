//! The parameters of a system, which split the world between them.

#![allow(unsafe_code)]

mod composite;
mod events;
mod hierarchy;
mod resources;
mod single;

pub use composite::{Composite, Declarer, Supplier};
pub use events::{EventReader, EventWriter, Removed};
pub use hierarchy::Hierarchy;
pub use resources::{Res, ResMut};
pub use single::Single;

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::Commands;
use super::claims::{Claim, Claims};
use super::curiosity::Curiosity;
use super::failure::Report;
use super::queue::Queue;
use super::turn::Turn;
use crate::component::{Isotope, Relation};
use crate::query::{
    Context, Footprint, IsotopeWriter, Isotopes, Query, QueryData, QueryFilter, ReadOnly,
    RelationWriter, Relations, TypeKey,
};
use crate::storage::Tick;
use crate::tuples::for_each_tuple;
use crate::world::World;

/// What a system can take: [`Query`], [`Single`], [`Res`], [`ResMut`], an `Option` of the last three, [`Local`],
/// [`Commands`], [`EventReader`], [`EventWriter`], [`Removed`], [`Hierarchy`], [`Isotopes`],
/// [`IsotopeWriter`], [`Relations`], [`RelationWriter`], or a tuple or a struct of those.
///
/// Only `#[derive(SystemParam)]` implements this for a struct. The terms of a query in one are
/// written with `'static`.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Health(u32);
/// struct Potency(u32);
///
/// #[derive(SystemParam)]
/// struct Healer<'w> {
///     patients: Query<'w, &'static mut Health>,
///     potency: Res<'w, Potency>,
/// }
///
/// fn heal(mut healer: Healer) {
///     healer.patients.for_each(|health| health.0 += healer.potency.0);
/// }
///
/// let mut world = World::new();
/// world.insert_resource(Potency(5));
/// let patient = world.spawn(Health(1));
/// world.run(heal)?;
/// assert_eq!(world.get::<Health>(patient).unwrap().0, 6);
/// # Ok::<(), vixen_ecs::RunError>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system parameter",
    note = "use `Query`, `Single`, `Res`, `ResMut`, `Local`, `Commands`, `EventReader`, `EventWriter`, \
            `Removed`, `Hierarchy`, `Isotopes`, `IsotopeWriter`, `Relations`, `RelationWriter`, \
            or a struct that derives `SystemParam`"
)]
pub trait SystemParam: RawParam {}

/// What a condition can take. Soundness rests on the claims, and not on this.
#[doc(hidden)]
pub trait ReadOnlyParam {}

impl<D: ReadOnly, F: QueryFilter> ReadOnlyParam for Query<'_, D, F> {}
impl<S> ReadOnlyParam for Local<'_, S> {}

pub trait RawParam {
    /// What the system keeps between runs.
    type State: Send + 'static;
    type Item<'w>;

    fn declare(claims: &mut Claims) -> Self::State;

    /// # Safety
    /// For `'w`, nothing that clashes with the declared claims uses the world.
    unsafe fn fetch<'w>(state: &'w mut Self::State, frame: &mut Frame<'w>) -> Self::Item<'w>;
}

/// What one run of one system draws its parameters from.
pub struct Frame<'w> {
    pub(super) world: &'w World,
    pub(super) this_run: Tick,
    pub(super) last_run: Tick,
    pub(super) commands: Option<(&'w mut Queue, Turn<'w>)>,
    pub(super) report: Report<'w>,
    pub(super) curiosity: &'w Curiosity,
}

impl<'w> Frame<'w> {
    #[inline]
    pub(super) fn context(&self) -> Context<'w> {
        Context { storage: &self.world.storage, this_run: self.this_run, last_run: self.last_run }
    }
}

impl<D: QueryData, F: QueryFilter> SystemParam for Query<'_, D, F> {}

impl<D: QueryData, F: QueryFilter> RawParam for Query<'_, D, F> {
    type State = ();
    type Item<'w> = Query<'w, D, F>;

    fn declare(claims: &mut Claims) {
        claims.is_timed |= F::IS_TIMED;
        let footprint = Footprint::of::<D, F>()
            .unwrap_or_else(|name| claims.refuse(name, "name it once in the query"));
        claims.add(Claim::Query(footprint));
    }

    #[inline]
    unsafe fn fetch<'w>(_: &'w mut (), frame: &mut Frame<'w>) -> Self::Item<'w> {
        // SAFETY: the caller's promise, and `declare` refused a query that aliases itself.
        unsafe { Query::new(frame.context()) }
    }
}

/// A system's own scratch value, which starts as `S::default()` and lasts between its runs.
/// A snapshot never restores it.
pub struct Local<'w, S>(&'w mut S);

impl<S> Deref for Local<'_, S> {
    type Target = S;

    #[inline]
    fn deref(&self) -> &S {
        self.0
    }
}

impl<S> DerefMut for Local<'_, S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut S {
        self.0
    }
}

impl<S: fmt::Debug> fmt::Debug for Local<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<S: Default + Send + 'static> SystemParam for Local<'_, S> {}

impl<S: Default + Send + 'static> RawParam for Local<'_, S> {
    type State = S;
    type Item<'w> = Local<'w, S>;

    fn declare(_: &mut Claims) -> S {
        S::default()
    }

    #[inline]
    unsafe fn fetch<'w>(state: &'w mut S, _: &mut Frame<'w>) -> Self::Item<'w> {
        Local(state)
    }
}

impl SystemParam for Commands<'_> {}

impl RawParam for Commands<'_> {
    type State = ();
    type Item<'w> = Commands<'w>;

    fn declare(claims: &mut Claims) {
        claims.add(Claim::Commands);
    }

    #[inline]
    unsafe fn fetch<'w>(_: &'w mut (), frame: &mut Frame<'w>) -> Self::Item<'w> {
        let (queue, turn) = frame.commands.take().expect("a system that claims a queue has one");
        Commands::new(queue, turn, frame.report.system)
    }
}

macro_rules! keyed_params {
    ($bound:ident, $reader:ident, $writer:ident) => {
        impl<T: $bound> SystemParam for $reader<'_, T> {}
        impl<T: $bound> ReadOnlyParam for $reader<'_, T> {}

        impl<T: $bound> RawParam for $reader<'_, T> {
            type State = ();
            type Item<'w> = $reader<'w, T>;

            fn declare(claims: &mut Claims) {
                claims.add(Claim::Keyed { key: TypeKey::of::<T>(), writes: false });
            }

            unsafe fn fetch<'w>(_: &'w mut (), frame: &mut Frame<'w>) -> Self::Item<'w> {
                $reader::new(&frame.world.storage)
            }
        }

        impl<T: $bound> SystemParam for $writer<'_, T> {}

        impl<T: $bound> RawParam for $writer<'_, T> {
            type State = ();
            type Item<'w> = $writer<'w, T>;

            fn declare(claims: &mut Claims) {
                claims.add(Claim::Keyed { key: TypeKey::of::<T>(), writes: true });
            }

            unsafe fn fetch<'w>(_: &'w mut (), frame: &mut Frame<'w>) -> Self::Item<'w> {
                // SAFETY: the caller's promise.
                unsafe { $writer::new(&frame.world.storage) }
            }
        }
    };
}

keyed_params!(Isotope, Isotopes, IsotopeWriter);
keyed_params!(Relation, Relations, RelationWriter);

macro_rules! tuple {
    ($($type:ident $index:tt)*) => {
        impl<$($type: SystemParam),*> SystemParam for ($($type,)*) {}
        impl<$($type: ReadOnlyParam),*> ReadOnlyParam for ($($type,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($type: SystemParam),*> RawParam for ($($type,)*) {
            type State = ($($type::State,)*);
            type Item<'w> = ($($type::Item<'w>,)*);

            fn declare(claims: &mut Claims) -> Self::State {
                ($($type::declare(claims),)*)
            }

            #[inline]
            unsafe fn fetch<'w>(state: &'w mut Self::State, frame: &mut Frame<'w>) -> Self::Item<'w> {
                // SAFETY: the caller's promise, and `declare` refused elements that clash.
                unsafe { ($($type::fetch(&mut state.$index, frame),)*) }
            }
        }
    };
}

for_each_tuple!(tuple);
