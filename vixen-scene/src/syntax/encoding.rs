//! From a file's bytes to text, and back.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use crate::diagnostic::{Diagnostic, SceneError, Source};

const BOM: &str = "\u{feff}";

/// The encoding that a file's byte order mark names, if it has one.
pub(crate) type Marked = Option<&'static Encoding>;

pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    file: Option<&Path>,
) -> Result<(Cow<'a, str>, Marked), SceneError> {
    let (text, encoding, is_damaged) = UTF_8.decode(bytes);
    if is_damaged {
        let at = text.find('\u{fffd}').unwrap_or(0);
        let name = encoding.name();
        let message =
            format_args!("the file's encoding is not {name}, or it is damaged; save it as UTF-8");
        return Err(Source { text: &text[..at], file }.fail((at..at, Diagnostic::error(message))));
    }
    Ok((text, Encoding::for_bom(bytes).map(|(encoding, _)| encoding)))
}

/// For looking at a file that may be damaged.
pub(crate) fn decode_lossily(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
}

/// encoding_rs reads UTF-16, but does not write it.
pub(crate) fn encode(text: &str, marked: Marked) -> Vec<u8> {
    let Some(encoding) = marked else { return text.into() };
    let text = [BOM, text].concat();
    if encoding == UTF_8 {
        return text.into();
    }
    let to_bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    text.encode_utf16().flat_map(to_bytes).collect()
}
