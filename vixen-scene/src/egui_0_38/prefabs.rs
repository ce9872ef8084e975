//! What the details show of prefabs, and the buttons that place, make and revert.

use std::path::Path;

use egui::Ui;
use vixen_ecs::__dynamic::{self as ecs, Attachment};
use vixen_ecs::World;

use super::actions::Action;
use super::details::Request;
use super::fields::row;
use super::{Errand, Inspector, title};
use crate::SceneError;
use crate::editor::Inherited;

impl Inspector {
    /// The row that names the shown entity's prefab.
    pub(super) fn prefab(&self, ui: &mut Ui, world: &World, requests: &mut Vec<Request>) {
        let prefab_of = |entity| Some(self.session.level.as_ref()?.instance_of(world, entity)?.0);
        let Some(prefab) = prefab_of(self.shown()) else { return };
        if self
            .selection
            .iter()
            .all(|&entity| prefab_of(entity).is_some_and(|own| own.path == prefab.path))
        {
            let caption =
                if self.session.is_part(world, self.shown()) { "part of" } else { "prefab" };
            row(ui, caption, "", |ui, _| _ = ui.add(egui::Label::new(&*prefab.path).truncate()));
            row(ui, "", "", |ui, _| {
                if ui.button("Open prefab").clicked() {
                    let opening = Errand::OpenPrefab(prefab.file().to_owned());
                    requests.push(Request::Act(Action::Errand(opening)));
                }
                let unpack = ui.button("Unpack");
                if unpack
                    .on_hover_text("Keep its values, and follow the prefab no longer")
                    .clicked()
                {
                    requests.push(Request::Act(Action::Unpack));
                }
            });
        }
    }

    /// What the prefab has and the shown entity lacks.
    pub(super) fn removed(
        &self,
        ui: &mut Ui,
        world: &World,
        inherited: &[Inherited],
        requests: &mut Vec<Request>,
    ) {
        let is_lacking = |inherited: &&Inherited| {
            ecs::attachment(world, self.shown(), inherited.attachment).is_none()
        };
        for Inherited { attachment, .. } in
            inherited.iter().filter(is_lacking).take(super::fields::PAGE)
        {
            ui.separator();
            let name = title(world, *attachment);
            ui.horizontal(|ui| {
                if ui.button(format!("Restore {name}")).clicked() {
                    requests.push(Request::Revert(*attachment, Vec::new()));
                }
                ui.colored_label(ui.visuals().hyperlink_color, "removed")
                    .on_hover_text("The prefab has it.");
            });
        }
    }

    /// Has what lies at `route` follow the prefab again, in each selected entity that has one.
    pub(super) fn revert(&mut self, world: &mut World, attachment: Attachment, route: &[usize]) {
        let outcome = self.session.revert(world, &self.selection, attachment, route);
        self.conclude(outcome);
    }

    pub(super) fn place(&mut self, world: &mut World, file: &Path) {
        let outcome = self.session.place(world, file);
        self.conclude(outcome);
    }

    pub(super) fn make_prefab(&mut self, world: &mut World, path: &Path) -> Result<(), SceneError> {
        let made = self.session.make_prefab(world, &self.selected_tops(world), path)?;
        self.conclude(Ok(made));
        Ok(())
    }
}
