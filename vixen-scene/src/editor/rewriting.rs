//! The edits that are made to the level's text first, and that the world then follows.

use std::collections::HashMap;

use vixen_ecs::__dynamic::revise;
use vixen_ecs::{Entity, World};

use super::history::{Made, Step};
use super::level::Version;
use super::merge::Text;
use super::session::Session;
use crate::diagnostic::SceneError;
use crate::file::SceneFile;
use crate::live::edit::WorldEdit;
use crate::live::instance::Placed;
use crate::live::reload::Transition;
use crate::live::root::Root;
use crate::resolve::Resolved;
use crate::sync::{Draft, Reconciled};

impl Version {
    pub(super) fn position_of(&self, entity: Entity) -> Result<usize, SceneError> {
        let found = self.placed.entities.iter().position(|&own| own == entity);
        found.ok_or_else(|| SceneError::new("this entity is in no file"))
    }
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// Makes `text` the document, and brings the world to that from what is `current`.
    /// `predecessors` has, for each of its entities, the current one that it is.
    pub(super) fn rewrite(
        &mut self,
        world: &mut World,
        current: &Version,
        text: Text,
        predecessors: &[Option<usize>],
        step: Step<Gesture>,
    ) -> Result<Placed, SceneError> {
        let scene = text.to_scene();
        let Transition { arrivals, arriving, rest, placed } =
            current.placed.transition_to(&scene, predecessors, world, self.root);
        // What arrives gets the hooks that a load gives.
        revise(world, |revision| _ = WorldEdit::make_together(vec![arrivals], revision));
        self.history.record(WorldEdit::Delete(arriving), step);
        if let Err(error) = self.apply(world, rest, Step::Last) {
            self.cancel(world)?;
            return Err(error);
        }
        self.edit_document(world, text.file, Step::Last);
        // What lies under a changed value may follow from it.
        _ = world.mark_dirty(self.root);
        Ok(placed)
    }

    /// Loads a file that has come of the `current` one. That may name a prefab which the level has
    /// so far had only within another, and which must stay the version that the world shows.
    fn load_after(
        &self,
        world: &mut World,
        current: &Version,
        file: &SceneFile,
    ) -> Result<Resolved, SceneError> {
        Root::pin(world, self.root, &current.placed.scene);
        file.loaded(&Root::prefabs(world, self.root))
    }

    /// As [`rewrite`](Self::rewrite), for a file that edits have made of the current one.
    pub(super) fn rewrite_as(
        &mut self,
        world: &mut World,
        current: &Version,
        file: SceneFile,
        step: Step<Gesture>,
    ) -> Result<Made, SceneError> {
        let text = Text { scene: self.load_after(world, current, &file)?.into(), file };
        let by_address = Text::of(current).by_address();
        let predecessor = |entity| by_address.get(&text.address(entity)).copied();
        let predecessors = Vec::from_iter((0..text.scene.contents.len()).map(predecessor));
        self.rewrite(world, current, text, &predecessors, step)?;
        Ok(Made::default())
    }

    /// Has the instances that `entities` belong to follow no prefab. They keep their values and comments.
    pub fn unpack(&mut self, world: &mut World, entities: &[Entity]) -> Result<Made, SceneError> {
        let current = self.level().current(world)?;
        let scene = self.load_after(world, &current, &current.file)?;
        let mut draft = Draft::of(&scene, &current.file.row_ids);
        let positions: HashMap<_, _> = current.placed.entities.iter().zip(0..).collect();
        for &position in entities.iter().filter_map(|entity| positions.get(entity)) {
            if scene.base(position).is_some() {
                draft
                    .unpacking
                    .insert(scene.provenance(position).address(&current.file.row_ids).row);
            }
        }
        if draft.unpacking.is_empty() {
            return Err(SceneError::new("select an instance to unpack"));
        }
        let Reconciled { file, scene, order, .. } = current.file.reconciled(scene, draft)?;
        let predecessors = Vec::from_iter(order.into_iter().map(Some));
        let text = Text { file, scene: scene.into() };
        self.rewrite(world, &current, text, &predecessors, Step::New)?;
        Ok(Made::default())
    }
}
