use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Health(f32);

#[derive(Clone, Zeroable, Component)]
struct Wings;

#[derive(Kind)]
struct Tank {
    health: Health,
}

fn main() {
    let mut world = World::new();
    let tank = world.spawn_kind::<Tank>((Health(1.0), Wings));
    world.view(tank).unwrap().get::<Wings>();
}
