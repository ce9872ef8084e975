//! Making a scene from a file, from bytes or from text.

mod files;
mod load;
mod loader;

use std::path::Path;
use std::sync::Arc;

pub(super) use files::Files;
pub(crate) use load::Load;
pub use loader::Loader;

use super::{Scene, disk};
use crate::diagnostic::{SceneError, Source};
use crate::resolve::ReadOptions;
use crate::syntax::encoding;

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
