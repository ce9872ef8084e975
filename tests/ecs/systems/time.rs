//! The clock, fixed steps and timers.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use vixen_ecs::prelude::*;
use vixen_ecs::{FixedStep, Time, Timer};

use crate::support::{assert_mentions, seeded};

fn counting(rate: u32) -> FixedStep {
    FixedStep::new(rate, Schedule::new().add_system(|mut steps: ResMut<u64>| *steps += 1))
}

fn with_a_clock() -> World {
    let mut world = World::new();
    world.insert_resource(Time::new());
    world
}

fn time(world: &mut World) -> &mut Time {
    world.resource_mut().unwrap()
}

fn steps_in(frame: &mut Schedule, world: &mut World, elapsed: Duration) -> u64 {
    world.insert_resource(0_u64);
    time(world).advance(elapsed);
    frame.run(world).unwrap();
    *world.resource().unwrap()
}

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_steps_are_just_those_that_fit_into_the_time(rate in 1..300_u32, frames in vec(0..50_000_000_u64, 1..100)) {
        let mut world = with_a_clock();
        let mut frame = Schedule::new().add_system(counting(rate));
        let mut steps = 0;
        let mut total = 0;
        for nanos in frames {
            steps += steps_in(&mut frame, &mut world, Duration::from_nanos(nanos));
            total += nanos;
            prop_assert_eq!(steps, total * u64::from(rate) / 1_000_000_000);
            let blend = (total * u64::from(rate) % 1_000_000_000) as f32 / 1e9;
            prop_assert!((time(&mut world).blend() - blend).abs() < 1e-6);
        }
    }
}

#[test]
fn a_frame_of_one_step_has_one_however_its_length_was_rounded() {
    for rate in [7, 30, 60, 64, 90, 144] {
        let fraction = 1.0 / f64::from(rate);
        for length in [
            Duration::from_secs(1) / rate,
            Duration::from_secs_f64(fraction),
            Duration::from_secs_f32(fraction as f32),
        ] {
            let mut world = with_a_clock();
            let mut frame = Schedule::new().add_system(counting(rate));
            assert!((0..2000).all(|_| steps_in(&mut frame, &mut world, length) == 1), "{length:?}");
        }
    }
}

#[test]
fn a_slow_frame_a_pause_and_a_scale() {
    let mut world = with_a_clock();
    let mut frame = Schedule::new().add_system(counting(100));
    assert_eq!(steps_in(&mut frame, &mut world, Duration::MAX), 25);
    time(&mut world).set_scale(4.0);
    assert_eq!(steps_in(&mut frame, &mut world, millis(100)), 40);
    time(&mut world).set_paused(true);
    assert_eq!(steps_in(&mut frame, &mut world, millis(100)), 0);
    assert_eq!(time(&mut world).delta_secs(), 0.0);
    assert_eq!(time(&mut world).elapsed(), millis(650));
}

#[test]
fn time_is_stepped_through_once_by_each_fixed_step() {
    let mut world = with_a_clock();
    let mut frame = Schedule::new().add_system(counting(100)).add_system(counting(100));
    let mut other = Schedule::new().add_system(counting(50));
    time(&mut world).advance(millis(20));
    assert_eq!(steps_in(&mut frame, &mut world, millis(20)), 8);
    other.run(&mut world).unwrap();
    frame.run(&mut world).unwrap();
    assert_eq!(world.resource::<u64>(), Ok(&10));
}

#[test]
fn what_has_been_skipped_or_long_left_out_makes_nothing_up() {
    let mut world = with_a_clock();
    let reading = Schedule::new().add_system(|jumps: EventReader<u8>| assert!(jumps.is_empty()));
    let mut frame = Schedule::with_phases(["steps"]);
    frame.phase("steps").run_if(|is_on: Res<bool>| *is_on).add(FixedStep::new(100, reading));
    frame.add(counting(100).run_if(|is_on: Res<bool>| *is_on));
    world.insert_resource(false);
    world.send(1_u8);
    assert_eq!(steps_in(&mut frame, &mut world, millis(100)), 0);
    world.insert_resource(true);
    assert_eq!(steps_in(&mut frame, &mut world, millis(10)), 1);

    let mut menu = Schedule::new();
    (0..5).for_each(|_| _ = steps_in(&mut menu, &mut world, millis(100)));
    assert_eq!(steps_in(&mut frame, &mut world, millis(10)), 1);
}

#[test]
fn a_step_has_its_own_time_also_inside_another() {
    let note = |time: Res<Time>, mut seen: ResMut<Vec<(u128, f32)>>| {
        seen.push((time.elapsed().as_millis(), time.delta_secs()));
    };
    let inner = FixedStep::new(20, Schedule::new().add_system(note));
    let outer = FixedStep::new(10, Schedule::new().add_system(inner).add_system(note));
    let mut world = with_a_clock();
    world.insert_resource(Vec::<(u128, f32)>::new());
    steps_in(&mut Schedule::new().add_system(outer).add_system(note), &mut world, millis(125));
    let seen = world.resource::<Vec<(u128, f32)>>().unwrap();
    assert_eq!(seen, &[(50, 0.05), (100, 0.05), (100, 0.1), (125, 0.125)]);
}

#[test]
fn without_a_clock_a_fixed_step_says_so() {
    let error = World::new().run(counting(60)).unwrap_err();
    assert_mentions(error, &["FixedStep", "Time`", "insert_resource"]);
}

#[test]
fn a_timer_fires_on_the_very_tick_at_any_rate() {
    for (rate, ticks) in [(60, 60), (60, 6), (30, 45), (144, 72), (10, 3), (50, 5000)] {
        let mut timer = Timer::repeating(ticks as f32 / rate as f32);
        for tick in 1..=20_000 {
            assert_eq!(
                timer.tick(1.0 / rate as f32),
                u32::from(tick % ticks == 0),
                "{rate}, {tick}"
            );
        }
    }
}

#[test]
fn a_timer_that_fires_once_stays_finished_until_it_is_reset() {
    for seconds in [0.0, 1.0] {
        let mut timer = Timer::once(seconds);
        assert_eq!(
            [0.0, f32::NAN, -1.0, 5.0, 5.0].map(|passed| timer.tick(passed)),
            [0, 0, 0, 1, 0]
        );
        assert_eq!((timer.is_finished(), timer.fraction(), timer.remaining()), (true, 1.0, 0.0));
        timer.reset();
        assert_eq!(timer.tick(1.0), 1);
    }
}

#[test]
fn two_frames_that_were_built_alike_each_have_their_steps() {
    let mut world = with_a_clock();
    let [mut one, mut other] = [(); 2].map(|()| Schedule::new().add_system(counting(100)));
    for _ in 0..3 {
        assert_eq!(steps_in(&mut one, &mut world, millis(20)), 2);
        other.run(&mut world).unwrap();
        assert_eq!(world.resource::<u64>(), Ok(&4));
    }
}
