//! The banner that says how the editor stands to the disk, and the conflicts that wait there.

use egui::{Align, Button, Color32, Frame, Label, Layout, Panel, RichText, ScrollArea, Ui, vec2};

use super::file_name;
use super::page::Open;
use super::problems::{counted, short_list};
use crate::editor::{Choice, Conflict, Conflicts, Standing};
use crate::egui_0_38::menus::named;
use crate::egui_0_38::notice::error_colour;

const CONFLICTS_HEIGHT: f32 = 180.0;

fn banner<T>(
    ui: &mut Ui,
    name: &'static str,
    colour: Color32,
    contents: impl FnOnce(&mut Ui) -> T,
) -> T {
    let fill = ui.visuals().panel_fill.lerp_to_gamma(colour, 0.18);
    let frame = Frame::side_top_panel(ui.style()).inner_margin(8).fill(fill);
    Panel::top(name).frame(frame).show(ui, contents).inner
}

impl Open {
    pub(super) fn show_standing(&mut self, ui: &mut Ui) {
        let warning = ui.visuals().warn_fg_color;
        let error = error_colour(ui);
        if self.level().is_missing() {
            let name = file_name(self.level().path());
            let text = format!("{name} has been deleted or moved. Save writes it again.");
            banner(ui, "vixen missing", warning, |ui| ui.strong(text));
        }
        match self.level().standing() {
            Standing::InStep => {}
            Standing::Behind => {
                if banner(ui, "vixen behind", warning, show_behind) {
                    self.merge();
                }
            }
            Standing::Broken(why) => banner(ui, "vixen broken", error, |ui| {
                ui.strong("What has changed on disk cannot be merged until it is mended.");
                let list = short_list("why").min_scrolled_height(CONFLICTS_HEIGHT);
                list.show(ui, |ui| ui.monospace(why.to_string()));
            }),
            Standing::InConflict(conflicts) => {
                let decisions =
                    banner(ui, "vixen conflicts", warning, |ui| show_conflicts(ui, conflicts));
                if !decisions.is_empty() {
                    let notes = self.inspector.session.decide(&mut self.world, decisions);
                    self.note_merge(notes);
                }
            }
        }
    }
}

/// Returns whether the merge is to be made again.
fn show_behind(ui: &mut Ui) -> bool {
    let row = ui.horizontal(|ui| {
        ui.strong("The files have changes whose merge has been undone.");
        ui.button("Merge again").clicked()
    });
    row.inner
}

/// Returns what is decided in this frame.
fn show_conflicts(ui: &mut Ui, conflicts: &Conflicts) -> Vec<(Conflict, Choice)> {
    let mut decisions = Vec::new();
    ui.horizontal(|ui| {
        let count = counted(conflicts.open_count(), "conflict");
        ui.strong(format!("{count} with what has changed on disk."));
        ui.label("Nothing is merged or saved until you have chosen.");
        for (text, choice) in [("All mine", Choice::Mine), ("All theirs", Choice::Theirs)] {
            if ui.button(text).clicked() {
                decisions.extend(conflicts.all.iter().map(|conflict| (conflict.clone(), choice)));
            }
        }
    });
    let list = ScrollArea::vertical().max_height(CONFLICTS_HEIGHT).auto_shrink([false, true]);
    let list = list.min_scrolled_height(CONFLICTS_HEIGHT);
    list.show_rows(ui, ui.spacing().interact_size.y, conflicts.all.len(), |ui, visible| {
        for conflict in &conflicts.all[visible] {
            let row = ui.horizontal(|ui| conflict_row(ui, conflict, conflicts.decision(conflict)));
            decisions.extend(row.inner.map(|choice| (conflict.clone(), choice)));
        }
    });
    decisions
}

fn conflict_row(ui: &mut Ui, conflict: &Conflict, decision: Option<Choice>) -> Option<Choice> {
    let Conflict { entity, path, mine, theirs, .. } = conflict;
    let subject = format!("{entity} {path}").trim().to_owned();
    let third =
        vec2(ui.available_width() / 3.0 - ui.spacing().item_spacing.x, ui.available_height());
    let cell = |ui: &mut Ui, contents: &mut dyn FnMut(&mut Ui)| {
        ui.allocate_ui_with_layout(third, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(third.x);
            contents(ui);
        });
    };
    cell(ui, &mut |ui| _ = ui.add(Label::new(RichText::new(&subject).strong()).truncate()));
    let mut chosen = None;
    for (side, value, choice) in [("Mine", mine, Choice::Mine), ("Theirs", theirs, Choice::Theirs)]
    {
        cell(ui, &mut |ui| {
            let button = ui.add(Button::new(side).selected(decision == Some(choice)));
            if named(button, || format!("{side} for {subject}")).clicked() {
                chosen = Some(choice);
            }
            ui.add(Label::new(RichText::new(value).monospace().strong()).truncate());
        });
    }
    chosen
}
