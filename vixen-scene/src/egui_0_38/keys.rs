//! The keyboard.

use egui::{Event, FocusDirection, Key, Modifiers, Popup, Ui};
use vixen_ecs::World;

use super::Inspector;
use super::actions::Action;

/// Whether the last click was in the inspector. A game may have its own use for the arrows.
#[derive(Default)]
pub(super) struct Attention {
    /// The passes in which a button was last pressed.
    anywhere: Option<u64>,
    inside: Option<u64>,
}

impl Attention {
    pub(super) fn note(&mut self, ui: &Ui) {
        if ui.input(|input| input.pointer.any_pressed()) && !Popup::is_any_open(ui.ctx()) {
            self.anywhere = Some(ui.ctx().cumulative_pass_nr());
            if ui.rect_contains_pointer(ui.max_rect()) {
                self.inside = self.anywhere;
            }
        }
    }

    fn is_inside(&self) -> bool {
        self.inside.is_some() && self.inside == self.anywhere
    }
}

impl Inspector {
    /// Takes the keys that have been pressed. Those that select take effect here.
    pub(super) fn keys(&mut self, ui: &Ui, world: &World) -> Vec<Action> {
        // A field that is being typed in has its own undo.
        let is_covered = ui.memory(|memory| memory.top_modal_layer().is_some());
        if ui.ctx().text_edit_focused() || is_covered || !ui.is_enabled() {
            return Vec::new();
        }
        let command = Modifiers::COMMAND;
        let alt = Modifiers::ALT;
        let none = Modifiers::NONE;
        let is_pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        let taken = |(modifiers, key, action)| is_pressed(modifiers, key).then_some(action);
        let always = [
            (command | Modifiers::SHIFT, Key::Z, Action::Redo),
            (command, Key::Y, Action::Redo),
            (command, Key::Z, Action::Undo),
        ];
        let mut actions: Vec<_> = always.into_iter().filter_map(taken).collect();
        if self.session.level.is_none() && !self.attention.is_inside()
            || Popup::is_any_open(ui.ctx())
        {
            return actions;
        }
        let others = [
            (none, Key::Delete, Action::Delete),
            (command, Key::Backspace, Action::Delete),
            (none, Key::F2, Action::Rename),
            (command, Key::D, Action::Duplicate),
            (alt, Key::ArrowUp, Action::Shift { is_up: true }),
            (alt, Key::ArrowDown, Action::Shift { is_up: false }),
        ];
        actions.extend(others.into_iter().filter_map(taken));
        ui.input(|input| {
            for event in &input.events {
                match event {
                    Event::Copy => actions.push(Action::Copy),
                    Event::Cut => actions.push(Action::Cut),
                    Event::Paste(text) => actions.push(Action::Paste(Some(text.clone()))),
                    _ => {}
                }
            }
        });
        if is_pressed(command, Key::A) {
            self.selection = self.rows(world).into_iter().map(|(entity, _)| entity).collect();
        }
        let extends = ui.input(|input| input.modifiers.shift);
        for arrow in [Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight] {
            if is_pressed(none, arrow) {
                ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
                self.walk(world, arrow, extends);
            }
        }
        actions
    }

    /// Up and down go through the rows. Left folds or goes to the parent, and right unfolds.
    fn walk(&mut self, world: &World, arrow: Key, extends: bool) {
        let rows = self.rows(world);
        let shown = self.shown();
        let at = rows.iter().position(|&(entity, _)| entity == shown);
        let row = |index: usize| rows.get(index).map(|&(entity, _)| entity);
        let first_child = world.children(shown).next();
        let next = match (arrow, at) {
            (_, None) => row(0),
            (Key::ArrowUp, Some(at)) => at.checked_sub(1).and_then(row),
            (Key::ArrowDown, Some(at)) => row(at + 1),
            (Key::ArrowLeft, _) if first_child.is_some() && self.collapsed.insert(shown) => None,
            (Key::ArrowLeft, _) => {
                world.parent(shown).filter(|&parent| parent != self.session.root)
            }
            _ => first_child.filter(|_| !self.collapsed.remove(&shown)),
        };
        let Some(next) = next else { return };
        let mut selection = if extends { self.selection.clone() } else { Vec::new() };
        // Going back over a selected row gives up the one that is left.
        if selection.contains(&next) {
            selection.retain(|&entity| entity != shown && entity != next);
        }
        selection.push(next);
        self.select_all(selection);
    }
}
