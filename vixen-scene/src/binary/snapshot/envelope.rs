//! What surrounds bytes that serve one build of a game: a header, and the build's types.

use std::fmt::Display;

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::catalogue::CATALOGUE;
use super::mismatch;
use crate::binary::container::{self, Input, push_count, push_text};
use crate::diagnostic::{Diagnostic, shortened};

const VIXEN: &str = env!("CARGO_PKG_VERSION");

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: U32,
    /// These two lie where a binary scene has them, and mean the same.
    checksum: U64,
    length: U64,
}

/// One format, and what is said of bytes that are not of it.
pub(crate) struct Envelope {
    /// As that of a binary scene, but for one letter.
    pub(crate) magic: [u8; 8],
    pub(crate) version: u32,
    /// In the plural.
    pub(crate) subject: &'static str,
    pub(crate) if_foreign: &'static str,
    pub(crate) if_damaged: &'static str,
    pub(crate) if_of_another_build: &'static str,
}

impl Envelope {
    pub(crate) fn is_around(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(&self.magic[..4])
    }

    /// Bytes to append a body of about this size to, and then to [`seal`](Self::seal).
    pub(crate) fn begin(size: usize) -> Vec<u8> {
        let mut out = Vec::with_capacity(CATALOGUE.bytes.len() + size + 1024);
        out.resize(size_of::<Header>(), 0);
        push_text(&mut out, VIXEN);
        push_count(&mut out, CATALOGUE.bytes.len());
        out.extend_from_slice(&CATALOGUE.bytes);
        out
    }

    pub(crate) fn seal(&self, mut out: Vec<u8>) -> Vec<u8> {
        let length = (out.len() as u64).into();
        let version = self.version.into();
        let header = Header { magic: self.magic, version, checksum: 0.into(), length };
        header.write_to_prefix(&mut out).expect("there is room for the header");
        let checksum = container::checksum(&out);
        let (header, _) = Header::mut_from_prefix(&mut out).expect("it starts with the header");
        header.checksum = checksum.into();
        out
    }

    /// The body, if the bytes are whole and of this build.
    pub(crate) fn open<'a>(&self, bytes: &'a [u8]) -> Result<Input<'a>, Diagnostic> {
        let mut input = self.after_header(bytes)?;
        let invalid = || self.damaged("their list of types is not valid");
        let vixen = input.text().ok_or_else(invalid)?;
        if vixen != VIXEN {
            let vixen = shortened(vixen);
            return Err(self.of_another_build(format_args!(
                "they are from Vixen {vixen:?}, and this is {VIXEN:?}"
            )));
        }
        let catalogue = input.blob().ok_or_else(invalid)?;
        if catalogue.0 != CATALOGUE.bytes {
            let difference = mismatch::first(catalogue).ok_or_else(invalid)?;
            return Err(self.of_another_build(difference));
        }
        Ok(input)
    }

    fn after_header<'a>(&self, bytes: &'a [u8]) -> Result<Input<'a>, Diagnostic> {
        let Self { magic, version, subject, if_foreign, if_damaged, .. } = *self;
        if !self.is_around(bytes) && !magic.starts_with(bytes) {
            return Err(Diagnostic::error(if_foreign));
        }
        let length = bytes.len() as u64;
        let cut = || {
            Diagnostic::error(format_args!("{subject} are cut short, after {length}; {if_damaged}"))
        };
        let mut input = Input(bytes);
        let header: Header = input.read().ok_or_else(cut)?;
        if header.magic != magic {
            return Err(self.damaged(
                "their first bytes were changed, as happens when they are copied as text",
            ));
        }
        if header.version != version {
            let theirs = header.version;
            return Err(self.of_another_build(format_args!(
                "their format is of version {theirs}, and not {version}"
            )));
        }
        if header.length > length {
            return Err(cut());
        }
        if header.length != length || header.checksum != container::checksum(bytes) {
            return Err(self.damaged("their checksum does not match"));
        }
        Ok(input)
    }

    pub(crate) fn damaged(&self, cause: &str) -> Diagnostic {
        Diagnostic::error(format_args!(
            "{} are damaged: {cause}; {}",
            self.subject, self.if_damaged
        ))
    }

    pub(super) fn of_another_build(&self, difference: impl Display) -> Diagnostic {
        let Self { subject, if_of_another_build: fix, .. } = self;
        Diagnostic::error(format_args!(
            "{subject} are from another build of the game: {difference}; {fix}"
        ))
    }
}
