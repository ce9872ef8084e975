//! Writing a level, and never over work that the editor lacks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use vixen_ecs::World;

use super::following::Standing;
use super::history::Step;
use super::level::{Base, OpenLevel, Version};
use super::moves::last_place;
use super::renames::{NewIds, new_ids};
use super::session::Session;
use super::sight::Found;
use crate::diagnostic::{Diagnostic, Limits, SceneError};
use crate::file::moving::located;
use crate::live::edit::WorldEdit;
use crate::live::id_of;
use crate::project::{Breakage, NewPrefab, Project};
use crate::read::disk;
use crate::syntax::encoding;

/// What a person has allowed a save to do.
#[derive(Clone, Copy, Default)]
pub struct Consent {
    /// To replace what the file has and the editor lacks.
    pub replaces: bool,
    /// To leave files that use this one as a prefab with errors.
    pub breaks_users: bool,
}

/// Why nothing was saved.
#[derive(Debug)]
pub enum Unsaved {
    InConflict,
    WouldReplace,
    WouldBreak(Breakage),
    Failed(SceneError),
}

impl From<SceneError> for Unsaved {
    fn from(error: SceneError) -> Self {
        Self::Failed(error)
    }
}

#[derive(Default)]
pub struct Saved {
    /// Those of a merge that came first, and those that are new.
    pub warnings: Vec<Diagnostic>,
    /// The other files that have had to follow.
    pub users: Vec<PathBuf>,
    /// What those that are open must follow.
    pub renames: NewIds,
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// Saves the level at `path`, which is its file from then on. What is new in its own file is merged first.
    pub fn save(
        &mut self,
        world: &mut World,
        path: &Path,
        consent: Consent,
    ) -> Result<Saved, Unsaved> {
        let is_own_file = located(path) == located(self.level().path());
        let mut saved = Saved::default();
        let current = loop {
            let old = if is_own_file {
                saved.warnings.extend(self.catch_up(world, consent)?);
                self.level().seen.level.clone()
            } else {
                Found::at(path, self.level().options().limits)
            };
            if !is_own_file && old != Found::Missing && !consent.replaces {
                return Err(Unsaved::WouldReplace);
            }
            let level = self.level();
            let current = level.current(world)?;
            let bytes = level.bytes_for(&current, path)?;
            let project = self.project_of(path)?;
            let renames = if is_own_file {
                new_ids(&level.base.last().version, &current)
            } else {
                NewIds::new()
            };
            // This reads the prefab as it still is.
            let clip = self.clip_after_renames(path, &renames);
            let writing = Writing { path, old: &old, new: &bytes, is_own_file, renames: &renames };
            if let Some(users) = level.write(&project, &current, writing, consent)? {
                self.clipboard.revise(clip);
                saved.users = users;
                saved.renames = renames;
                break (current, bytes);
            }
        };
        saved.warnings.extend(self.level().news_in(&current.0).cloned());
        self.note_saved(world, path, current)?;
        Ok(saved)
    }

    /// Returns what a merge has had to say.
    fn catch_up(
        &mut self,
        world: &mut World,
        consent: Consent,
    ) -> Result<Vec<Diagnostic>, Unsaved> {
        let level = self.level_mut();
        let has_news = level.look();
        let is_declined =
            !has_news && level.lacks_changes() && matches!(level.standing, Standing::Behind);
        let notes = if is_declined { None } else { self.merge_seen(world) };
        let level = self.level();
        match level.standing {
            Standing::InConflict(_) => Err(Unsaved::InConflict),
            // The consent was for what the file had when it was asked for.
            _ if level.lacks_changes() && (has_news || !consent.replaces) => {
                Err(Unsaved::WouldReplace)
            }
            _ => Ok(notes.unwrap_or_default()),
        }
    }

    fn note_saved(
        &mut self,
        world: &mut World,
        path: &Path,
        (version, bytes): (Version, Vec<u8>),
    ) -> Result<(), SceneError> {
        // An id that the file has been given is to stay, and to go with the edit that needed it.
        let ids = version.placed.entities.iter().zip(&version.placed.scene.contents().ids);
        let invented = ids.filter(|&(&entity, id)| id.is_some() && id_of(world, entity).is_none());
        let renames =
            Vec::from_iter(invented.map(|(&entity, id)| WorldEdit::Rename(entity, id.clone())));
        if !renames.is_empty() {
            self.apply(world, WorldEdit::Several(renames), Step::Last)?;
        }
        let level = self.level_mut();
        let mut sight = level.base.sight.clone();
        sight.level = Found::Bytes(bytes.into());
        level.seen.level = sight.level.clone();
        let form = level.base.form.clone();
        let renames = level.base.last().renames.clone();
        level.base = Arc::new(Base { version, form, sight, renames, undone: None });
        level.path = path.to_owned();
        level.standing = Standing::InStep;
        self.history.mark_saved();
        self.drop_kept_work();
        Ok(())
    }
}

struct Writing<'a> {
    path: &'a Path,
    old: &'a Found,
    new: &'a [u8],
    is_own_file: bool,
    renames: &'a NewIds,
}

impl OpenLevel {
    pub(super) fn bytes_for(&self, version: &Version, path: &Path) -> Result<Vec<u8>, SceneError> {
        if self.base.form.is_cooked {
            return Ok(version.placed.scene.to_bytes());
        }
        let file = self.base.form.unmigrated(&version.file).unwrap_or(&version.file);
        let text = match located(path).filter(|_| !self.moves.is_empty()) {
            Some(place) => Some(file.text_at(&place, &|prefab| last_place(&self.moves, prefab))?),
            None => file.text_for(path)?,
        };
        Ok(encoding::encode(text.as_ref().unwrap_or(&file.text), file.encoding))
    }

    /// `None` if another program has written the file meanwhile. Else it gives the other files that
    /// it has written.
    fn write(
        &self,
        project: &Project,
        current: &Version,
        Writing { path, old, new, is_own_file, renames }: Writing<'_>,
        consent: Consent,
    ) -> Result<Option<Vec<PathBuf>>, Unsaved> {
        let limits = self.options().limits;
        if *old == Found::Unreadable {
            disk::read(path, limits)?;
        }
        let may_have_users = !is_own_file || self.base.version.file.may_be_a_prefab();
        let Some(old) = old.bytes().filter(|&old| may_have_users && old != new) else {
            let is_written =
                disk::exchange(path, old.bytes(), Some(new), limits.widened(Limits::DEFAULT))?;
            return Ok(is_written.then(Vec::new));
        };
        let is_old = |version: &Version| self.base.form.unmigrated(&version.file).is_some();
        let prefab = NewPrefab {
            old,
            new,
            renames: renames.clone(),
            has_new_revision: !is_own_file || is_old(&self.base.version) && !is_old(current),
            reversions: None,
        };
        project.save_prefab(path, &prefab, consent.breaks_users)?.map_err(Unsaved::WouldBreak)
    }
}
