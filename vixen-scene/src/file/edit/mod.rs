//! The edits of a file, and the one way in which they are made.
//!
//! An edit works out its [`Changes`] to whole rows. Those rows are then loaded in an excerpt, and
//! only if that shows no new error do they replace the old ones.

mod changes;
mod deletion;
mod excerpt;
mod overrides;
mod placement;
mod rename;
mod resources;
mod row;
mod switches;
mod values;

pub(crate) use placement::cycle;
pub(crate) use rename::Renaming;

use super::SceneFile;
use crate::diagnostic::{Diagnostic, SceneError};
use changes::Changes;

#[derive(Clone, Copy)]
pub(crate) enum Edit<'a> {
    Add { id: &'a str, component: &'a str },
    Set { id: &'a str, path: &'a str, value: &'a str },
    Remove { id: &'a str, path: &'a str },
    Switch { id: &'a str, component: Option<&'a str>, is_on: bool },
    Create { id: &'a str, parent: Option<&'a str>, prefab: Option<&'a str> },
    Delete { id: &'a str },
    Move { id: &'a str, parent: Option<&'a str> },
    Rename(&'a Renaming),
}

/// What an edit comes to.
enum Outcome {
    Rows(Changes),
    /// It changes a part in a way that no override can say.
    Unpacks,
}

impl SceneFile {
    /// Makes an edit, unless that adds an error, and returns its warnings. It may leave errors,
    /// and so can mend a file.
    pub(crate) fn apply(&mut self, edit: Edit<'_>) -> Result<Vec<Diagnostic>, SceneError> {
        let migrated = match edit {
            // What keeps an old file from being migrated can be taken out of it as it is.
            Edit::Remove { .. } => self.migrated().ok().flatten(),
            _ => self.migrated()?,
        };
        let Some(mut migrated) = migrated else { return self.apply_as_written(edit) };
        let unedited = migrated.text.clone();
        let warnings = migrated.apply_as_written(edit)?;
        if migrated.text != unedited {
            *self = migrated;
        }
        Ok(warnings)
    }

    fn apply_as_written(&mut self, edit: Edit<'_>) -> Result<Vec<Diagnostic>, SceneError> {
        let mut changes = match self.outcome_of(edit)? {
            Outcome::Rows(changes) => changes,
            Outcome::Unpacks => return self.apply_in_a_world(edit),
        };
        // The file that a renaming starts in is not written yet, so no other can be loaded.
        if !matches!(edit, Edit::Rename(renaming) if !renaming.starts_in(self)) {
            self.expect_no_new_errors(&changes)?;
        }
        let mut warnings = std::mem::take(&mut changes.warnings);
        self.commit(changes)?;
        for warning in &mut warnings {
            warning.file = self.path.as_deref().map(Into::into);
        }
        Ok(warnings)
    }

    fn outcome_of(&self, edit: Edit<'_>) -> Result<Outcome, SceneError> {
        let changes = match edit {
            Edit::Add { id, component } => self.edit_row(id, component, |row| row.add(component)),
            Edit::Set { id, path, value } => self.edit_row(id, path, |row| row.set(path, value)),
            Edit::Remove { id, path } => self.edit_row(id, path, |row| row.remove(path)),
            Edit::Switch { id, component, is_on } => {
                self.edit_row(id, component.unwrap_or(""), |row| row.switch(component, is_on))
            }
            Edit::Create { id, parent, prefab } => self.creation(id, parent, prefab),
            Edit::Rename(renaming) => self.respelling(renaming),
            Edit::Delete { id } => return self.deletion(id),
            Edit::Move { id, parent } => return self.move_under(id, parent),
        };
        changes.map(Outcome::Rows)
    }
}
