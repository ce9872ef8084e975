//! The selected entity: its id, its parent and its components.

use std::sync::Arc;

use egui::collapsing_header::CollapsingState;
use egui::{Align, Button, Id, Layout, RichText, Role, ScrollArea, TextEdit, Ui, WidgetInfo};
use vixen_ecs::__private::{self as ecs, Values};
use vixen_ecs::{Entity, World, registry};

use super::fields::{FieldEditor, row};
use super::history::{Edit, Position};
use super::menus::{add_component, choose_entity, with_docs};
use super::tree::enable_box;
use super::{Inspector, label};
use crate::scene::origin::{id_of, is_id_taken, unknowns_of};

/// An edit, and the widget whose drag or typing it belongs to.
pub(super) type Request = (Edit, Option<Id>);

impl Inspector {
    /// Shows the selected entity's components, and the Add Component menu. With no entity
    /// selected, it shows the resources that derive `Resource`.
    pub fn show_details(&mut self, ui: &mut Ui, world: &mut World) {
        let is_busy =
            |id| ui.ctx().is_being_dragged(id) || ui.memory(|memory| memory.has_focus(id));
        let gesture_goes_on = self.history.gesture.is_some_and(is_busy);
        let (entity, mut requests) = (self.selected, Vec::new());
        ScrollArea::vertical().id_salt("vixen details").auto_shrink(false).show(ui, |ui| {
            if !world.contains(entity) {
                return self.resources(ui, world, &mut requests);
            }
            ui.push_id(entity, |ui| {
                self.identity(ui, world, &mut requests);
                for name in world.component_names(entity) {
                    ui.separator();
                    ui.push_id(&name, |ui| self.component(ui, world, &name, &mut requests));
                }
                for unknown in unknowns_of(world, entity).iter().flat_map(|kept| kept.iter()) {
                    ui.separator();
                    ui.weak(format!(
                        "{} is unknown to this program, and is kept as it is.",
                        unknown.name
                    ))
                    .on_hover_text(&unknown.text);
                }
                ui.separator();
                requests.extend(
                    add_component(ui, world, entity)
                        .map(|name| (Edit::AddFresh(entity, name), None)),
                );
            });
        });
        if !gesture_goes_on && requests.is_empty() {
            self.history.gesture = None;
        }
        for (edit, gesture) in requests {
            let outcome = self.history.apply(world, edit, gesture);
            self.conclude(outcome);
        }
    }

    fn identity(&mut self, ui: &mut Ui, world: &World, requests: &mut Vec<Request>) {
        let (entity, current) = (self.selected, id_of(world, self.selected));
        row(ui, "id", "Its name in the file.", |ui, caption| {
            let typing = ui.scope_id().with("typing");
            let mut text = ui
                .data(|data| data.get_temp(typing))
                .unwrap_or_else(|| current.unwrap_or_default().to_owned());
            let field = ui
                .add(TextEdit::singleline(&mut text).hint_text("none").desired_width(f32::INFINITY))
                .labelled_by(caption);
            if field.lost_focus() && text != current.unwrap_or_default() {
                let id = (!text.is_empty()).then(|| Arc::from(text.as_str()));
                if id.is_some() && is_id_taken(world, entity, &text) {
                    self.refusal = Some(format!("another entity has the id {text:?}"));
                } else {
                    requests.push((Edit::Rename(entity, id), None));
                }
            }
            if field.has_focus() {
                ui.data_mut(|data| _ = data.insert_temp(typing, text));
            } else {
                ui.data_mut(|data| data.remove::<String>(typing));
            }
        });
        row(ui, "parent", "", |ui, caption| {
            let parent =
                world.parent(entity).filter(|&parent| parent != self.root).unwrap_or_default();
            let button = ui.button(label(world, parent)).labelled_by(caption);
            if let Some(chosen) = choose_entity(&button, world, self.root, |other| other != entity)
                .filter(|&chosen| chosen != parent)
            {
                let position = Position {
                    parent: if chosen.is_none() { self.root } else { chosen },
                    before: Entity::NONE,
                };
                requests.push((Edit::Move(entity, position), None));
            }
        });
        if let Some(kind) = world.kind_name(entity) {
            row(ui, "kind", "", |ui, _| _ = ui.label(kind));
        }
    }

    fn component(&self, ui: &mut Ui, world: &World, name: &str, requests: &mut Vec<Request>) {
        let entity = self.selected;
        let (info, attachment) = match registry().attachment(name) {
            Ok(found) => found,
            Err(ambiguity) => {
                ui.colored_label(ui.visuals().error_fg_color, ambiguity.to_string());
                return;
            }
        };
        let put =
            |value: Values| Edit::Put { entity, name: name.to_owned(), value, is_enabled: true };
        let state = CollapsingState::load_with_default_open(
            ui.ctx(),
            Id::unique(("vixen component", name)),
            true,
        );
        let header = state.show_header(ui, |ui| {
            if !info.is_isotope()
                && let Ok(is_on) = world.is_component_enabled_by_name(entity, name)
                && let Some(on) = enable_box(ui, is_on, name)
            {
                requests.push((Edit::EnableComponent(entity, name.to_owned(), on), None));
            }
            with_docs(ui.label(RichText::new(name).strong()), info.type_info().docs());
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let menu = ui.menu_button("...", |ui| {
                    if ui.add_enabled(info.has_default(), Button::new("Reset to default")).clicked()
                    {
                        requests.push((put(info.fresh()), None));
                    }
                    if ui.button("Reset to zero").clicked() {
                        requests.push((put(info.zero()), None));
                    }
                    if ui.button("Remove").clicked() {
                        requests.push((Edit::Remove(entity, name.to_owned()), None));
                    }
                });
                menu.response.widget_info(|| {
                    WidgetInfo::labeled(Role::Button, true, format!("Actions for {name}"))
                });
            });
        });
        header.body_unindented(|ui| {
            // The widgets change a copy, which is then put in as `insert` would, with its hooks.
            let Some(mut draft) = ecs::clone_attachment(world, entity, attachment) else { return };
            let mut editor = FieldEditor { world, root: self.root, changed_by: None };
            if let Some(value) = draft.get_mut(0).reflect_mut() {
                editor.component(ui, value);
            }
            requests.extend(editor.changed_by.map(|widget| (put(draft), Some(widget))));
        });
    }
}
