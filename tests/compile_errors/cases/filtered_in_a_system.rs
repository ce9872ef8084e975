use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Frozen;

fn thaw(everyone: Query<Entity>) {
    everyone.filtered::<With<Frozen>>();
}

fn main() {}
