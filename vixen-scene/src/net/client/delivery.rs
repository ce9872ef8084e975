//! Reading a packet, and checking all that it brings.

use std::mem;
use std::ops::Range;

use rustc_hash::FxHashSet;
use vixen_ecs::__dynamic::{Attachment, Values};
use vixen_ecs::Entity;

use super::Replica;
use super::inbox::Piece;
use super::mirror::Mirror;
use super::units::Place;
use crate::contents::Budget;
use crate::diagnostic::shortened;
use crate::net::difference::Layout;
use crate::net::image::{FIRST_PART, Part, are_alike, entity_of, parent_of, parts};
use crate::net::packet::{
    self, FLAG_BITS, HAS_BASE, HAS_LAYOUT, HAS_STREAM, HAS_TYPES, IS_FAREWELL, PACKET, Reader,
    SWAPS_LAYOUTS,
};
use crate::net::types::{Purpose, TYPES};
use crate::net::words::WordReader;
use crate::net::{Tick, UnitId};

/// About what a world and a replica keep for an entity, for each of its values, and for each reference.
const BYTES_FOR_A_UNIT: usize = 320;
const BYTES_FOR_A_PART: usize = 64;
const BYTES_FOR_A_REFERENCE: usize = 128;
/// A word lies in the delivery, and then among the states, each of which may have room for as many again.
const BYTES_FOR_A_WORD: usize = 4 * size_of::<u64>();

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) client: u64,
    pub(super) number: u64,
    pub(super) tick: Tick,
}

/// A new image of a unit.
pub(super) struct Update {
    pub(super) unit: UnitId,
    /// `None` for one that is new.
    pub(super) place: Option<Place>,
    pub(super) tick: Tick,
    pub(super) base: Tick,
    pub(super) words: Range<usize>,
    /// `None` if only scalars differ from the unit's newest image.
    pub(super) survey: Option<Survey>,
}

/// What checking a whole image has found.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) targets: Vec<Entity>,
    /// The bytes that its values take in a world.
    pub(super) size: usize,
}

/// Those of one type and one tick.
pub(super) struct Events {
    pub(super) tick: Tick,
    pub(super) words: Vec<u64>,
    pub(super) targets: Vec<Entity>,
}

impl Events {
    pub(super) fn size(&self) -> usize {
        BYTES_FOR_A_UNIT
            + self.words.len() * size_of::<u64>()
            + self.targets.capacity() * size_of::<Entity>()
    }
}

/// It keeps its buffers from one packet to the next.
#[derive(Default)]
pub(super) struct Delivery {
    pub(super) words: Vec<u64>,
    pub(super) updates: Vec<Update>,
    pub(super) events: Vec<Events>,
    pub(super) piece: Piece,
    layout: Layout,
    earlier_layout: Layout,
    likely_place: Place,
    lacks_a_base: bool,
}

impl Delivery {
    pub(super) fn clear(&mut self) {
        const KEPT_WORDS: usize = 1 << 16;
        self.words.clear();
        self.words.shrink_to(KEPT_WORDS);
        self.updates.clear();
        self.events.clear();
        self.piece = Piece::default();
        self.lacks_a_base = false;
    }

    /// `None` for a packet that is to be passed over. It fails with the cause.
    pub(super) fn read(
        &mut self,
        packet: &[u8],
        replica: &Replica,
    ) -> Result<Option<Header>, String> {
        const INVALID: &str = "its contents are not valid, so no Replicator has made it";
        let opened = packet::open(packet, PACKET)?;
        let mut input = opened.contents;
        let number = input.number().filter(|&number| number < u64::MAX).ok_or(INVALID)?;
        let tick = input.number().and_then(|tick| tick.try_into().ok()).ok_or(INVALID)?;
        let sections = input.byte().ok_or(INVALID)?;
        let types = if sections & HAS_TYPES != 0 { input.bytes().ok_or(INVALID)? } else { &[] };
        if !opened.has_these_types {
            let mismatch = packet::first_mismatch(Reader(types));
            let mismatch = mismatch.as_deref().unwrap_or(
                "the server replicates other types, and a tick's first packet says which",
            );
            return Err(format!("{mismatch}; run one build on both sides"));
        }
        if ![0, opened.client].contains(&replica.client) {
            return Err(
                "it is for another client; give each connection a `Replica` of its own".into()
            );
        }
        if sections & IS_FAREWELL != 0 {
            let why = String::from_utf8_lossy(input.bytes().ok_or(INVALID)?);
            return Err(format!("{}; join again", shortened(&why).escape_debug()));
        }
        if tick < replica.tick || replica.taken.contains(number) {
            return Ok(None);
        }

        let mut budget = Budget::of(replica.room() as u64);
        let has_stream = sections & HAS_STREAM != 0;
        let of_stream = if has_stream {
            self.read_stream(&mut input, tick, replica, &mut budget)
        } else {
            Some(())
        };
        match of_stream.and_then(|()| self.read_entries(input, tick, &replica.mirror, &mut budget)) {
            Some(()) => Ok(Some(Header { client: opened.client, number, tick })),
            None if budget.is_exceeded() => Err(format!(
                "it would take the server's values past {} bytes; give `Replica::within` more",
                replica.most_bytes
            )),
            None if self.lacks_a_base => Err("it builds on what this `Replica` has never had; have the server add a client for each new one".into()),
            None => Err(INVALID.into()),
        }
    }

    fn read_stream(
        &mut self,
        input: &mut Reader<'_>,
        now: Tick,
        replica: &Replica,
        budget: &mut Budget,
    ) -> Option<()> {
        self.piece =
            Piece { offset: input.number()?, bytes: input.bytes()?.to_vec(), completed: 0 };
        // The inbox may double, and a whole record is copied.
        budget.spend_on_each(replica.inbox.length_with(&self.piece)?, 3)?;
        let bytes = replica.inbox.preview(&self.piece)?;
        let mut rest = Reader(&bytes);
        while let Some(record) = rest.bytes() {
            self.read_record(Reader(record), now, &replica.mirror, budget)?;
            self.piece.completed = bytes.len() - rest.0.len();
        }
        Some(())
    }

    fn read_record(
        &mut self,
        mut input: Reader<'_>,
        now: Tick,
        mirror: &Mirror,
        budget: &mut Budget,
    ) -> Option<()> {
        let unit = input.number()?.checked_sub(1);
        let tick = input.up_to(now as usize)? as Tick;
        let age = input.up_to(tick as usize)? as Tick;
        self.layout.read(&mut input)?;
        if let Some(unit) = unit {
            self.read_update(unit.try_into().ok()?, tick, age, &mut input, mirror, budget)?;
        } else {
            budget.spend_on_each(self.layout.length_from(&[]), BYTES_FOR_A_WORD)?;
            let mut words = Vec::new();
            self.layout.apply(&[], &mut input, &mut words)?;
            let Survey { targets, .. } =
                survey(&words, |part| matches!(part.ty.purpose, Purpose::Event(_)), budget)?;
            self.events.push(Events { tick, words, targets });
        }
        if input.0.is_empty() { Some(()) } else { None }
    }

    fn read_entries(
        &mut self,
        mut input: Reader<'_>,
        tick: Tick,
        mirror: &Mirror,
        budget: &mut Budget,
    ) -> Option<()> {
        // Only a record can have an entry's unit too.
        let streamed = FxHashSet::from_iter(self.updates.iter().map(|update| update.unit));
        if streamed.len() < self.updates.len() {
            return None;
        }
        let mut next_unit: UnitId = 0;
        let mut age = 0;
        self.layout.clear();
        self.earlier_layout.clear();
        while !input.0.is_empty() {
            let head = input.number()?;
            let unit = next_unit.checked_add((head >> FLAG_BITS).try_into().ok()?)?;
            next_unit = unit.checked_add(1)?;
            if head & HAS_BASE != 0 {
                age = input.up_to(tick as usize)? as Tick;
            }
            if head & SWAPS_LAYOUTS != 0 {
                mem::swap(&mut self.layout, &mut self.earlier_layout);
            }
            if head & HAS_LAYOUT != 0 {
                self.layout.read(&mut input)?;
            }
            if !streamed.is_empty() && streamed.contains(&unit) {
                return None;
            }
            self.read_update(unit, tick, age, &mut input, mirror, budget)?;
        }
        Some(())
    }

    #[inline]
    fn read_update(
        &mut self,
        unit: UnitId,
        tick: Tick,
        age: Tick,
        input: &mut Reader<'_>,
        mirror: &Mirror,
        budget: &mut Budget,
    ) -> Option<()> {
        let place = mirror.units.find(unit, self.likely_place);
        if place == Some(self.likely_place) {
            mirror.units.read_ahead(self.likely_place);
        }
        self.likely_place = place.map_or(0, |place| place + 1);
        let states = place.map(|place| &mirror.units[place].states);
        let (newest_tick, newest) = states.map_or((0, &[][..]), |states| states.newest());
        if tick <= newest_tick {
            return None;
        }
        let base = if age == 0 { 0 } else { tick - age };
        let old = if age == 0 { Some(&[][..]) } else { states.and_then(|states| states.of(base)) };
        self.lacks_a_base = old.is_none();
        let old = old?;
        budget.spend_on_each(self.layout.length_from(old), BYTES_FOR_A_WORD)?;
        let start = self.words.len();
        self.layout.apply(old, input, &mut self.words)?;
        let image = &self.words[start..];
        let survey = if has_only_other_scalars(newest, image) {
            None
        } else {
            Some(survey_unit(unit, image, budget)?)
        };
        self.updates.push(Update {
            unit,
            place,
            tick,
            base,
            words: start..self.words.len(),
            survey,
        });
        Some(())
    }
}

/// Whether `new` differs from a valid image only in numbers, flags and variants, each of which is valid.
#[inline]
fn has_only_other_scalars(old: &[u64], new: &[u64]) -> bool {
    if old.is_empty() || old.len() != new.len() {
        return false;
    }
    let mut checked = 0;
    for part in parts(old) {
        let head = checked..part.value.start;
        let is_valid = || part.ty.scalars.allow(&old[part.value.clone()], &new[part.value.clone()]);
        if !are_alike(&old[head.clone()], &new[head]) || !is_valid() {
            return false;
        }
        checked = part.value.end;
    }
    are_alike(&old[checked..], &new[checked..])
}

fn survey_unit(unit: UnitId, image: &[u64], budget: &mut Budget) -> Option<Survey> {
    if image.is_empty() {
        return budget
            .spend(BYTES_FOR_A_UNIT as u64)
            .map(|()| Survey { targets: Vec::new(), size: BYTES_FOR_A_UNIT });
    }
    if unit < TYPES.resource_count {
        return survey(image, |part| part.index == unit as usize, budget);
    }
    if entity_of(unit, image).is_none() {
        return None;
    }
    let has_its_key =
        |part: &Part| part.ty.ty.key_shape().is_none_or(|keys| part.key < keys.count());
    survey(image, |part| matches!(part.ty.purpose, Purpose::Component) && has_its_key(part), budget)
}

/// Decodes each value once, so that doing it again cannot fail.
fn survey(image: &[u64], belongs: impl Fn(&Part) -> bool, budget: &mut Budget) -> Option<Survey> {
    let room = budget.room();
    let mut targets = Vec::from_iter(Some(parent_of(image)).filter(|parent| !parent.is_none()));
    let mut end = FIRST_PART;
    for part in parts(image) {
        let ty = part.ty.ty;
        budget.spend((BYTES_FOR_A_PART + 2 * ty.size()) as u64).filter(|()| belongs(&part))?;
        targets.extend(Attachment { ty, key: part.key }.target());
        let resolve = |target| *targets.push_mut(target);
        end = part.value.end;
        WordReader { words: &image[part.value], resolve, budget }
            .value(Values::new(ty).push_zeroed().reflect_mut()?, &part.ty.outline)?;
    }
    targets.sort_unstable();
    targets.dedup();
    budget.spend((BYTES_FOR_A_UNIT + targets.len() * BYTES_FOR_A_REFERENCE) as u64)?;
    Some(Survey { targets, size: (room - budget.room()) as usize }).filter(|_| end == image.len())
}
