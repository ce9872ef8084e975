//! Saving a scene whole, over whatever the file had.

use std::mem;
use std::path::Path;

use super::{Scene, disk};
use crate::contents::{ByEntity, Diff};
use crate::diagnostic::SceneError;
use crate::document::{Comments, Document};
use crate::resolve::{self, ReadOptions};
use crate::syntax::encoding;

impl Scene {
    /// Saves the scene as text, with every field. [`SceneFile::sync`](crate::SceneFile::sync)
    /// changes a level in place instead.
    ///
    /// It replaces the file atomically, keeping its permissions and its group, and goes through a
    /// symbolic link. Over an existing scene it keeps the attributes, the line ends, and the
    /// comments of the entities and components that are still there.
    ///
    /// # Errors
    /// If the file cannot be written, or would be too large to read. The old one is then whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let (path, scene) = (path.as_ref(), ByEntity::new(&self.contents));
        let comments = self.comments_of(path, &scene).unwrap_or(Comments::NONE);
        let too_long = || SceneError::from(self.limits.too_long()).in_file(Some(path));
        let text = scene.to_text(&comments, self.limits.file_size).ok_or_else(too_long)?;
        disk::write(path, text.as_bytes(), self.limits)
    }

    /// Saves the scene in binary, as [`write`](Self::write) saves text.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_binary(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        disk::write(path.as_ref(), &self.to_bytes(), self.limits)
    }

    /// The comments of the text at `path`, even a broken one, by the entities of `new`.
    fn comments_of(&self, path: &Path, new: &ByEntity<'_>) -> Option<Comments> {
        let bytes = path.is_file().then(|| disk::read(path, self.limits))?.ok()?;
        let (text, _) = encoding::decode(&bytes, None).ok()?;
        let document = Document::salvage(&text, self.limits);
        let mut comments = Comments::of(&document, &text);
        if !comments.entities.is_empty() {
            let options = ReadOptions { keep_unknown: true, limits: self.limits };
            let old = resolve::salvage(&document.tree, document.entities(), options);
            let old = ByEntity::new(&old);
            let mut diff = Diff::new(&old, new);
            diff.pair_by_id();
            diff.pair_by_likeness();
            let by_old = mem::take(&mut comments.entities).into_iter();
            comments.entities =
                by_old.filter_map(|(old, kept)| Some((diff.successors[old]?, kept))).collect();
        }
        Some(comments)
    }
}
