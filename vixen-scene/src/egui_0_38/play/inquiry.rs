//! Who wrote a field.

use egui::{Align, Grid, Label, Layout, RichText, ScrollArea, Ui};
use vixen_ecs::__dynamic::{self as ecs, Attachment, path};
use vixen_ecs::{Entity, Value, World};

use super::Play;
use super::controls::Order;
use crate::FieldWrite;
use crate::commands::explain_live::{explain_source, summary_of};
use crate::contents::file_name;
use crate::egui_0_38::{Inspector, label, title};

pub(in crate::egui_0_38) const WHO_WROTE_THIS: &str = "Who wrote this";
/// How many more changes are listed at a time.
const PAGE: usize = 50;

pub(in crate::egui_0_38) struct Question {
    /// `NONE` for a resource.
    entity: Entity,
    /// As the recording takes it, in which the target of an edge is its handle.
    path: String,
    /// As a file would have it.
    shown_path: String,
    heading: String,
}

pub(super) struct Inquiry {
    question: Question,
    wanted: usize,
    answer: Option<Answer>,
}

struct Answer {
    /// The frame that was next when it was found.
    next_frame: u64,
    last_value: Option<Value>,
    writes: Vec<FieldWrite>,
    /// What came before all of those, unless there are more.
    origin: Option<String>,
}

impl Question {
    pub(in crate::egui_0_38) fn of_component(
        world: &World,
        entity: Entity,
        attachment: Attachment,
        route: &[usize],
    ) -> Self {
        let value = ecs::reflected(world, entity, attachment);
        let fields = value.map(|value| path::spell(value, route)).unwrap_or_default();
        let shown_path = title(world, attachment) + &fields;
        let path = match attachment.target().zip(file_name(attachment.ty)) {
            Some((target, name)) => format!("{name}[{target}]{fields}"),
            None => shown_path.clone(),
        };
        let heading = format!("Who wrote {shown_path} of {}", label(world, entity));
        Self { entity, path, shown_path, heading }
    }

    pub(in crate::egui_0_38) fn of_resource(path: String) -> Self {
        let heading = format!("Who wrote {path}");
        Self { entity: Entity::NONE, shown_path: path.clone(), path, heading }
    }

    fn value_in(&self, world: &World) -> Option<Value> {
        match self.entity {
            Entity::NONE => world.resource_field(&self.path).ok(),
            entity => world.field(entity, &self.path).ok(),
        }
    }
}

impl Inspector {
    /// It pauses the game, so that the answer stays true.
    pub(in crate::egui_0_38) fn ask(&mut self, question: Question) {
        if let Some(play) = &mut self.play {
            play.timeline.pause();
            play.inquiry = Some(Inquiry { question, wanted: PAGE, answer: None });
        }
    }
}

fn shown(value: Option<&Value>) -> String {
    value.map_or_else(|| "nothing".to_owned(), Value::to_string)
}

impl Play {
    pub(super) fn keep_inquiry_current(&mut self) {
        let Some(mut inquiry) = self.inquiry.take() else { return };
        inquiry.answer.take_if(|answer| answer.next_frame != self.timeline.next_frame());
        if inquiry.answer.is_none() {
            inquiry.answer = Some(self.answer(&inquiry.question, inquiry.wanted));
        }
        self.inquiry = Some(inquiry);
    }

    fn answer(&self, question: &Question, wanted: usize) -> Answer {
        let next_frame = self.timeline.next_frame();
        let mut answer = Answer { next_frame, last_value: None, writes: Vec::new(), origin: None };
        match self.timeline.recording().writes(question.entity, &question.path) {
            Ok(writes) => {
                answer.last_value = writes.value().cloned();
                answer.writes.extend(writes.take(wanted));
                if answer.writes.len() < wanted {
                    answer.origin = Some(self.origin(question));
                }
            }
            Err(error) => answer.origin = Some(summary_of(&error)),
        }
        answer
    }

    fn origin(&self, question: &Question) -> String {
        let recording = self.timeline.recording();
        let first = recording.frames().next().unwrap_or(0);
        let mut origin = format!("Nothing else has changed it since frame {first}.");
        if let Some(source) = recording.source_of(question.entity) {
            origin +=
                &match explain_source(Some(source), self.unsaved.as_ref(), &question.shown_path) {
                    Ok(explanation) => format!(" Its file has {explanation}"),
                    Err(error) => format!("\n{}", summary_of(&error)),
                };
        }
        origin
    }

    pub(super) fn show_inquiry(&mut self, ui: &mut Ui, world: &World) -> Option<Order> {
        let Inquiry { question, wanted, answer } = self.inquiry.as_mut()?;
        let mut is_closed = false;
        ui.horizontal(|ui| {
            ui.strong(&question.heading);
            let right = Layout::right_to_left(Align::Center);
            is_closed = ui.with_layout(right, |ui| ui.small_button("Close").clicked()).inner;
        });
        let Answer { last_value, writes, origin, .. } = answer.as_ref()?;
        let now = if self.timeline.is_in_the_past() {
            last_value.clone()
        } else {
            question.value_in(world)
        };
        let mut order = None;
        let mut wants_more = false;
        ScrollArea::vertical().id_salt("vixen writes").auto_shrink(false).show(ui, |ui| {
            Grid::new("vixen writes").striped(true).num_columns(3).spacing([16.0, 2.0]).show(
                ui,
                |ui| {
                    if shown(now.as_ref()) != shown(last_value.as_ref()) {
                        ui.label("since the last frame");
                        show_change(ui, "outside", [last_value.as_ref(), now.as_ref()]);
                    }
                    for write in writes {
                        let link = ui.link(format!("frame {}", write.frame()));
                        if link.on_hover_text("Go back to before this").clicked() {
                            order = Some(Order::GoBefore(write.clone()));
                        }
                        show_change(ui, write.system(), [write.before(), write.after()]);
                    }
                },
            );
            match origin {
                Some(origin) => _ = ui.label(origin.trim_end()),
                None => wants_more = ui.button("Earlier changes").clicked(),
            }
        });
        if wants_more {
            *wanted += PAGE;
            *answer = None;
        } else if is_closed {
            self.inquiry = None;
        }
        order
    }
}

/// Ends a row of the grid.
fn show_change(ui: &mut Ui, system: &str, values: [Option<&Value>; 2]) {
    let [before, after] = values.map(shown);
    ui.label(system);
    ui.add(Label::new(RichText::new(format!("{before} -> {after}")).monospace()).truncate());
    ui.end_row();
}
