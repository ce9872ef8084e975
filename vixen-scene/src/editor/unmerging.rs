//! The base that a level goes back to, when a merge is undone that has since been saved.
//!
//! The file then has the editor's own edits too. From the base that the merge started with, they
//! would pass for another program's: what has been undone would come back, and what is new twice.

use std::collections::HashMap;
use std::sync::Arc;

use vixen_ecs::World;

use super::level::{Base, Version};
use super::merge::{Choice, Merged, Referee, Text, merge};
use super::renames::Renames;
use super::session::Session;
use super::sight::Found;
use crate::diagnostic::SceneError;
use crate::live::instance::Placed;

/// How a level stood just before a saved merge was undone.
pub(super) struct SavedMerge {
    merged: Version,
    saved: Arc<Base>,
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// `None` unless that is the next step to be undone.
    pub(super) fn saved_merge(&self, world: &World) -> Option<SavedMerge> {
        let level = self.level.as_ref().filter(|_| self.history.undoes_a_saved_merge())?;
        Some(SavedMerge { merged: level.current(world).ok()?, saved: level.base.clone() })
    }

    /// Makes the base what has been saved, without what the merge had brought.
    pub(super) fn unmerge_base(
        &mut self,
        world: &World,
        SavedMerge { merged, saved }: SavedMerge,
    ) -> Result<(), SceneError> {
        let level = self.level();
        let unmerged = level.current(world)?;
        let version = reverted(&merged, &saved.version, &unmerged)?;
        if version.file.text == level.base.version.file.text {
            return Ok(());
        }
        let is_unmodified = version.file.text == unmerged.file.text;
        let mut sight = level.base.sight.clone();
        sight.level = Found::Bytes(level.bytes_for(&version, &level.path)?.into());
        let prefabs = &version.placed.scene.resolved().prefabs;
        sight.add(prefabs, Some(&saved.sight), level.options().limits);
        let mut base = Arc::new(Base { version, sight, ..Base::clone(&level.base) });
        self.level_mut().swap_base(&mut base);
        self.history.note_whether_saved(is_unmodified);
        Ok(())
    }
}

/// `unmerged`, with the edits that lead from `merged` to `saved` where those have a meaning there.
fn reverted(merged: &Version, saved: &Version, unmerged: &Version) -> Result<Version, SceneError> {
    let mut decisions = HashMap::new();
    let Merged { text, in_mine, in_theirs, .. } = loop {
        let mut referee = Referee::new(&decisions);
        let theirs = Text::of(unmerged);
        if let Some(result) = merge(merged, saved, theirs, &Renames::default(), &mut referee)? {
            break result;
        }
        let conflicts = referee.into_conflicts();
        decisions.extend(conflicts.into_iter().map(|conflict| (conflict, Choice::Theirs)));
    };
    let handle = |(in_unmerged, in_saved): (Option<usize>, Option<usize>)| {
        let own = in_unmerged.map(|entity| unmerged.placed.entities[entity]);
        own.or(in_saved.map(|entity| saved.placed.entities[entity])).unwrap_or_default()
    };
    let entities = in_theirs.into_iter().zip(in_mine).map(handle).collect();
    let placed = Placed { scene: text.to_scene(), entities, load: unmerged.placed.load };
    Ok(Version::new(text.file, placed))
}
