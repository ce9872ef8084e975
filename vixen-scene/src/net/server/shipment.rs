//! Filling the packets of one tick for one client.

use std::mem;
use std::ops::Range;

use super::stream::Stream;
use crate::net::difference::Difference;
use crate::net::image::are_alike;
use crate::net::packet::{
    self, CHECKSUM, FLAG_BITS, HAS_BASE, HAS_LAYOUT, HAS_STREAM, HAS_TYPES, IS_FAREWELL,
    LONGEST_PACKET, MOST_ACKNOWLEDGED, PACKET, SWAPS_LAYOUTS, push_bytes, push_number,
};
use crate::net::{Tick, UnitId};

/// One tick has no more packets, so that an acknowledgement can tell of them all.
const MOST_PACKETS: usize = MOST_ACKNOWLEDGED as usize / 2;
/// What an entry has beside its difference, and a piece of the stream beside its bytes, at most.
const ENTRY_HEAD: usize = 10;
const PIECE_HEAD: usize = 12;

/// What a client has of a unit once it has a packet.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likeness {
    /// The image that all share.
    Whole,
    /// That, without what is hidden from this client.
    Veiled,
    Absent,
}

/// What a packet holds.
pub(super) struct Manifest {
    pub(super) number: u64,
    pub(super) tick: Tick,
    pub(super) units: Vec<(UnitId, Likeness)>,
    pub(super) piece: Range<u64>,
}

pub(super) struct Shipment {
    client: u64,
    tick: Tick,
    next_number: u64,
    /// What is left for the open packet and those after it.
    budget: usize,
    /// The longest difference that an empty packet has room for.
    pub(super) longest_entry: usize,
    /// Where the list of types is to start, until the client has acknowledged a packet.
    pub(super) types_from: Option<usize>,
    pub(super) packets: Vec<Vec<u8>>,
    pub(super) manifests: Vec<Manifest>,
    open: Option<OpenPacket>,
}

struct OpenPacket {
    bytes: Vec<u8>,
    /// How long it may get, without its checksum.
    limit: usize,
    /// Where the byte of its sections is.
    sections: usize,
    manifest: Manifest,
    /// These four are what the next entry need not say.
    next_unit: UnitId,
    age: Tick,
    layout: Range<usize>,
    earlier_layout: Range<usize>,
}

impl OpenPacket {
    #[inline]
    fn has_layout(&self, layout: &[u8]) -> bool {
        are_alike(&self.bytes[self.layout.clone()], layout)
    }
}

impl Shipment {
    pub(super) fn new(
        client: u64,
        tick: Tick,
        next_number: u64,
        budget: usize,
        types_from: Option<usize>,
    ) -> Self {
        let mut shipment = Self {
            client,
            tick,
            next_number,
            budget,
            longest_entry: 0,
            types_from,
            packets: Vec::new(),
            manifests: Vec::new(),
            open: None,
        };
        // A later packet's number may take a byte more.
        let around = shipment.header().len() + 1 + ENTRY_HEAD + CHECKSUM;
        shipment.longest_entry = budget.min(LONGEST_PACKET).saturating_sub(around);
        shipment
    }

    /// It ends with the byte of the sections.
    fn header(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        packet::begin(&mut bytes, PACKET, self.client);
        push_number(&mut bytes, self.next_number);
        push_number(&mut bytes, self.tick.into());
        bytes.push(0);
        bytes
    }

    /// Closes the open one, and opens another if the budget has more than `needed` bytes for its contents.
    fn open_packet(&mut self, needed: usize) -> Option<&mut OpenPacket> {
        self.close();
        let mut bytes = self.header();
        let limit = self.budget.min(LONGEST_PACKET).checked_sub(CHECKSUM)?;
        let spare = limit
            .checked_sub(bytes.len() + needed)
            .filter(|_| self.packets.len() < MOST_PACKETS)?;
        let sections = bytes.len() - 1;
        bytes.reserve_exact(limit + CHECKSUM - bytes.len());
        if let Some(first) = self.types_from.filter(|_| self.packets.is_empty())
            && let Some(next) = packet::list_types(&mut bytes, first, spare.min(limit / 2))
        {
            bytes[sections] |= HAS_TYPES;
            self.types_from = Some(next);
        }
        let manifest =
            Manifest { number: self.next_number, tick: self.tick, units: Vec::new(), piece: 0..0 };
        self.next_number += 1;
        Some(self.open.insert(OpenPacket {
            bytes,
            limit,
            sections,
            manifest,
            next_unit: 0,
            age: 0,
            layout: 0..0,
            earlier_layout: 0..0,
        }))
    }

    pub(super) fn close(&mut self) {
        if let Some(OpenPacket { bytes, manifest, .. }) = self.open.take() {
            self.budget -= self.packets.push_mut(packet::seal(bytes)).len();
            self.manifests.push(manifest);
        }
    }

    /// A client that has acknowledged nothing gets a packet in each tick, so that another build is refused at once.
    pub(super) fn greet(&mut self) {
        if self.types_from.is_some() && self.packets.is_empty() && self.open.is_none() {
            self.open_packet(0);
        }
    }

    pub(super) fn say_farewell(&mut self, why: &str) {
        self.types_from = None;
        if let Some(open) = self.open_packet(2) {
            let room = open.limit - open.bytes.len() - 2;
            open.bytes[open.sections] = IS_FAREWELL;
            push_bytes(&mut open.bytes, &why.as_bytes()[..why.floor_char_boundary(room)]);
        }
    }

    /// Starts a packet with as much of `missing` as fits, and returns where that ends.
    pub(super) fn add_piece(&mut self, stream: &mut Stream, missing: Range<u64>) -> Option<u64> {
        let open = self.open_packet(PIECE_HEAD + 1)?;
        let room = open.limit - open.bytes.len() - PIECE_HEAD;
        let piece = missing.start..missing.end.min(missing.start + room as u64);
        open.bytes[open.sections] |= HAS_STREAM;
        push_number(&mut open.bytes, piece.start);
        push_number(&mut open.bytes, piece.end - piece.start);
        open.bytes.extend(stream.take(&piece));
        open.manifest.piece = piece;
        Some(open.manifest.piece.end)
    }

    /// `age` is that of its base. `None` if the budget has no room.
    #[inline]
    pub(super) fn add_entry(
        &mut self,
        unit: UnitId,
        likeness: Likeness,
        age: Tick,
        difference: Difference<'_>,
    ) -> Option<()> {
        let needed = ENTRY_HEAD + difference.len();
        let open = match &mut self.open {
            Some(open) if open.bytes.len() + needed <= open.limit && unit >= open.next_unit => open,
            _ => self.open_packet(needed)?,
        };
        let has_base = mem::replace(&mut open.age, age) != age;
        let swaps_layouts = !open.has_layout(difference.layout);
        if swaps_layouts {
            mem::swap(&mut open.layout, &mut open.earlier_layout);
        }
        let has_layout = swaps_layouts && !open.has_layout(difference.layout);
        let gap = unit - mem::replace(&mut open.next_unit, unit + 1);
        let flags = u64::from(has_base) * HAS_BASE
            + u64::from(has_layout) * HAS_LAYOUT
            + u64::from(swaps_layouts) * SWAPS_LAYOUTS;
        push_number(&mut open.bytes, u64::from(gap) << FLAG_BITS | flags);
        if has_base {
            push_number(&mut open.bytes, age.into());
        }
        if has_layout {
            open.layout = open.bytes.len()..open.bytes.len() + difference.layout.len();
            open.bytes.extend_from_slice(difference.layout);
        }
        difference.steps.iter().for_each(|&byte| open.bytes.push(byte));
        open.manifest.units.push((unit, likeness));
        Some(())
    }
}
