//! Work that the window does not wait for, and work that it does now and then.

use std::panic::resume_unwind;
use std::thread::{self, JoinHandle};

use egui::Context;

const SECONDS_BETWEEN_LOOKS: f32 = 0.02;

/// At most one job, on a thread of its own.
pub(super) struct Background<T>(Option<JoinHandle<T>>);

impl<T: Send + 'static> Background<T> {
    pub(super) const IDLE: Self = Self(None);

    pub(super) fn is_idle(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn start(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        self.0 = Some(thread::spawn(job));
    }

    /// The result, if it is there. If not, the window wakes soon.
    pub(super) fn take(&mut self, context: &Context) -> Option<T> {
        if self.0.as_ref()?.is_finished() {
            return self.wait();
        }
        context.request_repaint_after_secs(SECONDS_BETWEEN_LOOKS);
        None
    }

    pub(super) fn wait(&mut self) -> Option<T> {
        Some(self.0.take()?.join().unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

/// Keeps something from being done too often.
#[derive(Default)]
pub(super) struct Pace {
    /// In the window's time.
    next: f64,
}

impl Pace {
    /// Whether it is time. The next time is then so many `seconds` away, and the window wakes for it.
    pub(super) fn is_due(&mut self, context: &Context, seconds: f64) -> bool {
        let now = context.input(|input| input.time);
        let is_due = now >= self.next;
        if is_due {
            self.next = now + seconds;
        }
        context.request_repaint_after_secs((self.next - now) as f32);
        is_due
    }

    pub(super) fn hurry(&mut self) {
        self.next = 0.0;
    }
}
