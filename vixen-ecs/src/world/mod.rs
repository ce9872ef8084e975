//! The world: storage, with hooks and the hierarchy on top.
//!
//! Every structural call has one shape. If no hook can be concerned it goes straight to storage;
//! otherwise it runs as an [`Operation`](operation::Operation), the only place that fires hooks.

mod bulk;
mod by_name;
mod components;
mod despawn;
mod enabling;
mod hierarchy;
mod hooks;
mod isotopes;
mod kinds;
mod operation;
mod prefab;
mod resources;
mod spawn;
mod tree;

pub use hierarchy::{Children, Descendants, SceneRoot};
pub use hooks::HookId;
pub use isotopes::IsotopesMut;
pub use kinds::{
    BuildsKind, Kind, KindBundle, KindHas, Optional, Required, Spawner, View, ViewMut,
};
pub use prefab::{Owner, Prefab, PrefabColumn, PrefabEntity};
pub(crate) use tree::Tree;

use std::fmt;

use crate::entity::Entity;
use crate::query::{Query, QueryData, ReadOnly, WorldQuery};
use crate::storage::{Resources, Storage, Tick};
use hooks::Hooks;
use operation::Lifecycle;

/// Entities, their components and their hierarchy, with resources and hooks.
///
/// A call that depends on the world's contents returns a `Result`, and changes nothing when it
/// fails. A mistake in the program's text, such as one type twice in a bundle, panics with the
/// type's name before any data is touched.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
/// struct Score(u32);
///
/// let mut world = World::new();
/// let player = world.spawn(());
/// world.add::<Score>(player)?;
/// assert_eq!(world.get(player), Some(&Score(0)));
/// world.insert(player, Score(7))?;
/// assert_eq!(world.remove(player), Ok(Score(7)));
/// world.despawn(player)?;
/// assert!(world.is_empty());
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
pub struct World {
    pub(crate) storage: Storage,
    pub(crate) tree: Tree,
    pub(crate) resources: Resources,
    /// When each system that looks for changes last ran, sorted by the system's id.
    pub(crate) last_runs: Vec<(u64, Tick)>,
    hooks: Hooks,
    lifecycle: Lifecycle,
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self {
            storage: Storage::new(),
            tree: Tree::default(),
            resources: Resources::default(),
            last_runs: Vec::new(),
            hooks: Hooks::default(),
            lifecycle: Lifecycle::default(),
        }
    }

    /// How many entities are alive, the disabled ones included.
    pub fn len(&self) -> usize {
        self.storage.slots().live()
    }

    /// Whether no entity is alive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `entity` is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.storage.locate(entity).is_some()
    }

    /// A read-only [`Query`].
    #[inline]
    pub fn query<D: ReadOnly>(&self) -> WorldQuery<'_, D> {
        Query::shared(&self.storage)
    }

    /// A [`Query`] that may write.
    ///
    /// # Panics
    /// If `D` writes a type and borrows it again, as `(&mut A, &A)` does.
    #[inline]
    pub fn query_mut<D: QueryData>(&mut self) -> WorldQuery<'_, D> {
        Query::exclusive(&mut self.storage)
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("len", &self.len()).finish_non_exhaustive()
    }
}
