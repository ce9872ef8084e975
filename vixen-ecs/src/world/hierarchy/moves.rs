//! Which of many changes of parent can be made together, found in linear time.

use std::iter::successors;

use rustc_hash::FxHashMap;

use crate::entity::Entity;
use crate::world::World;

/// A child, and its new parent.
type Move = (Entity, Entity);

impl World {
    /// The moves that change something and can be made, and the children of those that cannot.
    pub(in crate::world) fn permit_parents(&self, moves: &[Move]) -> (Vec<Move>, Vec<Entity>) {
        let is_free = |entity| self.contains(entity) && !self.is_despawning(entity);
        let mut refused = Vec::new();
        let mut parents = FxHashMap::default();
        for &(child, parent) in
            moves.iter().filter(|&&(child, parent)| self.parent(child) != Some(parent))
        {
            if is_free(child) && is_free(parent) {
                parents.insert(child, parent);
            } else {
                refused.push(child);
            }
        }
        while let Some(child) = self.mover_in_a_cycle(moves, &parents) {
            parents.remove(&child);
            refused.push(child);
        }
        let permitted = moves.iter().filter_map(|(child, _)| parents.remove_entry(child));
        (permitted.collect(), refused)
    }

    /// A child that would be its own ancestor, if the children had these `parents`.
    fn mover_in_a_cycle(
        &self,
        moves: &[Move],
        parents: &FxHashMap<Entity, Entity>,
    ) -> Option<Entity> {
        let above = |entity: &Entity| parents.get(entity).copied().or_else(|| self.parent(*entity));
        let mut first_reached_by = FxHashMap::default();
        for (climb, &(start, _)) in moves.iter().enumerate() {
            for entity in successors(Some(start), above) {
                match first_reached_by.get(&entity) {
                    None => _ = first_reached_by.insert(entity, climb),
                    Some(&earlier) if earlier != climb => break,
                    Some(_) => {
                        return successors(Some(entity), above)
                            .find(|member| parents.contains_key(member));
                    }
                }
            }
        }
        None
    }
}
