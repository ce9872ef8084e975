//! Finishing a job although user code inside it panics.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

/// Holds back the first panic of several steps, so that every step still runs.
#[derive(Default)]
#[must_use = "call `resume`, or the panic is lost"]
pub(crate) struct FirstPanic(Option<Box<dyn Any + Send>>);

impl FirstPanic {
    /// Runs `step`, and returns `None` if it panicked.
    #[inline]
    pub(crate) fn catch<R>(&mut self, step: impl FnOnce() -> R) -> Option<R> {
        match panic::catch_unwind(AssertUnwindSafe(step)) {
            Ok(value) => Some(value),
            Err(payload) => {
                self.keep(payload);
                None
            }
        }
    }

    #[cold]
    fn keep(&mut self, payload: Box<dyn Any + Send>) {
        if self.0.is_none() {
            self.0 = Some(payload);
        } else if let Err(next) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
            // Even a payload's `Drop` may panic, and storage relies on `catch` never unwinding.
            std::mem::forget(next);
        }
    }

    /// Goes on with the panic that was held back, if there is one.
    #[inline]
    pub(crate) fn resume(self) {
        if let Some(payload) = self.0 {
            panic::resume_unwind(payload);
        }
    }
}
