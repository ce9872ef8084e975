//! A hand on the mouse and on the keyboard.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

pub trait Person {
    fn click(&mut self, label: &str);
    fn click_role(&mut self, role: Role, label: &str);
    fn press(&mut self, modifiers: Modifiers, key: Key);
    /// Types where the focus is.
    fn type_text(&mut self, text: &str);
    /// Replaces the text of the `nth` such field, and leaves the focus there.
    fn start_typing(&mut self, role: Role, label: &str, nth: usize, text: &str);
    fn type_into(&mut self, role: Role, label: &str, text: &str);
    /// Leaves the button down.
    fn start_drag(&mut self, from: Pos2, to: Pos2);
    fn drag(&mut self, from: Pos2, to: Pos2);
    fn drag_with(&mut self, button: PointerButton, from: Pos2, to: Pos2);
    fn sees(&self, text: &str) -> bool;
}

fn button_event(button: PointerButton, pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }
}

fn pull<State>(window: &mut Harness<'_, State>, button: PointerButton, from: Pos2, to: Pos2) {
    window.event(Event::PointerMoved(from));
    window.event(button_event(button, from, true));
    for share in [0.5, 0.9, 1.0] {
        window.event(Event::PointerMoved(from.lerp(to, share)));
    }
    window.run_steps(2);
}

impl<State> Person for Harness<'_, State> {
    #[track_caller]
    fn click(&mut self, label: &str) {
        assert!(self.query_all_by_label(label).next().is_some(), "nothing is labelled {label:?}");
        self.get_by_label(label).click();
        self.run_steps(4);
    }

    #[track_caller]
    fn click_role(&mut self, role: Role, label: &str) {
        self.query_all_by_role_and_label(role, label).next().expect(label).click();
        self.run_steps(4);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.key_press_modifiers(modifiers, key);
        self.run_steps(4);
    }

    fn type_text(&mut self, text: &str) {
        for character in text.chars() {
            self.event(Event::Text(character.into()));
            self.run_steps(1);
        }
    }

    #[track_caller]
    fn start_typing(&mut self, role: Role, label: &str, nth: usize, text: &str) {
        self.query_all_by_role_and_label(role, label).nth(nth).expect(label).focus();
        self.run_steps(2);
        self.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.type_text(text);
    }

    #[track_caller]
    fn type_into(&mut self, role: Role, label: &str, text: &str) {
        self.start_typing(role, label, 0, text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn start_drag(&mut self, from: Pos2, to: Pos2) {
        pull(self, PointerButton::Primary, from, to);
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(PointerButton::Primary, from, to);
    }

    fn drag_with(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        pull(self, button, from, to);
        self.event(button_event(button, to, false));
        self.run_steps(4);
    }

    fn sees(&self, text: &str) -> bool {
        self.query_all_by_label_contains(text).next().is_some()
    }
}
