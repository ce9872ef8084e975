//! Waiting for the readers that a save or snapshot bytes have named.
//!
//! A world learns of a schedule only when that runs, so it cannot tell a reader that is gone from
//! one that is late. After a whole frame it reports those that had unread events, and it keeps
//! events for all of them a while longer.

use super::log::Sender;
use super::logs::Logs;
use crate::collections::Text;
use crate::world::marks::Wait;

/// For so many runs, events are kept for a reader that has not come.
const PATIENCE: u32 = 256;

#[derive(Clone, Default)]
pub(super) struct Awaiting {
    runs: u32,
    /// The schedules that have run, until one of them runs again.
    first_frame: Vec<Sender>,
}

/// A reader for which a save has unread events, and which no system is.
pub(crate) struct Unclaimed {
    pub(crate) system: Text,
    pub(crate) event: String,
}

impl Logs {
    /// Counts a run that is inside no other, and whose readers have enrolled.
    pub(super) fn count_run(&mut self, sender: &Sender) -> Vec<Unclaimed> {
        let Some(Awaiting { runs, first_frame }) = &mut self.awaiting else { return Vec::new() };
        *runs += 1;
        let is_over = *runs > PATIENCE;
        let is_again = |earlier: &Sender| {
            earlier.is(sender) || earlier.is_dropped() && earlier.schedule == sender.schedule
        };
        if !is_over && !first_frame.iter().any(is_again) {
            first_frame.push(sender.clone());
            return Vec::new();
        }
        let unclaimed = self.unclaimed();
        let mut is_any_left = false;
        self.for_each(|log| {
            let ledger = log.ledger_mut();
            ledger.readers.awaited.retain(|awaited| awaited.wait != Wait::Lent);
            for awaited in &mut ledger.readers.awaited {
                awaited.wait = if is_over { Wait::Lapsed } else { Wait::Open };
                is_any_left = true;
            }
            // A schedule that has sent events may be as late as one that reads them.
            ledger.holds.retain(|hold| hold.sender.owner.is_some() || !is_over);
            is_any_left |= ledger.holds.iter().any(|hold| hold.sender.owner.is_none());
        });
        if is_over || !is_any_left {
            self.awaiting = None;
        }
        unclaimed
    }

    fn unclaimed(&self) -> Vec<Unclaimed> {
        let mut unclaimed = Vec::new();
        for (topic, log) in self.iter() {
            for awaited in &log.ledger().readers.awaited {
                if awaited.wait == Wait::Owed {
                    let system = awaited.mark.system.clone();
                    unclaimed.push(Unclaimed { system, event: topic.name() });
                }
            }
        }
        unclaimed
    }
}
