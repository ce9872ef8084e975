use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Fog {
    #[vixen(range = 0.0..1.0)]
    density: f32,
}

#[derive(Clone, Zeroable, Component)]
struct Paint {
    #[vixen(color)]
    tint: [f32; 3],
}

#[derive(Clone, Zeroable, Component)]
struct Skin {
    #[vixen(file = "assets/")]
    image: Text,
}

fn main() {}
