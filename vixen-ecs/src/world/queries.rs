//! Querying a world from outside a system.

use super::World;
use crate::query::{Query, QueryData, ReadOnly, WorldQuery};

/// # Queries
impl World {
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
