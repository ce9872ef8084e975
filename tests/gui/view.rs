//! The sample game's view: picking, dragging, framing and playing.

use egui::{Key, Modifiers, Pos2, Role, vec2};
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use skirmish::level::Transform;
use skirmish::transforms::WorldTransform;

use crate::Person;
use crate::desk::{COURTYARD, Desk, level};

const VIEW: &str = "The level from above";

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

/// Frames an entity, which puts it in the middle of a view of 10.8 m. Returns where that is, and
/// how many points a metre has.
fn frame(desk: &mut Desk, id: &str) -> (Pos2, f32) {
    desk.select(&[id]);
    desk.press(Modifiers::NONE, Key::F);
    let view = desk.get_by_label(VIEW).rect();
    (view.center(), view.size().min_elem() / 10.8)
}

#[test]
fn a_click_selects_what_has_been_framed() {
    let mut desk = yard();
    frame(&mut desk, "far");
    desk.select(&["dais"]);
    desk.click(VIEW);
    assert_eq!(desk.get_by_role_and_label(Role::TextInput, "id").value().unwrap(), "far");
}

#[test]
fn a_drag_snaps_in_the_world_moves_all_the_selected_and_is_one_step() {
    let mut desk = yard();
    let before = desk.read("level.ron");
    let (middle, metre) = frame(&mut desk, "near");
    desk.select(&["far", "near"]);
    desk.drag(middle, middle + vec2(2.1, -0.9) * metre);
    assert!(placed(&mut desk, "near").position.abs_diff_eq(Vec3::new(5.0, 0.0, 0.0), 1e-3));
    assert_eq!(placed(&mut desk, "far").position, Vec3::new(-28.25, 0.0, 8.0));
    desk.click("Undo");
    assert_eq!(desk.saved(), before);

    desk.click_role(Role::CheckBox, "Snap to");
    let (middle, metre) = frame(&mut desk, "far");
    desk.drag(middle, middle + vec2(2.1, 0.0) * metre);
    assert_eq!(placed(&mut desk, "far").position, Vec3::new(-28.15, 0.0, 9.0));
}

#[test]
fn escape_ends_a_drag_and_a_drag_of_the_ground_only_pans() {
    let mut desk = yard();
    let (middle, metre) = frame(&mut desk, "far");
    desk.drag(middle + vec2(4.0, 0.0) * metre, middle + vec2(3.0, 0.0) * metre);
    assert!(!desk.sees("Unsaved changes"));
    desk.start_drag(middle - vec2(metre, 0.0), middle + vec2(metre, metre));
    assert!(desk.sees("Unsaved changes"));
    desk.press(Modifiers::NONE, Key::Escape);
    assert!(!desk.sees("Unsaved changes"));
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
