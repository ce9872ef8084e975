//! Scenes in binary: the same contents as the text, in columns.
//!
//! A file whose schemas and revision are this program's is decoded directly (`decode`). Any other is
//! turned into the text that it stands for (`render`) and read as that. So it loads exactly as its
//! RON would, with the same aliases, conversions and errors, by construction.

pub(crate) mod container;
mod decode;
#[cfg(feature = "record")]
pub(crate) mod delta;
mod encode;
mod render;
mod schema;
pub(crate) mod snapshot;
mod values;

use std::path::Path;

pub(crate) use container::is_binary;
pub(crate) use encode::write;

use crate::diagnostic::{SceneError, Source};
use crate::resolve::{self, ReadOptions, Resolved};

/// Bounds the recursion of the decoders. The limit on depth is checked on what they produce.
pub(crate) const DEEPEST_RECURSION: usize = 512;

pub(crate) fn read(
    bytes: &[u8],
    file: Option<&Path>,
    options: ReadOptions,
) -> Result<Resolved, SceneError> {
    let refuse = |error| SceneError::from(error).in_file(file);
    let container = container::Container::read(bytes).map_err(refuse)?;
    if container.revision > crate::migration::revision() {
        return Err(refuse(resolve::newer_revision(container.revision)));
    }
    if let Some(contents) = decode::directly(&container, options.limits).map_err(refuse)? {
        return Ok(Resolved::flat(contents.settle()).read_from(file));
    }
    let text = render::as_text(&container, options.limits).map_err(refuse)?;
    let source = Source { text: &text, file };
    resolve::decode_rendered(source, options)?.resolve(source, Vec::new())
}

/// The text that a file stands for, whatever the program's types are.
pub(crate) fn as_text(bytes: &[u8], options: ReadOptions) -> Option<String> {
    render::as_text(&container::Container::read(bytes).ok()?, options.limits).ok()
}

pub(crate) fn has_resources(bytes: &[u8]) -> bool {
    container::Container::read(bytes).is_ok_and(|container| !container.resources.is_empty())
}
