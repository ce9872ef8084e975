//! One component of the selected entities: its header, its menu and its fields.

use egui::collapsing_header::CollapsingState;
use egui::{Align, Button, Id, Label, Layout, RichText, Sense, Ui};
use vixen_ecs::__dynamic::{self as ecs, Attachment, Values, path};
use vixen_ecs::{ComponentInfo, Entity, World, registry};

use super::details::Request;
use super::fields::{FieldEditor, Reaction};
use super::menus::{named, with_docs};
use super::play::{Question, WHO_WROTE_THIS};
use super::tree::enable_box;
use super::{Inspector, WidgetStep, title};
use crate::contents::file_name;
use crate::editor::{Holder, Inherited, WorldEdit};

/// What the entity holds that has a name in files, sorted by that.
pub(super) fn shown_of(world: &World, entity: Entity) -> Vec<Attachment> {
    let mut held = Vec::new();
    ecs::attachments(world, entity, &mut held);
    held.retain(|held| held.ty.kind().is_none() && file_name(held.ty).is_some());
    held.sort_by_key(|held| (file_name(held.ty), held.ty));
    held
}

impl Inspector {
    /// `inherited` is all that the shown entity has from its prefab, if it has one.
    pub(super) fn component(
        &self,
        ui: &mut Ui,
        world: &World,
        attachment: Attachment,
        inherited: Option<&[Inherited]>,
        requests: &mut Vec<Request>,
    ) {
        let info = match registry().get(file_name(attachment.ty).unwrap_or_default()) {
            Ok(info) => info,
            Err(ambiguity) => {
                ui.colored_label(ui.visuals().error_fg_color, ambiguity.to_string());
                return;
            }
        };
        let inherited =
            inherited.map(|all| all.iter().find(|given| given.attachment == attachment));
        let id = Id::unique(("vixen component", attachment.ty.id, attachment.key));
        let mut state = CollapsingState::load_with_default_open(ui.ctx(), id, true);
        if self.sought_in(attachment).is_some_and(|(_, is_new)| is_new) {
            state.set_open(true);
        }
        let header = state.show_header(ui, |ui| {
            requests.extend(self.header(
                ui,
                world,
                attachment,
                info,
                inherited.map(|given| given.is_some()),
            ))
        });
        header.body_unindented(|ui| {
            requests.extend(self.fields(ui, world, attachment, inherited.flatten()))
        });
    }

    fn for_each_selected(&self, edit: impl FnMut(Entity) -> WorldEdit) -> Request {
        Request::Edit(
            WorldEdit::Several(self.selection.iter().copied().map(edit).collect()),
            WidgetStep::New,
        )
    }

    /// `is_inherited` is `None` for an entity that has no prefab.
    fn header(
        &self,
        ui: &mut Ui,
        world: &World,
        attachment: Attachment,
        info: &ComponentInfo,
        is_inherited: Option<bool>,
    ) -> Option<Request> {
        let name = &title(world, attachment);
        let mut request = None;
        if !attachment.ty.is_keyed()
            && let Some(is_on) = ecs::is_switched_on(world, self.shown(), attachment)
            && let Some(on) = enable_box(ui, is_on, name)
        {
            request =
                Some(self.for_each_selected(|entity| {
                    WorldEdit::EnableComponent(entity, attachment, on)
                }));
        }
        let heading = Label::new(RichText::new(name).strong()).sense(Sense::CLICK);
        let heading = with_docs(ui.add(heading), info.type_info().docs());
        if is_inherited == Some(false) {
            ui.colored_label(ui.visuals().hyperlink_color, "added")
                .on_hover_text("The prefab lacks it.");
        }
        let mut entries = |ui: &mut Ui| {
            let chosen =
                self.component_menu(ui, world, attachment, info, is_inherited == Some(true));
            request = request.take().or(chosen);
        };
        heading.context_menu(&mut entries);
        let right = Layout::right_to_left(Align::Center);
        let menu = ui.with_layout(right, |ui| ui.menu_button("...", entries)).inner;
        named(menu.response, || format!("Actions for {name}"));
        request
    }

    fn component_menu(
        &self,
        ui: &mut Ui,
        world: &World,
        attachment: Attachment,
        info: &ComponentInfo,
        is_inherited: bool,
    ) -> Option<Request> {
        let reset = |fresh: fn(&ComponentInfo) -> Values| {
            Some(self.for_each_selected(|entity| WorldEdit::Put(entity, attachment, fresh(info))))
        };
        let mut request = None;
        if self.play.is_some() && ui.button(WHO_WROTE_THIS).clicked() {
            request =
                Some(Request::Ask(Question::of_component(world, self.shown(), attachment, &[])));
        }
        if ui.button("Copy component").clicked() {
            request = Some(Request::CopyComponent(attachment));
        }
        let fits = self.session.copied_component().is_some_and(|copied| copied.ty == attachment.ty);
        if ui.add_enabled(fits, Button::new("Paste its values")).clicked() {
            request = Some(Request::PasteComponent(attachment));
        }
        ui.separator();
        if is_inherited && ui.button("Revert to prefab").clicked() {
            request = Some(Request::Revert(attachment, Vec::new()));
        }
        if ui.add_enabled(info.has_default(), Button::new("Reset to default")).clicked() {
            request = reset(ComponentInfo::fresh);
        }
        if ui.button("Reset to zero").clicked() {
            request = reset(ComponentInfo::zero);
        }
        if ui.button("Remove").clicked() {
            request = Some(self.for_each_selected(|entity| WorldEdit::Remove(entity, attachment)));
        }
        request
    }

    /// A button that adds the copied component, if a selected entity lacks it.
    pub(super) fn paste_button(&self, ui: &mut Ui, world: &World) -> Option<Request> {
        let copied = self.session.copied_component()?;
        let is_lacking = |&entity: &Entity| ecs::attachment(world, entity, copied).is_none();
        let has_its_target = copied.target().is_none_or(|target| world.contains(target));
        if !has_its_target || !self.selection.iter().any(is_lacking) {
            return None;
        }
        let button = Button::new(format!("Paste {}", title(world, copied)));
        let is_clicked = ui.add_sized([ui.available_width(), 24.0], button).clicked();
        if is_clicked { Some(Request::PasteComponent(copied)) } else { None }
    }

    /// The widgets change a copy, which is then put in as `insert` would, with its hooks.
    fn fields(
        &self,
        ui: &mut Ui,
        world: &World,
        attachment: Attachment,
        inherited: Option<&Inherited>,
    ) -> Option<Request> {
        let (&entity, others) = self.selection.split_last()?;
        let mut draft = ecs::clone_attachment(world, entity, attachment)?;
        let mut editor = FieldEditor::new(world, self);
        editor.peers =
            others.iter().filter_map(|&other| ecs::reflected(world, other, attachment)).collect();
        (editor.inherited, editor.sought) = (inherited, self.sought_in(attachment));
        editor.component(ui, draft.get_mut(0).reflect_mut()?);
        Some(match editor.outcome? {
            Reaction::Changed { step, route } => {
                let piece = path::follow(draft.get(0).reflect()?, &route)?;
                let of_other =
                    |&other| WorldEdit::overwrite(world, other, attachment, &route, piece);
                let mut edits: Vec<_> = others.iter().filter_map(of_other).collect();
                edits.push(WorldEdit::amend(Holder::Entity(entity, attachment), draft));
                Request::Edit(WorldEdit::Several(edits), step)
            }
            Reaction::Refused { widget, why } => Request::Refuse(widget, why),
            Reaction::Reverted { route } => Request::Revert(attachment, route),
            Reaction::Asked { route } => {
                Request::Ask(Question::of_component(world, entity, attachment, &route))
            }
        })
    }
}
