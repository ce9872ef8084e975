//! Relations in bevy, as its relationships. Those are always exclusive.

use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;

use crate::components::*;
use crate::game::relations::{self, Edge, Graph, Part};
use crate::sample::Sample;

#[derive(Component)]
#[relationship(relationship_target = HuntedBy)]
struct Hunts(Entity);

#[derive(Component)]
#[relationship_target(relationship = Hunts)]
struct HuntedBy(Vec<Entity>);

#[derive(Component)]
#[component(storage = "SparseSet")]
#[relationship(relationship_target = SparseHuntedBy)]
struct SparseHunts(Entity);

#[derive(Component)]
#[component(storage = "SparseSet")]
#[relationship_target(relationship = SparseHunts)]
struct SparseHuntedBy(Vec<Entity>);

#[derive(Clone, Copy)]
enum Insert {
    Each,
    Batch,
}

/// In tables and in sparse sets, each with a call for every edge and as a batch.
pub fn exclusive(part: Part, size: usize) -> Vec<Sample> {
    let samples = [Insert::Each, Insert::Batch].map(|insert| {
        [
            relations::exclusive(Related::<Hunts>::new(insert), part, size),
            relations::exclusive(Related::<SparseHunts>::new(insert), part, size),
        ]
    });
    samples.concat()
}

/// Looks up through cached query state.
struct Related<R: Relationship> {
    world: World,
    insert: Insert,
    targets: QueryState<&'static R>,
    sources: QueryState<&'static R::RelationshipTarget>,
}

impl<R: Relationship> Related<R> {
    fn new(insert: Insert) -> Self {
        let mut world = World::new();
        Self { targets: world.query(), sources: world.query(), world, insert }
    }
}

impl<R: Relationship> Graph for Related<R> {
    type Handle = Entity;

    fn spawn(&mut self, count: usize) -> Vec<Entity> {
        self.world.spawn_batch(movers(count).map(|(position, _)| position)).collect()
    }

    fn relate(&mut self, edges: &[Edge<Entity>]) {
        let world = &mut self.world;
        let edges = edges.iter().map(|&(source, target, _)| (source, R::from(target)));
        match self.insert {
            Insert::Each => edges.for_each(|(source, it)| _ = world.entity_mut(source).insert(it)),
            Insert::Batch => world.insert_batch(edges),
        }
        world.flush();
    }

    #[inline(always)]
    fn targets(&mut self, sources: &[Entity], mut visit: impl FnMut(Edge<Entity>)) {
        let query = self.targets.query(&self.world);
        for &source in sources {
            if let Ok(edge) = query.get(source) {
                visit((source, edge.get(), 0.0));
            }
        }
    }

    #[inline(always)]
    fn sources(&mut self, targets: &[Entity], mut visit: impl FnMut(Edge<Entity>)) {
        let query = self.sources.query(&self.world);
        for &target in targets {
            if let Ok(sources) = query.get(target) {
                sources.iter().for_each(|source| visit((source, target, 0.0)));
            }
        }
    }

    fn despawn(&mut self, entities: &[Entity]) {
        entities.iter().for_each(|&entity| _ = self.world.despawn(entity));
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.world.get_entity(entity).is_ok()
    }

    fn bits(entity: Entity) -> u64 {
        entity.to_bits()
    }
}
