//! What a log is of, at run time.

use std::any::{Any, TypeId, type_name};
use std::sync::OnceLock;

use super::log::{AnyLog, Log};
use crate::collections::List;
use crate::component::{AnyComponent, Event, Waiting};
use crate::storage::{AnyResource, ComponentType, CopyFn, Values, copy_resource};
use crate::world::states::derived_states;

#[derive(Clone, Copy)]
pub(crate) enum Topic {
    Events(EventType),
    /// The entities that have lost this component.
    Removals(&'static ComponentType),
}

impl Topic {
    pub(crate) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Events(own), Self::Events(other)) => own.id == other.id,
            (Self::Removals(own), Self::Removals(other)) => own == other,
            (Self::Events(_) | Self::Removals(_), _) => false,
        }
    }

    /// What messages call it, and what snapshot bytes do if they cannot carry its events.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Events(ty) => ty.derived().map_or(ty.name, |derived| derived.name).to_owned(),
            Self::Removals(ty) => format!("Removed<{}>", ty.name),
        }
    }
}

/// Any type of event.
#[derive(Clone, Copy)]
pub(crate) struct EventType {
    /// That of its [`Log`].
    pub(super) id: TypeId,
    name: &'static str,
    pub(super) new_log: fn() -> Box<AnyResource>,
    pub(super) copy_log: CopyFn,
    pub(super) view: fn(&AnyResource) -> Option<&dyn AnyLog>,
    pub(super) view_mut: fn(&mut AnyResource) -> Option<&mut dyn AnyLog>,
}

impl EventType {
    pub(crate) fn of<E: Clone + Send + Sync + 'static>() -> Self {
        Self {
            id: TypeId::of::<Log<E>>(),
            name: type_name::<E>(),
            new_log: || Box::new(Log::<E>::default()),
            copy_log: copy_resource::<Log<E>>,
            view: |log| Some(log.downcast_ref::<Log<E>>()?),
            view_mut: |log| Some(log.downcast_mut::<Log<E>>()?),
        }
    }

    pub(super) fn derived(&self) -> Option<&'static DerivedEvent> {
        derived_events().iter().copied().find(|derived| (derived.ty)().id == self.id)
    }
}

/// What `#[derive(Event)]` submits.
#[doc(hidden)]
pub struct DerivedEvent {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// That of its [`Waiting`].
    pub list_type: fn() -> &'static ComponentType,
    pub(in crate::world) ty: fn() -> EventType,
    /// Clones a log's events from an index on, as one `Waiting`.
    pub(super) list: fn(&AnyResource, usize) -> Values,
    /// Appends clones of a `Waiting`'s events to a log.
    pub(super) append: fn(&mut AnyResource, &dyn AnyComponent),
}

inventory::collect!(DerivedEvent);

impl DerivedEvent {
    pub const fn of<E: Event>(name: &'static str, aliases: &'static [&'static str]) -> Self {
        Self {
            name,
            aliases,
            list_type: ComponentType::of::<Waiting<E>>,
            ty: EventType::of::<E>,
            list: |log, start| {
                let log: &Log<E> = log.downcast_ref().expect("logs go by type");
                Values::one(Waiting(List::from_iter(log.events.range(start..).cloned())))
            },
            append: |log, list| {
                let log: &mut Log<E> = log.downcast_mut().expect("logs go by type");
                let list: &Waiting<E> = (list as &dyn Any).downcast_ref().expect("it is its list");
                log.events.extend(list.0.iter().cloned());
            },
        }
    }
}

/// Every event that derives, by name.
#[doc(hidden)]
pub fn derived_events() -> &'static [&'static DerivedEvent] {
    static SORTED: OnceLock<Vec<&DerivedEvent>> = OnceLock::new();
    SORTED.get_or_init(|| {
        let mut all = Vec::from_iter(inventory::iter::<DerivedEvent>());
        all.extend(derived_states().iter().map(|state| &state.event));
        all.sort_by_key(|derived| (derived.name, (derived.list_type)()));
        all
    })
}
