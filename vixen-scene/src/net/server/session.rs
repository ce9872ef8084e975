//! What one client has, and what it is yet to get.

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;

use super::images::{Encodings, Images};
use super::imaging::{Draft, Place, veiled};
use super::shipment::{Likeness, Manifest, Shipment};
use super::stream::Stream;
use super::veils::Veils;
use super::visibility::Visibility;
use crate::net::difference::Differ;
use crate::net::packet::{self, ACKNOWLEDGEMENT, MOST_ACKNOWLEDGED, Reader};
use crate::net::ranges::Ranges;
use crate::net::types::TYPES;
use crate::net::{MEMORY, STREAM_WINDOW, Tick, UnitId};

/// A client that leaves more bytes of events unacknowledged has failed.
const MOST_BACKLOG: usize = 16 << 20;

/// One unit, as far as one client is concerned. Each tick is 0 for never.
#[derive(Clone, Copy, Default)]
struct Standing {
    /// The client is in step once it has acknowledged this tick, or a later one.
    due: Tick,
    acknowledged: Tick,
    /// That of the image which both sides have.
    base: Tick,
    is_base_veiled: bool,
    sent: Tick,
    /// The last in which it was sent as present, unless the client is known to have dropped it.
    shown: Tick,
    /// While a difference of it is in the stream, it gets no other.
    is_streaming: bool,
}

/// A difference that is in the stream.
struct Streamed {
    bytes: Range<u64>,
    unit: UnitId,
    tick: Tick,
    likeness: Likeness,
}

pub(super) struct Session {
    client: u64,
    pub(super) visibility: Visibility,
    pub(super) failure: Option<String>,
    standings: Vec<Standing>,
    veils: Veils,
    /// A bit for each unit that may be due.
    pending: Vec<u64>,
    /// The unit at which the last packets ran out of room, so that none starves.
    cursor: UnitId,
    stream: Stream,
    streamed: VecDeque<Streamed>,
    /// Of the last packets that have not been acknowledged. Their numbers rise.
    in_flight: VecDeque<Manifest>,
    next_number: u64,
    last_shipment: Tick,
    /// The stream and the entries take turns at coming first.
    is_streams_turn: bool,
    types_from: Option<usize>,
}

impl Session {
    pub(super) fn new(client: u64, visibility: Visibility, images: &Images) -> Self {
        let mut session = Self {
            client,
            visibility,
            failure: None,
            standings: Vec::new(),
            veils: Veils::default(),
            pending: Vec::new(),
            cursor: 0,
            stream: Stream::default(),
            streamed: VecDeque::new(),
            in_flight: VecDeque::new(),
            next_number: 0,
            last_shipment: 0,
            is_streams_turn: true,
            types_from: Some(0),
        };
        session.make_due(0..images.units.len() as UnitId, images.tick, images);
        session
    }

    fn make_due(&mut self, units: impl IntoIterator<Item = UnitId>, tick: Tick, images: &Images) {
        self.standings.resize(images.units.len(), Standing::default());
        self.pending.resize(images.units.len().div_ceil(64), 0);
        for unit in units {
            if let Some(standing) = self.standings.get_mut(unit as usize) {
                standing.due = tick;
                self.pending[unit as usize / 64] |= 1 << (unit % 64);
            }
        }
    }

    pub(super) fn note_changes(&mut self, images: &Images) {
        self.make_due(images.changed.iter().copied(), images.tick, images);
    }

    pub(super) fn fail(&mut self, why: &str) {
        self.failure.get_or_insert_with(|| why.to_owned());
        self.stream = Stream::default();
        self.streamed = VecDeque::new();
        self.in_flight = VecDeque::new();
    }

    pub(super) fn add_events(&mut self, events: &Draft, images: &Images) {
        if self.failure.is_some() {
            return;
        }
        let of_units: u64 = self
            .streamed
            .iter()
            .map(|streamed| streamed.bytes.end - streamed.bytes.start.max(self.stream.start()))
            .sum();
        if self.stream.backlog() - of_units as usize > MOST_BACKLOG {
            return self.fail("it has left more than 16 MiB of events unacknowledged");
        }
        // The client holds events back until it has news of their entities, even if those die first.
        for reference in
            events.references.iter().filter(|reference| reference.place != Place::Nowhere)
        {
            if self.visibility.shows(reference.target) {
                self.standings[TYPES.unit_of(reference.target) as usize].shown = images.tick;
            }
        }
        let veiled =
            veiled(&events.words, &events.references, |target| self.visibility.shows(target));
        let mut differ = Differ::default();
        self.stream.add_record(
            None,
            images.tick,
            0,
            differ.between(&[], veiled.as_deref().unwrap_or(&events.words)),
        );
    }

    pub(super) fn packets(
        &mut self,
        images: &Images,
        encodings: &mut Encodings,
        budget: usize,
    ) -> Vec<Vec<u8>> {
        if images.tick == 0 {
            return Vec::new();
        }
        let is_first = mem::replace(&mut self.last_shipment, images.tick) != images.tick;
        let switched = mem::take(&mut self.visibility.switched);
        // One that has been sent in this tick must be sent in the next too.
        let due = images.tick + Tick::from(!is_first);
        self.make_due(switched.iter().copied().chain(images.referrers(&switched)), due, images);

        let types_from = self.types_from.filter(|_| is_first);
        let mut shipment =
            Shipment::new(self.client, images.tick, self.next_number, budget, types_from);
        if self.failure.is_some() {
            // The cause may tell of what is not the client's to see.
            if is_first {
                shipment.say_farewell("the server can no longer keep it in step");
            }
        } else {
            self.fill(&mut shipment, images, encodings, is_first);
        }
        shipment.close();
        self.types_from = shipment.types_from.or(self.types_from);
        self.next_number += shipment.packets.len() as u64;
        self.in_flight.extend(shipment.manifests);
        self.in_flight.drain(..self.in_flight.len().saturating_sub(MOST_ACKNOWLEDGED as usize));
        shipment.packets
    }

    /// The stream goes round once in a tick.
    fn fill(
        &mut self,
        shipment: &mut Shipment,
        images: &Images,
        encodings: &mut Encodings,
        is_first: bool,
    ) {
        let is_streams_turn = self.is_streams_turn;
        self.is_streams_turn ^= is_first;
        let mut earlier_end = self.stream.start();
        if is_streams_turn || !is_first {
            earlier_end = self.stream.end();
            if is_first {
                self.add_pieces(shipment, self.stream.lap());
            }
        }
        self.add_entries(shipment, images, encodings);
        let lap = self.stream.lap().map(|stretch| stretch.start.max(earlier_end)..stretch.end);
        self.add_pieces(shipment, lap);
        shipment.greet();
    }

    fn add_pieces(&mut self, shipment: &mut Shipment, lap: [Range<u64>; 2]) {
        let has_any = lap.iter().any(|stretch| !stretch.is_empty());
        for mut stretch in lap {
            while let Some(missing) = self.stream.first_missing(stretch.clone()) {
                match shipment.add_piece(&mut self.stream, missing) {
                    Some(end) => stretch.start = end,
                    None => return,
                }
            }
        }
        if has_any {
            self.stream.start_over();
        }
    }

    fn add_entries(&mut self, shipment: &mut Shipment, images: &Images, encodings: &mut Encodings) {
        let cursor = mem::take(&mut self.cursor);
        for stretch in [cursor..self.standings.len() as UnitId, 0..cursor] {
            let mut next = stretch.start;
            while let Some(unit) = self.first_pending(next..stretch.end) {
                if self.add_entry(unit, shipment, images, encodings).is_none() {
                    self.cursor = unit;
                    return;
                }
                next = unit + 1;
            }
        }
    }

    #[inline]
    fn first_pending(&self, Range { mut start, end }: Range<UnitId>) -> Option<UnitId> {
        while start < end {
            match self.pending[start as usize / 64] >> (start % 64) {
                0 => start = (start | 63) + 1,
                bits => return Some(start + bits.trailing_zeros()).filter(|&unit| unit < end),
            }
        }
        None
    }

    /// `None` if it has to wait for room.
    #[inline]
    fn add_entry(
        &mut self,
        unit: UnitId,
        shipment: &mut Shipment,
        images: &Images,
        encodings: &mut Encodings,
    ) -> Option<()> {
        let tick = images.tick;
        let standing = &mut self.standings[unit as usize];
        let own = &images.units[unit as usize];
        let is_present = !own.words.is_empty()
            && (unit < TYPES.resource_count || self.visibility.shows(own.entity));
        if standing.acknowledged >= standing.due || !is_present && standing.shown == 0 {
            self.pending[unit as usize / 64] &= !(1 << (unit % 64));
            return Some(());
        }
        if standing.sent == tick || standing.is_streaming {
            return Some(());
        }

        let veiled = veiled(&own.words, &own.references, |target| self.visibility.shows(target));
        let veiled = veiled.filter(|_| is_present);
        let mut base = standing.base;
        let (likeness, difference) = if !is_present {
            base = 0;
            (Likeness::Absent, encodings.differ.between(&[], &[]))
        } else if veiled.is_none() && !standing.is_base_veiled {
            if !encodings.prepare(images, unit, base) {
                base = 0;
                encodings.prepare(images, unit, base);
            }
            (Likeness::Whole, encodings.prepared(unit))
        } else {
            let old = standing.base_image(unit, images, &self.veils);
            let new = veiled.as_deref().unwrap_or(&own.words);
            // An event may wait for news of an entity that has had this slot until a restore.
            let is_awaited = standing.shown > base && own.entity_since > base;
            // Even an empty entry would tell that something hidden has changed.
            if old == Some(new) && standing.sent == base && !is_awaited {
                self.veils.add(unit, base, base, new.to_vec());
                standing.is_base_veiled = true;
                standing.due = standing.acknowledged;
                return Some(());
            }
            base = old.map_or(0, |_| base);
            let likeness = if veiled.is_some() { Likeness::Veiled } else { Likeness::Whole };
            (likeness, encodings.differ.between(old.unwrap_or_default(), new))
        };
        let age = if base == 0 { 0 } else { tick - base };
        if difference.len() <= shipment.longest_entry {
            shipment.add_entry(unit, likeness, age, difference)?;
        } else if self.stream.backlog() < STREAM_WINDOW as usize {
            let start = self.stream.end();
            self.stream.add_record(Some(unit), tick, age, difference);
            self.streamed.push_back(Streamed {
                bytes: start..self.stream.end(),
                unit,
                tick,
                likeness,
            });
            standing.is_streaming = true;
        } else {
            return None;
        }
        if let Some(words) = veiled {
            self.veils.add(unit, tick, base, words);
        }
        // A client drops an old base when it gets an entry that has none.
        standing.base = base;
        standing.sent = tick;
        if is_present {
            standing.shown = tick;
        }
        Some(())
    }

    /// It fails with the cause.
    pub(super) fn receive(&mut self, ack: &[u8], now: Tick) -> Result<(), String> {
        if let Some(why) = &self.failure {
            return Err(format!(
                "its client has failed, since {why}; remove it, and let it join again"
            ));
        }
        let opened = packet::open(ack, ACKNOWLEDGEMENT)?;
        if !opened.has_these_types {
            return Err(
                "its client replicates other types, and can say which; run one build on both sides"
                    .into(),
            );
        }
        if ![0, self.client].contains(&opened.client) {
            return Err(
                "it is another client's; give each connection a `Replica` of its own".into()
            );
        }
        let numbers = read_numbers(opened.contents, self.next_number)
            .ok_or("it tells of packets that were never sent")?;
        if numbers.iter().next().is_some() {
            self.types_from = None;
        }
        for manifest in mem::take(&mut self.in_flight) {
            if !numbers.contains(manifest.number) {
                self.in_flight.push_back(manifest);
                continue;
            }
            // The client keeps an image that has not become a base for only so long.
            let can_be_base = now - manifest.tick < MEMORY;
            for (unit, likeness) in manifest.units {
                self.acknowledge(unit, manifest.tick, likeness, can_be_base);
            }
            self.stream.acknowledge(manifest.piece);
        }
        while let Some(Streamed { unit, tick, likeness, .. }) =
            self.streamed.pop_front_if(|streamed| streamed.bytes.end <= self.stream.start())
        {
            self.acknowledge(unit, tick, likeness, true);
            self.standings[unit as usize].is_streaming = false;
        }
        Ok(())
    }

    #[inline]
    fn acknowledge(&mut self, unit: UnitId, tick: Tick, likeness: Likeness, can_be_base: bool) {
        let standing = &mut self.standings[unit as usize];
        if tick <= standing.acknowledged {
            return;
        }
        standing.acknowledged = tick;
        standing.base = if likeness != Likeness::Absent && can_be_base { tick } else { 0 };
        standing.is_base_veiled = likeness == Likeness::Veiled;
        if likeness == Likeness::Absent && standing.shown <= tick {
            standing.shown = 0;
        }
        if !standing.is_base_veiled && standing.sent == tick {
            self.veils.forget(unit);
        }
    }
}

impl Standing {
    fn base_image<'i>(
        &self,
        unit: UnitId,
        images: &'i Images,
        veils: &'i Veils,
    ) -> Option<&'i [u64]> {
        match self.base {
            0 => None,
            base if self.is_base_veiled => veils.at(unit, base),
            base => images.at(unit, base).map(|(words, _)| words),
        }
    }
}

/// Those of the packets that have come. `end` is the number of the next to be sent.
fn read_numbers(mut input: Reader<'_>, end: u64) -> Option<Ranges> {
    let mut numbers = Ranges::default();
    let mut end = input.number().filter(|&own| own <= end)?;
    let mut has_come = true;
    while !input.0.is_empty() {
        let start = end.checked_sub(input.number()?)?;
        if has_come {
            numbers.insert(start..end);
        }
        has_come = !has_come;
        end = start;
    }
    Some(numbers)
}
