//! Context menus, copying a component, folding, and picking a file.

use std::fs;

use bytemuck::Zeroable;
use egui::Role;
use egui_kittest::kittest::Queryable;
use vixen_ecs::prelude::*;

use crate::Person;
use crate::desk::{Desk, VIEW, level};

#[derive(Clone, Zeroable, Component)]
struct Cannon {
    #[vixen(file = "props/{}.ron")]
    shot: Text,
}

const CHIEF: &str = r#"(id: "chief", components: {Plan: (name: "raid", orders: [Follow(leader: "cook")], seed: None)})"#;

#[test]
fn the_menus_of_a_row_and_of_the_view_act_on_what_was_clicked() {
    let mut desk = Desk::open(level(&[r#"(id: "a", prefab: "props/crate.ron")"#, r#"(id: "b")"#]));
    desk.frame("a");
    desk.open_menu_of("b");
    desk.click_entry("Duplicate");
    assert_eq!(desk.rows(), ["a", "b", "b_2"]);
    desk.get_by_label(VIEW).click_secondary();
    desk.run_steps(4);
    desk.click_entry("Delete");
    assert_eq!(desk.rows(), ["b", "b_2"]);
    desk.open_menu_of("b");
    desk.click_entry("Rename");
    desk.type_text("c");
    desk.run_steps(2);
    assert_eq!(desk.rows(), ["c", "b_2"]);
}

#[test]
fn a_component_is_pasted_as_a_new_one_and_over_one_that_is_there() {
    let mut desk =
        Desk::open(level(&[CHIEF, r#"(id: "cook")"#, r#"(id: "page", components: {Plan: ()})"#]));
    desk.select(&["chief"]);
    desk.click("Actions for Plan");
    desk.click("Copy component");
    desk.select(&["cook"]);
    desk.click("Delete");
    desk.click("Undo");
    desk.click("Paste Plan");
    desk.select(&["page"]);
    desk.get_by_label("Plan").click_secondary();
    desk.run_steps(4);
    desk.click("Paste its values");
    assert_eq!(desk.saved().matches(r#"orders: [Follow(leader: "cook")]"#).count(), 3);
}

#[test]
fn a_component_that_is_pasted_into_another_file_refers_to_nothing_there() {
    let mut desk = Desk::open(level(&[CHIEF, r#"(id: "cook")"#]));
    desk.select(&["chief"]);
    desk.click("Actions for Plan");
    desk.click("Copy component");
    desk.choose("New", "cave");
    (0..3).for_each(|_| desk.click("New entity"));
    desk.click("Paste Plan");
    desk.click("Save");
    assert!(desk.read("cave.ron").contains(r#"name: "raid", orders: [Follow(leader: None)]"#));
}

#[test]
fn the_whole_tree_is_collapsed_and_expanded() {
    let mut desk =
        Desk::open(level(&[r#"(id: "a"), (id: "b", parent: "a"), (id: "c", parent: "b")"#]));
    desk.click("Collapse all");
    assert_eq!(desk.rows(), ["a"]);
    desk.click("Fold a");
    assert_eq!(desk.rows(), ["a", "b"]);
    desk.click("Expand all");
    assert_eq!(desk.rows(), ["a", "b", "c"]);
}

#[test]
fn a_field_that_names_a_file_offers_those_that_fit_and_a_missing_one_is_a_problem() {
    let text = level(&[r#"(id: "a", components: {Cannon: (shot: "ball")})"#]);
    let mut desk = Desk::open(&text);
    fs::write(desk.path("props/notes.txt"), "").unwrap();
    assert!(desk.sees("there is no file \"props/ball.ron\""));
    desk.select(&["a"]);
    desk.wait_for("Pick file");
    desk.click("Pick file");
    assert!(desk.sees("Choose lamp") && !desk.sees("Choose notes") && !desk.sees("Choose level"));
    desk.type_into(Role::TextInput, "Search", "shot");
    assert_eq!(desk.saved(), text.replace("ball", "shot"));
    assert!(desk.sees("No problems"));
}
