//! What `check` would say of the level if it were saved now, and which entity each warning is about.
//!
//! That takes as long as a save, so it works on a copy, which another thread can have.

use std::collections::HashSet;
use std::sync::Arc;

use vixen_ecs::{Entity, World};

use super::level::{OpenLevel, Version};
use super::session::Session;
use crate::contents::ByEntity;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::file::SceneFile;
use crate::project::Project;

/// What is known of the level as it was at one moment.
pub struct Review {
    pub problems: Vec<Problem>,
    /// How many changes the world had seen.
    pub changes: u64,
    /// That of the history.
    pub state: u64,
    /// `None` if it could not have been saved.
    pub(super) version: Option<Version>,
    level: OpenLevel,
}

impl Review {
    /// The entities that would no longer follow their prefabs, each with the reason.
    pub fn detached(&self) -> &[(Entity, &'static str)] {
        self.version.as_ref().map_or(&[], |version| &version.detached)
    }
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// Gives the work of reviewing the level as it is now.
    pub fn reviewer(&self, world: &World) -> impl FnOnce() -> Review + Send + use<Gesture> {
        let level = self.level().clone();
        let project = self.project_of(level.path()).ok();
        let snapshot = world.snapshot();
        let changes = self.history.changes;
        let state = self.history.state();
        move || {
            let mut world = World::new();
            world.restore(&snapshot);
            // A check of a later text then reads only the rows that differ from these.
            _ = level.document.check();
            let current = level.current(&world);
            let problems = level.problems(&current, project.as_ref());
            Review { problems, changes, state, version: current.ok(), level }
        }
    }

    /// Takes over what a review has decoded, so that the next one and a save are quicker.
    pub fn learn_from(&mut self, review: &Review) {
        if review.changes == self.history.changes {
            self.level_mut().document = review.level.document.clone();
        }
    }

    /// As [`keep_work`](Self::keep_work), with the level as it was reviewed.
    pub fn keep_reviewed(&mut self, review: &Review) -> Result<(), SceneError> {
        match &review.version {
            _ if !self.has_unsaved_work() => self.drop_kept_work(),
            Some(version) if Arc::ptr_eq(&review.level.base, &self.level().base) => {
                self.keep(version)?
            }
            _ => {}
        }
        Ok(())
    }
}

#[derive(Clone)]
pub struct Problem {
    pub diagnostic: Diagnostic,
    /// `NONE` if it is about no entity of this level.
    pub entity: Entity,
    /// Whether it lies in the file of a prefab.
    pub is_in_prefab: bool,
}

impl OpenLevel {
    fn problems(
        &self,
        current: &Result<Version, SceneError>,
        project: Option<&Project>,
    ) -> Vec<Problem> {
        let problem = |diagnostic: Diagnostic, entity| {
            let is_in_prefab =
                diagnostic.file().is_some_and(|file| Some(file) != self.document.path.as_deref());
            Problem {
                diagnostic,
                entity: if is_in_prefab { Entity::NONE } else { entity },
                is_in_prefab,
            }
        };
        let current = match current {
            Ok(current) => current,
            Err(error) => {
                let errors = error.diagnostics.iter().cloned();
                return errors.map(|error| problem(error, Entity::NONE)).collect();
            }
        };
        let mut all = Vec::from_iter(self.second_top(current));
        all.extend(self.news_in(current).cloned().chain(self.checked(&current.file, project)));
        if all.is_empty() {
            return Vec::new();
        }
        let scene = ByEntity::new(current.placed.scene.contents());
        let heads = current.file.rows().map_or(&[][..], |rows| &rows.heads);
        let subjects = current.placed.scene.resolved().subjects();
        let position = |diagnostic: &Diagnostic| {
            let by_place = || {
                let start = diagnostic.span().start;
                let row = heads.partition_point(|head| head.span.end <= start);
                subjects[row..].first().filter(|_| heads[row].span.contains(&start)).copied()?
            };
            diagnostic.entity().and_then(|id| scene.entity_with(id)).or_else(by_place)
        };
        let entity = |diagnostic: &Diagnostic| {
            position(diagnostic).map_or(Entity::NONE, |at| current.placed.entities[at])
        };
        all.into_iter()
            .map(|diagnostic| (entity(&diagnostic), diagnostic))
            .map(|(entity, diagnostic)| problem(diagnostic, entity))
            .collect()
    }

    /// What the game would refuse comes first, and as an error.
    fn checked(&self, file: &SceneFile, project: Option<&Project>) -> Vec<Diagnostic> {
        let found = project.map_or_else(|| file.check(), |project| project.check(file));
        let mut found = found.unwrap_or_else(|error| error.diagnostics);
        let strict = file.with_options(file.options.keep_unknown(false));
        let may_refuse = self.is_strict && !found.is_empty();
        if !may_refuse {
            return found;
        }
        let Err(refusal) = strict.scene() else { return found };
        let place = |diagnostic: &Diagnostic| {
            (diagnostic.file.clone(), diagnostic.line(), diagnostic.column())
        };
        let refused: HashSet<_> = refusal.diagnostics.iter().map(place).collect();
        found.retain(|diagnostic| !refused.contains(&place(diagnostic)));
        [refusal.diagnostics, found].concat()
    }

    fn second_top(&self, current: &Version) -> Option<Diagnostic> {
        let tops = current.placed.scene.resolved().part_names().err().filter(|_| self.is_prefab)?;
        Some(Diagnostic::error(format_args!(
            "a prefab needs one entity at its top, and this has {tops}; put the others under one"
        )))
    }
}
