use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Default, Zeroable, Component)]
struct Health(f32);

fn main() {
    let mut world = World::new();
    let entity = world.spawn(());
    world.add_default::<Health>(entity).unwrap();
}
