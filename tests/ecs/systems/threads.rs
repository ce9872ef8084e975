//! Commands from several threads give what they give on one.

use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::on_threads;
use crate::support::operations::fingerprint;

#[test]
fn two_systems_that_take_commands_do_not_conflict() {
    let spawner = |mut commands: Commands| _ = commands.spawn(());
    let mut schedule = Schedule::new();
    schedule.add(spawner.named("first")).add(spawner.named("second"));
    assert_eq!(schedule.conflict("first", "second").unwrap(), None);
}

#[test]
fn a_quick_system_gets_its_handles_after_a_slow_one_that_was_added_before_it() {
    let spawner = |number: u32| {
        move |mut commands: Commands| {
            sleep(Duration::from_millis(u64::from(3 - number)));
            commands.spawn(Mass(number));
        }
    };
    let play = || {
        let mut world = World::new();
        let mut schedule = Schedule::new();
        (0..4).for_each(|number| _ = schedule.add(spawner(number)));
        (0..3).for_each(|_| schedule.run(&mut world).unwrap());
        fingerprint(&world)
    };
    assert_eq!(on_threads(4, play), on_threads(1, play));
}

#[test]
fn commands_inside_a_parallel_loop_apply_in_the_order_of_the_rows() {
    macro_rules! body {
        ($entity:ident, $mass:ident, $commands:ident) => {
            match $mass.0 % 4 {
                0 => $commands.despawn($entity),
                1 => _ = $commands.spawn((Mass($mass.0 + 1), Label::new(3))),
                2 => $commands.insert($entity, (Frozen, Stun($mass.0))),
                _ => $mass.0 += 1,
            }
        };
    }
    fn shared(mut all: Query<(Entity, &mut Mass)>, mut commands: Commands) {
        commands.spawn(Heat(1));
        all.par_for_each_with(&mut commands, |(entity, mass), commands| {
            body!(entity, mass, commands)
        });
        commands.spawn(Heat(2));
    }
    fn in_turn(mut all: Query<(Entity, &mut Mass)>, mut commands: Commands) {
        commands.spawn(Heat(1));
        all.for_each(|(entity, mass)| body!(entity, mass, commands));
        commands.spawn(Heat(2));
    }

    let play = |mut schedule: Schedule| {
        let mut world = World::new();
        world.spawn_batch((0..3_000).map(Mass));
        [(); 3].map(|()| {
            schedule.run(&mut world).unwrap();
            fingerprint(&world)
        })
    };
    let expected = play(Schedule::new().add_system(in_turn));
    for threads in [1, 4] {
        assert!(on_threads(threads, || play(Schedule::new().add_system(shared))) == expected);
    }
}

#[test]
fn any_number_of_spawning_systems_fit_on_the_stack() {
    let mut schedule = Schedule::new();
    for number in 0..3_000 {
        schedule.add(move |mut commands: Commands| _ = commands.spawn(Mass(number)));
    }
    let mut world = World::new();
    on_threads(2, || schedule.run(&mut world)).unwrap();
    assert!(world.query::<&Mass>().iter().map(|mass| mass.0).eq(0..3_000));
}

#[test]
fn systems_may_spawn_while_they_hold_a_lock_that_they_share() {
    let spawner = |number: u32| {
        move |log: Res<Mutex<Vec<u32>>>, mut commands: Commands| {
            sleep(Duration::from_millis(u64::from(3 - number)));
            let mut log = log.lock().unwrap();
            commands.spawn(());
            log.push(number);
        }
    };
    let mut schedule = Schedule::new().add_system(|| {});
    (0..4).for_each(|number| _ = schedule.add(spawner(number)));
    let mut world = World::new();
    world.insert_resource(Mutex::new(Vec::<u32>::new()));
    on_threads(4, || schedule.run(&mut world)).unwrap();
    assert_eq!(*world.resource::<Mutex<Vec<u32>>>().unwrap().lock().unwrap(), [0, 1, 2, 3]);
}
