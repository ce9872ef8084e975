//! An editor's edits of one world, each of which can be undone.

use std::collections::HashSet;
use std::iter::successors;
use std::path::Path;
use std::sync::Arc;

use vixen_ecs::{Entity, Error, World};

use super::clipboard::Clipboard;
use super::history::{History, Made, Step};
use super::level::{Base, OpenLevel};
use super::placing::{Placer, Placing};
use super::recovery::Keeper;
use super::tree::label;
use super::workspace::Workspace;
use crate::commands::cycle;
use crate::diagnostic::SceneError;
use crate::file::SceneFile;
use crate::live::edit::{Position, WorldEdit};
use crate::live::id_index::is_id_taken;
use crate::live::origin::Origin;
use crate::project::Project;
use crate::resolve::ReadOptions;

pub type NewId = (Entity, Option<Arc<str>>);

/// A `Gesture` tells one drag, or the typing into one field, from another.
pub struct Session<Gesture> {
    /// `NONE` if it is of the whole world.
    pub root: Entity,
    pub history: History<Gesture>,
    pub clipboard: Clipboard,
    /// Only with this does it know of files and prefabs.
    pub level: Option<OpenLevel>,
    /// Without this, the project is the one around the level.
    pub workspace: Option<Workspace>,
    /// Why the world takes no edits now.
    pub obstacle: Option<&'static str>,
    pub(super) keeper: Option<Keeper>,
    pub(super) placer: Option<Placer>,
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    pub fn new(root: Entity) -> Self {
        Self {
            root,
            history: History::new(),
            clipboard: Clipboard::default(),
            level: None,
            workspace: None,
            obstacle: None,
            keeper: None,
            placer: None,
        }
    }

    /// Spawns a level into `world`, and becomes the session of that.
    pub fn open(
        &mut self,
        path: &Path,
        options: ReadOptions,
        world: &mut World,
    ) -> Result<(), SceneError> {
        self.take_level(OpenLevel::open(path, options, world)?);
        Ok(())
    }

    pub(super) fn take_level(&mut self, level: OpenLevel) {
        self.root = level.root;
        self.level = Some(level);
    }

    /// The project in which the file at `path` is saved. That is its own wherever it lies.
    pub(super) fn project_of(&self, path: &Path) -> Result<Project, SceneError> {
        let level = self.level();
        let workspace = self.workspace.clone();
        let workspace = workspace.unwrap_or_else(|| Workspace::around(path, level.options()));
        workspace.project([path, level.path()])
    }

    /// Takes the level for a prefab if it could be one, and a file of its project names it.
    pub fn find_out_if_prefab(&mut self) {
        let level = self.level();
        let users = || self.project_of(level.path())?.users(level.path());
        if level.document.may_be_a_prefab() && users().is_ok_and(|users| !users.is_empty()) {
            self.level_mut().is_prefab = true;
        }
    }

    pub fn level(&self) -> &OpenLevel {
        self.level.as_ref().expect("only a level editor asks for this")
    }

    pub fn level_mut(&mut self) -> &mut OpenLevel {
        self.level.as_mut().expect("only a level editor asks for this")
    }

    pub fn is_in_prefab(&self) -> bool {
        self.level.as_ref().is_some_and(|level| level.is_prefab)
    }

    /// The parent of a new entity, which in a prefab is its top.
    pub fn home(&self, world: &World) -> Entity {
        world.children(self.root).next().filter(|_| self.is_in_prefab()).unwrap_or(self.root)
    }

    pub fn apply(
        &mut self,
        world: &mut World,
        edit: WorldEdit,
        step: Step<Gesture>,
    ) -> Result<Made, SceneError> {
        self.expect_no_obstacle()?;
        let outcome = self.history.apply(world, edit, step);
        self.follow(outcome)
    }

    pub(super) fn expect_no_obstacle(&self) -> Result<(), SceneError> {
        self.obstacle.map_or(Ok(()), |why| Err(SceneError::new(why)))
    }

    /// Takes `new`, which edits have made of the document.
    pub(super) fn edit_document(&mut self, world: &World, new: SceneFile, step: Step<Gesture>) {
        let level = self.level_mut();
        let way_back = level.document.replace_with(new);
        level.note_instances(world);
        self.history.record_replacement(way_back, step);
    }

    pub fn undo(&mut self, world: &mut World) -> Result<Made, SceneError> {
        self.expect_no_obstacle()?;
        let saved_merge = self.saved_merge(world);
        let is_unmodified = !self.history.is_modified();
        let outcome = self.history.undo(world, self.level.as_mut());
        let made = self.follow(outcome)?;
        if let Some(saved_merge) = saved_merge {
            // The step is undone in any case, and the earlier base loses nothing.
            _ = self.unmerge_base(world, saved_merge, is_unmodified);
        }
        Ok(made)
    }

    pub fn redo(&mut self, world: &mut World) -> Result<Made, SceneError> {
        self.expect_no_obstacle()?;
        let outcome = self.history.redo(world, self.level.as_mut());
        self.follow(outcome)
    }

    /// Takes the last step back for good.
    pub fn cancel(&mut self, world: &mut World) -> Result<Made, SceneError> {
        let made = self.undo(world);
        self.history.forget_undone();
        made
    }

    /// Follows the entities that have come back under new handles.
    fn follow(&mut self, outcome: Result<Made, Error>) -> Result<Made, SceneError> {
        let made = outcome.map_err(SceneError::new)?;
        if !made.renamed.is_empty() {
            self.clipboard.remap(|entity| made.current(entity));
            if let Some(level) = &mut self.level {
                Base::remap(&mut level.base, &|entity| made.current(entity));
            }
        }
        Ok(made)
    }

    /// An entity that is to get `id`, and the parts whose ids follow from that, each with its own.
    pub fn new_ids(
        &self,
        world: &World,
        entity: Entity,
        id: &str,
    ) -> Result<Vec<NewId>, SceneError> {
        if is_id_taken(world, entity, id) {
            return Err(SceneError::new(format_args!("another entity has the id {id:?}")));
        }
        let id = Some(id).filter(|id| !id.is_empty()).map(Arc::from);
        let mut renamed = vec![(entity, id.clone())];
        let address = |entity| Origin::of(world, entity).address;
        if let Some((prefab, _)) =
            self.level.as_ref().and_then(|level| level.instance_of(world, entity))
        {
            let row = address(entity).map(|own| own.row);
            for descendant in world.descendants(entity) {
                if let Some(part) = address(descendant).filter(|other| Some(other.row) == row) {
                    renamed.push((descendant, prefab.id_of(part.part, id.as_ref())));
                }
            }
        }
        Ok(renamed)
    }

    /// An empty `id` takes the entity's away.
    pub fn rename(
        &mut self,
        world: &mut World,
        entity: Entity,
        id: &str,
        step: Step<Gesture>,
    ) -> Result<Made, SceneError> {
        let edits = self
            .new_ids(world, entity, id)?
            .into_iter()
            .map(|(entity, id)| WorldEdit::Rename(entity, id));
        self.apply(world, WorldEdit::Several(edits.collect()), step)
    }

    /// Moves trees, which stay where they are in the game's world.
    pub fn move_to(
        &mut self,
        world: &mut World,
        tops: &[Entity],
        Position { parent, mut before }: Position,
        step: Step<Gesture>,
    ) -> Result<Made, SceneError> {
        let is_moving = HashSet::<_>::from_iter(tops);
        let mut upwards = successors(Some(parent), |&below| world.parent(below));
        if let Some(above) = upwards.find(|ancestor| is_moving.contains(ancestor)) {
            return Err(SceneError::new(cycle(&label(world, above), &label(world, parent))));
        }
        if is_moving.contains(&before) {
            let mut later = world.children(parent).skip_while(|&child| child != before);
            before = later.find(|child| !is_moving.contains(child)).unwrap_or_default();
        }
        let mut edits = Vec::new();
        for &entity in tops {
            edits.push(WorldEdit::Move(entity, Position { parent, before }));
            if world.parent(entity).unwrap_or_default() != parent {
                edits.extend(self.placement(world, entity, Placing::Under { entity, parent }));
            }
        }
        self.apply(world, WorldEdit::Several(edits), step)
    }
}
