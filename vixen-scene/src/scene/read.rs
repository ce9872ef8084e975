//! Making a scene from a file, from bytes or from text.

use std::path::Path;

use super::origin::first_mark;
use super::{Scene, disk};
use crate::binary;
use crate::contents::Contents;
use crate::diagnostic::{Diagnostic, Limits, SceneError, Source};
use crate::resolve::{self, Keep, Loaded, ReadOptions};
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
        self.load(Source { text: encoding::without_bom(text), file: None })
    }

    pub(crate) fn decode(&self, bytes: &[u8], file: Option<&Path>) -> Result<Scene, SceneError> {
        if binary::is_binary(bytes) {
            let (contents, warnings) = binary::read(bytes, file, *self)?;
            return Ok(self.scene(contents, warnings));
        }
        self.load(Source { text: &encoding::decode(bytes, file)?.0, file })
    }

    pub(super) fn load(&self, source: Source<'_>) -> Result<Scene, SceneError> {
        let Loaded { contents, report, .. } = resolve::load(source, *self, Keep::Contents)?;
        let scene = self.scene(contents, report.finish(source)?);
        Ok(Scene { marks: (first_mark(source.text)..).take(scene.len()).collect(), ..scene })
    }

    /// A lower limit guards the reading, and says nothing of what may be saved.
    fn scene(&self, contents: Contents, warnings: Vec<Diagnostic>) -> Scene {
        Scene::new(contents, warnings, self.limits.widened(Limits::DEFAULT))
    }
}
