//! Checking a scene's text, and changing as little of it as possible.

mod edit;
pub(crate) mod layout;
pub(crate) mod moving;
mod omissions;
mod ranges;
#[cfg(feature = "cli")]
pub(crate) mod rename;
mod upgrade;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use vixen_ecs::registry;
use xxhash_rust::xxh3::xxh3_64;

use crate::binary;
use crate::diagnostic::{Diagnostic, Limits, SceneError, Source};
use crate::document::{Document, Slot, Splices};
use crate::live::Scene;
use crate::live::roster::Marks;
use crate::read::{Load, disk};
use crate::resolve::{self, Mention, ReadOptions, Removals, Resolved};
use crate::syntax::encoding::{self, Marked};
#[cfg(feature = "egui-0-38")]
pub(crate) use edit::literal;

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
#[derive(Clone, Debug)]
pub struct SceneFile {
    pub(crate) text: String,
    pub(crate) encoding: Marked,
    pub(crate) path: Option<PathBuf>,
    pub(crate) options: ReadOptions,
    pub(crate) marks: Marks,
    /// Once a row has been added, moved or deleted.
    pub(crate) slots: Option<Vec<Slot>>,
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
        Self::decode(&disk::read(path.as_ref(), options.limits)?, path.as_ref(), options)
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
        Ok(Self { encoding, path: Some(path.to_owned()), options, ..Self::from_text(text.into()) })
    }

    /// Takes a text, without checking it yet. It has no folder, so it can have no prefabs.
    pub fn from_ron(text: &str) -> Self {
        Self::from_text(encoding::without_bom(text).to_owned())
    }

    pub(crate) fn from_text(text: String) -> Self {
        let (marks, options) = (Marks::of_text(xxh3_64(text.as_bytes())), ReadOptions::new());
        Self { text, encoding: None, path: None, options, marks, slots: None }
    }

    /// The text, with the edits so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Saves the text in the encoding that it had, as [`Scene::write`] saves. In another folder,
    /// the paths of prefabs are written so that they lead to the same files.
    ///
    /// # Errors
    /// If the file cannot be written, or would be too large to read. The old one is then whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let limits = self.options.limits.widened(Limits::DEFAULT);
        let moved = self.text_for(path.as_ref());
        let text = moved.as_ref().unwrap_or(&self.text);
        disk::write(path.as_ref(), &encoding::encode(text, self.encoding), limits)
    }

    /// The scene that the text says, read with this file's options. After changing what it
    /// spawns, [`sync`](Self::sync) brings the text up to date.
    ///
    /// # Errors
    /// If the text has errors.
    pub fn scene(&self) -> Result<Scene, SceneError> {
        let resolved = Load::beside(self.path.as_deref(), self.options).text(self.source())?;
        let marks = self.slots.as_deref().map_or_else(|| self.marks.clone(), marks_of);
        Ok(Scene::marked(Arc::new(resolved), self.options.limits, marks))
    }

    /// The reader's warnings, one wherever an omitted field is zero while a fresh component's or
    /// a fresh element's is not, and one for each number that is a NaN or lies outside its
    /// field's `range`. It checks the prefabs too, each once.
    ///
    /// # Errors
    /// If the scene has errors.
    pub fn check(&self) -> Result<Vec<Diagnostic>, SceneError> {
        let mut load = Load::beside(self.path.as_deref(), self.options).inspecting(omissions::warn);
        Ok(load.text(self.source())?.all_warnings())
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
        Load::beside(self.path.as_deref(), self.lenient()).resolve(self.source(), decoded)?;
        *self = self.spliced(splices)?;
        Ok(count)
    }

    /// Gives the entity `id` a component, writing every field of its default, or else zeroes.
    /// An isotope's name has the key after it, as in `Ammo[Primary]`, and a relation's has the
    /// target, as in `Likes[bob]`. A new target of an exclusive relation replaces the old.
    ///
    /// Here and in `set` and `remove`, the id `resources` stands for the file's resources, unless an entity has it.
    ///
    /// # Errors
    /// If that would add an error, a name is unknown, or the entity has the component.
    pub fn add(&mut self, id: &str, component: &str) -> Result<(), SceneError> {
        *self = self.edited(id, component, |edit| edit.add(component))?;
        Ok(())
    }

    /// Writes `value`, which is RON, at a path such as `Light.colour.x`. A text or an id may be
    /// given without its quotes. On an instance or a part, it writes an override.
    ///
    /// # Errors
    /// If that would add an error, the path is unknown, or the value does not fit.
    pub fn set(&mut self, id: &str, path: &str, value: &str) -> Result<(), SceneError> {
        *self = self.edited(id, path, |edit| edit.set(path, value))?;
        Ok(())
    }

    /// Takes a component, which may be an unknown one, from the entity `id`. An isotope's name
    /// takes all its keys and a relation's all its edges, unless one follows it. A path takes a field
    /// or an override that the component's type no longer has.
    ///
    /// # Errors
    /// If the entity lacks the component or is of a kind that needs it.
    pub fn remove(&mut self, id: &str, component: &str) -> Result<(), SceneError> {
        // What keeps an old file from being migrated can be taken out of it as it is.
        let migrated = self.migrated().ok().flatten();
        let file = migrated.as_ref().unwrap_or(self);
        *self = file.edited_as_written(id, component, |edit| edit.remove(component))?;
        Ok(())
    }

    pub(crate) fn source(&self) -> Source<'_> {
        Source { text: &self.text, file: self.path.as_deref() }
    }

    /// An edit leaves alone the components and overrides that this program makes nothing of.
    pub(crate) fn lenient(&self) -> ReadOptions {
        self.options.keep_unknown(true)
    }

    /// Loads a text for an edit. It has the `pinned` prefabs in place of those on disk.
    pub(crate) fn load(
        &self,
        text: &str,
        pinned: &[(Mention, Arc<Resolved>)],
    ) -> Result<Resolved, SceneError> {
        Load::beside(self.path.as_deref(), self.lenient())
            .pinning(pinned)
            .text(Source { text, ..self.source() })
    }

    /// What can be made of a document, whatever is wrong with it but its prefabs.
    pub(crate) fn salvage(
        &self,
        document: &Document<'_>,
        removals: Removals,
        pinned: &[(Mention, Arc<Resolved>)],
    ) -> Result<Resolved, SceneError> {
        let source = Source { text: document.tree.source, ..self.source() };
        let mut decoded =
            resolve::salvage(document.entities().chain(document.resources()), self.options);
        let prefabs = Load::beside(source.file, self.lenient())
            .pinning(pinned)
            .prefabs(source, &mut decoded)?;
        Ok(decoded.expand(source.text, prefabs, removals).0)
    }

    /// The slots of the text that `scene` was read from. The row of a part has the mark of its
    /// instance, and so goes and comes back with that.
    pub(crate) fn slots(&self, scene: &Resolved) -> Vec<Slot> {
        let slot = |item| Slot::of(self.marks.get(item));
        let mut slots = self
            .slots
            .clone()
            .unwrap_or_else(|| (0..scene.item_count() as u32).map(slot).collect());
        let marks = marks_of(&slots);
        for (item, slot) in slots.iter_mut().filter(|slot| slot.deleted.is_none()).enumerate() {
            if let Some(instance) = scene.instance_of(item) {
                slot.mark = marks.get(instance);
            }
        }
        slots
    }

    pub(crate) fn check_size(&self, size: usize) -> Result<(), SceneError> {
        self.options.limits.check_file_size(size as u64).map_err(|error| self.refuse(error))
    }

    pub(crate) fn with_splices(&self, splices: Splices) -> Result<Self, SceneError> {
        self.check_size(splices.added)?;
        let text = splices.apply(&self.text, 0..self.text.len());
        self.check_size(text.len())?;
        Ok(Self {
            text,
            path: self.path.clone(),
            marks: self.marks.clone(),
            slots: self.slots.clone(),
            ..*self
        })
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

pub(crate) fn marks_of(slots: &[Slot]) -> Marks {
    Marks::Listed(
        slots.iter().filter(|slot| slot.deleted.is_none()).map(|slot| slot.mark).collect(),
    )
}
