//! A game that the inspector runs: its timeline, its timings, and who wrote a field.

mod controls;
mod inquiry;
mod timings;

use egui::Ui;
use vixen_ecs::{RunError, Schedule, World};

use super::Inspector;
use crate::editor::Timeline;
use crate::{Recording, SceneFile};
use inquiry::Inquiry;
use timings::Timings;

pub(super) use inquiry::{Question, WHO_WROTE_THIS};

/// The bound of its recording.
const MOST_BYTES: usize = 256 << 20;
/// That of the timings and the writes, in points.
const LIST_HEIGHT: f32 = 190.0;

pub(super) struct Play {
    timeline: Timeline,
    timings: Timings,
    shows_timings: bool,
    inquiry: Option<Inquiry>,
    /// What has gone wrong in the last frame, or since.
    failure: Option<String>,
    /// The level's text, if that may differ from its file.
    unsaved: Option<SceneFile>,
}

impl Play {
    pub(super) fn new(unsaved: Option<SceneFile>) -> Self {
        Self {
            timeline: Timeline::new(MOST_BYTES),
            timings: Timings::default(),
            shows_timings: false,
            inquiry: None,
            failure: None,
            unsaved,
        }
    }
}

impl Inspector {
    /// Runs a frame of the game in the place of [`Schedule::run`], unless the game is paused. It
    /// records and measures that, and so the inspector gains a [timeline](Self::show_timeline).
    ///
    /// Do in `give_inputs` all that your loop does to the world before a frame, such as advancing
    /// the clock or reloading a level. It is left out when no frame runs, and when one runs again with the inputs that it had.
    ///
    /// ```
    /// use std::time::Duration;
    /// use vixen_ecs::{Time, prelude::*};
    /// use vixen_scene::egui_0_38::Inspector;
    ///
    /// let mut world = World::new();
    /// world.insert_resource(Time::new());
    /// let mut schedule = Schedule::new();
    /// let mut inspector = Inspector::new(Entity::NONE);
    ///
    /// // In each frame:
    /// inspector.run(&mut schedule, &mut world, |world| {
    ///     world.resource_mut::<Time>().unwrap().advance(Duration::from_millis(16));
    /// })?;
    /// assert_eq!(inspector.recording().unwrap().frames().len(), 1);
    /// # Ok::<(), vixen_ecs::RunError>(())
    /// ```
    ///
    /// # Errors
    /// As [`Schedule::run`]. The inspector then pauses the game, and shows the error.
    pub fn run(
        &mut self,
        schedule: &mut Schedule,
        world: &mut World,
        give_inputs: impl FnOnce(&mut World),
    ) -> Result<(), RunError> {
        let play = self.play.get_or_insert_with(|| Play::new(None));
        if !play.timeline.is_due() {
            return Ok(());
        }
        let frame = play.timeline.next_frame();
        schedule.measure(true);
        let outcome = play.timeline.run(schedule, world, give_inputs);
        play.timings.note(frame, schedule);
        play.failure = outcome.as_ref().err().map(RunError::to_string);
        self.note_place();
        outcome
    }

    /// The last 256 MiB of the frames that it has [run](Self::run), if it has run any.
    pub fn recording(&self) -> Option<&Recording> {
        Some(self.play.as_ref()?.timeline.recording())
    }

    /// Shows the buttons that pause and step a game which it [runs](Self::run), the timeline, the
    /// timings, and who wrote a field. Until it has run a frame, it shows nothing.
    pub fn show_timeline(&mut self, ui: &mut Ui, world: &mut World) {
        self.begin(ui, world);
        let Some(play) = &mut self.play else { return };
        play.keep_inquiry_current();
        let mut order = play.show_controls(ui);
        let lists = usize::from(play.inquiry.is_some()) + usize::from(play.shows_timings);
        if lists > 0 {
            ui.separator();
            ui.columns(lists, |columns| {
                columns.iter_mut().for_each(|column| column.set_height(LIST_HEIGHT));
                order = order.take().or(play.show_inquiry(&mut columns[0], world));
                if play.shows_timings {
                    play.timings.show(&mut columns[lists - 1], play.timeline.place().frame);
                }
            });
        }
        if play.timeline.is_due() || order.is_some() {
            ui.ctx().request_repaint();
        }
        if let Some(order) = order {
            self.obey(world, order);
        }
    }

    fn note_place(&mut self) {
        let is_in_the_past = self.play.as_ref().is_some_and(|play| play.timeline.is_in_the_past());
        self.session.obstacle =
            is_in_the_past.then_some("this is the past; choose Go on from here first");
    }
}
