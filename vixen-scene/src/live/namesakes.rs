//! Which of several entities an id stands for.

use std::cell::LazyCell;
use std::collections::HashMap;

use vixen_ecs::Entity;

use super::origin::{LevelKey, LevelRow, Seniority, Stamp};
use super::root::Root;

/// What a world, or a system, can see of where entities have come from.
pub(super) trait Origins {
    fn stamp(&self, entity: Entity) -> Option<&Stamp>;
    fn root(&self, entity: Entity) -> Option<&Root>;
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
    let seniority_of = |entity| Seniority::new(origins.stamp(entity), origins.root(entity));
    [first].into_iter().chain(namesakes).min_by_key(|&entity| {
        let scene = origins.scene_of(entity);
        let level = origins.stamp(entity).and_then(Stamp::row).map(|row| row.level);
        let is_at_home = level == scene.and_then(|root| level_under(origins, root));
        let giver =
            if is_at_home { scene } else { level.and_then(|level| roots.get(&level).copied()) };
        let own = seniority_of(entity);
        let [by_scene, by_giver] =
            [scene, giver].map(|root| root.map_or(own, seniority_of).min(own));
        (by_scene.min(by_giver), by_giver, own, entity)
    })
}

fn level_under(origins: &impl Origins, root: Entity) -> Option<LevelKey> {
    let row = LevelRow::new(origins.stamp(root), origins.root(root))?;
    (row.position == LevelRow::ROOT).then_some(row.level)
}
