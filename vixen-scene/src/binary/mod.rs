//! Scenes in binary: the same contents as the text, in columns.
//!
//! A file whose schemas are those of this program is decoded directly (`decode`). Any other is
//! turned into the text that it stands for (`render`) and read as that. So it loads exactly as its
//! RON would, with the same aliases, conversions and errors, by construction.

mod container;
mod decode;
mod encode;
mod render;
mod schema;

use std::path::Path;

pub(crate) use container::is_binary;
pub(crate) use encode::write;

use crate::contents::Contents;
use crate::diagnostic::{Diagnostic, SceneError, Source};
use crate::resolve::{self, Keep, Loaded, ReadOptions};

/// Bounds the recursion of the decoders. The limit on depth is checked on what they produce.
const DEEPEST_RECURSION: usize = 512;

/// The contents and the warnings.
pub(crate) fn read(
    bytes: &[u8],
    file: Option<&Path>,
    options: ReadOptions,
) -> Result<(Contents, Vec<Diagnostic>), SceneError> {
    let refuse = |error| SceneError::from(error).in_file(file);
    let container = container::Container::read(bytes).map_err(refuse)?;
    if let Some(contents) = decode::directly(&container, options.limits).map_err(refuse)? {
        return Ok((contents.settle(), Vec::new()));
    }
    let text = render::as_text(&container, options.limits).map_err(refuse)?;
    let source = Source { text: &text, file };
    let Loaded { contents, report, .. } = resolve::load(source, options, Keep::Contents)?;
    Ok((contents, report.finish(source)?))
}
