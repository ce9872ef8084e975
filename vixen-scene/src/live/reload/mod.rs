//! Applying a new version of a scene to a world that has played on from the old one.
//!
//! Everything is worked out first, and then done as one operation.

mod edges;
mod pairing;
mod transition;
mod tree;
mod values;

use std::fmt::Display;
use std::sync::Arc;

use vixen_ecs::__dynamic::revise;
use vixen_ecs::{Entity, World};

pub(crate) use transition::Transition;

use super::edit::WorldEdit;
use super::handles::Handles;
use super::instance::{Placed, Purpose};
use super::resources::exchange_unknown_resources;
use super::root::Root;
use super::save::is_save;
use super::{Scene, SceneInstance};
use crate::contents::{ByEntity, target};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::diff::Diff;

const ADOPT: &str =
    "call `adopt` on the level as it was spawned, and reload the instance that it gives";

/// What a [reload](SceneInstance::reload) has to say.
#[derive(Clone, Debug)]
pub struct Reloaded {
    conflicts: Vec<Diagnostic>,
}

impl Reloaded {
    /// A warning for each value that both play and the file had changed, and for each change to the
    /// file that play had made impossible.
    pub fn conflicts(&self) -> &[Diagnostic] {
        &self.conflicts
    }
}

/// The three sides of a reload: the old scene, the new one and the world.
struct Merge<'a> {
    diff: Diff<'a>,
    world: &'a World,
    root: Entity,
    old: &'a Placed,
    scene: &'a Scene,
    /// By new entity: the handle that it has or is about to get, and whether it is the latter.
    handles: Vec<Entity>,
    is_arriving: Vec<bool>,
    conflicts: Vec<Diagnostic>,
}

impl<'a> Merge<'a> {
    fn new(
        diff: Diff<'a>,
        world: &'a World,
        root: Entity,
        old: &'a Placed,
        scene: &'a Scene,
    ) -> Self {
        let mut merge = Self {
            diff,
            world,
            root,
            old,
            scene,
            handles: Vec::new(),
            is_arriving: Vec::new(),
            conflicts: Vec::new(),
        };
        merge.give_handles();
        merge
    }

    /// `entity` is `None` for a resource.
    fn conflict(
        &mut self,
        entity: impl Into<Option<usize>>,
        path: impl Display,
        message: impl Display,
    ) {
        let mut conflict = Diagnostic::warning(message).within(
            entity.into().and_then(|entity| self.diff.new.contents.ids[entity].clone()),
            path,
        );
        conflict.file = self.scene.resolved().file.clone();
        self.conflicts.push(conflict);
    }

    /// What a reference of the new scene becomes: its target, or none if play has despawned that.
    fn target_handle(&self, reference: Entity) -> Entity {
        let entity = target(reference);
        if self.will_be_alive(entity) { self.handles[entity] } else { Entity::NONE }
    }

    fn will_be_alive(&self, entity: usize) -> bool {
        self.is_arriving[entity] || self.is_alive(entity)
    }

    /// Whether the new entity is in the world already.
    fn is_alive(&self, entity: usize) -> bool {
        !self.is_arriving[entity] && self.world.contains(self.handles[entity])
    }
}

impl SceneInstance {
    /// Applies what differs between `scene` and the version of it that was last spawned, reloaded or
    /// [synced](crate::SceneFile::sync), and leaves the rest as play has made it.
    ///
    /// Entities match by id, and one without an id matches if it is unchanged. They keep their
    /// handles, their skipped fields and what play added. One that play despawned stays dead. Where
    /// play and the file have changed the same value, the file wins, and the result lists it.
    ///
    /// Every value is in place before the first hook. A changed component gets `on_set` once, and
    /// a new one is loaded as usual.
    ///
    /// ```standalone_crate
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*, vixen_scene::Scene};
    /// #[derive(Clone, Zeroable, Component)]
    /// struct Health { current: f32, maximum: f32 }
    ///
    /// let text = r#"(entities: [(id: "boss", components: {Health: (current: 500, maximum: 500)})])"#;
    /// let mut world = World::new();
    /// let mut level = Scene::from_ron(text)?.spawn(&mut world);
    /// let boss = level.entity("boss").unwrap();
    /// world.get_mut::<Health>(boss).unwrap().current = 120.0;
    ///
    /// let edited = Scene::from_ron(&text.replace("maximum: 500", "maximum: 800"))?;
    /// assert!(level.reload(&mut world, &edited)?.conflicts().is_empty());
    /// let health = world.get::<Health>(boss).unwrap();
    /// assert_eq!((health.current, health.maximum), (120.0, 800.0));
    /// # Ok::<(), vixen_scene::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// If the root is not alive, or either scene is a save game. To reload a level that a save has
    /// brought back, [`adopt`](Scene::adopt) it first. Nothing is changed then.
    pub fn reload(&mut self, world: &mut World, scene: &Scene) -> Result<Reloaded, SceneError> {
        if is_save(scene.contents()) {
            return Err(SceneError::new(
                "a save game cannot be reloaded; load it with `World::clear` and `Scene::spawn`",
            ));
        }
        // A save of version 2 shows only in its order.
        let has_order = |scene: &Scene| scene.contents().order.is_some();
        let is_over_a_save = match self.current.purpose {
            Purpose::Save(_) => true,
            Purpose::Level => has_order(&self.current.placed.scene) && !has_order(scene),
            Purpose::Adopted => false,
        };
        if is_over_a_save {
            return Err(SceneError::new(format_args!(
                "this is the instance of a save game, so reloading a level over it would undo all play; {ADOPT}"
            )));
        }
        self.reload_level(world, scene)
    }

    /// The version of the level that the world has, which a restore may have changed.
    fn base(&self, world: &World) -> Result<Arc<Placed>, SceneError> {
        let root = self.root;
        if !world.contains(root) {
            return Err(SceneError::new(format_args!(
                "cannot reload under entity {root}, which is not alive; spawn the scene again, or after loading a save {ADOPT}"
            )));
        }
        let known = world.get::<Root>(root).filter(|known| known.load == self.first.load);
        let own = [&self.current.placed, &self.first];
        let find = |(version, latest): (u64, Option<&Arc<Placed>>)| {
            latest.into_iter().chain(own).find(|placed| placed.version() == version).cloned()
        };
        let found = known.and_then(|known| {
            let now = (known.version, Root::latest(world, root));
            known.before_refusal().and_then(find).or_else(|| find(now))
        });
        found.ok_or_else(|| {
            SceneError::new(format_args!(
                "entity {root} is no longer the root that this instance knows; after loading a save or snapshot bytes, or rolling back past an `adopt`, {ADOPT}"
            ))
        })
    }

    fn reload_level(&mut self, world: &mut World, scene: &Scene) -> Result<Reloaded, SceneError> {
        let root = self.root;
        let old = self.base(world)?;
        let [before, after] = [&old.scene, scene].map(|scene| ByEntity::new(scene.contents()));
        let (diff, changes) =
            pairing::pair([old.scene.resolved(), scene.resolved()], Diff::new(&before, &after));
        let mut merge = Merge::new(diff, world, root, &old, scene);
        merge.check_arriving_edges();
        let arrivals = merge.arrivals();
        let moves = merge.moves();
        let writes = merge.writes(&changes);
        let resources = merge.resources();
        let Merge { handles, mut conflicts, .. } = merge;

        let placed = Arc::new(Placed { scene: scene.clone(), entities: handles, load: old.load });
        self.current = Handles::watching(world, root, placed.clone(), self.current.purpose.clone());
        placed.stamp_but_for_ids(world);
        Root::remember(world, root, placed.clone());
        exchange_unknown_resources(
            world,
            old.scene.contents().resources(),
            scene.contents().resources(),
        );
        revise(world, |revision| {
            WorldEdit::make_together(vec![WorldEdit::Several(resources), arrivals], revision);
            conflicts.extend(moves.apply(revision, &placed, root));
            WorldEdit::make_together(writes, revision);
        });
        Ok(Reloaded { conflicts })
    }
}
