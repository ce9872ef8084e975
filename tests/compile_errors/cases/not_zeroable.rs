use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Frozen;

#[derive(Clone, Component)]
struct Health(f32);

fn main() {}
