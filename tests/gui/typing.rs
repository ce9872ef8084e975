//! What is typed is kept, what is cancelled is not, and what is no value changes nothing.

use egui::{Key, Modifiers, Role};

use crate::Person;
use crate::desk::{Desk, level};

const LAMP: &str = r#"(id: "lamp", components: {VfxEmitter: (effect: "fog", playing: true, reach: 7, rise: 0x1), SpawnPoint: (index: 3)})"#;

fn desk() -> (Desk, String) {
    let text = level(&[LAMP, r#"(id: "other")"#]);
    let mut desk = Desk::open(&text);
    desk.select(&["lamp"]);
    (desk, text)
}

#[test]
fn a_name_or_a_number_is_kept_whatever_comes_after_typing_it() {
    let ways: [fn(&mut Desk); 3] = [
        |desk| {
            desk.select(&["other"]);
            desk.click("Save");
        },
        |desk| desk.click("Save"),
        |desk| {
            desk.press(Modifiers::COMMAND, Key::S);
            assert!(!desk.is_close_held());
        },
    ];
    for finish in ways {
        let (mut desk, text) = desk();
        desk.start_typing(Role::TextInput, "id", 0, "torch");
        finish(&mut desk);
        assert_eq!(desk.read("level.ron"), text.replace("\"lamp\"", "\"torch\""));

        let (mut desk, text) = self::desk();
        desk.start_typing(Role::SpinButton, "reach", 0, "-0.15");
        finish(&mut desk);
        assert_eq!(desk.read("level.ron"), text.replace("reach: 7", "reach: -0.15"));
    }
}

#[test]
fn closing_in_the_middle_of_a_name_asks() {
    let (mut desk, _) = desk();
    desk.start_typing(Role::TextInput, "id", 0, "torch");
    assert!(desk.is_close_held());
}

#[test]
fn escape_cancels_and_leaves_no_step() {
    let fields =
        [(Role::TextInput, "id"), (Role::TextInput, "effect"), (Role::SpinButton, "reach")];
    for (role, label) in fields {
        let (mut desk, text) = desk();
        desk.start_typing(role, label, 0, "42");
        assert!(desk.sees("Unsaved changes"));
        desk.press(Modifiers::NONE, Key::Escape);
        assert!(!desk.sees("Unsaved changes"), "{label}");
        desk.click("Redo");
        assert_eq!(desk.saved(), text);
    }
}

#[test]
fn what_is_no_number_is_refused_and_the_old_value_stays() {
    let floats = ["1,5", "2+3", "nan", "1e39", "1e999", "1 000"].map(|it| ("reach", it));
    for (label, typed) in
        floats.into_iter().chain(["2.5", "-1", "4294967296"].map(|it| ("index", it)))
    {
        let (mut desk, text) = desk();
        desk.type_number(label, 0, typed);
        assert!(desk.sees(&format!("`{typed}`")), "{typed}");
        assert_eq!(desk.saved(), text, "{typed}");
    }
}

#[test]
fn a_mistake_can_be_mended_without_starting_again() {
    let (mut desk, text) = desk();
    desk.start_typing(Role::SpinButton, "reach", 0, "1,");
    desk.press(Modifiers::NONE, Key::Backspace);
    desk.type_text(".5e1");
    assert_eq!(desk.saved(), text.replace("reach: 7", "reach: 15.0"));
    desk.click("Undo");
    assert_eq!(desk.saved(), text);
}

#[test]
fn a_name_may_pass_through_one_that_is_taken_but_not_end_there() {
    let (mut desk, text) = desk();
    desk.type_into(Role::TextInput, "id", "other");
    assert!(desk.sees("another entity has the id \"other\""));
    assert_eq!(desk.saved(), text);
    desk.type_into(Role::TextInput, "id", "others");
    assert_eq!(desk.saved(), text.replace("\"lamp\"", "\"others\""));
}
