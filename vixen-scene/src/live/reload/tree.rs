//! The entities that a reload spawns, moves and despawns.

use std::collections::{BTreeMap, HashMap, HashSet};

use vixen_ecs::__dynamic::{BatchEntity, Revision, next_handles};
use vixen_ecs::Entity;

use super::Merge;
use crate::contents::Contents;
use crate::diagnostic::Diagnostic;
use crate::diff::longest_rising;
use crate::live::edit::{Position, WorldEdit};
use crate::live::instance::{Placed, column_of, unknowns};

/// A parent and all its children, each with whether it is out of place.
type Family = (Entity, Vec<(Entity, bool)>);

#[derive(Default)]
pub(super) struct Moves {
    /// The new entities whose parent the file has changed, each after its ancestors.
    reparented: Vec<usize>,
    families: Vec<Family>,
    deleted: Vec<Entity>,
}

impl Merge<'_> {
    /// An entity is spawned unless its parent is dead, as it would then have died with that.
    pub(super) fn give_handles(&mut self) {
        let handle = |old: &Option<usize>| old.map_or(Entity::NONE, |old| self.old.entities[old]);
        self.handles = self.diff.predecessors.iter().map(handle).collect();
        self.is_arriving = vec![false; self.handles.len()];
        if !self.handles.contains(&Entity::NONE) {
            return;
        }
        let contents = self.diff.new.contents;
        for entity in contents.top_down() {
            let has_place = contents.parent(entity).is_none_or(|parent| self.will_be_alive(parent));
            self.is_arriving[entity] = self.handles[entity].is_none() && has_place;
            if self.diff.predecessors[entity].is_none() && !has_place {
                self.conflict(
                    entity,
                    "parent",
                    "this entity is new, but play has despawned its parent, so it is not spawned",
                );
            }
        }
        let arriving: Vec<_> =
            (0..contents.len()).filter(|&entity| self.is_arriving[entity]).collect();
        for (&entity, handle) in arriving.iter().zip(next_handles(self.world, arriving.len())) {
            self.handles[entity] = handle;
        }
    }

    fn parent_handle(&self, entity: usize) -> Entity {
        self.diff.new.contents.parent(entity).map_or(self.root, |parent| self.handles[parent])
    }

    /// The edit that spawns the entities which are new.
    pub(super) fn arrivals(&self) -> WorldEdit {
        let all = self.diff.new.contents;
        let mut part = Contents::default();
        let mut positions = Vec::new();
        let arriving: Vec<_> = (0..all.len()).filter(|&entity| self.is_arriving[entity]).collect();
        if arriving.is_empty() {
            return WorldEdit::NOTHING;
        }
        let position = |entity: u32| {
            self.is_arriving[entity as usize]
                .then(|| arriving.partition_point(|&arrival| arrival < entity as usize) as u32)
        };
        for &entity in &arriving {
            let described = all.batch.entities[entity];
            let parent = described.parent.and_then(position);
            part.batch.entities.push(BatchEntity { parent, ..described });
            if parent.is_none() {
                positions.push(Position::last_under(self.parent_handle(entity)));
            }
        }
        for column in &all.batch.columns {
            let rows = (0..column.owners.len())
                .filter(|&row| self.is_arriving[column.owners[row].entity as usize]);
            let mut column = column.select(rows);
            for owner in &mut column.owners {
                owner.entity = position(owner.entity).expect("it arrives");
            }
            column.remap(|reference| self.target_handle(reference));
            if !column.owners.is_empty() {
                part.batch.columns.push(column);
            }
        }
        part.unknowns = all
            .unknowns
            .iter()
            .filter_map(|(holder, kept)| Some((position(*holder)?, kept.clone())))
            .collect();
        let origins = arriving.iter().copied().map(self.scene.roster().sources(self.old.load));
        let unknowns = unknowns(&part);
        part.batch.columns.push(column_of(origins, 0..arriving.len() as u32));
        part.batch.columns.extend(unknowns);
        WorldEdit::Spawn { batch: part.batch, former: Vec::new(), positions }
    }

    /// `settled` has the old position of each entity that keeps its parent.
    fn disordered_families(&self, settled: &[Option<usize>]) -> Vec<Family> {
        let contents = self.diff.new.contents;
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for entity in (0..contents.len()).filter(|&entity| self.will_be_alive(entity)) {
            families.entry(contents.parent(entity)).or_default().push(entity);
        }
        let disordered = families.into_values().filter_map(|children| {
            let places: Vec<_> = children.iter().filter_map(|&child| settled[child]).collect();
            let mut in_place = longest_rising(&places);
            (in_place.len() < children.len()).then(|| {
                let mut stays = |child: usize| in_place.pop_if(|old| Some(*old) == settled[child]);
                let each =
                    children.iter().map(|&child| (self.handles[child], stays(child).is_none()));
                (self.parent_handle(children[0]), each.collect())
            })
        });
        disordered.collect()
    }

    pub(super) fn moves(&mut self) -> Moves {
        let diff = &self.diff;
        let mut moves = Moves::default();
        let deleted = self
            .old
            .entities
            .iter()
            .zip(&diff.successors)
            .filter(|(_, successor)| successor.is_none());
        moves.deleted = deleted
            .map(|(&entity, _)| entity)
            .filter(|&entity| self.world.contains(entity))
            .collect();
        let settled = |new: usize| {
            diff.predecessors[new]
                .filter(|&old| diff.keeps_parent(old, new) && !self.is_arriving[new])
        };
        let settled: Vec<_> = (0..self.handles.len()).map(settled).collect();
        if settled.is_sorted() && !settled.contains(&None) {
            return moves;
        }
        moves.families = self.disordered_families(&settled);
        if diff.pairs().all(|(_, new)| settled[new].is_some()) {
            return moves;
        }
        for new in self.diff.new.contents.top_down() {
            if let Some(old) =
                self.diff.predecessors[new].filter(|_| settled[new].is_none() && self.is_alive(new))
            {
                let was = self
                    .diff
                    .old
                    .contents
                    .parent(old)
                    .map_or(self.root, |parent| self.old.entities[parent]);
                let is = self.world.parent(self.handles[new]);
                if is != Some(was) && is != Some(self.parent_handle(new)) {
                    self.conflict(
                        new,
                        "parent",
                        "play had moved this entity too, and the file's parent replaces that",
                    );
                }
                moves.reparented.push(new);
            }
        }
        moves
    }
}

impl Moves {
    /// For a world in which each can be made.
    pub(super) fn into_edits(self, placed: &Placed, root: Entity) -> Vec<WorldEdit> {
        let Placed { scene, entities, .. } = placed;
        let mut edits = Vec::new();
        for entity in self.reparented {
            let parent = scene.contents().parent(entity).map_or(root, |parent| entities[parent]);
            edits.push(WorldEdit::Move(entities[entity], Position::last_under(parent)));
        }
        edits.push(WorldEdit::Delete(self.deleted));
        for (parent, children) in self.families {
            edits.extend(arrangement(parent, children));
        }
        edits
    }

    /// Returns a conflict for each parent that could not be given.
    pub(super) fn apply(
        self,
        revision: &mut Revision<'_, '_>,
        placed: &Placed,
        root: Entity,
    ) -> Vec<Diagnostic> {
        let Placed { scene, entities, .. } = placed;
        let parent_of =
            |entity: usize| scene.contents().parent(entity).map_or(root, |parent| entities[parent]);
        let under =
            |entity: usize, parent| WorldEdit::Move(entities[entity], Position::last_under(parent));
        let to_their_parents =
            |some: &[usize]| some.iter().map(|&entity| under(entity, parent_of(entity))).collect();
        let refused = WorldEdit::make_together(to_their_parents(&self.reparented), revision);
        let refused = HashSet::<_>::from_iter(refused);
        let conflict = |&entity: &usize| {
            let mut conflict = Diagnostic::warning(
                "play has despawned this entity's new parent, or put that under it, so it is not moved there",
            );
            conflict.file = scene.resolved().file.clone();
            conflict.within(scene.contents().ids[entity].clone(), "parent")
        };
        let unmoved = self.reparented.iter().filter(|&&entity| refused.contains(&entities[entity]));
        let conflicts = unmoved.map(conflict).collect();

        let stranded = stranded(revision, &self.deleted, entities);
        let homeless = WorldEdit::make_together(to_their_parents(&stranded), revision);
        let to_the_root =
            homeless.into_iter().map(|entity| WorldEdit::Move(entity, Position::last_under(root)));
        WorldEdit::make_together(to_the_root.collect(), revision);

        let mut edits = vec![WorldEdit::Delete(self.deleted)];
        for (parent, mut children) in self.families {
            children.retain(|&(child, _)| revision.world().parent(child) == Some(parent));
            edits.extend(arrangement(parent, children));
        }
        WorldEdit::make_together(edits, revision);
        conflicts
    }
}

/// The moves that put the children of a [`Family`] in their order.
fn arrangement(parent: Entity, children: Vec<(Entity, bool)>) -> Vec<WorldEdit> {
    let mut moves = Vec::new();
    let mut before = Entity::NONE;
    for (child, is_out_of_place) in children.into_iter().rev() {
        if is_out_of_place {
            moves.push(WorldEdit::Move(child, Position { parent, before }));
        }
        before = child;
    }
    moves
}

/// The entities that the file still has, and that would die with a deleted one since play put them
/// under it.
fn stranded(revision: &Revision<'_, '_>, deleted: &[Entity], entities: &[Entity]) -> Vec<usize> {
    let world = revision.world();
    let is_deleted = deleted.iter().collect::<HashSet<_>>();
    let others =
        |parent: Entity| world.children(parent).filter(|child| !is_deleted.contains(child));
    let mut pending: Vec<_> = deleted.iter().flat_map(|&entity| others(entity)).collect();
    if pending.is_empty() {
        return Vec::new();
    }
    let positions = entities.iter().zip(0..).collect::<HashMap<_, usize>>();
    let mut found = Vec::new();
    while let Some(entity) = pending.pop() {
        match positions.get(&entity) {
            Some(&position) => found.push(position),
            None => pending.extend(others(entity)),
        }
    }
    found.sort_unstable();
    found
}
