//! Replication: a server's values on its clients, by field, over packets that may be lost.
//!
//! What is sent as a whole is a *unit*: an entity's slot, or a resource. Its *image* is a list of
//! words, about one for each field. A packet has, for some units, how the image of its tick differs
//! from one that the client has acknowledged. Events, and differences too large for a packet, go
//! through a *stream*, which is sent again until all of it has come.

mod client;
mod difference;
mod image;
mod outline;
mod packet;
mod ranges;
mod scalars;
mod scale;
mod server;
mod types;
mod words;

pub use client::Replica;
pub use server::{ClientId, Packets, Replicator};

/// The server's count of its updates. The first is 1.
type Tick = u32;

/// The number of a unit. The resources come first, and then the slots.
type UnitId = u32;

/// For how many ticks the server remembers an image that it has replaced.
const MEMORY: Tick = 64;
/// In one image, or in one tick's events of one type.
const MOST_WORDS: usize = 1 << 22;
/// How far the stream runs ahead of its first missing byte.
const STREAM_WINDOW: u64 = 1 << 20;
/// No word takes more than 10 bytes, and its share of a mask.
const LONGEST_RECORD: u64 = 11 * MOST_WORDS as u64;
