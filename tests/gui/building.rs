//! Creating, copying, finding, ordering and deleting entities.

use egui::{Event, Key, Modifiers, OutputCommand, Role, vec2};
use egui_kittest::kittest::Queryable;
use skirmish::level::{Light, SpawnPoint};

use crate::Person;
use crate::desk::{Desk, level};
use crate::inspector::{Order, Plan};

const NONE: Modifiers = Modifiers::NONE;

fn squad() -> Desk {
    Desk::open(level(&[
        r#"(id: "chief", components: {Plan: (name: "", orders: [Follow(leader: "scout1"), Follow(leader: "cook")])})"#,
        r#"(id: "scout1", parent: "chief", components: {Trusts: {"chief": (amount: 1), "cook": (amount: 2)}})"#,
        r#"(id: "cook", components: {FromAMod: (boss: "chief")})"#,
    ]))
}

fn four() -> Desk {
    Desk::open(level(&["(id: \"a\")", "(id: \"b\")", "(id: \"c\")", "(id: \"d\")"]))
}

/// The ids of those whom `id` follows.
fn leaders(desk: &mut Desk, id: &str) -> Vec<String> {
    let (world, level) = desk.loaded();
    let leader = |order: &Order| match *order {
        Order::Follow { leader } => {
            vixen_scene::id_of(&world, leader).unwrap_or("nobody").to_owned()
        }
        Order::Wait => unreachable!(),
    };
    world.get::<Plan>(level.entity(id).unwrap()).unwrap().orders.iter().map(leader).collect()
}

/// Returns what the system's clipboard is given.
fn copy(desk: &mut Desk, event: Event) -> String {
    desk.event(event);
    desk.step();
    let [OutputCommand::CopyText(text)] = &desk.output().platform_output.commands[..] else {
        panic!("nothing was copied")
    };
    text.clone()
}

fn paste(desk: &mut Desk, text: &str) {
    desk.event(Event::Paste(text.to_owned()));
    desk.run_steps(4);
}

#[test]
fn a_light_arrives_by_enter_with_its_default_and_is_edited_undone_and_redone() {
    let mut desk = four();
    desk.select(&["b"]);
    desk.click("Add Component");
    desk.type_into(Role::TextInput, "Search", "o");
    assert!(!desk.sees("Unsaved changes"), "Enter chooses nothing among several");
    desk.type_into(Role::TextInput, "Search", "ligh");
    desk.type_number("range", 0, "25.5");
    let light = |range| {
        format!(
            "Light: (kind: Point, unit: Native, colour: (1.0, 1.0, 1.0), intensity: 1.0, temperature: 0.0, range: {range}, radius: 0.0)"
        )
    };
    desk.click("Undo");
    assert!(desk.saved().contains(&light("10.0")));
    desk.click("Redo");
    assert!(desk.saved().contains(&light("25.5")));
}

#[test]
fn a_duplicate_stands_beside_its_original_and_inner_references_follow() {
    let mut desk = squad();
    let before = desk.read("level.ron");
    desk.select(&["chief"]);
    desk.press(Modifiers::COMMAND, Key::D);
    assert_eq!(desk.rows(), ["chief", "scout1", "chief_2", "scout2", "cook"]);
    assert_eq!(leaders(&mut desk, "chief_2"), ["scout2", "cook"]);
    assert!(desk.saved().contains(r#"Trusts: {"chief_2": (amount: 1), "cook": (amount: 2)}"#));
    desk.click("Undo");
    assert_eq!(desk.saved(), before);
}

#[test]
fn references_between_the_selected_follow_too() {
    let mut desk = squad();
    desk.select(&["cook", "scout1", "chief"]);
    desk.click("Duplicate");
    assert_eq!(desk.rows(), ["chief", "scout1", "chief_2", "scout2", "cook", "cook_2"]);
    assert_eq!(leaders(&mut desk, "chief_2"), ["scout2", "cook_2"]);
    assert_eq!(desk.saved().matches("FromAMod").count(), 2);
}

#[test]
fn a_paste_keeps_outer_references_only_in_the_level_that_has_their_targets() {
    let mut desk = squad();
    desk.select(&["chief"]);
    let text = copy(&mut desk, Event::Cut);
    paste(&mut desk, &text);
    paste(&mut desk, &text.replace('\n', "\r\n"));
    assert_eq!(desk.rows(), ["cook", "chief", "scout1", "chief_2", "scout2"]);
    assert_eq!(leaders(&mut desk, "chief_2"), ["scout2", "cook"]);

    let mut other = four();
    paste(&mut other, &text);
    assert_eq!(leaders(&mut other, "chief"), ["scout1", "nobody"]);
    paste(&mut other, "a shopping list");
    assert!(other.sees("nothing was copied or pasted") && !other.sees("Unsaved changes"));
}

#[test]
fn the_tree_is_searched_by_id_and_by_component() {
    let mut desk = squad();
    desk.type_into(Role::TextInput, "Find entities", "CO");
    assert_eq!(desk.rows(), ["scout1", "cook"]);
    desk.type_into(Role::TextInput, "Find entities", "plan");
    assert_eq!(desk.rows(), ["chief"]);
}

#[test]
fn rows_are_reordered_by_dragging_between_them_and_by_keys() {
    let mut desk = four();
    let (from, to) = (desk.rect_of("d").center(), desk.rect_of("b").center_top() + vec2(0.0, 1.0));
    desk.drag(from, to);
    assert_eq!(desk.rows(), ["a", "d", "b", "c"]);
    desk.select(&["a", "d"]);
    desk.press(Modifiers::ALT, Key::ArrowDown);
    assert_eq!(desk.saved(), level(&["(id: \"b\")", "(id: \"a\")", "(id: \"d\")", "(id: \"c\")"]));

    let (from, to) = (desk.rect_of("a").center(), desk.rect_of("c").center());
    desk.drag(from, to);
    assert_eq!(desk.saved().matches("parent: \"c\"").count(), 2);
    let from = desk.rect_of("d").center();
    desk.drag(from, from + vec2(0.0, 300.0));
    assert!(!desk.saved().contains("parent"));
}

#[test]
fn arrows_walk_the_tree_f2_renames_and_delete_deletes() {
    let mut desk = squad();
    for key in [Key::ArrowDown, Key::ArrowRight, Key::ArrowLeft, Key::ArrowLeft] {
        desk.press(NONE, key);
    }
    assert_eq!(desk.rows(), ["chief", "cook"]);
    desk.press(NONE, Key::ArrowDown);
    desk.press(NONE, Key::F2);
    desk.type_text("baker");
    desk.press(NONE, Key::Delete);
    desk.press(NONE, Key::Enter);
    assert_eq!(desk.rows(), ["chief", "baker"]);
    desk.press(Modifiers::SHIFT, Key::ArrowUp);
    desk.press(NONE, Key::Delete);
    assert!(desk.rows().is_empty());
    desk.press(Modifiers::COMMAND, Key::Z);
    assert!(desk.sees("2 entities"));
}

#[test]
fn several_are_edited_at_once_in_the_fields_that_they_share() {
    let mut desk = Desk::open(level(&[
        r#"(id: "a", components: {Light: (colour: (1, 2, 3), range: 4), SpawnPoint: (index: 1)})"#,
        r#"(id: "b", components: {Light: (colour: (5, 6, 7), range: 8)})"#,
        r#"(id: "c", components: {Light: (colour: (9, 6, 3), range: 2)})"#,
    ]));
    let before = desk.read("level.ron");
    desk.select(&["a"]);
    desk.click_row("c", Modifiers::SHIFT);
    assert!(desk.sees("3 entities") && desk.query_by_label("index").is_none());
    desk.start_typing(Role::SpinButton, "range", 0, "");
    desk.press(NONE, Key::Enter);
    assert_eq!(desk.saved(), before, "looking into a mixed field changes nothing");

    // The last that was selected has this value already.
    desk.type_number("colour", 0, "9");
    desk.click("Add Component");
    desk.type_into(Role::TextInput, "Search", "spawnp");
    let (world, level) = desk.loaded();
    let colours =
        level.entities().iter().map(|&it| world.get::<Light>(it).unwrap().colour.to_array());
    assert!(colours.eq([[9.0, 2.0, 3.0], [9.0, 6.0, 7.0], [9.0, 6.0, 3.0]]));
    assert!(
        level.entities().iter().map(|&it| world.get::<SpawnPoint>(it).unwrap().index).eq([1, 0, 0])
    );
    (0..2).for_each(|_| desk.click("Undo"));
    assert_eq!(desk.saved(), before);
}

#[test]
fn a_rename_or_a_delete_says_what_refers_to_the_entity() {
    let mut desk = squad();
    desk.select(&["chief"]);
    desk.type_into(Role::TextInput, "id", "boss");
    assert!(desk.sees("scout1 will name it by its new id"));
    assert!(desk.sees("The unknown component `FromAMod` of cook mentions \"chief\""));
    desk.click("Undo");
    desk.click("Delete");
    assert!(desk.sees("The unknown component `FromAMod` of cook mentions \"chief\""));
    desk.click("Undo");
    desk.select(&["cook"]);
    desk.click("Delete");
    assert!(desk.sees("referred to what was deleted") && desk.sees("chief"));
}

#[test]
fn a_cycle_is_refused_by_name() {
    let mut desk = squad();
    let (from, to) = (desk.rect_of("chief").center(), desk.rect_of("scout1").center());
    desk.drag(from, to);
    assert!(desk.sees(r#""scout1" lies under "chief", so as its parent it would make a cycle"#));
}
