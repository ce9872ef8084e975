//! Reading the real time, where there is a clock.

use std::time::{Duration, Instant};

/// The browser's target has no clock.
pub(crate) fn now() -> Option<Instant> {
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        None
    } else {
        Some(Instant::now())
    }
}

/// Times jobs that follow each other, with one reading of the clock for each.
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    #[inline]
    pub(crate) fn start_if(is_wanted: bool) -> Self {
        Self(if is_wanted { now() } else { None })
    }

    /// Adds the time since the start, or since the last lap.
    #[inline]
    pub(crate) fn lap(&mut self, total: &mut Duration) {
        if let Some(start) = &mut self.0 {
            let end = Instant::now();
            *total += end - *start;
            *start = end;
        }
    }
}
