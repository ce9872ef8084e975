//! When a system last asked whether a resource had changed.
//!
//! Any system with a `Res` may ask, and few do. So a world keeps the time only for one that has
//! asked, and only of the runs in which it did, which leaves a rollback nothing else to restore.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::param::Frame;
use crate::storage::Tick;
use crate::world::{Marks, Ticket};

#[derive(Default)]
pub(super) struct Curiosity {
    has_asked: AtomicBool,
    ticket: OnceLock<Ticket>,
    /// What its mark goes by in snapshot bytes. Under `World::run` it has neither.
    pub(super) name: Option<Arc<str>>,
    pub(super) schedule: u32,
    /// The run in which it has asked, while the world has no mark to keep that in.
    unmarked: Option<Tick>,
}

/// What a `Res` needs in order to ask.
#[derive(Clone, Copy)]
pub(super) struct Question<'w> {
    curiosity: &'w Curiosity,
    marks: &'w Marks,
}

impl<'w> Question<'w> {
    #[inline]
    pub(super) fn of(frame: &Frame<'w>) -> Self {
        Self { curiosity: frame.curiosity, marks: &frame.world.last_runs }
    }

    /// The last run in which it was asked, or 0.
    #[inline]
    pub(super) fn ask(self) -> Tick {
        let Curiosity { has_asked, ticket, name, schedule, .. } = self.curiosity;
        has_asked.store(true, Relaxed);
        match ticket.get().and_then(|ticket| self.marks.get(ticket)) {
            Some(mark) => mark.load(Relaxed),
            None => {
                name.as_ref().and_then(|name| self.marks.awaited_at(name, *schedule)).unwrap_or(0)
            }
        }
    }
}

impl Curiosity {
    /// Ends a run. False if it needs [`enrol`](Self::enrol) for that.
    #[inline]
    pub(super) fn settle(&mut self, marks: &Marks, this_run: Tick) -> bool {
        if !mem::take(self.has_asked.get_mut()) {
            return true;
        }
        match self.ticket.get().and_then(|ticket| marks.get(ticket)) {
            Some(mark) => mark.store(this_run, Relaxed),
            None => self.unmarked = Some(this_run),
        }
        self.unmarked.is_none()
    }

    pub(super) fn enrol(&mut self, marks: &mut Marks) {
        if let Some((this_run, name)) = self.unmarked.take().zip(self.name.as_ref()) {
            let ticket = self.ticket.get_or_init(Ticket::default);
            marks.enrol(ticket, name, self.schedule, 0);
            marks.get(ticket).inspect(|mark| mark.store(this_run, Relaxed));
        }
    }
}
