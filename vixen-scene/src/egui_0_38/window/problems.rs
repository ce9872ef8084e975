//! The list of problems, and going to one.

use std::path::PathBuf;

use egui::{Button, Panel, RichText, ScrollArea, Ui};
use vixen_ecs::__dynamic::{Attachment, path, reflected};
use vixen_ecs::{Entity, World};

use super::file_name;
use super::page::Open;
use crate::contents::Name;
use crate::editor::Problem;
use crate::egui_0_38::component::shown_of;
use crate::egui_0_38::{Sought, label};
use crate::{Diagnostic, Severity, id_of};

/// A larger level is checked when it is opened or saved, or on request, and not after each edit.
const MOST_ENTITIES_TO_FOLLOW: usize = 5_000;
const HEIGHT: f32 = 110.0;

#[derive(Default)]
pub(super) struct Problems {
    all: Vec<Problem>,
    /// How many changes the world had seen when it was checked. `None` asks for a check.
    checked_at: Option<u64>,
}

impl Problems {
    pub(super) fn ask(&mut self) {
        self.checked_at = None;
    }
}

/// A prefab to open, and the problem to go to there.
pub(super) type Elsewhere = (PathBuf, Option<Diagnostic>);

impl Open {
    /// Returns whether the list is out of date even so.
    fn check_if_due(&mut self) -> bool {
        let history = &self.inspector.session.history;
        let is_stale = self.problems.checked_at != Some(history.changes);
        let follows = self.world.len() <= MOST_ENTITIES_TO_FOLLOW;
        if self.problems.checked_at.is_none() || is_stale && follows && history.gesture.is_none() {
            self.problems = Problems {
                all: self.level().problems(&self.world),
                checked_at: Some(history.changes),
            };
            return false;
        }
        is_stale && !follows
    }

    pub(super) fn show_problems(&mut self, ui: &mut Ui) -> Option<Elsewhere> {
        let is_stale = self.check_if_due();
        let mut chosen = None;
        Panel::bottom("vixen problems").resizable(false).show(ui, |ui| {
            let (first, rest) = self.status.split_once('\n').unwrap_or((&self.status, ""));
            ui.horizontal(|ui| {
                match self.problems.all.len() {
                    0 if self.is_stuck => {
                        ui.colored_label(ui.visuals().error_fg_color, "Out of date")
                    }
                    0 => ui.weak("No problems"),
                    1 => ui.strong("1 problem"),
                    count => ui.strong(format!("{count} problems")),
                };
                if is_stale && ui.button("Check again").clicked() {
                    self.problems.ask();
                }
                if !first.is_empty() {
                    ui.separator();
                    ui.add(egui::Label::new(first).truncate());
                }
            });
            let area = |name| {
                ScrollArea::vertical().id_salt(name).max_height(HEIGHT).auto_shrink([false, true])
            };
            if !rest.is_empty() {
                area("status").show(ui, |ui| ui.monospace(rest));
            }
            let all = &self.problems.all;
            let height = ui.spacing().interact_size.y;
            if !all.is_empty() {
                area("problems").min_scrolled_height(HEIGHT).show_rows(
                    ui,
                    height,
                    all.len(),
                    |ui, visible| {
                        for problem in &all[visible] {
                            chosen = row(ui, &self.world, problem)
                                .then(|| problem.clone())
                                .or(chosen.take());
                        }
                    },
                );
            }
        });
        let problem = chosen?;
        if problem.is_in_prefab {
            return Some((problem.diagnostic.file()?.to_owned(), Some(problem.diagnostic)));
        }
        self.go_to(&problem);
        None
    }

    /// Goes to the problem that a level which has this prefab has shown.
    pub(super) fn go_to_same(&mut self, other: &Diagnostic) {
        self.check_if_due();
        let is_same = |problem: &&Problem| {
            let own = &problem.diagnostic;
            (own.line(), own.column(), own.path()) == (other.line(), other.column(), other.path())
        };
        if let Some(problem) = self.problems.all.iter().find(is_same).cloned() {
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
    let entity = world.contains(*entity).then(|| label(world, *entity));
    let entity = entity.or(diagnostic.entity().map(str::to_owned));
    let place = [file, entity, diagnostic.path().map(str::to_owned)].into_iter().flatten();
    let text = Vec::from_iter(place.chain([diagnostic.message().to_owned()])).join(": ");
    let visuals = ui.visuals();
    let is_error = diagnostic.severity() == Severity::Error;
    let text = RichText::new(text).color(if is_error {
        visuals.error_fg_color
    } else {
        visuals.warn_fg_color
    });
    ui.add(Button::selectable(false, text).truncate()).clicked()
}
