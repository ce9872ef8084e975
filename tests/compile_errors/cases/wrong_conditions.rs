use vixen_ecs::prelude::*;

fn system() {}

fn writes(_: ResMut<u32>) -> bool {
    true
}

fn takes_the_world(_: &mut World) -> bool {
    true
}

fn main() {
    let mut schedule = Schedule::with_phases(["play"]);
    schedule.add(system.run_if(writes));
    schedule.add(system.run_if(system));
    schedule.add(system.run_if(true));
    schedule.phase("play").run_if(takes_the_world);
}
