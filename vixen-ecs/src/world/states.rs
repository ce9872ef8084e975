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

impl AnyTransition {
    fn new<S: Resource>(from: Option<&S>, to: Option<&S>) -> Self {
        let boxed = |value: &S| Box::new(value.clone()) as StateValue;
        Self { from: from.map(boxed), to: to.map(boxed) }
    }
}

/// What can be done with a state whose type is known only at run time.
#[doc(hidden)]
pub struct StateType {
    pub(crate) ty: fn() -> &'static ComponentType,
    pub(super) event: DerivedEvent,
    /// Has the world treat the resource as a state from now on.
    pub(crate) open: fn(&mut World),
    /// The change that has been written, and has yet to take effect.
    written: fn(&mut World) -> Option<AnyTransition>,
    pub(crate) enter: fn(&mut World, &AnyTransition),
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
                written: written::<S>,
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

    pub(crate) fn is(&self, other: &Self) -> bool {
        (self.ty)() == (other.ty)()
    }

    pub(crate) fn topic(&self) -> Topic {
        Topic::Events((self.event.ty)())
    }
}

fn open<S: Resource>(world: &mut World) {
    world.may_have_states = true;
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

fn written<S: Resource + PartialEq>(world: &mut World) -> Option<AnyTransition> {
    let entered = match world.resources.get::<Standing<S>>()? {
        Standing::Current => {
            settle::<S>(world);
            return None;
        }
        standing => standing.entered(),
    };
    let current = world.resources.get::<S>();
    (!is_same(entered, current)).then(|| AnyTransition::new(entered, current))
}

fn enter<S: Resource>(world: &mut World, change: &AnyTransition) {
    let typed = |value: &Option<StateValue>| value.as_ref()?.downcast_ref::<S>().cloned();
    let new = typed(&change.to).map_or(Standing::Outside, Standing::In);
    let _old = world.resources.get_mut().map(|standing| mem::replace(standing, new));
    world.send(Transition::<S> { from: typed(&change.from).into(), to: typed(&change.to).into() });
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
    Some(AnyTransition::new(from.as_ref(), to.as_ref()))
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
    let step = world.step();
    load(world);
    world.set_step(step);
    world.saves_loaded += 1;
    world.may_have_states = true;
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

    #[inline]
    pub(crate) fn has_written_change(&mut self) -> bool {
        self.may_have_states && derived_states().iter().any(|state| (state.written)(self).is_some())
    }

    /// The changes that have been written, and have yet to take effect.
    pub(crate) fn written_changes(&mut self) -> Vec<(&'static StateType, AnyTransition)> {
        let written = |&state: &&'static StateType| Some((state, (state.written)(self)?));
        derived_states().iter().filter_map(written).collect()
    }

    /// For the snapshot of another world, whose schedules have followed its changes in place of this one's.
    pub(crate) fn pass_followed_changes(&mut self) {
        for state in derived_states() {
            self.logs.hide_what_is_read(&state.topic());
        }
    }
}
