//! From what a file says to what a scene holds: types, values, ids, references and limits.

mod brackets;
mod entity;
mod names;
mod options;
mod references;
pub(crate) mod spelling;
mod value;

pub(crate) use names::{component_named, isotope_key, values_of};
pub use options::ReadOptions;
pub(crate) use references::no_such_id;

use crate::contents::Contents;
use crate::diagnostic::{Report, SceneError, Source};
use crate::document::{Document, WrittenEntity};
use crate::syntax::Tree;
use entity::Resolver;

/// Past so many decoded bytes, and so many for each byte of text, a scene is only measured at
/// first. A small file of huge components is then refused before they are allocated.
const BYTES_ON_TRUST: u64 = 64 << 20;
const GROWTH_ON_TRUST: u64 = 16;

/// A text that is RON. The contents count only if the report has no errors.
pub(crate) struct Loaded<'s> {
    pub(crate) document: Document<'s>,
    pub(crate) contents: Contents,
    pub(crate) report: Report,
}

/// Whether a load is for the contents alone, or for the document too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    Contents,
    Document,
}

pub(crate) fn load<'s>(
    source: Source<'s>,
    options: ReadOptions,
    keep: Keep,
) -> Result<Loaded<'s>, SceneError> {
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
            let (contents, mut report) = resolver.finish(&document.tree);
            document.check(&mut report);
            return Ok(Loaded { document, contents, report });
        }
        allowed = limits.decoded_size;
    }
}

/// What can be made of some entities of `tree`, whatever is wrong with them.
pub(crate) fn salvage<'t>(
    tree: &Tree<'_>,
    entities: impl Iterator<Item = WrittenEntity<'t>>,
    options: ReadOptions,
) -> Contents {
    let mut resolver = Resolver::new(options.keep_unknown(true), options.limits.decoded_size);
    entities.for_each(|entity| resolver.entity(&entity));
    resolver.finish(tree).0
}
