//! Knowing what has changed, without looking at it.
//!
//! Each column of a table has a stamp, and so have the table's rows as a whole, each sparse set,
//! and the other stores. Whoever gets the right to write touches the stamp. A snapshot, a restore
//! or a checksum then passes over what has the version that it met before, and `Changed` over what
//! has not been touched since its system ran.

use std::num::NonZeroU64;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Tick;

/// Names the contents of something at one time. No other contents ever have it, in any world.
#[derive(Clone, Copy, Default)]
pub struct Version(Option<NonZeroU64>);

impl Version {
    /// That of contents which may change unseen. It matches nothing, not even itself.
    pub const UNKNOWN: Self = Self(None);

    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NonZeroU64::new(NEXT.fetch_add(1, Relaxed)))
    }

    /// Whether the two contents are sure to be equal.
    #[inline]
    pub fn matches(self, other: Self) -> bool {
        self.0.is_some() && self.0 == other.0
    }

    fn bits(self) -> u64 {
        self.0.map_or(0, NonZeroU64::get)
    }
}

/// Added to the tick of a touch, which is even, until the contents have been given a version.
const UNNAMED: Tick = 1;

pub struct Stamp {
    touched: AtomicU64,
    version: AtomicU64,
}

impl Default for Stamp {
    fn default() -> Self {
        Self { touched: UNNAMED.into(), version: 0.into() }
    }
}

impl Stamp {
    /// `now` is the storage's tick, which all who touch at the same time agree on.
    #[inline(always)]
    pub fn touch(&self, now: Tick) {
        // Only the first of many lookups writes, so threads do not fight over the cache line.
        if self.touched.load(Relaxed) != now | UNNAMED {
            self.touched.store(now | UNNAMED, Relaxed);
        }
    }

    #[inline(always)]
    pub fn touch_mut(&mut self, now: Tick) {
        *self.touched.get_mut() = now | UNNAMED;
    }

    /// For contents that no `Changed` asks about.
    #[inline(always)]
    pub fn touch_untimed(&mut self) {
        self.touch_mut(0);
    }

    #[inline]
    pub fn is_touched_after(&self, tick: Tick) -> bool {
        self.touched.load(Relaxed) & !UNNAMED > tick
    }

    /// Nothing may have the right to write meanwhile. Threads that ask at once may get different
    /// answers, each of which is true.
    #[inline]
    pub fn version(&self) -> Version {
        let touched = self.touched.load(Acquire);
        if touched & UNNAMED == 0 {
            return Version(NonZeroU64::new(self.version.load(Relaxed)));
        }
        let version = Version::fresh();
        self.version.store(version.bits(), Relaxed);
        self.touched.store(touched & !UNNAMED, Release);
        version
    }

    /// For contents that have just been made equal to those of `version`.
    pub fn adopt(&mut self, version: Version, now: Tick) {
        *self.version.get_mut() = version.bits();
        *self.touched.get_mut() = if version.0.is_some() { now } else { now | UNNAMED };
    }
}

/// A store whose stamp is touched whenever it is borrowed mutably.
#[derive(Default)]
pub struct Stamped<T> {
    contents: T,
    pub(super) stamp: Stamp,
}

/// What a [`Stamped`] holds.
pub trait Copied {
    /// Whether it can change only through `&mut`, or by one who touches its stamp.
    fn is_steady(&self) -> bool;

    fn copy_from(&mut self, source: &Self);
}

impl<T: Copied> Stamped<T> {
    pub(super) fn new(contents: T) -> Self {
        Self { contents, stamp: Stamp::default() }
    }

    pub fn version(&self) -> Version {
        if self.is_steady() { self.stamp.version() } else { Version::UNKNOWN }
    }

    pub(super) fn matches(&self, other: &Self) -> bool {
        self.version().matches(other.version())
    }

    /// Becomes a copy of `source`, unless it is one.
    pub(super) fn catch_up(&mut self, source: &Self) {
        if !self.matches(source) {
            self.copy_from(source);
            self.stamp.adopt(source.version(), 0);
        }
    }
}

impl<T> Deref for Stamped<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.contents
    }
}

impl<T> DerefMut for Stamped<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.stamp.touch_untimed();
        &mut self.contents
    }
}
