//! Keeping the paths of prefabs right when a file is saved into another folder.

use std::fs;
use std::iter::repeat_n;
use std::path::{Path, PathBuf};

use super::SceneFile;
use crate::document::{Document, Splices};
use crate::read::Files;
use crate::syntax::literal::{push_text, spelt};

impl SceneFile {
    /// The text that means at `target` what this one means where it was read, if that is another.
    pub(super) fn text_for(&self, target: &Path) -> Option<String> {
        let (from, to) = (located(self.path.as_ref()?)?, located(target)?);
        let folder = to.parent().filter(|&folder| Some(folder) != from.parent())?;
        let (document, mut splices) =
            (Document::salvage(&self.text, self.options.limits), Splices::default());
        for node in document.entities().filter_map(|entity| entity.prefab) {
            let prefab =
                node.text().and_then(|path| Files::Disk(from.clone()).name(&from, &path).ok());
            if let Some(path) = prefab.and_then(|prefab| relative(folder, &prefab)) {
                splices.replace(node, spelt(push_text, &path));
            }
        }
        Some(splices.apply(&self.text, 0..self.text.len()))
    }
}

/// The path by which the file at `level` names the one at `prefab`.
#[cfg(any(feature = "cli", feature = "egui-0-38"))]
pub(crate) fn path_from(level: &Path, prefab: &Path) -> Option<String> {
    relative(located(level)?.parent()?, &located(prefab)?)
}

/// Where a file really is, or will be.
fn located(file: &Path) -> Option<PathBuf> {
    let new = || {
        Some(fs::canonicalize(Path::new(".").join(file.parent()?)).ok()?.join(file.file_name()?))
    };
    fs::canonicalize(file).ok().or_else(new)
}

/// `None` if the two are on different drives.
fn relative(folder: &Path, file: &Path) -> Option<String> {
    let (climbs, rest) = folder
        .ancestors()
        .enumerate()
        .find_map(|(climbs, above)| Some((climbs, file.strip_prefix(above).ok()?)))?;
    let steps: Option<Vec<_>> =
        repeat_n(Some(".."), climbs).chain(rest.iter().map(|step| step.to_str())).collect();
    Some(steps?.join("/"))
}
