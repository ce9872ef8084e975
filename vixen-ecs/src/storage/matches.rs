//! Which tables each query matches, kept so that users need hold no query state.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Table, TableId};
use crate::type_map::TypeMap;

/// Making a table takes `&mut`, which is when entries expire. So a reader needs no lock.
#[derive(Default)]
pub(super) struct MatchCache {
    entries: Box<TypeMap<CachedMatches>>,
    has_current: AtomicBool,
}

#[derive(Default)]
struct CachedMatches {
    current: OnceLock<Matches>,
    /// Kept so that only the new tables need testing.
    expired: Mutex<Matches>,
}

#[derive(Default)]
struct Matches {
    ids: Vec<TableId>,
    tables_tested: usize,
}

impl MatchCache {
    #[inline]
    pub(super) fn get<K: 'static>(
        &self,
        tables: &[Table],
        test: impl Fn(TableId) -> bool,
    ) -> &[TableId] {
        let entry = self.entries.get_or_insert::<K>(CachedMatches::default);
        &entry.current.get().unwrap_or_else(move || self.current(entry, tables, &{ test })).ids
    }

    #[cold]
    fn current<'a>(
        &self,
        entry: &'a CachedMatches,
        tables: &[Table],
        test: &dyn Fn(TableId) -> bool,
    ) -> &'a Matches {
        entry.current.get_or_init(|| self.refresh(entry, tables, test))
    }

    fn refresh(
        &self,
        entry: &CachedMatches,
        tables: &[Table],
        test: &dyn Fn(TableId) -> bool,
    ) -> Matches {
        self.has_current.store(true, Relaxed);
        let Matches { ids, tables_tested } =
            mem::take(&mut *entry.expired.lock().unwrap_or_else(PoisonError::into_inner));
        let key = |id: &TableId| tables[*id as usize].key();
        let untested = tables_tested as TableId..tables.len() as TableId;
        let mut new: Vec<_> = untested.filter(|&id| test(id)).collect();
        new.sort_by_key(key);
        let ids = if new.is_empty() { ids } else { merged(&ids, &new, |a, b| key(a) < key(b)) };
        Matches { ids, tables_tested: tables.len() }
    }

    pub(super) fn expire(&mut self) {
        if mem::take(self.has_current.get_mut()) {
            self.entries.for_each_mut(|entry| {
                if let Some(matches) = entry.current.take() {
                    entry.expired = Mutex::new(matches);
                }
            });
        }
    }
}

/// Both lists are sorted. Comparing two tables is slow, so it searches for the place of each new one.
fn merged(
    mut old: &[TableId],
    new: &[TableId],
    is_before: impl Fn(&TableId, &TableId) -> bool,
) -> Vec<TableId> {
    let mut all = Vec::with_capacity(old.len() + new.len());
    for id in new {
        let before;
        (before, old) = old.split_at(old.partition_point(|other| is_before(other, id)));
        all.extend(before);
        all.push(*id);
    }
    all.extend(old);
    all
}
