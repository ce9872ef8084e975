//! The code of "Inside a running game".

use std::error::Error;

use bytemuck::Zeroable;
use vixen_ecs::RunError;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Walker {
    speed: f32,
}

fn mud(depth: f32) -> Schedule {
    let wade = move |mut all: Query<&mut Walker>| all.for_each(|walker| walker.speed -= depth);
    Schedule::new().add_system(wade.named("mud"))
}

#[test]
fn the_slowest_system() -> Result<(), RunError> {
    let mut world = World::new();
    let mut schedule = Schedule::new().add_system((|| ()).named("think"));
    // ANCHOR: timings
    schedule.measure(true);
    schedule.run(&mut world)?;
    let slowest = schedule.timings().max_by_key(|&(_, time)| time);
    // ANCHOR_END: timings
    assert_eq!(slowest.map(|(name, _)| name), Some("think"));
    Ok(())
}

#[test]
fn who_wrote_this_and_where_two_machines_parted() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    let goblin = world.spawn(Walker { speed: 3.0 });
    let mut schedule = mud(1.0);
    // ANCHOR: writes
    use vixen_scene::Recording;

    let mut recording = Recording::new(256 << 20);
    for frame in 0..3 {
        recording.run(frame, &mut schedule, &mut world)?;
    }

    let last = recording.writes(goblin, "Walker.speed")?.next().unwrap();
    assert_eq!(last.to_string(), "frame 2, mud: 1.0 -> 0.0");
    // ANCHOR_END: writes

    let mut theirs = Recording::new(256 << 20);
    recording.rewind(&mut world, 1)?;
    theirs.run(1, &mut mud(0.5), &mut world)?;
    let bytes = theirs.to_bytes()?;
    // ANCHOR: desync
    let guest = Recording::from_bytes(&bytes)?;
    assert_eq!(
        recording.first_difference(&guest).unwrap().to_string(),
        "frame 1, mud: entity 0v1: `Walker.speed` is 1.0 in the first world, and 1.5 in the second",
    );
    // ANCHOR_END: desync
    Ok(())
}
