//! The widgets of values that have no children.

use egui::{Checkbox, Id, TextEdit, Ui};
use vixen_ecs::__dynamic::LeafMut;
use vixen_ecs::Reflect;

use super::typed::drafted;
use super::{FieldEditor, MIXED, Reaction};
use crate::egui_0_38::menus::choose_entity;
use crate::egui_0_38::{WidgetStep, label};

impl FieldEditor<'_> {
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
                let step = (verdict == Some(Ok(())) && foreign.text() != shown)
                    .then_some(WidgetStep::Of(widget.id));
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
