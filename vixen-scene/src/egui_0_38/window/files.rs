//! What the editor does to files: saving, creating and moving them.

use std::fs;
use std::path::{Path, PathBuf};

use super::browser::folder_of;
use super::dialogs::{Dialog, Leave};
use super::naming::{Naming, Purpose};
use super::page::Page;
use super::problems::counted;
use super::{LevelEditor, LevelView};
use crate::editor::{Consent, Move, NewIds, Saved, Unsaved};
use crate::file::moving::located;
use crate::{Project, SceneError, SceneFile};

/// A name that is typed may lead into a new folder.
fn make_folder_of(file: &Path) -> Result<(), SceneError> {
    let made = fs::create_dir_all(Path::new(".").join(file.parent().unwrap_or(file)));
    made.map_err(|error| SceneError::of_io("write", &error).in_file(Some(file)))
}

impl<V: LevelView> LevelEditor<V> {
    fn project(&self) -> Result<Project, SceneError> {
        self.workspace.project(self.pages.iter().map(Page::path))
    }

    /// Saves the shown level, unless that needs a question. Returns whether it has.
    pub(super) fn save(&mut self) -> bool {
        self.save_at(self.path().to_owned(), Consent::default())
    }

    pub(super) fn save_at(&mut self, path: PathBuf, consent: Consent) -> bool {
        let Some(open) = self.pages[self.shown].opened_mut() else { return true };
        let outcome = make_folder_of(&path).map_err(Unsaved::Failed);
        match outcome.and_then(|()| open.inspector.session.save(&mut open.world, &path, consent)) {
            Ok(Saved { warnings, users, renames }) => {
                let mut summary = format!("Saved {}", self.workspace.name_of(&path));
                if !users.is_empty() {
                    let names =
                        Vec::from_iter(users.iter().map(|user| self.workspace.name_of(user)));
                    summary += &format!(", and mended its users: {}", names.join(", "));
                }
                open.status.report(summary, &warnings);
                open.checks.ask_again();
                self.browser.refresh();
                self.note_renames(&path, &renames);
                return true;
            }
            Err(Unsaved::InConflict) => {
                open.status.fail("Nothing was saved: decide the conflicts first")
            }
            Err(Unsaved::Failed(error)) => {
                open.status.fail(format_args!("Nothing was saved\n{error}"))
            }
            Err(Unsaved::WouldReplace) => self.dialog = Some(Dialog::Replace(path)),
            Err(Unsaved::WouldBreak(breakage)) => {
                self.dialog = Some(Dialog::Break { path, consent, breakage });
            }
        }
        false
    }

    /// Tells the other pages of the ids that the shown one has been saved with.
    fn note_renames(&mut self, prefab: &Path, renames: &NewIds) {
        for (tab, page) in self.pages.iter_mut().enumerate() {
            if let Some(open) = page.opened_mut().filter(|_| tab != self.shown) {
                open.inspector.session.level_mut().note_renames(prefab, renames);
            }
        }
    }

    fn create(&mut self, path: &Path) -> Result<(), SceneError> {
        let file = SceneFile::new_with(path, self.workspace.options)?;
        make_folder_of(path)?;
        self.browser.refresh();
        file.write(path)
    }

    /// For the file of the shown page.
    pub(super) fn create_missing(&mut self, path: &Path) {
        self.pages[self.shown].polls.hurry();
        if let Err(error) = self.create(path) {
            self.dialog = Some(Dialog::Failure(error));
        }
    }

    /// It starts in the folder that is selected in the browser, or else in the level's.
    pub(super) fn ask_for_name(&mut self, purpose: Purpose) {
        let level = self.workspace.name_of(self.path());
        let name = match &purpose {
            Purpose::Move(from) => self.workspace.name_of(from),
            Purpose::SaveAs => level,
            _ => folder_of(self.browser.selected.as_ref().unwrap_or(&level)).to_owned(),
        };
        self.dialog = Some(Dialog::Name(Naming::new(purpose, name)));
    }

    pub(super) fn take_name(&mut self, purpose: &Purpose, path: PathBuf) -> Result<(), SceneError> {
        match purpose {
            Purpose::New => {
                self.create(&path)?;
                self.open(path);
            }
            Purpose::SaveAs if self.tab_of(&path).is_some_and(|tab| tab != self.shown) => {
                return Err(SceneError::new("that file is open in another tab; close it first"));
            }
            Purpose::SaveAs => _ = self.save_at(path, Consent::default()),
            Purpose::MakePrefab => {
                let Some(open) = self.opened_mut() else { return Ok(()) };
                make_folder_of(&path)?;
                open.inspector.make_prefab(&mut open.world, &path)?;
                self.browser.refresh();
            }
            Purpose::Move(from) => self.move_file(from, &path)?,
        }
        Ok(())
    }

    pub(super) fn list_users(&mut self, path: PathBuf) {
        self.dialog = Some(match self.project().and_then(|project| project.users(&path)) {
            Ok(users) => Dialog::Users(path, users),
            Err(error) => Dialog::Failure(error),
        });
    }

    /// A move mends the files on disk, so all that is open must be saved first.
    pub(super) fn ask_to_move(&mut self, path: PathBuf) {
        let leave = Leave::Move(path.clone());
        if self.would_lose(&leave) {
            self.dialog = Some(Dialog::Unsaved(leave));
        } else {
            self.ask_for_name(Purpose::Move(path));
        }
    }

    fn move_file(&mut self, from: &Path, to: &Path) -> Result<(), SceneError> {
        let from = &located(from).unwrap_or_else(|| from.to_owned());
        let to =
            &from.file_name().filter(|_| to.is_dir()).map_or(to.to_owned(), |name| to.join(name));
        let changed = self.project()?.move_file(from, to)?;
        let made = Move { from: from.clone(), to: to.clone() };
        for page in &mut self.pages {
            page.origin = page.origin.take().map(|old| made.place_of(&old).unwrap_or(old));
            match &mut page.content {
                Ok(open) => {
                    open.inspector.session.follow_move(&made);
                    open.merge();
                }
                Err(broken) => {
                    broken.path = made.place_of(&broken.path).unwrap_or(broken.path.clone());
                }
            }
        }
        let name = self.workspace.name_of(to);
        if let Some(open) = self.opened_mut() {
            let files = counted(changed.files().len(), "file");
            open.status
                .report(format_args!("Moved it to {name}, and wrote {files}"), changed.warnings());
        }
        self.browser.selected = None;
        self.browser.refresh();
        Ok(())
    }
}
