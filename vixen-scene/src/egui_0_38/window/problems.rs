//! The list of problems, and going to one.

use std::path::PathBuf;

use egui::{Button, Label, Panel, RichText, ScrollArea, Ui};
use vixen_ecs::__dynamic::{Attachment, path, reflected};
use vixen_ecs::{Entity, World};

use super::file_name;
use super::page::Open;
use crate::contents::Name;
use crate::editor::Problem;
use crate::egui_0_38::component::shown_of;
use crate::egui_0_38::notice::{colour_of, error_colour};
use crate::egui_0_38::{Sought, label};
use crate::{Diagnostic, Severity, id_of};

const HEIGHT: f32 = 110.0;

/// A list of at most a few lines.
pub(super) fn short_list(name: &str) -> ScrollArea {
    ScrollArea::vertical().id_salt(name).max_height(HEIGHT).auto_shrink([false, true])
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {noun}s") }
}

impl Open {
    /// Returns a problem that was clicked and lies in a prefab, with the file of that.
    pub(super) fn show_problems(&mut self, ui: &mut Ui) -> Option<(PathBuf, Diagnostic)> {
        let panel = Panel::bottom("vixen problems").resizable(false);
        let problem = panel.show(ui, |ui| self.problems_and_status(ui)).inner?;
        if problem.is_in_prefab {
            return Some((problem.diagnostic.file()?.to_owned(), problem.diagnostic));
        }
        self.go_to(&problem);
        None
    }

    fn problems_and_status(&self, ui: &mut Ui) -> Option<Problem> {
        let status = &self.status.text;
        let (summary, details) = status.split_once('\n').unwrap_or((status, ""));
        ui.horizontal(|ui| {
            self.counts(ui);
            if !summary.is_empty() {
                ui.separator();
                let mut text = RichText::new(summary);
                if self.status.is_failure {
                    text = text.color(error_colour(ui));
                }
                ui.add(Label::new(text).truncate());
            }
        });
        if !details.is_empty() {
            short_list("status").min_scrolled_height(HEIGHT).show(ui, |ui| ui.monospace(details));
        }
        let all = self.checks.problems();
        let mut chosen = None;
        if !all.is_empty() {
            let list = short_list("problems").min_scrolled_height(HEIGHT);
            list.show_rows(ui, ui.spacing().interact_size.y, all.len(), |ui, visible| {
                for problem in &all[visible] {
                    if row(ui, &self.world, problem) {
                        chosen = Some(problem.clone());
                    }
                }
            });
        }
        chosen
    }

    fn counts(&self, ui: &mut Ui) {
        let all = self.checks.problems();
        if all.is_empty() {
            ui.weak(if self.checks.is_pending() { "Checking" } else { "No problems" });
        }
        for (severity, noun) in [(Severity::Error, "error"), (Severity::Warning, "warning")] {
            let count = all.iter().filter(|one| one.diagnostic.severity() == severity).count();
            if count > 0 {
                ui.colored_label(colour_of(ui, severity), counted(count, noun));
            }
        }
    }

    /// Goes to the problem that a level which has this prefab has shown.
    pub(super) fn go_to_same(&mut self, other: &Diagnostic) {
        self.check_now();
        let is_same = |problem: &&Problem| {
            let own = &problem.diagnostic;
            (own.line(), own.column(), own.path()) == (other.line(), other.column(), other.path())
        };
        if let Some(problem) = self.checks.problems().iter().find(is_same).cloned() {
            self.go_to(&problem);
        }
    }

    fn go_to(&mut self, Problem { diagnostic, entity, .. }: &Problem) {
        self.inspector.search.clear();
        self.inspector.select(*entity);
        let field = diagnostic.path().and_then(|path| field_at(&self.world, *entity, path));
        self.inspector.sought =
            field.map(|(value, route)| Sought::Field { value, route, is_revealed: false });
    }
}

fn field_at(world: &World, entity: Entity, path: &str) -> Option<(Attachment, Vec<usize>)> {
    let (name, fields) = Name::split(path).ok()?;
    let value = shown_of(world, entity).into_iter().find(|&held| match &name {
        Name::Edge(ty, id) => {
            held.ty == *ty && held.target().and_then(|target| id_of(world, target)) == Some(id)
        }
        Name::Key(wanted) => held == *wanted,
        other => other.ty() == Some(held.ty),
    })?;
    Some((value, path::resolve(reflected(world, entity, value)?, fields).ok()?))
}

/// Returns whether it was clicked.
fn row(ui: &mut Ui, world: &World, Problem { diagnostic, entity, is_in_prefab }: &Problem) -> bool {
    let file = diagnostic.file().filter(|_| *is_in_prefab).map(file_name);
    let entity = if world.contains(*entity) {
        Some(label(world, *entity))
    } else {
        diagnostic.entity().map(str::to_owned)
    };
    let place = [file, entity, diagnostic.path().map(str::to_owned)].into_iter().flatten();
    let text = Vec::from_iter(place.chain([diagnostic.message().to_owned()])).join(": ");
    let text = RichText::new(text).color(colour_of(ui, diagnostic.severity()));
    ui.add(Button::selectable(false, text).truncate()).clicked()
}
