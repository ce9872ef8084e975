//! Plain functions as systems and as conditions.

#![allow(unsafe_code)]

use std::any::type_name;
use std::fmt::Display;

use super::claims::{Claim, Claims};
use super::failure::Report;
use super::param::{Frame, RawParam, SystemParam};
use crate::tuples::for_each_tuple;
use crate::world::World;

/// What a function may return.
pub trait Outcome {
    /// Reports an error, and says whether what this guards may run.
    fn settle(self, report: Report<'_>) -> bool;
}

/// What a system may return.
pub trait SystemOutcome: Outcome {}

impl Outcome for bool {
    #[inline]
    fn settle(self, _: Report<'_>) -> bool {
        self
    }
}

impl SystemOutcome for () {}

impl Outcome for () {
    #[inline]
    fn settle(self, _: Report<'_>) -> bool {
        true
    }
}

// No conversion takes both `Box<dyn Error>` and `Box<dyn Error + Send + Sync>`, but `Display` does.
impl<E: Display + 'static> SystemOutcome for Result<(), E> {}

impl<E: Display + 'static> Outcome for Result<(), E> {
    #[inline]
    fn settle(self, report: Report<'_>) -> bool {
        self.inspect_err(|error| report.fail_with(error, error)).is_ok()
    }
}

/// Names the type `!`, which a closure such as `|| todo!()` returns.
pub trait Returns {
    type Output;
}

impl<R> Returns for fn() -> R {
    type Output = R;
}

type Never = <fn() -> ! as Returns>::Output;

impl SystemOutcome for Never {}

impl Outcome for Never {
    fn settle(self, _: Report<'_>) -> bool {
        self
    }
}

/// Exactly one of the two calls does anything.
pub trait Function<Marker> {
    type Params: RawParam;
    type Output: Outcome;

    fn declare(claims: &mut Claims) -> <Self::Params as RawParam>::State {
        Self::Params::declare(claims)
    }

    /// # Safety
    /// As [`RawParam::fetch`], for the length of the call.
    unsafe fn call_shared<'w>(
        &mut self,
        _state: &'w mut <Self::Params as RawParam>::State,
        _frame: &mut Frame<'w>,
    ) -> bool {
        true
    }

    fn call_exclusive(&mut self, _world: &mut World, _report: Report<'_>) {}
}

pub struct Exclusive<Output>(Output);

impl<F: FnMut(&mut World) -> Output, Output: SystemOutcome> Function<Exclusive<Output>> for F {
    type Params = ();
    type Output = Output;

    fn declare(claims: &mut Claims) {
        claims.add(Claim::World);
    }

    fn call_exclusive(&mut self, world: &mut World, report: Report<'_>) {
        self(world).settle(report);
    }
}

macro_rules! function {
    ($($type:ident $index:tt)*) => {
        // The first bound infers the parameters. The second holds for every lifetime, which
        // keeps a system from holding on to one. Both are on `&mut Func`, since on `Func` itself
        // the compiler fails to match the `impl FnMut(..)` that a function returns.
        impl<Func, Out: Outcome, $($type: SystemParam),*> Function<fn($($type),*) -> Out> for Func
        where
            for<'f, 'w> &'f mut Func: FnMut($($type),*) -> Out + FnMut($($type::Item<'w>),*) -> Out,
        {
            type Params = ($($type,)*);
            type Output = Out;

            #[inline]
            #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
            unsafe fn call_shared<'w>(&mut self, state: &'w mut ($($type::State,)*), frame: &mut Frame<'w>) -> bool {
                /// Picks the second of the two bounds.
                #[inline]
                fn call<Out, $($type),*>(mut function: impl FnMut($($type),*) -> Out, params: ($($type,)*)) -> Out {
                    function($(params.$index),*)
                }
                // SAFETY: the caller's promise, and `declare` refused parameters that clash.
                let params = unsafe { ($($type::fetch(&mut state.$index, frame),)*) };
                call::<Out, $($type::Item<'w>),*>(self, params).settle(frame.report)
            }
        }
    };
}

for_each_tuple!(function);

/// A [`Function`] with its state.
pub trait System {
    /// # Safety
    /// As [`RawParam::fetch`], for the length of the call.
    unsafe fn run_shared<'w>(&'w mut self, frame: &mut Frame<'w>) -> bool;

    fn run_exclusive(&mut self, world: &mut World, report: Report<'_>);
}

pub(super) struct Bound<Marker, F: Function<Marker>> {
    function: F,
    state: <F::Params as RawParam>::State,
}

impl<Marker, F: Function<Marker>> Bound<Marker, F> {
    /// Panics if the function's own parameters clash.
    pub(super) fn new(function: F) -> (Box<Self>, Claims) {
        let mut claims = Claims::new(type_name::<F>());
        (Box::new(Self { function, state: F::declare(&mut claims) }), claims)
    }
}

impl<Marker, F: Function<Marker>> System for Bound<Marker, F> {
    unsafe fn run_shared<'w>(&'w mut self, frame: &mut Frame<'w>) -> bool {
        // SAFETY: the caller's promise.
        unsafe { self.function.call_shared(&mut self.state, frame) }
    }

    fn run_exclusive(&mut self, world: &mut World, report: Report<'_>) {
        self.function.call_exclusive(world, report);
    }
}
