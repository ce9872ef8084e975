use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Health(f32);

fn past_the_world(world: &mut World) {
    let health = world.query_mut::<&mut Health>().into_iter().next().unwrap();
    world.clear();
    health.0 = 1.0;
}

fn past_the_query(world: &mut World, entity: Entity) {
    let mut query = world.query_mut::<&mut Health>();
    let health = query.get_mut(entity).unwrap();
    query.for_each(|health| health.0 = 0.0);
    health.0 = 1.0;
}

#[derive(Clone, Zeroable, Component)]
#[vixen(relation)]
struct Likes(f32);

fn past_the_writer(mut likes: vixen_ecs::RelationWriter<Likes>, entity: Entity) {
    let (_, edge) = likes.targets(entity).next().unwrap();
    likes.sources_mut(entity).for_each(|(_, edge)| edge.0 = 0.0);
    assert_eq!(edge.0, 1.0);
}

fn main() {}
