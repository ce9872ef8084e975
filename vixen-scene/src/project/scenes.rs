//! Which files are a project's scenes.

use std::collections::{BTreeSet, HashSet};
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use vixen_ecs::__dynamic::nearest;

use super::Project;
use crate::binary;
use crate::diagnostic::{Limits, SceneError};
use crate::document::Document;
use crate::file::moving::{located, relative};
use crate::read::{disk, from_here};
use crate::syntax::{self, Form, Node, encoding};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ignored {
    LeftOut,
    Included,
}

/// Every file and folder under `folder`, with that itself. It follows no link.
pub(super) fn walk(folder: &Path, ignored: Ignored) -> Result<Vec<PathBuf>, SceneError> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(ignored == Ignored::LeftOut)
        .hidden(false)
        .ignore(false)
        .require_git(false);
    walk.filter_entry(|entry| entry.file_name() != ".git").sort_by_file_name(Ord::cmp);
    let mut found = Vec::new();
    for entry in walk.build() {
        match entry {
            Ok(entry) => found.push(entry.into_path()),
            // Another program has just deleted it.
            Err(error) if error.io_error().is_some_and(|error| error.kind() == NotFound) => {}
            // What cannot be read may hold a user of a prefab.
            Err(error) if error.is_io() => {
                return Err(SceneError::new(format_args!(
                    "cannot read all of the project: {error}; have git ignore that, or give `--root` a smaller folder"
                )));
            }
            Err(_) => {}
        }
    }
    Ok(found)
}

fn is_ron(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "ron") && path.is_file()
}

/// Whether the bytes of a `.ron` file are meant as a scene. A game has other such files too.
pub(crate) fn is_scene(bytes: &[u8], limits: Limits) -> bool {
    if binary::is_binary(bytes) {
        return true;
    }
    let text = match encoding::decode(bytes, None) {
        Ok((text, _)) => text,
        Err(_) => String::from_utf8_lossy(bytes),
    };
    let has_its_keys = |document: Document<'_>| {
        document.list().is_some()
            || has_a_misspelt_list(&document)
            || document.key("entities").is_none()
                && document.key("resources").is_some_and(|map| map.form == Form::Map)
    };
    // In a broken text the fault may be a quote before the key, or its colon, so this goes by letters.
    let starts_a_list = |(start, key): (usize, &str)| {
        let rest = text[start + key.len()..].trim_start_matches([':', ' ', '\t', '\r', '\n']);
        let is_a_word =
            !text[..start].ends_with(|last: char| last.is_alphanumeric() || last == '_');
        is_a_word && rest.starts_with('[')
    };
    let seems_to_have_a_list = || text.match_indices("entities").any(starts_a_list);
    let is_broken = || syntax::parse(&text, limits, None).1.is_some();
    match syntax::scan(&text, limits) {
        Some(tree) => has_its_keys(Document { tree }) || seems_to_have_a_list() && is_broken(),
        None => seems_to_have_a_list(),
    }
}

/// A near name alone proves little, since another file may have `entries`.
fn has_a_misspelt_list(document: &Document<'_>) -> bool {
    let is_near = |key: Node<'_>| key.name().and_then(|key| nearest(key, ["entities"])).is_some();
    let is_a_row = |row: Node<'_>| row.entry("components").or(row.entry("prefab")).is_some();
    let mut entries = document.tree.root().into_iter().flat_map(Node::entries);
    entries.any(|(key, list)| is_near(key) && list.children().any(is_a_row))
}

impl Project {
    /// The scene files under `folder`, in the order of their paths. A `.ron` file that is no scene
    /// is passed over.
    ///
    /// # Errors
    /// If a folder or a file cannot be read.
    pub fn scenes(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, SceneError> {
        let folder = folder.as_ref();
        let real = located(folder).unwrap_or_else(|| folder.to_owned());
        let mut candidates = self.candidates(std::slice::from_ref(&real))?;
        if !real.starts_with(&self.root) {
            candidates =
                walk(&real, Ignored::LeftOut)?.into_iter().filter(|path| is_ron(path)).collect();
        }
        let mut scenes = Vec::new();
        for file in self.counting(candidates.into_iter()) {
            let Ok(within) = file.strip_prefix(&real) else { continue };
            if is_scene(&disk::read(&from_here(&file), self.options.limits)?, self.options.limits) {
                scenes.push(if folder == Path::new(".") {
                    within.to_owned()
                } else {
                    folder.join(within)
                });
            }
        }
        Ok(scenes)
    }

    /// Where each `.ron` file really is. An ignored folder counts if it holds one of the `named` paths.
    pub(super) fn candidates(&self, named: &[PathBuf]) -> Result<BTreeSet<PathBuf>, SceneError> {
        let files = self.entries(named)?.into_iter().filter(|path| is_ron(path));
        // An unsaved file may not be on the disk yet.
        let unsaved = self.overlay.files().filter(|file| file.starts_with(&self.root));
        Ok(files
            .chain(self.others.iter().chain(unsaved).cloned())
            .filter_map(|path| located(&path))
            .collect())
    }

    /// Its files and folders, with the ignored folders that hold one of the `named` paths.
    fn entries(&self, named: &[PathBuf]) -> Result<HashSet<PathBuf>, SceneError> {
        let mut found = HashSet::from_iter(walk(&self.root, Ignored::LeftOut)?);
        for path in named.iter().filter(|path| path.starts_with(&self.root)) {
            let ignored = path.ancestors().take_while(|&above| !found.contains(above)).last();
            if let Some(ignored) = ignored.filter(|ignored| ignored.exists()) {
                found.extend(walk(ignored, Ignored::Included)?);
            }
        }
        Ok(found)
    }

    /// What it holds now.
    pub(crate) fn inventory(&self) -> Result<Inventory, SceneError> {
        let named = Vec::from_iter(self.others.iter().filter_map(|path| located(path)));
        let limits = self.options.limits;
        let mut inventory = Inventory::default();
        for file in BTreeSet::from_iter(self.entries(&named)?) {
            let Some(path) = relative(&self.root, &file).filter(|_| file.is_file()) else {
                continue;
            };
            let has_a_scene =
                || disk::read(&file, limits).is_ok_and(|bytes| is_scene(&bytes, limits));
            if named.contains(&file) || is_ron(&file) && has_a_scene() {
                inventory.scenes.push(path.clone());
            }
            inventory.files.push(path);
        }
        Ok(inventory)
    }
}

/// The paths of a project's files from its root, with `/` between their steps, in the order of a walk.
#[derive(Default)]
pub struct Inventory {
    /// All of them.
    pub files: Vec<String>,
    /// The scenes among them.
    pub scenes: Vec<String>,
}
