use bytemuck::Zeroable;
use vixen_ecs::in_state;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Health(u32);

#[derive(Clone, PartialEq)]
struct Screen(u8);

#[derive(QueryData)]
struct Patient<'w>(&'w mut Health);

fn one_entity_twice(healths: Query<Patient>, entity: Entity) {
    _ = healths.iter_many([entity, entity]);
}

fn a_filter_as_a_term(_: Single<With<Health>>) {}

fn main() {
    Schedule::new().add((|| {}).run_if(in_state(Screen(0))));
    _ = World::new().eval(|_: Health| 1);
}
