//! Running a schedule at one rate, however long the frames are.

use std::any::type_name;
use std::fmt;
use std::ops::RangeInclusive;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Time;
use super::clock::Step;
use crate::error::Error;
use crate::system::Schedule;
use crate::system::claims::{Claim, Claims};
use crate::system::entry::{Entry, Part, Sendable};
use crate::system::failure::Report;
use crate::system::function::System;
use crate::system::into_system::IntoEntry;
use crate::system::name::SystemName;
use crate::unwind::FirstPanic;
use crate::world::{Ticket, World};

/// A system that runs a schedule so many times for each second of the world's [`Time`].
///
/// A frame may have no step, or several, and an event reaches exactly one. While a condition skips
/// it, its time passes with no steps, and its readers pass over their events. The schedule's
/// [exits and entries](Schedule::on_enter) run with those of the one that it is added to.
///
/// ```
/// use std::time::Duration;
/// use vixen_ecs::{FixedStep, Time, prelude::*};
///
/// struct Distance(f32);
///
/// fn walk(mut distance: ResMut<Distance>, time: Res<Time>) {
///     distance.0 += 8.0 * time.delta_secs();
/// }
///
/// let mut frame = Schedule::new().add_system(FixedStep::new(64, Schedule::new().add_system(walk)));
/// let mut world = World::new();
/// world.insert_resource(Time::new());
/// world.insert_resource(Distance(0.0));
/// for _ in 0..100 {
///     world.resource_mut::<Time>()?.advance(Duration::from_millis(10));
///     frame.run(&mut world)?;
/// }
/// assert_eq!(world.resource::<Distance>()?.0, 8.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a system does nothing until it is added or run"]
pub struct FixedStep {
    rate: u32,
    schedule: Schedule,
    ticket: Ticket,
}

impl FixedStep {
    /// Runs `schedule` at `rate` steps a second.
    ///
    /// # Panics
    /// If `rate` is 0.
    pub fn new(rate: u32, mut schedule: Schedule) -> Self {
        assert!(rate > 0, "a `FixedStep` cannot have 0 steps a second; give it at least 1");
        schedule.measure(false);
        Self { rate, schedule, ticket: Ticket::default() }
    }

    /// What a file knows it by.
    fn id(&self, world: &World, name: &SystemName) -> u64 {
        let outer = world.running_schedule().unwrap_or(0);
        let numbers =
            [outer, self.schedule.hash(), self.rate, name.namesakes].map(u32::to_le_bytes);
        xxh3_64_with_seed(name.given.as_bytes(), xxh3_64(numbers.as_flattened()))
    }

    /// `None` if the world has no clock.
    fn due_steps(&self, world: &mut World, id: u64) -> Option<RangeInclusive<u64>> {
        Some(world.resources.get_mut::<Time>()?.due_steps(id, &self.ticket, self.rate))
    }

    fn note_progress(&self, world: &mut World, step: Option<Step>) {
        if let Some(time) = world.resources.get_mut::<Time>() {
            time.note_progress(&self.ticket, step);
        }
    }
}

impl System for FixedStep {
    fn run_exclusive(&mut self, world: &mut World, report: Report<'_>) {
        let id = self.id(world, report.system);
        self.schedule.set_host(id as u32);
        let Some(numbers) = self.due_steps(world, id) else {
            return report.fail(Error::missing_resource(type_name::<Time>()));
        };
        let era = world.era();
        let outer = world.step();
        for number in numbers {
            let step = Some(Step { rate: self.rate, number });
            // So a save that a step makes has the frame's later steps still to come.
            self.note_progress(world, step);
            world.set_step(step);
            let mut panic = FirstPanic::default();
            if let Some(Err(error)) = panic.catch(|| self.schedule.run(world)) {
                report.fail_with(&error, &error);
            }
            world.set_step(outer);
            panic.resume();
            if world.era() != era {
                // The other steps were due to a game that is gone.
                return;
            }
        }
        self.note_progress(world, None);
    }

    fn attach(&self, world: &mut World) {
        self.schedule.attach(world);
    }

    fn skip(&self, world: &mut World, name: &SystemName) {
        self.due_steps(world, self.id(world, name));
        self.note_progress(world, None);
        self.schedule.skip(world);
    }

    fn inner(&self) -> Option<&Schedule> {
        Some(&self.schedule)
    }

    fn inner_mut(&mut self) -> Option<&mut Schedule> {
        Some(&mut self.schedule)
    }
}

pub struct Stepping;

fn claims() -> Claims {
    let mut claims = Claims::new("FixedStep");
    claims.add(Claim::World);
    claims
}

impl IntoEntry<Stepping> for FixedStep {
    fn into_entry<'a>(self) -> Entry<Sendable<'a>> {
        Entry::new(Part::new(Box::new(self), claims()))
    }

    fn into_local_entry<'a>(self) -> Entry<dyn System + 'a> {
        Entry::new(Part::new(Box::new(self), claims()))
    }
}

impl fmt::Debug for FixedStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} times a second:\n{}", self.rate, self.schedule)
    }
}
