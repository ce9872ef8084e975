//! What can guard a system or a phase.

use super::Res;
use super::entry::{Part, Sendable};
use super::function::{Bound, Function};
use super::param::ReadOnlyParam;
use crate::component::{Resource, Standing};
use crate::world::StateType;

/// A function or closure that can guard a system or a phase: one that returns `bool`, and whose
/// parameters only read. The trait is sealed.
///
/// Its readers pass over the events that it leaves unread, so `!events.is_empty()` holds once.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a condition",
    note = "a condition returns `bool`, and only reads: it takes `Res`, `Local`, `EventReader`, \
            `Removed`, `Hierarchy`, `Isotopes`, `Relations`, or a `Query` or `Single` without `&mut` or `Mut`"
)]
pub trait Condition<Marker>: IntoPart<Marker> {}

#[diagnostic::do_not_recommend]
impl<Marker, F: IntoPart<Marker>> Condition<Marker> for F {}

pub trait IntoPart<Marker> {
    fn into_part<'a>(self) -> Part<Sendable<'a>>
    where
        Self: Send + 'a,
        Marker: 'a;
}

impl<Marker, F: Function<Marker, Output = bool, Params: ReadOnlyParam>> IntoPart<Marker> for F {
    fn into_part<'a>(self) -> Part<Sendable<'a>>
    where
        Self: Send + 'a,
        Marker: 'a,
    {
        let (system, claims) = Bound::new(self);
        Part::new(system, claims)
    }
}

/// The condition that holds where `condition` does not. If that lacks a resource, neither holds.
///
/// ```
/// # use vixen_ecs::{not, prelude::*};
/// # #[derive(Clone, bytemuck::Zeroable, Component)] struct Monster;
/// let is_calm = |monsters: Query<&Monster>| monsters.is_empty();
/// World::new().run((|| panic!("there are no monsters")).run_if(not(is_calm)))?;
/// # Ok::<(), vixen_ecs::RunError>(())
/// ```
pub fn not<Marker, C: Condition<Marker>>(condition: C) -> Not<C> {
    Not(condition)
}

/// The condition that [`not`] gives.
#[derive(Clone, Copy, Debug)]
#[must_use = "a condition does nothing until it is given to `run_if`"]
pub struct Not<C>(C);

pub struct Negated<Marker>(Marker);

impl<Marker, C: IntoPart<Marker> + Send> IntoPart<Negated<Marker>> for Not<C> {
    fn into_part<'a>(self) -> Part<Sendable<'a>>
    where
        Self: 'a,
        Negated<Marker>: 'a,
    {
        self.0.into_part().negated()
    }
}

/// The condition that holds while this value of a state is the entered one. See
/// [`Schedule::on_enter`](crate::Schedule::on_enter), which has an example.
pub fn in_state<S: Resource + PartialEq>(value: S) -> InState<S> {
    InState(value)
}

/// The condition that [`in_state`] gives.
#[derive(Clone, Copy, Debug)]
#[must_use = "a condition does nothing until it is given to `run_if`"]
pub struct InState<S>(S);

pub struct OfAState;

impl<S: Resource + PartialEq> IntoPart<OfAState> for InState<S> {
    fn into_part<'a>(self) -> Part<Sendable<'a>> {
        let is_entered = move |standing: Option<Res<'_, Standing<S>>>| {
            standing.is_some_and(|standing| standing.entered() == Some(&self.0))
        };
        let (system, mut claims) = Bound::new(is_entered);
        claims.states.push(StateType::of::<S>());
        Part::new(system, claims)
    }
}
