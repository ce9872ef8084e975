//! Where each component's values start, one load away from its id.

use std::ptr::NonNull;

use super::Column;

/// A query needs only this from a table, which keeps many small tables and lookups by handle fast.
#[derive(Clone, Default)]
pub(super) struct Directory {
    /// By the component's id.
    starts: Box<[Option<NonNull<u8>>]>,
    /// The id and the column of each component that is listed.
    listed: Box<[(usize, usize)]>,
}

// SAFETY: these are addresses of `Send + Sync` values, and every use of them is `unsafe`.
unsafe impl Send for Directory {}
// SAFETY: as above.
unsafe impl Sync for Directory {}

impl Directory {
    pub(super) fn new(listed: Box<[(usize, usize)]>) -> Self {
        let len = listed.iter().map(|&(id, _)| id + 1).max().unwrap_or(0);
        Self { starts: vec![None; len].into(), listed }
    }

    /// To be called whenever a column may have moved.
    pub(super) fn update(&mut self, columns: &[Column]) {
        for &(id, column) in &self.listed {
            self.starts[id] = Some(columns[column].first());
        }
    }

    #[inline(always)]
    pub(super) fn start(&self, id: usize) -> Option<NonNull<u8>> {
        *self.starts.get(id)?
    }
}
