//! Reading files within a limit, and replacing them atomically.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Limits, SceneError};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(crate) fn read(path: &Path, limits: Limits) -> Result<Vec<u8>, SceneError> {
    let failed = |error| SceneError::of_io("read", &error);
    let attempt = || {
        let file = File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        limits.check_file_size(size)?;
        // A pipe has no size, and a file may grow.
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(limits.file_size.saturating_add(1)).read_to_end(&mut bytes).map_err(failed)?;
        limits.check_file_size(bytes.len() as u64)?;
        Ok(bytes)
    };
    attempt().map_err(|error: SceneError| error.in_file(Some(path)))
}

/// Leaves the old file whole if it fails, or if a reader with these limits would refuse the new.
pub(crate) fn write(path: &Path, bytes: &[u8], limits: Limits) -> Result<(), SceneError> {
    let attempt = || {
        limits.check_file_size(bytes.len() as u64)?;
        replace(path, bytes).map_err(|error| SceneError::of_io("write", &error))
    };
    attempt().map_err(|error| error.in_file(Some(path)))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = follow_links(path)?;
    let old = fs::metadata(&target).ok();
    // Renaming would replace these, although writing to them would not.
    match &old {
        Some(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::other("it is read-only"));
        }
        Some(_) => drop(File::options().write(true).open(&target)?),
        None => {}
    }
    let folder = target.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
    if !folder.try_exists()? {
        let cause = format!("the folder {} does not exist; create it first", folder.display());
        return Err(io::Error::new(io::ErrorKind::NotFound, cause));
    }
    let create = |path: &Path| File::create_new(path);
    let mut new = tempfile::Builder::new().prefix(".vixen").make_in(folder, create)?;
    if let Some(old) = old {
        keep_owners(new.as_file(), &old)?;
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(&target)?;
    // This makes the new name last through a power cut, on the systems that can open a folder.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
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
