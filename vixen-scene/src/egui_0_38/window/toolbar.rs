//! The buttons and the keys that are about files.

use egui::{Button, Key, Modifiers, Ui};

use super::dialogs::Leave;
use super::naming::Purpose;
use super::{LevelEditor, LevelView, file_name};

impl<V: LevelView> LevelEditor<V> {
    pub(super) fn show_toolbar(&mut self, ui: &mut Ui) {
        let takes_keys = self.dialog.is_none();
        let is_pressed = |ui: &Ui, modifiers, key| {
            takes_keys && ui.input_mut(|input| input.consume_key(modifiers, key))
        };
        let command = Modifiers::COMMAND;
        // Ctrl+S would take these keys too.
        let is_save_as = is_pressed(ui, command | Modifiers::SHIFT, Key::S);
        let is_clicked = |ui: &mut Ui, is_enabled, text: &str| {
            ui.add_enabled(is_enabled, Button::new(text)).clicked()
        };
        let is_playing = self.playing.is_some();
        let is_open = self.opened().is_some();
        let has_selection =
            self.opened().is_some_and(|open| open.world.contains(open.inspector.shown()));

        ui.horizontal(|ui| {
            if is_clicked(ui, true, "New") || is_pressed(ui, command, Key::N) {
                self.ask_for_name(Purpose::New);
            }
            if is_clicked(ui, is_open, "Save") || is_pressed(ui, command, Key::S) {
                self.save();
            }
            if is_clicked(ui, is_open, "Save As") || is_open && is_save_as {
                self.ask_for_name(Purpose::SaveAs);
            }
            if is_clicked(ui, true, "Reload") {
                self.ask_to_leave(ui.ctx(), Leave::Reload);
            }
            if is_pressed(ui, command, Key::O) {
                self.browser.start_search();
            }
            ui.separator();
            if is_clicked(ui, has_selection && !is_playing, "Make prefab") {
                self.ask_for_name(Purpose::MakePrefab);
            }
            ui.separator();
            let verb = if is_playing { "Stop" } else { "Play" };
            if is_clicked(ui, is_open, verb) || is_pressed(ui, Modifiers::NONE, Key::F5) {
                if is_playing { self.stop() } else { self.play() }
            }
            if let Some(origin) = self.page().origin.clone() {
                ui.separator();
                if is_clicked(ui, true, &format!("Back to {}", file_name(&origin))) {
                    self.ask_to_leave(ui.ctx(), Leave::Back(origin));
                }
            }
            if self.page().has_unsaved_work() {
                ui.separator();
                ui.colored_label(ui.visuals().warn_fg_color, "Unsaved changes");
            }
        });
    }
}
