//! Writing a file, and never over what another program has written there since it was read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, MutexGuard, PoisonError};

use xxhash_rust::xxh3::xxh3_64;

use super::SceneFile;
use super::moving::located;
use crate::diagnostic::{Limits, SceneError};
use crate::read::disk::{self, Turn};
use crate::resolve::ReadOptions;
use crate::syntax::encoding;

/// By where a file really is, the hash of its bytes when it was last read or written, if it was there.
type Hashes = HashMap<Option<PathBuf>, Option<u64>>;

/// What a `SceneFile` has seen on disk. Writing notes that, and borrows it only.
#[derive(Default)]
pub(crate) struct Seen(Mutex<Hashes>);

impl Seen {
    pub(super) fn of(path: &Path, bytes: Option<&[u8]>) -> Self {
        Self(Mutex::new([(located(path), bytes.map(xxh3_64))].into()))
    }

    fn hashes(&self) -> MutexGuard<'_, Hashes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Seen {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.hashes().clone()))
    }
}

impl SceneFile {
    /// Saves the text in the encoding that it had, as [`Scene::write`](crate::Scene::write) saves.
    /// In another folder, the paths of prefabs are written so that they lead to the same files.
    ///
    /// # Errors
    /// If the file has changed since this read or wrote it, cannot be written, or would be too
    /// large to read. The old one is then whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        if self.write_if_unchanged(path)? {
            self.delivery.is_written.store(true, Ordering::Relaxed);
            return Ok(());
        }
        self.delivery.is_refused.store(true, Ordering::Relaxed);
        let error = SceneError::new(
            "the file has changed since it was read, and writing would undo that; read it again and redo the edit, reload the level from it and `sync` again, or write under another name",
        );
        Err(error.in_file(Some(path)))
    }

    /// Reads the file at `path`, edits it, and writes it if that has changed the text. If another
    /// program writes it meanwhile, this starts again, so that both edits take effect.
    ///
    /// ```no_run
    /// use vixen_scene::{ReadOptions, SceneFile};
    ///
    /// SceneFile::update("level.ron", ReadOptions::new(), |file| file.create("well", None))?;
    /// # Ok::<(), vixen_scene::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// As [`read`](Self::read) and [`write`](Self::write), and the error of `edit`.
    pub fn update<T>(
        path: impl AsRef<Path>,
        options: ReadOptions,
        mut edit: impl FnMut(&mut Self) -> Result<T, SceneError>,
    ) -> Result<T, SceneError> {
        let path = path.as_ref();
        loop {
            let mut file = Self::read_with(path, options)?;
            let before = xxh3_64(file.text.as_bytes());
            let outcome = edit(&mut file)?;
            if xxh3_64(file.text.as_bytes()) == before || file.write_if_unchanged(path)? {
                return Ok(outcome);
            }
        }
    }

    /// Returns whether it has written.
    pub(crate) fn write_if_unchanged(&self, path: &Path) -> Result<bool, SceneError> {
        let limits = self.options.limits.widened(Limits::DEFAULT);
        let moved = self.text_for(path)?;
        let bytes = encoding::encode(moved.as_ref().unwrap_or(&self.text), self.encoding);
        let turn = Turn::at(path)?;
        let place = located(path);
        let mut hashes = self.seen.hashes();
        if let Some(&seen) = hashes.get(&place)
            && path.is_file()
        {
            let found = disk::read(path, limits)?;
            if seen != Some(xxh3_64(&found)) && found != bytes {
                return Ok(false);
            }
        }
        turn.write(&bytes, limits)?;
        hashes.insert(place, Some(xxh3_64(&bytes)));
        Ok(true)
    }
}
