//! Links between entities, with a value on each.

use super::Stored;

/// A type whose values are *edges*, each from a *source* entity to a *target*.
/// Only `#[derive(Component)]` with `#[vixen(relation)]` implements this.
///
/// An entity can have any number of targets and of sources, and two entities have at most one
/// edge of a type each way. Despawning either end removes the edge.
///
/// | Beside `relation` | Meaning |
/// |---|---|
/// | `exclusive` | A source has one target at most, and a new one replaces the old |
/// | `despawn_with_target` | Despawning a target despawns its sources too |
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Zeroable, Component)]
/// #[vixen(relation)]
/// struct Likes { amount: f32 }
///
/// let mut world = World::new();
/// let [alice, bob] = [world.spawn(()), world.spawn(())];
/// world.relations_mut::<Likes>().insert(alice, bob, Likes { amount: 0.5 })?;
/// assert!(world.relations::<Likes>().sources(bob).map(|(source, _)| source).eq([alice]));
///
/// world.despawn(bob)?;
/// assert_eq!(world.relations::<Likes>().targets(alice).len(), 0);
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relation",
    note = "put `#[vixen(relation)]` beside `#[derive(Component)]`"
)]
pub trait Relation: Stored {}

#[doc(hidden)]
#[derive(Clone, Copy, Default)]
pub struct RelationRules {
    pub is_exclusive: bool,
    pub despawns_with_target: bool,
}
