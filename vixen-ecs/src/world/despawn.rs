//! Ending entities.

use super::World;
use super::hooks::operation::{Change, Operation};
use super::hooks::{Events, HookEvent};
use crate::entity::Entity;
use crate::error::Error;
use crate::query::{QueryFilter, refuse_timed};

const ENDING: Events = Change::Detaching.events().and(Events::of(&[HookEvent::Despawn]));

/// # Despawning
///
/// Inside a hook these calls wait until the outermost operation ends. Until then the entities
/// are alive, and asking again is no error.
impl World {
    /// Ends `entity` and its descendants, children first. Their edges go too, and then the sources
    /// of those that [despawn with their target](crate::Relation).
    ///
    /// # Errors
    /// If `entity` is not alive.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        self.expect_alive(entity, "be despawned")?;
        if self.is_quiet(entity, ENDING) && !self.has_followers(entity) {
            self.tree.remove(entity);
            self.storage.despawn(entity);
        } else {
            self.despawn_trees(&[entity]);
        }
        Ok(())
    }

    /// Ends every entity that passes `F`, with its descendants, and returns how many passed.
    /// Like a query, it passes over disabled entities unless `F` has `IncludeDisabled`.
    pub fn despawn_all<F: QueryFilter>(&mut self) -> usize {
        const { refuse_timed::<F>() };
        let entities: Vec<_> = self.query::<Entity>().filtered::<F>().iter().collect();
        self.despawn_trees(&entities);
        entities.len()
    }

    /// Ends every entity. Resources and hooks stay, and so does whatever the hooks spawn.
    pub fn clear(&mut self) {
        let everyone: Vec<_> = self.storage.slots().iter().collect();
        // The children come last, in case a hook moves one out from under a doomed parent.
        let (mut roots, children): (Vec<_>, Vec<_>) =
            everyone.into_iter().partition(|&entity| self.tree.parent(entity).is_none());
        roots.extend(children);
        self.despawn_trees(&roots);
    }

    /// Whether another entity would be despawned with it.
    #[inline]
    fn has_followers(&self, entity: Entity) -> bool {
        self.tree.has_children(entity)
            || self.storage.may_have_edges(entity) && self.storage.has_dependants(entity)
    }

    #[inline(never)]
    fn despawn_trees(&mut self, tops: &[Entity]) {
        if self.is_in_hook() {
            return self.lifecycle.deferred.extend(tops);
        }
        self.operate(|operation| tops.iter().for_each(|&top| operation.despawn_tree(top)));
    }
}

impl Operation<'_> {
    /// Only the outermost operation calls this, so no hook ever sees an entity vanish under it.
    pub(super) fn despawn_tree(&mut self, top: Entity) {
        if !self.world.contains(top) {
            return;
        }
        // Marking the subtree fixes its shape, which the walk below relies on.
        let mut is_marked = false;
        let mut at = self.world.tree.first_leaf(top);
        loop {
            if self.world.concerns(at, ENDING) {
                if !std::mem::replace(&mut is_marked, true) {
                    let World { tree, lifecycle, .. } = &mut *self.world;
                    tree.subtree(top).for_each(|doomed| lifecycle.despawning.insert(doomed));
                }
                self.detach_all(at);
            }
            let World { storage, tree, lifecycle, .. } = &mut *self.world;
            if storage.may_have_edges(at) {
                lifecycle.deferred.extend(storage.dependants(at));
            }
            let parent = tree.parent(at);
            tree.remove(at);
            lifecycle.despawning.remove(at);
            self.panic.catch(|| storage.despawn(at));
            match parent {
                Some(parent) if at != top => at = tree.first_leaf(parent),
                _ => return,
            }
        }
    }
}
