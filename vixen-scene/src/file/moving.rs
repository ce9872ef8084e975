//! Keeping the paths of prefabs right when a file is saved into another folder.

use std::ffi::OsStr;
use std::fs;
use std::iter::repeat_n;
use std::path::{Path, PathBuf};

use super::SceneFile;
use crate::diagnostic::SceneError;
use crate::document::{Document, Splices};
use crate::read::Files;
use crate::syntax::literal::{push_text, spelt};

impl SceneFile {
    /// The text that means at `target` what this one means where it was read, if that is another.
    pub(crate) fn text_for(&self, target: &Path) -> Result<Option<String>, SceneError> {
        let Some((from, to)) = self.path.as_deref().and_then(located).zip(located(target)) else {
            return Ok(None);
        };
        if to.parent() == from.parent() {
            return Ok(None);
        }
        self.text_at(&to, &|_| None).map(Some).map_err(|error| error.in_file(Some(target)))
    }

    /// The text for a file that really lies at `to`, once each prefab is where `moved` says.
    pub(crate) fn text_at(
        &self,
        to: &Path,
        moved: &dyn Fn(&Path) -> Option<PathBuf>,
    ) -> Result<String, SceneError> {
        let Some((from, folder)) = self.path.as_deref().and_then(located).zip(to.parent()) else {
            return Ok(self.text.clone());
        };
        let text = self.rows().map_or(self.text.as_str().into(), |rows| rows.readable(&self.text));
        let document = Document::salvage(&text, self.options.limits);
        let mut splices = Splices::default();
        for node in document.entities().filter_map(|entity| entity.prefab) {
            let name = |file: &Path| Files::name_on_disk(file, &node.text()?).ok();
            let Some(prefab) = name(&from) else { continue };
            let prefab = located(&prefab).as_deref().and_then(moved).unwrap_or(prefab);
            if name(to).as_ref() == Some(&prefab) {
                continue;
            }
            let Some(path) = relative(folder, &prefab) else {
                let error = SceneError::new(format_args!(
                    "no path that a scene can spell leads from there to the prefab {node}; save nearer to it"
                ));
                return Err(error.in_file(self.path.as_deref()));
            };
            splices.replace(node, spelt(push_text, &path));
        }
        Ok(splices.apply(&self.text, 0..self.text.len()))
    }
}

/// The path by which the file at `level` names the one at `prefab`.
pub(crate) fn path_from(level: &Path, prefab: &Path) -> Option<String> {
    relative(located(level)?.parent()?, &located(prefab)?)
}

/// Where a file really is, or will be.
pub(crate) fn located(file: &Path) -> Option<PathBuf> {
    let new = || Some(located(&Path::new(".").join(file.parent()?))?.join(file.file_name()?));
    fs::canonicalize(file).ok().or_else(new)
}

/// `None` if the two are on different drives, or a name on the way would be read as another.
pub(crate) fn relative(folder: &Path, file: &Path) -> Option<String> {
    let (climbs, rest) = folder
        .ancestors()
        .enumerate()
        .find_map(|(climbs, above)| Some((climbs, file.strip_prefix(above).ok()?)))?;
    let steps: Option<Vec<_>> =
        repeat_n(Some(".."), climbs).chain(rest.iter().map(spellable)).collect();
    Some(steps?.join("/"))
}

fn spellable(step: &OsStr) -> Option<&str> {
    step.to_str().filter(|step| {
        !step.contains('\\')
            && step.as_bytes().get(1) != Some(&b':')
            && !step.contains(char::is_control)
    })
}
