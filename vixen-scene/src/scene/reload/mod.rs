//! Applying a new version of a scene to a world that has played on from the old one.
//!
//! Everything is worked out first, and then done as one operation.

mod edges;
mod pairing;
mod tree;
mod values;

use std::fmt::Display;
use std::sync::Arc;

use vixen_ecs::__private::{put_resource, revise};
use vixen_ecs::{Entity, World};

use super::game::keep_unknown_resources;
use super::instance::Placed;
use super::root::Root;
use super::{Scene, SceneInstance};
use crate::contents::{ByEntity, Diff};
use crate::diagnostic::{Diagnostic, SceneError};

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
    /// What a conflict calls whatever has changed the world.
    player: &'static str,
    old: &'a Placed,
    scene: &'a Scene,
    /// By new entity: the handle that it has or is about to get, and whether it is the latter.
    handles: Vec<Entity>,
    is_arriving: Vec<bool>,
    conflicts: Vec<Diagnostic>,
}

impl Merge<'_> {
    /// `entity` is `None` for a resource.
    fn conflict(
        &mut self,
        entity: impl Into<Option<usize>>,
        path: impl Display,
        message: impl Display,
    ) {
        let mut conflict = Diagnostic::warning(message)
            .within(entity.into().and_then(|it| self.diff.new.contents.ids[it].clone()), path);
        conflict.file = self.scene.0.resolved.file.clone();
        self.conflicts.push(conflict);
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
    /// If the root is not alive. Nothing is changed then.
    pub fn reload(&mut self, world: &mut World, scene: &Scene) -> Result<Reloaded, SceneError> {
        self.reload_against("play", world, scene)
    }

    pub(crate) fn reload_against(
        &mut self,
        player: &'static str,
        world: &mut World,
        scene: &Scene,
    ) -> Result<Reloaded, SceneError> {
        let root = self.root;
        if !world.contains(root) {
            return Err(SceneError::new(format_args!(
                "cannot reload under entity {root}, which is not alive; spawn the scene again"
            )));
        }
        let old = Root::latest(world, root).unwrap_or(&self.first).clone();
        let [before, after] = [&old.scene, scene].map(|it| ByEntity::new(it.contents()));
        let (diff, changes) =
            pairing::pair([&old.scene.0.resolved, &scene.0.resolved], Diff::new(&before, &after));
        let (handles, is_arriving, conflicts) = Default::default();
        let mut merge =
            Merge { diff, world, root, player, old: &old, scene, handles, is_arriving, conflicts };
        merge.give_handles();
        merge.check_arriving_edges();
        let (arrivals, moves) = (merge.arrivals(), merge.moves());
        let (writes, resources) = (merge.writes(&changes), merge.resources());
        let Merge { handles, mut conflicts, .. } = merge;

        self.current = Arc::new(Placed { scene: scene.clone(), entities: handles, load: old.load });
        self.current.stamp(world, false);
        Root::remember(world, root, self.current.clone());
        for (info, value) in resources {
            put_resource(world, info, value.as_ref().map(|it| it.get(0)));
        }
        keep_unknown_resources(world, scene.contents().resources());
        revise(world, |revision| {
            arrivals.apply(revision);
            conflicts.extend(moves.apply(revision, &self.current, root, player));
            writes.into_iter().for_each(|write| write.apply(revision));
        });
        Ok(Reloaded { conflicts })
    }
}
