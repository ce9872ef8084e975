//! Finding entities by their ids in systems.

use std::fmt;

use vixen_ecs::{Entity, Hierarchy, IncludeDisabled, Query, Res, SystemParam};

use super::id_index::IdIndex;
use super::namesakes::{LateNaming, Origins, first_loaded};
use super::origin::Stamp;
use super::root::Root;

/// A system parameter that finds an entity by its id in files, and the id of an entity. It sees
/// disabled entities too, and conflicts with no other parameter.
///
/// ```
/// use vixen_ecs::prelude::*;
/// use vixen_scene::{Ids, Scene};
///
/// fn open_the_gate(ids: Ids, mut commands: Commands) {
///     if let Some(gate) = ids.entity("gate") {
///         commands.despawn(gate);
///     }
/// }
///
/// let mut world = World::new();
/// let level = Scene::from_ron(r#"(entities: [(id: "gate")])"#)?.spawn(&mut world);
/// world.run(open_the_gate)?;
/// assert_eq!(world.children(level.root()).count(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(SystemParam)]
pub struct Ids<'w> {
    stamps: Query<'w, (Entity, &'static Stamp), IncludeDisabled>,
    roots: Query<'w, &'static Root, IncludeDisabled>,
    late_namings: Query<'w, &'static LateNaming, IncludeDisabled>,
    index: Option<Res<'w, IdIndex>>,
    tree: Hierarchy<'w>,
}

impl Ids<'_> {
    /// As [`entity_with_id`](crate::entity_with_id).
    pub fn entity(&self, id: &str) -> Option<Entity> {
        first_loaded(self, self.namesakes(id))
    }

    /// The entity that has this id in the scene of `root`, which is what
    /// [`scene_of`](Hierarchy::scene_of) gives for it.
    pub fn entity_in(&self, root: Entity, id: &str) -> Option<Entity> {
        let is_member = |entity| self.tree.scene_of(entity) == Some(root);
        first_loaded(self, self.namesakes(id).filter(|&entity| is_member(entity)))
    }

    /// As [`id_of`](crate::id_of).
    pub fn id_of(&self, entity: Entity) -> Option<&str> {
        Some(self.stamps.get(entity)?.1.origin().id?)
    }

    fn namesakes<'a>(&'a self, id: &'a str) -> impl Iterator<Item = Entity> {
        self.index.iter().flat_map(move |index| index.entities_with(&self.stamps, id))
    }
}

impl Origins for Ids<'_> {
    fn stamp(&self, entity: Entity) -> Option<&Stamp> {
        Some(self.stamps.get(entity)?.1)
    }

    fn root(&self, entity: Entity) -> Option<&Root> {
        self.roots.get(entity)
    }

    fn late_naming(&self, entity: Entity) -> Option<LateNaming> {
        self.late_namings.get(entity).copied()
    }

    fn scene_of(&self, entity: Entity) -> Option<Entity> {
        self.tree.scene_of(entity)
    }
}

impl fmt::Debug for Ids<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ids").finish_non_exhaustive()
    }
}
