//! The files that this editor has moved. An undo or a paste may bring their old paths back.

use std::path::{Path, PathBuf};

use crate::file::moving::located;

/// A file or a folder, by where it really was and is.
#[derive(Clone)]
pub struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Move {
    /// Where a file is now, if it has moved.
    pub fn place_of(&self, old: &Path) -> Option<PathBuf> {
        let old = located(old)?;
        let within = old.strip_prefix(&self.from).ok()?;
        located(&if old == self.from { self.to.clone() } else { self.to.join(within) })
    }
}

/// Where the `moves`, in their order, have taken a file that is missing.
pub(super) fn last_place(moves: &[Move], old: &Path) -> Option<PathBuf> {
    let follow = |place: PathBuf, next: &Move| next.place_of(&place).unwrap_or(place);
    if old.exists() { None } else { Some(moves.iter().fold(old.to_owned(), follow)) }
}
