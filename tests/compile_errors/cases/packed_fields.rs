use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Copy, Zeroable, Component)]
#[repr(C, packed)]
struct Header {
    tag: u8,
    len: u32,
}

fn main() {}
