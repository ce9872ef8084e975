//! Moving files, and mending what names them.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use super::change::{PendingChange, real};
use super::scenes::{Ignored, walk};
use super::{Project, ProjectChange, recover};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::Splices;
use crate::file::SceneFile;
use crate::file::moving::relative;
use crate::file::named_files::{NamedFile, can_name_files};
use crate::read::from_here;
use crate::syntax::literal::{push_text, spelt};

/// By where each file really is, where it will be.
type Moves = HashMap<PathBuf, PathBuf>;

impl Project {
    /// Moves a file or a folder to `to`, or into that if it is a folder. It mends each `prefab` and
    /// each field with the hint `file` that names what is moved, and the paths in what is moved.
    ///
    /// # Errors
    /// If either path lies outside the project, a file is in the way, a file that must be mended is
    /// broken, or a field cannot name the new place.
    pub fn move_file(
        &self,
        from: impl AsRef<Path>,
        to: impl AsRef<Path>,
    ) -> Result<ProjectChange, SceneError> {
        let from = from.as_ref();
        let to = to.as_ref();
        recover(from)?;
        let is_a_folder =
            to.is_dir() || from.is_file() && to.to_string_lossy().ends_with(['/', '\\']);
        let to =
            &from.file_name().filter(|_| is_a_folder).map_or(to.to_owned(), |name| to.join(name));
        let folders =
            if from.is_dir() { walk(&real(from), Ignored::Included)? } else { Vec::new() };
        let changed = self.change(&[from, to], |change| change.move_all(self.moves(from, to)?))?;
        for folder in folders.iter().rev() {
            // This takes only a folder that is empty.
            _ = fs::remove_dir(folder);
        }
        Ok(changed)
    }

    fn moves(&self, from: &Path, to: &Path) -> Result<Moves, SceneError> {
        let refuse = |path: &Path, why: &str| Err(SceneError::new(why).in_file(Some(path)));
        if !from.exists() {
            return refuse(from, "there is no such file");
        }
        self.expect_inside(from)?;
        self.expect_inside(to)?;
        let [source, target] = [from, to].map(real);
        if from.is_symlink() || source != target && target.starts_with(&source) {
            return refuse(from, "a link cannot be moved, nor a folder into itself");
        }
        let mut moves = Moves::new();
        for file in walk(&source, Ignored::Included)? {
            let within = file.strip_prefix(&source).expect("it was found there");
            let place = if file == source { target.clone() } else { target.join(within) };
            if file.is_symlink() {
                return refuse(
                    &from_here(&file),
                    "a link cannot be moved; take it out of the folder first",
                );
            } else if file.is_dir() {
                continue;
            } else if place.symlink_metadata().is_ok() {
                return refuse(
                    &from_here(&place),
                    "the file exists, and would be lost; choose another name",
                );
            }
            moves.insert(file, place);
        }
        Ok(moves)
    }

    /// The new text of each field of `file` that names something which moves.
    fn respell(&self, file: &SceneFile, moves: &Moves) -> Result<Splices, SceneError> {
        let mut splices = Splices::default();
        for named in file.named_files()? {
            let Some(target) = self.place_of(&named).and_then(|place| moves.get(&place)) else {
                continue;
            };
            let path = relative(&self.root, target).unwrap_or_default();
            let text = named
                .text_for(&path)
                .map_err(|pattern| cannot_name(file, &named, &path, pattern))?;
            splices.splice(named.span.clone(), spelt(push_text, text));
        }
        Ok(splices)
    }
}

fn cannot_name(file: &SceneFile, named: &NamedFile, path: &str, pattern: &str) -> SceneError {
    let error = Diagnostic::error(format_args!(
        "this field names only files at {pattern:?}, so it cannot follow to {path:?}; choose a place that fits, or change the field first"
    ));
    file.source().fail((named.span.clone(), error.within(named.entity.clone(), &named.field)))
}

impl PendingChange<'_> {
    fn move_all(&mut self, moves: Moves) -> Result<(), SceneError> {
        let project = self.project;
        let index = self.index()?;
        for scene in project.counting(index.scenes.iter()).filter(|_| can_name_files()) {
            self.edit(&from_here(scene), |file| {
                let names_any = |file: &SceneFile| {
                    project.respell(file, &moves).map(|splices| splices.added > 0)
                };
                // A broken file that has no word of those paths names none of them.
                let may_name_any = || {
                    moves
                        .keys()
                        .filter_map(|from| from.file_stem()?.to_str())
                        .any(|stem| file.text.contains(stem))
                };
                if names_any(file)
                    .or_else(|error| if may_name_any() { Err(error) } else { Ok(false) })?
                {
                    let current = file.migrated()?.unwrap_or_else(|| file.clone());
                    *file = current.with_splices(project.respell(&current, &moves)?)?;
                }
                Ok(())
            })?;
        }

        let moved_scenes =
            Vec::from_iter(index.scenes.iter().filter(|&scene| moves.contains_key(scene)));
        let users =
            moves.keys().flat_map(|from| index.uses_of(from)).map(|found| found.file().to_owned());
        let concerned = BTreeSet::from_iter(users.chain(moved_scenes.iter().copied().cloned()));
        // Until the paths are mended, each file still loads from where it is.
        self.upgrade_users()?;
        for scene in project.counting(concerned.iter()) {
            self.edit(&from_here(scene), |file| {
                if let Some(broken) = file.rows()?.broken.first() {
                    return Err(broken.error.clone());
                }
                let place = moves.get(scene).unwrap_or(scene);
                *file = file.with_text(file.text_at(place, &|prefab| moves.get(prefab).cloned())?);
                Ok(())
            })?;
        }
        self.risky.extend(moved_scenes.into_iter().cloned());

        let mut moves = Vec::from_iter(moves);
        moves.sort();
        for (from, to) in moves {
            let shown = from_here(&from);
            let bytes = self.bytes(&shown)?;
            self.swap(&from_here(&to), None, Some(bytes.clone()));
            self.swap(&shown, Some(bytes), None);
            self.note_move(from, to);
        }
        Ok(())
    }
}
