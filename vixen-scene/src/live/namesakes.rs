//! Which of several entities an id stands for.

use std::cell::LazyCell;
use std::collections::HashMap;

use bytemuck::Zeroable;
use vixen_ecs::Entity;

use super::origin::{LevelKey, LevelRow, Rank, Stamp, identity_component};
use super::root::Root;

/// When an entity was given an id that another had already. Handles cannot decide between the two,
/// since a save keeps none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub(crate) struct LateNaming(pub(super) u64);

identity_component!(LateNaming);

/// What play has made comes last, also once a save has brought it back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seniority {
    OfALevel(Rank),
    OfPlay,
}

impl Seniority {
    fn of(origins: &impl Origins, entity: Entity) -> Self {
        let stamp = origins.stamp(entity);
        let root = origins.root(entity);
        let is_a_level = root.and_then(Root::own_load).is_some();
        let is_in_a_level = stamp.and_then(Stamp::row).is_some_and(LevelRow::is_of_a_level);
        if is_a_level || is_in_a_level {
            Self::OfALevel(Rank::new(stamp, root))
        } else {
            Self::OfPlay
        }
    }
}

/// What a world, or a system, can see of where entities have come from.
pub(super) trait Origins {
    fn stamp(&self, entity: Entity) -> Option<&Stamp>;
    fn root(&self, entity: Entity) -> Option<&Root>;
    fn late_naming(&self, entity: Entity) -> Option<LateNaming>;
    fn scene_of(&self, entity: Entity) -> Option<Entity>;
    fn scene_roots(&self) -> Vec<Entity>;
}

/// The root of an entity's scene counts too, and that of the level which gave it, since a reload
/// over a save gives the entity itself a later load.
pub(super) fn first_loaded(
    origins: &impl Origins,
    namesakes: impl Iterator<Item = Entity>,
) -> Option<Entity> {
    let mut namesakes = namesakes.peekable();
    let first = namesakes.next()?;
    if namesakes.peek().is_none() {
        return Some(first);
    }
    let roots = LazyCell::new(|| {
        let with_its_level = |root| Some((level_under(origins, root)?, root));
        HashMap::<_, _>::from_iter(origins.scene_roots().into_iter().filter_map(with_its_level))
    });
    let seniority_of = |entity| Seniority::of(origins, entity);
    [first].into_iter().chain(namesakes).min_by_key(|&entity| {
        let scene = origins.scene_of(entity);
        let level = origins.stamp(entity).and_then(Stamp::row).map(|row| row.level);
        let is_at_home = level == scene.and_then(|root| level_under(origins, root));
        let giver =
            if is_at_home { scene } else { level.and_then(|level| roots.get(&level).copied()) };
        let own = seniority_of(entity);
        let [by_scene, by_giver] =
            [scene, giver].map(|root| root.map_or(own, seniority_of).min(own));
        let by_levels = (by_scene.min(by_giver), by_giver, own == Seniority::OfPlay);
        let rank = Rank::new(origins.stamp(entity), origins.root(entity));
        (by_levels, origins.late_naming(entity), rank, entity)
    })
}

fn level_under(origins: &impl Origins, root: Entity) -> Option<LevelKey> {
    let row = LevelRow::new(origins.stamp(root), origins.root(root))?;
    (row.position == LevelRow::ROOT).then_some(row.level)
}
