//! What the editor asks before it goes on: which file, and whether work may be lost.

use std::fs;
use std::path::{Path, PathBuf};

use egui::{Context, Id, Modal, Ui, ViewportCommand};

use super::chooser::{Choice, Chooser, ChooserPurpose};
use super::page::Page;
use super::{LevelEditor, LevelView, file_name};
use crate::{SceneError, SceneFile};

/// A way to part with what is open.
#[derive(Clone)]
pub(super) enum Leave {
    Close,
    Reload,
    /// From a prefab to the level behind it.
    Back,
    Open(PathBuf),
    New(PathBuf),
}

pub(super) enum Dialog {
    Choose(Chooser),
    Unsaved(Leave),
    /// Saving here would lose what the file has.
    Replace(PathBuf),
}

/// The question and its answers, after which comes Cancel. Returns the index of the chosen one.
fn ask(ui: &mut Ui, question: &str, answers: &[&str]) -> Option<usize> {
    ui.label(question);
    ui.add_space(8.0);
    let buttons = |ui: &mut Ui| {
        Vec::from_iter(answers.iter().chain(&["Cancel"]).map(|&answer| ui.button(answer).clicked()))
    };
    ui.horizontal(buttons).inner.iter().position(|&is_clicked| is_clicked)
}

/// A name that is typed may lead into a new folder.
fn make_folder_of(file: &Path) -> Result<(), SceneError> {
    let made = fs::create_dir_all(Path::new(".").join(file.parent().unwrap_or(file)));
    made.map_err(|error| SceneError::of_io("write", &error).in_file(Some(file)))
}

impl<V: LevelView> LevelEditor<V> {
    /// The pages that leaving closes, the shown one first.
    fn pages_left(&mut self, leave: &Leave) -> impl Iterator<Item = &mut Page> {
        let count = if matches!(leave, Leave::Reload | Leave::Back) { 1 } else { usize::MAX };
        [&mut self.page].into_iter().chain(self.behind.iter_mut().rev()).take(count)
    }

    pub(super) fn would_lose(&mut self, leave: &Leave) -> bool {
        self.pages_left(leave).any(|page| page.is_modified())
    }

    pub(super) fn ask_to_leave(&mut self, context: &Context, leave: Leave) {
        if self.would_lose(&leave) {
            self.dialog = Some(Dialog::Unsaved(leave));
        } else {
            self.leave(context, leave);
        }
    }

    pub(super) fn leave(&mut self, context: &Context, leave: Leave) {
        self.stop();
        match leave {
            Leave::Close => {
                self.may_close = true;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
            Leave::Reload => {
                self.page = self.page_for(self.path().to_owned());
                if let Page::Open(open) = &mut self.page {
                    open.inspector.session.level_mut().is_prefab = !self.behind.is_empty();
                }
            }
            Leave::Back => {
                let Some(mut page) = self.behind.pop() else { return };
                if let Page::Open(open) = &mut page {
                    open.merge();
                }
                page.take_clipboard_of(&self.page);
                self.page = page;
            }
            Leave::Open(path) => (self.page, self.behind) = (self.page_for(path), Vec::new()),
            Leave::New(path) => match self.create(&path) {
                Ok(()) => self.leave(context, Leave::Open(path)),
                Err(error) => self.choose_again(ChooserPurpose::New, &path, &error),
            },
        }
    }

    fn create(&self, path: &Path) -> Result<(), SceneError> {
        make_folder_of(path)?;
        SceneFile::new_with(path, self.options)?.write(path)
    }

    pub(super) fn choose(&mut self, purpose: ChooserPurpose) {
        let is_prefab = matches!(purpose, ChooserPurpose::Place | ChooserPurpose::Make);
        let folder = self.prefab_folder.as_deref().filter(|_| is_prefab).or(self.path().parent());
        self.dialog = Some(Dialog::Choose(Chooser::new(purpose, folder.unwrap_or(".".as_ref()))));
    }

    fn choose_again(&mut self, purpose: ChooserPurpose, refused: &Path, why: &SceneError) {
        let folder =
            refused.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(".".as_ref());
        let mut chooser = Chooser::new(purpose, folder);
        chooser.refusal = why.to_string();
        self.dialog = Some(Dialog::Choose(chooser));
    }

    /// Saves the shown level, unless that needs a question. Returns whether it has.
    pub(super) fn save(&mut self) -> bool {
        let Page::Open(open) = &mut self.page else { return true };
        open.merge();
        let path = open.level().path().to_owned();
        if open.level().has_changed_on_disk() {
            self.dialog = Some(Dialog::Replace(path));
            return false;
        }
        self.save_at(&path)
    }

    fn save_at(&mut self, path: &Path) -> bool {
        let Page::Open(open) = &mut self.page else { return true };
        let outcome = make_folder_of(path).and_then(|()| open.save(path));
        outcome.map_err(|error| open.status = format!("Nothing was saved\n{error}")).is_ok()
    }

    /// Stops at the first level that cannot be saved, and shows that.
    fn save_and_leave(&mut self, context: &Context, leave: Leave) {
        while self.would_lose(&leave) {
            if !self.page.is_modified() {
                self.leave(context, Leave::Back);
            } else if !self.save() {
                return;
            }
        }
        self.leave(context, leave);
    }

    fn take_file(
        &mut self,
        context: &Context,
        purpose: ChooserPurpose,
        path: PathBuf,
    ) -> Result<(), SceneError> {
        if matches!(purpose, ChooserPurpose::Place | ChooserPurpose::Make) {
            self.prefab_folder = path.parent().map(Path::to_owned);
        }
        match (purpose, &mut self.page) {
            (ChooserPurpose::New, _) => {
                SceneFile::new_with(&path, self.options)?;
                self.ask_to_leave(context, Leave::New(path));
            }
            (ChooserPurpose::Open, _) => {
                path.metadata()
                    .map_err(|error| SceneError::of_io("read", &error).in_file(Some(&path)))?;
                self.ask_to_leave(context, Leave::Open(path));
            }
            (ChooserPurpose::SaveAs, _) if path.exists() => {
                self.dialog = Some(Dialog::Replace(path))
            }
            (ChooserPurpose::SaveAs, _) => _ = self.save_at(&path),
            (ChooserPurpose::Place, Page::Open(open)) => {
                open.inspector.place(&mut open.world, &path)?
            }
            (ChooserPurpose::Make, Page::Open(open)) => {
                make_folder_of(&path)?;
                open.inspector.make_prefab(&mut open.world, &path)?;
            }
            (_, Page::Broken { .. }) => {}
        }
        Ok(())
    }

    pub(super) fn show_dialog(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let modal = Modal::new(Id::unique("vixen dialog")).show(context, |ui| match &mut dialog {
            Dialog::Choose(chooser) => self.show_chooser(ui, chooser),
            Dialog::Unsaved(leave) => self.show_unsaved(ui, leave),
            Dialog::Replace(path) => {
                let question = format!("Saving would replace what {} has now.", file_name(path));
                let answer = ask(ui, &question, &["Replace it"]);
                if answer == Some(0) {
                    self.save_at(path);
                }
                answer.is_some()
            }
        });
        if !modal.inner && !modal.should_close() {
            self.dialog = Some(dialog);
        }
    }

    /// Returns whether it is done with.
    fn show_chooser(&mut self, ui: &mut Ui, chooser: &mut Chooser) -> bool {
        let Some(choice) = chooser.show(ui) else { return false };
        let Choice::File(path) = choice else { return true };
        let outcome = self.take_file(ui.ctx(), chooser.purpose, path);
        outcome.map_err(|error| chooser.refusal = error.to_string()).is_ok()
    }

    fn show_unsaved(&mut self, ui: &mut Ui, leave: &Leave) -> bool {
        let verb = match leave {
            Leave::Close => "close",
            Leave::Reload => "reload",
            Leave::Back => "go back",
            Leave::Open(_) | Leave::New(_) => "go on",
        };
        let modified = self.pages_left(leave).filter(|page| page.is_modified());
        let names = Vec::from_iter(modified.map(|page| file_name(page.path()))).join(" and ");
        let answers = ["Save", "Discard"].map(|answer| format!("{answer} and {verb}"));
        let answer =
            ask(ui, &format!("There are unsaved changes in {names}."), &[&answers[0], &answers[1]]);
        match answer {
            Some(0) => self.save_and_leave(ui.ctx(), leave.clone()),
            Some(1) => self.leave(ui.ctx(), leave.clone()),
            _ => {}
        }
        answer.is_some()
    }
}
