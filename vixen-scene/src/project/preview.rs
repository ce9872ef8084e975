//! Asking a project what a change would do, for an editor that makes the change itself.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Project;
use super::change::real;
use super::uses::Index;
use crate::diagnostic::SceneError;
use crate::syntax::encoding;

/// A file, where it really is, with its text before and after a change.
pub(crate) struct Rewritten {
    pub(crate) file: PathBuf,
    pub(crate) old: String,
    pub(crate) new: String,
}

impl Project {
    /// What [`rename`](Self::rename) would write.
    pub(crate) fn preview_rename(
        &self,
        path: &Path,
        old: &str,
        new: &str,
    ) -> Result<Vec<Rewritten>, SceneError> {
        let change =
            self.plan(vec![real(path)], |change| self.plan_rename(change, path, old, new))?;
        let text = |bytes: Option<Vec<u8>>| {
            Ok::<_, SceneError>(encoding::decode(&bytes.unwrap_or_default(), None)?.0.into_owned())
        };
        let mut files = Vec::new();
        for swap in change.swaps {
            files.push(Rewritten { file: swap.file, old: text(swap.old)?, new: text(swap.new)? });
        }
        Ok(files)
    }

    /// Where the files really are that have the one at `path` as a prefab, at any depth.
    pub(crate) fn users_at_any_depth(&self, path: &Path) -> Result<BTreeSet<PathBuf>, SceneError> {
        let file = real(path);
        Ok(Index::of(self, std::slice::from_ref(&file))?.users_of([file.as_path()]))
    }

    /// The folders in which its checks have looked for the files that fields name.
    pub(crate) fn folders_looked_in(&self) -> Vec<PathBuf> {
        self.listings.lock().map(|listings| listings.keys().cloned().collect()).unwrap_or_default()
    }
}
