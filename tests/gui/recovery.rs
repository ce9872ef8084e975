//! Unsaved work, after the editor has been killed.

use std::fs;

use egui::Role;

use crate::Person;
use crate::desk::Desk;
use crate::files::YARD;

const SHELF: &str = ".vixen-unsaved";

/// The crate's index is still being typed.
fn killed() -> Desk {
    let mut desk = Desk::open(YARD);
    desk.select(&["crate"]);
    desk.start_typing(Role::SpinButton, "index", 0, "25");
    desk.kill_and_restart();
    desk
}

#[test]
fn work_is_offered_at_the_next_start_and_merged_with_what_the_file_has_gained() {
    let mut desk = killed();
    assert_eq!(desk.read(".vixen-unsaved/.gitignore"), "*\n");
    let theirs = YARD.replace("range: 5", "range: 6");
    fs::write(desk.path("level.ron"), &theirs).unwrap();
    desk.click("Ask next time");
    desk.kill_and_restart();
    desk.click("Recover");
    desk.kill_and_restart();
    desk.click("Recover");
    assert_eq!(desk.saved(), theirs.replace("0x1)", "25)"));
    desk.run_steps(25);
    assert!(!desk.path(SHELF).exists());
}

#[test]
fn work_that_is_given_up_is_not_offered_again() {
    let mut desk = killed();
    desk.click("Discard it");
    assert!(!desk.path(SHELF).exists());

    desk.click("Enable lamp");
    desk.run_steps(25);
    assert!(desk.path(SHELF).exists() && desk.is_close_held());
    desk.click("Discard and close");
    desk.kill_and_restart();
    assert!(!desk.sees("Recover") && !desk.path(SHELF).exists());
}

#[test]
fn work_is_offered_also_if_its_file_is_gone_or_broken() {
    let mut desk = killed();
    fs::write(desk.path("level.ron"), "<<<<<<< HEAD").unwrap();
    desk.kill_and_restart();
    desk.click("Recover");
    assert!(desk.rows().len() == 2 && desk.sees("cannot be merged"));
    fs::remove_file(desk.path("level.ron")).unwrap();
    desk.kill_and_restart();
    desk.click("Recover");
    assert_eq!(desk.saved(), YARD.replace("0x1)", "25)"));
}

#[test]
fn work_in_another_tab_is_offered_too() {
    let mut desk = Desk::open(YARD);
    desk.browse("props/lamp.ron", "Open");
    desk.click("Enable Lamp");
    desk.click("Show level.ron");
    desk.kill_and_restart();
    desk.wait_for("Recover the unsaved work on lamp.ron?");
    desk.click("Recover");
    desk.click("Save");
    assert!(desk.read("props/lamp.ron").contains("disabled: true"));
}
