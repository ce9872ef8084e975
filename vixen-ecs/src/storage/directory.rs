//! Where each component's values start in every table, and their stamps.

use std::ptr::NonNull;

use super::{Sight, Stamp, State, Table, TableId, grown_to};

/// Indexed by the component's id.
#[derive(Default)]
pub(super) struct Directory(Vec<ByTable>);

/// Both lists have a place for every table that has the component.
#[derive(Default)]
struct ByTable {
    /// This lists only what is active, so a query that finds a component here need not look at the
    /// table at all.
    starts: Vec<Option<NonNull<u8>>>,
    stamps: Vec<Stamp>,
}

// SAFETY: these are addresses of `Send + Sync` values, and every use of them is `unsafe`.
unsafe impl Send for Directory {}
// SAFETY: as above.
unsafe impl Sync for Directory {}

impl Directory {
    /// To be called whenever a column of the table may have moved.
    pub(super) fn list(&mut self, id: TableId, table: &Table) {
        for ty in &table.key().types {
            let listed = grown_to(&mut self.0, ty.id);
            *grown_to(&mut listed.starts, id as usize) = active_start(table, ty.id);
            grown_to(&mut listed.stamps, id as usize);
        }
    }

    #[inline]
    pub(super) fn starts(&self, component: usize) -> &[Option<NonNull<u8>>] {
        self.0.get(component).map_or(&[], |listed| &listed.starts)
    }

    /// It is as long as the list of starts.
    #[inline]
    pub(super) fn stamps(&self, component: usize) -> &[Stamp] {
        self.0.get(component).map_or(&[], |listed| &listed.stamps)
    }

    pub(super) fn stamp_mut(&mut self, component: usize, table: TableId) -> &mut Stamp {
        &mut self.0[component].stamps[table as usize]
    }
}

/// What the directory should say of a component in a table.
pub(super) fn active_start(table: &Table, component: usize) -> Option<NonNull<u8>> {
    if table.state() != State::Active {
        return None;
    }
    Some(table.rows().column(table.column(component, Sight::Active)?).first())
}
