//! The edits so far, and taking them back.

use vixen_ecs::__private as ecs;
use vixen_ecs::{Entity, World};

use super::edit::{Edit, Renamed, remap_value};
use super::resources::resources;
use crate::scene::capture::for_each_reference;

/// The entity that an edit has brought into the world, or why it was refused.
pub(super) type Outcome = Result<Option<Entity>, String>;

/// Each step is an edit that leads away from a state, with a number for that state.
#[derive(Default)]
pub(super) struct History {
    undo: Vec<(u64, Edit)>,
    redo: Vec<(u64, Edit)>,
    newest_state: u64,
    saved_state: u64,
    /// The widget whose drag or typing the last step is. What else it does joins that step.
    pub(super) gesture: Option<egui::Id>,
}

impl History {
    pub(super) fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    fn state(&self) -> u64 {
        self.undo.last().map_or(0, |&(state, _)| state)
    }

    pub(super) fn is_modified(&self) -> bool {
        self.state() != self.saved_state
    }

    pub(super) fn mark_saved(&mut self) {
        (self.saved_state, self.gesture) = (self.state(), None);
    }

    pub(super) fn apply(
        &mut self,
        world: &mut World,
        edit: Edit,
        gesture: Option<egui::Id>,
    ) -> Outcome {
        let continues = gesture.is_some() && gesture == self.gesture;
        let (reverse, arrived) = self.make(world, edit)?;
        if !continues {
            self.newest_state += 1;
            self.undo.push((self.newest_state, reverse));
        }
        self.redo.clear();
        self.gesture = gesture;
        Ok(arrived)
    }

    pub(super) fn undo(&mut self, world: &mut World) -> Outcome {
        let Some((state, edit)) = self.undo.pop() else { return Ok(None) };
        let (reverse, arrived) = self.make(world, edit)?;
        self.redo.push((state, reverse));
        Ok(arrived)
    }

    pub(super) fn redo(&mut self, world: &mut World) -> Outcome {
        let Some((state, edit)) = self.redo.pop() else { return Ok(None) };
        let (reverse, arrived) = self.make(world, edit)?;
        self.undo.push((state, reverse));
        Ok(arrived)
    }

    fn make(&mut self, world: &mut World, edit: Edit) -> Result<(Edit, Option<Entity>), String> {
        self.gesture = None;
        let mut renamed = Renamed::new();
        let mut reverse = edit.make(world, &mut renamed).map_err(|error| error.to_string())?;
        if !renamed.is_empty() {
            self.undo.iter_mut().chain(&mut self.redo).for_each(|(_, edit)| edit.remap(&renamed));
            reverse.remap(&renamed);
            redirect_references(world, &renamed);
        }
        let arrived = reverse.deleted();
        Ok((reverse, arrived))
    }
}

fn redirect_references(world: &mut World, renamed: &Renamed) {
    for (info, mut value) in Vec::from_iter(resources(world)) {
        remap_value(&mut value, renamed);
        ecs::put_resource(world, info, Some(value.get(0)));
    }
    let mut holders = Vec::new();
    for_each_reference(world, |entity, attachment, target| {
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
