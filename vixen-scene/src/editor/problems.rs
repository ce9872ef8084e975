//! What `check` would say of the level if it were saved now, and which entity each warning is about.

use std::collections::HashSet;

use vixen_ecs::{Entity, World};

use super::level::{OpenLevel, Version};
use crate::contents::ByEntity;
use crate::diagnostic::Diagnostic;
use crate::file::SceneFile;

#[derive(Clone)]
pub struct Problem {
    pub diagnostic: Diagnostic,
    /// `NONE` if it is about no entity of this level.
    pub entity: Entity,
    /// Whether it lies in the file of a prefab.
    pub is_in_prefab: bool,
}

impl OpenLevel {
    pub fn problems(&self, world: &World) -> Vec<Problem> {
        let problem = |diagnostic: Diagnostic, entity| {
            let is_in_prefab =
                diagnostic.file().is_some_and(|file| Some(file) != self.document.path.as_deref());
            Problem {
                diagnostic,
                entity: if is_in_prefab { Entity::NONE } else { entity },
                is_in_prefab,
            }
        };
        let current = match self.current(world) {
            Ok(current) => current,
            Err(error) => {
                return error
                    .diagnostics
                    .into_iter()
                    .map(|error| problem(error, Entity::NONE))
                    .collect();
            }
        };
        let mut all = self.second_top(&current).into_iter().collect::<Vec<_>>();
        all.extend(self.news_in(&current).cloned().chain(self.checked(&current.file)));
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
    fn checked(&self, file: &SceneFile) -> Vec<Diagnostic> {
        let mut found = file.check().unwrap_or_else(|error| error.diagnostics);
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
