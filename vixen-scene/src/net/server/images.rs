//! The image of each unit, now and in the last ticks. All clients share these.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashSet;
use vixen_ecs::Entity;

use super::imaging::{Draft, Reference};
use crate::net::difference::{Differ, Difference};
use crate::net::image::are_alike;
use crate::net::types::TYPES;
use crate::net::{MEMORY, Tick, UnitId};

/// The replaced images take no more words than this, beyond those of one tick.
const MOST_REMEMBERED: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Unit {
    /// `NONE` unless it is an entity that is sent.
    pub(super) entity: Entity,
    /// When it last got another entity, or lost its own.
    pub(super) entity_since: Tick,
    pub(super) words: Vec<u64>,
    pub(super) references: Box<[Reference]>,
    /// When it got this image.
    since: Tick,
    /// Where the image before that is, among those which that tick has replaced.
    earlier: u32,
}

#[derive(Default)]
pub(super) struct Images {
    pub(super) tick: Tick,
    pub(super) units: Vec<Unit>,
    /// Those that have a new image in this tick.
    pub(super) changed: Vec<UnitId>,
    /// The entities that have ceased to be sent in this tick.
    pub(super) lost: FxHashSet<Entity>,
    /// For each of the last ticks, the images that it has replaced. Each has a word with its `since`
    /// and its `earlier`, and then its length.
    replaced: VecDeque<Vec<u64>>,
}

impl Images {
    /// With no client, nobody will ask for an old image.
    pub(super) fn begin_tick(&mut self, has_clients: bool) {
        self.tick += 1;
        self.changed.clear();
        self.lost.clear();
        let mut size: usize = self.replaced.iter().map(Vec::len).sum();
        let mut spare = Vec::new();
        while (self.replaced.len() >= MEMORY as usize || size > MOST_REMEMBERED || !has_clients)
            && let Some(oldest) = self.replaced.pop_front()
        {
            size -= oldest.len();
            spare = oldest;
        }
        let likely = self.replaced.back().map_or(0, Vec::len);
        spare.clear();
        spare.shrink_to(2 * likely);
        spare.reserve(likely);
        self.replaced.push_back(spare);
    }

    pub(super) fn unit_mut(&mut self, unit: UnitId) -> &mut Unit {
        if self.units.len() <= unit as usize {
            self.units.resize_with(unit as usize + 1, Unit::default);
        }
        &mut self.units[unit as usize]
    }

    #[inline]
    pub(super) fn has(&self, entity: Entity) -> bool {
        self.units.get(TYPES.unit_of(entity) as usize).is_some_and(|unit| unit.entity == entity)
    }

    /// Those that refer to an entity of any of `targets`, whether or not that is sent.
    pub(super) fn referrers<'i>(
        &'i self,
        targets: &'i FxHashSet<UnitId>,
    ) -> impl Iterator<Item = UnitId> {
        let is_a_target =
            |reference: &Reference| targets.contains(&TYPES.unit_of(reference.target));
        let units = self.units.iter().zip(0..).take_while(|_| !targets.is_empty());
        units.filter(move |(unit, _)| unit.references.iter().any(is_a_target)).map(|(_, id)| id)
    }

    /// Remembers the image that it had before this tick, and gives its words to be changed.
    #[inline]
    fn change(&mut self, id: UnitId) -> &mut Vec<u64> {
        let unit = &mut self.units[id as usize];
        if unit.since != self.tick {
            let replaced = self.replaced.back_mut().expect("the tick has begun");
            let start = replaced.len() as u32;
            replaced.extend([
                u64::from(unit.since) << 32 | u64::from(unit.earlier),
                unit.words.len() as u64,
            ]);
            replaced.extend_from_slice(&unit.words);
            unit.since = self.tick;
            unit.earlier = start;
            self.changed.push(id);
        }
        &mut unit.words
    }

    #[inline]
    pub(super) fn patch(&mut self, unit: UnitId, place: Range<usize>, words: &[u64]) {
        if !are_alike(&self.units[unit as usize].words[place.clone()], words) {
            self.change(unit)[place].iter_mut().zip(words).for_each(|(old, &new)| *old = new);
        }
    }

    pub(super) fn put(&mut self, id: UnitId, draft: &Draft) {
        let unit = self.unit_mut(id);
        if *unit.references != *draft.references {
            unit.references = draft.references[..].into();
        }
        if unit.words != draft.words {
            let words = self.change(id);
            words.clone_from(&draft.words);
            words.shrink_to(2 * draft.words.len());
        }
    }

    /// The image of an earlier tick, with the ticks in which it has stood, unless that is forgotten.
    #[inline]
    pub(super) fn at(&self, unit: UnitId, tick: Tick) -> Option<(&[u64], Range<Tick>)> {
        let Unit { ref words, mut since, mut earlier, .. } = self.units[unit as usize];
        let mut found = (&words[..], since..Tick::MAX);
        while tick < since {
            let age = (self.tick - since) as usize;
            let replaced =
                &self.replaced[self.replaced.len().checked_sub(age + 1)?][earlier as usize..];
            let until = since;
            since = (replaced[0] >> 32) as Tick;
            earlier = replaced[0] as u32;
            found = (&replaced[2..][..replaced[1] as usize], since..until);
        }
        Some(found)
    }
}

/// The differences that have been worked out in this tick, since most clients need the same.
#[derive(Default)]
pub(super) struct Encodings {
    pub(super) differ: Differ,
    bytes: Vec<u8>,
    by_unit: Vec<Encoding>,
}

#[derive(Clone, Default)]
struct Encoding {
    tick: Tick,
    /// The ticks in which its base has stood. Tick 0 stands for no base.
    bases: Range<Tick>,
    /// Where its layout starts, where its steps do, and where those end.
    places: [usize; 3],
}

impl Encodings {
    pub(super) fn clear(&mut self) {
        self.bytes.shrink_to(2 * self.bytes.len());
        self.bytes.clear();
    }

    /// Works out the difference from the unit's image at the tick `base`, or from nothing for 0.
    /// It says whether that image is still remembered.
    #[inline]
    pub(super) fn prepare(&mut self, images: &Images, unit: UnitId, base: Tick) -> bool {
        if self.by_unit.len() < images.units.len() {
            self.by_unit.resize(images.units.len(), Encoding::default());
        }
        let known = &mut self.by_unit[unit as usize];
        if known.tick != images.tick || !known.bases.contains(&base) {
            let old = if base == 0 { Some((&[][..], 0..1)) } else { images.at(unit, base) };
            let Some((old, bases)) = old else { return false };
            let Difference { layout, steps } =
                self.differ.between(old, &images.units[unit as usize].words);
            let start = self.bytes.len();
            self.bytes.extend_from_slice(layout);
            self.bytes.extend_from_slice(steps);
            *known = Encoding {
                tick: images.tick,
                bases,
                places: [start, start + layout.len(), self.bytes.len()],
            };
        }
        true
    }

    #[inline]
    pub(super) fn prepared(&self, unit: UnitId) -> Difference<'_> {
        let [layout, steps, end] = self.by_unit[unit as usize].places;
        Difference { layout: &self.bytes[layout..steps], steps: &self.bytes[steps..end] }
    }
}
