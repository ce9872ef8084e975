//! Which entities the edges of one relation join, and in what order.
//!
//! Edges are numbered by their rows. Each is in two rings: its source's targets, and its target's
//! sources. So adding or removing one touches only its neighbours.
//!
//! Soundness rests on each ring having a row only once, since a walk lends each value mutably.

use super::seeded::SeededMap;
use super::{grown_to, is_thin};
use crate::entity::Entity;

/// Searching so many targets is faster than hashing them.
const MOST_UNINDEXED: u32 = 8;

/// Which of an entity's edges are meant: those that lead to its targets, or from its sources.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Targets,
    Sources,
}

#[derive(Clone, Copy)]
struct Link {
    /// The far end, as seen from the ring's entity.
    other: Entity,
    previous: u32,
    next: u32,
}

#[derive(Clone, Copy, Default)]
struct Ring {
    first: u32,
    len: u32,
}

/// One side of every entity.
#[derive(Default)]
struct Rings {
    by_slot: Vec<Ring>,
    by_row: Vec<Link>,
}

impl Rings {
    #[inline]
    fn ring(&self, entity: Entity) -> Ring {
        self.by_slot.get(entity.index()).copied().unwrap_or_default()
    }

    #[inline]
    fn at(&mut self, row: u32) -> &mut Link {
        &mut self.by_row[row as usize]
    }

    #[inline]
    fn walk(&self, Ring { first, len }: Ring) -> Walk<'_> {
        Walk { links: &self.by_row, next: first, left: len }
    }

    #[inline]
    fn push(&mut self, entity: Entity, other: Entity) {
        let row = self.by_row.len() as u32;
        self.by_row.push(Link { other, previous: row, next: row });
        self.link(entity, row, None);
    }

    /// Puts `row` into the entity's ring: before another, or else last.
    #[inline]
    fn link(&mut self, entity: Entity, row: u32, before: Option<u32>) {
        let ring = grown_to(&mut self.by_slot, entity.index());
        let next = if ring.len == 0 { row } else { before.unwrap_or(ring.first) };
        if ring.len == 0 || before == Some(ring.first) {
            ring.first = row;
        }
        ring.len += 1;
        let previous = if next == row { row } else { self.at(next).previous };
        (self.at(row).previous, self.at(row).next) = (previous, next);
        (self.at(previous).next, self.at(next).previous) = (row, row);
    }

    #[inline]
    fn unlink(&mut self, entity: Entity, row: u32) {
        let Link { previous, next, .. } = *self.at(row);
        (self.at(previous).next, self.at(next).previous) = (next, previous);
        let ring = &mut self.by_slot[entity.index()];
        ring.len -= 1;
        if ring.first == row {
            ring.first = next;
        }
    }

    /// Moves the last row, which is in the ring of `entity`, into an unlinked one.
    #[inline]
    fn fill_gap(&mut self, entity: Entity, row: u32) {
        let last = self.by_row.len() as u32 - 1;
        if row != last {
            let Link { previous, next, .. } = *self.at(last);
            (self.at(previous).next, self.at(next).previous) = (row, row);
            let ring = &mut self.by_slot[entity.index()];
            if ring.first == last {
                ring.first = row;
            }
        }
        self.by_row.swap_remove(row as usize);
    }

    /// `opposite` names the entity of each row.
    fn clear_slots(&mut self, opposite: &[Link]) {
        if is_thin(opposite.len(), self.by_slot.len()) {
            opposite.iter().for_each(|link| self.by_slot[link.other.index()].len = 0);
        } else {
            self.by_slot.clear();
        }
    }

    /// For rings that are clear. `opposite` is that of `source`.
    fn copy_from(&mut self, source: &Self, opposite: &[Link]) {
        self.by_row.clone_from(&source.by_row);
        if !is_thin(opposite.len(), source.by_slot.len()) {
            return self.by_slot.clone_from(&source.by_slot);
        }
        for link in opposite {
            *grown_to(&mut self.by_slot, link.other.index()) = source.ring(link.other);
        }
    }

    fn shrink_to_fit(&mut self) {
        while self.by_slot.pop_if(|ring| ring.len == 0).is_some() {}
        self.by_slot.shrink_to_fit();
        self.by_row.shrink_to_fit();
    }
}

/// The far end and the row of each edge in one ring.
#[derive(Clone, Default)]
pub struct Walk<'s> {
    links: &'s [Link],
    next: u32,
    left: u32,
}

impl Iterator for Walk<'_> {
    type Item = (Entity, usize);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let row = self.next as usize;
        let link = &self.links[self.next as usize];
        self.next = link.next;
        Some((link.other, row))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left as usize, Some(self.left as usize))
    }
}

impl ExactSizeIterator for Walk<'_> {}

#[derive(Default)]
pub struct Links {
    targets: Rings,
    sources: Rings,
    /// The edges of each source that has more than `MOST_UNINDEXED`, by the slots of their ends.
    index: SeededMap<(u32, u32), u32>,
}

#[inline]
fn slots(source: Entity, target: Entity) -> (u32, u32) {
    (source.index() as u32, target.index() as u32)
}

impl Links {
    /// The source and the target of a row.
    #[inline]
    pub fn ends(&self, row: usize) -> (Entity, Entity) {
        (self.sources.by_row[row].other, self.targets.by_row[row].other)
    }

    /// One side of an entity, in order. A stale handle has no edges.
    #[inline]
    pub fn walk(&self, entity: Entity, side: Side) -> Walk<'_> {
        let (rings, opposite) = match side {
            Side::Targets => (&self.targets, &self.sources),
            Side::Sources => (&self.sources, &self.targets),
        };
        let ring = rings.ring(entity);
        let is_own = ring.len > 0 && opposite.by_row[ring.first as usize].other == entity;
        rings.walk(if is_own { ring } else { Ring::default() })
    }

    #[inline]
    pub fn find(&self, source: Entity, target: Entity) -> Option<usize> {
        let mut targets = self.walk(source, Side::Targets);
        if targets.left <= MOST_UNINDEXED {
            return Some(targets.find(|&(other, _)| other == target)?.1);
        }
        let row = *self.index.get(&slots(source, target))? as usize;
        if self.ends(row).1 == target { Some(row) } else { None }
    }

    /// The target after this one among its source's, and the source after this one among its
    /// target's. The last is followed by `NONE`.
    pub fn followers(&self, row: usize) -> [Entity; 2] {
        let (source, target) = self.ends(row);
        [(&self.targets, source), (&self.sources, target)].map(|(rings, entity)| {
            let next = rings.by_row[row].next;
            let is_last = next == rings.ring(entity).first;
            if is_last { Entity::NONE } else { rings.by_row[next as usize].other }
        })
    }

    /// Moves a row to just before another of the same ring, or else last.
    pub(super) fn move_before(&mut self, side: Side, row: usize, before: Option<usize>) {
        let (source, target) = self.ends(row);
        let (rings, entity) = match side {
            Side::Targets => (&mut self.targets, source),
            Side::Sources => (&mut self.sources, target),
        };
        if before != Some(row) {
            rings.unlink(entity, row as u32);
            rings.link(entity, row as u32, before.map(|row| row as u32));
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.targets.by_row.len() == u32::MAX as usize
    }

    /// Adds the next row, for two live entities that have no such edge.
    #[inline]
    pub(super) fn push(&mut self, source: Entity, target: Entity) {
        let row = self.targets.by_row.len() as u32;
        self.targets.push(source, target);
        self.sources.push(target, source);
        let ring = self.targets.ring(source);
        if ring.len == MOST_UNINDEXED + 1 {
            let all = self.targets.walk(ring);
            self.index.extend(all.map(|(target, row)| (slots(source, target), row as u32)));
        } else if ring.len > MOST_UNINDEXED {
            self.index.insert(slots(source, target), row);
        }
    }

    /// Fills the gap with the last row.
    #[inline]
    pub(super) fn remove(&mut self, row: usize) {
        let (source, target) = self.ends(row);
        let ring = self.targets.ring(source);
        if ring.len == MOST_UNINDEXED + 1 {
            for (target, _) in self.targets.walk(ring) {
                self.index.remove(&slots(source, target));
            }
        } else if ring.len > MOST_UNINDEXED {
            self.index.remove(&slots(source, target));
        }
        self.targets.unlink(source, row as u32);
        self.sources.unlink(target, row as u32);

        let last = self.targets.by_row.len() - 1;
        let (source, target) = self.ends(last);
        self.targets.fill_gap(source, row as u32);
        self.sources.fill_gap(target, row as u32);
        if row != last && self.targets.ring(source).len > MOST_UNINDEXED {
            self.index.insert(slots(source, target), row as u32);
        }
    }

    pub(super) fn clear(&mut self) {
        self.targets.clear_slots(&self.sources.by_row);
        self.sources.clear_slots(&self.targets.by_row);
        self.targets.by_row.clear();
        self.sources.by_row.clear();
        self.index.clear();
    }

    /// For links that are clear.
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.targets.copy_from(&source.targets, &source.sources.by_row);
        self.sources.copy_from(&source.sources, &source.targets.by_row);
        self.index.clone_from(&source.index);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.targets.shrink_to_fit();
        self.sources.shrink_to_fit();
        self.index.shrink_to_fit();
    }
}
