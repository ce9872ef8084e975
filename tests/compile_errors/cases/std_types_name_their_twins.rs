use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Quest {
    title: String,
    steps: Vec<u32>,
    reward: Option<f32>,
}

fn main() {
    World::new().spawn_zeroed::<Quest>(1);
}
