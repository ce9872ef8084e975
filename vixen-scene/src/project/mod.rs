//! Many files together: which uses which, and changes that concern several.

mod change;
mod journal;
mod moving;
mod named_files;
mod operations;
#[cfg(feature = "lsp")]
mod preview;
mod saving;
mod scenes;
mod uses;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{env, fmt};

pub use change::{Breakage, ProjectChange};
pub(crate) use journal::recover;
pub(crate) use saving::{NewPrefab, Reversion};
pub use scenes::Inventory;
#[cfg(feature = "lsp")]
pub(crate) use scenes::is_scene;
pub use uses::FileUse;

use crate::diagnostic::SceneError;
use crate::file::moving::located;
use crate::read::Overlay;
use crate::resolve::ReadOptions;
use named_files::Listings;

/// Is told how many files of a pass are done, and of how many.
pub(crate) type Progress = Arc<dyn Fn(usize, usize) + Send + Sync>;

/// The scene files under one folder. What git ignores is left out, except a folder that holds a
/// file which a call names. Paths are given as to any other call, and not from the root.
///
/// A change is checked whole, and is written to all of its files or to none. If the program is
/// killed in the middle, the next project that meets those files takes the change back.
///
/// ```
/// # let folder = std::env::temp_dir().join(format!("vixen-project-{}", std::process::id()));
/// # std::fs::create_dir_all(&folder).unwrap();
/// # std::fs::write(folder.join("lamp.ron"), r#"(entities: [(id: "post"), (id: "bulb", parent: "post")])"#).unwrap();
/// # std::fs::write(folder.join("1.ron"), r#"(entities: [(id: "a", prefab: "lamp.ron"), (part: "a/bulb", disabled: true)])"#).unwrap();
/// let project = vixen_scene::Project::open(&folder)?;
/// assert_eq!(project.users(folder.join("lamp.ron"))?.len(), 1);
///
/// let changed = project.rename(folder.join("lamp.ron"), "bulb", "flame")?;
/// assert_eq!(changed.files().len(), 2); // the prefab, and the level that overrides that part
/// project.move_file(folder.join("lamp.ron"), folder.join("lights/lamp.ron"))?;
/// # std::fs::remove_dir_all(folder).unwrap();
/// # Ok::<(), vixen_scene::SceneError>(())
/// ```
#[derive(Clone)]
pub struct Project {
    /// Where it really is.
    root: PathBuf,
    /// Whether the root was named, and not guessed.
    is_root_certain: bool,
    /// Files that count as its own wherever they lie.
    others: Vec<PathBuf>,
    options: ReadOptions,
    /// The files that are unsaved. Only a preview may be made with any.
    pub(crate) overlay: Overlay,
    is_forced: bool,
    progress: Option<Progress>,
    listings: Arc<Mutex<Listings>>,
}

impl Project {
    /// The project in the folder `root`.
    ///
    /// # Errors
    /// If that is no folder, or has a change that was cut off and can be neither taken back nor finished.
    pub fn open(root: impl AsRef<Path>) -> Result<Self, SceneError> {
        let root = root.as_ref();
        let Some(root) = located(root).filter(|root| root.is_dir()) else {
            return Err(SceneError::new("a project's root is a folder, and there is none here")
                .in_file(Some(root)));
        };
        recover(&root)?;
        let options = ReadOptions::new();
        Ok(Self {
            root,
            is_root_certain: true,
            others: Vec::new(),
            options,
            overlay: Overlay::default(),
            is_forced: false,
            progress: None,
            listings: Arc::default(),
        })
    }

    /// The project in the nearest folder at or above `path` that has a `Cargo.toml`, or else in the
    /// current folder.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn around(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = located(path.as_ref()).unwrap_or_default();
        if let Some(root) = path.ancestors().find(|folder| folder.join("Cargo.toml").is_file()) {
            return Self::open(root);
        }
        let here = env::current_dir().map_err(|error| SceneError::of_io("find", &error))?;
        Ok(Self { is_root_certain: false, ..Self::open(here)? })
    }

    /// The options with which it reads every file.
    #[must_use]
    pub fn options(self, options: ReadOptions) -> Self {
        Self { options, ..self }
    }

    /// Whether an [`edit`](Self::edit) of a prefab is made although it breaks the files that use it.
    #[must_use]
    pub fn force(self, is_forced: bool) -> Self {
        Self { is_forced, ..self }
    }

    /// Has these files count as the project's too, wherever they lie.
    #[must_use]
    pub fn including(mut self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.others.extend(files.into_iter().map(Into::into));
        self
    }

    /// Has it call `report` as it goes through its files, with how many are done and of how many.
    #[must_use]
    pub fn on_progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// The folder that it lies in.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Gives the same items, and reports each as progress.
    pub(crate) fn counting<I: ExactSizeIterator>(
        &self,
        items: I,
    ) -> impl Iterator<Item = I::Item> + use<I> {
        let total = items.len();
        let progress = self.progress.clone();
        items.enumerate().map(move |(done, item)| {
            if let Some(report) = &progress {
                report(done + 1, total);
            }
            item
        })
    }

    /// Fails for a file whose users the project cannot know.
    fn expect_inside(&self, path: &Path) -> Result<(), SceneError> {
        if located(path).is_some_and(|file| file.starts_with(&self.root)) {
            return Ok(());
        }
        let error = SceneError::new(format_args!(
            "this lies outside the project in {}, so the files that use it are not known; give `--root` a folder that has them all",
            self.root.display()
        ));
        Err(error.in_file(Some(path)))
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Project").field("root", &self.root).finish_non_exhaustive()
    }
}
