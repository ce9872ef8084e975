//! Numbers that a world keeps for systems, and forgets once those are dropped.
//!
//! In one process a mark goes by its ticket. One that comes from a save or from snapshot bytes has
//! only a name, and is *awaited* until a system of that name claims it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use bytemuck::Zeroable;

use crate::collections::Text;

/// Names the owner of a mark. No two share an address while a mark refers to either.
#[derive(Clone, Default)]
pub(crate) struct Ticket(Arc<()>);

impl Ticket {
    /// The reverse of [`downgrade`](Self::downgrade), while the ticket lasts.
    pub(crate) fn of(owner: &Weak<()>) -> Option<Self> {
        owner.upgrade().map(Self)
    }

    pub(crate) fn downgrade(&self) -> Weak<()> {
        Arc::downgrade(&self.0)
    }

    pub(crate) fn is(&self, owner: &Weak<()>) -> bool {
        Arc::as_ptr(&self.0) == owner.as_ptr()
    }
}

/// A mark as a file has it.
#[doc(hidden)]
#[derive(Clone, Zeroable, crate::Reflect)]
pub struct NamedMark {
    pub system: Text,
    /// A hash of the names in the system's schedule. It decides only where a name repeats.
    pub schedule: u32,
    pub at: u64,
}

impl NamedMark {
    /// All that a file knows its system by.
    pub fn owner(&self) -> (&str, u32) {
        (&self.system, self.schedule)
    }
}

struct Mark {
    owner: Weak<()>,
    system: Arc<str>,
    schedule: u32,
    /// Rises in the order of enrolling, which tells apart the systems of two equal schedules.
    serial: u64,
    /// It is used by one system, but that may be on any thread.
    value: AtomicU64,
}

impl Mark {
    fn is_dropped(&self) -> bool {
        self.owner.strong_count() == 0
    }
}

impl Clone for Mark {
    fn clone(&self) -> Self {
        Self {
            owner: self.owner.clone(),
            system: self.system.clone(),
            value: self.value.load(Relaxed).into(),
            ..*self
        }
    }
}

/// How an awaited mark stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wait {
    /// It is to be reported unless it is claimed.
    Owed,
    Open,
    /// A system of its name in another schedule has a copy. That is most likely the same schedule
    /// after a change to the code, but its own may still come.
    Lent,
    /// Nothing is kept for it any more.
    Lapsed,
}

#[derive(Clone)]
pub(crate) struct Awaited {
    pub(crate) mark: NamedMark,
    pub(crate) wait: Wait,
}

#[derive(Clone, Default)]
pub(crate) struct Marks {
    /// By the address of the owner.
    known: Vec<Mark>,
    pub(crate) awaited: Vec<Awaited>,
}

impl Marks {
    /// Only an edited file has one system twice.
    pub(crate) fn awaiting(mut awaited: Vec<Awaited>) -> Self {
        awaited.sort_by(|a, b| a.mark.owner().cmp(&b.mark.owner()));
        awaited.dedup_by(|a, b| a.mark.owner() == b.mark.owner());
        Self { known: Vec::new(), awaited }
    }

    #[inline]
    fn search(&self, owner: *const ()) -> Result<usize, usize> {
        self.known.binary_search_by_key(&owner, |mark| mark.owner.as_ptr())
    }

    #[inline]
    pub(crate) fn get(&self, ticket: &Ticket) -> Option<&AtomicU64> {
        Some(&self.known[self.search(Arc::as_ptr(&ticket.0)).ok()?].value)
    }

    /// The value that waits for just this system of just this schedule.
    pub(crate) fn awaited_at(&self, system: &str, schedule: u32) -> Option<u64> {
        let mut marks = self.awaited.iter().map(|awaited| &awaited.mark);
        Some(marks.find(|mark| mark.owner() == (system, schedule))?.at)
    }

    /// Gives the ticket a mark unless it has one: the awaited one of its name, or else `first`.
    #[inline]
    pub(crate) fn enrol(&mut self, ticket: &Ticket, system: &Arc<str>, schedule: u32, first: u64) {
        match self.search(Arc::as_ptr(&ticket.0)) {
            Ok(index) => self.known[index].schedule = schedule,
            Err(_) => {
                let value = self.claim(system, schedule).unwrap_or(first);
                self.insert(ticket.downgrade(), system, schedule, value);
            }
        }
    }

    fn insert(&mut self, owner: Weak<()>, system: &Arc<str>, schedule: u32, value: u64) {
        // A schedule that is built anew takes the place of the one that was dropped.
        self.known.retain(|mark| !(mark.is_dropped() && mark.system == *system));
        let serial = self.known.iter().map(|mark| mark.serial + 1).max().unwrap_or(0);
        if let Err(index) = self.search(owner.as_ptr()) {
            let system = system.clone();
            self.known.insert(index, Mark { owner, system, schedule, serial, value: value.into() });
        }
    }

    fn claim(&mut self, system: &str, schedule: u32) -> Option<u64> {
        let is_own = |awaited: &Awaited| {
            *awaited.mark.system == *system && awaited.mark.schedule == schedule
        };
        if let Some(index) = self.awaited.iter().position(is_own) {
            return Some(self.awaited.remove(index).mark.at);
        }
        let is_free =
            |awaited: &&mut Awaited| *awaited.mark.system == *system && awaited.wait != Wait::Lent;
        let mut namesakes = self.awaited.iter_mut().filter(is_free);
        let namesake = namesakes.next()?;
        // A guess could repeat or skip events. Those that stay unclaimed are reported instead.
        if namesakes.any(|other| other.mark.at != namesake.mark.at) {
            return None;
        }
        namesake.wait = Wait::Lent;
        Some(namesake.mark.at)
    }

    /// Enrols the live systems of `earlier`. One that no mark awaits gets `first`, if there is that.
    pub(crate) fn take_over(&mut self, earlier: &Self, first: Option<u64>) {
        let mut live: Vec<_> = earlier.known.iter().filter(|mark| !mark.is_dropped()).collect();
        live.sort_by_cached_key(|mark| (!self.awaits(mark), mark.serial));
        for Mark { owner, system, schedule, .. } in live {
            if let Some(value) = self.claim(system, *schedule).or(first) {
                self.insert(owner.clone(), system, *schedule, value);
            }
        }
    }

    fn awaits(&self, own: &Mark) -> bool {
        let mut marks = self.awaited.iter().map(|awaited| &awaited.mark);
        marks.any(|mark| *mark.system == *own.system && mark.schedule == own.schedule)
    }

    /// The values of the systems that have enrolled.
    pub(crate) fn known(&self) -> impl Iterator<Item = u64> {
        self.known.iter().map(|mark| mark.value.load(Relaxed))
    }

    /// Those, and the values of the systems that may yet enrol.
    pub(crate) fn values(&self) -> impl Iterator<Item = u64> {
        let awaited = self.awaited.iter().filter(|awaited| awaited.wait != Wait::Lapsed);
        self.known().chain(awaited.map(|awaited| awaited.mark.at))
    }

    /// The marks for a file, by name.
    pub(crate) fn named(&self) -> Vec<NamedMark> {
        let mut known: Vec<_> = self.known.iter().collect();
        known.sort_by_key(|mark| mark.serial);
        let name = |mark: &Mark| NamedMark {
            system: (*mark.system).into(),
            schedule: mark.schedule,
            at: mark.value.load(Relaxed),
        };
        let mut named: Vec<_> = known.into_iter().map(name).collect();
        for Awaited { mark, wait } in &self.awaited {
            if matches!(wait, Wait::Owed | Wait::Open) {
                named.push(mark.clone());
            }
        }
        named.sort_by(|a, b| a.owner().cmp(&b.owner()));
        named
    }

    pub(crate) fn forget_dropped(&mut self) {
        self.known.retain(|mark| !mark.is_dropped());
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.known.clone_from(&source.known);
        self.awaited.clone_from(&source.awaited);
    }
}
