//! Events and removals, where the random schedules do not reach.

use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::{assert_mentions, panic_message};

#[derive(Clone)]
struct Ping(u32);

const LIMIT: u32 = 1 << 20;

fn listen(mut pings: EventReader<Ping>, mut heard: ResMut<Vec<u32>>) {
    heard.extend(pings.read().map(|ping| ping.0));
}

fn listener(world: &mut World) -> Schedule {
    world.insert_resource(Vec::<u32>::new());
    let schedule = Schedule::new().add_system(listen.named("listener"));
    schedule.attach(world);
    schedule
}

fn sender(count: u32) -> Schedule {
    let send = move |mut pings: EventWriter<Ping>| (0..count).for_each(|at| pings.send(Ping(at)));
    Schedule::new().add_system(send)
}

fn heard(world: &World) -> &[u32] {
    world.resource::<Vec<u32>>().unwrap()
}

fn held(world: &mut World) -> usize {
    let mut count = 0;
    world.run(|pings: EventReader<Ping>| count = pings.len()).unwrap();
    count
}

#[test]
fn a_dropped_schedule_holds_no_events() {
    let mut world = World::new();
    let waiting = listener(&mut world);
    world.send(Ping(1));
    Schedule::new().run(&mut world).unwrap();
    assert_eq!(held(&mut world), 1);
    drop(waiting);
    Schedule::new().run(&mut world).unwrap();
    assert_eq!(held(&mut world), 0);
}

#[test]
fn past_the_limit_the_oldest_events_go_and_the_reader_reports_it_once() {
    let mut world = World::new();
    let mut schedule = listener(&mut world);
    (0..LIMIT + 3).for_each(|number| world.send(Ping(number)));
    let error = schedule.run(&mut world).unwrap_err();
    assert_eq!(error.failures()[0].error().kind(), ErrorKind::EventsLost);
    assert_mentions(error, &["listener", "Ping", "lost 3 events"]);
    assert!(world.resource::<Vec<u32>>().unwrap().iter().copied().eq(3..LIMIT + 3));

    (0..LIMIT).for_each(|number| world.send(Ping(number)));
    schedule.run(&mut world).unwrap();
}

#[test]
fn a_reader_whose_first_run_comes_past_the_limit_reports_it() {
    let mut world = World::new();
    (0..LIMIT + 3).for_each(|number| world.send(Ping(number)));
    let error = listener(&mut world).run(&mut world).unwrap_err();
    assert_mentions(error, &["listener", "Ping", "lost 3 events"]);
}

#[test]
fn the_limit_takes_nothing_that_is_sent_and_read_in_one_run() {
    let mut world = World::new();
    world.insert_resource(Vec::<u32>::new());
    sender(LIMIT + 3).add_system(listen).run(&mut world).unwrap();
    assert!(heard(&world).iter().copied().eq(0..LIMIT + 3));
}

#[test]
fn a_schedule_reads_what_another_sent_before_its_first_run() {
    let mut world = World::new();
    world.insert_resource(Vec::<u32>::new());
    let mut sending = sender(1);
    let mut reading = Schedule::new().add_system(listen);
    for frame in 1..4 {
        sending.run(&mut world).unwrap();
        reading.run(&mut world).unwrap();
        assert_eq!(heard(&world).len(), frame);
    }
}

#[test]
fn an_event_that_nobody_reads_goes_once_its_sender_has_run_again() {
    let mut world = World::new();
    let mut sending = sender(2);
    for _ in 0..3 {
        sending.run(&mut world).unwrap();
        assert_eq!(held(&mut world), 2);
    }
}

#[test]
fn a_schedule_that_is_built_anew_does_not_read_an_event_again() {
    let mut world = World::new();
    world.insert_resource(Vec::<u32>::new());
    for frame in 1..4 {
        sender(1).add_system(listen).run(&mut world).unwrap();
        assert_eq!(heard(&world).len(), frame);
    }
}

#[test]
fn a_system_cannot_both_read_and_write_one_event() {
    let echo = |_: EventReader<Ping>, _: EventWriter<Ping>| {};
    assert_mentions(
        panic_message(|| Schedule::new().add_system(echo)),
        &["Ping", "Commands::send"],
    );
}

#[test]
fn removals_come_by_every_path_also_in_a_world_that_restores_anothers_snapshot() {
    fn note<T: Component>(mut gone: Removed<T>, mut seen: ResMut<Vec<Entity>>) {
        seen.extend(gone.read());
    }

    let mut schedule = Schedule::new().add_system(note::<Mass>).add_system(note::<Stun>);
    let [mut first, mut world] = [World::new(), World::new()];
    let [a, b, c, d, e] = [(); 5].map(|()| first.spawn(Mass(0)));
    let stunned = first.spawn(Stun(0));
    schedule.attach(&mut first);
    first.remove::<Mass>(a).unwrap();
    world.restore(&first.snapshot());

    world.remove_by_name(b, "Mass").unwrap();
    world.set_parent(c, stunned).unwrap();
    world.despawn(stunned).unwrap();
    world.insert(d, (Mass(1), Frozen)).unwrap();
    world.remove_all::<Mass, With<Frozen>>();
    world.clear();
    world.insert_resource(Vec::<Entity>::new());
    schedule.run(&mut world).unwrap();
    assert_eq!(world.resource::<Vec<Entity>>().unwrap(), &[a, b, c, d, e, stunned]);
}
