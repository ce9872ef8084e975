//! The files that the client has open, over those on the disk.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, TextDocumentPositionParams, Uri};
use lsp_server::Notification;

use super::meaning::Cursor;
use super::outline::{Row, rows_of};
use super::text::{Buffers, Text};
use crate::diagnostic::{SceneError, Span};
use crate::file::SceneFile;
use crate::file::moving::located;
use crate::project::Project;
use crate::read::{Files, Overlay};
use crate::resolve::ReadOptions;

pub(super) struct Workspace {
    /// That of `--root`.
    root: Option<PathBuf>,
    pub(super) options: ReadOptions,
    /// Whether the client takes completions that have places for the cursor.
    pub(super) has_snippets: bool,
    pub(super) buffers: Buffers,
    /// For each buffer that is a file.
    known: HashMap<Uri, Known>,
    overlay: OnceCell<Overlay>,
}

/// What has been made of a buffer. Each is made when it is first needed.
struct Known {
    /// Where it really is.
    path: PathBuf,
    file: OnceCell<SceneFile>,
    /// Its last text that had no errors.
    sound: RefCell<Option<SceneFile>>,
    rows: OnceCell<Vec<Row>>,
}

/// A file that the client has open.
#[derive(Clone, Copy)]
pub(super) struct OpenFile<'w> {
    pub(super) workspace: &'w Workspace,
    pub(super) uri: &'w Uri,
    pub(super) text: &'w Text,
    known: &'w Known,
}

impl Workspace {
    pub(super) fn new(root: Option<PathBuf>, options: ReadOptions) -> Self {
        Self {
            root,
            options,
            has_snippets: false,
            buffers: Buffers::default(),
            known: HashMap::new(),
            overlay: OnceCell::new(),
        }
    }

    /// Returns the file that the notification has opened, changed or closed.
    pub(super) fn follow(&mut self, notification: &Notification) -> Option<PathBuf> {
        let uri = self.buffers.follow(notification)?;
        let path = located(&uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?)?;
        let sound = self.known.remove(&uri).map(|known| known.sound).unwrap_or_default();
        self.overlay.take();
        // Each has the overlay.
        self.known.values_mut().for_each(|known| _ = known.file.take());
        if self.buffers.0.contains_key(&uri) {
            self.known.insert(
                uri,
                Known { path: path.clone(), file: OnceCell::new(), sound, rows: OnceCell::new() },
            );
        }
        Some(path)
    }

    pub(super) fn file(&self, uri: &Uri) -> Option<OpenFile<'_>> {
        let (uri, known) = self.known.get_key_value(uri)?;
        Some(OpenFile { workspace: self, uri, text: &self.buffers.0[uri].text, known })
    }

    pub(super) fn files(&self) -> impl Iterator<Item = OpenFile<'_>> {
        self.known.keys().filter_map(|uri| self.file(uri))
    }

    pub(super) fn cursor(
        &self,
        at: &TextDocumentPositionParams,
    ) -> Option<(OpenFile<'_>, Cursor<'_>)> {
        let open = self.file(&at.text_document.uri)?;
        Some((open, Cursor::at(open.text.as_str(), open.text.offset(at.position))?))
    }

    fn overlay(&self) -> &Overlay {
        let bytes = |open: OpenFile<'_>| {
            (open.path().to_owned(), Some(open.text.as_str().as_bytes().to_vec()))
        };
        self.overlay.get_or_init(|| Overlay::default().with(self.files().map(bytes)))
    }

    /// The file as the client has it, or else as the disk has.
    pub(super) fn read(&self, path: &Path) -> Result<SceneFile, SceneError> {
        SceneFile::read_over(self.overlay(), path, self.options)
    }

    /// Calls `visit` with the name and the text that the client would give a file.
    pub(super) fn with_text<R>(
        &self,
        path: &Path,
        visit: impl FnOnce(&Uri, &Text) -> R,
    ) -> Option<R> {
        let path = located(path)?;
        if let Some(open) = self.files().find(|open| open.path() == path) {
            return Some(visit(open.uri, open.text));
        }
        let text = if path.is_file() {
            self.read(&path).map(|file| file.text).unwrap_or_default()
        } else {
            return None;
        };
        Some(visit(&Uri::from_file_path(path).ok()?, &Text::new(text)))
    }

    /// The place in a file that `find` gives for its text.
    pub(super) fn location(
        &self,
        path: &Path,
        find: impl FnOnce(&str) -> Span,
    ) -> Option<Location> {
        self.with_text(path, |uri, text| {
            Location::new(uri.clone(), text.range(find(text.as_str())))
        })
    }
}

/// Where the prefab really is that the file at `from` names by `path`.
pub(super) fn prefab_of(from: &Path, path: &str) -> Option<PathBuf> {
    located(&Files::name_on_disk(from, path).ok()?)
}

impl<'w> OpenFile<'w> {
    pub(super) fn path(self) -> &'w Path {
        &self.known.path
    }

    pub(super) fn file(self) -> &'w SceneFile {
        self.known.file.get_or_init(|| self.with_text(self.text.as_str().to_owned()))
    }

    /// Notes that a check has found no error, so that the next can start from this text.
    pub(super) fn note_soundness(self) {
        self.known.sound.replace(Some(self.file().clone()));
    }

    /// A file in its place that has another text.
    pub(super) fn with_text(self, text: String) -> SceneFile {
        let mut file = SceneFile::beside(Some(self.path()), text, self.workspace.options);
        file.overlay = self.workspace.overlay().clone();
        if let Some(sound) = &*self.known.sound.borrow() {
            file.follow_typing(sound);
        }
        file
    }

    /// They are there even if its syntax is broken.
    pub(super) fn rows(self) -> &'w [Row] {
        self.known.rows.get_or_init(|| rows_of(self.text.as_str()))
    }

    pub(super) fn project(self) -> Result<Project, SceneError> {
        let root = self.workspace.root.as_ref();
        let mut project = root.map_or_else(|| Project::around(self.path()), Project::open)?;
        project.overlay = self.workspace.overlay().clone();
        Ok(project.options(self.workspace.options))
    }
}
