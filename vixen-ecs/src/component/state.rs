//! What a world keeps for a state: a resource, an event and a tag. Being those, they are in
//! snapshots, bytes and saves with no case of their own.

#![doc(hidden)]

use std::marker::PhantomData;

use bytemuck::Zeroable;

use super::{Component, DeclaresEvent, Descriptor, Event, Resource, Role, Stored};
use crate::collections::Opt;

/// A name in files, and its aliases.
pub struct Spellings(pub &'static str, pub &'static [&'static str]);

/// What `#[derive(Resource)]` calls these types, in case the resource is a state.
pub trait NamesState {
    const STANDING: Spellings;
    const TRANSITION: Spellings;
    const TRANSITION_LIST: Spellings;
    const UNTIL_EXIT: Spellings;
}

/// Which value of a state has been entered.
#[derive(Clone, Zeroable, crate::Reflect)]
#[zeroable(bound = "")]
#[vixen(name = "VixenState")]
#[repr(u8)]
pub enum Standing<S> {
    Outside,
    /// The one that the resource has. Only a save says this, so that a migration of the resource
    /// is all that it needs.
    Current,
    In(S),
}

impl<S> Standing<S> {
    #[inline]
    pub fn entered(&self) -> Option<&S> {
        match self {
            Self::In(value) => Some(value),
            Self::Outside | Self::Current => None,
        }
    }
}

impl<S: Resource> Stored for Standing<S> {
    const DESCRIPTOR: Descriptor<Self> = Descriptor::built_in(S::STANDING.0, Role::Table);
}

/// A change of a state. A state that the world lacks has no value.
#[derive(Clone, Zeroable, crate::Reflect)]
#[zeroable(bound = "")]
#[vixen(name = "VixenTransition")]
pub struct Transition<S> {
    pub from: Opt<S>,
    pub to: Opt<S>,
}

impl<S: Resource> Event for Transition<S> {}

impl<S: Resource> DeclaresEvent for Transition<S> {
    const LIST_NAME: &'static str = S::TRANSITION_LIST.0;
}

/// Its entity is despawned when the entered value of a state is left.
#[derive(Clone, Zeroable, crate::Reflect)]
#[zeroable(bound = "")]
#[vixen(name = "VixenUntilExit")]
pub struct UntilExit<S>(#[vixen(skip)] PhantomData<S>);

impl<S: Resource> Component for UntilExit<S> {}

impl<S: Resource> Stored for UntilExit<S> {
    const DESCRIPTOR: Descriptor<Self> = Descriptor::built_in(S::UNTIL_EXIT.0, Role::Sparse);
}
