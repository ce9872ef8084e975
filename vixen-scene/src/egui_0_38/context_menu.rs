//! The menu that a click with the other button opens on an entity.

use egui::{Button, Response, Ui};
use vixen_ecs::{Entity, World};

use super::actions::Action;
use super::{Errand, Inspector};

impl Inspector {
    /// Gives a widget of a game's own view the menu that the rows of the tree have. Its entries act
    /// on the selection.
    pub fn context_menu(&mut self, widget: &Response, world: &mut World) {
        if let Some(action) = self.menu_of(widget, world) {
            self.act(&widget.ctx, world, action);
        }
    }

    /// A menu is about the selection, so that must hold the entity on which it is opened.
    pub(super) fn select_for_menu(&mut self, entity: Entity) {
        if !self.selection.contains(&entity) {
            self.select(entity);
        }
    }

    /// Shows the menu while it is open, and returns what is chosen.
    pub(super) fn menu_of(&self, widget: &Response, world: &World) -> Option<Action> {
        let mut chosen = None;
        widget.context_menu(|ui| chosen = self.menu_entries(ui, world));
        chosen
    }

    fn menu_entries(&self, ui: &mut Ui, world: &World) -> Option<Action> {
        let mut chosen = None;
        let mut entry = |ui: &mut Ui, is_enabled: bool, text: &str, action: Action| {
            if ui.add_enabled(is_enabled, Button::new(text)).clicked() {
                chosen = Some(action);
            }
        };
        let shown = self.shown();
        let has_selection = world.contains(shown);
        if has_selection {
            entry(ui, true, "New child", Action::Create(shown));
            entry(ui, self.selection.len() == 1, "Rename", Action::Rename);
            entry(ui, true, "Duplicate", Action::Duplicate);
            entry(ui, true, "Delete", Action::Delete);
            ui.separator();
            entry(ui, true, "Cut", Action::Cut);
            entry(ui, true, "Copy", Action::Copy);
        } else {
            entry(ui, true, "New entity", Action::Create(self.session.home(world)));
        }
        entry(ui, !self.session.clipboard.given().is_empty(), "Paste", Action::Paste(None));

        if let Some(level) = self.session.level.as_ref().filter(|_| has_selection) {
            ui.separator();
            entry(ui, true, "Make prefab", Action::Errand(Errand::MakePrefab));
            if let Some((prefab, _)) = level.instance_of(world, shown) {
                let opening = Errand::OpenPrefab(prefab.file().to_owned());
                entry(ui, true, "Open prefab", Action::Errand(opening));
                entry(ui, true, "Unpack", Action::Unpack);
            }
        }
        chosen
    }
}
