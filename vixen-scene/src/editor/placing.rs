//! Asking the game where an entity goes, since only it knows what a place is.

use vixen_ecs::{Component, Entity, World};

use super::session::Session;
use crate::live::edit::WorldEdit;

/// An occasion on which an entity needs a place. See `Inspector::place_with`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Placing<'a> {
    /// `entity` is about to get `parent`, and should stay where it is.
    Under {
        /// It still has its old parent.
        entity: Entity,
        /// The inspector's root, for the top of the tree.
        parent: Entity,
    },
    /// This instance has just been placed at the top of the tree, and should come into view.
    InView(Entity),
    /// This entity is about to become the top of a prefab. The answer goes into that file alone.
    AtOrigin(Entity),
    /// A new entity at the top of the tree is to hold these, and should lie among them.
    Among(&'a [Entity]),
}

/// Gives the edit that puts an entity in its place.
pub(super) type Placer =
    Box<dyn Fn(&World, Entity, Placing<'_>) -> Option<WorldEdit> + Send + Sync>;

impl<Gesture> Session<Gesture> {
    pub fn place_with<T: Component>(
        &mut self,
        place: impl Fn(&World, Placing<'_>) -> Option<T> + Send + Sync + 'static,
    ) {
        let placer = move |world: &World, entity, placing: Placing<'_>| {
            Some(WorldEdit::put(entity, place(world, placing)?))
        };
        self.placer = Some(Box::new(placer));
    }

    pub(super) fn placement(
        &self,
        world: &World,
        entity: Entity,
        placing: Placing<'_>,
    ) -> Option<WorldEdit> {
        self.placer.as_ref()?(world, entity, placing)
    }
}
