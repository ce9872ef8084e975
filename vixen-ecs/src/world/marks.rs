//! Numbers that a world keeps for systems, and forgets once those are dropped.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

/// Names the owner of a mark. No two share an address while a mark refers to either.
#[derive(Clone, Default)]
pub(crate) struct Ticket(Arc<()>);

/// Each is used by one system, but that may be on any thread.
#[derive(Default)]
pub(crate) struct Marks(Vec<(Weak<()>, AtomicU64)>);

impl Marks {
    #[inline]
    fn search(&self, ticket: &Ticket) -> Result<usize, usize> {
        self.0.binary_search_by_key(&Arc::as_ptr(&ticket.0), |(owner, _)| owner.as_ptr())
    }

    #[inline]
    pub(crate) fn get(&self, ticket: &Ticket) -> Option<&AtomicU64> {
        Some(&self.0[self.search(ticket).ok()?].1)
    }

    /// Does nothing if the ticket has a mark.
    pub(crate) fn enrol(&mut self, ticket: &Ticket, first: u64) {
        if let Err(at) = self.search(ticket) {
            self.0.insert(at, (Arc::downgrade(&ticket.0), first.into()));
        }
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|(_, mark)| mark.load(Relaxed))
    }

    pub(crate) fn forget_dropped(&mut self) {
        self.0.retain(|(owner, _)| owner.strong_count() > 0);
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.0.clear();
        let live = source.0.iter().filter(|(owner, _)| owner.strong_count() > 0);
        self.0.extend(live.map(|(owner, mark)| (owner.clone(), mark.load(Relaxed).into())));
    }
}
