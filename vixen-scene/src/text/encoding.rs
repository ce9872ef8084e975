//! From a file's bytes to text, and back.

use std::borrow::Cow;
use std::path::Path;

use crate::report::fatal;
use crate::{Diagnostic, SceneError};

const BOM: &str = "\u{feff}";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16 { is_big_endian: bool },
}

pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    file: Option<&Path>,
) -> Result<(Cow<'a, str>, Encoding), SceneError> {
    let refuse = |read: &str, cause: &str| {
        let error =
            Diagnostic::error(format_args!("the file's encoding is {cause}; save it as UTF-8"));
        Err(fatal(read, file, read.len()..read.len(), error))
    };
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => refuse("", "UTF-32"),
        [first @ 0xFF, 0xFE, rest @ ..] | [first @ 0xFE, 0xFF, rest @ ..] => {
            let (is_big_endian, (pairs, odd_byte)) = (*first == 0xFE, rest.as_chunks());
            let units = pairs.iter().map(|&pair| {
                if is_big_endian { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) }
            });
            let mut text = String::with_capacity(pairs.len());
            let is_whole =
                char::decode_utf16(units).all(|unit| unit.map(|unit| text.push(unit)).is_ok());
            if !is_whole || !odd_byte.is_empty() {
                return refuse(&text, "UTF-16, but damaged or cut");
            }
            Ok((text.into(), Encoding::Utf16 { is_big_endian }))
        }
        [0, ..] | [_, 0, ..] => {
            refuse("", "not UTF-8, and may be UTF-16 without a byte order mark")
        }
        _ => match str::from_utf8(bytes) {
            Ok(text) if text.starts_with(BOM) => {
                Ok((without_bom(text).into(), Encoding::Utf8WithBom))
            }
            Ok(text) => Ok((text.into(), Encoding::Utf8)),
            Err(error) => {
                let read = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
                refuse(without_bom(&read), "not UTF-8, and may be Windows-1252 or Latin-1")
            }
        },
    }
}

impl Encoding {
    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => [BOM, text].concat().into(),
            Self::Utf16 { is_big_endian } => {
                let units = BOM.encode_utf16().chain(text.encode_utf16());
                units
                    .flat_map(
                        |unit| if is_big_endian { unit.to_be_bytes() } else { unit.to_le_bytes() },
                    )
                    .collect()
            }
        }
    }
}

/// The line end that the text uses first.
pub(crate) fn line_end(text: &str) -> &'static str {
    if text.find('\n').is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
}
