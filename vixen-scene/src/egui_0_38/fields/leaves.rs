//! The widgets of values that have no children.

use egui::{Checkbox, Id, TextEdit, Ui};
use vixen_ecs::__dynamic::{Hint, LeafMut};
use vixen_ecs::Reflect;

use super::typed::drafted;
use super::{FieldEditor, MIXED, Reaction};
use crate::egui_0_38::menus::{choose_entity, choose_file};
use crate::egui_0_38::{WidgetStep, label};

impl<'w> FieldEditor<'w> {
    /// For a text that has the hint `file`, a menu of the project's files.
    fn pick_file(&self, ui: &mut Ui) -> Option<&'w str> {
        let Some(Hint::File(pattern)) = self.hint else { return None };
        let files = &self.inventory?.files;
        choose_file(&ui.button("Pick file"), files, pattern)
    }

    pub(super) fn leaf(&mut self, ui: &mut Ui, caption: Id, value: &mut dyn Reflect) {
        let kind = value.info().handle_kind();
        let is_mixed = self.is_mixed(value);
        let hint = if is_mixed { MIXED } else { "" };
        let (widget, step) = match value.leaf_mut() {
            None => return,
            Some(LeafMut::Number(place)) => return self.number(ui, caption, place, is_mixed),
            Some(LeafMut::Bool(flag)) => {
                let widget = ui.add(Checkbox::without_text(flag).indeterminate(is_mixed));
                let step = if widget.changed() { Some(WidgetStep::New) } else { None };
                (widget, step)
            }
            Some(LeafMut::Text(text)) => {
                if let Some(picked) = self.pick_file(ui) {
                    *text = picked.into();
                    self.note(WidgetStep::New);
                }
                let mut typed = if is_mixed { String::new() } else { text.to_string() };
                let new =
                    if typed.contains('\n') { TextEdit::multiline } else { TextEdit::singleline };
                let widget = ui.add(new(&mut typed).hint_text(hint).desired_width(f32::INFINITY));
                if widget.changed() {
                    *text = typed.into();
                }
                let step = if widget.changed() { Some(WidgetStep::Of(widget.id)) } else { None };
                (widget, step)
            }
            Some(LeafMut::Char(character)) => {
                let shown = Some(*character).filter(|&character| character != '\0' && !is_mixed);
                let mut text = String::from_iter(shown);
                let widget =
                    ui.add(TextEdit::singleline(&mut text).hint_text(hint).desired_width(24.0));
                if widget.changed() {
                    let typed = text.chars().find(|&character| Some(character) != shown);
                    *character = typed.or(text.chars().next()).unwrap_or('\0');
                }
                let step = if widget.changed() { Some(WidgetStep::Of(widget.id)) } else { None };
                (widget, step)
            }
            Some(LeafMut::Foreign(foreign)) => {
                let shown = if is_mixed { MIXED.to_owned() } else { foreign.text() };
                let (widget, verdict) =
                    drafted(ui, &shown, |text| foreign.read_ron(text, u64::MAX).map(drop));
                if let Some(Err(why)) = verdict.clone() {
                    self.outcome = Some(Reaction::Refused { widget: widget.id, why });
                }
                let is_changed = verdict == Some(Ok(())) && foreign.text() != shown;
                let step = if is_changed { Some(WidgetStep::Of(widget.id)) } else { None };
                (widget, step)
            }
            Some(LeafMut::Entity(entity)) => {
                let widget =
                    ui.button(if is_mixed { MIXED.to_owned() } else { label(self.world, *entity) });
                let accepts = |candidate| {
                    kind.is_none_or(|kind| self.world.kind_name(candidate) == Some(kind.name))
                };
                let chosen = choose_entity(&widget, self.world, self.root, accepts);
                let chosen = chosen.filter(|&chosen| chosen != *entity || is_mixed);
                *entity = chosen.unwrap_or(*entity);
                (widget, chosen.map(|_| WidgetStep::New))
            }
        };
        self.offer_focus(&widget.labelled_by(caption));
        if let Some(step) = step {
            self.note(step);
        }
    }
}
