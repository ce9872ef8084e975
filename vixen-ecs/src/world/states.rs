//! States: which value of each has been entered, and what goes when one is left.

use std::any::Any;
use std::mem;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::{DerivedEvent, Log, Ticket, Topic, World};
use crate::component::{Resource, Standing, Transition, UntilExit};
use crate::entity::Entity;
use crate::error::Error;
use crate::query::{IncludeDisabled, With};
use crate::storage::{ComponentType, Values};

pub(crate) type StateValue = Box<dyn Any + Send + Sync>;

/// A [`Transition`] of any state.
pub(crate) struct AnyTransition {
    pub(crate) from: Option<StateValue>,
    pub(crate) to: Option<StateValue>,
}

/// What can be done with a state whose type is known only at run time.
#[doc(hidden)]
pub struct StateType {
    pub(crate) ty: fn() -> &'static ComponentType,
    pub(super) event: DerivedEvent,
    /// Has the world treat the resource as a state from now on.
    pub(crate) open: fn(&mut World),
    /// Enters the value that the resource has, and says whether that has left another.
    enter: fn(&mut World) -> bool,
    pub(crate) despawn_members: fn(&mut World),
    pub(crate) read: fn(&World, &Ticket) -> Option<AnyTransition>,
    pub(crate) equals: fn(&StateValue, &StateValue) -> bool,
    for_a_save: fn(&World) -> Option<Values>,
    forget: fn(&mut World),
    settle: fn(&mut World),
}

impl StateType {
    pub const fn of<S: Resource + PartialEq>() -> &'static Self {
        &const {
            Self {
                ty: ComponentType::of::<S>,
                event: DerivedEvent::of::<Transition<S>>(S::TRANSITION.0, S::TRANSITION.1),
                open: open::<S>,
                enter: enter::<S>,
                despawn_members: |world| {
                    world.despawn_all::<(With<UntilExit<S>>, IncludeDisabled)>();
                },
                read: read::<S>,
                equals: |one, other| one.downcast_ref::<S>() == other.downcast_ref(),
                for_a_save: for_a_save::<S>,
                forget: |world| _ = world.remove_resource::<Standing<S>>(),
                settle: settle::<S>,
            }
        }
    }

    pub(crate) fn topic(&self) -> Topic {
        Topic::Events((self.event.ty)())
    }
}

fn open<S: Resource>(world: &mut World) {
    if world.resources.get::<Standing<S>>().is_none() {
        world.insert_resource(Standing::<S>::Outside);
    }
}

fn settle<S: Resource>(world: &mut World) {
    if let Some(Standing::<S>::Current) = world.resources.get() {
        let current = world.resources.get::<S>().cloned();
        world.insert_resource(current.map_or(Standing::Outside, Standing::In));
    }
}

fn enter<S: Resource + PartialEq>(world: &mut World) -> bool {
    settle::<S>(world);
    let Some(standing) = world.resources.get::<Standing<S>>() else { return false };
    let current = world.resources.get::<S>();
    if is_same(standing.entered(), current) {
        return false;
    }
    let from = standing.entered().cloned();
    let has_left = from.is_some();
    let transition = Transition::<S> { from: from.into(), to: current.cloned().into() };
    let new = current.cloned().map_or(Standing::Outside, Standing::In);
    let _old = world.resources.get_mut().map(|standing| mem::replace(standing, new));
    world.send(transition);
    has_left
}

/// A value with a NaN in it would otherwise be entered in every frame.
#[allow(clippy::eq_op)]
fn is_same<S: PartialEq>(one: Option<&S>, other: Option<&S>) -> bool {
    one == other || one != one && other != other
}

fn read<S: Resource>(world: &World, reader: &Ticket) -> Option<AnyTransition> {
    let log = world.logs.by_type.get::<Log<Transition<S>>>()?;
    let mark = log.ledger.readers.get(reader)?;
    let number = mark.load(Relaxed).max(log.ledger.first);
    let Transition { from, to } = log.events.get((number - log.ledger.first) as usize)?;
    mark.store(number + 1, Relaxed);
    let boxed = |value: &S| Box::new(value.clone()) as StateValue;
    Some(AnyTransition { from: from.as_ref().map(boxed), to: to.as_ref().map(boxed) })
}

fn for_a_save<S: Resource + PartialEq>(world: &World) -> Option<Values> {
    let standing = world.resources.get::<Standing<S>>()?;
    let is_current =
        standing.entered().is_some() && is_same(standing.entered(), world.resources.get());
    Some(Values::one(if is_current { Standing::Current } else { standing.clone() }))
}

/// What `#[derive(Resource)]` submits. A resource with no `PartialEq` can be no state.
#[doc(hidden)]
pub struct DerivedState(pub fn() -> Option<&'static StateType>);

inventory::collect!(DerivedState);

/// Every resource that may be a state, by name.
pub(super) fn derived_states() -> &'static [&'static StateType] {
    static SORTED: OnceLock<Vec<&StateType>> = OnceLock::new();
    SORTED.get_or_init(|| {
        let all = inventory::iter::<DerivedState>().filter_map(|derived| derived.0());
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|state| (state.ty)());
        all
    })
}

/// What a save keeps of the entered values.
#[doc(hidden)]
pub fn saved_states(world: &World) -> impl Iterator<Item = Values> {
    derived_states().iter().filter_map(|state| (state.for_a_save)(world))
}

/// Has `load` put a save's resources into the world. The save decides which value is entered of
/// each state that it `knows`, and none is entered again.
#[doc(hidden)]
pub fn load_states(
    world: &mut World,
    knows: impl Fn(&'static ComponentType) -> bool,
    load: impl FnOnce(&mut World),
) {
    for state in derived_states().iter().filter(|state| knows((state.ty)())) {
        (state.forget)(world);
    }
    load(world);
    for state in derived_states() {
        (state.settle)(world);
    }
}

/// # States
impl World {
    /// Has `entity` despawned, with its descendants, when the state `S` next leaves a value. That
    /// is after the systems of [`on_exit`](crate::Schedule::on_exit) and before those of
    /// [`on_enter`](crate::Schedule::on_enter), which has an example.
    ///
    /// # Errors
    /// If `entity` is not alive.
    pub fn despawn_on_exit<S: Resource + PartialEq>(
        &mut self,
        entity: Entity,
    ) -> Result<(), Error> {
        self.expect_alive(entity, "be despawned on an exit")?;
        self.insert(entity, UntilExit::<S>::zeroed())?;
        open::<S>(self);
        Ok(())
    }

    /// Enters the value that each state has now, and returns the states that have so left one.
    pub(crate) fn enter_states(&mut self) -> Vec<&'static StateType> {
        derived_states().iter().copied().filter(|state| (state.enter)(self)).collect()
    }
}
