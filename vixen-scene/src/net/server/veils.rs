//! The images that one client alone has been sent, since they leave out what is hidden from it.

use rustc_hash::FxHashMap;

use crate::net::{MEMORY, Tick, UnitId};

/// For each unit, its images that differ, each with the tick from which it was sent.
#[derive(Default)]
pub(super) struct Veils(FxHashMap<UnitId, Vec<(Tick, Vec<u64>)>>);

impl Veils {
    pub(super) fn at(&self, unit: UnitId, tick: Tick) -> Option<&[u64]> {
        let (_, words) = self.0.get(&unit)?.iter().rfind(|&&(since, _)| since <= tick)?;
        Some(words)
    }

    /// It drops those that are not the base, and are too old to become that.
    pub(super) fn add(&mut self, unit: UnitId, tick: Tick, base: Tick, words: Vec<u64>) {
        let images = self.0.entry(unit).or_default();
        if images.last().is_none_or(|(_, last)| *last != words) {
            images.push((tick, words));
        }
        let position_of = |tick| images.iter().rposition(|&(since, _)| since <= tick);
        let of_base = position_of(base);
        let first_of_use = position_of(tick.saturating_sub(MEMORY).max(base)).unwrap_or(0);
        images.drain(of_base.map_or(0, |base| base + 1).min(first_of_use)..first_of_use);
        images.drain(..of_base.unwrap_or(0));
    }

    #[inline]
    pub(super) fn forget(&mut self, unit: UnitId) {
        if !self.0.is_empty() {
            self.0.remove(&unit);
        }
    }
}
