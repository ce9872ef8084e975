//! What the editor asks before it goes on.

use std::ops::Range;
use std::path::{Path, PathBuf};

use egui::{Context, Frame, Id, Modal, RichText, Ui, ViewportCommand};
use vixen_ecs::Entity;

use super::naming::{Answer, Naming, Purpose};
use super::page::{Open, Page};
use super::problems::{counted, short_list};
use super::{LevelEditor, LevelView, file_name};
use crate::editor::{Breakage, Consent, KeptWork, Standing};
use crate::egui_0_38::notice::{error_colour, names};
use crate::{Diagnostic, FileUse, SceneError};

const WIDTH: f32 = 480.0;

/// A step before which unsaved work is asked about.
#[derive(Clone)]
pub(super) enum Leave {
    /// The whole window.
    Close,
    Tab(usize),
    Reload,
    /// From a prefab to this level.
    Back(PathBuf),
    /// This file is to move.
    Move(PathBuf),
}

pub(super) enum Dialog {
    Name(Naming),
    Unsaved(Leave),
    /// Saving here would lose what the file has.
    Replace(PathBuf),
    /// Saving here would break the files that use it.
    Break {
        path: PathBuf,
        consent: Consent,
        breakage: Breakage,
    },
    /// The newest edit would take these out of their prefabs.
    Unpack(Vec<(Entity, &'static str)>),
    Recover(KeptWork),
    Users(PathBuf, Vec<FileUse>),
    Failure(SceneError),
}

/// A row of buttons. Returns the text of the one that is clicked.
fn answer<'a>(ui: &mut Ui, answers: &[&'a str]) -> Option<&'a str> {
    ui.add_space(8.0);
    let mut chosen = None;
    ui.horizontal(|ui| {
        for &answer in answers {
            if ui.button(answer).clicked() {
                chosen = Some(answer);
            }
        }
    });
    chosen
}

pub(super) fn title(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).heading().strong());
    ui.add_space(4.0);
}

pub(super) fn show_error(ui: &mut Ui, error: &SceneError) {
    let text = RichText::new(error.to_string()).monospace().color(error_colour(ui));
    short_list("error").show(ui, |ui| ui.label(text));
}

fn age(work: &KeptWork) -> String {
    match work.time.elapsed().unwrap_or_default().as_secs() as usize / 60 {
        0 => "less than a minute".to_owned(),
        minutes @ ..120 => counted(minutes, "minute"),
        minutes @ ..2880 => counted(minutes / 60, "hour"),
        minutes => counted(minutes / 1440, "day"),
    }
}

impl<V: LevelView> LevelEditor<V> {
    fn tabs_left(&self, leave: &Leave) -> Range<usize> {
        match *leave {
            Leave::Close | Leave::Move(_) => 0..self.pages.len(),
            Leave::Tab(tab) => tab..tab + 1,
            Leave::Reload | Leave::Back(_) => self.shown..self.shown + 1,
        }
    }

    pub(super) fn would_lose(&self, leave: &Leave) -> bool {
        self.pages[self.tabs_left(leave)].iter().any(Page::has_unsaved_work)
    }

    pub(super) fn ask_to_leave(&mut self, context: &Context, leave: Leave) {
        if self.would_lose(&leave) {
            self.dialog = Some(Dialog::Unsaved(leave));
        } else {
            self.leave(context, leave);
        }
    }

    fn leave(&mut self, context: &Context, leave: Leave) {
        self.stop();
        match leave {
            Leave::Close => {
                self.pages.iter_mut().for_each(Page::drop_kept_work);
                self.may_close = true;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
            Leave::Tab(tab) => self.close_tab(tab),
            Leave::Reload => {
                let page = &mut self.pages[self.shown];
                page.drop_kept_work();
                page.replace(Open::read(page.path().to_owned(), &self.workspace, &mut self.view));
            }
            Leave::Back(level) => self.open(level),
            Leave::Move(path) => self.ask_for_name(Purpose::Move(path)),
        }
    }

    /// Stops at the first level that cannot be saved, and shows that. Prefabs were opened after
    /// their levels, and are saved before them.
    fn save_and_leave(&mut self, context: &Context, leave: Leave) {
        let shown = self.shown;
        for tab in self.tabs_left(&leave).rev() {
            if self.pages[tab].has_unsaved_work() {
                self.switch_to(tab);
                if !self.save() {
                    return;
                }
            }
        }
        self.switch_to(shown);
        self.leave(context, leave);
    }

    /// What nobody has asked for, and must be asked.
    fn question(&mut self, context: &Context) -> Option<Dialog> {
        if let Some(tab) = self.pages.iter().position(|page| page.offer.is_some()) {
            self.switch_to(tab);
            return self.pages[tab].offer.take().map(Dialog::Recover);
        }
        let detached = self.opened()?.checks.newly_detached();
        if detached.is_empty() {
            return None;
        }
        context.stop_dragging();
        Some(Dialog::Unpack(detached))
    }

    pub(super) fn show_dialog(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialog.take().or_else(|| self.question(context)) else {
            return;
        };
        let frame = Frame::popup(&context.global_style()).inner_margin(14);
        let modal = Modal::new(Id::unique("vixen dialog")).frame(frame).show(context, |ui| {
            ui.set_width(WIDTH);
            self.show_contents(ui, &mut dialog)
        });
        if modal.inner {
            context.request_repaint();
        } else if !modal.should_close() {
            self.dialog = Some(dialog);
        } else if let (Dialog::Unpack(_), Some(open)) = (dialog, self.opened_mut()) {
            open.refuse_unpacking();
        }
    }

    /// This and each of the following return whether the dialog is done with.
    fn show_contents(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> bool {
        match dialog {
            Dialog::Name(naming) => self.show_naming(ui, naming),
            Dialog::Unsaved(leave) => self.show_unsaved(ui, leave),
            Dialog::Replace(path) => self.show_replace(ui, path),
            Dialog::Break { path, consent, breakage } => {
                self.show_break(ui, path, *consent, breakage)
            }
            Dialog::Unpack(detached) => self.show_unpack(ui, detached),
            Dialog::Recover(work) => self.show_recover(ui, work),
            Dialog::Users(path, users) => self.show_users(ui, path, users),
            Dialog::Failure(error) => {
                show_error(ui, error);
                answer(ui, &["Close"]).is_some()
            }
        }
    }

    fn show_naming(&mut self, ui: &mut Ui, naming: &mut Naming) -> bool {
        match naming.show(ui, self.workspace.root()) {
            Some(Answer::Path(path)) => {
                naming.refusal = self.take_name(&naming.purpose, path).err();
                naming.refusal.is_none()
            }
            Some(Answer::Cancelled) => true,
            None => false,
        }
    }

    fn show_unsaved(&mut self, ui: &mut Ui, leave: &Leave) -> bool {
        let answers: &[_] = match leave {
            Leave::Close | Leave::Tab(_) => &["Save and close", "Discard and close", "Cancel"],
            Leave::Reload => &["Save and reload", "Discard and reload", "Cancel"],
            Leave::Back(_) => &["Save and go back", "Go back, and save later", "Cancel"],
            Leave::Move(_) => &["Save and go on", "Cancel"],
        };
        let unsaved =
            self.pages[self.tabs_left(leave)].iter().filter(|page| page.has_unsaved_work());
        let names = Vec::from_iter(unsaved.map(|page| file_name(page.path())));
        ui.label(format!("There are unsaved changes in {}.", names.join(" and ")));
        match answer(ui, answers) {
            None => return false,
            Some("Cancel") => {}
            Some(first) if first == answers[0] => self.save_and_leave(ui.ctx(), leave.clone()),
            Some(_) => self.leave(ui.ctx(), leave.clone()),
        }
        true
    }

    fn show_replace(&mut self, ui: &mut Ui, path: &Path) -> bool {
        ui.label(format!("Saving would replace what {} has now.", file_name(path)));
        let is_behind = |open: &Open| matches!(open.level().standing(), Standing::Behind);
        let can_merge = path == self.path() && self.opened().is_some_and(is_behind);
        let answers = ["Merge and save", "Replace it", "Cancel"];
        match answer(ui, if can_merge { &answers } else { &answers[1..] }) {
            None => return false,
            Some("Merge and save") => {
                if let Some(open) = self.opened_mut() {
                    open.merge();
                }
                self.save();
            }
            Some("Replace it") => {
                self.save_at(path.to_owned(), Consent { replaces: true, ..Consent::default() });
            }
            Some(_) => {}
        }
        true
    }

    fn show_break(
        &mut self,
        ui: &mut Ui,
        path: &Path,
        consent: Consent,
        breakage: &Breakage,
    ) -> bool {
        let names = Vec::from_iter(breakage.files.iter().map(|file| self.workspace.name_of(file)));
        title(ui, format!("Saving would break {}", counted(names.len(), "file")));
        short_list("files").show(ui, |ui| ui.strong(names.join(", ")));
        let line = |cause: &Diagnostic| {
            let file = cause.file().map(file_name).unwrap_or_default();
            format!("{file}:{}: {}", cause.line(), cause.message())
        };
        let causes = Vec::from_iter(breakage.causes.iter().map(line));
        short_list("causes").show(ui, |ui| ui.label(causes.join("\n")));
        let answer = answer(ui, &["Save anyway", "Cancel"]);
        if answer == Some("Save anyway") {
            self.save_at(path.to_owned(), Consent { breaks_users: true, ..consent });
        }
        answer.is_some()
    }

    fn show_unpack(&mut self, ui: &mut Ui, detached: &[(Entity, &'static str)]) -> bool {
        let Some(open) = self.opened_mut() else { return true };
        let entities = Vec::from_iter(detached.iter().map(|&(entity, _)| entity));
        title(ui, format!("Unpack {}?", names(&open.world, &entities)));
        ui.label(format!(
            "After this edit {}, which no override can say. It would keep its values, and leave the instance that it belongs to.",
            detached[0].1
        ));
        match answer(ui, &["Unpack it", "Cancel"]) {
            None => return false,
            Some("Cancel") => open.refuse_unpacking(),
            Some(_) => open.checks.accept(),
        }
        true
    }

    fn show_recover(&mut self, ui: &mut Ui, work: &KeptWork) -> bool {
        let path = self.path().to_owned();
        title(ui, format!("Recover the unsaved work on {}?", file_name(&path)));
        ui.label(format!(
            "An editor left it {} ago. What the file has gained since is merged with it.",
            age(work)
        ));
        let page = &mut self.pages[self.shown];
        match answer(ui, &["Recover", "Discard it", "Ask next time"]) {
            None => return false,
            Some("Recover") => match Open::recover(work, &path, &self.workspace, &mut self.view) {
                Ok(open) => page.replace(Ok(open)),
                Err(error) => self.dialog = Some(Dialog::Failure(error)),
            },
            Some("Discard it") => {
                work.discard();
                page.offer = KeptWork::of(&path).filter(|next| next.path() != work.path());
            }
            Some(_) => {}
        }
        true
    }

    fn show_users(&mut self, ui: &mut Ui, path: &Path, users: &[FileUse]) -> bool {
        title(ui, format!("What uses {}", self.workspace.name_of(path)));
        if users.is_empty() {
            ui.label("No file of the project names it.");
        }
        let by_file = Vec::from_iter(users.chunk_by(|a, b| a.file() == b.file()));
        let mut chosen = None;
        short_list("users").show_rows(
            ui,
            ui.spacing().interact_size.y,
            by_file.len(),
            |ui, visible| {
                for uses in &by_file[visible] {
                    let file = uses[0].file();
                    let text = format!(
                        "{}, {}",
                        self.workspace.name_of(file),
                        counted(uses.len(), "time")
                    );
                    if ui.link(text).clicked() {
                        chosen = Some(file.to_owned());
                    }
                }
            },
        );
        let is_closed = answer(ui, &["Close"]).is_some();
        let Some(file) = chosen else { return is_closed };
        self.open(file);
        true
    }
}
