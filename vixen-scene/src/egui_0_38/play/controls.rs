//! The buttons that pause and step a game, and the timeline.

use egui::{Button, Slider, Ui, vec2};
use vixen_ecs::World;

use super::Play;
use crate::FieldWrite;
use crate::editor::{Made, Place};
use crate::egui_0_38::Inspector;
use crate::egui_0_38::notice::error_colour;

const DROPPED_CHANGE: &str = "The game has changed the world while it showed the past, and that is undone. Make such changes in `give_inputs`.";

/// What a person has asked of the timeline.
pub(super) enum Order {
    Pause,
    Resume,
    Settle,
    StepFrame,
    StepSystem,
    GoToFrame(u64),
    GoBefore(FieldWrite),
}

impl Play {
    pub(super) fn show_controls(&mut self, ui: &mut Ui) -> Option<Order> {
        ui.add_space(2.0);
        let of_buttons = ui.horizontal(|ui| self.show_buttons(ui)).inner;
        let of_slider = self.show_slider(ui);
        for trouble in self.failure.as_deref().into_iter().chain(self.timeline.refusal()) {
            ui.colored_label(error_colour(ui), trouble);
        }
        of_buttons.or(of_slider)
    }

    fn show_buttons(&mut self, ui: &mut Ui) -> Option<Order> {
        let mut chosen = None;
        let mut button = |ui: &mut Ui, text: &str, docs: &str, order| {
            let button = ui.add(Button::new(text).min_size(vec2(64.0, 0.0)));
            if button.on_hover_text(docs).clicked() {
                chosen = Some(order);
            }
        };
        if self.timeline.is_running() {
            button(ui, "Pause", "Stop before the next frame", Order::Pause);
        } else {
            button(ui, "Resume", "Play on from what is shown", Order::Resume);
        }
        button(ui, "Step frame", "Go to the start of the next frame", Order::StepFrame);
        button(
            ui,
            "Step system",
            "Go past the next system that changes anything",
            Order::StepSystem,
        );
        if self.timeline.is_in_the_past() {
            let docs =
                "Make this the present, to edit it. The later frames are dropped, as by Resume.";
            button(ui, "Go on from here", docs, Order::Settle);
        }
        ui.toggle_value(&mut self.shows_timings, "Timings");
        ui.separator();

        let Place { frame, system } = self.timeline.place();
        ui.strong(match system {
            Some(system) => format!("Frame {frame}, after {system}"),
            None if self.timeline.is_running() => format!("Frame {frame}"),
            None => format!("Before frame {frame}"),
        });
        chosen
    }

    fn show_slider(&self, ui: &mut Ui) -> Option<Order> {
        let present = self.timeline.next_frame();
        let frames = self.timeline.recording().frames().next().unwrap_or(present)..=present;
        let mut frame = self.timeline.place().frame;
        self.timings.show_strip(ui, frames.clone());
        ui.spacing_mut().slider_width = ui.available_width();
        let slider = Slider::new(&mut frame, frames).show_value(false).smart_aim(false);
        let slider = ui.add(slider.trailing_fill(true));
        slider.widget_info(|| egui::WidgetInfo::slider(true, frame as f64, "Timeline"));
        if slider.changed() { Some(Order::GoToFrame(frame)) } else { None }
    }
}

impl Inspector {
    pub(super) fn obey(&mut self, world: &mut World, order: Order) {
        let Some(Play { timeline, inquiry, failure, .. }) = &mut self.play else { return };
        if timeline.is_past_changed(world) {
            *failure = Some(DROPPED_CHANGE.to_owned());
        }
        let outcome = match order {
            Order::Pause => return timeline.pause(),
            Order::Resume => timeline.resume(world),
            Order::Settle => timeline.settle(world),
            Order::StepFrame => timeline.step_frame(world).map(|()| false),
            Order::StepSystem => timeline.step_system(world).map(|()| false),
            Order::GoToFrame(frame) => timeline.go_to_frame(world, frame).map(|()| false),
            Order::GoBefore(write) => timeline.go_before(world, &write).map(|()| false),
        };
        if timeline.is_running() {
            *inquiry = None;
        }
        // The edits so far were of the present that has gone.
        let has_another_present = outcome == Ok(true);
        if has_another_present {
            self.session.history.forget();
        }
        self.note_place();
        self.conclude(outcome.map(|_| Made::default()));
    }
}
