//! The edits so far, and taking them back.

use std::collections::VecDeque;

use vixen_ecs::__dynamic as ecs;
use vixen_ecs::{Entity, Error, World};

use super::resources::resources;
use super::world_edit::{Renamed, WorldEdit, remap_value};
use crate::live::selection::references_of;

/// Older steps are forgotten.
const MOST_STEPS: usize = 1_000;

/// What an edit has done to the handles.
#[derive(Default)]
pub(crate) struct Made {
    pub(crate) arrived: Vec<Entity>,
    pub(crate) renamed: Renamed,
}

/// Which step of the history an edit belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step<Gesture> {
    New,
    /// That of a drag, or of typing into one field.
    Of(Gesture),
    Last,
}

/// Each step is an edit that leads away from a state, with a number for that state.
pub(crate) struct History<Gesture> {
    undo: VecDeque<(u64, WorldEdit)>,
    redo: Vec<(u64, WorldEdit)>,
    oldest_state: u64,
    newest_state: u64,
    saved_state: u64,
    /// The gesture that the last step is. What else it does joins that step.
    pub(crate) gesture: Option<Gesture>,
    /// Rises whenever the world is changed.
    pub(crate) changes: u64,
}

impl<Gesture: Copy + PartialEq> History<Gesture> {
    pub(crate) fn new() -> Self {
        Self {
            undo: VecDeque::new(),
            redo: Vec::new(),
            oldest_state: 0,
            newest_state: 0,
            saved_state: 0,
            gesture: None,
            changes: 0,
        }
    }

    pub(crate) fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    fn state(&self) -> u64 {
        self.undo.back().map_or(self.oldest_state, |&(state, _)| state)
    }

    pub(crate) fn is_modified(&self) -> bool {
        self.state() != self.saved_state
    }

    pub(crate) fn mark_saved(&mut self) {
        (self.saved_state, self.gesture) = (self.state(), None);
    }

    /// Drops every step, because the world has been changed in another way.
    pub(crate) fn forget(&mut self) {
        self.oldest_state = self.state();
        self.undo.clear();
        self.redo.clear();
        self.gesture = None;
        self.changes += 1;
    }

    pub(crate) fn apply(
        &mut self,
        world: &mut World,
        edit: WorldEdit,
        step: Step<Gesture>,
    ) -> Result<Made, Error> {
        let (reverse, made) = self.make(world, edit)?;
        self.record(reverse, step);
        Ok(made)
    }

    /// Notes a change that has been made, by the edit that undoes it.
    pub(crate) fn record(&mut self, reverse: WorldEdit, step: Step<Gesture>) {
        self.changes += 1;
        let gesture = if let Step::Of(gesture) = step { Some(gesture) } else { None };
        if step == Step::Last || gesture.is_some() && gesture == self.gesture {
            if let Some((_, last)) = self.undo.back_mut().filter(|(_, last)| !last.covers(&reverse))
            {
                *last =
                    WorldEdit::Several(vec![reverse, std::mem::replace(last, WorldEdit::NOTHING)]);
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

    pub(crate) fn undo(&mut self, world: &mut World) -> Result<Made, Error> {
        self.gesture = None;
        let Some((state, edit)) = self.undo.pop_back() else { return Ok(Made::default()) };
        let (reverse, made) = self.make(world, edit)?;
        self.redo.push((state, reverse));
        Ok(made)
    }

    pub(crate) fn redo(&mut self, world: &mut World) -> Result<Made, Error> {
        self.gesture = None;
        let Some((state, edit)) = self.redo.pop() else { return Ok(Made::default()) };
        let (reverse, made) = self.make(world, edit)?;
        self.undo.push_back((state, reverse));
        Ok(made)
    }

    /// Takes the last step back for good.
    pub(crate) fn cancel(&mut self, world: &mut World) -> Result<Made, Error> {
        let made = self.undo(world);
        self.redo.clear();
        made
    }

    fn make(&mut self, world: &mut World, edit: WorldEdit) -> Result<(WorldEdit, Made), Error> {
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
        if renamed.contains_key(&target) {
            holders.push((entity, attachment));
        }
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
