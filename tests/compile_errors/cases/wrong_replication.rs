use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
#[vixen(replicated, transient)]
struct Sprite(u32);

#[derive(Clone, Zeroable, Component)]
#[vixen(replicated)]
struct Body {
    #[vixen(precision = 0.0)]
    height: f32,
}

fn main() {}
