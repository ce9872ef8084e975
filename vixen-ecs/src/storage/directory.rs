//! Where each component's values start, in every table.

use std::ptr::NonNull;

use super::{Sight, State, Table, TableId, grown_to};

/// Indexed by the component's id, and then by table. It lists only what is active, so a query
/// that finds a component here need not look at the table at all.
#[derive(Default)]
pub(super) struct Directory(Vec<Vec<Option<NonNull<u8>>>>);

// SAFETY: these are addresses of `Send + Sync` values, and every use of them is `unsafe`.
unsafe impl Send for Directory {}
// SAFETY: as above.
unsafe impl Sync for Directory {}

impl Directory {
    /// To be called whenever a column of the table may have moved.
    pub(super) fn list(&mut self, id: TableId, table: &Table) {
        for ty in &table.key().types {
            if let Some(start) = active_start(table, ty.id) {
                *grown_to(grown_to(&mut self.0, ty.id), id as usize) = Some(start);
            }
        }
    }

    #[inline]
    pub(super) fn starts(&self, component: usize) -> &[Option<NonNull<u8>>] {
        self.0.get(component).map_or(&[], Vec::as_slice)
    }
}

/// What the directory should say of a component in a table.
pub(super) fn active_start(table: &Table, component: usize) -> Option<NonNull<u8>> {
    if table.state() != State::Active {
        return None;
    }
    Some(table.rows().column(table.column(component, Sight::Active)?).first())
}
