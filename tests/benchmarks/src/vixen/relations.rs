//! Relations in Vixen.

use std::marker::PhantomData;

use bytemuck::Zeroable;
use peers::game::relations::{self, Edge, Graph, Part};
use peers::sample::Sample;
use vixen_ecs::prelude::*;
use vixen_ecs::{Relation, RelationsMut};

use super::components::movers;
use super::despawn_each;

#[derive(Clone, Zeroable, Component)]
#[vixen(relation, exclusive)]
pub struct Hunts;

#[derive(Clone, Zeroable, Component)]
#[vixen(relation)]
pub struct Likes(f32);

pub fn exclusive(world: World, part: Part, size: usize) -> Sample {
    relations::exclusive(Related::<Hunts>(world, PhantomData), part, size)
}

pub fn many_to_many(world: World, size: usize) -> Sample {
    relations::many_to_many(Related::<Likes>(world, PhantomData), size)
}

/// How a relation takes and gives the value of an [`Edge`].
trait Valued: Relation {
    fn add(edges: &mut RelationsMut<Self>, edge: Edge<Entity>);
    fn value(&self) -> f32;
}

impl Valued for Hunts {
    fn add(edges: &mut RelationsMut<Self>, (source, target, _): Edge<Entity>) {
        edges.add(source, target).unwrap();
    }

    fn value(&self) -> f32 {
        0.0
    }
}

impl Valued for Likes {
    fn add(edges: &mut RelationsMut<Self>, (source, target, value): Edge<Entity>) {
        edges.insert(source, target, Self(value)).unwrap();
    }

    fn value(&self) -> f32 {
        self.0
    }
}

struct Related<T>(World, PhantomData<T>);

impl<T: Valued> Graph for Related<T> {
    type Handle = Entity;

    fn spawn(&mut self, count: usize) -> Vec<Entity> {
        self.0.spawn_batch(movers(count).map(|(position, _)| position))
    }

    fn relate(&mut self, edges: &[Edge<Entity>]) {
        let mut relation = self.0.relations_mut();
        edges.iter().for_each(|&edge| T::add(&mut relation, edge));
    }

    #[inline(always)]
    fn targets(&mut self, sources: &[Entity], mut visit: impl FnMut(Edge<Entity>)) {
        let relation = self.0.relations::<T>();
        for &source in sources {
            relation.targets(source).for_each(|(target, it)| visit((source, target, it.value())));
        }
    }

    #[inline(always)]
    fn sources(&mut self, targets: &[Entity], mut visit: impl FnMut(Edge<Entity>)) {
        let relation = self.0.relations::<T>();
        for &target in targets {
            relation.sources(target).for_each(|(source, it)| visit((source, target, it.value())));
        }
    }

    fn despawn(&mut self, entities: &[Entity]) {
        despawn_each(&mut self.0, entities);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.0.contains(entity)
    }

    fn bits(entity: Entity) -> u64 {
        entity.to_bits()
    }
}
