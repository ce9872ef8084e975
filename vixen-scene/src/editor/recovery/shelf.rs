//! The folder beside a level in which unsaved work lies.
//!
//! Each editor has a file of its own there, and holds the lock of another beside that. So work whose
//! lock is free belongs to an editor that has ended.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::diagnostic::{Limits, SceneError};
use crate::file::moving::located;
use crate::read::disk::{self, Turn, cannot_write};

const FOLDER: &str = ".vixen-unsaved";
const IGNORE_FILE: &str = ".gitignore";
const WORK: &str = "work";
const LOCK: &str = "lock";

/// It holds a level twice, and its prefabs.
const LIMITS: Limits = Limits { file_size: 4 << 30, ..Limits::DEFAULT };

/// The folder, and what the names of a level's files there start with.
fn place_for(level: &Path) -> PathBuf {
    let level = located(level).unwrap_or_else(|| level.to_owned());
    level.with_file_name(FOLDER).join(level.file_name().unwrap_or_default())
}

/// Whether `work` is one of the files at such a `place`.
fn belongs_to(work: &Path, place: &Path) -> bool {
    work.extension().is_some_and(|extension| extension == WORK)
        && work.with_extension("").with_extension("") == place
}

/// `None` if an editor holds it. A system that has no locks gives it to all.
fn lock_for(work: &Path) -> Result<Option<File>, SceneError> {
    let path = work.with_extension(LOCK);
    let lock = File::options().append(true).create(true).open(&path);
    let lock = lock.map_err(|error| cannot_write(&path, &error))?;
    Ok(if let Err(TryLockError::WouldBlock) = lock.try_lock() { None } else { Some(lock) })
}

/// The file of one editor's work on one level.
pub(in crate::editor) struct Keeper {
    work: PathBuf,
    lock: File,
}

impl Keeper {
    pub(super) fn new(level: &Path) -> Result<Self, SceneError> {
        let place = place_for(level);
        let ignore_file = place.with_file_name(IGNORE_FILE);
        let made = fs::create_dir_all(place.parent().unwrap_or(&place));
        let made = made.and_then(|()| fs::write(&ignore_file, "*\n"));
        made.map_err(|error| cannot_write(&ignore_file, &error))?;
        loop {
            let number = format!("{:016x}", RandomState::new().hash_one(()));
            let work = place.with_added_extension(number).with_added_extension(WORK);
            if let Some(lock) = lock_for(&work)? {
                return Ok(Self { work, lock });
            }
        }
    }

    pub(super) fn is_for(&self, level: &Path) -> bool {
        // `git clean` may have taken the folder.
        belongs_to(&self.work, &place_for(level)) && self.work.with_extension(LOCK).exists()
    }

    pub(super) fn write(&self, bytes: &[u8]) -> Result<(), SceneError> {
        Turn::at(&self.work)?.write(bytes, LIMITS)
    }

    /// The folder goes with the last work in it.
    pub(super) fn discard(self) {
        let Self { work, lock } = self;
        _ = fs::remove_file(&work);
        drop(lock);
        _ = fs::remove_file(work.with_extension(LOCK));
        let Some(folder) = work.parent() else { return };
        if fs::read_dir(folder).is_ok_and(|entries| entries.count() == 1) {
            _ = fs::remove_file(folder.join(IGNORE_FILE));
            _ = fs::remove_dir(folder);
        }
    }
}

/// Work on a level that an editor has left unsaved.
#[derive(Clone)]
pub struct KeptWork {
    work: PathBuf,
    pub time: SystemTime,
}

impl KeptWork {
    /// The newest that there is.
    pub fn of(level: &Path) -> Option<Self> {
        let place = place_for(level);
        let files = fs::read_dir(place.parent()?).ok()?.flatten().map(|entry| entry.path());
        let left =
            files.filter(|work| belongs_to(work, &place) && matches!(lock_for(work), Ok(Some(_))));
        let dated = left
            .filter_map(|work| Some(Self { time: work.metadata().ok()?.modified().ok()?, work }));
        dated.max_by_key(|kept| kept.time)
    }

    pub fn path(&self) -> &Path {
        &self.work
    }

    fn keeper(&self) -> Result<Keeper, SceneError> {
        let taken = || SceneError::new("another editor has just taken this work up");
        Ok(Keeper { lock: lock_for(&self.work)?.ok_or_else(taken)?, work: self.work.clone() })
    }

    pub(super) fn take(&self) -> Result<(Keeper, Vec<u8>), SceneError> {
        Ok((self.keeper()?, disk::read(&self.work, LIMITS)?))
    }

    pub fn discard(&self) {
        if let Ok(keeper) = self.keeper() {
            keeper.discard();
        }
    }
}
