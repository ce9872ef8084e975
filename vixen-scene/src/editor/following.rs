//! Noticing that another program has changed the level or a prefab, and merging that in.
//!
//! A merge is made whole or not at all. While it has a conflict, the world and the base stay as
//! they are, so the conflict goes away by itself if the file changes back.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use vixen_ecs::{Entity, World};

use super::history::Step;
use super::level::{Base, OpenLevel, Version, decode};
use super::merge::{Choice, Conflict, Merged, Referee, Text, merge, pairing};
use super::session::Session;
use super::sight::{Found, Sight};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::live::Scene;
use crate::live::instance::Placed;
use crate::read::disk;

/// How the editor stands to the files on disk.
#[derive(Clone)]
pub enum Standing {
    InStep,
    /// They have changes whose merge has been undone.
    Behind,
    InConflict(Conflicts),
    /// They have changes that cannot be loaded.
    Broken(SceneError),
}

#[derive(Clone)]
pub struct Conflicts {
    pub all: Vec<Conflict>,
    decisions: HashMap<Conflict, Choice>,
    /// How many changes the world had seen when they were found.
    found_at: u64,
}

impl Conflicts {
    pub fn decision(&self, conflict: &Conflict) -> Option<Choice> {
        self.decisions.get(conflict).copied()
    }

    pub fn open_count(&self) -> usize {
        self.all.iter().filter(|conflict| self.decision(conflict).is_none()).count()
    }
}

impl OpenLevel {
    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// A prefab may also have changed since the last look.
    pub(super) fn expect_in_step(&self) -> Result<(), SceneError> {
        let now = self.base.sight.again(&self.path, self.options().limits);
        match self.standing {
            Standing::InStep if now.prefabs == self.base.sight.prefabs => Ok(()),
            _ => Err(SceneError::new(
                "the files have changes that are not merged; settle that first",
            )),
        }
    }

    /// Whether its file was gone at the last look.
    pub fn is_missing(&self) -> bool {
        self.seen.level == Found::Missing
    }

    /// Whether the file had changes at the last look that the editor lacks.
    pub(super) fn lacks_changes(&self) -> bool {
        let has_news = self.seen.level != self.base.last().sight.level;
        !self.is_missing() && (has_news || self.base.has_undone_text())
    }

    fn is_in_step(&self) -> bool {
        !self.lacks_changes()
            && self.seen.prefabs == self.base.sight.prefabs
            && (self.base.undone.is_none() || self.is_missing())
    }

    /// Returns whether anything has changed since the last look.
    pub(super) fn look(&mut self) -> bool {
        let now = self.base.sight.again(&self.path, self.options().limits);
        mem::replace(&mut self.seen, now) != self.seen
    }

    /// Exchanges the base for one that the history has kept.
    pub(super) fn swap_base(&mut self, other: &mut Arc<Base>) {
        mem::swap(&mut self.base, other);
        self.look();
        self.standing = if self.is_in_step() { Standing::InStep } else { Standing::Behind };
    }
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// Looks at the files, and merges what is new there. If it does, it returns what that has to say.
    pub fn poll(&mut self, world: &mut World) -> Option<Vec<Diagnostic>> {
        let has_news = self.level_mut().look();
        let is_settled = match &self.level().standing {
            Standing::Behind => !has_news,
            Standing::InConflict(known) => !has_news && known.found_at == self.history.changes,
            // The error may be in a prefab that the base does not have.
            Standing::InStep | Standing::Broken(_) => false,
        };
        if is_settled { None } else { self.merge_seen(world) }
    }

    /// As [`poll`](Self::poll), also for what has been merged before and undone.
    pub fn merge(&mut self, world: &mut World) -> Option<Vec<Diagnostic>> {
        self.level_mut().look();
        self.merge_seen(world)
    }

    /// Once no conflict is open, it merges as [`merge`](Self::merge) does.
    pub fn decide(
        &mut self,
        world: &mut World,
        decisions: impl IntoIterator<Item = (Conflict, Choice)>,
    ) -> Option<Vec<Diagnostic>> {
        let Standing::InConflict(conflicts) = &mut self.level_mut().standing else { return None };
        conflicts.decisions.extend(decisions);
        if conflicts.open_count() == 0 { self.merge(world) } else { None }
    }

    pub(super) fn merge_seen(&mut self, world: &mut World) -> Option<Vec<Diagnostic>> {
        let level = self.level_mut();
        let decisions = match mem::replace(&mut level.standing, Standing::InStep) {
            Standing::InConflict(conflicts) => conflicts.decisions,
            _ => HashMap::new(),
        };
        if level.is_in_step() {
            return None;
        }
        let mut referee = Referee::new(&decisions);
        let standing = match self.merge_with(world, &mut referee) {
            Ok(Some(notes)) => return Some(notes),
            Ok(None) => {
                let all = referee.into_conflicts();
                Standing::InConflict(Conflicts { all, decisions, found_at: self.history.changes })
            }
            Err(error) => Standing::Broken(error),
        };
        self.level_mut().standing = standing;
        None
    }

    /// `None` if a conflict is open.
    fn merge_with(
        &mut self,
        world: &mut World,
        referee: &mut Referee<'_>,
    ) -> Result<Option<Vec<Diagnostic>>, SceneError> {
        let level = self.level();
        let limits = level.options().limits;
        let base = level.base.last();
        let bytes = match if level.is_missing() { &base.sight } else { &level.seen }.level.clone() {
            Found::Bytes(bytes) => bytes,
            Found::Missing | Found::Unreadable => disk::read(&level.path, limits)?.into(),
        };
        let (file, form) = decode(&bytes, &level.path, level.options())?;
        let scene = file.scene()?;
        let mine = level.current(world)?;
        let Some(remerged) = level.base.remerge(&mine, referee)? else { return Ok(None) };
        let theirs = Text { file: file.clone(), scene: scene.resolved().clone() };
        let to_theirs =
            pairing::pair(base.version.placed.scene.resolved(), &theirs.scene, &base.renames);
        let outcome =
            merge(&base.version, &remerged.version, theirs, to_theirs, &base.renames, referee)?;
        let Some(Merged { text, in_mine, in_theirs, notes }) = outcome else { return Ok(None) };

        let in_mine = remerged.traced(&in_mine);
        let notes = [remerged.notes, notes].concat();
        let is_unmodified = text.file.text == file.text;
        let mut sight = Sight::of_level(Found::Bytes(bytes));
        sight.add(&text.scene.prefabs, Some(&level.seen), limits);
        sight.add(&scene.resolved().prefabs, Some(&level.seen), limits);
        let placed = self.rewrite(world, &mine, text, &in_mine, Step::New)?;

        let version = Version::new(file, placed_like(scene, &placed, &in_theirs));
        let level = self.level_mut();
        level.seen.prefabs = sight.prefabs.clone();
        let former = mem::replace(&mut level.base, Arc::new(Base::new(version, form, sight)));
        self.history.record_base(former, is_unmodified);
        Ok(Some(notes))
    }
}

/// `scene` with the handles of another, each of whose entities is one of these `partners` of it.
pub(super) fn placed_like(scene: Scene, other: &Placed, partners: &[Option<usize>]) -> Placed {
    let mut entities = vec![Entity::NONE; scene.len()];
    for (&partner, &handle) in partners.iter().zip(&other.entities) {
        if let Some(entity) = partner.and_then(|partner| entities.get_mut(partner)) {
            *entity = handle;
        }
    }
    Placed { scene, entities, load: other.load }
}
