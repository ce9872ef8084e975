//! Checking a scene's text, and changing as little of it as possible.

mod check;
mod doubts;
pub(crate) mod edit;
pub(crate) mod excerpt;
pub(crate) mod literal;
pub(crate) mod moving;
pub(crate) mod named_files;
pub(crate) mod omissions;
pub(crate) mod prefabs;
pub(crate) mod replacement;
#[cfg(feature = "lsp")]
pub(crate) mod retyping;
mod upgrade;
mod writing;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use vixen_ecs::{World, registry};
use xxhash_rust::xxh3::xxh3_64;

use crate::binary;
use crate::diagnostic::{Diagnostic, SceneError, Source};
use crate::document::{DeletedRow, Document, RowIds, Rows, Splices};
use crate::live::Scene;
use crate::live::root::Delivery;
use crate::migration::is_surely_current;
use crate::read::{Load, Overlay};
use crate::resolve::{self, Decoded, ReadOptions, Removals, Resolved};
use crate::syntax::encoding::{self, Marked};
use check::LastCheck;
use named_files::NamedFile;
use prefabs::Pinned;
use writing::Seen;

/// What [`SceneFile::fill`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fill {
    /// Zeroes, which keeps the file's meaning.
    Zeroes,
    /// What a fresh component has: its declared default, or else zeroes.
    Defaults,
}

/// The text of a scene, as a person wrote it.
///
/// An edit changes only the bytes that it must: comments, order, spelling, line ends, the
/// encoding and unknown components stay. One that would add an error fails, and changes
/// nothing. The paths of prefabs are relative to the file that was read.
///
/// ```standalone_crate
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// use vixen_scene::{Fill, SceneFile};
///
/// #[derive(Clone, Zeroable, Component)]
/// struct Light { intensity: f32, range: f32 }
/// # impl DefaultComponent for Light {
/// #     fn default_value() -> Self { Self { intensity: 1.0, range: 10.0 } }
/// # }
///
/// let mut file = SceneFile::from_ron(r#"(entities: [(id: "lamp", components: {Light: (intensity: 5)})])"#);
/// assert_eq!(file.check()?[0].message(), "range is omitted, so it is 0; a fresh Light has 10");
///
/// file.fill(Fill::Defaults, None)?;
/// file.set("lamp", "Light.intensity", "7")?;
/// assert!(file.text().contains("Light: (intensity: 7, range: 10.0)"));
/// # Ok::<(), vixen_scene::SceneError>(())
/// ```
#[derive(Clone)]
pub struct SceneFile {
    pub(crate) text: String,
    pub(crate) encoding: Marked,
    pub(crate) path: Option<PathBuf>,
    pub(crate) options: ReadOptions,
    /// Its prefabs are read through this.
    pub(crate) overlay: Overlay,
    pub(crate) row_ids: RowIds,
    pub(crate) deleted: Arc<[DeletedRow]>,
    /// Whether a command has changed it since it was read or synced.
    pub(crate) is_edited: bool,
    pub(crate) delivery: Arc<Delivery>,
    /// Whether its project has it as a prefab.
    pub(crate) has_users: bool,
    /// These three are of `text`. Each is made when it is first needed.
    rows: OnceLock<Arc<Rows>>,
    decoded: OnceLock<Arc<Decoded>>,
    named_files: OnceLock<Arc<[NamedFile]>>,
    last_check: LastCheck,
    /// The rows that a person has typed since the last check, and that may have any error.
    typed: Option<Range<usize>>,
    seen: Seen,
}

impl SceneFile {
    /// Reads a file's text, without checking it yet.
    ///
    /// # Errors
    /// If the file cannot be read, or is not text.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::read_with(path, ReadOptions::new())
    }

    /// As [`read`](Self::read), with the options for every later call.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn read_with(path: impl AsRef<Path>, options: ReadOptions) -> Result<Self, SceneError> {
        Self::read_over(&Overlay::default(), path.as_ref(), options)
    }

    pub(crate) fn read_over(
        overlay: &Overlay,
        path: &Path,
        options: ReadOptions,
    ) -> Result<Self, SceneError> {
        let file = Self::decode(&overlay.read(path, options.limits)?, path, options)?;
        Ok(Self { overlay: overlay.clone(), ..file })
    }

    pub(crate) fn decode(
        bytes: &[u8],
        path: &Path,
        options: ReadOptions,
    ) -> Result<Self, SceneError> {
        if binary::is_binary(bytes) {
            let error = SceneError::new(
                "a binary scene cannot be edited; edit the text that it was cooked from, which `show` prints",
            );
            return Err(error.in_file(Some(path)));
        }
        let (text, encoding) = encoding::decode(bytes, Some(path))?;
        let seen = Seen::of(path, Some(bytes));
        Ok(Self { encoding, seen, ..Self::beside(Some(path), text.into(), options) })
    }

    /// Takes a text, without checking it yet. It has no folder, so it can have no prefabs.
    pub fn from_ron(text: &str) -> Self {
        Self::beside(None, encoding::without_bom(text).to_owned(), ReadOptions::new())
    }

    /// A scene with no entities, which is to be written at `path`. Its prefabs are named from there.
    ///
    /// # Errors
    /// If a file is there.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::new_with(path.as_ref(), ReadOptions::new())
    }

    pub(crate) fn new_with(path: &Path, options: ReadOptions) -> Result<Self, SceneError> {
        if path.symlink_metadata().is_ok() {
            let error = SceneError::new("the file exists, and would be lost; choose another name");
            return Err(error.in_file(Some(path)));
        }
        Ok(Self { seen: Seen::of(path, None), ..Self::beside(Some(path), Self::blank(), options) })
    }

    /// The text of a scene with no entities.
    pub(crate) fn blank() -> String {
        Scene::capture_world(&World::new()).expect("an empty world can be saved").to_ron()
    }

    /// A text whose prefabs are named as the file at `path` would name them.
    pub(crate) fn beside(path: Option<&Path>, text: String, options: ReadOptions) -> Self {
        Self {
            row_ids: RowIds::of_text(xxh3_64(text.as_bytes())),
            text,
            encoding: None,
            path: path.map(Path::to_owned),
            options,
            overlay: Overlay::default(),
            deleted: Arc::default(),
            is_edited: false,
            delivery: Arc::default(),
            has_users: false,
            rows: OnceLock::new(),
            decoded: OnceLock::new(),
            named_files: OnceLock::new(),
            typed: None,
            last_check: LastCheck::default(),
            seen: Seen::default(),
        }
    }

    /// The text, with the edits so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The scene that the text says, read with this file's options. After changing what it
    /// spawns, [`sync`](Self::sync) brings the text up to date.
    ///
    /// # Errors
    /// If the text has errors.
    pub fn scene(&self) -> Result<Scene, SceneError> {
        let mut load = self.loading(self.options);
        let is_current = is_surely_current(&self.text, self.options.limits);
        let decoded = if is_current { Some(self.decoded()?) } else { None };
        // What is decoded keeps unknown names, which a strict reader must report in its own way.
        let resolved =
            match decoded.filter(|kept| self.options.keep_unknown || kept.report.is_empty()) {
                Some(decoded) => load.resolve(self.source(), decoded.with_options(self.options))?,
                None => load.text(self.source())?,
            };
        Ok(self.scene_of(resolved))
    }

    /// For what this text has loaded as.
    pub(crate) fn scene_of(&self, resolved: Resolved) -> Scene {
        Scene::of_rows(Arc::new(resolved), self.options.limits, Some(self.row_ids.clone()))
    }

    /// Writes every omitted field, of one component or of all, and returns how many that was.
    /// What an instance inherits is not omitted, and the prefabs' files stay as they are.
    ///
    /// # Errors
    /// If the scene has errors, or no component has that name.
    pub fn fill(&mut self, with: Fill, component: Option<&str>) -> Result<usize, SceneError> {
        let find =
            |name| registry().get(name).or_else(|error| registry().resource(name).or(Err(error)));
        let only = component.map(|name| find(name).map(|info| info.name())).transpose();
        let only = only.map_err(|error| self.refuse(Diagnostic::error(error)))?;
        if let Some(mut migrated) = self.migrated()? {
            self.load(&self.text, &[])?;
            let count = migrated.fill(with, component)?;
            *self = if count > 0 { migrated } else { self.clone() };
            return Ok(count);
        }
        let (document, decoded) = resolve::decode_document(self.source(), self.lenient())?;
        let room = self.options.limits.file_size;
        let (splices, count) = if decoded.report.has_errors() {
            Default::default()
        } else {
            omissions::fill(&document, &decoded.written, with, only, room)
        };
        self.loading(self.lenient()).resolve(self.source(), decoded)?;
        *self = self.spliced(splices)?;
        self.is_edited |= count > 0 && with == Fill::Defaults;
        Ok(count)
    }

    pub(crate) fn source(&self) -> Source<'_> {
        Source { text: &self.text, file: self.path.as_deref() }
    }

    fn loading(&self, options: ReadOptions) -> Load {
        Load::over(&self.overlay, self.path.as_deref(), options)
    }

    /// An edit leaves alone the components and overrides that this program makes nothing of.
    pub(crate) fn lenient(&self) -> ReadOptions {
        self.options.keep_unknown(true)
    }

    /// Loads a text for an edit. It has the `pinned` prefabs in place of those on disk.
    pub(crate) fn load(&self, text: &str, pinned: &[Pinned]) -> Result<Resolved, SceneError> {
        self.loading(self.lenient()).pinning(pinned).text(Source { text, ..self.source() })
    }

    /// What can be made of a document, whatever is wrong with it but its prefabs.
    fn salvage(
        &self,
        document: &Document<'_>,
        removals: Removals,
        pinned: &[Pinned],
    ) -> Result<Resolved, SceneError> {
        let decoded =
            resolve::salvage(document.entities().chain(document.resources()), self.options);
        self.expand(document.tree.source, decoded, removals, pinned)
    }

    pub(crate) fn rows(&self) -> Result<&Arc<Rows>, SceneError> {
        if let Some(rows) = self.rows.get() {
            return Ok(rows);
        }
        let rows = Rows::of(self.source(), self.options.limits)?;
        Ok(self.rows.get_or_init(|| rows.into()))
    }

    /// The values of its rows. It must be at the program's revision.
    fn decoded(&self) -> Result<&Decoded, SceneError> {
        if let Some(decoded) = self.decoded.get() {
            return Ok(decoded);
        }
        let (document, decoded) = resolve::decode_document(self.source(), self.lenient())?;
        self.rows.get_or_init(|| Rows::of_document(&document).into());
        Ok(self.decoded.get_or_init(|| decoded.into()))
    }

    /// As [`load`](Self::load) of its own text, which must be at the program's revision.
    pub(crate) fn loaded(&self, pinned: &[Pinned]) -> Result<Resolved, SceneError> {
        let mut load = self.loading(self.lenient()).pinning(pinned);
        load.resolve(self.source(), self.decoded()?.clone())
    }

    /// As [`loaded`](Self::loaded), whatever is wrong with it but its syntax and its prefabs.
    pub(crate) fn salvaged(&self, pinned: &[Pinned]) -> Result<Resolved, SceneError> {
        self.expand(&self.text, self.decoded()?.clone(), Removals::Applied, pinned)
    }

    fn expand(
        &self,
        text: &str,
        mut decoded: Decoded,
        removals: Removals,
        pinned: &[Pinned],
    ) -> Result<Resolved, SceneError> {
        let mut load = self.loading(self.lenient()).pinning(pinned);
        let prefabs = load.prefabs(Source { text, ..self.source() }, &mut decoded)?;
        Ok(decoded.expand(text, prefabs, removals).0)
    }

    pub(crate) fn check_size(&self, size: usize) -> Result<(), SceneError> {
        self.options.limits.check_file_size(size as u64).map_err(|error| self.refuse(error))
    }

    pub(crate) fn with_splices(&self, splices: Splices) -> Result<Self, SceneError> {
        self.check_size(splices.added)?;
        let text = splices.apply(&self.text, 0..self.text.len());
        self.check_size(text.len())?;
        Ok(self.with_text(text))
    }

    /// The same file, read with other options.
    pub(crate) fn with_options(&self, options: ReadOptions) -> Self {
        Self { options, last_check: LastCheck::default(), ..self.clone() }
    }

    /// The same file with another text, which has the same rows.
    pub(crate) fn with_text(&self, text: String) -> Self {
        Self {
            text,
            path: self.path.clone(),
            overlay: self.overlay.clone(),
            row_ids: self.row_ids.clone(),
            deleted: self.deleted.clone(),
            rows: OnceLock::new(),
            decoded: OnceLock::new(),
            named_files: OnceLock::new(),
            typed: None,
            last_check: self.last_check.clone(),
            seen: self.seen.clone(),
            delivery: self.delivery.clone(),
            ..*self
        }
    }

    /// The file with an edit, unless that adds an error. It may leave some, and so can mend a file.
    fn spliced(&self, splices: Splices) -> Result<Self, SceneError> {
        let edited = self.with_splices(splices)?;
        let Err(after) = self.load(&edited.text, &[]) else { return Ok(edited) };
        let Err(before) = self.load(&self.text, &[]) else { return Err(after) };
        after.beyond(&before).map_or(Ok(edited), Err)
    }

    pub(crate) fn refuse(&self, error: Diagnostic) -> SceneError {
        SceneError::from(error).in_file(self.path.as_deref())
    }
}

impl fmt::Debug for SceneFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("SceneFile");
        fields.field("path", &self.path).field("text", &self.text).finish_non_exhaustive()
    }
}
