//! Saving a scene whole, over whatever the file had.

use std::mem;
use std::path::Path;

use super::disk;
use crate::binary;
use crate::contents::{ByEntity, Contents};
use crate::diagnostic::SceneError;
use crate::diff::Diff;
use crate::document::{Comments, Document};
use crate::live::Scene;
use crate::resolve::{self, ReadOptions, Removals};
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
    /// If the file cannot be written, would be too large to read, or has instances of prefabs,
    /// which this would flatten. The old one is then whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let (path, contents, limits) = (path.as_ref(), self.flat(), self.limits());
        let (scene, old) = (ByEntity::new(&contents), self.old_text(path).unwrap_or_default());
        let document = self.replaceable(&old, path)?;
        let too_long = || SceneError::from(limits.too_long()).in_file(Some(path));
        let comments = self.comments_of(&document, &old, &contents);
        let text = scene
            .to_text(&comments, crate::migration::revision(), limits.file_size)
            .ok_or_else(too_long)?;
        disk::write(path, text.as_bytes(), limits)
    }

    /// Saves the scene in binary, as [`write`](Self::write) saves text.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_binary(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        self.replaceable(&self.old_text(path).unwrap_or_default(), path)?;
        disk::write(path, &self.to_bytes(), self.limits())
    }

    fn old_text(&self, path: &Path) -> Option<String> {
        let bytes = path.is_file().then(|| disk::read(path, self.limits()))?.ok()?;
        (!binary::is_binary(&bytes)).then(|| Some(encoding::decode(&bytes, None).ok()?.0.into()))?
    }

    /// What can be read of the text that is to be replaced, even if it is broken.
    fn replaceable<'s>(&self, text: &'s str, path: &Path) -> Result<Document<'s>, SceneError> {
        let document = Document::salvage(text, self.limits());
        if document.has_instances(text) {
            let error = SceneError::new(
                "the file has instances of prefabs, which saving a whole scene over it would flatten; save with `SceneFile::sync`, or under another name",
            );
            return Err(error.in_file(Some(path)));
        }
        Ok(document)
    }

    /// The comments of the old text, by the entities of `new`.
    fn comments_of(&self, document: &Document<'_>, text: &str, new: &Contents) -> Comments {
        let mut comments = Comments::of(document, text);
        if !comments.entities.is_empty() {
            let options = ReadOptions { keep_unknown: true, limits: self.limits() };
            let (old, _) = resolve::salvage(document.entities(), options).expand(
                text,
                Vec::new(),
                Removals::Applied,
            );
            let [before, after] = [&old.contents, new].map(ByEntity::new);
            let mut diff = Diff::new(&before, &after);
            diff.pair_by_id();
            diff.pair_by_likeness();
            let mut by_item = mem::take(&mut comments.entities);
            let moved = |(entity, new)| {
                Some((new, by_item.remove(&(old.provenance(entity).item as usize))?))
            };
            comments.entities = diff.pairs().filter_map(moved).collect();
        }
        comments
    }
}
