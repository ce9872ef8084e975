//! Copying, pasting and duplicating.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use vixen_ecs::{Entity, World};

use super::clip::{Clip, givers_of};
use super::copied_component::CopiedComponent;
use super::extraction::Extraction;
use super::history::{Made, Step};
use super::moves::Move;
use super::renames::NewIds;
use super::session::Session;
use super::tree::fresh_ids;
use crate::diagnostic::SceneError;
use crate::file::SceneFile;
use crate::file::moving::located;
use crate::live::edit::{Position, WorldEdit};
use crate::live::origin::Origin;
use crate::live::root::Root;
use crate::live::selection::trees;
use crate::resolve::ReadOptions;

/// What was copied last.
#[derive(Default)]
pub struct Clipboard {
    /// What the system's clipboard was given.
    given: String,
    /// The same, after the renames and moves that have come since.
    text: String,
    /// The file from which the text names its prefabs.
    path: Option<PathBuf>,
    /// Unlike the text, this keeps the references that lead out of it. It has each top's parent.
    held: Option<(Clip, Vec<Entity>)>,
    pub(super) component: Option<CopiedComponent>,
}

impl Clipboard {
    pub fn given(&self) -> &str {
        &self.given
    }

    /// Takes what has been copied in another world, as far as it stays true in this one.
    pub fn follow(&mut self, other: &Self) {
        if (&self.text, &self.given) != (&other.text, &other.given) {
            self.given.clone_from(&other.given);
            self.text.clone_from(&other.text);
            self.path.clone_from(&other.path);
            self.held = None;
        }
        let number = |clipboard: &Self| Some(clipboard.component.as_ref()?.number);
        if let Some(mut newer) = other.component.clone().filter(|_| number(other) > number(self)) {
            newer.remap(|_| Entity::NONE);
            self.component = Some(newer);
        }
    }

    /// Takes a text that has followed a change to its prefabs.
    pub(super) fn revise(&mut self, text: Option<String>) {
        if let Some(text) = text.filter(|text| *text != self.text) {
            self.text = text;
            self.held = None;
        }
    }

    pub(super) fn remap(&mut self, current: impl Fn(Entity) -> Entity) {
        if let Some(component) = &mut self.component {
            component.remap(&current);
        }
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

    fn clip_file(&self) -> SceneFile {
        self.file_of(self.clipboard.text.clone(), self.clipboard.path.clone())
    }

    /// The text that the clipboard must have once `prefab` has these ids.
    pub(super) fn clip_after_renames(&self, prefab: &Path, renames: &NewIds) -> Option<String> {
        if renames.is_empty() {
            return None;
        }
        let mut file = self.clip_file();
        file.rename_all_in_prefab(prefab, renames).ok()?;
        Some(file.text)
    }

    /// The level and the clipboard follow a file or a folder.
    pub fn follow_move(&mut self, made: &Move) {
        let level = self.level_mut();
        level.moves.push(made.clone());
        if let Some(path) = made.place_of(&level.path) {
            level.path = path;
        }
        if let Some(path) = self.clipboard.path.as_deref().and_then(located) {
            let path = made.place_of(&path).unwrap_or(path);
            let text = self.clip_file().text_at(&path, &|file| made.place_of(file));
            self.clipboard.revise(text.ok());
            self.clipboard.path = Some(path);
        }
    }

    pub fn copy(&mut self, world: &World, tops: &[Entity]) -> Result<(), SceneError> {
        let blank = self.file_of(SceneFile::blank(), self.path());
        let text = Extraction::of(world, tops, blank, self.level.as_ref())?.finish()?.file.text;
        let parents = tops.iter().map(|&top| world.parent(top).unwrap_or_default()).collect();
        let held = Some((Clip::of(world, tops, self.level.as_ref())?, parents));
        let component = self.clipboard.component.take();
        self.clipboard =
            Clipboard { given: text.clone(), text, path: self.path(), held, component };
        Ok(())
    }

    /// Copies and deletes. The comments above the rows go along.
    pub fn cut(&mut self, world: &mut World, tops: &[Entity]) -> Result<Made, SceneError> {
        self.copy(world, tops)?;
        let givers = givers_of(world, &trees(world, tops));
        let document =
            self.level.as_ref().map(|level| level.document.without_comments_above(&givers));
        let document = document.transpose()?;
        let made = self.apply(world, WorldEdit::Delete(tops.to_vec()), Step::New)?;
        if let Some(document) = document.filter(|new| new.text != self.level().document.text) {
            self.edit_document(world, document, Step::Last);
        }
        Ok(made)
    }

    /// For a text that lies beside the file at `path`. It has the prefabs as the level has them.
    fn read_clip(
        &self,
        world: &mut World,
        text: String,
        path: Option<PathBuf>,
    ) -> Result<Clip, SceneError> {
        let file = self.file_of(text, path);
        let scene = file.scene()?;
        let file = file.migrated()?.unwrap_or(file);
        let mut pinned = Vec::new();
        for (mention, prefab) in scene.resolved().prefabs.iter() {
            if let Some((level, named)) = self.level.as_ref().zip(prefab.file.as_deref()) {
                pinned.push((mention.clone(), level.prefab(world, named)?.resolved));
            }
        }
        Clip::of_text(&file, &file.loaded(&pinned)?)
    }

    /// What was copied last, unless a prefab in it has changed since.
    fn held_clip(&self, world: &mut World) -> Result<Option<(Clip, Vec<Entity>)>, SceneError> {
        let Some((mut clip, parents)) = self.clipboard.held.clone() else { return Ok(None) };
        let is_current = self.level.as_ref().map(|level| clip.take_prefabs_of(level, world));
        Ok(is_current.unwrap_or(Ok(true))?.then_some((clip, parents)))
    }

    /// Pastes the text of the system's clipboard, or else what was copied last.
    pub fn paste(&mut self, world: &mut World, text: Option<String>) -> Result<Made, SceneError> {
        let own = &self.clipboard;
        let (clip, parents) = match text.filter(|text| !text.lines().eq(own.given.lines())) {
            Some(other) => (self.read_clip(world, other, self.path())?, Vec::new()),
            None => match self.held_clip(world)? {
                Some(held) => held,
                None => (self.read_clip(world, own.text.clone(), own.path.clone())?, Vec::new()),
            },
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
        self.bring(world, Clip::of(world, tops, self.level.as_ref())?, positions)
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

    /// Starts a step with the rows that the clip has, and gives the edit that is to end it.
    pub(super) fn spawning(
        &mut self,
        world: &mut World,
        mut clip: Clip,
        positions: Vec<Position>,
    ) -> Result<WorldEdit, SceneError> {
        self.expect_no_obstacle()?;
        let mut new_rows = HashMap::new();
        if let Some((level, rows)) = self.level.as_ref().zip(clip.rows.take()) {
            clip.take_prefabs_of(level, world)?;
            let rows = rows.fitted_to(&[(&level.document, &Root::prefabs(world, self.root))])?;
            let document;
            (document, new_rows) = level.document.with_rows(&rows)?;
            self.edit_document(world, document, Step::New);
        } else {
            self.history.record(WorldEdit::NOTHING, Step::New);
        }
        Ok(clip.spawning(world, positions, &new_rows, fresh_ids(world, self.root)))
    }
}
