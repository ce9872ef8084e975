//! Giving a prefab the text that an editor has made of it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Project;
use super::change::{Breakage, real};
use crate::diagnostic::SceneError;
use crate::read::from_here;

/// What the command `revert` would take.
pub(crate) struct Reversion {
    pub(crate) id: Arc<str>,
    pub(crate) path: Option<String>,
}

#[derive(Default)]
pub(crate) struct NewPrefab<'a> {
    /// The bytes that the editor takes the file to have, and those that it is to have.
    pub(crate) old: &'a [u8],
    pub(crate) new: &'a [u8],
    /// The new id for each old one that has changed.
    pub(crate) renames: HashMap<String, String>,
    pub(crate) has_new_revision: bool,
    /// A user, and the overrides that it gives up, since the prefab now says the same.
    pub(crate) reversions: Option<(&'a Path, Vec<Reversion>)>,
}

impl Project {
    /// Writes it together with the users that must follow, and returns those. It gives `None` if the
    /// file does not have the old bytes.
    pub(crate) fn save_prefab(
        &self,
        path: &Path,
        prefab: &NewPrefab<'_>,
        may_break: bool,
    ) -> Result<Result<Option<Vec<PathBuf>>, Breakage>, SceneError> {
        let mut outcome = Ok(true);
        // A user that cannot be upgraded must not keep work from being saved.
        let changed = self.clone().force(true).change(&[path], |change| {
            outcome = Ok(change.bytes(path).is_ok_and(|present| present == prefab.old));
            if !matches!(outcome, Ok(true)) {
                return Ok(());
            }
            let mut users = change.index()?.users_of([real(path).as_path()]);
            users.remove(&real(path));
            for user in users.iter().filter(|_| !prefab.renames.is_empty()) {
                // One that cannot follow is found below, if that breaks it.
                _ = change.edit(&from_here(user), |user| {
                    user.rename_all_in_prefab(path, &prefab.renames)
                });
            }
            if let Some((user, reversions)) = &prefab.reversions {
                for Reversion { id, path } in reversions {
                    // One may have gone with an earlier one.
                    _ = change.edit(user, |user| user.revert(id, path.as_deref()));
                }
            }
            change.swap(path, Some(prefab.old.to_vec()), Some(prefab.new.to_vec()));
            if prefab.has_new_revision {
                change.note_stamp(path);
            }
            change.upgrade_users()?;
            let breakage = change.breakage_among(users);
            if !may_break && !breakage.files.is_empty() {
                change.abandon();
                outcome = Err(breakage);
            }
            Ok(())
        })?;
        let others = changed.files().iter().filter(|&file| file != path).cloned();
        Ok(outcome.map(|is_written| is_written.then(|| others.collect())))
    }
}
