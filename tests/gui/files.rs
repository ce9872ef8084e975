//! Opening and saving.

use std::fs;

use egui::{Key, Modifiers, Role, ViewportCommand};
use egui_kittest::kittest::Queryable;
use vixen_scene::Scene;

use crate::Person;
use crate::desk::{COURTYARD, Desk, level};

pub const YARD: &str = r#"(entities: [
    // The furniture.
    // A crate.
    (id: "crate", components: {SpawnPoint: (index: 0x1), FromAMod: (power: 0x10)}), // of oak
    (id: "lamp", components: {Light: (range: 5)}),
])"#;

#[test]
fn a_save_changes_only_the_line_that_was_edited() {
    let mut desk = Desk::open(COURTYARD);
    assert_eq!(desk.saved(), COURTYARD);
    desk.select(&["Gate"]);
    desk.type_number("half_extents", 2, "0.4");
    assert_eq!(desk.saved(), COURTYARD.replace("1.5, 0.3)", "1.5, 0.4)"));
}

#[test]
fn comments_outlast_a_rename_a_move_and_a_delete_that_is_undone() {
    let mut desk = Desk::open(YARD);
    desk.select(&["crate"]);
    desk.click("Delete");
    assert!(desk.saved().contains("// The furniture."));
    desk.click("Undo");
    assert_eq!(desk.saved(), YARD);

    desk.type_into(Role::TextInput, "id", "box");
    desk.click_role(Role::Button, "parent");
    desk.type_into(Role::TextInput, "Search", "lamp");
    assert_eq!(desk.saved(), YARD.replace(r#""crate""#, r#""box", parent: "lamp""#));
}

#[test]
fn an_id_that_a_save_invents_stays_until_the_edit_that_needed_it_is_undone() {
    let text = level(&["(components: {SpawnPoint: (index: 1)})"]);
    let mut desk = Desk::open(&text);
    desk.select(&[&desk.rows()[0]]);
    desk.click("New child");
    let (first, id) = (desk.saved(), desk.rows().remove(0));
    assert!(first.contains(&format!("parent: {id:?}")));
    desk.select(&[&id]);
    desk.type_number("index", 0, "2");
    assert_eq!(desk.saved(), first.replace("index: 1", "index: 2"));
    (0..2).for_each(|_| desk.click("Undo"));
    assert_eq!(desk.saved(), text);
}

#[test]
fn a_level_is_started_from_nothing_and_another_is_opened() {
    let mut desk = Desk::open(YARD);
    desk.choose("New", "level");
    assert!(desk.sees("the file exists"));
    desk.start_typing(Role::TextInput, "File name", 0, "maps/cave");
    desk.run_steps(2);
    assert!(desk.sees("This makes the folder maps") && !desk.path("maps").exists());
    desk.click("Create");
    desk.click("New entity");
    desk.type_into(Role::TextInput, "id", "rock");

    desk.press(Modifiers::COMMAND, Key::O);
    desk.type_text("level.ron");
    desk.press(Modifiers::NONE, Key::Enter);
    assert_eq!(desk.rows(), ["crate", "lamp"]);
    desk.click("Close cave.ron");
    desk.click("Save and close");
    assert!(desk.read("maps/cave.ron").contains("id: \"rock\"") && !desk.sees("Show cave.ron"));
    assert_eq!(desk.read("level.ron"), YARD);
}

#[test]
fn each_open_file_keeps_its_history_and_its_unsaved_work() {
    let mut desk = Desk::open(YARD);
    desk.click("Enable lamp");
    desk.browse("props/crate.ron", "Open");
    desk.click("New entity");
    desk.click("Show level.ron");
    desk.click("Undo");
    assert_eq!(desk.saved(), YARD);
    desk.click("Show crate.ron");
    assert!(desk.sees("Unsaved changes"));
    desk.click("Undo");
    assert!(!desk.sees("Unsaved changes"));
}

#[test]
fn save_as_keeps_the_prefabs_and_the_history_and_asks_before_it_replaces() {
    let mut desk = Desk::open(COURTYARD);
    desk.click("Enable Gate");
    desk.choose("Save As", "props/lamp.ron");
    desk.click("Cancel");
    desk.choose("Save As", "maps/copy.ron");
    desk.click("Undo");
    desk.click("Save");
    let moved = COURTYARD.replace("\"props/", "\"../props/");
    assert_eq!(
        (desk.read("maps/copy.ron"), desk.read("level.ron")),
        (moved.clone(), COURTYARD.into())
    );

    desk.browse("props/pillar.ron", "Place");
    desk.write("maps/copy.ron", &moved.replace("Dusk", "Dawn"));
    desk.click("Save");
    let text = desk.read("maps/copy.ron");
    assert!(
        text.contains("Dawn") && text.contains(r#"id: "pillar", prefab: "../props/pillar.ron""#),
        "{text}"
    );
}

#[test]
fn a_cooked_level_stays_cooked() {
    let text = level(&[r#"(id: "a", components: {SpawnPoint: (index: 1)})"#]);
    let mut desk = Desk::open(Scene::from_ron(&text).unwrap().to_bytes());
    desk.select(&["a"]);
    desk.type_number("index", 0, "2");
    desk.click("Save");
    let expected = Scene::from_ron(&text.replace("index: 1", "index: 2")).unwrap().to_bytes();
    assert_eq!(fs::read(desk.path("level.ron")).unwrap(), expected);
}

#[test]
fn closing_with_unsaved_work_offers_to_save() {
    let mut desk = Desk::open(YARD);
    assert!(!desk.is_close_held());
    desk.click("Enable lamp");
    assert!(desk.is_close_held());
    desk.click("Cancel");
    desk.click("Reload");
    desk.click("Discard and reload");
    assert!(!desk.sees("Unsaved changes"));

    desk.click("Enable crate");
    assert!(desk.is_close_held());
    desk.get_by_label("Save and close").click();
    desk.step();
    assert!(desk.has_sent(&ViewportCommand::Close));
    assert_eq!(desk.read("level.ron"), YARD.replace(r#""crate""#, r#""crate", disabled: true"#));
}

#[test]
fn a_bad_or_a_missing_file_says_so_until_it_is_mended() {
    let mut desk = Desk::open("(entities: [(components: {Light: (rnage: 1)})])");
    assert!(desk.sees("did you mean `range`?"));
    desk.write("level.ron", YARD);
    assert_eq!(desk.rows(), ["crate", "lamp"]);

    fs::remove_file(desk.path("level.ron")).unwrap();
    desk.click("Reload");
    desk.click("Create it");
    assert!(Scene::read(desk.path("level.ron")).unwrap().is_empty() && desk.sees("New entity"));
}
