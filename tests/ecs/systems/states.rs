//! Entering and leaving the values of a state.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{FixedStep, Time, in_state, not};

use crate::support::components::*;
use crate::support::panic_message;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Resource)]
#[repr(u8)]
enum Screen {
    Menu,
    Battle,
}

#[derive(Default)]
struct Calls(Vec<String>);

fn call(name: &'static str) -> impl FnMut(Query<&Mass>, ResMut<Calls>) {
    move |bodies, mut calls| calls.0.push(format!("{name} {}", bodies.count()))
}

fn calls_of(schedule: &mut Schedule, world: &mut World) -> String {
    world.insert_resource(Calls::default());
    schedule.run(world).unwrap();
    world.resource::<Calls>().unwrap().0.join(", ")
}

fn screens() -> Schedule {
    let mut schedule = Schedule::new();
    schedule.on_enter(Screen::Battle).add(call("enter battle"));
    schedule.on_exit(Screen::Menu).add(call("exit menu"));
    schedule.on_enter(Screen::Menu).add(call("enter menu"));
    schedule.add(call("fight").run_if(in_state(Screen::Battle)));
    schedule
}

fn in_the_menu() -> World {
    let mut world = World::new();
    world.insert_resource(Screen::Menu);
    let button = world.spawn(Mass(1));
    world.despawn_on_exit::<Screen>(button).unwrap();
    world
}

#[test]
fn exits_come_first_then_despawns_and_then_entries() {
    let mut world = in_the_menu();
    let mut schedule = screens();
    assert_eq!(calls_of(&mut schedule, &mut world), "enter menu 1");
    world.insert_resource(Screen::Menu);
    assert_eq!(calls_of(&mut schedule, &mut world), "");
    world.insert_resource(Screen::Battle);
    assert_eq!(calls_of(&mut schedule, &mut world), "exit menu 1, enter battle 0, fight 0");
    assert_eq!(calls_of(&mut schedule, &mut world), "fight 0");
}

#[test]
fn a_state_that_is_removed_is_left_and_takes_its_disabled_members() {
    let mut world = in_the_menu();
    let mut schedule = screens().add_system(call("idle").run_if(not(in_state(Screen::Menu))));
    calls_of(&mut schedule, &mut world);
    let button = world.query::<Entity>().single().unwrap();
    world.set_enabled(button, false).unwrap();
    world.remove_resource::<Screen>().unwrap();
    assert_eq!(calls_of(&mut schedule, &mut world), "exit menu 0, idle 0");
    assert!(world.is_empty());
}

#[test]
fn each_schedule_follows_each_change_once_however_seldom_it_runs() {
    let mut world = in_the_menu();
    let [mut often, mut seldom] = [screens(), screens()];
    seldom.attach(&mut world);
    for screen in [Screen::Menu, Screen::Battle, Screen::Battle, Screen::Menu] {
        world.insert_resource(screen);
        calls_of(&mut often, &mut world);
    }
    let expected = "enter menu 0, exit menu 0, enter battle 0, enter menu 0";
    assert_eq!(calls_of(&mut seldom, &mut world), expected);
    assert_eq!(calls_of(&mut seldom, &mut world), "");
}

#[test]
fn a_write_inside_a_step_waits_for_the_next_frame() {
    let mut world = in_the_menu();
    world.insert_resource(Time::new());
    let step = screens().add_system(|mut screen: ResMut<Screen>| *screen = Screen::Battle);
    let mut frame = Schedule::new().add_system(FixedStep::new(10, step));
    let frames = [(); 2].map(|()| {
        world.resource_mut::<Time>().unwrap().advance(std::time::Duration::from_millis(200));
        calls_of(&mut frame, &mut world)
    });
    assert_eq!(frames, ["enter menu 1", "exit menu 1, enter battle 0, fight 0, fight 0"]);
}

#[test]
fn a_restore_enters_nothing_again() {
    let mut world = in_the_menu();
    let mut schedule = screens();
    calls_of(&mut schedule, &mut world);
    let snapshot = world.snapshot();
    world.insert_resource(Screen::Battle);
    calls_of(&mut schedule, &mut world);
    world.restore(&snapshot);
    assert_eq!(calls_of(&mut schedule, &mut world), "");
    assert_eq!(world.len(), 1);
}

#[test]
fn an_entry_may_bring_what_the_frame_needs() {
    let mut schedule = Schedule::new().add_system(|mut lives: ResMut<u32>| *lives -= 1);
    schedule.on_enter(Screen::Menu).add(|mut commands: Commands| commands.insert_resource(3_u32));
    let mut world = in_the_menu();
    schedule.run(&mut world).unwrap();
    assert_eq!(world.resource::<u32>(), Ok(&2));
}

#[test]
fn an_entry_reads_the_events_of_the_frame_before_and_no_older() {
    let mut schedule = Schedule::new();
    let read = |mut numbers: EventReader<u8>, mut calls: ResMut<Calls>| {
        calls.0.extend(numbers.read().map(u8::to_string));
    };
    schedule.on_enter(Screen::Battle).add(read);
    let mut world = in_the_menu();
    world.send(1_u8);
    calls_of(&mut schedule, &mut world);
    world.send(2_u8);
    world.insert_resource(Screen::Battle);
    assert_eq!(calls_of(&mut schedule, &mut world), "2");
}

#[test]
fn a_change_is_made_whole_although_an_exit_panics() {
    let mut schedule = Schedule::new();
    schedule.on_enter(Screen::Battle).add(|mut commands: Commands| commands.insert_resource(3_u32));
    schedule.on_exit(Screen::Menu).add(|| panic!("no way out"));
    let mut world = in_the_menu();
    schedule.run(&mut world).unwrap();
    world.insert_resource(Screen::Battle);
    assert_eq!(panic_message(|| schedule.run(&mut world)), "no way out");
    assert!(world.is_empty());
    assert_eq!(world.resource::<u32>(), Ok(&3));
    schedule.run(&mut world).unwrap();
}

#[test]
fn a_schedule_that_asks_about_a_state_changes_no_checksum() {
    let [mut asked, mut unasked] = [(); 2].map(|()| World::new());
    asked.insert_resource(Screen::Menu);
    unasked.insert_resource(Screen::Menu);
    calls_of(&mut screens(), &mut asked);
    assert_eq!(asked.checksum(), unasked.checksum());
}

#[test]
fn the_exits_and_entries_of_a_step_wait_for_no_step() {
    let mut world = in_the_menu();
    world.insert_resource(Time::new());
    let step = FixedStep::new(10, screens()).run_if(in_state(Screen::Menu));
    let mut frame = Schedule::new().add_system(step);
    frame.on_enter(Screen::Battle).add(call("set up"));
    assert_eq!(calls_of(&mut frame, &mut world), "enter menu 1");
    world.insert_resource(Screen::Battle);
    assert_eq!(calls_of(&mut frame, &mut world), "exit menu 1, set up 0, enter battle 0");
}

#[test]
fn a_state_inside_another_comes_and_goes_with_it() {
    #[derive(Clone, Copy, PartialEq, Zeroable, Resource)]
    struct Wave(u8);

    let mut schedule = Schedule::new().add_system(call("wave").run_if(in_state(Wave(1))));
    schedule.on_enter(Screen::Battle).add(|world: &mut World| world.insert_resource(Wave(1)));
    schedule.on_exit(Screen::Battle).add(|world: &mut World| _ = world.remove_resource::<Wave>());
    schedule.on_enter(Wave(1)).add(|mut wave: ResMut<Wave>| wave.0 = 2);
    schedule.add(call("last wave").run_if(in_state(Wave(2))));
    let mut world = World::new();
    let frames = [Screen::Battle, Screen::Menu].map(|screen| {
        world.insert_resource(screen);
        calls_of(&mut schedule, &mut world)
    });
    assert_eq!(frames, ["wave 0", ""]);
}

#[test]
fn a_restore_into_another_world_enters_nothing_again() {
    let mut world = in_the_menu();
    let mut schedule = screens();
    calls_of(&mut schedule, &mut world);
    let mut other = World::new();
    other.restore(&world.snapshot());
    assert_eq!(calls_of(&mut screens(), &mut other), "");
}

#[test]
fn a_clone_of_a_snapshot_holds_a_change_for_a_schedule_that_has_yet_to_run() {
    let mut world = in_the_menu();
    calls_of(&mut screens(), &mut world);
    let mut first = screens();
    world.insert_resource(Screen::Battle);
    calls_of(&mut first, &mut world);
    let snapshot = world.snapshot();
    for snapshot in [snapshot.clone(), snapshot] {
        world.restore(&snapshot);
        assert_eq!(calls_of(&mut screens(), &mut world), "exit menu 0, enter battle 0, fight 0");
    }
}
