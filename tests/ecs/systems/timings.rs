//! The time that each system has taken. A sleep is never short, so only lower bounds are tested.

use std::thread::sleep;
use std::time::Duration;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{FixedStep, Time};

const NAP: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, PartialEq, Zeroable, Resource)]
struct Act(u8);

fn names(schedule: &Schedule) -> Vec<&str> {
    schedule.timings().map(|(name, _)| name).collect()
}

fn time_of(schedule: &Schedule, system: &str) -> Duration {
    schedule.timings().find(|&(name, _)| name == system).unwrap().1
}

#[test]
fn each_system_and_its_commands_have_a_time_in_the_order_of_adding() {
    let mut schedule = Schedule::new()
        .add_system((|_: ResMut<u8>| ()).named("write"))
        .add_system((|_: Res<u8>| sleep(NAP)).named("read"))
        .add_system((|mut commands: Commands| commands.queue(|_| sleep(NAP))).named("order"))
        .add_system((|_: &mut World| sleep(NAP)).named("rule"));
    let mut world = World::new();
    world.insert_resource(0_u8);
    schedule.run(&mut world).unwrap();
    assert!(names(&schedule).is_empty());

    schedule.measure(true);
    // Enough runs for a stage to try its threads.
    for _ in 0..20 {
        schedule.run(&mut world).unwrap();
        assert_eq!(names(&schedule), ["write", "read", "order", "order (commands)", "rule"]);
        for name in ["read", "order (commands)", "rule"] {
            assert!(time_of(&schedule, name) >= NAP, "{name}");
        }
    }
    schedule.measure(false);
    assert!(names(&schedule).is_empty());
}

#[test]
fn steps_add_up_and_what_has_not_run_has_taken_no_time() {
    let mut step = Schedule::new().add_system((|| sleep(NAP)).named("move"));
    step.on_enter(Act(0)).add((|| sleep(NAP)).named("set up"));
    let mut frame = Schedule::new().add_system(FixedStep::new(100, step));
    frame.measure(true);
    let mut world = World::new();
    world.insert_resource(Act(0));
    world.insert_resource(Time::new());
    world.resource_mut::<Time>().unwrap().advance(Duration::from_millis(30));
    frame.run(&mut world).unwrap();
    assert_eq!(names(&frame), ["set up", "FixedStep", "move"]);
    assert!(time_of(&frame, "set up") >= NAP);
    assert!(time_of(&frame, "move") >= 3 * NAP);
    assert!(time_of(&frame, "FixedStep") >= time_of(&frame, "move"));

    frame.run(&mut world).unwrap();
    assert_eq!(["set up", "move"].map(|name| time_of(&frame, name)), [Duration::ZERO; 2]);
}
