//! A running game in the window: pausing, stepping, going back, and who wrote a field.

use bytemuck::Zeroable;
use egui::{Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;
use vixen_scene::egui_0_38::Inspector;

use crate::Person;
use crate::desk::{COURTYARD, Desk};

#[derive(Clone, Zeroable, Component)]
struct Kiln {
    heat: u32,
    pots: u32,
}

/// No hook fills it.
#[derive(Clone, Zeroable, Component)]
#[vixen(transient)]
struct Glaze(u32);

#[derive(Clone, Zeroable, Resource)]
struct Fuel {
    logs: u32,
    price: u32,
}

struct Pottery {
    world: World,
    schedule: Schedule,
    inspector: Inspector,
    kiln: Entity,
}

type Window = Harness<'static, Pottery>;

/// It is paused, with a heat of 10 for each frame that has run.
fn pottery() -> Window {
    let mut world = World::new();
    world.insert_resource(Fuel::zeroed());
    let level = Scene::from_ron(r#"(entities: [(id: "kiln", components: {Kiln: ()})])"#).unwrap();
    let kiln = level.spawn(&mut world).entity("kiln").unwrap();
    world.insert(kiln, Glaze(7)).unwrap();
    let stoke = |mut kiln: Single<&mut Kiln>| kiln.heat += 10;
    let fire = |mut kiln: Single<&mut Kiln>| kiln.pots += 1;
    let schedule = Schedule::new()
        .add_system(stoke.named("stoke"))
        .add_system((|| ()).named("idle"))
        .add_system(fire.named("fire"));
    let show = |ui: &mut egui::Ui, Pottery { world, schedule, inspector, .. }: &mut Pottery| {
        // ANCHOR: run
        let give_inputs = |world: &mut World| world.resource_mut::<Fuel>().unwrap().logs += 1;
        if let Err(error) = inspector.run(schedule, world, give_inputs) {
            eprintln!("{error}"); // The inspector has paused the game, and shows this too.
        }
        inspector.show(ui, world);
        // ANCHOR_END: run
    };
    let game = Pottery { world, schedule, inspector: Inspector::new(Entity::NONE), kiln };
    let mut window = Harness::builder().with_size([900.0, 700.0]).build_ui_state(show, game);
    window.click("Pause");
    window.click("kiln");
    window
}

fn kiln(window: &Window) -> (u32, u32) {
    let Pottery { world, kiln, .. } = window.state();
    world.get::<Kiln>(*kiln).map(|kiln| (kiln.heat, kiln.pots)).unwrap()
}

fn logs(window: &Window) -> u32 {
    window.state().world.resource::<Fuel>().unwrap().logs
}

fn ask_who_wrote<State>(window: &mut Harness<'_, State>, field: &str) {
    window
        .query_all_by_role(Role::Label)
        .find(|label| label.value().as_deref() == Some(field))
        .expect(field)
        .click_secondary();
    window.run_steps(4);
    window.click("Who wrote this");
}

#[test]
fn it_steps_a_frame_or_a_system_and_that_changes_no_result() {
    let mut window = pottery();
    let (_, frames) = kiln(&window);
    window.run_steps(5);
    window.click("Step frame");
    assert_eq!(kiln(&window), (frames * 10 + 10, frames + 1));

    window.click("Step system");
    assert!(window.sees(&format!("Frame {}, after stoke", frames + 1)));
    assert_eq!(kiln(&window), (frames * 10 + 20, frames + 1));
    window.type_into(Role::SpinButton, "heat", "1");
    assert!(window.sees("this is the past"));
    window.click("Step system");
    assert!(window.sees("after fire"));

    window.click("Resume");
    let (heat, frames) = kiln(&window);
    assert_eq!((heat, logs(&window)), (frames * 10, frames));
    assert_eq!(window.state().world.get::<Glaze>(window.state().kiln).unwrap().0, 7);
}

#[test]
fn a_write_leads_back_to_before_it_and_the_game_plays_on_from_an_edit_there() {
    let mut window = pottery();
    ask_who_wrote(&mut window, "heat");
    assert!(window.sees("Who wrote Kiln.heat of kiln") && window.sees("20 -> 30"));
    window.get_by_label("frame 2").scroll_to_me();
    window.run_steps(4);
    window.click("frame 2");
    assert_eq!((kiln(&window), logs(&window)), ((20, 2), 3));

    window.click("Go on from here");
    window.type_into(Role::SpinButton, "heat", "500");
    assert!(window.state().inspector.recording().unwrap().frames().eq([0, 1]));
    assert!(window.sees("since the last frame") && window.sees("20 -> 500"));
    // A look further back loses nothing of that edit.
    window.click("frame 0");
    window.click("Step frame");
    window.click("Step frame");
    window.click("Step frame");
    assert_eq!((kiln(&window), logs(&window)), ((510, 3), 3));
    assert!(window.sees("500 -> 510"));
}

#[test]
fn undo_and_redo_leave_the_other_fields_as_the_game_has_made_them() {
    let mut window = pottery();
    let (heat, pots) = kiln(&window);
    window.type_into(Role::SpinButton, "heat", "500");
    window.click("Step frame");
    window.click("Undo");
    assert_eq!(kiln(&window), (heat, pots + 1));
    window.click("Step frame");
    window.click("Redo");
    assert_eq!(kiln(&window), (510, pots + 2));

    window.click("Resources");
    window.type_into(Role::SpinButton, "price", "3");
    window.click("Step frame");
    window.click("Undo");
    let Fuel { logs, price } = *window.state().world.resource().unwrap();
    assert_eq!((logs, price), (pots + 3, 0));
}

#[test]
fn the_timeline_is_dragged_and_the_timings_follow() {
    let mut window = pottery();
    let present = kiln(&window);
    window.click("Timings");
    let rail = window.get_by_label("Timeline").rect();
    window.drag(rail.right_center() - egui::vec2(4.0, 0.0), rail.left_center());
    assert!(window.sees("Before frame 0") && window.sees("In frame 0") && window.sees("idle"));
    assert_eq!(kiln(&window), (0, 0));
    window.drag(rail.center(), rail.right_center());
    assert_eq!(kiln(&window), present);

    window.click("Resources");
    ask_who_wrote(&mut window, "logs");
    assert!(window.sees("Who wrote Fuel.logs") && window.sees("outside"));
}

#[test]
fn a_look_at_the_past_fires_no_hook_and_shows_the_transient_values_of_that_time() {
    let mut window = pottery();
    let Pottery { world, kiln, .. } = window.state_mut();
    let kiln = *kiln;
    world.insert(kiln, Glaze(8)).unwrap();
    window.type_into(Role::SpinButton, "pots", "99");
    window.state_mut().world.on_remove::<Kiln>(|_, _| panic!("nothing has removed it"));
    let glaze = |window: &Window| window.state().world.get::<Glaze>(kiln).unwrap().0;

    let rail = window.get_by_label("Timeline").rect();
    window.drag(rail.center(), rail.left_center());
    assert_eq!(glaze(&window), 7);
    window.state_mut().world.spawn(());
    window.drag(rail.center(), rail.right_center());
    assert!(window.sees("The game has changed the world"));
    assert_eq!((glaze(&window), self::kiln(&window).1), (8, 99));
    window.click("Undo");
    assert!(self::kiln(&window).1 < 99);
}

#[test]
fn a_failure_pauses_the_game_and_is_shown() {
    let mut window = pottery();
    window.click("Delete");
    window.click("Resume");
    assert!(window.sees("Resume") && window.sees("stoke"));
    assert!(window.sees("Before frame"));
}

#[test]
fn during_play_an_untouched_field_leads_to_its_unsaved_line_and_an_edit_stays_in_the_match() {
    let mut desk = Desk::open(COURTYARD);
    desk.select(&["Spawn3"]);
    desk.type_number("index", 0, "7");
    let rows = desk.rows();
    desk.click("Play");
    desk.click("Pause");
    desk.start_typing(Role::TextInput, "Find entities", 0, "Brain");
    assert_eq!(desk.rows().len(), 4, "the bots that play has spawned");
    desk.start_typing(Role::TextInput, "Find entities", 0, "Spawn3");
    desk.select(&["Spawn3"]);
    ask_who_wrote(&mut desk, "index");
    assert!(desk.sees("Its file has 7") && desk.sees("gives SpawnPoint.index"));
    desk.type_number("index", 0, "9");
    assert!(desk.sees("7 -> 9"));
    desk.press(Modifiers::NONE, Key::F5);
    assert_eq!((desk.rows(), desk.saved()), (rows, COURTYARD.replace("index: 3", "index: 7")));
}
