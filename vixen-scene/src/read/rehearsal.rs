//! Loading files as they will be after a change that is not written yet.

use std::collections::HashMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
    /// `planned` has, by where a file really is, the bytes that it will have unless it will be gone.
    pub(crate) fn new(planned: HashMap<PathBuf, Option<Vec<u8>>>, options: ReadOptions) -> Self {
        Self { files: Arc::new(Files::Planned(planned)), cache: Cache::new(), options }
    }

    pub(crate) fn load(&mut self, file: &Path) -> Result<Arc<Resolved>, SceneError> {
        let mut load = Load::new(self.files.clone(), mem::take(&mut self.cache), self.options);
        let loaded = load.file(file);
        self.cache = load.cache;
        loaded
    }
}
