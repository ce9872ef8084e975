//! Opening and saving, and what other programs do to the files meanwhile.

use std::fs;
use std::process::Command;

use egui::{Role, ViewportCommand};
use egui_kittest::kittest::Queryable;
use vixen_scene::{Scene, SceneFile};

use crate::Person;
use crate::desk::{COURTYARD, Desk, level};

const YARD: &str = r#"(entities: [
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
    desk.type_into(Role::TextInput, "File name", "maps/cave");
    assert!(desk.sees("There is no folder") && !desk.path("maps").exists());
    desk.click("Create");
    desk.click("New entity");
    desk.type_into(Role::TextInput, "id", "rock");

    desk.click("Open");
    desk.click("../");
    desk.click("level.ron");
    desk.click("Open it");
    desk.click("Save and go on");
    assert_eq!(desk.rows(), ["crate", "lamp"]);
    assert!(desk.read("maps/cave.ron").contains("id: \"rock\""));
    assert_eq!(desk.read("level.ron"), YARD);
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

    desk.choose("Place prefab", "../props/pillar");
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

#[test]
fn an_outside_edit_is_merged_with_unsaved_ones() {
    let mut desk = Desk::open(YARD);
    desk.select(&["lamp"]);
    desk.click("Delete");
    desk.click("Undo");
    desk.type_into(Role::TextInput, "id", "torch");
    let outside =
        YARD.replace("range: 5", "range: 6").replace("])", "    // New.\n    (id: \"well\"),\n])");
    desk.write("level.ron", &outside);
    assert_eq!(desk.rows(), ["crate", "torch", "well"]);
    assert!(desk.sees("Merged") && desk.sees("Unsaved changes"));
    assert_eq!(desk.saved(), outside.replace("\"lamp\"", "\"torch\""));
}

#[test]
fn where_both_have_changed_a_value_the_file_wins_and_the_editor_says_so() {
    let mut desk = Desk::open(YARD);
    desk.select(&["crate"]);
    desk.type_number("index", 0, "2");
    desk.write("level.ron", &YARD.replace("0x1)", "3)"));
    assert!(desk.sees("SpawnPoint.index") && desk.sees("an unsaved edit had made this 2"));
    assert_eq!(desk.saved(), YARD.replace("0x1)", "3)"));
}

#[test]
fn unsaved_edits_that_an_outside_rename_takes_with_it_are_named() {
    let mut desk = Desk::open(YARD);
    desk.select(&["lamp"]);
    desk.click("New child");
    desk.type_into(Role::TextInput, "id", "moth");
    desk.write("level.ron", &YARD.replace("\"lamp\"", "\"torch\"").replace("\"crate\"", "\"box\""));
    assert_eq!(desk.rows(), ["box", "torch"]);
    assert!(desk.sees("this had unsaved edits") && desk.sees("moth") && !desk.sees("\"crate\""));
}

#[test]
fn a_broken_outside_edit_is_replaced_only_on_request() {
    let mut desk = Desk::open(YARD);
    desk.write("level.ron", "<<<<<<< HEAD");
    assert!(desk.sees("cannot be merged") && !desk.sees("No problems"));
    desk.click("Save");
    desk.click("Cancel");
    assert_eq!(desk.read("level.ron"), "<<<<<<< HEAD");
    desk.click("Save");
    desk.click("Replace it");
    assert_eq!(desk.read("level.ron"), YARD);
    assert!(!desk.sees("cannot be merged"));
}

#[test]
fn a_branch_from_the_editor_and_one_from_set_merge_cleanly() {
    let mut desk = Desk::open(COURTYARD);
    let (folder, path) = (desk.path(""), desk.path("level.ron"));
    let git = |arguments: &str| {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", folder.join("none"))
            .env_remove("GIT_DIR")
            .current_dir(&folder);
        let output = git.args(identity).args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    ["init -b editor", "add .", "commit -m start", "branch terminal"].into_iter().for_each(git);
    desk.select(&["Spawn1"]);
    desk.type_number("index", 0, "7");
    desk.select(&["WestWall"]);
    desk.click("Duplicate");
    let edited = desk.saved();
    ["commit -am editor", "switch terminal"].into_iter().for_each(git);

    let mut file = SceneFile::read(&path).unwrap();
    file.set("Spawn2", "SpawnPoint.index", "9").unwrap();
    file.set("EastWall", "Transform.position.x", "21").unwrap();
    file.write(&path).unwrap();
    ["commit -am terminal", "merge editor -m merged"].into_iter().for_each(git);
    let both = edited.replace("index: 2", "index: 9").replace("\": (20, 0, 0)", "\": (21, 0, 0)");
    desk.run_steps(8);
    assert_eq!((desk.read("level.ron"), desk.saved()), (both.clone(), both));
}
