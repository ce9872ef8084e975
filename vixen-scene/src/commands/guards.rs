//! What a command makes sure of, and how it says that something is not so.

use super::Edited;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::file::SceneFile;
use crate::file::edit::Applied;
use crate::file::excerpt::Wanted;
use crate::migration::revision;
use crate::resolve::{Removals, newer_revision, no_such_id};

impl SceneFile {
    /// Passes on an edit of this file, unless it adds an error. It may leave some, and so can mend a file.
    pub(super) fn without_new_errors(&self, applied: Applied) -> Result<Edited, SceneError> {
        let errors_in = |file: &Self, rows: &[usize]| {
            let rows = rows.iter().copied().collect();
            let wanted =
                Wanted { rows, has_resources: applied.has_new_resources, names: Vec::new() };
            Ok::<_, SceneError>(file.load(&file.excerpt(&wanted)?.text, &[]).err())
        };
        let Some(after) = errors_in(&applied.file, &applied.written)? else {
            return Ok(applied.into());
        };
        let Some(added) = beyond(after, errors_in(self, &applied.replaced)?) else {
            return Ok(applied.into());
        };
        // Only the whole text gives an error its place and its best advice. It also knows of those
        // that a stub has brought into the excerpt.
        let Some(after) = applied.file.errors()? else { return Err(added) };
        beyond(after, self.errors()?).map_or(Ok(applied.into()), Err)
    }

    /// What a newer program has written may mean something else to this one.
    pub(super) fn expect_not_newer(&self) -> Result<(), SceneError> {
        let Some(span) = self.rows()?.revision.clone() else { return Ok(()) };
        match self.text[span.clone()].parse() {
            Ok(newer) if newer > revision() => {
                Err(self.source().fail((span, newer_revision(newer))))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn expect_no_errors_beyond(&self, before: &Self) -> Result<(), SceneError> {
        let Some(after) = self.errors()? else { return Ok(()) };
        beyond(after, before.errors()?).map_or(Ok(()), Err)
    }

    /// Those that are not of broken rows.
    fn errors(&self) -> Result<Option<SceneError>, SceneError> {
        Ok(self.load(&self.rows()?.readable(&self.text), &[]).err())
    }

    /// Whether an entity has this id. It may be a part.
    pub(super) fn has_entity(&self, id: &str) -> Result<bool, SceneError> {
        let rows = self.rows()?;
        if rows.instance_of(id).is_none() || rows.with_id(id).is_some() {
            return Ok(rows.with_id(id).is_some());
        }
        let wanted = Wanted { names: vec![id], ..Wanted::default() };
        Ok(self.salvage_some(&wanted, Removals::Applied, &[])?.entity_with(id).is_some())
    }

    pub(super) fn expect_entity(&self, id: &str) -> Result<(), SceneError> {
        if self.has_entity(id)? { Ok(()) } else { Err(self.no_entity(id)) }
    }

    /// Why no entity has this id.
    pub(super) fn no_entity(&self, id: &str) -> SceneError {
        let explain = || {
            let rows = self.rows()?;
            if let Some(instance) = rows.instance_of(id) {
                self.expect_prefab_of(instance)?;
            }
            let all = self.salvage_all(Removals::Ignored)?;
            if all.entity_with(id).is_some() {
                let fix = "take `removed: true` out of the text first";
                return Ok(Diagnostic::error(format_args!("the part {id:?} is removed; {fix}")));
            }
            // The id may be in a row that cannot be read.
            if let Some(broken) = rows.broken.first() {
                return Err(broken.error.clone());
            }
            Ok(Diagnostic::error(no_such_id(id, &all.scene.contents.ids, "`show` prints the ids")))
        };
        explain().map_or_else(|error| error, |cause| self.refuse(cause))
    }

    /// Fails if the row is an instance whose prefab cannot be loaded.
    pub(super) fn expect_prefab_of(&self, row: usize) -> Result<(), SceneError> {
        match &self.rows()?.heads[row].prefab {
            Some(path) => self.load_prefab(path, &[]).map(drop),
            None => Ok(()),
        }
    }
}

/// The errors of `after` that were not there `before`.
fn beyond(after: SceneError, before: Option<SceneError>) -> Option<SceneError> {
    match before {
        Some(before) => after.beyond(&before),
        None => Some(after),
    }
}
