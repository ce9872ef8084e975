//! Resources, locals, threads and panics.

use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::components::Mass;
use crate::support::{assert_mentions, assert_refused, on_threads, panic_message};

struct Clock(u32);

fn tick(mut clock: ResMut<Clock>) {
    clock.0 += 1;
}

#[test]
fn a_missing_resource_fails_before_any_system_runs() {
    let mut world = World::new();
    let mut schedule =
        Schedule::new().add_system(|world: &mut World| _ = world.spawn(())).add_system(tick);
    for error in [schedule.run(&mut world), world.run(tick)].map(Result::unwrap_err) {
        assert_eq!(error.failures()[0].error().kind(), ErrorKind::MissingResource);
        assert_mentions(error, &["tick", "Clock"]);
    }
    assert!(world.is_empty());

    world.insert_resource(Clock(0));
    schedule.run(&mut world).unwrap();
    assert_eq!(world.remove_resource::<Clock>().unwrap().0, 1);
    assert_refused(world.resource::<Clock>(), ErrorKind::MissingResource, &["Clock"]);
}

#[test]
fn a_resource_that_is_removed_during_a_run_is_an_error() {
    let mut world = World::new();
    world.insert_resource(Clock(0));
    let remove = |world: &mut World| _ = world.remove_resource::<Clock>();
    let result = Schedule::new().add_system(remove).add_system(tick).run(&mut world);
    assert_mentions(result.unwrap_err(), &["tick", "Clock"]);
}

#[test]
fn each_added_system_keeps_a_local_of_its_own() {
    fn count(mut runs: Local<u32>, mut seen: ResMut<Vec<u32>>) {
        *runs += 1;
        seen.push(*runs);
    }

    let mut world = World::new();
    world.insert_resource(Vec::<u32>::new());
    let mut schedule = Schedule::new().add_system(count).add_system(count);
    (0..2).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(world.resource::<Vec<u32>>().unwrap(), &[1, 1, 2, 2]);
}

#[test]
fn the_panic_of_a_system_reaches_the_caller_and_the_schedule_can_run_again() {
    fn fail_once(mut has_failed: Local<bool>) {
        assert!(std::mem::replace(&mut *has_failed, true), "not yet");
    }

    for threads in [1, 4] {
        let mut world = World::new();
        let spawn = |mut commands: Commands| _ = commands.spawn(Mass(1));
        let mut schedule = Schedule::new().add_system(spawn).add_system(fail_once);
        assert_eq!(on_threads(threads, || panic_message(|| schedule.run(&mut world))), "not yet");
        schedule.run(&mut world).unwrap();
        assert_eq!(world.query::<&Mass>().count(), 1);
    }
}

#[test]
#[cfg(feature = "parallel")]
fn systems_that_do_not_conflict_run_at_the_same_time() {
    use std::sync::mpsc;
    use std::time::Duration;

    // A channel with no room makes the two meet. The limit only turns a hang into a failure.
    let (sender, receiver) = mpsc::sync_channel(0);
    let mut world = World::new();
    world.insert_resource(None::<u8>);
    let mut schedule = Schedule::new()
        .add_system(move |mut heard: ResMut<Option<u8>>| {
            *heard = receiver.recv_timeout(Duration::from_secs(60)).ok();
            assert!(heard.is_some(), "the other system never started");
        })
        .add_system(move || sender.send(7).unwrap());
    on_threads(2, || schedule.run(&mut world)).unwrap();
    assert_eq!(world.remove_resource(), Ok(Some(7_u8)));
}
