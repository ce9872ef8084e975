//! Tying a level to the entities that a save game has brought back of it.

use std::collections::HashSet;
use std::sync::Arc;

use vixen_ecs::__dynamic::{self as ecs, next_load};
use vixen_ecs::{Entity, SceneRoot, World};

use super::is_save;
use crate::contents::{ByEntity, Contents};
use crate::diagnostic::SceneError;
use crate::diff::Diff;
use crate::live::id_index::id_of;
use crate::live::instance::{DESPAWNED, Placed, Purpose};
use crate::live::origin::{LevelRow, OwnedOrigin, Stamp};
use crate::live::root::Root;
use crate::live::{Scene, SceneInstance, capture, selection};

impl Scene {
    /// The [`SceneInstance`] of this level, for a `root` that a save game or snapshot bytes have
    /// brought back. It changes nothing that play can see and fires no hook. Later
    /// [reloads](SceneInstance::reload) merge from this scene.
    ///
    /// Entities match by id. One that has none matches by its row, if the level still has the
    /// rows that it had, or else if it is unchanged. What the level has and the world lacks counts
    /// as despawned by play.
    ///
    /// ```standalone_crate
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*, vixen_scene::Scene};
    /// #[derive(Clone, Zeroable, Component)]
    /// struct Health { current: f32, maximum: f32 }
    ///
    /// let text = r#"(entities: [(id: "boss", components: {Health: (current: 500, maximum: 500)})])"#;
    /// let scene = Scene::from_ron(text)?;
    /// let mut world = World::new();
    /// let boss = scene.spawn(&mut world).entities()[0];
    /// world.set_field(boss, "Health.current", 120)?;
    ///
    /// let save = Scene::capture_game(&world)?;
    /// world.clear();
    /// let root = save.spawn(&mut world).root();
    /// let mut level = scene.adopt(&mut world, root)?;
    ///
    /// level.reload(&mut world, &Scene::from_ron(&text.replace("maximum: 500", "maximum: 800"))?)?;
    /// let health = world.get::<Health>(level.entity("boss").unwrap()).unwrap();
    /// assert_eq!((health.current, health.maximum), (120.0, 800.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If `root` is not alive, if the save has this level under another root, if this scene is itself a save game, and as [`capture`](Self::capture).
    pub fn adopt(&self, world: &mut World, root: Entity) -> Result<SceneInstance, SceneError> {
        if is_save(self.contents()) {
            return Err(SceneError::new(
                "a save game cannot adopt; call `adopt` on the level that the root was spawned from",
            ));
        }
        if !world.contains(root) {
            return Err(SceneError::new(format_args!(
                "cannot adopt entity {root}, which is not alive; pass a root that the save game has brought back"
            )));
        }
        if let Some(other) = self.truer_root(world, root) {
            return Err(SceneError::new(format_args!(
                "entity {root} is the root of another level, or of another version of this one, which lies under {other}; pass that root, or adopt with the level that {root} was spawned from"
            )));
        }
        let entities = self.find_entities(world, root)?;
        let load = match LevelRow::of(world, root).filter(|row| row.position == LevelRow::ROOT) {
            Some(row) => row.level.seniority(),
            None => next_load(world),
        };
        let source_at = self.roster().sources(load);
        for (position, &entity) in entities.iter().enumerate() {
            // It keeps its id and its place in the next save.
            let kept = world.get::<Stamp>(entity).map_or(OwnedOrigin::UNLOADED, Stamp::to_owned);
            let OwnedOrigin { address, row, .. } = source_at(position).without_id();
            _ = world.insert(entity, Stamp::own(OwnedOrigin { address, row, ..kept }));
        }
        let placed = Placed { scene: self.clone(), entities, load };
        Root::remember(world, root, Arc::new(placed.clone()));
        Ok(SceneInstance::new(world, root, placed, Purpose::Adopted))
    }

    /// A root of the same save that has this level's rows, if `root` has not.
    fn truer_root(&self, world: &World, root: Entity) -> Option<Entity> {
        let own = LevelRow::of(world, root)?.level;
        let layout = self.roster().layout();
        let rows = || {
            let all = ecs::live_entities(world);
            all.filter_map(|entity| Some((entity, LevelRow::of(world, entity)?)))
        };
        let fitting = || rows().map(|(_, row)| row).filter(|row| row.layout == layout);
        // Where play has despawned every row, nothing says that they were another level's.
        let has_rows = rows().any(|(_, row)| row.level == own && row.position != LevelRow::ROOT);
        if !has_rows || fitting().any(|row| row.level == own) {
            return None;
        }
        let other = fitting().find(|row| row.level.load == own.load)?.level;
        let (root, _) =
            rows().find(|(_, row)| row.level == other && row.position == LevelRow::ROOT)?;
        Some(root)
    }

    /// The entity of each row.
    fn find_entities(&self, world: &World, root: Entity) -> Result<Vec<Entity>, SceneError> {
        let candidates = candidates(world, root)?;
        let (found, _) = capture::copy(world, &candidates, None)?;
        let level = self.contents();
        let [before, after] = [level, &found].map(ByEntity::new);
        let mut diff = Diff::new(&before, &after);

        let own_level = LevelRow::of(world, root).map(|row| row.level);
        let row_of = |index: usize| {
            LevelRow::of(world, candidates[index]).filter(|row| Some(row.level) == own_level)
        };
        let layout = self.roster().layout();
        let position_of =
            |index| row_of(index).filter(|row| row.layout == layout).map(|row| row.position);
        let id_in_level = |position: usize| level.ids[position].as_deref();
        let id_in_world = |index: usize| id_of(world, candidates[index]);

        // Play may have given the id of one of the level's entities to another.
        diff.pair_by(
            |position| Some((position as u32, id_in_level(position)?)),
            |index| Some((position_of(index)?, id_in_world(index)?)),
        );
        let is_elsewhere =
            |index| position_of(index).is_some() || own_level.is_some() && row_of(index).is_none();
        diff.pair_by(id_in_level, |index| id_in_world(index).filter(|_| !is_elsewhere(index)));

        let [old, new] = [level, &found].map(likenesses);
        let old_likeness =
            |position: usize| Some(old[position]).filter(|_| id_in_level(position).is_none());
        diff.pair_by(
            |position| Some((position as u32, old_likeness(position)?)),
            |index| Some((position_of(index)?, new[index])),
        );
        diff.pair_by(|position| Some(position as u32), position_of);
        diff.pair_by(old_likeness, |index| Some(new[index]).filter(|_| !is_elsewhere(index)));

        let entity = |index: &Option<usize>| index.map_or(DESPAWNED, |index| candidates[index]);
        Ok(diff.successors.iter().map(entity).collect())
    }
}

/// A hash of each entity's values, whatever it refers to.
fn likenesses(contents: &Contents) -> Vec<u64> {
    contents.fingerprints(|_| true, |_| 0)
}

/// What lies under `root`, the nearest scene first, and what play has moved out of its level.
fn candidates(world: &World, root: Entity) -> Result<Vec<Entity>, SceneError> {
    let mut candidates = selection::under(world, root, Contents::no_resources())?;
    if world.has::<SceneRoot>(root) {
        candidates.sort_by_key(|&entity| world.scene_of(entity) != Some(root));
    }
    if let Some(own) = LevelRow::of(world, root).filter(|own| own.position == LevelRow::ROOT) {
        let inside: HashSet<_> = candidates.iter().copied().chain([root]).collect();
        let is_member = |&entity: &Entity| {
            LevelRow::of(world, entity).is_some_and(|row| row.level == own.level)
        };
        let members = ecs::live_entities(world).filter(is_member);
        candidates.extend(members.filter(|entity| !inside.contains(entity)));
    }
    Ok(candidates)
}
