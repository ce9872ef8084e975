//! The events of one type, and whom they are kept for.
//!
//! Events are numbered in the order of sending. One is kept while a reader waits for it, and until
//! the schedule that sent it has run again.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Weak;

use crate::world::marks::{Marks, Wait};

/// Between runs a log holds no more than this, so that a forgotten reader cannot use up the memory.
pub(crate) const MOST_EVENTS: usize = 1 << 20;

pub(crate) struct Log<E> {
    pub(crate) events: VecDeque<E>,
    pub(crate) ledger: Ledger,
}

#[derive(Default)]
pub(crate) struct Ledger {
    /// The number of the first event that is held.
    pub(crate) first: u64,
    /// What `first` would be without the cap. A reader that starts here learns what it has lost.
    pub(crate) oldest: u64,
    /// A new reader starts no earlier than this.
    pub(super) floor: u64,
    /// The events from this one on have been sent since a run last began or ended.
    pub(super) settled: u64,
    /// The number of each reader's next event.
    pub(crate) readers: Marks,
    /// In order. None overlaps another.
    pub(super) holds: Vec<Hold>,
}

/// A schedule, as the sender of events.
#[derive(Clone)]
pub(crate) struct Sender {
    /// `None` for one that only a file has named.
    pub(crate) owner: Option<Weak<()>>,
    /// A hash of the names of its systems.
    pub(crate) schedule: u32,
}

impl Sender {
    pub(super) fn is_dropped(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.strong_count() == 0)
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        match (&self.owner, &other.owner) {
            (Some(own), Some(others)) => own.ptr_eq(others),
            _ => self.schedule == other.schedule,
        }
    }
}

/// Events that are kept until their sender has run again.
#[derive(Clone)]
pub(super) struct Hold {
    pub(super) sender: Sender,
    pub(super) events: Range<u64>,
    /// Whether the run that sent them is still going on.
    pub(super) is_fresh: bool,
}

impl Ledger {
    /// Where a reader starts that no file has named.
    pub(crate) fn start(&self) -> u64 {
        self.oldest.max(self.floor)
    }
}

impl<E> Log<E> {
    /// The number of the next event to be sent.
    #[inline]
    pub(crate) fn end(&self) -> u64 {
        self.ledger.first + self.events.len() as u64
    }

    #[inline]
    pub(super) fn push_within_cap(&mut self, event: E) {
        if self.events.len() >= MOST_EVENTS {
            self.ledger.first += 1;
            self.events.pop_front();
        }
        self.events.push_back(event);
    }
}

impl<E> Default for Log<E> {
    fn default() -> Self {
        Self { events: VecDeque::new(), ledger: Ledger::default() }
    }
}

impl<E: Clone> Clone for Log<E> {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Self) {
        let Ledger { first, oldest, floor, settled, ref readers, ref holds } = source.ledger;
        self.events.clone_from(&source.events);
        self.ledger.first = first;
        self.ledger.oldest = oldest;
        self.ledger.floor = floor;
        self.ledger.settled = settled;
        self.ledger.readers.copy_from(readers);
        self.ledger.holds.clone_from(holds);
    }
}

/// What can be done with a log without knowing its type.
pub(crate) trait AnyLog {
    fn ledger(&self) -> &Ledger;
    fn ledger_mut(&mut self) -> &mut Ledger;
    /// As [`Log::end`].
    fn end(&self) -> u64;
    /// Drops the events at these indices. The later ones keep their numbers.
    fn drain(&mut self, indices: Range<usize>);
    fn shrink_to_fit(&mut self);
}

impl<E> AnyLog for Log<E> {
    fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    #[inline]
    fn end(&self) -> u64 {
        Log::end(self)
    }

    fn drain(&mut self, indices: Range<usize>) {
        self.ledger.first += indices.len() as u64;
        self.events.drain(indices);
    }

    fn shrink_to_fit(&mut self) {
        self.events.shrink_to_fit();
    }
}

impl dyn AnyLog + '_ {
    /// How many events it holds.
    pub(super) fn count(&self) -> usize {
        (self.end() - self.ledger().first) as usize
    }

    /// The number of the first event that some reader has yet to read. With no reader, all are unread.
    pub(super) fn first_unread(&self) -> u64 {
        let ledger = self.ledger();
        ledger.readers.values().min().unwrap_or(ledger.start())
    }

    /// Holds what has been sent lately for `sender`, or else for nobody.
    pub(super) fn settle(&mut self, sender: Option<&Sender>) {
        let end = self.end();
        let ledger = self.ledger_mut();
        if let Some(sender) = sender
            && ledger.settled < end
        {
            let events = ledger.settled..end;
            ledger.holds.push(Hold { sender: sender.clone(), events, is_fresh: true });
        }
        ledger.settled = end;
    }

    /// Drops the events that nobody is waiting for, now that `sender` has run.
    pub(super) fn end_run(&mut self, sender: &Sender) {
        self.settle(Some(sender));
        let end = self.end();
        let ledger = self.ledger_mut();
        ledger.readers.forget_dropped();
        ledger.holds.retain_mut(|hold| match hold.sender.is(sender) {
            true => std::mem::take(&mut hold.is_fresh),
            false => !hold.sender.is_dropped(),
        });
        let mut gap_end = ledger.readers.values().min().unwrap_or(end);
        for index in (0..ledger.holds.len()).rev() {
            self.remove(self.ledger().holds[index].events.end..gap_end);
            gap_end = gap_end.min(self.ledger().holds[index].events.start);
        }
        self.remove(self.ledger().oldest..gap_end);
    }

    /// Drops what a dropped schedule has sent and its readers have read, so that the schedule
    /// which replaces it does not read that again.
    pub(super) fn release_dropped(&mut self) {
        for index in 0..self.ledger().holds.len() {
            let Ledger { holds, readers, .. } = self.ledger_mut();
            let Hold { sender, events, .. } = &mut holds[index];
            if sender.is_dropped()
                && let Some(read) = readers.values().min()
            {
                let gone = events.start..read.clamp(events.start, events.end);
                events.start = gone.end;
                self.remove(gone);
            }
        }
    }

    /// Drops events that every reader has passed. The earlier ones move up into their numbers.
    fn remove(&mut self, gone: Range<u64>) {
        if gone.is_empty() {
            return;
        }
        let ledger = self.ledger_mut();
        for awaited in &mut ledger.readers.awaited {
            if awaited.wait == Wait::Lapsed && awaited.mark.at < gone.end {
                // Below the new `oldest`, where a late claim finds that it has lost events.
                awaited.mark.at = awaited.mark.at.min(ledger.oldest);
            }
        }
        let count = gone.end - gone.start;
        let moved =
            |number: u64| if number < gone.end { gone.end.min(number + count) } else { number };
        for Hold { events, .. } in &mut ledger.holds {
            *events = moved(events.start)..moved(events.end);
        }
        ledger.floor = moved(ledger.floor);
        ledger.oldest += count;
        let index = |number: u64| number.saturating_sub(ledger.first) as usize;
        let indices = index(gone.start)..index(gone.end);
        self.drain(indices);
    }

    /// Drops the oldest events beyond the cap.
    pub(super) fn cap(&mut self) {
        self.drain(0..self.count().saturating_sub(MOST_EVENTS));
    }

    pub(super) fn drop_all(&mut self) {
        self.drain(0..self.count());
    }
}
