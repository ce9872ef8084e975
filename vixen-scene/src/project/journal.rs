//! Writing several files, all or none.
//!
//! A journal in a folder above them all first gets each one's old and new bytes. Then each file is
//! replaced, and the journal gains a byte for it. Deleting the journal ends the change. Its writer
//! keeps it locked, so one that can be locked has been cut off.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use same_file::Handle;
use xxhash_rust::xxh3::xxh3_64;

use super::Project;
use crate::diagnostic::{Limits, SceneError};
use crate::file::moving::{located, relative};
use crate::read::disk::{self, Turn, cannot_write};
use crate::read::from_here;

const NAME: &str = ".vixen-journal";
const MAGIC: &[u8] = b"Vixen journal 1\n";
/// In place of a length.
const NO_FILE: u64 = u64::MAX;
/// The limits are those of the change that the journal is of.
const ANY_SIZE: Limits = Limits { file_size: u64::MAX, ..Limits::DEFAULT };

/// The bytes of one file before and after a change. `None` stands for no file.
pub(super) struct Swap {
    pub(super) file: PathBuf,
    pub(super) shown: PathBuf,
    pub(super) old: Option<Vec<u8>>,
    pub(super) new: Option<Vec<u8>>,
    /// Those of a new file, if it is one that has moved.
    pub(super) permissions: Option<Permissions>,
}

impl Swap {
    fn present(&self) -> Result<Option<Vec<u8>>, SceneError> {
        if self.file.exists() { disk::read(&self.shown, ANY_SIZE).map(Some) } else { Ok(None) }
    }

    /// Returns whether the file had the bytes `from`, and so has got the bytes `to`.
    fn exchange(&self, from: &Option<Vec<u8>>, to: &Option<Vec<u8>>) -> Result<bool, SceneError> {
        if let Some(folder) = self.file.parent().filter(|_| to.is_some()) {
            fs::create_dir_all(folder).map_err(|error| cannot_write(&self.shown, &error))?;
        }
        if !disk::exchange(&self.shown, from.as_deref(), to.as_deref(), ANY_SIZE)? {
            return Ok(false);
        }
        if let Some(permissions) = self.permissions.clone().filter(|_| to.is_some()) {
            fs::set_permissions(&self.file, permissions)
                .map_err(|error| cannot_write(&self.shown, &error))?;
        }
        Ok(true)
    }
}

struct Journal {
    path: PathBuf,
    /// It is locked.
    file: File,
}

impl Journal {
    /// Waits for the one in `folder`. `None` if there is none, and none is to be made.
    fn lock(folder: &Path, makes_one: bool) -> io::Result<Option<Self>> {
        let path = folder.join(NAME);
        loop {
            let file = match File::options().read(true).append(true).create(makes_one).open(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && !makes_one => {
                    return Ok(None);
                }
                opened => opened?,
            };
            file.lock()?;
            // Its last holder may have deleted it.
            if Handle::from_path(&path).ok() == Some(Handle::from_file(file.try_clone()?)?) {
                return Ok(Some(Self { path, file }));
            }
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn failed(&self, error: &io::Error) -> SceneError {
        cannot_write(&from_here(&self.path), error)
    }

    fn begin(&mut self, swaps: &[Swap]) -> io::Result<()> {
        let mut body = Vec::new();
        for swap in swaps {
            let name = relative(self.folder(), &swap.file)
                .ok_or_else(|| io::Error::other("a file's name is no plain text; rename it"))?;
            for bytes in [Some(name.as_bytes()), swap.old.as_deref(), swap.new.as_deref()] {
                body.extend(bytes.map_or(NO_FILE, |bytes| bytes.len() as u64).to_le_bytes());
                body.extend(bytes.unwrap_or_default());
            }
        }
        let head =
            [MAGIC, &(body.len() as u64).to_le_bytes(), &xxh3_64(&body).to_le_bytes()].concat();
        self.file.write_all(&head)?;
        self.file.write_all(&body)?;
        self.file.sync_all()
    }

    /// What it is of, and how many of those were written. `None` if it was cut off before any was.
    fn read(&self, bytes: &[u8]) -> Option<(Vec<Swap>, usize)> {
        let mut rest = bytes.strip_prefix(MAGIC)?;
        let length = number(&mut rest)?;
        let checksum = number(&mut rest)?;
        let (mut body, marks) = rest.split_at_checked(length.try_into().ok()?)?;
        if xxh3_64(body) != checksum {
            return None;
        }
        let mut swaps = Vec::new();
        while !body.is_empty() {
            let name = String::from_utf8(contents(&mut body)??).ok()?;
            // A journal may have come with a download, so it reaches nothing outside its folder.
            let is_plain =
                Path::new(&name).components().all(|step| matches!(step, Component::Normal(_)));
            let file = Some(self.folder().join(name))
                .filter(|file| is_plain && located(file).as_ref() == Some(file))?;
            swaps.push(Swap {
                shown: from_here(&file),
                file,
                old: contents(&mut body)?,
                new: contents(&mut body)?,
                permissions: None,
            });
        }
        Some((swaps, marks.len()))
    }

    /// Leaves no half of the change that it is of, and empties it.
    fn settle(&mut self) -> Result<(), SceneError> {
        let mut bytes = Vec::new();
        self.file.read_to_end(&mut bytes).map_err(|error| self.failed(&error))?;
        if let Some((swaps, written)) = self.read(&bytes) {
            self.undo_or_finish(&swaps, written)?;
        }
        self.file.set_len(0).map_err(|error| self.failed(&error))
    }

    /// It takes the change back, unless someone has since edited a file that was `written`.
    fn undo_or_finish(&self, swaps: &[Swap], written: usize) -> Result<(), SceneError> {
        let mut edited = Vec::new();
        for (index, swap) in swaps.iter().enumerate() {
            let present = swap.present()?;
            if present != swap.old && present != swap.new {
                edited.push(index);
            }
        }
        let is_built_on = edited.first().is_some_and(|&first| first < written);
        if is_built_on && let Some(&unwritten) = edited.last().filter(|&&last| last >= written) {
            let error = SceneError::new(format_args!(
                "a change to several files was cut off, and both {} and {} have been edited since; undo the edit of one, or delete this file and mend what `check` reports",
                swaps[edited[0]].shown.display(),
                swaps[unwritten].shown.display(),
            ));
            return Err(error.in_file(Some(&from_here(&self.path))));
        }
        for swap in swaps.iter().rev() {
            if is_built_on {
                swap.exchange(&swap.old, &swap.new)?;
            } else if swap.present()? == swap.new {
                swap.exchange(&swap.new, &swap.old)?;
            }
            // A write that was cut off has left this.
            Turn::at(&swap.file)?.clear_up();
        }
        Ok(())
    }

    fn end(self) -> Result<(), SceneError> {
        fs::remove_file(&self.path).map_err(|error| self.failed(&error))
    }
}

fn number(bytes: &mut &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(bytes.split_off(..size_of::<u64>())?.try_into().ok()?))
}

/// The next piece, which may stand for no file. `None` if the bytes end before it does.
fn contents(bytes: &mut &[u8]) -> Option<Option<Vec<u8>>> {
    match number(bytes)? {
        NO_FILE => Some(None),
        length => Some(Some(bytes.split_off(..usize::try_from(length).ok()?)?.to_vec())),
    }
}

/// Deals with each change that was cut off, in the folder at `path` and in those above it.
pub(crate) fn recover(path: &Path) -> Result<(), SceneError> {
    let path = located(path).unwrap_or_default();
    for folder in path.ancestors().filter(|folder| folder.join(NAME).is_file()) {
        let locked = Journal::lock(folder, false)
            .map_err(|error| cannot_write(&folder.join(NAME), &error))?;
        if let Some(mut journal) = locked {
            journal.settle()?;
            journal.end()?;
        }
    }
    Ok(())
}

/// Returns whether it has written, which it has not if another program has changed one of the files.
pub(super) fn write_all(project: &Project, swaps: &[Swap]) -> Result<bool, SceneError> {
    for swap in swaps.iter().filter(|swap| swap.new.is_some()) {
        disk::expect_replaceable(&swap.shown)?;
    }
    let first = match swaps {
        [] => return Ok(true),
        [only] => return only.exchange(&only.old, &only.new),
        [first, ..] => first,
    };
    let holds_all =
        |folder: &&Path| folder.is_dir() && swaps.iter().all(|swap| swap.file.starts_with(folder));
    let folder = [project.root()].into_iter().chain(first.file.ancestors().skip(1)).find(holds_all);
    let folder = folder
        .ok_or_else(|| SceneError::new("the files lie in no one folder; change them apart"))?;
    let locked =
        Journal::lock(folder, true).map_err(|error| cannot_write(&folder.join(NAME), &error))?;
    let mut journal = locked.expect("one is made");
    journal.settle()?;

    let mut written = 0;
    let mut attempt = || {
        journal.begin(swaps).map_err(|error| journal.failed(&error))?;
        for swap in project.counting(swaps.iter()) {
            if !swap.exchange(&swap.old, &swap.new)? {
                return Ok(false);
            }
            written += 1;
            journal.file.write_all(b".").map_err(|error| journal.failed(&error))?;
        }
        Ok(true)
    };
    let outcome = attempt();
    if outcome != Ok(true) {
        // If this fails too, the journal stays for the next command.
        for swap in swaps[..written].iter().rev() {
            swap.exchange(&swap.new, &swap.old)?;
        }
    }
    journal.end()?;
    outcome
}
