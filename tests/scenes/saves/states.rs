//! States and the clock in saves.

use std::time::Duration;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{FixedStep, Snapshot, Time};
use vixen_scene::{Scene, SnapshotBytes};

#[derive(Clone, Copy, PartialEq, Zeroable, Resource)]
#[vixen(alias = "Act")]
struct Chapter(u32);

fn story() -> Schedule {
    let mut schedule = Schedule::new();
    for number in 0..3 {
        let greet = move |mut log: ResMut<Vec<u32>>, mut commands: Commands| {
            log.push(number);
            let title = commands.spawn(());
            commands.despawn_on_exit::<Chapter>(title);
        };
        schedule.on_enter(Chapter(number)).add(greet);
    }
    schedule
}

fn playing(chapter: u32) -> (World, Schedule) {
    let mut world = World::new();
    let mut schedule = story();
    world.insert_resource(Vec::<u32>::new());
    world.insert_resource(Chapter(chapter));
    schedule.run(&mut world).unwrap();
    (world, schedule)
}

/// The chapters that a game in the first one enters, as it loads the text and then goes to the third.
fn entries_after(text: &str) -> Vec<u32> {
    let (mut world, mut schedule) = playing(0);
    world.clear();
    Scene::from_ron(text).unwrap().spawn(&mut world);
    schedule.run(&mut world).unwrap();
    world.insert_resource(Chapter(2));
    schedule.run(&mut world).unwrap();
    assert_eq!(world.len(), 1, "only the last title is left");
    world.remove_resource().unwrap()
}

#[test]
fn a_load_enters_nothing_again_even_under_an_old_name_or_with_a_migrated_value() {
    let text = Scene::capture_game(&playing(1).0).unwrap().to_ron();
    assert!(
        text.contains("Chapter: 1") && text.contains(r#""VixenState<Chapter>": Current"#),
        "{text}"
    );
    for text in [text.replace("Chapter", "Act"), text.replace("Chapter: 1", "Chapter: 7"), text] {
        assert_eq!(entries_after(&text), [0, 2]);
    }
}

#[test]
fn a_write_that_was_waiting_takes_effect_after_the_load() {
    let (mut world, _schedule) = playing(2);
    world.insert_resource(Chapter(1));
    assert_eq!(entries_after(&Scene::capture_game(&world).unwrap().to_ron()), [0, 1, 2]);
}

#[test]
fn a_game_with_no_clock_and_no_state_saves_none() {
    let text = Scene::capture_game(&World::new()).unwrap().to_ron();
    assert!(!text.contains("VixenTime") && !text.contains("VixenState"), "{text}");
}

#[test]
fn the_clock_comes_back() {
    let mut world = World::new();
    let mut time = Time::new();
    time.set_scale(2.0);
    time.advance(Duration::from_millis(15));
    world.insert_resource(time);
    let bytes = Scene::capture_game(&world).unwrap().to_bytes();
    let mut loaded = World::new();
    Scene::from_bytes(&bytes).unwrap().spawn(&mut loaded);
    let time = loaded.resource::<Time>().unwrap();
    assert_eq!((time.elapsed(), time.scale()), (Duration::from_millis(30), 2.0));
}

fn save(world: &mut World) {
    world.insert_resource(Scene::capture_game(world).unwrap());
}

fn load(world: &mut World) {
    let save: Scene = world.remove_resource().unwrap();
    world.clear();
    save.spawn(world);
}

#[test]
fn a_save_that_an_exit_makes_is_of_the_value_that_is_left() {
    let (mut world, mut schedule) = playing(1);
    schedule.on_exit(Chapter(1)).add(save);
    world.insert_resource(Chapter(0));
    schedule.run(&mut world).unwrap();
    load(&mut world);
    world.insert_resource(Chapter(1));
    schedule.run(&mut world).unwrap();
    assert_eq!((world.len(), world.resource()), (1, Ok(&vec![1_u32, 0])));
}

#[test]
fn a_load_in_an_exit_ends_the_change() {
    let (mut world, mut schedule) = playing(1);
    save(&mut world);
    schedule.on_exit(Chapter(0)).add(load);
    for chapter in [0, 2] {
        world.insert_resource(Chapter(chapter));
        schedule.run(&mut world).unwrap();
    }
    schedule.run(&mut world).unwrap();
    assert_eq!((world.len(), world.resource()), (1, Ok(&vec![1_u32, 0])));
    assert_eq!(world.resource::<Chapter>().unwrap().0, 1);
}

#[test]
fn a_save_and_a_load_inside_steps_lose_and_add_none() {
    #[derive(Clone, Zeroable, Resource)]
    struct StepsMade(u32);

    let step = |world: &mut World| {
        world.resource_mut::<StepsMade>().unwrap().0 += 1;
        match world.resource::<StepsMade>().unwrap().0 {
            2 => save(world),
            6 if world.resource::<Scene>().is_ok() => load(world),
            _ => {}
        }
        assert_eq!(world.resource::<Time>().unwrap().delta_secs(), 0.01);
    };
    let mut frame =
        Schedule::new().add_system(FixedStep::new(100, Schedule::new().add_system(step)));
    let mut world = World::new();
    world.insert_resource(Time::new());
    world.insert_resource(StepsMade(0));
    let made = [55, 40, 25].map(|millis| {
        world.resource_mut::<Time>().unwrap().advance(Duration::from_millis(millis));
        frame.run(&mut world).unwrap();
        world.resource::<StepsMade>().unwrap().0
    });
    assert_eq!(made, [5, 2, 8]);
}

#[test]
fn a_schedule_that_first_runs_after_joining_does_not_take_the_place_of_another() {
    let (host, _story) = playing(1);
    let bytes = host.snapshot().to_bytes().unwrap();
    let mut guest = World::new();
    guest.restore(&Snapshot::from_bytes(&bytes).unwrap());
    for mut world in [host, guest] {
        let mut interface = Schedule::new();
        let show_the_map = |mut commands: Commands| _ = commands.spawn(());
        interface.on_enter(Chapter(1)).add(show_the_map);
        interface.run(&mut world).unwrap();
        assert_eq!(world.len(), 2, "the title and the map");
    }
}
