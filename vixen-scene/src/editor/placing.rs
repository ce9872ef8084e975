//! Asking the game where an entity goes, since only it knows what a place is.

use std::sync::Arc;

use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::__dynamic::{self as ecs, Style, path};
use vixen_ecs::{Component, Entity, Reflect, World};

use super::history::{Made, Step};
use super::merge::overlap;
use super::overrides::Piece;
use super::session::Session;
use crate::diagnostic::SceneError;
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
    /// This entity is not to move. The answer is its component at any other position, and shows
    /// which fields those are. An instance that is placed or dragged overrides them all, so that it
    /// stays where it is when its prefab moves.
    Elsewhere(Entity),
}

/// Gives the edit that puts an entity in its place.
pub(super) type Placer =
    Arc<dyn Fn(&World, Entity, Placing<'_>) -> Option<WorldEdit> + Send + Sync>;

impl<Gesture> Session<Gesture> {
    pub fn place_with<T: Component>(
        &mut self,
        place: impl Fn(&World, Placing<'_>) -> Option<T> + Send + Sync + 'static,
    ) {
        let placer = move |world: &World, entity, placing: Placing<'_>| {
            Some(WorldEdit::put(entity, place(world, placing)?))
        };
        self.placer = Some(Arc::new(placer));
    }

    pub fn place_as(&mut self, other: &Self) {
        self.placer.clone_from(&other.placer);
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

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// The pieces of an entity's values that say where it is.
    pub(super) fn position_of(&self, world: &World, entity: Entity) -> Vec<Piece> {
        let elsewhere = self.placement(world, entity, Placing::Elsewhere(entity));
        elsewhere.map(|put| changed_by(world, &put)).unwrap_or_default()
    }

    /// Makes the puts with which a game's view edits. An instance that they move has a position of its own.
    pub fn put_all(
        &mut self,
        world: &mut World,
        puts: Vec<WorldEdit>,
        step: Step<Gesture>,
    ) -> Result<Made, SceneError> {
        let mut pins = Vec::new();
        let goes_on = self.history.gesture.is_some_and(|gesture| step == Step::Of(gesture));
        for changed in puts.iter().filter(|_| !goes_on).map(|put| changed_by(world, put)) {
            let Some(&Piece { entity, attachment, .. }) = changed.first() else { continue };
            let position = self.position_of(world, entity);
            let is_changed = |own: &Piece| {
                own.attachment == attachment
                    && changed.iter().any(|piece| overlap(&piece.route, &own.route))
            };
            if position.iter().any(is_changed) {
                pins.extend(position);
            }
        }
        let made = self.apply(world, WorldEdit::Several(puts), step)?;
        self.pin(world, &pins);
        Ok(made)
    }
}

/// The pieces that a put would change, each as large as an override of it would be.
fn changed_by(world: &World, put: &WorldEdit) -> Vec<Piece> {
    let WorldEdit::Put(entity, attachment, value) = put else { return Vec::new() };
    let both = ecs::reflected(world, *entity, *attachment).zip(value.get(0).reflect());
    let Some((old, new)) = both else { return Vec::new() };
    let mut routes = walk::differences(old, new);
    for route in &mut routes {
        let has_pieces =
            |&depth: &usize| path::follow(old, &route[..depth]).is_some_and(is_divisible);
        route.truncate((0..route.len()).take_while(has_pieces).count());
    }
    routes.dedup();
    routes
        .into_iter()
        .map(|route| Piece { entity: *entity, attachment: *attachment, route })
        .collect()
}

fn is_divisible(value: &dyn Reflect) -> bool {
    match Group::of(value) {
        Some(Group::Struct(fields)) if fields.style == Style::Vector => false,
        group => group.is_some_and(Group::is_fixed),
    }
}
