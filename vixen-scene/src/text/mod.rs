//! Scenes as RON.
//!
//! Reading has three layers. ron checks the syntax, one entity at a time, into a small tree with
//! offsets (`parse`, `tree`). `entity` walks an entity's keys, and `decode` fills in each value.

mod comments;
mod decimals;
mod decode;
pub(crate) mod encoding;
mod entity;
mod layout;
pub(crate) mod literal;
pub(crate) mod lookahead;
mod number;
mod parse;
mod read;
mod references;
pub(crate) mod tree;
mod value;
mod write;

pub(crate) use comments::Comments;
pub(crate) use entity::isotope_key;
pub(crate) use layout::{Entries, Entry, Layout};
pub(crate) use parse::parse_value;
pub(crate) use read::{Site, Trace, Tracer, read};
pub(crate) use value::ValueWriter;
pub(crate) use write::write;

/// The version that is written, and the newest that is read.
pub(crate) const VERSION: u32 = 1;
