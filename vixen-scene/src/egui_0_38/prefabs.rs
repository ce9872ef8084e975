//! What the details show of prefabs, and the buttons that place, make and revert.

use std::path::Path;

use egui::Ui;
use vixen_ecs::__dynamic::{self as ecs, Attachment};
use vixen_ecs::{Entity, World};

use super::details::Request;
use super::fields::row;
use super::notice::Notice;
use super::{Inspector, title};
use crate::SceneError;
use crate::editor::Inherited;

impl Inspector {
    /// For an entity that is about to be renamed.
    pub(super) fn part_notice(&self, world: &World, entity: Entity) -> Option<Notice> {
        let text = "Levels name this part by its id. The `rename` command would mend them too.";
        if self.session.is_in_prefab() && entity != self.session.home(world) {
            Some(Notice::warning(text))
        } else {
            None
        }
    }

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
            row(ui, caption, "", |ui, _| {
                if ui.button("Open prefab").clicked() {
                    requests.push(Request::OpenPrefab(prefab.file().to_owned()));
                }
                ui.add(egui::Label::new(&*prefab.path).truncate());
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

    pub(super) fn place(&mut self, world: &mut World, file: &Path) -> Result<(), SceneError> {
        let made = self.session.place(world, file)?;
        self.conclude(Ok(made));
        Ok(())
    }

    pub(super) fn make_prefab(&mut self, world: &mut World, path: &Path) -> Result<(), SceneError> {
        let made = self.session.make_prefab(world, &self.selected_tops(world), path)?;
        self.conclude(Ok(made));
        Ok(())
    }
}
