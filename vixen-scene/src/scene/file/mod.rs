//! Checking a scene's text, and changing as little of it as possible.

mod edit;
mod layout;
mod omissions;
mod sync;

use std::path::{Path, PathBuf};

use vixen_ecs::registry;

use super::disk;
use super::origin::first_mark;
use crate::binary;
use crate::contents::{ByEntity, Contents};
use crate::diagnostic::{Diagnostic, Limits, SceneError, Source};
use crate::document::{Document, Slot, Splices, WrittenEntity};
use crate::resolve::{self, Keep, Loaded, ReadOptions, no_such_id};
use crate::syntax::Node;
use crate::syntax::encoding::{self, Marked};
use edit::{Edit, Refusal};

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
/// encoding and unknown components stay. One whose result would not load fails, and changes
/// nothing.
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
    text: String,
    encoding: Marked,
    path: Option<PathBuf>,
    options: ReadOptions,
    /// The mark of the first entity that the text had when it was read.
    first_mark: u32,
    /// What the last `sync` left. Before one, the marks count on from the first.
    slots: Option<Vec<Slot>>,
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

    /// Takes a text, without checking it yet.
    pub fn from_ron(text: &str) -> Self {
        Self::from_text(encoding::without_bom(text).to_owned())
    }

    fn from_text(text: String) -> Self {
        let (first_mark, options) = (first_mark(&text), ReadOptions::new());
        Self { text, encoding: None, path: None, options, first_mark, slots: None }
    }

    /// The text, with the edits so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Saves the text in the encoding that it had, as [`Scene::write`](crate::Scene::write) saves.
    ///
    /// # Errors
    /// As [`Scene::write`](crate::Scene::write).
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let limits = self.options.limits.widened(Limits::DEFAULT);
        disk::write(path.as_ref(), &encoding::encode(&self.text, self.encoding), limits)
    }

    /// The reader's warnings, and one wherever an omitted field is zero while a fresh
    /// component's is not.
    ///
    /// # Errors
    /// If the scene has errors.
    pub fn check(&self) -> Result<Vec<Diagnostic>, SceneError> {
        let Loaded { document, contents, mut report } =
            resolve::load(self.source(), self.options, Keep::Document)?;
        if !report.has_errors() {
            omissions::warn(&document, &ByEntity::new(&contents), &mut report);
        }
        report.finish(self.source())
    }

    /// Writes every omitted field, of one component or of all, and returns how many that was.
    ///
    /// # Errors
    /// If the scene has errors, or no component has that name.
    pub fn fill(&mut self, with: Fill, component: Option<&str>) -> Result<usize, SceneError> {
        let only = component.map(|name| registry().get(name).map(|info| info.name())).transpose();
        let only = only.map_err(|error| self.refuse(Diagnostic::error(error)))?;
        let (document, contents) = self.load(self.source(), Keep::Document)?;
        let (scene, room) = (ByEntity::new(&contents), self.options.limits.file_size);
        let (splices, count) = omissions::fill(&document, &scene, with, only, room);
        drop(contents);
        self.apply(splices)?;
        Ok(count)
    }

    /// Gives the entity `id` a component, writing every field of its default, or else zeroes.
    /// An isotope's name has the key after it, as in `Ammo[Primary]`.
    ///
    /// # Errors
    /// If the result has errors, a name is unknown, or the entity has the component.
    pub fn add(&mut self, id: &str, component: &str) -> Result<(), SceneError> {
        self.edit_entity(id, component, |edit| edit.add(component))
    }

    /// Writes `value`, which is RON, at a path such as `Light.colour.x`. A text or an id may be
    /// given without its quotes.
    ///
    /// # Errors
    /// If the result has errors, the path is unknown, or the value does not fit.
    pub fn set(&mut self, id: &str, path: &str, value: &str) -> Result<(), SceneError> {
        self.edit_entity(id, path, |edit| edit.set(path, value))
    }

    /// Takes a component, which may be an unknown one, from the entity `id`. An isotope's name
    /// takes all its keys, unless one follows it.
    ///
    /// # Errors
    /// If the result has errors, or the entity lacks the component or is of a kind that needs it.
    pub fn remove(&mut self, id: &str, component: &str) -> Result<(), SceneError> {
        self.edit_entity(id, component, |edit| edit.remove(component))
    }

    fn edit_entity(
        &mut self,
        id: &str,
        path: &str,
        change: impl FnOnce(&mut Edit<'_>) -> Result<(), Refusal>,
    ) -> Result<(), SceneError> {
        let document = Document::parse(self.source(), self.options.limits)?;
        let has_id = |entity: &WrittenEntity| entity.id.and_then(Node::text).as_deref() == Some(id);
        let Some(entity) = document.entities().find(has_id) else {
            let (_, Contents { ids, .. }) = self.load(self.source(), Keep::Contents)?;
            return Err(self.refuse(Diagnostic::error(no_such_id(
                id,
                &ids,
                "`show` prints the ids",
            ))));
        };
        let loaded = resolve::salvage(&document.tree, [entity].into_iter(), self.options);
        let (loaded, limits) = (&ByEntity::new(&loaded), self.options.limits);
        let mut edit = Edit { entity, loaded, limits, splices: Splices::default() };
        if let Err(cause) = change(&mut edit) {
            self.load(self.source(), Keep::Contents)?;
            return Err(self.refuse(Diagnostic::error(cause).within(Some(id.into()), path)));
        }
        // The edit may be what mends the file, so only its result has to load.
        self.apply(edit.splices)
    }

    fn source(&self) -> Source<'_> {
        Source { text: &self.text, file: self.path.as_deref() }
    }

    /// Loads a text for an edit, which leaves unknown components alone.
    fn load<'s>(
        &self,
        source: Source<'s>,
        keep: Keep,
    ) -> Result<(Document<'s>, Contents), SceneError> {
        let Loaded { document, contents, report } =
            resolve::load(source, self.options.keep_unknown(true), keep)?;
        report.finish(source)?;
        Ok((document, contents))
    }

    fn check_size(&self, size: usize) -> Result<(), SceneError> {
        self.options.limits.check_file_size(size as u64).map_err(|error| self.refuse(error))
    }

    /// Takes the edited text only if it loads.
    fn apply(&mut self, splices: Splices) -> Result<(), SceneError> {
        self.check_size(splices.added)?;
        let text = splices.apply(&self.text, 0..self.text.len());
        self.check_size(text.len())?;
        self.load(Source { text: &text, ..self.source() }, Keep::Contents)?;
        self.text = text;
        Ok(())
    }

    fn refuse(&self, error: Diagnostic) -> SceneError {
        SceneError::from(error).in_file(self.path.as_deref())
    }
}
