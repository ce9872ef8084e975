use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Health(u32);

fn kept_from_a_pair(mut healths: Query<&mut Health>) {
    let mut kept = Vec::new();
    healths.for_each_pair(|one, _| kept.push(one));
}

fn sorted_twice(mut healths: Query<&mut Health>) {
    let first = healths.sorted_by_key(|health| health.0).next();
    let again = healths.sorted_by_key(|health| health.0).next();
    drop((first, again));
}

fn main() {
    _ = World::new().eval(|health: Single<&Health>| health.into_inner());
}
