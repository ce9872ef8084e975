//! Unread events in saves, and the places of their readers.

use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SnapshotBytes};

use crate::components::*;

fn pay(mut rewards: EventReader<Reward>, mut purse: ResMut<Purse>) {
    purse.gold += rewards.read().map(|reward| reward.gold).sum::<u32>();
}

pub fn paying() -> Schedule {
    Schedule::new().add_system(pay.named("pay"))
}

pub fn gold(world: &World) -> u32 {
    world.resource::<Purse>().unwrap().gold
}

fn reward(gold: u32) -> Reward {
    Reward { gold, giver: Entity::NONE }
}

fn world_with_five_gold() -> World {
    let mut world = World::new();
    world.insert_resource(Purse { gold: 5, owner: Entity::NONE });
    world
}

/// The reader comes before the writer, so one reward waits between frames.
fn earning() -> Schedule {
    fn earn(mut rewards: EventWriter<Reward>) {
        rewards.send(reward(10));
    }
    paying().add_system(earn)
}

#[test]
fn the_events_of_an_abandoned_game_do_not_reach_the_loaded_one() {
    let mut world = world_with_five_gold();
    let mut schedule = paying();
    schedule.run(&mut world).unwrap();
    for save in saves_of(&world) {
        world.send(reward(100));
        world.clear();
        save.spawn(&mut world);
        schedule.run(&mut world).unwrap();
        assert_eq!(gold(&world), 5);
    }
}

#[test]
fn an_event_that_waits_is_read_once_after_a_load() {
    let mut world = world_with_five_gold();
    let mut schedule = earning();
    schedule.run(&mut world).unwrap();
    schedule.run(&mut world).unwrap();
    assert_eq!(gold(&world), 15);

    for save in saves_of(&world) {
        let mut of_another_day = World::new();
        for (world, schedule) in
            [(&mut world, &mut schedule), (&mut of_another_day, &mut earning())]
        {
            world.clear();
            save.spawn(world);
            schedule.run(world).unwrap();
            assert_eq!(gold(world), 25);
        }
    }
}

#[test]
fn a_reference_in_an_event_follows_its_target() {
    let mut world = World::new();
    let giver = world.spawn(Speed(3.0));
    world.send(Reward { gold: 1, giver });
    save_and_load(&mut world);
    let mut givers = Vec::new();
    let read = |mut rewards: EventReader<Reward>| {
        givers.extend(rewards.read().map(|reward| reward.giver));
    };
    world.run(read).unwrap();
    assert_eq!(givers, Vec::from_iter(world.query::<Entity>()));
    assert_ne!(givers, [giver]);
}

#[test]
fn a_place_with_unread_events_that_no_system_claims_is_reported_once() {
    let mut world = world_with_five_gold();
    let mut before = earning();
    before.run(&mut world).unwrap();
    let [save, _] = saves_of(&world);

    let mut world = World::new();
    save.spawn(&mut world);
    let mut renamed = Schedule::new().add_system(pay.named("settle"));
    let errors = Vec::from_iter((0..4).filter_map(|_| renamed.run(&mut world).err()));
    assert_eq!(errors.len(), 1);
    assert_eq!(errors[0].failures()[0].error().kind(), ErrorKind::EventsLost);
    let message = errors[0].to_string();
    assert!(message.contains("`pay`") && message.contains("Reward"), "{message}");
    assert_eq!(gold(&world), 15, "the new reader starts at what nobody has read");
}

#[test]
fn two_readers_of_one_name_each_keep_their_place() {
    let twice = || {
        let earn = |mut rewards: EventWriter<Reward>| rewards.send(reward(10));
        Schedule::new().add_system(pay).add_system(earn).add_system(pay)
    };
    let mut world = world_with_five_gold();
    let mut schedule = twice();
    schedule.run(&mut world).unwrap();
    for save in saves_of(&world) {
        let mut loaded = World::new();
        save.spawn(&mut loaded);
        twice().run(&mut loaded).unwrap();
        assert_eq!(gold(&loaded), 35);
    }
}

#[test]
fn a_load_leaves_the_removals_that_its_clear_made() {
    let mut world = World::new();
    let doomed = world.spawn(Speed(1.0));
    world.insert_resource(Vec::<Entity>::new());
    let note = |mut gone: Removed<Speed>, mut seen: ResMut<Vec<Entity>>| seen.extend(gone.read());
    let mut schedule = Schedule::new().add_system(note);
    schedule.attach(&mut world);
    save_and_load(&mut world);
    schedule.run(&mut world).unwrap();
    assert_eq!(world.resource::<Vec<Entity>>().unwrap(), &[doomed]);
}

#[test]
fn capturing_warns_of_an_unread_event_that_does_not_derive() {
    #[derive(Clone)]
    struct Plain;

    let mut world = World::new();
    assert_eq!(Scene::capture_game(&world).unwrap().warnings(), []);
    world.send(Plain);
    let save = Scene::capture_game(&world).unwrap();
    let message = save.warnings()[0].message();
    assert!(message.contains("Plain") && message.contains("Event"), "{message}");
}

#[test]
fn two_schedules_that_a_load_could_not_tell_apart_are_refused() {
    let mut world = world_with_five_gold();
    let mut schedules = [paying(), paying()];
    for schedule in &mut schedules {
        schedule.run(&mut world).unwrap();
    }
    let errors = [Scene::capture_game(&world).err(), world.snapshot().to_bytes().err()];
    for error in errors.map(|error| error.unwrap().to_string()) {
        assert!(error.contains("`pay`") && error.contains("`named`"), "{error}");
    }

    schedules[1] = Schedule::new().add_system(pay.named("pay again"));
    schedules[1].run(&mut world).unwrap();
    Scene::capture_game(&world).unwrap();
}

#[test]
fn snapshot_bytes_keep_an_event_for_a_new_reader_while_its_sender_is_late() {
    let mut world = world_with_five_gold();
    let mut seldom =
        Schedule::new().add_system(|mut rewards: EventWriter<Reward>| rewards.send(reward(10)));
    seldom.run(&mut world).unwrap();
    let bytes = world.snapshot().to_bytes().unwrap();
    let mut guest = World::new();
    guest.restore(&Snapshot::from_bytes(&bytes).unwrap());
    for world in [&mut world, &mut guest] {
        let mut frame = Schedule::new().add_system(|| {});
        (0..3).for_each(|_| frame.run(world).unwrap());
        paying().run(world).unwrap();
        assert_eq!(gold(world), 15);
    }
}

#[test]
fn a_save_keeps_the_events_of_a_fixed_step_while_an_equal_one_runs() {
    use std::time::Duration;

    use vixen_ecs::{FixedStep, Time};

    let steps = |rate| {
        let send = |mut rewards: EventWriter<Reward>| rewards.send(reward(10));
        FixedStep::new(rate, Schedule::new().add_system(send))
    };
    let frame = || Schedule::new().add_system(steps(1)).add_system(steps(2));
    let advance = |world: &mut World, frame: &mut Schedule, millis| {
        for _ in 0..millis / 100 {
            world.resource_mut::<Time>().unwrap().advance(Duration::from_millis(100));
            frame.run(world).unwrap();
        }
    };
    let mut original = (world_with_five_gold(), frame());
    original.0.insert_resource(Time::new());
    advance(&mut original.0, &mut original.1, 1_000);
    let mut loaded = (World::new(), frame());
    Scene::capture_game(&original.0).unwrap().spawn(&mut loaded.0);
    for (world, frame) in [&mut original, &mut loaded] {
        advance(world, frame, 500);
        paying().run(world).unwrap();
        assert_eq!(gold(world), 25);
    }
}
