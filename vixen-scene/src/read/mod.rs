//! Scenes and the disk: reading one from a file, from bytes or from text, and writing one whole.

pub(crate) mod disk;
mod files;
mod load;
mod loader;
mod overlay;
mod rehearsal;
mod write;

use std::path::Path;
use std::sync::Arc;

pub(crate) use files::{Files, from_here};
pub(crate) use load::{Load, identity_of};
pub use loader::Loader;
pub(crate) use overlay::Overlay;
pub(crate) use rehearsal::Rehearsal;

use crate::diagnostic::{SceneError, Source};
use crate::live::Scene;
use crate::resolve::ReadOptions;
use crate::syntax::encoding;

impl Scene {
    /// Reads a file, telling text from binary by its content, and follows its prefabs.
    /// [`ReadOptions`] has the options.
    ///
    /// # Errors
    /// If the file cannot be read or has errors. One call reports all of them, up to 100, unless
    /// the syntax is broken.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        ReadOptions::new().read(path)
    }

    /// Reads RON text.
    ///
    /// # Errors
    /// As [`read`](Self::read), and if it names a prefab, which takes a [`Loader`].
    pub fn from_ron(text: &str) -> Result<Self, SceneError> {
        ReadOptions::new().from_ron(text)
    }

    /// Reads what a file would hold: a binary scene, or text.
    ///
    /// # Errors
    /// As [`from_ron`](Self::from_ron).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SceneError> {
        ReadOptions::new().from_bytes(bytes)
    }
}

#[allow(clippy::wrong_self_convention)] // They are named after the calls of `Scene`.
impl ReadOptions {
    /// As [`Scene::read`].
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Scene, SceneError> {
        self.decode(&disk::read(path.as_ref(), self.limits)?, Some(path.as_ref()))
    }

    /// As [`Scene::from_bytes`].
    pub fn from_bytes(&self, bytes: &[u8]) -> Result<Scene, SceneError> {
        self.limits.check_file_size(bytes.len() as u64)?;
        self.decode(bytes, None)
    }

    /// As [`Scene::from_ron`].
    pub fn from_ron(&self, text: &str) -> Result<Scene, SceneError> {
        self.limits.check_file_size(text.len() as u64)?;
        let source = Source { text: encoding::without_bom(text), file: None };
        Ok(Scene::of_file(Arc::new(Load::beside(None, *self).text(source)?), self.limits))
    }

    pub(crate) fn decode(&self, bytes: &[u8], file: Option<&Path>) -> Result<Scene, SceneError> {
        Ok(Scene::of_file(Arc::new(Load::beside(file, *self).bytes(bytes, file)?), self.limits))
    }
}
