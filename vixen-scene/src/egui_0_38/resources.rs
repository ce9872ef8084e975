//! The resources that derive `Resource`, which are shown while no entity is selected.

use egui::{CollapsingHeader, RichText, Ui};
use vixen_ecs::{__dynamic as ecs, World, registry};

use super::Inspector;
use super::details::Request;
use super::fields::{FieldEditor, Reaction};
use super::menus::with_docs;
use super::play::Question;
use crate::editor::{Holder, WorldEdit, derived_resources};

pub(super) fn has_resources(world: &World) -> bool {
    registry().resources().any(|info| ecs::resource(world, info).is_some())
}

impl Inspector {
    pub(super) fn resources(&self, ui: &mut Ui, world: &World, requests: &mut Vec<Request>) {
        ui.weak("Select an entity to see its components.");
        for (info, mut draft) in derived_resources(world) {
            ui.separator();
            let mut editor = FieldEditor::new(world, self);
            let header = CollapsingHeader::new(RichText::new(info.name()).strong());
            let shown = header.default_open(!info.is_built_in()).show_unindented(ui, |ui| {
                let value = draft.get_mut(0).reflect_mut();
                ui.push_id(info.name(), |ui| value.map(|value| editor.component(ui, value)));
            });
            with_docs(shown.header_response, info.type_info().docs());
            match editor.outcome {
                Some(Reaction::Changed { step, .. }) => {
                    let edit = WorldEdit::amend(Holder::Resource(info), draft);
                    requests.push(Request::Edit(edit, step))
                }
                Some(Reaction::Refused { widget, why }) => {
                    requests.push(Request::Refuse(widget, why))
                }
                Some(Reaction::Asked { route }) => {
                    let fields =
                        draft.get(0).reflect().map(|value| ecs::path::spell(value, &route));
                    let path = format!("{}{}", info.name(), fields.unwrap_or_default());
                    requests.push(Request::Ask(Question::of_resource(path)))
                }
                Some(Reaction::Reverted { .. }) | None => {}
            }
        }
    }
}
