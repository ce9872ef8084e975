//! The edits so far, and taking them back.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use vixen_ecs::__dynamic as ecs;
use vixen_ecs::{Entity, Error, World};

use super::level::{Base, OpenLevel};
use crate::file::replacement::Replacement;
use crate::live::edit::{Renamed, WorldEdit, remap_value};
use crate::live::resources::derived_resources;
use crate::live::selection::references_of;

/// Older steps are forgotten.
const MOST_STEPS: usize = 1_000;
/// What counts as saved where no step leads to what the file has.
const NO_STATE: u64 = u64::MAX;

/// What an edit has done to the handles.
#[derive(Default)]
pub struct Made {
    pub arrived: Vec<Entity>,
    pub renamed: Renamed,
}

impl Made {
    /// The handle that an entity has now.
    pub fn current(&self, entity: Entity) -> Entity {
        *self.renamed.get(&entity).unwrap_or(&entity)
    }
}

/// The way out of a state of the world and of the document.
struct WayOut {
    /// Tells the state that the step made.
    state: u64,
    edit: WorldEdit,
    /// They are made from the last to the first.
    replacements: Vec<Replacement>,
    merge: Option<MergeStep>,
}

/// What a step has besides, if it is a merge.
struct MergeStep {
    /// The base on its other side, and the state that was saved there.
    base: Arc<Base>,
    saved_state: u64,
    /// Whether the level has been saved with it.
    is_saved: bool,
}

/// Which step of the history an edit belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum Step<Gesture> {
    New,
    /// That of a drag, or of typing into one field.
    Of(Gesture),
    Last,
}

pub struct History<Gesture> {
    undo: VecDeque<WayOut>,
    redo: Vec<WayOut>,
    oldest_state: u64,
    newest_state: u64,
    saved_state: u64,
    /// The gesture that the last step is. What else it does joins that step.
    pub gesture: Option<Gesture>,
    /// Rises whenever the world is changed.
    pub changes: u64,
}

impl<Gesture: Copy + PartialEq> History<Gesture> {
    pub(super) fn new() -> Self {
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

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// A later step has a higher one.
    pub fn state(&self) -> u64 {
        self.undo.back().map_or(self.oldest_state, |entry| entry.state)
    }

    pub fn is_modified(&self) -> bool {
        self.state() != self.saved_state
    }

    pub fn mark_saved(&mut self) {
        self.saved_state = self.state();
        self.gesture = None;
        for merge in self.undo.iter_mut().filter_map(|entry| entry.merge.as_mut()) {
            merge.is_saved = true;
        }
        // The base on the other side of an undone merge is no longer what the file has come from.
        if let Some(nearest) = self.redo.iter().rposition(|entry| entry.merge.is_some()) {
            self.redo.drain(..=nearest);
        }
    }

    /// For when the level has another base, which this state may or may not be.
    pub(super) fn note_whether_saved(&mut self, is_unmodified: bool) {
        self.saved_state = if is_unmodified { self.state() } else { NO_STATE };
    }

    /// Notes that the last step is a merge, before which the level had the `former` base.
    pub(super) fn record_base(&mut self, former: Arc<Base>, is_unmodified: bool) {
        let merge = MergeStep { base: former, saved_state: self.saved_state, is_saved: false };
        self.note_whether_saved(is_unmodified);
        if let Some(entry) = self.undo.back_mut() {
            entry.merge = Some(merge);
        }
    }

    pub(super) fn undoes_a_saved_merge(&self) -> bool {
        self.undo.back().and_then(|entry| entry.merge.as_ref()).is_some_and(|merge| merge.is_saved)
    }

    /// Drops every step, because the world has been changed in another way.
    pub fn forget(&mut self) {
        self.oldest_state = self.state();
        self.undo.clear();
        self.redo.clear();
        self.gesture = None;
        self.changes += 1;
    }

    pub(super) fn apply(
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
    pub(super) fn record(&mut self, reverse: WorldEdit, step: Step<Gesture>) {
        let Some(WayOut { edit: last, .. }) = self.entry_for(step) else { return };
        if !last.covers(&reverse) {
            *last = WorldEdit::Several(vec![reverse, mem::replace(last, WorldEdit::NOTHING)]);
        }
    }

    /// As [`record`](Self::record), for a change to the document.
    pub(super) fn record_replacement(&mut self, way_back: Replacement, step: Step<Gesture>) {
        if let Some(entry) = self.entry_for(step) {
            entry.replacements.push(way_back);
        }
    }

    fn entry_for(&mut self, step: Step<Gesture>) -> Option<&mut WayOut> {
        self.changes += 1;
        let gesture = if let Step::Of(gesture) = step { Some(gesture) } else { None };
        if step != Step::Last && (gesture.is_none() || gesture != self.gesture) {
            self.newest_state += 1;
            let state = self.newest_state;
            self.undo.push_back(WayOut {
                state,
                edit: WorldEdit::NOTHING,
                replacements: Vec::new(),
                merge: None,
            });
            if self.undo.len() > MOST_STEPS {
                self.oldest_state = self.undo.pop_front().map_or(0, |oldest| oldest.state);
            }
            self.redo.clear();
            self.gesture = gesture;
        }
        self.undo.back_mut()
    }

    pub(super) fn undo(
        &mut self,
        world: &mut World,
        level: Option<&mut OpenLevel>,
    ) -> Result<Made, Error> {
        self.gesture = None;
        let Some(entry) = self.undo.pop_back() else { return Ok(Made::default()) };
        let (reverse, made) = self.go(entry, world, level)?;
        self.redo.push(reverse);
        Ok(made)
    }

    pub(super) fn redo(
        &mut self,
        world: &mut World,
        level: Option<&mut OpenLevel>,
    ) -> Result<Made, Error> {
        self.gesture = None;
        let Some(entry) = self.redo.pop() else { return Ok(Made::default()) };
        let (reverse, made) = self.go(entry, world, level)?;
        self.undo.push_back(reverse);
        Ok(made)
    }

    pub fn forget_undone(&mut self) {
        self.redo.clear();
    }

    /// Returns the way back. If the world refuses, the other steps no longer fit, and are dropped.
    fn go(
        &mut self,
        WayOut { state, edit, mut replacements, mut merge }: WayOut,
        world: &mut World,
        level: Option<&mut OpenLevel>,
    ) -> Result<(WayOut, Made), Error> {
        let (edit, made) = self.make(world, edit).inspect_err(|_| self.forget())?;
        if let Some(level) = level {
            if let Some(MergeStep { base: other, saved_state, .. }) = &mut merge {
                Base::remap(&mut level.base, &|entity| made.current(entity));
                level.swap_base(other);
                mem::swap(&mut self.saved_state, saved_state);
            }
            if !replacements.is_empty() {
                let ways_back =
                    replacements.into_iter().rev().map(|way| level.document.replace(way));
                replacements = ways_back.collect();
                level.note_instances(world);
            }
        }
        Ok((WayOut { state, edit, replacements, merge }, made))
    }

    fn make(&mut self, world: &mut World, edit: WorldEdit) -> Result<(WorldEdit, Made), Error> {
        self.changes += 1;
        let mut renamed = Renamed::new();
        let mut reverse = edit.make(world, &mut renamed)?;
        if !renamed.is_empty() {
            for entry in self.undo.iter_mut().chain(&mut self.redo) {
                entry.edit.remap(&renamed);
                if let Some(MergeStep { base, .. }) = &mut entry.merge {
                    Base::remap(base, &|entity| *renamed.get(&entity).unwrap_or(&entity));
                }
            }
            reverse.remap(&renamed);
            redirect_references(world, &renamed);
        }
        let arrived = reverse.deleted();
        Ok((reverse, Made { arrived, renamed }))
    }
}

fn redirect_references(world: &mut World, renamed: &Renamed) {
    for (info, mut value) in Vec::from_iter(derived_resources(world)) {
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
