//! The selected entity: its id, its parent and its components.

use std::sync::Arc;

use egui::collapsing_header::CollapsingState;
use egui::{Align, Button, Id, Layout, RichText, Role, ScrollArea, TextEdit, Ui, WidgetInfo};
use vixen_ecs::__private::{self as ecs, Attachment, Values};
use vixen_ecs::{Entity, World, registry};

use super::edit::{Edit, Position};
use super::fields::{FieldEditor, page, row};
use super::menus::{add_component, choose_entity, with_docs};
use super::tree::enable_box;
use super::{Inspector, label, title};
use crate::contents::file_name;
use crate::scene::origin::{id_of, is_id_taken, unknowns_of};

/// An edit, and the widget whose drag or typing it belongs to.
pub(super) type Request = (Edit, Option<Id>);

/// What the entity holds that has a name in files, sorted by that.
pub(super) fn shown_of(world: &World, entity: Entity) -> Vec<Attachment> {
    let mut held = Vec::new();
    ecs::attachments(world, entity, &mut held);
    held.retain(|it| it.ty.kind().is_none() && file_name(it.ty).is_some());
    held.sort_by_key(|it| (file_name(it.ty), it.ty));
    held
}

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
                for alike in shown_of(world, entity).chunk_by(|a, b| a.ty == b.ty) {
                    let shown = ui.push_id(alike[0].ty.id, |ui| page(ui, alike.len())).inner;
                    for &attachment in &alike[shown] {
                        ui.separator();
                        ui.push_id((attachment.ty.id, attachment.key), |ui| {
                            self.component(ui, world, attachment, &mut requests)
                        });
                    }
                }
                self.sources(ui, world);
                for unknown in unknowns_of(world, entity).iter().flat_map(|kept| kept.iter()) {
                    ui.separator();
                    ui.weak(format!(
                        "{} is unknown to this program, and is kept as it is.",
                        unknown.name
                    ))
                    .on_hover_text(&unknown.text);
                }
                ui.separator();
                if let Some((info, attachment)) = add_component(ui, world, self.root, entity) {
                    requests.push((Edit::Put(entity, attachment, info.fresh()), None));
                }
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

    /// The edges that lead here. They are edited at their sources, so a click selects that.
    fn sources(&mut self, ui: &mut Ui, world: &World) {
        let edges = ecs::edges_to(world, self.selected);
        let named: Vec<_> =
            edges.filter_map(|(source, it)| Some((source, file_name(it.ty)?))).collect();
        if named.is_empty() {
            return;
        }
        ui.separator();
        ui.weak("Edges that lead here");
        for &(source, name) in &named[ui.push_id("sources", |ui| page(ui, named.len())).inner] {
            if ui.link(format!("{name} of {}", label(world, source))).clicked() {
                self.select(source);
            }
        }
    }

    fn component(
        &self,
        ui: &mut Ui,
        world: &World,
        attachment: Attachment,
        requests: &mut Vec<Request>,
    ) {
        let (entity, name) = (self.selected, &title(world, attachment));
        let info = match registry().get(file_name(attachment.ty).unwrap_or_default()) {
            Ok(info) => info,
            Err(ambiguity) => {
                ui.colored_label(ui.visuals().error_fg_color, ambiguity.to_string());
                return;
            }
        };
        let put = |value: Values| Edit::Put(entity, attachment, value);
        let state = CollapsingState::load_with_default_open(
            ui.ctx(),
            Id::unique(("vixen component", attachment.ty.id, attachment.key)),
            true,
        );
        let header = state.show_header(ui, |ui| {
            if !attachment.ty.is_keyed()
                && let Some(is_on) = ecs::is_switched_on(world, entity, attachment)
                && let Some(on) = enable_box(ui, is_on, name)
            {
                requests.push((Edit::EnableComponent(entity, attachment, on), None));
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
                        requests.push((Edit::Remove(entity, attachment), None));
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
