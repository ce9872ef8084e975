use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
#[vixen(relation)]
struct Likes(f32);

#[derive(Clone, Zeroable, Component)]
struct Health(f32);

fn main() {
    let mut world = World::new();
    let entity = world.spawn(Likes(1.0));
    world.get::<Likes>(entity);
    world.relations::<Health>();
}
