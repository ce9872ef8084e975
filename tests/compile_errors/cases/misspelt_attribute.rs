use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
#[vixen(sprase)]
struct Stunned;

#[derive(Clone, Zeroable, Component)]
struct Cache {
    #[vixen(skipped)]
    hits: u32,
}

fn main() {
    World::new().spawn((Stunned, Cache { hits: 0 }));
}
