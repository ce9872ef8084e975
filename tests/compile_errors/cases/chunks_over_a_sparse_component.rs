use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
#[vixen(sparse)]
struct Stunned(f32);

fn main() {
    World::new().query_mut::<&mut Stunned>().chunks();
}
