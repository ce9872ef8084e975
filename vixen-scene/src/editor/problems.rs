//! What `check` would say of the level if it were saved now, and which entity each warning is about.

use std::collections::HashSet;

use vixen_ecs::{Entity, World};

use super::level::{OpenLevel, Version};
use crate::contents::ByEntity;
use crate::diagnostic::Diagnostic;
use crate::document::Document;
use crate::file::SceneFile;

#[derive(Clone)]
pub(crate) struct Problem {
    pub(crate) diagnostic: Diagnostic,
    /// `NONE` if it is about no entity of this level.
    pub(crate) entity: Entity,
    /// Whether it lies in the file of a prefab.
    pub(crate) is_in_prefab: bool,
}

impl OpenLevel {
    pub(crate) fn problems(&self, world: &World) -> Vec<Problem> {
        let problem = |diagnostic: Diagnostic, entity| {
            let is_in_prefab =
                diagnostic.file().is_some_and(|file| Some(file) != self.base.path.as_deref());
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
        let rows = rows_of(&current);
        let position = |diagnostic: &Diagnostic| {
            let by_place = || {
                let place = (diagnostic.line(), diagnostic.column());
                let row = rows[..rows.partition_point(|row| row.start <= place)].last()?;
                row.subject.filter(|_| place < row.end)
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
        let strict = SceneFile { options: file.options.keep_unknown(false), ..file.clone() };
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

/// Where an item of the list lies, by line and column, and the entity that it is about.
struct Row {
    start: (usize, usize),
    end: (usize, usize),
    subject: Option<usize>,
}

fn rows_of(Version { file, placed, .. }: &Version) -> Vec<Row> {
    let mut offset = 0;
    let mut place = (1, 1);
    let mut advance = |to: usize| {
        for character in file.text[std::mem::replace(&mut offset, to)..to].chars() {
            place = if character == '\n' { (place.0 + 1, 1) } else { (place.0, place.1 + 1) };
        }
        place
    };
    let document = Document::salvage(&file.text, file.options.limits);
    let items =
        document.entities().map(|row| row.node.span()).zip(placed.scene.resolved().subjects());
    items
        .map(|(span, subject)| Row { start: advance(span.start), end: advance(span.end), subject })
        .collect()
}
