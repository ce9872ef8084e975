//! An inspector for egui 0.38: the entity tree, every reflected field, and undo.

mod deletion;
mod details;
mod edit;
mod fields;
mod history;
mod menus;
mod resources;
mod tree;
mod typed;

use std::collections::HashSet;

use egui::{Button, CentralPanel, Key, KeyboardShortcut, Modifiers, Panel, Ui};
use vixen_ecs::__private::{Attachment, live_entities};
use vixen_ecs::{Entity, World};

use crate::contents::file_name;
use crate::id_of;
use edit::Edit;
use history::History;

const UNDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Z);
const REDO: [KeyboardShortcut; 2] = [
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z),
    KeyboardShortcut::new(Modifiers::COMMAND, Key::Y),
];

/// Shows and edits a world, inside a game's own window. Every edit is an ordinary call on the
/// world, so hooks fire, for undo and redo too.
///
/// ```
/// use vixen_ecs::prelude::*;
/// use vixen_scene::egui_0_38::Inspector;
///
/// let mut world = World::new();
/// let mut inspector = Inspector::new(Entity::NONE);
///
/// # egui::__run_test_ui(|ui| {
/// // In each frame:
/// egui::Window::new("Inspector").show(ui.ctx(), |ui| inspector.show(ui, &mut world));
/// # });
/// assert!(!inspector.is_modified());
/// ```
pub struct Inspector {
    root: Entity,
    selected: Entity,
    /// Set until the tree has scrolled to the selected entity.
    reveals_selected: bool,
    collapsed: HashSet<Entity>,
    history: History,
    /// Why the last edit was refused.
    refusal: Option<String>,
}

impl Inspector {
    /// An inspector of what lies under `root`, or of the whole world if that is [`Entity::NONE`].
    pub fn new(root: Entity) -> Self {
        let (collapsed, history) = Default::default();
        Self {
            root,
            selected: Entity::NONE,
            reveals_selected: false,
            collapsed,
            history,
            refusal: None,
        }
    }

    /// Shows the toolbar, the tree and the details together.
    /// To arrange them otherwise, call the three methods below instead.
    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        Panel::top("vixen toolbar").show(ui, |ui| self.show_toolbar(ui, world));
        Panel::left("vixen tree").default_size(200.0).show(ui, |ui| self.show_tree(ui, world));
        CentralPanel::default().show(ui, |ui| self.show_details(ui, world));
    }

    /// Shows the buttons that create, delete, undo and redo, and takes the keys of the last two.
    pub fn show_toolbar(&mut self, ui: &mut Ui, world: &mut World) {
        // A field that is being typed in has its own undo.
        let takes_keys = !ui.ctx().text_edit_focused();
        let is_pressed = |ui: &Ui, keys: &[KeyboardShortcut]| {
            takes_keys && ui.input_mut(|input| keys.iter().any(|key| input.consume_shortcut(key)))
        };
        let (redo_key, undo_key) = (is_pressed(ui, &REDO), is_pressed(ui, &[UNDO]));
        let has_selection = world.contains(self.selected);
        ui.horizontal(|ui| {
            let button = |ui: &mut Ui, is_enabled, text| {
                ui.add_enabled(is_enabled, Button::new(text)).clicked()
            };
            if button(ui, true, "New entity") {
                self.apply(world, Edit::create(self.root));
            }
            if button(ui, has_selection, "New child") {
                self.apply(world, Edit::create(self.selected));
            }
            if button(ui, has_selection, "Delete") {
                self.apply(world, Edit::Delete(vec![self.selected]));
            }
            ui.separator();
            if button(ui, self.history.can_undo(), "Undo") || undo_key {
                self.undo(world);
            }
            if button(ui, self.history.can_redo(), "Redo") || redo_key {
                self.redo(world);
            }
            if resources::has_resources(world) && button(ui, has_selection, "Resources") {
                self.select(Entity::NONE);
            }
            if let Some(refusal) = &self.refusal {
                ui.colored_label(ui.visuals().error_fg_color, refusal);
            }
        });
    }

    /// The selected entity, which may since have been despawned.
    pub fn selected(&self) -> Option<Entity> {
        Some(self.selected).filter(|entity| !entity.is_none())
    }

    /// Selects `entity` and shows it in the tree, or selects nothing for [`Entity::NONE`].
    pub fn select(&mut self, entity: Entity) {
        (self.selected, self.reveals_selected) = (entity, true);
    }

    /// Takes back the last edit, if there is one. An entity whose deletion is undone has a new
    /// handle, and every reflected reference to it follows.
    pub fn undo(&mut self, world: &mut World) {
        let outcome = self.history.undo(world);
        self.conclude(outcome);
    }

    /// Makes the last undone edit again, if there is one.
    pub fn redo(&mut self, world: &mut World) {
        let outcome = self.history.redo(world);
        self.conclude(outcome);
    }

    /// Whether its edits have left the world other than it was at [`mark_saved`](Self::mark_saved).
    pub fn is_modified(&self) -> bool {
        self.history.is_modified()
    }

    /// Notes that the world has just been saved.
    pub fn mark_saved(&mut self) {
        self.history.mark_saved();
    }

    fn apply(&mut self, world: &mut World, edit: Edit) {
        let outcome = self.history.apply(world, edit, None);
        self.conclude(outcome);
    }

    fn conclude(&mut self, outcome: history::Outcome) {
        self.refusal = outcome.as_ref().err().cloned();
        if let Ok(Some(arrived)) = outcome {
            self.select(arrived);
        }
    }
}

impl std::fmt::Debug for Inspector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Inspector").field("root", &self.root).finish_non_exhaustive()
    }
}

/// The entities at the top of the tree.
fn tops(world: &World, root: Entity) -> Vec<Entity> {
    if root.is_none() {
        live_entities(world).filter(|&entity| world.parent(entity).is_none()).collect()
    } else {
        world.children(root).collect()
    }
}

/// Every entity of the tree, in its order.
fn everyone(world: &World, root: Entity) -> impl Iterator<Item = Entity> {
    tops(world, root).into_iter().flat_map(|top| [top].into_iter().chain(world.descendants(top)))
}

/// The name of a component, with the key of an isotope or the target of an edge.
fn title(world: &World, attachment: Attachment) -> String {
    let name = file_name(attachment.ty).unwrap_or_default();
    match attachment.target() {
        Some(target) => format!("{name}[{}]", label(world, target)),
        None => attachment.spell(name),
    }
}

/// Its id, or else its kind and handle.
fn label(world: &World, entity: Entity) -> String {
    match id_of(world, entity) {
        Some(id) => id.to_string(),
        None if entity.is_none() => "None".to_owned(),
        None if !world.contains(entity) => "(deleted)".to_owned(),
        None => format!("{} {entity}", world.kind_name(entity).unwrap_or("Entity")),
    }
}
