//! Copying, pasting and duplicating.

use std::path::PathBuf;

use vixen_ecs::{Entity, World};

use super::clip::Clip;
use super::extraction::Extraction;
use super::fresh_ids::FreshIds;
use super::history::{Made, Step};
use super::session::Session;
use crate::diagnostic::SceneError;
use crate::file::SceneFile;
use crate::live::edit::{Position, WorldEdit};
use crate::live::origin::Origin;
use crate::resolve::ReadOptions;

/// What was copied last.
#[derive(Default)]
pub struct Clipboard {
    text: String,
    /// The file from which the text names its prefabs.
    path: Option<PathBuf>,
    /// Unlike the text, this keeps the references that lead out of it. It has each top's parent.
    held: Option<(Clip, Vec<Entity>)>,
}

impl Clipboard {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What stays true in another world.
    pub fn text_alone(&self) -> Self {
        Self { text: self.text.clone(), path: self.path.clone(), held: None }
    }

    pub(super) fn remap(&mut self, current: impl Fn(Entity) -> Entity) {
        if let Some((clip, parents)) = &mut self.held {
            for parent in parents {
                *parent = current(*parent);
            }
            clip.remap(current);
        }
    }
}

/// No one of the `tops` that these take lies under another.
impl<Gesture: Copy + PartialEq> Session<Gesture> {
    fn path(&self) -> Option<PathBuf> {
        Some(self.level.as_ref()?.path().to_owned())
    }

    /// A text as it would be read beside the file at `path`.
    fn file_of(&self, text: String, path: Option<PathBuf>) -> SceneFile {
        let options = self
            .level
            .as_ref()
            .map_or(ReadOptions::new().keep_unknown(true), |level| level.options());
        SceneFile::beside(path.as_deref(), text, options)
    }

    pub fn copy(&mut self, world: &World, tops: &[Entity]) -> Result<(), SceneError> {
        let blank = self.file_of(SceneFile::blank(), self.path());
        let text = Extraction::of(world, tops, blank, self.level.as_ref())?.finish()?.file.text;
        let parents = tops.iter().map(|&top| world.parent(top).unwrap_or_default()).collect();
        let held = Some((Clip::of(world, tops, self.level.as_ref()), parents));
        self.clipboard = Clipboard { text, path: self.path(), held };
        Ok(())
    }

    /// Pastes the text of the system's clipboard, or else what was copied last.
    pub fn paste(&mut self, world: &mut World, text: Option<String>) -> Result<Made, SceneError> {
        let own = &self.clipboard;
        let read = |text, path| {
            self.file_of(text, path).scene().map(|scene| Clip::of_scene(scene.resolved()))
        };
        let (clip, parents) =
            match (text.filter(|text| !text.lines().eq(own.text.lines())), &own.held) {
                (None, Some(held)) => held.clone(),
                (None, None) => (read(own.text.clone(), own.path.clone())?, Vec::new()),
                (Some(other), _) => (read(other, self.path())?, Vec::new()),
            };
        let parent = |index| parents.get(index).copied().filter(|&parent| world.contains(parent));
        let position = |index| Position::last_under(parent(index).unwrap_or(self.home(world)));
        let positions = (0..clip.top_count()).map(position).collect();
        self.bring(world, clip, positions)
    }

    pub fn duplicate(&mut self, world: &mut World, tops: &[Entity]) -> Result<Made, SceneError> {
        let after = |&top: &Entity| {
            let position = Position::of(world, top);
            // Anything that came between two parts would take one of them out of its prefab.
            let next = Origin::of(world, position.before).address;
            let is_among_parts = next.is_some_and(|address| address.part.is_some());
            if is_among_parts { Position::last_under(position.parent) } else { position }
        };
        let positions = tops.iter().map(after).collect();
        self.bring(world, Clip::of(world, tops, self.level.as_ref()), positions)
    }

    /// Spawns a clip, with its tops at `positions`, as one step.
    fn bring(
        &mut self,
        world: &mut World,
        clip: Clip,
        positions: Vec<Position>,
    ) -> Result<Made, SceneError> {
        if positions.is_empty() {
            return Ok(Made::default());
        }
        let spawning = self.spawning(world, clip, positions)?;
        self.apply(world, spawning, Step::Last)
    }

    /// Starts a step with the rows that the clip's instances need, and gives the edit that is to end it.
    pub(super) fn spawning(
        &mut self,
        world: &mut World,
        clip: Clip,
        positions: Vec<Position>,
    ) -> Result<WorldEdit, SceneError> {
        let prefabs = match &self.level {
            Some(level) => clip.prefabs_in(level, world)?,
            None => Vec::new(),
        };
        let rows = self.add_rows(world, prefabs, Step::New)?;
        Ok(clip.spawning(world, positions, &rows, FreshIds::under(world, self.root)))
    }
}
