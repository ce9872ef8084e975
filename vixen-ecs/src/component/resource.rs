//! Resources that files, snapshots and checksums know of.

use super::{NamesState, Stored};
use crate::reflect::Reflect;

/// A resource that is part of the game's state. Only `#[derive(Resource)]` implements this.
///
/// Any type can be a [resource](crate::World#resources). One that derives this is reflected and
/// registered, as a component is. It is then in every snapshot and checksum, and in the save games
/// of `vixen-scene`, where an omitted field is zero.
///
/// ```standalone_crate
/// use bytemuck::Zeroable;
/// use vixen_ecs::{Resource, World};
///
/// #[derive(Clone, Zeroable, Resource)]
/// struct Purse { gold: u32 }
///
/// let mut world = World::new();
/// world.insert_resource(Purse { gold: 10 });
/// let snapshot = world.snapshot();
///
/// world.resource_mut::<Purse>()?.gold = 0;
/// let difference = world.snapshot().first_difference(&snapshot).unwrap();
/// assert_eq!((difference.component(), difference.field()), (Some("Purse"), Some("gold")));
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not derive `Resource`",
    note = "a state needs `#[derive(Clone, PartialEq, Zeroable, Resource)]`"
)]
pub trait Resource: Stored + Reflect + NamesState {}
