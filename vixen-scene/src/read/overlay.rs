//! Files whose bytes are not those on the disk, as when they are unsaved or about to be written.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk;
use crate::diagnostic::{Limits, SceneError};

/// By where a file really is, its bytes, or `None` if it is to count as gone.
#[derive(Clone, Default)]
pub(crate) struct Overlay(Arc<HashMap<PathBuf, Option<Arc<[u8]>>>>);

impl Overlay {
    /// The same, with these files too.
    pub(crate) fn with<Bytes: Into<Arc<[u8]>>>(
        mut self,
        files: impl IntoIterator<Item = (PathBuf, Option<Bytes>)>,
    ) -> Self {
        let files = files.into_iter().map(|(file, bytes)| (file, bytes.map(Into::into)));
        Arc::make_mut(&mut self.0).extend(files);
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that it has bytes for.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter(|(_, bytes)| bytes.is_some()).map(|(file, _)| file)
    }

    pub(super) fn get(&self, file: &Path) -> Option<&Option<Arc<[u8]>>> {
        self.0.get(file)
    }

    /// Its bytes for the file, or else those on the disk.
    pub(crate) fn read(&self, path: &Path, limits: Limits) -> Result<Vec<u8>, SceneError> {
        let real = || path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if !self.is_empty()
            && let Some(Some(bytes)) = self.get(&real())
        {
            return Ok(bytes.to_vec());
        }
        disk::read(path, limits)
    }
}
