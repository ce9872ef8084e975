//! The widgets that decide which children a value has.

use egui::{Checkbox, ComboBox, Id, Ui};
use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::Reflect;

use super::typed::new_key;
use super::{FieldEditor, MIXED, freshen};
use crate::egui_0_38::WidgetStep;
use crate::egui_0_38::menus::with_docs;

impl FieldEditor<'_> {
    pub(super) fn form(&mut self, ui: &mut Ui, caption: Id, value: &mut dyn Reflect, group: Group) {
        let is_changed = match group {
            Group::Variant(..) => self.variant(ui, caption, value),
            Group::Opt(_) => self.option(ui, caption, value),
            // Growing one would overwrite the others with it.
            Group::List(_) | Group::Map(_) if self.differs(value) => {
                ui.weak(MIXED);
                false
            }
            Group::List(len) => {
                ui.weak(format!("{len} in all"));
                let is_clicked = ui.small_button("Add element").clicked();
                if is_clicked {
                    value.set_form(len + 1);
                    freshen(walk::child_mut(value, len));
                }
                is_clicked
            }
            Group::Map(len) => {
                ui.weak(format!("{len} in all"));
                new_key(ui, value).is_some()
            }
            Group::Newtype | Group::Struct(_) | Group::Array(_) => false,
        };
        if is_changed {
            self.note(WidgetStep::New);
        }
    }

    fn variant(&mut self, ui: &mut Ui, caption: Id, value: &mut dyn Reflect) -> bool {
        let shown = Some(value.form()).filter(|_| !self.is_mixed(value));
        let variants = value.info().variants();
        let mut chosen = shown;
        let combo = ComboBox::from_id_salt("variant")
            .selected_text(shown.map_or(MIXED, |index| variants[index].name()));
        let combo = combo.show_ui(ui, |ui| {
            for (index, variant) in variants.iter().enumerate() {
                with_docs(
                    ui.selectable_value(&mut chosen, Some(index), variant.name()),
                    variant.docs(),
                );
            }
        });
        self.offer_focus(&combo.response.labelled_by(caption));
        if let Some(form) = chosen {
            value.set_form(form);
        }
        chosen != shown
    }

    fn option(&mut self, ui: &mut Ui, caption: Id, value: &mut dyn Reflect) -> bool {
        let mut is_some = value.form() == 1;
        let is_mixed = self.is_mixed(value);
        let text = if is_some || is_mixed { "" } else { "None" };
        let checkbox = ui.add(Checkbox::new(&mut is_some, text).indeterminate(is_mixed));
        let is_changed = checkbox.labelled_by(caption).changed();
        if is_changed {
            value.set_form(is_some.into());
            value.child_mut(0).into_iter().for_each(freshen);
        }
        is_changed
    }
}
