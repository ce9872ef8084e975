//! The inspector and the sample game's editor, driven as a person would drive them.

mod editor;
mod inspector;
mod relations;

use egui::{Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

trait Person {
    fn click(&mut self, label: &str);
    fn type_into(&mut self, role: Role, label: &str, text: &str);
}

impl<State> Person for Harness<'_, State> {
    #[track_caller]
    fn click(&mut self, label: &str) {
        self.get_by_label(label).click();
        self.run_steps(4);
    }

    #[track_caller]
    fn type_into(&mut self, role: Role, label: &str, text: &str) {
        self.get_all_by_role_and_label(role, label).next().unwrap().focus();
        self.run_steps(2);
        self.key_press_modifiers(Modifiers::COMMAND, Key::A);
        for character in text.chars() {
            self.event(egui::Event::Text(character.into()));
            self.run_steps(1);
        }
        self.key_press(Key::Enter);
        self.run_steps(4);
    }
}
