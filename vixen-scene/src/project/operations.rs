//! The changes to what a project's files say.

use std::path::{Path, PathBuf};

use super::change::{PendingChange, real};
use super::{Project, ProjectChange};
use crate::binary;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::file::{Fill, SceneFile};
use crate::read::from_here;

impl Project {
    /// Edits one file, as [`SceneFile::update`] does. If that gives a prefab a new revision, the
    /// files that use it are upgraded with it. `edit` returns its warnings.
    ///
    /// # Errors
    /// As `update`. Also if the file is a prefab, and the edit would break a file that uses it.
    pub fn edit(
        &self,
        path: impl AsRef<Path>,
        mut edit: impl FnMut(&mut SceneFile) -> Result<Vec<Diagnostic>, SceneError>,
    ) -> Result<ProjectChange, SceneError> {
        let path = path.as_ref();
        self.change(&[path], |change| {
            let mut is_risky = false;
            let warnings = change.edit(path, |file| {
                is_risky = file.may_be_a_prefab();
                edit(file)
            })?;
            change.warn(warnings);
            if is_risky && change.has_changed(path) {
                change.note_risk(path)?;
            }
            Ok(())
        })
    }

    /// Changes an id in the file at `path`, and in each file that names that entity as a part.
    ///
    /// # Errors
    /// As [`SceneFile::rename`], for any of those files. Also for a prefab outside the project.
    pub fn rename(
        &self,
        path: impl AsRef<Path>,
        old: &str,
        new: &str,
    ) -> Result<ProjectChange, SceneError> {
        let path = path.as_ref();
        self.change(&[path], |change| self.plan_rename(change, path, old, new))
    }

    pub(super) fn plan_rename(
        &self,
        change: &mut PendingChange<'_>,
        path: &Path,
        old: &str,
        new: &str,
    ) -> Result<(), SceneError> {
        let file = SceneFile::decode(&change.bytes(path)?, path, self.options)?;
        if file.may_be_a_prefab() {
            let is_the_top = file
                .rows()?
                .with_id(old)
                .is_some_and(|row| file.rows().is_ok_and(|rows| rows.heads[row].parent.is_none()));
            if !is_the_top {
                change.expect_known(path)?;
            }
            change.note_risk(path)?;
            let mut users = change.index()?.users_of([real(path).as_path()]);
            users.extend(self.others.iter().map(|other| real(other)));
            users.remove(&real(path));
            for user in self.counting(users.iter()) {
                let warnings =
                    change.edit(&from_here(user), |user| user.rename_in_prefab(path, old, new))?;
                change.warn(warnings);
            }
        }
        let warnings = change.edit(path, |file| file.rename(old, new))?;
        change.warn(warnings);
        Ok(())
    }

    /// Rewrites old files, text or binary, as the program now reads them, and with a prefab the
    /// files that use it. A folder stands for its [scenes](Self::scenes).
    ///
    /// # Errors
    /// As [`SceneFile::upgrade`], for any of those files.
    pub fn upgrade(&self, paths: &[impl AsRef<Path>]) -> Result<ProjectChange, SceneError> {
        let files = self.expand(paths)?;
        self.change(&Vec::from_iter(paths.iter().map(AsRef::as_ref)), |change| {
            for path in self.counting(files.iter()) {
                let bytes = change.bytes(path)?;
                if !binary::is_binary(&bytes) {
                    change.edit(path, SceneFile::upgrade)?;
                    continue;
                }
                let new = self.options.decode(&bytes, Some(path))?.to_bytes();
                if new != bytes && path.extension().is_some_and(|extension| extension == "ron") {
                    change.note_stamp(path);
                }
                change.swap(path, Some(bytes), Some(new));
            }
            Ok(())
        })
    }

    /// [Fills](SceneFile::fill) files, and returns how many fields that wrote in each. A folder
    /// stands for its [scenes](Self::scenes).
    ///
    /// # Errors
    /// As [`SceneFile::fill`], for any of those files.
    pub fn fill(
        &self,
        paths: &[impl AsRef<Path>],
        with: Fill,
        component: Option<&str>,
    ) -> Result<(Vec<(PathBuf, usize)>, ProjectChange), SceneError> {
        let files = self.expand(paths)?;
        let mut counts = Vec::new();
        let changed = self.change(&Vec::from_iter(paths.iter().map(AsRef::as_ref)), |change| {
            counts.clear();
            for path in self.counting(files.iter()) {
                counts.push((path.clone(), change.edit(path, |file| file.fill(with, component))?));
            }
            Ok(())
        })?;
        Ok((counts, changed))
    }

    /// Moves an override into its prefab: that gets the value which the entity `id` of the file
    /// `level` has at `path`, and the entity then follows it.
    ///
    /// # Errors
    /// If nothing is overridden there, the value refers to an entity outside the instance, the
    /// prefab lies outside the project, or another file would break.
    pub fn apply(
        &self,
        level: impl AsRef<Path>,
        id: &str,
        path: &str,
    ) -> Result<ProjectChange, SceneError> {
        let level = level.as_ref();
        self.change(&[level], |change| {
            let promotion = change.edit(level, |file| {
                let promotion = file.promotion(id, path)?;
                file.revert(id, Some(path))?;
                Ok(promotion)
            })?;
            self.expect_inside(&promotion.prefab)?;
            change.edit(&promotion.prefab, |prefab| prefab.promote(&promotion))?;
            change.note_risk(&promotion.prefab)
        })
    }

    /// The same files, with the scenes of each folder in its place.
    pub(crate) fn expand(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, SceneError> {
        let mut files = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            if path.is_dir() {
                files.extend(self.scenes(path)?);
            } else {
                files.push(path.to_owned());
            }
        }
        Ok(files)
    }
}

impl PendingChange<'_> {
    /// Notes that the file at `path` may be a prefab whose users the change breaks.
    fn note_risk(&mut self, path: &Path) -> Result<(), SceneError> {
        let file = real(path);
        if !file.starts_with(self.project.root())
            && (self.project.is_root_certain || !self.index()?.uses_of(&file).is_empty())
        {
            self.expect_known(&file)?;
        }
        self.risky.insert(file);
        Ok(())
    }
}
