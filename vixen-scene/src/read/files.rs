//! Where the files of a load come from, and which paths may lead to one.
//!
//! A *name* is a path with no `.` or `..` in it. Its *identity* is the same with links followed, so
//! that a file has only one. Both are relative to a [`Loader`](super::Loader)'s folder, if there
//! is one.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs, io};

use vixen_ecs::__dynamic::nearest;

use crate::diagnostic::{Limits, SceneError, shortened};
use crate::read::{Overlay, disk};

type Read = dyn FnMut(&str) -> io::Result<Vec<u8>> + Send;

pub(crate) enum Files {
    /// Anywhere on the disk, but with other bytes for some files. It has the outermost file, as the
    /// caller spelt that.
    Disk(PathBuf, Overlay),
    Folder(PathBuf),
    /// The lock is never contended. It only lets a loader be shared, as a resource is.
    Function(Mutex<Box<Read>>),
    None,
}

impl Files {
    /// The file that `path` leads to from another, if both may be anywhere on the disk.
    pub(crate) fn name_on_disk(from: &Path, path: &str) -> Result<PathBuf, String> {
        Self::Disk(from.to_owned(), Overlay::default()).name(from, path)
    }

    /// The name that `path` stands for, in a file of the identity `from`.
    pub(super) fn name(&self, from: &Path, path: &str) -> Result<PathBuf, String> {
        let quoted = shortened(path);
        if path.starts_with(['/', '\\']) || matches!(path.as_bytes(), [_, b':', ..]) {
            return Err(format!(
                "{quoted:?} is an absolute path, which would hold on one machine only; write a relative one"
            ));
        }
        if path.contains(char::is_control) {
            return Err(format!(
                "{quoted:?} has an escape in it, since that is what `\\` starts in a text; write `/` between folders"
            ));
        }
        let mut name = from.parent().unwrap_or(from).to_owned();
        for step in path.split(['/', '\\']) {
            match step {
                "" | "." => {}
                ".." if name.pop() || matches!(self, Self::Disk(..)) => {}
                ".." => return Err(format!("{quoted:?} {OUTSIDE}")),
                // Windows would start again at that drive.
                _ if matches!(step.as_bytes(), [_, b':', ..]) => {
                    return Err(format!("{quoted:?} names a drive; write a relative path"));
                }
                _ => name.push(step),
            }
        }
        Ok(name)
    }

    /// It fails unless the name leads to a regular file that may be read.
    pub(super) fn identify(&self, name: &Path) -> io::Result<PathBuf> {
        if let Self::Function(_) | Self::None = self {
            return Ok(name.to_owned());
        }
        if let Self::Disk(_, files) = self
            && !files.is_empty()
        {
            let identity = fs::canonicalize(name).unwrap_or_else(|_| name.to_owned());
            if let Some(bytes) = files.get(&identity) {
                return bytes.as_ref().map(|_| identity).ok_or(io::ErrorKind::NotFound.into());
            }
        }
        let identity = self.follow_links(name)?;
        // Opening a pipe would wait for ever.
        if !fs::metadata(self.shown(&identity))?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(identity)
    }

    fn follow_links(&self, name: &Path) -> io::Result<PathBuf> {
        let Self::Folder(folder) = self else { return fs::canonicalize(name) };
        let folder = Path::new(".").join(folder);
        let file = self.shown(name);
        let folder = fs::canonicalize(folder)?;
        let file = fs::canonicalize(Path::new(".").join(file))?;
        let outside = |_| {
            io::Error::new(io::ErrorKind::PermissionDenied, format!("it is a link that {OUTSIDE}"))
        };
        file.strip_prefix(folder).map(Path::to_owned).map_err(outside)
    }

    /// The path that messages give.
    pub(super) fn shown(&self, name: &Path) -> PathBuf {
        match self {
            Self::Folder(folder) => folder.join(name),
            Self::Disk(outermost, _) if outermost.is_relative() => from_here(name),
            Self::Disk(..) | Self::Function(_) | Self::None => name.to_owned(),
        }
    }

    pub(super) fn read(&self, identity: &Path, limits: Limits) -> Result<Vec<u8>, SceneError> {
        if let Self::Disk(_, files) = self
            && let Some(Some(bytes)) = files.get(identity)
        {
            return Ok(bytes.to_vec());
        }
        let Self::Function(read) = self else { return disk::read(&self.shown(identity), limits) };
        let steps: Vec<_> = identity.iter().map(|step| step.to_string_lossy()).collect();
        let attempt = || {
            let bytes = read.lock().unwrap_or_else(PoisonError::into_inner)(&steps.join("/"));
            let bytes = bytes.map_err(|error| SceneError::of_io("read", &error))?;
            limits.check_file_size(bytes.len() as u64)?;
            Ok(bytes)
        };
        attempt().map_err(|error: SceneError| error.in_file(Some(identity)))
    }

    /// For a name that leads nowhere: its first step that does not exist, and the nearest that does.
    pub(super) fn nearest(&self, name: &Path) -> Option<(String, String)> {
        if let Self::Function(_) | Self::None = self {
            return None;
        }
        let (missing, folder) = name
            .ancestors()
            .find_map(|step| Some((step, self.follow_links(step.parent()?).ok()?)))?;
        let entries = fs::read_dir(Path::new(".").join(self.shown(&folder))).ok()?;
        let mut names: Vec<_> =
            entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        names.sort();
        let missing = missing.file_name()?.to_str()?;
        // Every prefab ends alike, which must not make it near.
        let is_alike = |other: &&String| {
            other.contains('.') == missing.contains('.') && !other.starts_with('.')
        };
        let others = names.iter().filter(|&other| other != missing).filter(is_alike);
        let near = nearest(stem(missing), others.clone().map(|other| stem(other)))?;
        Some((missing.to_owned(), others.clone().find(|other| stem(other) == near)?.clone()))
    }
}

/// The same path from the current folder, if it lies in that.
pub(crate) fn from_here(path: &Path) -> PathBuf {
    let here = env::current_dir().and_then(fs::canonicalize);
    here.ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path).to_owned()
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

const OUTSIDE: &str = "leads out of the loader's folder; move the file into the folder";
