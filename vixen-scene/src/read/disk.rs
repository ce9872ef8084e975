//! Reading files within a limit, and replacing them atomically.

use std::fs::{self, File, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Limits, SceneError};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// The name of a new file, until it is whole.
const PARTIAL: &str = ".vixen-partial";

pub(crate) fn read(path: &Path, limits: Limits) -> Result<Vec<u8>, SceneError> {
    let failed = |error| SceneError::of_io("read", &error);
    let attempt = || {
        let file = File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        limits.check_file_size(size)?;
        read_to_end(file, size, limits)
    };
    attempt().map_err(|error: SceneError| error.in_file(Some(path)))
}

/// A pipe has no `size`, and a file may grow.
pub(crate) fn read_to_end(
    input: impl Read,
    size: u64,
    limits: Limits,
) -> Result<Vec<u8>, SceneError> {
    let mut bytes = Vec::with_capacity(size as usize + 1);
    let read = input.take(limits.file_size.saturating_add(1)).read_to_end(&mut bytes);
    read.map_err(|error| SceneError::of_io("read", &error))?;
    limits.check_file_size(bytes.len() as u64)?;
    Ok(bytes)
}

/// The right to replace one file. While it lasts, no other writer of scenes has one in that folder.
pub(crate) struct Turn<'p> {
    path: &'p Path,
    /// Where its links lead.
    target: PathBuf,
    /// The folder, locked, on the systems that can do that.
    folder: Option<File>,
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

impl<'p> Turn<'p> {
    /// Waits for it.
    pub(crate) fn at(path: &'p Path) -> Result<Self, SceneError> {
        let target = follow_links(path).map_err(|error| cannot_write(path, &error))?;
        let folder = File::open(folder_of(&target)).ok().filter(|folder| folder.lock().is_ok());
        Ok(Self { path, target, folder })
    }

    /// Leaves the old file whole if it fails, or if a reader with these limits would refuse the new.
    pub(crate) fn write(self, bytes: &[u8], limits: Limits) -> Result<(), SceneError> {
        let too_long = |error| SceneError::from(error).in_file(Some(self.path));
        limits.check_file_size(bytes.len() as u64).map_err(too_long)?;
        self.replace(bytes).map_err(|error| cannot_write(self.path, &error))
    }

    /// Deletes what a write that was killed has left in the folder.
    pub(crate) fn clear_up(self) {
        _ = fs::remove_file(folder_of(&self.target).join(PARTIAL));
    }

    fn remove(self) -> Result<(), SceneError> {
        fs::remove_file(&self.target).map_err(|error| cannot_write(self.path, &error))
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let old = replaceable(&self.target)?;
        let folder = folder_of(&self.target);
        if !folder.try_exists()? {
            let cause = format!("the folder {} does not exist; create it first", folder.display());
            return Err(io::Error::new(io::ErrorKind::NotFound, cause));
        }
        // Under the lock one name serves all, so each write clears up after one that was killed.
        let partial = folder.join(match self.folder {
            Some(_) => PARTIAL.to_owned(),
            None => format!("{PARTIAL}-{:016x}", RandomState::new().hash_one(())),
        });
        _ = fs::remove_file(&partial);
        let written = fill(&partial, bytes, old).and_then(|()| fs::rename(&partial, &self.target));
        if written.is_err() {
            _ = fs::remove_file(&partial);
        }
        // This makes the new name last through a power cut.
        if let Some(folder) = &self.folder {
            _ = folder.sync_all();
        }
        written
    }
}

/// Fails if a write would, as far as can be told without one.
pub(crate) fn expect_replaceable(path: &Path) -> Result<(), SceneError> {
    replaceable(path).map(drop).map_err(|error| cannot_write(path, &error))
}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> SceneError {
    SceneError::of_io("write", error).in_file(Some(path))
}

/// What is at `target`, if anything. Renaming would replace more than writing could.
fn replaceable(target: &Path) -> io::Result<Option<Metadata>> {
    let Ok(old) = fs::metadata(target) else { return Ok(None) };
    if !old.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if old.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    File::options().write(true).open(target)?;
    Ok(Some(old))
}

/// Makes a new file that is like the `old` one.
fn fill(path: &Path, bytes: &[u8], old: Option<Metadata>) -> io::Result<()> {
    let mut new = File::create_new(path)?;
    if let Some(old) = old {
        keep_owners(&new, &old)?;
        new.set_permissions(old.permissions())?;
    }
    new.write_all(bytes)?;
    new.sync_all()
}

/// Only root may give a file away, but any member of a group may give a file to that group.
#[cfg(unix)]
fn keep_owners(new: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let group = Some(old.gid());
    let kept = fchown(new, Some(old.uid()), group).or_else(|_| fchown(new, None, group));
    let group_matters = (old.mode() >> 3 ^ old.mode()) & 0o7 != 0;
    if kept.is_err() && group_matters && new.metadata()?.gid() != old.gid() {
        let cause = format!(
            "it belongs to group {}, which you are not in and which would lose it; change its group, or save under another name",
            old.gid()
        );
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
    }
    Ok(())
}

#[cfg(not(unix))]
fn keep_owners(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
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

/// Gives a file the `new` bytes if it still has the `old` ones, and returns whether it has. `None`
/// stands for no file.
pub(crate) fn exchange(
    path: &Path,
    old: Option<&[u8]>,
    new: Option<&[u8]>,
    limits: Limits,
) -> Result<bool, SceneError> {
    let turn = Turn::at(path)?;
    let present = if path.exists() { Some(read(path, limits)?) } else { None };
    if present.as_deref() != old {
        return Ok(false);
    }
    match new {
        Some(bytes) => turn.write(bytes, limits)?,
        None => turn.remove()?,
    }
    Ok(true)
}
