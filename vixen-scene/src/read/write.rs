//! Saving a scene whole, over whatever the file had.

use std::mem;
use std::path::Path;

use super::disk::{self, Turn};
use crate::binary;
use crate::contents::{ByEntity, Contents};
use crate::diagnostic::{SceneError, Source};
use crate::diff::Diff;
use crate::document::{Comments, Document, Splices};
use crate::live::Scene;
use crate::migration::revision;
use crate::resolve::migrate;
use crate::resolve::{self, ReadOptions, Removals};
use crate::syntax::{Node, encoding};

impl Scene {
    /// Saves the scene as text, with every field. [`SceneFile::sync`](crate::SceneFile::sync)
    /// changes a level in place instead.
    ///
    /// It replaces the file atomically, keeping its permissions and its group, and goes through a
    /// symbolic link. Over an existing scene it keeps the attributes, the line ends, and the
    /// comments of the entities and components that are still there. A capture that has no
    /// resources also keeps those of a level.
    ///
    /// # Errors
    /// If the file cannot be written, would be too large to read, has instances of prefabs, which
    /// this would flatten, or has resources that cannot be kept. The old one is then whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        let turn = Turn::at(path)?;
        let old = self.old_text(path)?;
        let document = self.replaceable(&old, path)?;
        let comments = self.comments_of(&document, &old, &self.flat());
        let text = self.text_with(&comments, path)?;
        let kept = self.with_resources_of(&document, &old, || Ok(text.clone()), path)?;
        turn.write(kept.unwrap_or(text).as_bytes(), self.limits())
    }

    /// Saves the scene in binary, as [`write`](Self::write) saves text.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_binary(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        let turn = Turn::at(path)?;
        let old = self.old_text(path)?;
        let document = self.replaceable(&old, path)?;
        let text = || self.text_with(&Comments::NONE, path);
        let bytes = match self.with_resources_of(&document, &old, text, path)? {
            Some(text) => self.lenient().from_ron(&text)?.to_bytes(),
            None => self.to_bytes(),
        };
        turn.write(&bytes, self.limits())
    }

    fn lenient(&self) -> ReadOptions {
        ReadOptions { keep_unknown: true, limits: self.limits() }
    }

    fn text_with(&self, comments: &Comments, path: &Path) -> Result<String, SceneError> {
        let limits = self.limits();
        let text = ByEntity::new(&self.flat()).to_text(comments, revision(), limits.file_size);
        text.ok_or_else(|| SceneError::from(limits.too_long()).in_file(Some(path)))
    }

    /// Only a capture lacks resources without saying that there are none.
    fn keeps_resources(&self) -> bool {
        self.is_captured() && self.contents().resources.is_none()
    }

    /// As much of the file as may have to be kept. A damaged byte hides none of the rest.
    fn old_text(&self, path: &Path) -> Result<String, SceneError> {
        if !path.is_file() {
            return Ok(String::new());
        }
        let bytes = disk::read(path, self.limits())?;
        if !binary::is_binary(&bytes) {
            return Ok(encoding::decode_lossily(&bytes));
        }
        if self.keeps_resources() && binary::has_resources(&bytes) {
            return Ok(binary::as_text(&bytes, self.lenient()).unwrap_or_default());
        }
        Ok(String::new())
    }

    /// The `new` text with the resources of the `old` one, if there are any to keep.
    fn with_resources_of(
        &self,
        document: &Document<'_>,
        old: &str,
        new: impl FnOnce() -> Result<String, SceneError>,
        path: &Path,
    ) -> Result<Option<String>, SceneError> {
        let Some(map) = document.key("resources").filter(|_| self.keeps_resources()) else {
            return Ok(None);
        };
        let is_record = |key: Node<'_>| key.label().as_deref() == Some("VixenSave");
        if map.is_empty() || map.labels().any(is_record) || document.key("order").is_some() {
            return Ok(None);
        }
        let new = new()?;
        let attempt = || {
            let source = Source { text: old, file: Some(path) };
            let current = match migrate(source, self.limits(), None)? {
                Some((_, splices)) => splices.apply(old, 0..old.len()),
                None => old.to_owned(),
            };
            let current = Document::salvage(&current, self.limits());
            let map = current.key("resources").map_or("{}", Node::source);
            let mut splices = Splices::default();
            let fresh = Document::parse(Source { text: &new, ..source }, self.limits())?;
            fresh.set_keys(&mut splices, [("resources", map.to_owned())]);
            let text = splices.apply(&new, 0..new.len());
            self.lenient().from_ron(&text).map(|_| Some(text))
        };
        attempt().map_err(|error: SceneError| {
            let cause = error.diagnostics[0].message();
            let error = SceneError::new(format_args!(
                "the file has resources, which a capture would keep and cannot: {cause}. Or save with `SceneFile::sync`, or under another name"
            ));
            error.in_file(Some(path))
        })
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
            let (old, _) = resolve::salvage(document.entities(), self.lenient()).expand(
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
