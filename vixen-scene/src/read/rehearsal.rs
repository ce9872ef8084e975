//! Loading files as they will be after a change that is not written yet.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Overlay;
use super::files::Files;
use super::load::Load;
use super::loader::Cache;
use crate::diagnostic::SceneError;
use crate::resolve::{ReadOptions, Resolved};

/// It reads each file once.
pub(crate) struct Rehearsal {
    files: Arc<Files>,
    cache: Cache,
    options: ReadOptions,
}

impl Rehearsal {
    pub(crate) fn new(planned: Overlay, options: ReadOptions) -> Self {
        Self { files: Arc::new(Files::Disk(PathBuf::new(), planned)), cache: Cache::new(), options }
    }

    pub(crate) fn load(&mut self, file: &Path) -> Result<Arc<Resolved>, SceneError> {
        let mut load = Load::new(self.files.clone(), mem::take(&mut self.cache), self.options);
        let loaded = load.file(file);
        self.cache = load.cache;
        loaded
    }
}
