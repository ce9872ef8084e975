//! The selected entities: their id, their parent and the components that they all have.

use egui::{Id, ScrollArea, TextEdit, Ui, UiBuilder};
use vixen_ecs::__dynamic::{self as ecs, Attachment};
use vixen_ecs::{Entity, World};

use super::actions::Action;
use super::component::shown_of;
use super::fields::{MIXED, page, row, start_typing};
use super::menus::{add_component, choose_entity};
use super::play::Question;
use super::{Inspector, Sought, WidgetStep, label};
use crate::contents::file_name;
use crate::editor::{Override, Position, WorldEdit};
use crate::live::id_index::id_of;
use crate::live::origin::unknowns_of;

pub(super) const NAMED_IN_PREFAB: &str = "A part is named in its prefab.";

/// What the widgets have asked for. It is done once they have all been shown.
pub(super) enum Request {
    Edit(WorldEdit, WidgetStep),
    /// What was typed into a field is no value, for this reason.
    Refuse(Id, String),
    Rename(Id, String),
    Reparent(Entity),
    Revert(Attachment, Vec<usize>),
    Select(Entity),
    CopyComponent(Attachment),
    PasteComponent(Attachment),
    /// These are overrides of the instance that is shown.
    RevertOverrides(Vec<Override>),
    ApplyOverrides(Vec<Override>),
    Act(Action),
    Ask(Question),
}

impl Inspector {
    /// Shows the components that all the selected entities have, and the Add Component menu.
    /// With no entity selected, it shows the resources that derive `Resource`.
    pub fn show_details(&mut self, ui: &mut Ui, world: &mut World) {
        self.begin(ui, world);
        let entity = self.shown();
        let mut requests = Vec::new();
        ScrollArea::vertical().id_salt("vixen details").auto_shrink(false).show(ui, |ui| {
            if world.contains(entity) {
                ui.push_id(entity, |ui| self.entity(ui, world, &mut requests));
            } else {
                self.resources(ui, world, &mut requests);
            }
        });
        match &mut self.sought {
            Some(Sought::Field { is_revealed, .. }) => *is_revealed = true,
            // The click that asked for it takes the focus away again.
            Some(Sought::Id) if ui.input(|input| input.pointer.any_click()) => {}
            other => *other = None,
        }
        for request in requests {
            match request {
                Request::Edit(edit, step) => _ = self.apply(world, edit, step),
                Request::Refuse(field, why) => self.refuse(world, field, why),
                Request::Rename(field, id) => self.rename(world, &id, field),
                Request::Reparent(parent) => {
                    let tops = self.selected_tops(world);
                    self.move_to(world, &tops, Position::last_under(parent))
                }
                Request::Revert(value, route) => self.revert(world, value, &route),
                Request::Select(entity) => self.select(entity),
                Request::CopyComponent(value) => self.session.copy_component(world, entity, value),
                Request::PasteComponent(value) => {
                    let outcome = self.session.paste_component(world, &self.selection, value);
                    self.conclude(outcome);
                }
                Request::RevertOverrides(some) => self.revert_overrides(world, &some),
                Request::ApplyOverrides(some) => self.apply_overrides(world, &some),
                Request::Act(action) => self.act(ui.ctx(), world, action),
                Request::Ask(question) => self.ask(question),
            }
            ui.ctx().request_repaint();
        }
    }

    fn entity(&self, ui: &mut Ui, world: &World, requests: &mut Vec<Request>) {
        let entity = self.shown();
        let is_alone = self.selection.len() == 1;
        if is_alone {
            self.id(ui, world, requests);
        } else {
            ui.strong(format!("{} entities", self.selection.len()));
        }
        self.parent(ui, world, requests);
        if let Some(kind) = world.kind_name(entity).filter(|_| is_alone) {
            row(ui, "kind", "", |ui, _| _ = ui.label(kind));
        }
        self.prefab(ui, world, requests);
        if is_alone {
            self.overrides(ui, world, requests);
        }

        let inherited =
            self.session.level.as_ref().and_then(|level| level.inherited(world, entity));
        let has = |entity, value| ecs::attachment(world, entity, value).is_some();
        let mut common = shown_of(world, entity);
        common.retain(|&value| self.selection.iter().all(|&entity| has(entity, value)));
        for alike in common.chunk_by(|a, b| a.ty == b.ty) {
            let sought = alike
                .iter()
                .position(|&value| self.sought_in(value).is_some_and(|(_, is_new)| is_new));
            let shown = ui.push_id(alike[0].ty.id, |ui| page(ui, alike.len(), sought)).inner;
            for &value in &alike[shown] {
                ui.separator();
                // A field keeps the focus, whatever its typing makes appear above it.
                let lasting =
                    UiBuilder::new().scope_id(ui.scope_id().with((value.ty.id, value.key)));
                ui.scope_builder(lasting, |ui| {
                    self.component(ui, world, value, inherited.as_deref(), requests)
                });
            }
        }
        if is_alone {
            self.removed(ui, world, inherited.as_deref().unwrap_or_default(), requests);
            sources(ui, world, entity, requests);
            unknowns(ui, world, entity);
        }
        ui.separator();
        if let Some((info, value)) = add_component(ui, world, self.session.root, &self.selection) {
            let lacking = self.selection.iter().filter(|&&entity| !has(entity, value));
            let puts = lacking.map(|&entity| WorldEdit::Put(entity, value, info.fresh()));
            requests.push(Request::Edit(WorldEdit::Several(puts.collect()), WidgetStep::New));
        }
        requests.extend(self.paste_button(ui, world));
    }

    /// Each key takes effect as it is typed, so that nothing is lost whatever comes next.
    fn id(&self, ui: &mut Ui, world: &World, requests: &mut Vec<Request>) {
        let current = id_of(world, self.shown()).unwrap_or_default();
        let is_part = self.session.is_part(world, self.shown());
        row(ui, "id", "Its name in the file.", |ui, caption| {
            let id = ui.scope_id().with("id");
            let typed = ui
                .data(|data| data.get_temp(id))
                .filter(|_| ui.memory(|memory| memory.has_focus(id)));
            let mut text: String = typed.unwrap_or_else(|| current.to_owned());
            if matches!(self.sought, Some(Sought::Id)) && !is_part {
                start_typing(ui.ctx(), id);
            }
            let field = TextEdit::singleline(&mut text).id(id).hint_text("none");
            let field = ui.add_enabled(!is_part, field.desired_width(f32::INFINITY));
            let field = field.on_disabled_hover_text(NAMED_IN_PREFAB);
            if field.labelled_by(caption).changed() {
                requests.push(Request::Rename(id, text.clone()));
            }
            ui.data_mut(|data| data.insert_temp(id, text));
        });
    }

    fn parent(&self, ui: &mut Ui, world: &World, requests: &mut Vec<Request>) {
        let parent_of = |entity| {
            world.parent(entity).filter(|&parent| parent != self.session.root).unwrap_or_default()
        };
        let parent = Some(parent_of(self.shown()));
        let parent =
            parent.filter(|&own| self.selection.iter().all(|&entity| parent_of(entity) == own));
        row(ui, "parent", "", |ui, caption| {
            let button = ui.button(parent.map_or(MIXED.to_owned(), |parent| label(world, parent)));
            let button = button.labelled_by(caption);
            let chosen = choose_entity(&button, world, self.session.root, |candidate| {
                candidate != self.shown()
            });
            if let Some(chosen) = chosen.filter(|&chosen| Some(chosen) != parent) {
                requests.push(Request::Reparent(if chosen.is_none() {
                    self.session.root
                } else {
                    chosen
                }));
            }
        });
    }

    /// The route that is pointed out in a value, and whether it has yet to be brought into view.
    pub(super) fn sought_in(&self, wanted: Attachment) -> Option<(&[usize], bool)> {
        match &self.sought {
            Some(Sought::Field { value, route, is_revealed }) if *value == wanted => {
                Some((route, !is_revealed))
            }
            _ => None,
        }
    }
}

/// The edges that lead to `target`. They are edited at their sources, so a click selects that.
fn sources(ui: &mut Ui, world: &World, target: Entity, requests: &mut Vec<Request>) {
    let edges = ecs::edges_to(world, target);
    let named: Vec<_> =
        edges.filter_map(|(source, edge)| Some((source, file_name(edge.ty)?))).collect();
    if named.is_empty() {
        return;
    }
    ui.separator();
    ui.weak("Edges that lead here");
    for &(source, name) in &named[ui.push_id("sources", |ui| page(ui, named.len(), None)).inner] {
        if ui.link(format!("{name} of {}", label(world, source))).clicked() {
            requests.push(Request::Select(source));
        }
    }
}

fn unknowns(ui: &mut Ui, world: &World, entity: Entity) {
    for unknown in unknowns_of(world, entity).iter().flat_map(|kept| kept.iter()) {
        ui.separator();
        let text = format!("{} is unknown to this program, and is kept as it is.", unknown.name);
        ui.weak(text).on_hover_text(&unknown.text);
    }
}
