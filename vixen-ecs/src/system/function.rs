//! Plain functions as systems and as conditions.

#![allow(unsafe_code)]

use std::any::type_name;
use std::fmt::Display;

use super::claims::{Claim, Claims};
use super::failure::Report;
use super::name::SystemName;
use super::param::{Frame, RawParam, SystemParam};
use super::schedule::Schedule;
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
    type Output;

    fn declare(claims: &mut Claims) -> <Self::Params as RawParam>::State {
        Self::Params::declare(claims)
    }

    /// # Safety
    /// As [`RawParam::fetch`], for the length of the call.
    unsafe fn call_shared<'w>(
        &mut self,
        _state: &'w mut <Self::Params as RawParam>::State,
        _frame: &mut Frame<'w>,
    ) -> Option<Self::Output> {
        None
    }

    fn call_exclusive(&mut self, _world: &mut World) -> Option<Self::Output> {
        None
    }
}

pub struct Exclusive<Output>(Output);

impl<F: FnMut(&mut World) -> Output, Output> Function<Exclusive<Output>> for F {
    type Params = ();
    type Output = Output;

    fn declare(claims: &mut Claims) {
        claims.add(Claim::World);
    }

    fn call_exclusive(&mut self, world: &mut World) -> Option<Output> {
        Some(self(world))
    }
}

macro_rules! function {
    ($($type:ident $index:tt)*) => {
        // The first bound infers the parameters. The second holds for every lifetime, which
        // keeps a system from holding on to one. Both are on `&mut Func`, since on `Func` itself
        // the compiler fails to match the `impl FnMut(..)` that a function returns.
        impl<Func, Out, $($type: SystemParam),*> Function<fn($($type),*) -> Out> for Func
        where
            for<'f, 'w> &'f mut Func: FnMut($($type),*) -> Out + FnMut($($type::Item<'w>),*) -> Out,
        {
            type Params = ($($type,)*);
            type Output = Out;

            #[inline]
            #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
            unsafe fn call_shared<'w>(&mut self, state: &'w mut ($($type::State,)*), frame: &mut Frame<'w>) -> Option<Out> {
                /// Picks the second of the two bounds.
                #[inline]
                fn call<Out, $($type),*>(mut function: impl FnMut($($type),*) -> Out, params: ($($type,)*)) -> Out {
                    function($(params.$index),*)
                }
                // SAFETY: the caller's promise, and `declare` refused parameters that clash.
                let params = unsafe { ($($type::fetch(&mut state.$index, frame),)*) };
                Some(call::<Out, $($type::Item<'w>),*>(self, params))
            }
        }
    };
}

for_each_tuple!(function);

/// A [`Function`] with its state.
pub trait System {
    /// # Safety
    /// As [`RawParam::fetch`], for the length of the call.
    unsafe fn run_shared<'w>(&'w mut self, _frame: &mut Frame<'w>) -> bool {
        true
    }

    fn run_exclusive(&mut self, _world: &mut World, _report: Report<'_>) {}

    /// For one that takes the world, and has systems of its own.
    fn attach(&self, _world: &mut World) {}

    /// For the same, when a condition has it left out.
    fn skip(&self, _world: &mut World, _name: &SystemName) {}

    /// For the same, the schedule that it runs.
    fn inner(&self) -> Option<&Schedule> {
        None
    }

    fn inner_mut(&mut self) -> Option<&mut Schedule> {
        None
    }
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

impl<Marker, F: Function<Marker, Output: Outcome>> System for Bound<Marker, F> {
    unsafe fn run_shared<'w>(&'w mut self, frame: &mut Frame<'w>) -> bool {
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.function.call_shared(&mut self.state, frame) };
        outcome.is_none_or(|outcome| outcome.settle(frame.report))
    }

    fn run_exclusive(&mut self, world: &mut World, report: Report<'_>) {
        if let Some(outcome) = self.function.call_exclusive(world) {
            outcome.settle(report);
        }
    }
}

/// A function whose result is kept.
pub(super) struct Evaluation<'o, Marker, F: Function<Marker>> {
    pub(super) bound: Bound<Marker, F>,
    pub(super) output: &'o mut Option<F::Output>,
}

impl<Marker, F: Function<Marker>> System for Evaluation<'_, Marker, F> {
    unsafe fn run_shared<'w>(&'w mut self, frame: &mut Frame<'w>) -> bool {
        // SAFETY: the caller's promise.
        *self.output = unsafe { self.bound.function.call_shared(&mut self.bound.state, frame) };
        true
    }

    fn run_exclusive(&mut self, world: &mut World, _: Report<'_>) {
        if let Some(output) = self.bound.function.call_exclusive(world) {
            *self.output = Some(output);
        }
    }
}

pub(super) struct Negation<S: ?Sized>(pub(super) Box<S>);

impl<S: System + ?Sized> System for Negation<S> {
    unsafe fn run_shared<'w>(&'w mut self, frame: &mut Frame<'w>) -> bool {
        // SAFETY: the caller's promise.
        !unsafe { self.0.run_shared(frame) }
    }
}
