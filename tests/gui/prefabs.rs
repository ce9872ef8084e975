//! Placing and making prefabs, overriding them, and going into them.

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use skirmish::level::Light;
use skirmish::transforms::WorldTransform;

use crate::Person;
use crate::desk::{COURTYARD, Desk, level};

fn lamp(keys: &str) -> String {
    level(&[&format!(r#"(id: "a", prefab: "props/lamp.ron"{keys})"#)])
}

fn intensities(desk: &mut Desk) -> Vec<f32> {
    let (world, level) = desk.loaded();
    level.entities().iter().filter_map(|&it| Some(world.get::<Light>(it)?.intensity)).collect()
}

#[test]
fn a_placed_prefab_and_its_copies_are_saved_as_instances() {
    let mut desk = Desk::open(level(&[]));
    desk.browse("level.ron", "Place");
    assert!(desk.rows().is_empty(), "a level cannot hold itself");
    desk.browse("props/shrine.ron", "Place");
    desk.select(&["shrine/Lamp"]);
    desk.type_number("intensity", 0, "5");
    desk.select(&["shrine"]);
    desk.press(Modifiers::COMMAND, Key::D);
    desk.type_into(Role::TextInput, "id", "altar");
    assert!(desk.rows().contains(&"altar/Roof".to_owned()));
    let rows = [
        r#"(id: "shrine", prefab: "props/shrine.ron", set: {"Transform.position": (0.0, 0.0, 0.0)})"#,
        r#"(part: "shrine/Lamp", set: {"Light.intensity": 5.0})"#,
    ];
    let copies = rows.map(|row| row.replacen("\"shrine", "\"altar", 1));
    assert_eq!(desk.saved(), level(&[rows[0], rows[1], &copies[0], &copies[1]]));
    (0..4).for_each(|_| desk.click("Undo"));
    assert_eq!(desk.saved(), level(&[]));
}

#[test]
fn an_instance_that_is_pasted_into_another_folder_is_still_one() {
    let mut desk = Desk::open(lamp(r#", set: {"Light.range": 2}"#));
    desk.select(&["a"]);
    desk.click("Copy");
    desk.choose("New", "maps/cave");
    desk.click("Paste");
    desk.click("Save");
    let text = desk.read("maps/cave.ron");
    assert!(
        text.contains(r#"(id: "a", prefab: "../props/lamp.ron", set: {"Light.range": 2})"#),
        "{text}"
    );
}

#[test]
fn an_override_is_marked_and_reverted_even_if_it_equals_the_prefab() {
    let text = lamp(r#", set: {"Light.intensity": 900, "Light.colour": (0, 0.8, 1)}"#);
    let mut desk = Desk::open(&text);
    desk.select(&["a"]);
    assert_eq!(desk.query_all_by_label_contains("Revert ").count(), 2);
    desk.type_number("range", 0, "3");
    for field in ["range", "intensity"] {
        desk.click(&format!("Revert {field}"));
        assert!(!desk.sees(&format!("Revert {field}")));
    }
    assert_eq!(desk.saved(), lamp(r#", set: {"Light.colour": (0, 0.8, 1)}"#));
    desk.click("Revert colour");
    assert_eq!(desk.saved(), lamp(""));
    (0..4).for_each(|_| desk.click("Undo"));
    assert_eq!(desk.saved(), text);
}

#[test]
fn a_whole_component_a_removed_one_and_the_row_of_a_part_are_reverted() {
    let mut desk = Desk::open(lamp(", components: {Light: (range: 1)}, remove: [VfxEmitter]"));
    desk.select(&["a"]);
    desk.click("Actions for Light");
    desk.click("Revert to prefab");
    desk.click("Restore VfxEmitter");
    assert_eq!(desk.saved(), lamp(""));

    let mut desk = Desk::open(COURTYARD);
    desk.select(&["Shrine/Lamp"]);
    desk.click("Revert position");
    let row = "        (part: \"Shrine/Lamp\", set: {\"Transform.position\": (0, 2.6, 2)}),\n";
    assert_eq!(desk.saved(), COURTYARD.replace(row, ""));
}

#[test]
fn one_edit_in_a_prefab_reaches_every_instance_but_an_unsaved_override() {
    let mut desk = Desk::open(lamp(""));
    desk.select(&["a"]);
    (0..2).for_each(|_| desk.click("Duplicate"));
    desk.type_number("intensity", 0, "1");
    desk.click("Open prefab");
    desk.select(&["Lamp"]);
    desk.type_number("intensity", 0, "2");
    desk.click("Back to level.ron");
    desk.click("Save and go back");
    assert_eq!(intensities(&mut desk), [2.0, 2.0, 1.0]);
    assert_eq!(desk.read("level.ron").matches("Light.").count(), 1);
    (0..4).for_each(|_| desk.click("Undo"));
    assert_eq!(desk.rows(), ["a"]);
}

#[test]
fn a_prefab_and_then_the_level_change_outside_while_work_is_unsaved() {
    let mut desk = Desk::open(lamp(""));
    desk.browse("props/lamp.ron", "Place");
    let with_part =
        desk.read("props/lamp.ron").replace("    ],", "(id: \"Wick\", parent: \"Lamp\")],");
    desk.write("props/lamp.ron", &with_part);
    assert_eq!(desk.rows(), ["a", "a/Wick", "lamp", "lamp/Wick"]);
    desk.write("level.ron", &lamp(r#"), (part: "a/Wick", disabled: true"#));
    assert_eq!(desk.rows(), ["a", "a/Wick", "lamp", "lamp/Wick"]);
    let text = desk.saved();
    assert!(
        text.contains("disabled") && text.contains(r#"(id: "lamp", prefab: "props/lamp.ron""#),
        "{text}"
    );
}

#[test]
fn closing_from_within_a_prefab_saves_the_level_behind_it_too() {
    let mut desk = Desk::open(lamp(""));
    desk.select(&["a"]);
    desk.type_number("range", 0, "1");
    desk.click("Open prefab");
    desk.click("Enable Lamp");
    assert!(desk.is_close_held() && desk.sees("level.ron and lamp.ron"));
    desk.click("Save and close");
    assert!(desk.read("props/lamp.ron").contains("disabled: true"));
    assert_eq!(desk.read("level.ron"), lamp(r#", set: {"Light.range": 1.0}"#));
}

#[test]
fn a_selection_becomes_a_prefab_and_its_first_instance_where_it_stood() {
    let at =
        |x| format!("Transform: (position: ({x}, 1, 4), rotation: (0, 0, 0, 1), scale: (1, 1, 1))");
    let text = level(&[
        &format!(r#"(id: "post", components: {{{}, Trusts: {{"guard": (amount: 1)}}}})"#, at(2)),
        r#"(parent: "post", components: {SpawnPoint: (index: 1)})"#,
        r#"(id: "light", prefab: "props/lamp.ron", set: {"Transform.position": (6, 3, 4)})"#,
        r#"(id: "guard", components: {Trusts: {"light": (amount: 2)}})"#,
    ]);
    let mut desk = Desk::open(&text);
    desk.select(&["post", "light"]);
    desk.choose("Make prefab", "props/gate");
    assert_eq!(desk.rows(), ["gate", "gate/post", "gate/part", "gate/light", "guard"]);
    let prefab = desk.read("props/gate.ron");
    assert!(
        prefab.contains(r#"prefab: "lamp.ron""#) && prefab.contains("position: (0.0, 0.0, 0.0)"),
        "{prefab}"
    );

    let (world, level) = desk.loaded();
    let position =
        |id| world.get::<WorldTransform>(level.entity(id).unwrap()).unwrap().0.position.to_array();
    assert_eq!(["gate/post", "gate/light"].map(position), [[2.0, 1.0, 4.0], [6.0, 3.0, 4.0]]);
    let saved = desk.read("level.ron");
    assert!(
        saved.contains(r#"{"gate/light": (amount: 2)}"#)
            && saved.contains(r#"{"guard": (amount: 1)}"#),
        "{saved}"
    );
    assert!(!saved.contains("SpawnPoint"));
    desk.click("Undo");
    assert_eq!(desk.saved(), text);
}

#[test]
fn making_a_prefab_replaces_no_file_and_takes_no_part_from_its_instance() {
    let mut desk = Desk::open(COURTYARD);
    desk.select(&["Sun", "Floor"]);
    desk.choose("Make prefab", "props/lamp");
    assert!(desk.sees("the file exists"));
    desk.click("Cancel");
    desk.select(&["Shrine/Roof"]);
    desk.choose("Make prefab", "roof");
    assert!(desk.sees("a part belongs to its instance") && !desk.sees("Unsaved changes"));
}

#[test]
fn what_is_added_to_a_prefab_goes_under_its_top_and_a_second_top_is_a_problem() {
    let mut desk = Desk::open(lamp(""));
    desk.select(&["a"]);
    desk.click("Open prefab");
    desk.click("New entity");
    desk.type_into(Role::TextInput, "id", "Wick");
    assert!(desk.sees("No problems"));
    desk.click("Save");
    assert!(desk.read("props/lamp.ron").contains(r#"id: "Wick", parent: "Lamp""#));
    desk.select(&["Lamp"]);
    desk.click("Duplicate");
    assert!(desk.sees("a prefab needs one entity at its top"));
}

#[test]
fn a_part_can_be_renamed_only_once_it_has_left_its_place() {
    let mut desk = Desk::open(level(&[r#"(id: "a", prefab: "props/shrine.ron")"#]));
    desk.select(&["a/Lamp"]);
    desk.press(Modifiers::NONE, Key::F2);
    assert!(desk.sees("A part is named in its prefab") && desk.sees("part of"));
    let (from, to) = (desk.rect_of("a/Lamp").center(), desk.rect_of("a/Roof").center());
    desk.drag(from, to);
    desk.click("Unpack it");
    desk.type_into(Role::TextInput, "id", "torch");
    assert!(!desk.sees("part of"));
    let text = desk.saved();
    assert!(text.contains(r#"id: "torch""#) && text.contains("removed: true"), "{text}");
}

#[test]
fn an_edit_that_would_unpack_a_part_is_asked_about_first() {
    let text = level(&[r#"(id: "a", prefab: "props/shrine.ron")"#]);
    let mut desk = Desk::open(&text);
    let from = desk.rect_of("a/Lamp").center();
    let to = desk.rect_of("a/Roof").center();
    desk.drag(from, to);
    assert!(desk.sees("Unpack a/Lamp?") && desk.sees("the part has another parent"));
    desk.click("Cancel");
    assert!(!desk.sees("Unsaved changes") && !desk.sees("Unpack a/Lamp?"));

    desk.drag(from, to);
    desk.click("Unpack it");
    desk.click("Enable a/Roof");
    for button in ["Undo", "Undo", "Redo"] {
        desk.click(button);
        assert!(!desk.sees("Unpack a/Lamp?"));
    }
    assert!(desk.saved().contains("removed: true"));
}

#[test]
fn comments_go_along_into_a_new_prefab_and_with_an_instance_that_is_cut() {
    let mut desk = Desk::open(level(&[
        "// Dim.\n    (id: \"a\", prefab: \"props/lamp.ron\")",
        "// Of oak.\n    (id: \"post\", components: {SpawnPoint: (index: 1), Light: (range: 2)})",
    ]));
    desk.select(&["post"]);
    desk.choose("Make prefab", "props/post");
    let prefab = desk.read("props/post.ron");
    assert!(
        prefab.contains("// Of oak.") && prefab.lines().all(|line| line.len() < 160),
        "{prefab}"
    );
    desk.open_menu_of("a");
    desk.click_entry("Cut");
    desk.click("Paste");
    let rows = [
        r#"(id: "post", prefab: "props/post.ron")"#,
        "// Dim.\n    (id: \"a\", prefab: \"props/lamp.ron\")",
    ];
    assert_eq!(desk.saved(), level(&rows));
}
