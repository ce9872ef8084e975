//! Checking a scene's text, and changing as little of it as possible.

mod components;
mod omissions;
mod splice;

use std::path::{Path, PathBuf};

use vixen_ecs::__private::nearest;
use vixen_ecs::registry;

use crate::text::encoding::{self, Encoding};
use crate::text::{self, Trace};
use crate::{Diagnostic, ReadOptions, Scene, SceneError, binary, file};
use splice::Splice;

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
    encoding: Encoding,
    path: Option<PathBuf>,
    options: ReadOptions,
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
        Self::decode(&file::read(path.as_ref(), &options)?, path.as_ref(), options)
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
        Ok(Self { text: text.into_owned(), encoding, path: Some(path.to_owned()), options })
    }

    /// Takes a text, without checking it yet.
    pub fn from_ron(text: &str) -> Self {
        Self {
            text: encoding::without_bom(text).to_owned(),
            encoding: Encoding::Utf8,
            path: None,
            options: ReadOptions::new(),
        }
    }

    /// The text, with the edits so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Saves the text in the encoding that it had, as [`Scene::write`] saves.
    ///
    /// # Errors
    /// If the file cannot be written. The old one is then whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        file::write(path.as_ref(), &self.encoding.encode(&self.text))
    }

    /// The reader's warnings, and one wherever an omitted field is zero while a fresh
    /// component's is not.
    ///
    /// # Errors
    /// If the scene has errors.
    pub fn check(&self) -> Result<Vec<Diagnostic>, SceneError> {
        let mut fresh = omissions::Fresh::default();
        let tracer: text::Tracer<'_> =
            &mut |trace, report| omissions::warn(trace, &mut fresh, report);
        text::read(&self.text, self.path.as_deref(), &self.options, Some(tracer))
            .map(Scene::into_warnings)
    }

    /// Writes every omitted field, of one component or of all, and returns how many that was.
    ///
    /// # Errors
    /// If the scene has errors, or no component has that name.
    pub fn fill(&mut self, with: Fill, component: Option<&str>) -> Result<usize, SceneError> {
        let only = component
            .map(|name| registry().get(name))
            .transpose()
            .map_err(|error| self.refuse(Diagnostic::error(error)))?;
        let (mut fresh, mut count) = (omissions::Fresh::default(), 0);
        let mut splices = Vec::new();
        self.trace(&mut |trace| {
            count += omissions::fill(trace, with, only, &mut fresh, &mut splices)
        })?;
        self.apply(splices)?;
        Ok(count)
    }

    /// Gives the entity `id` a component, writing every field of its default, or else zeroes.
    /// An isotope's name has the key after it, as in `Ammo[Primary]`.
    ///
    /// # Errors
    /// If the result has errors, a name is unknown, or the entity has the component.
    pub fn add(&mut self, id: &str, component: &str) -> Result<(), SceneError> {
        self.edit_entity(id, component, |trace| components::add(trace, component))
    }

    /// Writes `value`, which is RON, at a path such as `Light.colour.x`. A text or an id may be
    /// given without its quotes.
    ///
    /// # Errors
    /// If the result has errors, the path is unknown, or the value does not fit.
    pub fn set(&mut self, id: &str, path: &str, value: &str) -> Result<(), SceneError> {
        let options = self.options;
        self.edit_entity(id, path, |trace| components::set(trace, path, value, &options))
    }

    /// Takes a component, which may be an unknown one, from the entity `id`. An isotope's name
    /// takes all its keys, unless one follows it.
    ///
    /// # Errors
    /// If the result has errors, or the entity lacks the component or is of a kind that needs it.
    pub fn remove(&mut self, id: &str, component: &str) -> Result<(), SceneError> {
        self.edit_entity(id, component, |trace| components::remove(trace, component))
    }

    fn edit_entity(
        &mut self,
        id: &str,
        path: &str,
        edit: impl Fn(&Trace<'_>) -> Result<Vec<Splice>, String>,
    ) -> Result<(), SceneError> {
        let mut outcome = None;
        let scene = self.trace(&mut |trace| {
            if trace.id.is_some_and(|other| **other == *id) {
                outcome = Some(edit(trace));
            }
        });
        // The edit may be what mends the file, so only its result has to load.
        if let Some(Ok(splices)) = outcome {
            return self.apply(splices);
        }
        let (scene, refusal) = (scene?, outcome.and_then(Result::err));
        let error = refusal.map(|message| Diagnostic::error(message).within(Some(id.into()), path));
        Err(self.refuse(error.unwrap_or_else(|| {
            let advice = match nearest(id, scene.contents.ids.iter().flatten().map(|id| &**id)) {
                Some(nearest) => format!("did you mean {nearest:?}?"),
                None => "`show` prints the ids".to_owned(),
            };
            Diagnostic::error(format_args!("no entity has the id {id:?}; {advice}"))
        })))
    }

    fn trace(&self, visit: &mut dyn FnMut(&Trace<'_>)) -> Result<Scene, SceneError> {
        let options = self.options.keep_unknown(true);
        text::read(&self.text, self.path.as_deref(), &options, Some(&mut |trace, _| visit(trace)))
    }

    /// Takes the edited text only if it loads.
    fn apply(&mut self, splices: Vec<Splice>) -> Result<(), SceneError> {
        let edited = splice::apply(&self.text, splices);
        self.options.check_file_size(edited.len() as u64).map_err(|error| self.refuse(error))?;
        text::read(&edited, self.path.as_deref(), &self.options.keep_unknown(true), None)?;
        self.text = edited;
        Ok(())
    }

    fn refuse(&self, error: Diagnostic) -> SceneError {
        SceneError::from(error).in_file(self.path.as_deref())
    }
}
