//! Snapshots as bytes: the state of a world exactly, for the same code on any machine.
//!
//! ```text
//! Header, Vixen's version, the catalogue of the program's types
//! the tick, the count of scenes, the slots, the hierarchy
//! each group of rows: how it is stored, its holders, and each column's type, values and ticks
//! the looks for additions, the resources, the last runs of systems, the logs of events
//! the unknown resources
//! ```
//!
//! Values are encoded as in a binary scene, except that a reference is the bits of its handle.

mod catalogue;
mod envelope;
#[cfg(feature = "record")]
pub(crate) mod labels;
mod mismatch;
#[cfg(feature = "record")]
pub(crate) mod probe;
mod reader;
#[cfg(feature = "record")]
pub(crate) mod sections;
mod writer;

use vixen_ecs::__dynamic::{ComponentType, Values};

use crate::diagnostic::Limits;
pub(crate) use envelope::Envelope;
pub(crate) use reader::read;
pub(crate) use writer::{expect_distinct, write};

pub(crate) use super::container::{Input, push_count, push_text};

const SNAPSHOT: Envelope = Envelope {
    magic: *b"\x89VXN\r\n\x1a\n",
    version: 1,
    subject: "the snapshot bytes",
    if_foreign: "these are no snapshot bytes; a scene or a save game is read by `Scene::from_bytes`",
    if_damaged: "send them again",
    if_of_another_build: "run one build on both sides, or use a save game",
};

pub(crate) fn is_snapshot(bytes: &[u8]) -> bool {
    SNAPSHOT.is_around(bytes)
}

/// A hidden component, which is not reflected and yet is carried.
pub(crate) struct HiddenType {
    pub(crate) ty: fn() -> &'static ComponentType,
    pub(crate) write: fn(&mut Vec<u8>, &Values),
    /// Reads so many values. Each takes at least a byte, and no more memory than `footprint` and
    /// the length of its bytes.
    pub(crate) read: fn(&mut Input<'_>, usize, Limits) -> Option<Values>,
    pub(crate) footprint: usize,
}

/// The first byte of a type, of a store and of a log says which of these it is.
mod tag {
    pub(super) const LISTED: u8 = 0;
    pub(super) const TRANSIENT: u8 = 1;
    pub(super) const HIDDEN: u8 = 2;

    pub(super) const TABLE: u8 = 0;
    pub(super) const SPARSE: u8 = 1;
    pub(super) const ISOTOPE: u8 = 2;
    pub(super) const EDGES: u8 = 3;

    pub(super) const DERIVED: u8 = 0;
    pub(super) const REMOVALS: u8 = 1;
    pub(super) const NOTHING: u8 = 2;
}
