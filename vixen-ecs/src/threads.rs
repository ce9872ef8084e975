//! Whether some work is worth waking threads for.

use std::time::{Duration, Instant};

/// Below this, waking another thread costs more than it gains.
pub(crate) const WORTH_THREADS: Duration = Duration::from_micros(25);

pub(crate) fn timed(job: impl FnOnce()) -> Duration {
    // The browser's target has no clock, so there any work gets whatever threads it is given.
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        job();
        return Duration::from_secs(1);
    }
    let start = Instant::now();
    job();
    start.elapsed()
}
