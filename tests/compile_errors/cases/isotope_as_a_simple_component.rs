use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
#[vixen(isotope = u8)]
struct Ammo(u32);

fn main() {
    let mut world = World::new();
    let entity = world.spawn(Ammo(30));
    world.get::<Ammo>(entity);
}
