use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Fuse {
    left: std::time::Duration,
}

#[derive(Clone, Zeroable, Component)]
struct Target {
    entity: Option<Entity>,
}

#[derive(Clone, Zeroable, Component)]
struct Bag {
    items: std::collections::HashMap<Text, u32>,
}

#[derive(Clone, Zeroable, Component)]
struct Heights(vixen_ecs::Map<f32, u8>);

fn main() {}
