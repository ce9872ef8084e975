//! Undoing a merge that has since been saved, and making it again.
//!
//! The file then has the editor's own edits too, which from the old base would pass for another
//! program's. So the base becomes what the editor had before that merge, and remembers what it had
//! after. The next merge first goes that way again, and only then looks at the file.

use std::sync::Arc;

use vixen_ecs::World;

use super::level::{Base, Version};
use super::merge::{Merged, Referee, Text, merge};
use super::session::Session;
use super::sight::Found;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::live::instance::Placed;

/// A merge that has been saved and undone.
#[derive(Clone)]
pub(super) struct UndoneMerge {
    /// What the editor had just after it.
    pub(super) merged: Version,
    /// The base that this had.
    pub(super) base: Arc<Base>,
}

/// The editor's version, with every undone merge made again.
pub(super) struct Remerged {
    pub(super) version: Version,
    /// By its entity, the one that the editor has.
    pub(super) in_mine: Vec<Option<usize>>,
    pub(super) notes: Vec<Diagnostic>,
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// What the next undo would take back, if that is a merge which has been saved.
    pub(super) fn saved_merge(&self, world: &World) -> Option<UndoneMerge> {
        let level = self.level.as_ref().filter(|_| self.history.undoes_a_saved_merge())?;
        let mut merged = level.current(world).ok()?;
        merged.file.overlay = level.base.sight.overlay();
        Some(UndoneMerge { merged, base: level.base.clone() })
    }

    /// For when that has just been undone.
    pub(super) fn unmerge_base(
        &mut self,
        world: &World,
        undone: UndoneMerge,
        is_unmodified: bool,
    ) -> Result<(), SceneError> {
        let level = self.level();
        let version = level.current(world)?;
        let has_no_edits = is_unmodified
            && undone.base.undone.is_none()
            && version.file.text == level.base.version.file.text;
        if has_no_edits {
            return Ok(());
        }
        let mut sight = level.base.sight.clone();
        sight.level = Found::Bytes(level.bytes_for(&version, &level.path)?.into());
        let base = Base { version, sight, undone: Some(undone), ..Base::clone(&level.base) };
        self.level_mut().swap_base(&mut Arc::new(base));
        self.history.note_whether_saved(is_unmodified);
        Ok(())
    }
}

impl Base {
    /// The one that the files have come from.
    pub(super) fn last(&self) -> &Self {
        self.undone.as_ref().map_or(self, |undone| undone.base.last())
    }

    pub(super) fn last_mut(&mut self) -> &mut Self {
        match self.undone {
            Some(ref mut undone) => Arc::make_mut(&mut undone.base).last_mut(),
            None => self,
        }
    }

    /// Whether a merge that has been undone had changed the level's own text.
    pub(super) fn has_undone_text(&self) -> bool {
        self.undone.as_ref().is_some_and(|UndoneMerge { merged, base }| {
            merged.file.text != self.version.file.text || base.has_undone_text()
        })
    }

    /// Brings `mine` to where it has come from the [`last`](Self::last) base. `None` if a conflict is open.
    pub(super) fn remerge(
        &self,
        mine: &Version,
        referee: &mut Referee<'_>,
    ) -> Result<Option<Remerged>, SceneError> {
        let in_mine = (0..mine.placed.entities.len()).map(Some).collect();
        let mut so_far = Remerged { version: mine.clone(), in_mine, notes: Vec::new() };
        let mut before = self;
        while let Some(UndoneMerge { merged: after, base }) = &before.undone {
            let to_theirs = before.version.successors_in(after);
            let theirs = Text::of(after);
            let outcome = merge(
                &before.version,
                &so_far.version,
                theirs,
                to_theirs,
                &before.renames,
                referee,
            )?;
            let Some(merged) = outcome else { return Ok(None) };
            so_far = so_far.followed_by(merged, after);
            before = base;
        }
        Ok(Some(so_far))
    }
}

impl Remerged {
    /// What has come with `theirs` keeps the handle that it had there, which later bases know it by.
    fn followed_by(
        mut self,
        Merged { text, in_mine, in_theirs, notes }: Merged,
        theirs: &Version,
    ) -> Self {
        let handle = |(own, their): (&Option<usize>, Option<usize>)| {
            let own = own.map(|entity| self.version.placed.entities[entity]);
            their.map(|entity| theirs.placed.entities[entity]).or(own).unwrap_or_default()
        };
        let entities = in_mine.iter().zip(in_theirs).map(handle).collect();
        let placed = Placed { scene: text.to_scene(), entities, load: theirs.placed.load };
        self.notes.extend(notes);
        Self {
            version: Version::new(text.file, placed),
            in_mine: self.traced(&in_mine),
            notes: self.notes,
        }
    }

    /// For each of some of its entities, the one that the editor has.
    pub(super) fn traced(&self, entities: &[Option<usize>]) -> Vec<Option<usize>> {
        entities.iter().map(|&entity| self.in_mine[entity?]).collect()
    }
}
