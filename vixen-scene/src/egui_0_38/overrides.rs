//! The list of what an instance overrides.

use egui::{Button, CollapsingHeader, Label, Ui};
use vixen_ecs::{Entity, World};

use super::details::Request;
use super::fields::page;
use super::menus::named;
use super::notice::Notice;
use super::{Inspector, WidgetStep};
use crate::diagnostic::shortened;
use crate::editor::Override;

const APPLYING: &str = "Write this into the prefab's file, for every instance";
const ALL_BUT_THE_POSITION: &str = "The instance stays where it is.";

impl Inspector {
    pub(super) fn shown_instance(&self, world: &World) -> Option<Entity> {
        let (_, top) = self.session.level.as_ref()?.instance_of(world, self.shown())?;
        Some(top)
    }

    pub(super) fn overrides(&self, ui: &mut Ui, world: &World, requests: &mut Vec<Request>) {
        let Some((top, all)) = &self.findings.overrides else { return };
        if all.is_empty() || self.shown_instance(world) != Some(*top) {
            return;
        }
        let header = CollapsingHeader::new(format!("Overrides ({})", all.len()));
        header.id_salt("vixen overrides").show(ui, |ui| {
            for one in &all[page(ui, all.len(), None)] {
                ui.horizontal(|ui| requests.extend(override_row(ui, one)));
            }
            let mut others = all.clone();
            others.retain(|one| !self.session.is_position(world, *top, one));
            ui.horizontal(|ui| {
                let mut is_clicked = |text| {
                    let button = ui.add_enabled(!others.is_empty(), Button::new(text));
                    button.on_hover_text(ALL_BUT_THE_POSITION).clicked()
                };
                if is_clicked("Revert all") {
                    requests.push(Request::RevertOverrides(others.clone()));
                }
                if is_clicked("Apply all to prefab") {
                    requests.push(Request::ApplyOverrides(others.clone()));
                }
            });
        });
    }

    pub(super) fn revert_overrides(&mut self, world: &mut World, some: &[Override]) {
        let Some(top) = self.shown_instance(world) else { return };
        let outcome = self.session.revert_overrides(world, top, some, WidgetStep::New);
        self.conclude(outcome);
    }

    pub(super) fn apply_overrides(&mut self, world: &mut World, some: &[Override]) {
        let Some(top) = self.shown_instance(world) else { return };
        self.notice = match self.session.apply_overrides(world, top, some).as_deref() {
            Ok([]) => None,
            Ok([first, ..]) => {
                Some(Notice::warning(format_args!("Not all were applied: {}", first.message())))
            }
            Err(error) => Some(Notice::refusal(error.diagnostics[0].message())),
        };
    }
}

fn override_row(ui: &mut Ui, one: &Override) -> Option<Request> {
    let name = match &one.part {
        Some(part) => format!("{part}: {}", one.path),
        None => one.path.clone(),
    };
    let mut request = None;
    if named(ui.small_button("Revert"), || format!("Revert {name}")).clicked() {
        request = Some(Request::RevertOverrides(vec![one.clone()]));
    }
    let apply = named(ui.small_button("Apply"), || format!("Apply {name}"));
    if apply.on_hover_text(APPLYING).clicked() {
        request = Some(Request::ApplyOverrides(vec![one.clone()]));
    }
    ui.add(Label::new(format!("{name} = {}", shortened(&one.value))).wrap());
    request
}
