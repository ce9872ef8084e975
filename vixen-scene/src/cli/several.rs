//! One edit of several files.

use std::path::{Path, PathBuf};

use crate::diagnostic::SceneError;
use crate::file::SceneFile;
use crate::resolve::ReadOptions;

/// Writes no file unless every one can be edited. `report` is told of each in turn: its path, what
/// `edit` gave, and whether the text has changed.
pub(super) fn update_all<T>(
    paths: &[PathBuf],
    options: ReadOptions,
    mut edit: impl FnMut(&mut SceneFile) -> Result<T, SceneError>,
    mut report: impl FnMut(&Path, T, bool) -> Result<(), SceneError>,
) -> Result<(), SceneError> {
    let mut edited = Vec::new();
    for path in paths {
        let mut file = SceneFile::read_with(path, options)?;
        let before = file.text().to_owned();
        let outcome = edit(&mut file)?;
        let is_changed = file.text() != before;
        edited.push((file, outcome, is_changed));
    }
    for (path, (file, mut outcome, is_changed)) in paths.iter().zip(edited) {
        if is_changed && !file.write_if_unchanged(path)? {
            outcome = SceneFile::update(path, options, &mut edit)?;
        }
        report(path, outcome, is_changed)?;
    }
    Ok(())
}
