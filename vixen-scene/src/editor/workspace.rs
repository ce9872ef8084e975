//! The project in which an editor works.

use std::path::{Path, PathBuf};

use crate::diagnostic::SceneError;
use crate::file::moving::{located, relative};
use crate::project::{Inventory, Project};
use crate::resolve::ReadOptions;

#[derive(Clone)]
pub struct Workspace {
    /// Where the project's folder really is.
    root: PathBuf,
    pub options: ReadOptions,
}

impl Workspace {
    pub fn new(root: &Path, options: ReadOptions) -> Self {
        Self { root: located(root).unwrap_or_else(|| root.to_owned()), options }
    }

    /// The project that a scene command would take, if the level lies in that, and else its own folder.
    pub fn around(level: &Path, options: ReadOptions) -> Self {
        let level = located(level).unwrap_or_default();
        let own = level.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(".".as_ref());
        let around = Project::around(&level).ok().filter(|around| own.starts_with(around.root()));
        Self::new(around.as_ref().map_or(own, Project::root), options)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The path of a file from the root.
    pub fn name_of(&self, file: &Path) -> String {
        let name = located(file).and_then(|file| relative(&self.root, &file));
        name.unwrap_or_else(|| file.display().to_string())
    }

    /// The files that are `open` count as its own, wherever they lie. Unknown components are kept.
    pub fn project<'p>(
        &self,
        open: impl IntoIterator<Item = &'p Path>,
    ) -> Result<Project, SceneError> {
        let project = Project::open(&self.root)?.options(self.options.keep_unknown(true));
        Ok(project.including(open.into_iter().filter(|file| file.is_file())))
    }

    pub fn inventory(&self, open: &[PathBuf]) -> Result<Inventory, SceneError> {
        self.project(open.iter().map(PathBuf::as_path))?.inventory()
    }
}
