use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable)]
struct Colour(u32);

#[derive(Clone, Zeroable, Component)]
struct Light {
    colour: Colour,
}

fn main() {}
