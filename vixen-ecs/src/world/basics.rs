//! Making a world, counting it and querying it.

use std::fmt;

use super::{Hooks, Lifecycle, Tree, World};
use crate::entity::Entity;
use crate::query::{Query, QueryData, ReadOnly, WorldQuery};
use crate::storage::{Resources, Storage};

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
