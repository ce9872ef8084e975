//! What other programs do to the files while they are open.

use std::fs;
use std::process::Command;

use egui::{Key, Modifiers, Role};
use vixen_scene::SceneFile;

use crate::Person;
use crate::desk::{COURTYARD, Desk, level};
use crate::files::YARD;

/// The crate's index is 2 in the editor and 3 on disk, where the lamp has changed too.
fn in_conflict() -> (Desk, String) {
    let mut desk = Desk::open(YARD);
    desk.select(&["crate"]);
    desk.type_number("index", 0, "2");
    let theirs = YARD.replace("0x1)", "3)").replace("range: 5", "range: 6");
    desk.write("level.ron", &theirs);
    (desk, theirs)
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
fn a_conflict_shows_both_values_and_nothing_is_saved_until_it_is_decided() {
    for (button, index) in [("Mine for crate SpawnPoint.index", "2)"), ("All theirs", "3)")] {
        let (mut desk, theirs) = in_conflict();
        assert!(desk.sees("1 conflict"));
        assert!(!desk.colours_of("2").is_empty() && !desk.colours_of("3").is_empty());
        desk.press(Modifiers::COMMAND, Key::S);
        assert!(desk.sees("Nothing was saved") && desk.read("level.ron") == theirs);
        desk.click(button);
        assert_eq!(desk.saved(), theirs.replace("3)", index));
    }
}

#[test]
fn going_to_another_branch_and_back_loses_nothing() {
    let (mut desk, _) = in_conflict();
    desk.write("level.ron", YARD);
    assert!(!desk.sees("conflict"));
    assert_eq!(desk.saved(), YARD.replace("0x1)", "2)"));
}

#[test]
fn an_edit_whose_field_has_the_caret_follows_a_rename_from_outside() {
    let mut desk = Desk::open(YARD);
    desk.select(&["crate"]);
    desk.start_typing(Role::SpinButton, "index", 0, "7");
    let theirs = YARD.replace("\"crate\"", "\"box\"");
    fs::write(desk.path("level.ron"), &theirs).unwrap();
    desk.press(Modifiers::COMMAND, Key::S);
    assert_eq!(desk.read("level.ron"), theirs.replace("0x1)", "7)"));
}

#[test]
fn deleting_what_has_gained_a_child_from_outside_is_a_question() {
    let mut desk = Desk::open(YARD);
    desk.select(&["crate"]);
    desk.click("Delete");
    desk.select(&["lamp"]);
    desk.start_typing(Role::TextInput, "id", 0, "torch");
    let theirs = YARD.replace("])", "    (id: \"lid\", parent: \"crate\"),\n])");
    fs::write(desk.path("level.ron"), &theirs).unwrap();
    desk.press(Modifiers::COMMAND, Key::S);
    assert!(desk.sees("1 conflict") && desk.read("level.ron") == theirs);
    desk.click("Theirs for crate");
    assert_eq!(desk.saved(), theirs.replace("lamp", "torch"));
}

#[test]
fn a_merge_is_one_step_and_the_steps_before_it_can_still_be_undone() {
    let mut desk = Desk::open(YARD);
    desk.click("Enable lamp");
    let theirs = YARD.replace("A crate", "A box").replace("])", "    (id: \"well\"),\n])");
    desk.write("level.ron", &theirs);
    desk.click("Undo");
    assert_eq!(desk.rows(), ["crate", "lamp"]);
    desk.click("Undo");
    desk.run_steps(8);
    assert!(desk.sees("whose merge has been undone"));
    desk.click("Save");
    desk.click("Merge and save");
    assert_eq!(desk.read("level.ron"), theirs);
    assert_eq!(desk.rows(), ["crate", "lamp", "well"]);
}

#[test]
fn a_duplicate_and_an_entity_from_outside_never_share_an_id() {
    let rows = [r#"(id: "crate4")"#, r#"(id: "crate5", disabled: true)"#];
    let mut desk = Desk::open(level(&rows[..1]));
    desk.select(&["crate4"]);
    desk.click("Duplicate");
    desk.write("level.ron", &level(&rows));
    let saved = desk.saved();
    assert!(saved.contains(rows[1]) && saved.contains(r#"(id: "crate6")"#), "{saved}");
}

#[test]
fn an_entity_that_yields_its_id_does_not_get_that_of_a_deleted_one() {
    let rows = [r#"(id: "crate4")"#, r#"(id: "crate6")"#, r#"(id: "crate5", disabled: true)"#];
    let mut desk = Desk::open(level(&rows[..2]));
    desk.select(&["crate4"]);
    desk.click("Duplicate");
    desk.select(&["crate6"]);
    desk.click("Delete");
    desk.write("level.ron", &level(&rows));
    let saved = desk.saved();
    assert!(!saved.contains("crate6") && saved.contains(r#"(id: "crate7")"#), "{saved}");
}

#[test]
fn a_file_that_is_deleted_gets_a_notice_and_can_be_saved_again() {
    let mut desk = Desk::open(YARD);
    fs::remove_file(desk.path("level.ron")).unwrap();
    desk.run_steps(8);
    assert!(desk.sees("level.ron has been deleted") && desk.is_close_held());
    desk.click("Cancel");
    assert_eq!(desk.saved(), YARD);
    assert!(!desk.sees("has been deleted"));
}

#[test]
fn a_broken_outside_edit_is_replaced_only_on_request() {
    let mut desk = Desk::open(YARD);
    desk.write("level.ron", "<<<<<<< HEAD");
    assert!(desk.sees("cannot be merged"));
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
