//! What the files of a level had when the editor looked at them.

use std::collections::BTreeMap;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::Limits;
use crate::file::moving::located;
use crate::file::prefabs::Pinned;
use crate::read::{Overlay, disk};

#[derive(Clone, PartialEq)]
pub(super) enum Found {
    Bytes(Arc<[u8]>),
    Missing,
    Unreadable,
}

impl Found {
    pub(super) fn at(file: &Path, limits: Limits) -> Self {
        match disk::read(file, limits) {
            Ok(bytes) => Self::Bytes(bytes.into()),
            Err(error) if error.io_error_kind() == Some(NotFound) => Self::Missing,
            Err(_) => Self::Unreadable,
        }
    }

    pub(super) fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct Sight {
    pub(super) level: Found,
    /// At any depth.
    pub(super) prefabs: BTreeMap<PathBuf, Found>,
}

impl Sight {
    pub(super) fn of_level(level: Found) -> Self {
        Self { level, prefabs: BTreeMap::new() }
    }

    /// What the same prefabs have now, and the level at `path`.
    pub(super) fn again(&self, path: &Path, limits: Limits) -> Self {
        let now = |file: &PathBuf| (file.clone(), Found::at(file, limits));
        Self { level: Found::at(path, limits), prefabs: self.prefabs.keys().map(now).collect() }
    }

    /// Has a load find the prefabs as they were.
    pub(super) fn overlay(&self) -> Overlay {
        let as_it_was = |(file, found): (&PathBuf, &Found)| match found {
            Found::Bytes(bytes) => Some((located(file)?, Some(bytes.clone()))),
            Found::Missing | Found::Unreadable => None,
        };
        Overlay::default().with(self.prefabs.iter().filter_map(as_it_was))
    }

    /// Adds the prefabs that it lacks. One that an `earlier` look has met is taken from that, so that
    /// a change which came while they were loaded is noticed.
    pub(super) fn add(&mut self, pinned: &[Pinned], earlier: Option<&Self>, limits: Limits) {
        let mut pending = Vec::from_iter(pinned.iter().map(|(_, prefab)| prefab));
        while let Some(prefab) = pending.pop() {
            let Some(file) = prefab.file.as_deref() else { continue };
            if !self.prefabs.contains_key(file) {
                let met = earlier.and_then(|earlier| earlier.prefabs.get(file)).cloned();
                self.prefabs
                    .insert(file.to_owned(), met.unwrap_or_else(|| Found::at(file, limits)));
                pending.extend(prefab.prefabs.iter().map(|(_, inner)| inner));
            }
        }
    }
}
