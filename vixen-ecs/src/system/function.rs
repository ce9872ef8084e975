//! Plain functions as systems.

#![allow(unsafe_code)]

use std::any::type_name;

use super::claims::{Claim, Claims};
use super::param::{Frame, RawParam, SystemParam};
use super::queue::Queue;
use crate::query::Context;
use crate::storage::Tick;
use crate::tuples::for_each_tuple;
use crate::world::World;

/// A function or closure that can run as a system: one whose parameters are all
/// [`SystemParam`]s, up to twelve, or one that takes `&mut World` alone. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system returns nothing, and takes `Query`, `Res`, `ResMut`, `Local`, `Commands`, \
            `Isotopes` and `IsotopeWriter`, or `&mut World` alone"
)]
pub trait IntoSystem<Marker>: Function<Marker> {}

impl<Marker, F: Function<Marker>> IntoSystem<Marker> for F {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system returns nothing, and takes `Query`, `Res`, `ResMut`, `Local`, `Commands`, \
            `Isotopes` and `IsotopeWriter`, or `&mut World` alone"
)]
pub trait Function<Marker> {
    type State: Send + 'static;

    fn declare(claims: &mut Claims) -> Self::State;

    /// # Safety
    /// As [`RawParam::fetch`], for the length of the call.
    unsafe fn call_shared<'w>(&mut self, _state: &'w mut Self::State, _frame: Frame<'w>) {}

    fn call_exclusive(&mut self, _world: &mut World) {}
}

pub struct Exclusive;

impl<F: FnMut(&mut World)> Function<Exclusive> for F {
    type State = ();

    fn declare(claims: &mut Claims) {
        claims.add(Claim::World);
    }

    fn call_exclusive(&mut self, world: &mut World) {
        self(world);
    }
}

macro_rules! function {
    ($($type:ident $index:tt)*) => {
        // The first bound infers the parameters. The second holds for every lifetime, which
        // keeps a system from holding on to one. Both are on `&mut Func`, since on `Func` itself
        // the compiler fails to match the `impl FnMut(..)` that a function returns.
        impl<Func, $($type: SystemParam),*> Function<fn($($type),*)> for Func
        where
            for<'f, 'w> &'f mut Func: FnMut($($type),*) + FnMut($($type::Item<'w>),*),
        {
            type State = <($($type,)*) as RawParam>::State;

            fn declare(claims: &mut Claims) -> Self::State {
                <($($type,)*)>::declare(claims)
            }

            #[inline]
            #[allow(unused_variables, clippy::let_unit_value)]
            unsafe fn call_shared<'w>(&mut self, state: &'w mut Self::State, mut frame: Frame<'w>) {
                /// Picks the second of the two bounds.
                #[inline]
                fn call<$($type),*>(mut function: impl FnMut($($type),*), params: ($($type,)*)) {
                    function($(params.$index),*);
                }
                // SAFETY: the caller's promise.
                call::<$($type::Item<'w>),*>(self, unsafe { <($($type,)*)>::fetch(state, &mut frame) });
            }
        }
    };
}

for_each_tuple!(function);

/// A function with its state. Exactly one of the two methods does anything.
pub(super) trait System {
    /// # Safety
    /// As [`RawParam::fetch`], for the length of the call.
    unsafe fn run_shared(
        &mut self,
        world: &World,
        this_run: Tick,
        last_run: Tick,
        queue: Option<&mut Queue>,
    );

    fn run_exclusive(&mut self, world: &mut World);
}

pub(super) struct Bound<Marker, F: Function<Marker>> {
    function: F,
    state: F::State,
    name: &'static str,
}

impl<Marker, F: Function<Marker>> Bound<Marker, F> {
    /// Panics if the function's own parameters clash.
    pub(super) fn new(function: F) -> (Self, Claims) {
        let mut claims = Claims::new(type_name::<F>());
        (Self { function, state: F::declare(&mut claims), name: claims.name }, claims)
    }
}

impl<Marker, F: Function<Marker>> System for Bound<Marker, F> {
    unsafe fn run_shared(
        &mut self,
        world: &World,
        this_run: Tick,
        last_run: Tick,
        queue: Option<&mut Queue>,
    ) {
        let context = Context { storage: &world.storage, this_run, last_run };
        let frame = Frame { context, resources: &world.resources, queue, system: self.name };
        // SAFETY: the caller's promise.
        unsafe { self.function.call_shared(&mut self.state, frame) }
    }

    fn run_exclusive(&mut self, world: &mut World) {
        self.function.call_exclusive(world);
    }
}
