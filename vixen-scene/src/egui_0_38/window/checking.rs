//! What follows each edit: finding the problems, keeping the unsaved work, and noticing that an
//! instance would be unpacked. All three come from one review of the level.

use std::collections::HashSet;

use egui::Context;
use vixen_ecs::Entity;

use super::background::{Background, Pace};
use super::page::Open;
use crate::Severity;
use crate::editor::{Problem, Review};

/// The window waits for the review of a level of this size, which takes less than a frame.
const MOST_ENTITIES_TO_WAIT_FOR: usize = 500;
/// Between the reviews during one drag or typing, and between the writes of unsaved work.
const SECONDS_BETWEEN: f64 = 1.0;

pub(super) struct Checks {
    latest: Option<Review>,
    running: Background<Review>,
    /// What the last review was started on. `None` asks for another.
    started_on: Option<Moment>,
    gesture_pace: Pace,
    keeping: Keeping,
    keeping_pace: Pace,
    accepted: Accepted,
}

#[derive(Clone, Copy, PartialEq)]
struct Moment {
    changes: u64,
    state: u64,
    has_unsaved_work: bool,
}

#[derive(PartialEq)]
enum Keeping {
    Done,
    /// The latest review has yet to be kept.
    Due,
    /// The work has been given up.
    Stopped,
}

/// The last review that nothing had to be asked about.
#[derive(Default)]
struct Accepted {
    state: u64,
    /// The newest state of any such review. Going back to an earlier one asks nothing.
    newest_state: u64,
    detached: HashSet<Entity>,
}

impl Checks {
    pub(super) fn new() -> Self {
        Self {
            latest: None,
            running: Background::IDLE,
            started_on: None,
            gesture_pace: Pace::default(),
            keeping: Keeping::Done,
            keeping_pace: Pace::default(),
            accepted: Accepted::default(),
        }
    }

    pub(super) fn problems(&self) -> &[Problem] {
        self.latest.as_ref().map_or(&[], |review| &review.problems)
    }

    /// Whether there has been no review yet.
    pub(super) fn is_pending(&self) -> bool {
        self.latest.is_none()
    }

    pub(super) fn ask_again(&mut self) {
        self.started_on = None;
    }

    pub(super) fn stop_keeping(&mut self) {
        self.keeping = Keeping::Stopped;
    }

    /// What the newest edits would take out of its prefab, each with the reason.
    pub(super) fn newly_detached(&self) -> Vec<(Entity, &'static str)> {
        let Some(review) = &self.latest else { return Vec::new() };
        let is_new = |(entity, _): &(Entity, _)| {
            review.state > self.accepted.newest_state && !self.accepted.detached.contains(entity)
        };
        review.detached().iter().copied().filter(is_new).collect()
    }

    pub(super) fn accept(&mut self) {
        let Some(review) = &self.latest else { return };
        self.accepted = Accepted {
            state: review.state,
            newest_state: review.state.max(self.accepted.newest_state),
            detached: review.detached().iter().map(|&(entity, _)| entity).collect(),
        };
    }
}

impl Open {
    fn moment(&self) -> Moment {
        let session = &self.inspector.session;
        Moment {
            changes: session.history.changes,
            state: session.history.state(),
            has_unsaved_work: session.has_unsaved_work(),
        }
    }

    /// Once in each frame.
    pub(super) fn check(&mut self, context: &Context) {
        if let Some(review) = self.checks.running.take(context) {
            self.take_review(review);
        }
        if self.is_review_due(context) {
            self.start_review();
            context.request_repaint();
            if self.world.len() <= MOST_ENTITIES_TO_WAIT_FOR {
                self.finish_review();
            }
        }
        self.keep(context);
        self.list_overrides();
    }

    /// Waits until the level has been reviewed as it is now.
    pub(super) fn check_now(&mut self) {
        self.finish_review();
        if self.checks.started_on != Some(self.moment()) {
            self.start_review();
            self.finish_review();
        }
    }

    fn is_review_due(&mut self, context: &Context) -> bool {
        let now = self.moment();
        let last = self.checks.started_on;
        if last == Some(now) || !self.checks.running.is_idle() {
            return false;
        }
        let is_same_step = last.is_some_and(|last| last.state == now.state);
        let is_in_gesture = is_same_step && self.inspector.session.history.gesture.is_some();
        !is_in_gesture || self.checks.gesture_pace.is_due(context, SECONDS_BETWEEN)
    }

    fn start_review(&mut self) {
        self.checks.started_on = Some(self.moment());
        self.checks.running.start(self.inspector.session.reviewer(&self.world));
    }

    fn finish_review(&mut self) {
        if let Some(review) = self.checks.running.wait() {
            self.take_review(review);
        }
    }

    fn take_review(&mut self, review: Review) {
        self.inspector.session.learn_from(&review);
        let findings = &mut self.inspector.findings;
        findings.overrides = None;
        findings.severities.clear();
        for Problem { diagnostic, entity, .. } in &review.problems {
            let worst = findings.severities.entry(*entity).or_insert(Severity::Warning);
            if diagnostic.severity() == Severity::Error {
                *worst = Severity::Error;
            }
        }
        let checks = &mut self.checks;
        checks.latest = Some(review);
        if checks.newly_detached().is_empty() {
            checks.accept();
        }
        if checks.keeping == Keeping::Done {
            checks.keeping = Keeping::Due;
        }
    }

    fn keep(&mut self, context: &Context) {
        let checks = &mut self.checks;
        if checks.keeping == Keeping::Due
            && let Some(review) = &checks.latest
            && checks.keeping_pace.is_due(context, SECONDS_BETWEEN)
        {
            checks.keeping = Keeping::Done;
            if let Err(error) = self.inspector.session.keep_reviewed(review) {
                self.status.fail(format_args!("Unsaved work would not outlast a crash\n{error}"));
            }
        }
    }

    fn list_overrides(&mut self) {
        let top = self.inspector.shown_instance(&self.world);
        let listed = &mut self.inspector.findings.overrides;
        if listed.as_ref().map(|&(top, _)| top) != top {
            let review = self.checks.latest.as_ref();
            *listed = top.zip(review).map(|(top, review)| (top, review.overrides(top)));
        }
    }

    /// Takes back the edit that would unpack. Any that have followed it can be redone.
    pub(super) fn refuse_unpacking(&mut self) {
        let mut count = 0;
        while self.inspector.session.history.can_undo()
            && self.inspector.session.history.state() > self.checks.accepted.state
        {
            self.inspector.undo(&mut self.world);
            count += 1;
        }
        if count == 1 {
            self.inspector.session.history.forget_undone();
        }
        self.check_now();
    }
}
