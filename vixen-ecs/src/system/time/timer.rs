//! Counting the time to something.

use bytemuck::Zeroable;

/// A sum of `f32`s can be off by this share of itself, although each is as near as can be.
const SLACK: f64 = 2.0 * f32::EPSILON as f64;

/// A field that fires after some seconds, again and again or once.
///
/// A file has it as `(seconds: 0.5)`, or as `(seconds: 3, once: true)`. One of 0 seconds fires at
/// each tick in which any time passes.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::{Timer, prelude::*}};
/// #[derive(Clone, Zeroable, Component)]
/// struct Gun { reload: Timer }
///
/// let mut gun = Gun { reload: Timer::repeating(0.5) };
/// assert_eq!(gun.reload.tick(0.4), 0);
/// assert_eq!(gun.reload.tick(1.1), 3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Zeroable, crate::Reflect)]
#[vixen(name = "VixenTimer")]
pub struct Timer {
    /// How long it takes to fire.
    seconds: f32,
    /// Whether it stops when it has fired.
    once: bool,
    /// The seconds since it started or last fired.
    elapsed: f64,
    /// Whether it has stopped.
    finished: bool,
}

impl Timer {
    /// One that fires every `seconds`.
    pub const fn repeating(seconds: f32) -> Self {
        Self { seconds, once: false, elapsed: 0.0, finished: false }
    }

    /// One that fires after `seconds`, and is then [finished](Self::is_finished).
    pub const fn once(seconds: f32) -> Self {
        Self { once: true, ..Self::repeating(seconds) }
    }

    /// Lets so many `seconds` pass, and says how often it has fired in them. Sixty ticks of a
    /// sixtieth make exactly a second, however the sixtieth was rounded.
    #[inline]
    pub fn tick(&mut self, seconds: f32) -> u32 {
        if self.finished || seconds <= 0.0 || seconds.is_nan() {
            return 0;
        }
        self.elapsed += f64::from(seconds);
        if self.elapsed < f64::from(self.seconds) * (1.0 - SLACK) { 0 } else { self.fire() }
    }

    fn fire(&mut self) -> u32 {
        let length = f64::from(self.seconds);
        let laps = self.elapsed / length;
        if self.once || !(laps.is_finite() && laps > 0.0) {
            self.finished = self.once;
            self.elapsed = if self.once { length } else { 0.0 };
            return 1;
        }
        let is_exact = (laps - laps.round()).abs() <= laps.round() * SLACK;
        let whole = if is_exact { laps.round() } else { laps.floor() };
        self.elapsed = if is_exact { 0.0 } else { self.elapsed - whole * length };
        whole as u32
    }

    /// Whether it was to fire once, and has.
    pub const fn is_finished(&self) -> bool {
        self.finished
    }

    /// How long it takes to fire.
    pub const fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The seconds until it next fires.
    pub fn remaining(&self) -> f32 {
        (f64::from(self.seconds) - self.elapsed).max(0.0) as f32
    }

    /// How far it has got, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        if self.seconds > 0.0 { 1.0 - self.remaining() / self.seconds } else { 1.0 }
    }

    /// Starts it again.
    pub const fn reset(&mut self) {
        self.elapsed = 0.0;
        self.finished = false;
    }
}
