//! The game's clock. It counts whole nanoseconds and carries the rest, so no rounding adds up.

// The registration exports a static there.
#![cfg_attr(target_family = "wasm", allow(unsafe_code))]

use std::mem;
use std::ops::RangeInclusive;
use std::sync::Weak;
use std::time::Duration;

use bytemuck::Zeroable;

use crate::collections::{List, Opt};
use crate::component::{Descriptor, Role, Stored};
use crate::registry::Registration;
use crate::world::{Ticket, World};

const NANOS_PER_SECOND: u128 = 1_000_000_000;
const HIGHEST_FRAME_RATE: f64 = 1000.0;
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// The game's clock: a resource that your loop [advances](Self::advance) once in each frame.
///
/// It is in snapshots, checksums and save games, as a derived resource is. Inside a
/// [`FixedStep`](crate::FixedStep) it tells the time of the step.
///
/// ```
/// use std::time::Duration;
/// use vixen_ecs::{Time, prelude::*};
///
/// let mut world = World::new();
/// world.insert_resource(Time::new());
/// let time = world.resource_mut::<Time>()?;
/// time.set_scale(0.5);
/// time.advance(Duration::from_millis(20));
/// assert_eq!(world.eval(|time: Res<Time>| time.delta_secs())?, 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Zeroable, crate::Reflect)]
#[vixen(name = "VixenTime")]
pub struct Time {
    /// Like the other times, in nanoseconds.
    elapsed: u64,
    delta: u64,
    /// The part of a nanosecond by which `elapsed` is rounded up.
    surplus: f64,
    /// Without one, it is 1.
    scale: Opt<f32>,
    is_paused: bool,
    /// Without one, it is a quarter of a second.
    longest_frame: Opt<u64>,
    /// The time up to which some schedule had run before the last advance.
    frame_start: u64,
    has_frame_run: bool,
    /// How far each `FixedStep` has got.
    stepped: List<Stepped>,
    /// That of the last one that ran.
    rate: u32,
    #[vixen(skip)]
    step: Opt<Step>,
}

#[derive(Clone, Debug, Zeroable, crate::Reflect)]
#[vixen(name = "VixenStepped")]
struct Stepped {
    id: u64,
    until: u64,
    /// Tells apart two that were built alike, and so have one id.
    #[vixen(skip)]
    owner: Opt<Weak<()>>,
}

impl Stepped {
    fn is_of(&self, ticket: &Ticket) -> bool {
        self.owner.as_ref().is_some_and(|owner| ticket.is(owner))
    }

    fn has_live_owner(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.strong_count() > 0)
    }
}

/// The one that ends after so many of its length.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
pub(crate) struct Step {
    pub(super) rate: u32,
    pub(super) number: u64,
}

impl Step {
    fn end(self) -> u64 {
        saturated((u128::from(self.number) * NANOS_PER_SECOND).div_ceil(self.rate.into()))
    }

    fn start(self) -> u64 {
        Self { number: self.number.saturating_sub(1), ..self }.end()
    }
}

fn saturated(number: u128) -> u64 {
    number.try_into().unwrap_or(u64::MAX)
}

/// The sixtieth of a second, or the like, that so many nanoseconds stand for. Else just those.
fn unrounded(nanos: u64) -> f64 {
    let given = nanos as f64;
    let rate = (NANOS_PER_SECOND as f64 / given).round();
    let exact = NANOS_PER_SECOND as f64 / rate;
    let slack = f64::max(1.0, given * f64::from(f32::EPSILON));
    if (1.0..=HIGHEST_FRAME_RATE).contains(&rate)
        && exact.fract() != 0.0
        && (exact - given).abs() < slack
    {
        exact
    } else {
        given
    }
}

impl Stored for Time {
    const DESCRIPTOR: Descriptor<Self> = Descriptor::built_in("VixenTime", Role::Table);
}

crate::__submit!("Time"; Registration::resource::<Time>(&[]).built_in());

impl Time {
    /// A clock at 0, which runs at the real speed.
    pub fn new() -> Self {
        Self::zeroed()
    }

    /// Starts a frame, `real` time after the last. Of a longer time it takes only the
    /// [longest frame](Self::set_longest_frame), so that one slow frame cannot make each later one slower.
    ///
    /// No `Duration` is exactly a sixtieth of a second, so the nearest are taken for that, and so for other rates.
    pub fn advance(&mut self, real: Duration) {
        let real = saturated(real.as_nanos()).min(self.longest());
        let scaled = unrounded(real) * f64::from(self.scale()) - self.surplus;
        self.delta = 0;
        if !self.is_paused {
            self.delta = scaled.ceil() as u64;
            self.surplus = if scaled.is_finite() { scaled.ceil() - scaled } else { 0.0 };
        }
        if mem::take(&mut self.has_frame_run) {
            self.frame_start = self.elapsed;
        }
        // One that has been left out for longer than a frame can last makes none of that up.
        let earliest = self.elapsed.saturating_sub(self.reach());
        self.stepped.retain(|stepped| stepped.until >= earliest);
        self.elapsed = self.elapsed.saturating_add(self.delta);
        self.step = Opt::None;
    }

    /// How much time the frame or the step covers. While the clock is paused, that is none.
    pub fn delta(&self) -> Duration {
        Duration::from_nanos(
            self.step.as_ref().map_or(self.delta, |step| step.end() - step.start()),
        )
    }

    /// As [`delta`](Self::delta), in seconds. Every step of one rate has the very same.
    #[inline]
    pub fn delta_secs(&self) -> f32 {
        match self.step {
            Opt::Some(step) => 1.0 / step.rate as f32,
            Opt::None => (self.delta as f64 / NANOS_PER_SECOND as f64) as f32,
        }
    }

    /// The time since the start, up to the end of the frame or the step.
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.step.as_ref().map_or(self.elapsed, |step| step.end()))
    }

    /// As [`elapsed`](Self::elapsed), in seconds.
    pub fn elapsed_secs(&self) -> f32 {
        self.elapsed().as_secs_f32()
    }

    /// How far the clock is from the last step to the next, from 0 to 1. Draw a thing that far
    /// between its last two places, and it moves smoothly. It goes by the `FixedStep` that ran last.
    pub fn blend(&self) -> f32 {
        let part = u128::from(self.elapsed) * u128::from(self.rate) % NANOS_PER_SECOND;
        (part as f32 / NANOS_PER_SECOND as f32).min(1.0_f32.next_down())
    }

    /// How many of its seconds pass in a real one.
    pub fn scale(&self) -> f32 {
        self.scale.as_ref().map_or(1.0, |scale| scale.max(0.0))
    }

    /// Slows the clock down or speeds it up, from the next advance on. Steps keep their length.
    ///
    /// # Panics
    /// If `scale` is negative or not finite.
    pub fn set_scale(&mut self, scale: f32) {
        assert!(
            (0.0..f32::INFINITY).contains(&scale),
            "time cannot run at {scale}; give a scale from 0 up"
        );
        self.scale = Opt::Some(scale);
    }

    /// Whether an advance adds nothing.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Stops the clock or starts it, from the next advance on.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Sets the most real time that one advance takes, which is at first a quarter of a second.
    pub fn set_longest_frame(&mut self, longest: Duration) {
        self.longest_frame = Opt::Some(saturated(longest.as_nanos()));
    }

    fn longest(&self) -> u64 {
        self.longest_frame.as_ref().copied().unwrap_or(LONGEST_FRAME.as_nanos() as u64)
    }

    /// The most time that one run makes steps for.
    fn reach(&self) -> u64 {
        let scaled = self.longest() as f64 * f64::from(self.scale().max(1.0));
        self.delta.max(scaled as u64)
    }

    pub(in crate::system) fn end_frame(&mut self) {
        self.has_frame_run = true;
    }

    /// The numbers of the steps that are due to the `FixedStep` of this id and ticket.
    pub(super) fn due_steps(&mut self, id: u64, ticket: &Ticket, rate: u32) -> RangeInclusive<u64> {
        let steps_until =
            |time: u64| saturated(u128::from(time) * u128::from(rate) / NANOS_PER_SECOND);
        let between = |start, end| steps_until(start).saturating_add(1)..=steps_until(end);
        if let Opt::Some(outer) = self.step {
            return between(outer.start(), outer.end());
        }
        self.rate = rate;
        let start = self.claim(id, ticket).until;
        between(start.max(self.elapsed.saturating_sub(self.reach())), self.elapsed)
    }

    /// Its own record, or else one of its id that no other has used in this frame, or else a new one.
    fn claim(&mut self, id: u64, ticket: &Ticket) -> &Stepped {
        let is_own = |stepped: &Stepped| stepped.id == id && stepped.is_of(ticket);
        if let Some(index) = self.stepped.iter().position(is_own) {
            return &self.stepped[index];
        }
        let is_free = |stepped: &Stepped| {
            stepped.id == id && (stepped.until <= self.frame_start || !stepped.has_live_owner())
        };
        let index = self.stepped.iter().position(is_free).unwrap_or_else(|| {
            self.stepped.push(Stepped { id, until: self.frame_start, owner: Opt::None });
            self.stepped.len() - 1
        });
        self.stepped[index].owner = Opt::Some(ticket.downgrade());
        &self.stepped[index]
    }

    /// Notes that the `FixedStep` of this ticket has had its steps up to `step`, or else all.
    pub(super) fn note_progress(&mut self, ticket: &Ticket, step: Option<Step>) {
        let until = step.map_or(self.elapsed, Step::end);
        for stepped in self.stepped.iter_mut().filter(|stepped| stepped.is_of(ticket)) {
            stepped.until = until;
        }
    }
}

impl World {
    /// The step that is running. It is of the run, so neither a restore nor a save replaces it.
    pub(crate) fn step(&self) -> Option<Step> {
        self.resources.get::<Time>()?.step.into()
    }

    pub(crate) fn set_step(&mut self, step: Option<Step>) {
        if self.step() != step
            && let Ok(time) = self.resource_mut::<Time>()
        {
            time.step = step.into();
        }
    }
}

impl Default for Time {
    fn default() -> Self {
        Self::new()
    }
}
