//! Putting a scene into a world, and what that makes.

use std::collections::HashMap;
use std::iter::FusedIterator;
use std::sync::Arc;
use std::{fmt, slice};

use vixen_ecs::__private::{BatchColumn, Owner, Values, next_load};
use vixen_ecs::{Entity, Opt, World};

use super::Scene;
use super::origin::{Origin, RaisedLimits, Unknowns};
use crate::contents::{Contents, target};
use crate::diagnostic::Limits;

/// The ids of a scene, each with the position of its entity.
#[derive(Debug)]
pub(super) struct IdIndex {
    in_order: Vec<(Arc<str>, usize)>,
    by_id: HashMap<Arc<str>, usize>,
}

impl IdIndex {
    fn new(ids: &[Option<Arc<str>>]) -> Self {
        let in_order: Vec<_> =
            ids.iter().zip(0..).filter_map(|(id, at)| Some((id.clone()?, at))).collect();
        Self { by_id: in_order.iter().cloned().collect(), in_order }
    }
}

impl Scene {
    /// Puts the entities into `world`, under a new [`SceneRoot`](vixen_ecs::SceneRoot).
    /// Every value and reference is in place before the first hook. It may be repeated.
    pub fn spawn(&self, world: &mut World) -> SceneInstance {
        let Contents { batch, ids, unknowns } = &self.contents;
        let load = next_load(world);
        let owner = |entity| Owner { entity, ..Owner::default() };
        let origin = |(position, id): (usize, &Option<Arc<str>>)| Origin {
            id: id.clone().into(),
            load,
            position: position as u32,
            mark: self.marks.get(position).copied().unwrap_or(0),
        };
        let origins = BatchColumn {
            values: Values::collect(ids.iter().enumerate().map(origin)),
            owners: (0..ids.len() as u32).map(owner).collect(),
        };
        let kept = unknowns.iter().map(|(_, kept)| Unknowns(Opt::Some(kept.clone())));
        let unknowns = BatchColumn {
            values: Values::collect(kept),
            owners: unknowns.iter().map(|&(entity, _)| owner(entity)).collect(),
        };
        let (root, entities) =
            batch.spawn_scene(world, [origins, unknowns], &|reference, spawned| {
                spawned[target(reference)]
            });
        if self.limits.widened(Limits::DEFAULT) != Limits::DEFAULT {
            // A hook may have despawned the root, and then nothing is left to save.
            _ = world.insert(root, RaisedLimits(self.limits));
        }
        let ids = self.id_index.get_or_init(|| Arc::new(IdIndex::new(ids))).clone();
        SceneInstance { root, entities, ids }
    }
}

/// The entities that one [`Scene::spawn`] made. Despawning the root unloads them.
#[derive(Clone, Debug)]
pub struct SceneInstance {
    root: Entity,
    entities: Vec<Entity>,
    ids: Arc<IdIndex>,
}

impl SceneInstance {
    /// The [`SceneRoot`](vixen_ecs::SceneRoot) above them all.
    pub fn root(&self) -> Entity {
        self.root
    }

    /// The entity that has this id in the scene.
    pub fn entity(&self, id: &str) -> Option<Entity> {
        Some(self.entities[*self.ids.by_id.get(id)?])
    }

    /// All of them but the root, in the scene's order.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The ids that the scene had when it was spawned, in its order, each with its entity.
    /// [`id_of`](crate::id_of) has the id that an entity has now.
    ///
    /// ```
    /// let scene = vixen_scene::Scene::from_ron(r#"(entities: [(id: "gate"), (), (id: "key")])"#)?;
    /// let level = scene.spawn(&mut vixen_ecs::World::new());
    /// assert!(level.ids().map(|(id, _)| id).eq(["gate", "key"]));
    /// # Ok::<(), vixen_scene::SceneError>(())
    /// ```
    pub fn ids(&self) -> SceneIds<'_> {
        SceneIds { ids: self.ids.in_order.iter(), entities: &self.entities }
    }
}

/// The ids of a [`SceneInstance`], each with its entity.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct SceneIds<'a> {
    ids: slice::Iter<'a, (Arc<str>, usize)>,
    entities: &'a [Entity],
}

impl<'a> Iterator for SceneIds<'a> {
    type Item = (&'a str, Entity);

    fn next(&mut self) -> Option<Self::Item> {
        self.ids.next().map(|(id, position)| (&**id, self.entities[*position]))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ids.size_hint()
    }
}

impl ExactSizeIterator for SceneIds<'_> {}

impl FusedIterator for SceneIds<'_> {}

impl fmt::Debug for SceneIds<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.clone()).finish()
    }
}
