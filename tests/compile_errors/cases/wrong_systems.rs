use vixen_ecs::prelude::*;

fn takes_a_plain_value(_: u32) {}

fn returns_a_number() -> u32 {
    0
}

fn returns_a_flag() -> bool {
    true
}

fn shares_the_world(_: &mut World, _: Res<u32>) {}

fn main() {
    let mut schedule = Schedule::new();
    schedule.add(takes_a_plain_value);
    schedule.add(returns_a_number);
    schedule.add(returns_a_flag);
    schedule.add(shares_the_world);
    schedule.add(takes_a_plain_value.run_if(returns_a_flag));
}
