//! The edits so far, and taking them back.

use std::collections::VecDeque;

use vixen_ecs::__private as ecs;
use vixen_ecs::{Entity, Error, World};

use super::edit::{Edit, Renamed, remap_value};
use super::resources::resources;
use crate::scene::selection::references_of;

/// Older steps are forgotten.
const MOST_STEPS: usize = 1_000;

/// What an edit has done to the handles.
#[derive(Default)]
pub(super) struct Made {
    pub(super) arrived: Vec<Entity>,
    pub(super) renamed: Renamed,
}

/// Which step of the history an edit belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    New,
    /// That of a widget's drag or typing.
    Of(egui::Id),
    Last,
}

/// Each step is an edit that leads away from a state, with a number for that state.
#[derive(Default)]
pub(super) struct History {
    undo: VecDeque<(u64, Edit)>,
    redo: Vec<(u64, Edit)>,
    oldest_state: u64,
    newest_state: u64,
    saved_state: u64,
    /// The widget whose drag or typing the last step is. What else it does joins that step.
    pub(super) gesture: Option<egui::Id>,
    /// Rises whenever the world is changed.
    pub(super) changes: u64,
}

impl History {
    pub(super) fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    fn state(&self) -> u64 {
        self.undo.back().map_or(self.oldest_state, |&(state, _)| state)
    }

    pub(super) fn is_modified(&self) -> bool {
        self.state() != self.saved_state
    }

    pub(super) fn mark_saved(&mut self) {
        (self.saved_state, self.gesture) = (self.state(), None);
    }

    /// Drops every step, because the world has been changed in another way.
    pub(super) fn forget(&mut self) {
        self.oldest_state = self.state();
        (self.undo, self.redo, self.gesture) = Default::default();
        self.changes += 1;
    }

    pub(super) fn apply(
        &mut self,
        world: &mut World,
        edit: Edit,
        step: Step,
    ) -> Result<Made, Error> {
        let (reverse, made) = self.make(world, edit)?;
        self.record(reverse, step);
        Ok(made)
    }

    /// Notes a change that has been made, by the edit that undoes it.
    pub(super) fn record(&mut self, reverse: Edit, step: Step) {
        self.changes += 1;
        let gesture = if let Step::Of(widget) = step { Some(widget) } else { None };
        if step == Step::Last || gesture.is_some() && gesture == self.gesture {
            if let Some((_, last)) = self.undo.back_mut().filter(|(_, it)| !it.covers(&reverse)) {
                *last = Edit::Several(vec![reverse, std::mem::replace(last, Edit::NOTHING)]);
            }
            return;
        }
        self.newest_state += 1;
        self.undo.push_back((self.newest_state, reverse));
        if self.undo.len() > MOST_STEPS {
            self.oldest_state = self.undo.pop_front().map_or(0, |(state, _)| state);
        }
        self.redo.clear();
        self.gesture = gesture;
    }

    pub(super) fn undo(&mut self, world: &mut World) -> Result<Made, Error> {
        self.gesture = None;
        let Some((state, edit)) = self.undo.pop_back() else { return Ok(Made::default()) };
        let (reverse, made) = self.make(world, edit)?;
        self.redo.push((state, reverse));
        Ok(made)
    }

    pub(super) fn redo(&mut self, world: &mut World) -> Result<Made, Error> {
        self.gesture = None;
        let Some((state, edit)) = self.redo.pop() else { return Ok(Made::default()) };
        let (reverse, made) = self.make(world, edit)?;
        self.undo.push_back((state, reverse));
        Ok(made)
    }

    /// Takes the last step back for good.
    pub(super) fn cancel(&mut self, world: &mut World) -> Result<Made, Error> {
        let made = self.undo(world);
        self.redo.clear();
        made
    }

    fn make(&mut self, world: &mut World, edit: Edit) -> Result<(Edit, Made), Error> {
        self.changes += 1;
        let mut renamed = Renamed::new();
        let mut reverse = edit.make(world, &mut renamed)?;
        if !renamed.is_empty() {
            self.undo.iter_mut().chain(&mut self.redo).for_each(|(_, edit)| edit.remap(&renamed));
            reverse.remap(&renamed);
            redirect_references(world, &renamed);
        }
        let arrived = reverse.deleted();
        Ok((reverse, Made { arrived, renamed }))
    }
}

fn redirect_references(world: &mut World, renamed: &Renamed) {
    for (info, mut value) in Vec::from_iter(resources(world)) {
        remap_value(&mut value, renamed);
        ecs::put_resource(world, info, Some(value.get(0)));
    }
    let mut holders = Vec::new();
    references_of(world, ecs::live_entities(world), |entity, attachment, target| {
        holders.extend(renamed.contains_key(&target).then_some((entity, attachment)))
    });
    holders.dedup();
    for (entity, attachment) in holders {
        // A hook of an earlier holder may have removed this one.
        if let Some(mut value) = ecs::clone_attachment(world, entity, attachment) {
            remap_value(&mut value, renamed);
            _ = ecs::put(world, entity, attachment.key, value);
        }
    }
}
