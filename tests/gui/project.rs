//! The browser, and the edits that concern other files.

use std::fs;

use egui::{Role, vec2};
use egui_kittest::kittest::Queryable;
use vixen_scene::Scene;

use crate::Person;
use crate::desk::{Desk, level};

const SHRINE: &str = r#"(id: "a", prefab: "props/shrine.ron")"#;

fn overriding(part: &str) -> String {
    level(&[SHRINE, &format!(r#"(part: "a/{part}", disabled: true)"#)])
}

/// Two levels override the lamp of the shrine, and the shrine is open.
fn in_a_used_prefab() -> Desk {
    let mut desk = Desk::open(overriding("Lamp"));
    fs::write(desk.path("other.ron"), overriding("Lamp")).unwrap();
    desk.browse("props/shrine.ron", "Open");
    desk
}

#[test]
fn a_scene_that_is_dragged_into_the_view_is_placed_where_it_is_let_go() {
    let mut desk = Desk::open(level(&[r#"(id: "a", prefab: "props/crate.ron")"#]));
    let (middle, metre) = desk.frame("a");
    desk.wait_for("pillar.ron");
    let from = desk.get_by_label("pillar.ron").rect().center();
    desk.drag(from, middle + vec2(3.1, -2.0) * metre);
    let saved = desk.saved();
    assert!(
        saved.contains(r#"prefab: "props/pillar.ron", set: {"Transform.position": (3.0, "#),
        "{saved}"
    );
    assert!(saved.contains(", -2.0)"), "{saved}");
}

#[test]
fn the_levels_follow_a_part_that_is_renamed_in_its_prefab() {
    let mut desk = in_a_used_prefab();
    desk.select(&["Lamp"]);
    desk.type_into(Role::TextInput, "id", "Lantern");
    desk.click("Save");
    assert!(desk.sees("mended its users: level.ron, other.ron"));
    assert_eq!(desk.read("other.ron"), overriding("Lantern"));
    desk.click("Show level.ron");
    assert!(desk.rows().contains(&"a/Lantern".to_owned()) && !desk.sees("Unsaved changes"));
    assert_eq!(desk.saved(), overriding("Lantern"));
}

#[test]
fn an_unsaved_override_follows_a_part_that_is_renamed() {
    let mut desk = Desk::open(level(&[SHRINE]));
    desk.click("Enable a/Lamp");
    desk.browse("props/shrine.ron", "Open");
    desk.select(&["Lamp"]);
    desk.type_into(Role::TextInput, "id", "Lantern");
    desk.click("Save");
    desk.click("Show level.ron");
    assert_eq!(desk.saved(), overriding("Lantern"));
}

#[test]
fn a_save_that_would_break_levels_names_them_and_waits() {
    let mut desk = in_a_used_prefab();
    let before = desk.read("props/shrine.ron");
    desk.select(&["Lamp"]);
    desk.click("Delete");
    desk.click("Save");
    assert!(desk.sees("Saving would break 2 files") && desk.sees("level.ron, other.ron"));
    desk.click("Cancel");
    desk.click("Undo");

    desk.select(&[&desk.rows()[0]]);
    desk.click("Duplicate");
    assert!(desk.sees("a prefab needs one entity at its top"));
    desk.click("Save");
    assert!(desk.sees("Saving would break 2 files") && desk.read("props/shrine.ron") == before);
    desk.click("Save anyway");
    assert!(Scene::read(desk.path("other.ron")).is_err());
}

#[test]
fn used_by_lists_the_users_and_opens_one() {
    let mut desk = Desk::open(level(&[SHRINE]));
    desk.browse("props/lamp.ron", "Used by");
    desk.click("props/shrine.ron, 1 time");
    assert!(desk.sees("Show shrine.ron"));
}

#[test]
fn a_prefab_and_a_level_are_moved_while_they_are_open_and_keep_their_histories() {
    let mut desk = in_a_used_prefab();
    desk.click("Show level.ron");
    desk.click("Enable a/Roof");
    desk.browse("props/shrine.ron", "Move");
    desk.click("Save and go on");
    desk.type_into(Role::TextInput, "File name", "holy/altar");
    assert!(desk.sees("Show altar.ron") && !desk.path("props/shrine.ron").exists());
    assert_eq!(desk.read("other.ron"), overriding("Lamp").replace("props/shrine", "holy/altar"));
    assert!(!desk.sees("Unsaved changes") && !desk.sees("cannot be merged"));

    desk.browse("level.ron", "Move");
    desk.type_into(Role::TextInput, "File name", "maps/");
    (0..3).for_each(|_| desk.click("Undo"));
    desk.click("Save");
    desk.click("Merge and save");
    let expected = overriding("Lamp").replace("props/shrine", "../holy/altar");
    assert_eq!(desk.read("maps/level.ron"), expected);

    desk.click("Show altar.ron");
    desk.click("Enable Roof");
    desk.click("Save");
    let altar = desk.read("holy/altar.ron");
    assert!(altar.contains("disabled: true") && altar.contains("../props/lamp.ron"), "{altar}");
}
