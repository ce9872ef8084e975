//! Reading files within a limit, and replacing them atomically.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::{ReadOptions, SceneError};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(crate) fn read(path: &Path, options: &ReadOptions) -> Result<Vec<u8>, SceneError> {
    let failed = |error| SceneError::of_io("read", &error);
    let attempt = || {
        let file = File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        options.check_file_size(size)?;
        // A pipe has no size, and a file may grow.
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(options.max_file_size.saturating_add(1))
            .read_to_end(&mut bytes)
            .map_err(failed)?;
        options.check_file_size(bytes.len() as u64)?;
        Ok(bytes)
    };
    attempt().map_err(|error: SceneError| error.in_file(Some(path)))
}

/// Leaves the old file whole if it fails. It keeps the permissions, and goes through links.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), SceneError> {
    let attempt = || {
        let target = follow_links(path)?;
        // Renaming would replace these, although writing to them would not.
        match fs::metadata(&target) {
            Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            _ => {}
        }
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(bytes)?;
        file.commit()
    };
    attempt().map_err(|error| SceneError::of_io("write", &error).in_file(Some(path)))
}

/// Unlike `canonicalize`, this works when the last target does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
