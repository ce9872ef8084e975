//! The sample game's view: picking, dragging, framing and playing.

use egui::{Key, Modifiers, PointerButton, Role, vec2};
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use skirmish::level::Transform;
use skirmish::transforms::WorldTransform;

use crate::Person;
use crate::desk::{COURTYARD, Desk, VIEW, level};

/// A crate under a parent that is turned and scaled, and one that stands far off.
fn yard() -> Desk {
    Desk::open(level(&[
        r#"(id: "dais", components: {Transform: (position: (3, 0, 1), rotation: (0, 0.6, 0, 0.8), scale: (2, 2, 2))})"#,
        r#"(id: "near", parent: "dais", prefab: "props/crate.ron")"#,
        r#"(id: "far", prefab: "props/crate.ron", set: {"Transform.position": (-30.25, 0, 9)})"#,
    ]))
}

fn placed(desk: &mut Desk, id: &str) -> Transform {
    let (world, level) = desk.loaded();
    world.get::<WorldTransform>(level.entity(id).unwrap()).unwrap().0
}

#[test]
fn a_click_selects_what_has_been_framed() {
    let mut desk = yard();
    desk.frame("far");
    desk.select(&["dais"]);
    desk.click(VIEW);
    assert_eq!(desk.get_by_role_and_label(Role::TextInput, "id").value().unwrap(), "far");
}

#[test]
fn a_drag_snaps_in_the_world_moves_all_the_selected_and_is_one_step() {
    let mut desk = yard();
    let before = desk.read("level.ron");
    let (middle, metre) = desk.frame("near");
    desk.select(&["far", "near"]);
    desk.drag(middle, middle + vec2(2.1, -0.9) * metre);
    assert!(placed(&mut desk, "near").position.abs_diff_eq(Vec3::new(5.0, 0.0, 0.0), 1e-3));
    assert_eq!(placed(&mut desk, "far").position, Vec3::new(-28.25, 0.0, 8.0));
    desk.click("Undo");
    assert_eq!(desk.saved(), before);

    desk.click_role(Role::CheckBox, "Snap to");
    let (middle, metre) = desk.frame("far");
    desk.drag(middle, middle + vec2(2.1, 0.0) * metre);
    assert_eq!(placed(&mut desk, "far").position, Vec3::new(-28.15, 0.0, 9.0));
}

#[test]
fn escape_ends_a_drag_and_the_other_button_only_pans() {
    let mut desk = yard();
    let (middle, metre) = desk.frame("far");
    desk.drag_with(PointerButton::Secondary, middle, middle - vec2(metre, 0.0));
    assert!(!desk.sees("Unsaved changes"));
    desk.start_drag(middle - vec2(metre, 0.0), middle + vec2(metre, metre));
    assert!(desk.sees("Unsaved changes"));
    desk.press(Modifiers::NONE, Key::Escape);
    assert!(!desk.sees("Unsaved changes"));
}

#[test]
fn a_box_selects_the_instances_within_it_and_not_the_floor_on_which_it_starts() {
    let mut desk = Desk::open(COURTYARD);
    let (middle, metre) = desk.frame("Spawn0");
    desk.select(&["Sun"]);
    desk.drag(middle + vec2(1.5, 1.5) * metre, middle - vec2(1.5, 1.5) * metre);
    assert_eq!(desk.get_by_role_and_label(Role::TextInput, "id").value().unwrap(), "Spawn0");
    assert!(!desk.sees("Unsaved changes"));

    let mut desk = yard();
    let view = desk.get_by_label(VIEW).rect().shrink(2.0);
    desk.drag(view.left_top(), view.right_bottom());
    assert!(desk.sees("3 entities"));
}

#[test]
fn handles_turn_and_scale_in_steps_and_each_drag_is_one_step() {
    let mut desk = yard();
    let before = desk.read("level.ron");
    let (middle, _) = desk.frame("far");
    let handle = |desk: &Desk, name| desk.get_by_label(name).rect().center();
    let stretch = handle(&desk, "Drag to stretch along x");
    desk.drag(stretch, middle + (stretch - middle) * 2.02);
    assert_eq!(placed(&mut desk, "far").scale, Vec3::new(2.0, 1.0, 1.0));
    let scale = handle(&desk, "Drag to scale");
    desk.drag(scale, middle + (scale - middle) * 1.5);
    let turn = handle(&desk, "Drag to turn");
    desk.drag(turn, middle + vec2(50.0, 2.0));

    let far = placed(&mut desk, "far");
    assert_eq!(far.scale, Vec3::new(3.0, 1.0, 1.5));
    assert_eq!(far.position, Vec3::new(-30.25, 0.0, 9.0));
    assert!((far.rotation * Vec3::X).abs_diff_eq(Vec3::Z, 1e-6), "{far:?}");
    (0..3).for_each(|_| desk.click("Undo"));
    assert_eq!(desk.saved(), before);
}

#[test]
fn an_instance_that_is_dragged_to_where_its_prefab_is_has_a_position_of_its_own() {
    let mut desk = Desk::open(level(&[r#"(id: "a", prefab: "props/crate.ron")"#]));
    let (middle, metre) = desk.frame("a");
    desk.start_drag(middle, middle + vec2(2.0, 0.0) * metre);
    desk.drag(middle + vec2(2.0, 0.0) * metre, middle);
    assert!(desk.saved().contains(r#"set: {"Transform.position": (0.0, "#));
}

#[test]
fn labels_name_what_is_in_view_until_they_are_switched_off() {
    let mut desk = yard();
    desk.run_steps(2);
    let with_label = desk.colours_of("far").len();
    desk.click("Labels");
    assert_eq!(desk.colours_of("far").len(), with_label - 1);
}

#[test]
fn a_row_that_is_dragged_onto_a_turned_parent_stays_where_it_is() {
    let mut desk = yard();
    let before = placed(&mut desk, "far");
    let (from, to) = (desk.rect_of("far").center(), desk.rect_of("dais").center());
    desk.drag(from, to);
    let after = placed(&mut desk, "far");
    assert_eq!(desk.read("level.ron").matches("parent: \"dais\"").count(), 2);
    assert!(after.position.abs_diff_eq(before.position, 1e-3) && after.scale == before.scale);
    assert!(after.rotation.abs_diff_eq(before.rotation, 1e-6));
}

#[test]
fn play_runs_the_unsaved_level_and_stop_returns_to_it_as_it_was() {
    let mut desk = Desk::open(COURTYARD);
    desk.select(&["Spawn3"]);
    desk.type_number("index", 0, "7");
    let rows = desk.rows();
    desk.click("Play");
    desk.press(Modifiers::NONE, Key::Delete);
    let has_scored = |desk: &Desk| {
        desk.query_all_by_label_contains("team ").count()
            > desk.query_all_by_label_contains(": 0").count()
    };
    assert!(desk.sees("team 7: 0") && !has_scored(&desk));
    let scores = |_| {
        desk.run_steps(10);
        has_scored(&desk)
    };
    assert!((0..100).any(scores));
    desk.click("Stop");
    assert_eq!((desk.rows(), desk.saved()), (rows, COURTYARD.replace("index: 3", "index: 7")));
    desk.click("Undo");
    assert_eq!(desk.saved(), COURTYARD);
}
