//! Relations in flecs, as pairs: ordinary ones, and those that make no tables.

use flecs_ecs::prelude::*;

use super::new_world;
use crate::components::*;
use crate::game::relations::{self, Edge, Graph, Part};
use crate::sample::Sample;

#[derive(Component)]
struct Hunts;

#[derive(Component)]
struct Likes(f32);

pub fn exclusive(part: Part, size: usize) -> Vec<Sample> {
    in_each_storage(|fragments| {
        let world = new_world();
        let hunts = world.component::<Hunts>().add_trait::<flecs::Exclusive>().id();
        relations::exclusive(Pairs::<false>::new(world, hunts, fragments), part, size)
    })
}

pub fn many_to_many(size: usize) -> Vec<Sample> {
    in_each_storage(|fragments| {
        let world = new_world();
        let likes = world.component::<Likes>().id();
        relations::many_to_many(Pairs::<true>::new(world, likes, fragments), size)
    })
}

fn in_each_storage(sample: impl Fn(bool) -> Sample) -> Vec<Sample> {
    vec![sample(true), sample(false)]
}

/// The relation is [`Likes`] if `MANY`, and otherwise [`Hunts`].
struct Pairs<const MANY: bool> {
    world: World,
    relation: Entity,
}

impl<const MANY: bool> Pairs<MANY> {
    fn new(world: World, relation: Entity, fragments: bool) -> Self {
        if !fragments {
            world.entity_from_id(relation).add_trait::<flecs::DontFragment>();
        }
        Self { world, relation }
    }

    /// The typed `get` takes no target that is known only at run time.
    fn edge(&self, source: EntityView, target: Entity) -> Edge<Entity> {
        if !MANY {
            return (source.id(), target, 0.0);
        }
        let likes = source.get_untyped((self.relation, target)).cast::<Likes>();
        // SAFETY: the pair holds a `Likes`, and nothing changes the world during the read.
        (source.id(), target, unsafe { likes.as_ref() }.unwrap().0)
    }
}

impl<const MANY: bool> Graph for Pairs<MANY> {
    type Handle = Entity;

    fn spawn(&mut self, count: usize) -> Vec<Entity> {
        let positions = Vec::from_iter(movers(count).map(|(position, _)| position));
        self.world.entity_bulk(count as u32).set(&positions).build()
    }

    fn relate(&mut self, edges: &[Edge<Entity>]) {
        for &(source, target, value) in edges {
            let source = self.world.entity_from_id(source);
            if MANY {
                source.set_first(Likes(value), target);
            } else {
                source.add((self.relation, target));
            }
        }
    }

    #[inline(always)]
    fn targets(&mut self, sources: &[Entity], mut visit: impl FnMut(Edge<Entity>)) {
        let most = if MANY { i32::MAX } else { 1 };
        for &source in sources {
            let source = self.world.entity_from_id(source);
            let targets = (0..most).map_while(|index| source.target(self.relation, index));
            targets.for_each(|target| visit(self.edge(source, target.id())));
        }
    }

    #[inline(always)]
    fn sources(&mut self, targets: &[Entity], mut visit: impl FnMut(Edge<Entity>)) {
        for &target in targets {
            let view = self.world.entity_from_id(target);
            view.each_child_of(self.relation, |source| visit(self.edge(source, target)));
        }
    }

    fn despawn(&mut self, entities: &[Entity]) {
        entities.iter().for_each(|&entity| self.world.entity_from_id(entity).destruct());
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.world.is_alive(entity)
    }

    fn bits(entity: Entity) -> u64 {
        *entity
    }
}
