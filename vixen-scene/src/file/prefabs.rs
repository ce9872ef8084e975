//! Loading the prefabs of a file one by one.

use std::sync::Arc;

use super::SceneFile;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::Document;
use crate::migration::revision;
use crate::resolve::{self, Mention, Resolved};
use crate::syntax::literal::{push_text, spelt};

/// A prefab that a load gets by its path, whatever its file says now.
pub(crate) type Pinned = (Mention, Arc<Resolved>);

impl SceneFile {
    /// A scene of one instance, of the prefab that this file would name by `path`.
    pub(crate) fn load_prefab(
        &self,
        path: &str,
        pinned: &[Pinned],
    ) -> Result<Resolved, SceneError> {
        let path = spelt(push_text, path);
        let text = format!("(revision: {}, entities: [(prefab: {path})])", revision());
        self.load(&text, pinned).map_err(|mut error| {
            // No file has the line that this text's own errors would quote.
            for diagnostic in &mut error.diagnostics {
                if diagnostic.file() == self.path.as_deref() {
                    let file = diagnostic.file.take();
                    *diagnostic = Diagnostic::error(diagnostic.message());
                    diagnostic.file = file;
                }
            }
            error
        })
    }

    /// The prefabs that a document names, with a stand-in for each that cannot be loaded.
    pub(super) fn prefabs_or_stand_ins(
        &self,
        document: &Document<'_>,
    ) -> Result<Vec<Pinned>, SceneError> {
        let limits = self.options.limits;
        let instances = document.entities().filter(|row| row.prefab.is_some());
        let mut prefabs = Vec::new();
        let mut bytes = 0;
        for mention in resolve::salvage(instances, self.options).mentions {
            let prefab = match self.load_prefab(&mention.path, &[]) {
                Ok(instance) => instance.prefabs[0].1.clone(),
                Err(_) => Arc::new(Resolved::stand_in()),
            };
            bytes += prefab.size().bytes;
            if bytes > limits.decoded_size {
                return Err(self.refuse(limits.too_large_decoded()));
            }
            prefabs.push((mention, prefab));
        }
        Ok(prefabs)
    }
}
