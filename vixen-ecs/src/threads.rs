//! Whether some work gains from threads.
//!
//! Waking a thread takes time, and so does moving memory from one core's cache to another's. How
//! much depends on the machine, so work of a middling length is tried both ways.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::stopwatch::now;

/// Shorter work never gains.
const TOO_SHORT: Duration = Duration::from_micros(25);
/// Longer work always does, and to try it on one thread would make a frame late.
const LONG: Duration = Duration::from_millis(1);
/// Short work is timed in one run of so many, since the clock is not free.
const SAMPLING: u64 = 16;
/// The slower way is tried again in one run of so many.
const RETRYING: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    AloneAndUntimed,
    Alone,
    Shared,
}

/// What a row of some work took each way the last time, in picoseconds, or 0 if that is not known.
/// It only decides whether threads are used, so a race or a mix-up does no harm.
#[derive(Default)]
pub(crate) struct Pace {
    alone: AtomicU64,
    shared: AtomicU64,
    runs: AtomicU64,
}

/// Some rows of work that are about to be done.
pub(crate) struct Attempt<'p> {
    pace: &'p Pace,
    rows: u64,
    way: Way,
    start: Option<Instant>,
}

fn picoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos() * 1000).unwrap_or(u64::MAX)
}

impl Pace {
    pub(crate) const fn new() -> Self {
        Self { alone: AtomicU64::new(0), shared: AtomicU64::new(0), runs: AtomicU64::new(0) }
    }

    pub(crate) fn forget(&self) {
        self.alone.store(0, Relaxed);
        self.shared.store(0, Relaxed);
    }

    /// `rows` is not 0.
    #[inline]
    pub(crate) fn attempt(&self, rows: usize) -> Attempt<'_> {
        let rows = rows as u64;
        let way = match self.choose(rows) {
            Way::AloneAndUntimed => Way::AloneAndUntimed,
            _ if rayon::current_num_threads() < 2 => Way::AloneAndUntimed,
            way => way,
        };
        Attempt {
            pace: self,
            rows,
            way,
            start: if way == Way::AloneAndUntimed { None } else { now() },
        }
    }

    #[inline]
    fn choose(&self, rows: u64) -> Way {
        let runs = self.runs.load(Relaxed).wrapping_add(1);
        self.runs.store(runs, Relaxed);
        let alone = self.alone.load(Relaxed).saturating_mul(rows);
        let shared = self.shared.load(Relaxed).saturating_mul(rows);
        if shared == 0 || alone >= picoseconds(LONG) {
            Way::Shared
        } else if alone == 0 {
            Way::Alone
        } else if alone < picoseconds(TOO_SHORT) {
            if runs.is_multiple_of(SAMPLING) { Way::Alone } else { Way::AloneAndUntimed }
        } else if (shared < alone) != runs.is_multiple_of(RETRYING) {
            Way::Shared
        } else {
            Way::Alone
        }
    }

    fn note_alone(&self, rows: u64, elapsed: Duration) {
        self.alone.store((picoseconds(elapsed) / rows).max(1), Relaxed);
    }

    fn note_shared(&self, rows: u64, elapsed: Duration, work: Duration) {
        self.shared.store((picoseconds(elapsed) / rows).max(1), Relaxed);
        if work >= LONG {
            self.note_alone(rows, work);
        } else if picoseconds(work) < self.alone.load(Relaxed).saturating_mul(rows) / 2 {
            // The work has shrunk since it was last done alone.
            self.alone.store(0, Relaxed);
        }
    }
}

impl Attempt<'_> {
    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        self.way == Way::Shared
    }

    #[inline]
    pub(crate) fn finish_alone(self) {
        if let Some(start) = self.start {
            self.pace.note_alone(self.rows, start.elapsed());
        }
    }

    /// `work` is the time of the jobs, added up.
    pub(crate) fn finish_shared(self, work: Duration) {
        if let Some(start) = self.start {
            self.pace.note_shared(self.rows, start.elapsed(), work);
        }
    }
}

/// Where there is no clock it is none, so there any work gets whatever threads it is given.
pub(crate) fn timed(job: impl FnOnce()) -> Duration {
    let start = now();
    job();
    start.map_or(Duration::ZERO, |start| start.elapsed())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 1,000 runs are shared, if they take so many microseconds each way.
    fn shared_runs(pace: &Pace, alone: u64, shared: u64) -> usize {
        let [alone, shared] = [alone, shared].map(Duration::from_micros);
        let ways = (0..1000).map(|_| pace.choose(10)).inspect(|way| match way {
            Way::AloneAndUntimed => {}
            Way::Alone => pace.note_alone(10, alone),
            Way::Shared => pace.note_shared(10, shared, 2 * shared),
        });
        ways.filter(|&way| way == Way::Shared).count()
    }

    #[test]
    fn work_goes_the_faster_way() {
        assert_eq!(shared_runs(&Pace::new(), 5, 40), 1);
        assert!(shared_runs(&Pace::new(), 100, 150) < 10);
        assert!(shared_runs(&Pace::new(), 100, 60) > 990);
        assert_eq!(shared_runs(&Pace::new(), 5000, 2600), 1000);
    }

    #[test]
    fn it_follows_work_that_grows_or_shrinks() {
        let pace = Pace::new();
        shared_runs(&pace, 5, 40);
        assert!(shared_runs(&pace, 5000, 2600) > 980);
        assert!(shared_runs(&pace, 5, 40) < 5);
    }
}
