use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
#[vixen(relation, sparse)]
struct Likes;

#[derive(Clone, Zeroable, Component)]
#[vixen(relation, tracked)]
struct Fears;

#[derive(Clone, Zeroable, Component)]
#[vixen(relation, isotope = u8)]
struct Owes;

#[derive(Clone, Zeroable, Component)]
#[vixen(exclusive)]
struct Hunts;

#[derive(Clone, Zeroable, Component)]
#[vixen(despawn_with_target)]
struct Needs;

// Each mistake is reported once, and not again where the type is used.
fn main() {
    let world = World::new();
    world.relations::<Likes>();
    world.relations::<Fears>();
    world.relations::<Hunts>();
    world.relations::<Needs>();
}
