//! A deletion, as steps that can each be undone.

use std::collections::HashSet;

use vixen_ecs::__dynamic as ecs;
use vixen_ecs::{Entity, World};

use super::edit::WorldEdit;

/// `tops`, and every entity that would be despawned with them.
pub fn doomed(world: &World, tops: &[Entity]) -> Vec<Entity> {
    let mut seen = HashSet::new();
    let mut all: Vec<_> = tops.iter().copied().filter(|&top| seen.insert(top)).collect();
    let mut next = 0;
    while let Some(&entity) = all.get(next) {
        let dependants = ecs::edges_to(world, entity).filter_map(|(source, edge)| {
            if edge.ty.relation()?.despawns_with_target { Some(source) } else { None }
        });
        all.extend(world.children(entity).chain(dependants).filter(|&doomed| seen.insert(doomed)));
        next += 1;
    }
    all
}

/// Every edge at a doomed entity goes first, so that an undo can put each back in its place.
pub(crate) fn steps(world: &World, entities: &[Entity]) -> Vec<WorldEdit> {
    let doomed = doomed(world, entities);
    let is_doomed: HashSet<_> = doomed.iter().copied().collect();
    let mut steps = Vec::new();
    let mut held = Vec::new();
    for &entity in &doomed {
        ecs::attachments(world, entity, &mut held);
        let leaving = held
            .drain(..)
            .filter(|held| held.target().is_some_and(|target| !is_doomed.contains(&target)));
        let edges = leaving.map(|edge| (entity, edge)).chain(ecs::edges_to(world, entity));
        steps.extend(edges.map(|(source, edge)| WorldEdit::Remove(source, edge)));
    }
    let is_top =
        |&entity: &Entity| world.parent(entity).is_none_or(|parent| !is_doomed.contains(&parent));
    steps.extend(doomed.into_iter().filter(is_top).map(WorldEdit::Despawn));
    steps
}
