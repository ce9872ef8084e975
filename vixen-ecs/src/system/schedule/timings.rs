//! How long each system of a schedule has taken.

use std::time::Duration;

use super::{Phase, Schedule};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measuring {
    Off,
    EachRun,
    /// It is inside a schedule that measures, and adds up its runs in each run of that.
    AsStep,
}

impl Schedule {
    /// Has each run from now on note its [`timings`](Self::timings), or stops that. It changes no result.
    pub fn measure(&mut self, is_on: bool) {
        self.start_timings(if is_on { Measuring::EachRun } else { Measuring::Off });
    }

    /// Each system's name, and its time in the last run with its conditions. There are none unless
    /// the schedule [measures](Self::measure).
    ///
    /// Exits and entries come first, and then the systems in their order. One that takes
    /// `Commands` is followed by `"name (commands)"`, with the time of applying those and of their
    /// hooks. A [`FixedStep`](crate::FixedStep) is followed by its systems, each with the sum of
    /// its steps, which is a part of the `FixedStep`'s own time. The conditions of a phase come
    /// before its systems, as `"phase name, condition"`.
    ///
    /// ```
    /// # use vixen_ecs::prelude::*;
    /// let sow = |mut commands: Commands| _ = commands.spawn(());
    /// let mut schedule = Schedule::new().add_system(sow.named("sow"));
    /// schedule.measure(true);
    /// schedule.run(&mut World::new())?;
    /// let names: Vec<_> = schedule.timings().map(|(name, _)| name).collect();
    /// assert_eq!(names, ["sow", "sow (commands)"]);
    /// # Ok::<(), vixen_ecs::RunError>(())
    /// ```
    pub fn timings(&self) -> impl Iterator<Item = (&str, Duration)> + use<'_> {
        let mut timings = Vec::new();
        if self.measuring != Measuring::Off {
            self.all_phases().for_each(|phase| phase.list_timings(&mut timings));
        }
        timings.into_iter()
    }

    pub(super) fn start_timings(&mut self, measuring: Measuring) {
        self.measuring = measuring;
        let of_steps = if measuring == Measuring::Off { measuring } else { Measuring::AsStep };
        let start = |phase: &mut Phase| phase.start_timings(of_steps);
        self.all_readers_mut().flat_map(|reader| reader.phases_mut()).for_each(start);
        self.phases.iter_mut().chain([&mut self.last]).for_each(start);
    }
}
