//! What the entities of a scene need of it, without its values.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::origin::{LevelKey, LevelRow, Origin, Spawning, Stamp};
use crate::document::RowIds;
use crate::resolve::Provenance;

/// An empty list says nothing.
pub(crate) struct Roster {
    len: usize,
    /// Up to the last that there is.
    ids: Vec<Option<Arc<str>>>,
    provenances: Vec<Provenance>,
    row_ids: Option<RowIds>,
    givers: Givers,
    // Each of these is made when it is first needed.
    layout: OnceLock<u64>,
    positions: OnceLock<HashMap<Arc<str>, usize>>,
}

/// Which level gave each entity.
pub(super) enum Givers {
    Itself,
    /// For a save game, by position. Play made the entities that are in no run.
    Several(Vec<SavedRun>),
}

/// Entities that follow one another both in a save and in the level that gave them.
pub(super) struct SavedRun {
    pub(super) in_save: u32,
    pub(super) in_level: u32,
    pub(super) count: u32,
    pub(super) level: u32,
    pub(super) layout: u64,
}

impl Roster {
    /// `ids` has one for each entity.
    pub(super) fn new(
        mut ids: Vec<Option<Arc<str>>>,
        provenances: Vec<Provenance>,
        row_ids: Option<RowIds>,
        givers: Givers,
    ) -> Self {
        let len = ids.len();
        ids.truncate(ids.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        ids.shrink_to_fit();
        let layout = OnceLock::new();
        Self { len, ids, provenances, row_ids, givers, layout, positions: OnceLock::new() }
    }

    /// For a save game in which several entities have one id.
    pub(super) fn preferring(self, preferred: HashMap<Arc<str>, usize>) -> Self {
        let mut positions = self.first_positions();
        positions.extend(preferred);
        Self { positions: positions.into(), ..self }
    }

    /// Gives the source of the entity at a position, for the load of this number.
    pub(super) fn sources(self: &Arc<Self>, number: u64) -> impl Fn(usize) -> Stamp + use<> {
        let load = Arc::new(Spawning { number, roster: self.clone() });
        move |position| Stamp::Listed(position as u32, load.clone())
    }

    pub(super) fn ids(&self) -> &[Option<Arc<str>>] {
        &self.ids
    }

    pub(super) fn id(&self, position: usize) -> Option<&Arc<str>> {
        self.ids.get(position)?.as_ref()
    }

    pub(super) fn position_of(&self, id: &str) -> Option<usize> {
        self.positions.get_or_init(|| self.first_positions()).get(id).copied()
    }

    fn first_positions(&self) -> HashMap<Arc<str>, usize> {
        let named = self.ids.iter().enumerate().filter_map(|(at, id)| Some((id.clone()?, at)));
        named.rev().collect()
    }

    pub(super) fn origin(&self, load: u64, position: u32) -> Origin<'_> {
        let provenance = Provenance::at(&self.provenances, position as usize);
        let address = self.row_ids.as_ref().map(|ids| provenance.address(ids));
        Origin { id: self.id(position as usize), load, position, address }
    }

    pub(super) fn layout(&self) -> u64 {
        let ids = || (0..self.len).map(|position| self.id(position));
        *self.layout.get_or_init(|| layout_of(ids()))
    }

    pub(super) fn row(&self, load: u64, position: u32) -> Option<LevelRow> {
        let Givers::Several(runs) = &self.givers else {
            return Some(LevelRow { level: LevelKey::of(load), layout: self.layout(), position });
        };
        let run = runs[..runs.partition_point(|run| run.in_save <= position)].last()?;
        let offset = Some(position - run.in_save).filter(|&offset| offset < run.count)?;
        let level = LevelKey { load, index: run.level };
        Some(LevelRow { level, layout: run.layout, position: run.in_level.checked_add(offset)? })
    }
}

/// A hash of how many entities there are, and of which has which id. Two versions of a file that
/// agree in it most likely have the same rows. Saves hold it, so it must never change.
pub(super) fn layout_of<'a>(ids: impl ExactSizeIterator<Item = Option<&'a Arc<str>>>) -> u64 {
    let count = ids.len() as u64;
    ids.fold(count, |hash, id| match id {
        Some(id) => xxh3_64_with_seed(id.as_bytes(), hash),
        None => hash.wrapping_add(1),
    })
}
