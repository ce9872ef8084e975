//! The list of what `check` warns of.

use egui::{Color32, Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

use crate::Person;
use crate::desk::{Desk, level};

fn click_problem(desk: &mut Desk, words: &str) {
    desk.query_by_label_contains(words).expect(words).click();
    desk.run_steps(4);
}

#[test]
fn a_misspelt_component_is_a_problem_and_is_kept() {
    let text = level(&[r#"(id: "lamp", components: {Lihgt: (range: 1)})"#]);
    let mut desk = Desk::open(&text);
    click_problem(&mut desk, "did you mean `Light`?");
    assert!(desk.sees("Lihgt is unknown to this program"));
    assert_eq!(desk.saved(), text);
    assert!(desk.sees("1 error"));
}

#[test]
fn a_click_goes_to_the_field_even_of_a_nameless_entity_and_mending_it_clears_the_list() {
    let text = level(&[
        "(), (components: {BoxCollision: (friction: 7)}), (components: {BoxCollision: ()})",
    ]);
    let mut desk = Desk::open(&text);
    click_problem(&mut desk, "BoxCollision.friction: this is 7, outside its range of 0 to 1");
    desk.type_text("0.5");
    desk.press(Modifiers::NONE, Key::Enter);
    assert!(desk.sees("No problems"));
    assert!(
        desk.saved().contains("friction: 0.5")
            && desk.read("level.ron").contains("BoxCollision: ()")
    );
}

#[test]
fn a_problem_in_a_prefab_opens_it_at_the_field() {
    let mut desk = Desk::open(level(&[r#"(id: "a", prefab: "props/wall.ron")"#]));
    let wall = desk.read("props/wall.ron");
    desk.write("props/wall.ron", &wall.replace("friction: 0.6", "friction: NaN"));
    click_problem(&mut desk, "wall.ron: Wall: BoxCollision.friction: this is NaN");
    desk.type_text("0.6");
    desk.click("Save");
    assert_eq!(desk.read("props/wall.ron"), wall);
    desk.click("Back to level.ron");
    assert!(desk.sees("No problems"));
}

#[test]
fn an_entity_with_an_error_and_an_unsaved_file_are_coloured() {
    let mut desk = Desk::open(level(&[r#"(id: "lamp", components: {Lihgt: ()}), (id: "well")"#]));
    desk.click("Enable well");
    let is_red = |colour: &Color32| colour.r() > 200 && colour.g() < 128;
    for text in ["lamp", "1 error"] {
        assert!(matches!(&desk.colours_of(text)[..], [colour] if is_red(colour)));
    }
    assert_eq!(desk.colours_of("level.ron *"), [desk.ctx.global_style().visuals.warn_fg_color]);
}

#[test]
fn the_problems_of_a_large_level_follow_each_edit() {
    let mut rows = vec![r#"(id: "a")"#];
    rows.resize(6_000, "()");
    let mut desk = Desk::open(level(&rows));
    desk.wait_for("No problems");
    desk.select(&["a"]);
    desk.click("Add Component");
    desk.type_into(Role::TextInput, "Search", "cannon");
    desk.type_into(Role::TextInput, "shot", "ball");
    desk.wait_for("1 warning");
    desk.click("Undo");
    desk.wait_for("No problems");
}
