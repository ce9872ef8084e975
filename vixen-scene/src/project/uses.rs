//! Which file uses which.

use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Display};
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};

use super::Project;
use super::scenes::is_scene;
use crate::binary;
use crate::diagnostic::{Limits, SceneError};
use crate::document::Document;
use crate::file::SceneFile;
use crate::file::moving::located;
use crate::file::named_files::can_name_files;
use crate::read::{Files, from_here};
use crate::syntax::{self, encoding, pieces};

/// A line that names a file, as its `prefab` or in a field that has the hint `file`. It prints as
/// `levels/1.ron:12`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileUse {
    file: PathBuf,
    line: usize,
}

impl FileUse {
    /// The file that has the line.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// It counts from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl Display for FileUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

/// Every path in it is where a file really is.
#[derive(Default)]
pub(super) struct Index {
    /// Those that are text.
    pub(super) scenes: Vec<PathBuf>,
    by_prefab: HashMap<PathBuf, Vec<FileUse>>,
}

/// The offset and the path of each `prefab`. In a broken text that goes by letters, since a quote may be missing.
fn prefab_paths(text: &str, limits: Limits) -> Vec<(usize, String)> {
    if let (tree, None) = syntax::parse(text, limits, None) {
        let document = Document { tree };
        let nodes = document.entities().filter_map(|row| row.prefab);
        return nodes
            .filter_map(|node| Some((node.span().start, node.text()?.into_owned())))
            .collect();
    }
    let path_after = |(start, key): (usize, &str)| {
        let end = start + key.len();
        let value = text[end..].trim_start().strip_prefix(':')?;
        Some((end, pieces::texts(value).next()?.into_owned()))
    };
    text.match_indices("prefab").filter_map(path_after).collect()
}

/// Gives the line of each offset, if they rise.
fn line_counter(text: &str) -> impl FnMut(usize) -> usize {
    let mut counted = 0;
    let mut line = 1;
    move |offset| {
        line += text.as_bytes()[counted..offset].iter().filter(|&&byte| byte == b'\n').count();
        counted = offset;
        line
    }
}

impl Index {
    pub(super) fn of(project: &Project, named: &[PathBuf]) -> Result<Self, SceneError> {
        let mut index = Self::default();
        let mut known = project.candidates(named)?;
        let mut files = Vec::from_iter(known.iter().cloned());
        while !files.is_empty() {
            for file in project.counting(files.into_iter()) {
                index.add(file, project)?;
            }
            // A prefab that git ignores still passes its own prefabs on to its users.
            let prefabs = index.by_prefab.keys().filter(|prefab| prefab.starts_with(&project.root));
            files = prefabs
                .filter(|&prefab| known.insert(prefab.clone()) && prefab.is_file())
                .cloned()
                .collect();
        }
        Ok(index)
    }

    fn add(&mut self, file: PathBuf, project: &Project) -> Result<(), SceneError> {
        let limits = project.options.limits;
        let bytes = match project.overlay.read(&from_here(&file), limits) {
            Err(error) if error.io_error_kind() == Some(NotFound) => return Ok(()),
            read => read?,
        };
        if binary::is_binary(&bytes) || !is_scene(&bytes, limits) {
            return Ok(());
        }
        let text = encoding::decode(&bytes, None)
            .map_or_else(|_| String::from_utf8_lossy(&bytes), |(text, _)| text);
        if text.contains("prefab") {
            self.add_uses(&file, &text, limits);
        }
        self.scenes.push(file);
        Ok(())
    }

    fn add_uses(&mut self, file: &Path, text: &str, limits: Limits) {
        let mut line_of = line_counter(text);
        let mut places = HashMap::new();
        for (offset, path) in prefab_paths(text, limits) {
            let place = |path: &String| located(&Files::name_on_disk(file, path).ok()?);
            if let Some(prefab) = places.entry(path).or_insert_with_key(place) {
                let found = FileUse { file: file.to_owned(), line: line_of(offset) };
                self.by_prefab.entry(prefab.clone()).or_default().push(found);
            }
        }
    }

    pub(super) fn uses_of(&self, prefab: &Path) -> &[FileUse] {
        self.by_prefab.get(prefab).map_or(&[], Vec::as_slice)
    }

    /// The files that use any of `prefabs`, at any depth.
    pub(super) fn users_of<'p>(
        &self,
        prefabs: impl IntoIterator<Item = &'p Path>,
    ) -> BTreeSet<PathBuf> {
        let mut users = BTreeSet::new();
        let mut pending =
            Vec::from_iter(prefabs.into_iter().flat_map(|prefab| self.uses_of(prefab)));
        while let Some(FileUse { file, .. }) = pending.pop() {
            if users.insert(file.clone()) {
                pending.extend(self.uses_of(file));
            }
        }
        users
    }
}

impl Project {
    /// Each line of the project that names the file at `path` itself, in the order of their files.
    ///
    /// # Errors
    /// If a folder or a file cannot be read.
    pub fn users(&self, path: impl AsRef<Path>) -> Result<Vec<FileUse>, SceneError> {
        let path = path.as_ref();
        let used = located(path).unwrap_or_else(|| path.to_owned());
        let index = Index::of(self, std::slice::from_ref(&used))?;
        let mut uses = index.uses_of(&used).to_vec();
        for scene in self.counting(index.scenes.iter()).filter(|_| can_name_files()) {
            // A file that cannot be read as text or be migrated has its prefabs listed all the same.
            let Ok(file) = SceneFile::read_with(scene, self.options) else { continue };
            let mut line_of = line_counter(&file.text);
            for named in file.named_files().unwrap_or_default() {
                if self.place_of(&named).as_ref() == Some(&used) {
                    uses.push(FileUse { file: scene.clone(), line: line_of(named.span.start) });
                }
            }
        }
        if uses.is_empty() && !path.exists() {
            return Err(
                SceneError::new("there is no such file, and nothing names it").in_file(Some(path))
            );
        }
        uses.sort();
        Ok(uses
            .into_iter()
            .map(|found| FileUse { file: from_here(&found.file), ..found })
            .collect())
    }
}
