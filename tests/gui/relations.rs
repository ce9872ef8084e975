//! Edges in the inspector.

use bytemuck::Zeroable;
use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use crate::Person;
use crate::inspector::{open, text};

#[derive(Clone, Zeroable, Component)]
#[vixen(relation)]
struct Trusts {
    amount: u8,
}

impl DefaultComponent for Trusts {
    fn default_value() -> Self {
        Self { amount: 5 }
    }
}

#[derive(Clone, Zeroable, Component)]
#[vixen(relation, exclusive, despawn_with_target)]
struct Serves;

const COURT: &str = r#"(entities: [
    (id: "queen", components: {Trusts: {"page": (amount: 1), "cook": (amount: 2)}}),
    (id: "page", components: {Serves: {"queen": ()}, Trusts: {"cook": (amount: 3)}}),
    (id: "cook", components: {Trusts: {"page": (amount: 4), "cook": (amount: 6)}}),
])"#;

#[test]
fn an_edge_arrives_with_its_default_and_is_edited_and_followed_back() {
    let mut window = open(r#"(entities: [(id: "a"), (id: "b")])"#);
    window.click("a");
    window.click("Add Component");
    window.type_into(Role::TextInput, "Search", "trusts");
    window.click_role(Role::Button, "Trusts[b]");
    assert!(text(&window).contains(r#"Trusts: {"b": (amount: 5)}"#));
    window.type_into(Role::SpinButton, "amount", "7");
    assert!(text(&window).contains(r#"Trusts: {"b": (amount: 7)}"#));

    window.click("b");
    window.click("Trusts of a");
    assert!(window.query_by_label("Actions for Trusts[b]").is_some());
}

#[test]
fn undoing_a_new_exclusive_target_brings_back_the_old() {
    let mut window = open(COURT);
    let before = text(&window);
    window.click("page");
    window.click("Add Component");
    window.type_into(Role::TextInput, "Search", "serves");
    window.type_text("cook");
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(text(&window), before.replace(r#"Serves: {"queen""#, r#"Serves: {"cook""#));
    window.click("Undo");
    assert_eq!(text(&window), before);
}

#[test]
fn undoing_a_delete_brings_back_the_dependants_and_each_edge_in_both_its_places() {
    for (doomed, left) in [("queen", 1), ("page", 2), ("cook", 2)] {
        let mut window = open(COURT);
        // Only a save game has the order of a target's sources.
        let orders = |world: &World| {
            let save = Scene::capture_game(world).unwrap().to_ron();
            save.split_once("sets:").unwrap().1.to_owned()
        };
        let before = (text(&window), orders(&window.state().world));
        window.click(doomed);
        window.click("Delete");
        assert_eq!(window.state().world.len(), left + 1);
        for button in ["Undo", "Redo", "Undo"] {
            window.click(button);
        }
        assert_eq!((text(&window), orders(&window.state().world)), before);
    }
}
