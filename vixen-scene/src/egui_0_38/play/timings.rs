//! The time that each system has taken, in each of the last frames.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use egui::{Grid, Label, Rect, RichText, ScrollArea, Sense, Ui, vec2};
use vixen_ecs::Schedule;

/// Ten minutes, at 60 a second.
const MOST_FRAMES: usize = 36_000;
/// How many frames a mean is of.
const FRAMES_OF_A_MEAN: usize = 60;
const STRIP_HEIGHT: f32 = 14.0;

/// The numbers of its frames rise.
#[derive(Default)]
pub(super) struct Timings(VecDeque<TimedFrame>);

struct TimedFrame {
    number: u64,
    names: Arc<[String]>,
    times: Vec<Duration>,
    longest: Duration,
}

fn microseconds(time: Duration) -> RichText {
    RichText::new(format!("{:>8.1} µs", time.as_secs_f64() * 1e6)).monospace()
}

impl Timings {
    /// `schedule` has just run the frame of this number.
    pub(super) fn note(&mut self, number: u64, schedule: &Schedule) {
        let (names, times): (Vec<_>, Vec<_>) = schedule.timings().unzip();
        let names = match self.0.back() {
            Some(last) if last.names.iter().eq(&names) => last.names.clone(),
            _ => names.into_iter().map(str::to_owned).collect(),
        };
        self.0.truncate(self.0.partition_point(|frame| frame.number < number));
        if self.0.len() == MOST_FRAMES {
            self.0.pop_front();
        }
        let longest = times.iter().copied().max().unwrap_or_default();
        self.0.push_back(TimedFrame { number, names, times, longest });
    }

    /// Draws how long the slowest system of each frame took, so that a slow frame stands out.
    pub(super) fn show_strip(&self, ui: &mut Ui, frames: RangeInclusive<u64>) {
        let size = vec2(ui.available_width(), STRIP_HEIGHT);
        let (area, strip) = ui.allocate_exact_size(size, Sense::hover());
        strip.on_hover_text("The time of each frame's slowest system");
        // The slider's handle keeps as far from its ends.
        let area = area.shrink2(vec2(ui.spacing().interact_size.y / 2.5, 0.0));
        let mut columns = vec![Duration::ZERO; area.width().max(1.0) as usize];
        let span = (frames.end() - frames.start()) as usize + 1;
        for frame in self.0.iter().filter(|frame| frames.contains(&frame.number)) {
            let column = (frame.number - frames.start()) as usize * columns.len() / span;
            columns[column] = columns[column].max(frame.longest);
        }
        let Some(&longest) = columns.iter().max().filter(|longest| !longest.is_zero()) else {
            return;
        };
        for (column, time) in columns.into_iter().enumerate() {
            let size = vec2(1.0, STRIP_HEIGHT * time.div_duration_f32(longest));
            let corner = area.left_bottom() + vec2(column as f32, -size.y);
            let bar = Rect::from_min_size(corner, size);
            ui.painter().rect_filled(bar, 0.0, ui.visuals().weak_text_color());
        }
    }

    /// Lists those of the frame of this number, or else of the last before it.
    pub(super) fn show(&self, ui: &mut Ui, number: u64) {
        let end = self.0.partition_point(|frame| frame.number <= number);
        let Some(frame) = end.checked_sub(1).map(|index| &self.0[index]) else {
            ui.weak("The timings of this frame are no longer kept.");
            return;
        };
        let recent = self.0.range(end.saturating_sub(FRAMES_OF_A_MEAN)..end);
        let recent = Vec::from_iter(recent.filter(|other| Arc::ptr_eq(&other.names, &frame.names)));
        let rows = |ui: &mut Ui| {
            ui.strong(format!("In frame {}", frame.number));
            ui.strong(format!("Mean of {}", recent.len()));
            ui.strong("System");
            ui.end_row();
            for (index, (name, &time)) in frame.names.iter().zip(&frame.times).enumerate() {
                let total: Duration = recent.iter().map(|other| other.times[index]).sum();
                let is_notable = time > frame.longest / 4;
                let colour = if is_notable {
                    ui.visuals().strong_text_color()
                } else {
                    ui.visuals().text_color()
                };
                ui.label(microseconds(time).color(colour));
                ui.label(microseconds(total / recent.len() as u32));
                ui.add(Label::new(RichText::new(name).color(colour)).truncate());
                ui.end_row();
            }
        };
        let grid = Grid::new("vixen timings").striped(true).num_columns(3).spacing([16.0, 2.0]);
        ScrollArea::vertical()
            .id_salt("vixen timings")
            .auto_shrink(false)
            .show(ui, |ui| grid.show(ui, rows));
    }
}
