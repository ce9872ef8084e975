use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Health(f32);

fn redraw(_bars: Query<&Health, Changed<Health>>) {}

fn main() {}
