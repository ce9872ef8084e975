//! Events that saves and snapshot bytes know of.

use bytemuck::Zeroable;

use super::{Descriptor, Role, Stored};
use crate::collections::List;
use crate::reflect::Reflect;

/// An event that is part of the game's state. Only `#[derive(Event)]` implements this.
///
/// Any `Clone + Send + Sync + 'static` type can be [sent](crate::EventReader). One that derives
/// this is reflected and registered, as a component is. While it is unread, it is then in the save
/// games and the snapshot bytes of `vixen-scene`.
///
/// ```
/// use bytemuck::Zeroable;
/// use vixen_ecs::{Entity, Event, World};
///
/// #[derive(Clone, Zeroable, Event)]
/// struct Hit { bot: Entity, damage: f32 }
///
/// let [mut ours, mut theirs] = [World::new(), World::new()];
/// ours.send(Hit { bot: Entity::NONE, damage: 3.0 });
/// theirs.send(Hit { bot: Entity::NONE, damage: 4.0 });
/// assert_eq!(ours.checksum(), theirs.checksum());
/// assert_eq!(ours.first_difference(&theirs).unwrap().field(), Some("[0].damage"));
/// ```
pub trait Event: DeclaresEvent + Reflect + Clone + Send + Sync + 'static {}

#[doc(hidden)]
pub trait DeclaresEvent {
    /// The name of its [`Waiting`] in files.
    const LIST_NAME: &'static str;
}

/// The unread events of one type. A save has them beside its resources.
#[doc(hidden)]
#[derive(Clone, Zeroable, crate::Reflect)]
#[zeroable(bound = "")]
pub struct Waiting<E>(pub(crate) List<E>);

impl<E: Event> Stored for Waiting<E> {
    const DESCRIPTOR: Descriptor<Self> = Descriptor::built_in(E::LIST_NAME, Role::Table);
}
