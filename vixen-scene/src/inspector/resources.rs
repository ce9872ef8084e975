//! The resources that derive `Resource`, which are shown while no entity is selected.

use egui::{CollapsingHeader, RichText, Ui};
use vixen_ecs::__private::{self as ecs, Values};
use vixen_ecs::{ComponentInfo, World, registry};

use super::Inspector;
use super::details::Request;
use super::edit::Edit;
use super::fields::{FieldEditor, Outcome};
use super::menus::with_docs;

/// A clone of each one that the world has.
pub(super) fn resources(world: &World) -> impl Iterator<Item = (&'static ComponentInfo, Values)> {
    registry().resources().filter_map(|info| Some((info, clone_resource(world, info)?)))
}

pub(super) fn clone_resource(world: &World, info: &ComponentInfo) -> Option<Values> {
    let mut value = Values::new(info.component_type());
    value.push_clone(ecs::resource(world, info)?);
    Some(value)
}

pub(super) fn has_resources(world: &World) -> bool {
    registry().resources().any(|info| ecs::resource(world, info).is_some())
}

impl Inspector {
    pub(super) fn resources(&self, ui: &mut Ui, world: &World, requests: &mut Vec<Request>) {
        ui.weak("Select an entity to see its components.");
        for (info, mut draft) in resources(world) {
            ui.separator();
            let mut editor = FieldEditor::new(world, self.root);
            let header =
                CollapsingHeader::new(RichText::new(info.name()).strong()).default_open(true);
            let shown = header.show_unindented(ui, |ui| {
                draft.get_mut(0).reflect_mut().map(|value| editor.component(ui, value))
            });
            with_docs(shown.header_response, info.type_info().docs());
            match editor.outcome {
                Some(Outcome::Changed { step, .. }) => {
                    requests.push(Request::Edit(Edit::PutResource(info, Some(draft)), step))
                }
                Some(Outcome::Refused { widget, why }) => {
                    requests.push(Request::Refuse(widget, why))
                }
                Some(Outcome::Reverted { .. }) | None => {}
            }
        }
    }
}
