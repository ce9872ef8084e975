//! From what a file says to what a scene holds: types, values, ids, references, limits and
//! prefabs.
//!
//! A text is first [decoded](Decoded), alone. That tells which prefabs it names and how large it
//! will be. Given those prefabs, it is then [resolved](Resolved).

mod brackets;
mod entity;
mod names;
mod options;
mod overrides;
mod prefabs;
mod references;
mod resolved;
pub(crate) mod spelling;
mod value;

pub(crate) use names::{component_named, isotope_key, set_key, set_route, set_target, values_of};
pub use options::ReadOptions;
pub(crate) use prefabs::{Mention, Prefabs, Removals};
pub(crate) use references::no_such_id;
pub(crate) use resolved::{Item, Provenance, Resolved};

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::contents::{Contents, Size};
use crate::diagnostic::{Report, SceneError, Source};
use crate::document::{Document, WrittenEntity};
use crate::syntax::Tree;
use entity::Resolver;
use overrides::Override;
use references::Ids;

/// Past so many decoded bytes, and so many for each byte of text, a scene is only measured at
/// first. A small file of huge components is then refused before they are allocated.
const BYTES_ON_TRUST: u64 = 64 << 20;
const GROWTH_ON_TRUST: u64 = 16;

/// What one text says, with its values decoded. It counts only if the report has no errors.
#[derive(Default)]
pub(crate) struct Decoded {
    /// An entity for each item of the text's list. A parent or a reference is still an offset.
    /// For a `set`, it has a component that is zero but at that path.
    pub(crate) written: Contents,
    pub(crate) report: Report,
    /// Each path that the text names as a prefab, once.
    pub(crate) mentions: Vec<Mention>,
    options: ReadOptions,
    ids: Ids,
    overrides: Vec<Override>,
    size: Option<Size>,
}

/// Whether a load is for the contents alone, or for the document too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    Contents,
    Document,
}

pub(crate) fn decode<'s>(
    source: Source<'s>,
    options: ReadOptions,
    keep: Keep,
) -> Result<(Document<'s>, Decoded), SceneError> {
    let limits = options.limits;
    let trusted = BYTES_ON_TRUST.max(source.text.len() as u64 * GROWTH_ON_TRUST);
    let mut allowed = trusted.min(limits.decoded_size);
    loop {
        let mut resolver = Resolver::new(options, allowed);
        let document = Document::stream(source, limits, keep == Keep::Contents, &mut |node| {
            resolver.entity(&WrittenEntity::new(node));
            if resolver.budget.spent > limits.decoded_size {
                return Err((node.span(), limits.too_large_decoded()));
            }
            Ok(())
        })?;
        if resolver.budget.spent <= allowed {
            let mut decoded = resolver.finish();
            document.check(&mut decoded.report);
            return Ok((document, decoded));
        }
        allowed = limits.decoded_size;
    }
}

/// What can be made of some entities, whatever is wrong with them.
pub(crate) fn salvage<'t>(
    entities: impl Iterator<Item = WrittenEntity<'t>>,
    options: ReadOptions,
) -> Decoded {
    let mut resolver = Resolver::new(options.keep_unknown(true), options.limits.decoded_size);
    entities.for_each(|entity| resolver.entity(&entity));
    resolver.finish()
}

impl Decoded {
    /// `prefabs` has one for each of the mentions.
    pub(crate) fn resolve(
        self,
        source: Source<'_>,
        prefabs: Vec<Arc<Resolved>>,
    ) -> Result<Resolved, SceneError> {
        let (resolved, report) = self.expand(source.text, prefabs, Removals::Applied);
        let (file, text_hash) = (source.file.map(Arc::from), Some(xxh3_64(source.text.as_bytes())));
        Ok(Resolved { warnings: report.finish(source)?, file, text_hash, ..resolved })
    }

    /// As [`resolve`](Self::resolve), whatever is wrong.
    pub(crate) fn expand(
        mut self,
        text: &str,
        prefabs: Vec<Arc<Resolved>>,
        removals: Removals,
    ) -> (Resolved, Report) {
        let tree = Tree::of_leaves(text);
        if !self.overrides.is_empty() {
            return prefabs::expand(self, &tree, prefabs, removals);
        }
        let parents = self.written.batch.entities.iter().map(|entity| entity.parent).collect();
        let find = |id: &str| self.ids.get(id).map(|bearer| Some(bearer.item));
        references::resolve(&find, parents, &mut self.written, &tree, &mut self.report);
        (Resolved::flat(self.written), self.report)
    }
}
