//! The calls that edit a file, one for each scene command. Each builds edits, with no world.

mod deletion;
mod explain;
pub(crate) mod explain_live;
mod fixes;
mod guards;
mod overrides;
mod placement;
mod rename;
mod rows;

use std::collections::HashMap;
use std::path::Path;

pub use explain::{Explanation, Giver};
pub(crate) use overrides::Promotion;
pub(crate) use placement::cycle;

use crate::diagnostic::{Diagnostic, SceneError};
use crate::file::SceneFile;
use crate::file::edit::{Applied, RowEdit};
use crate::sync::Reconciled;
use rename::Renaming;

/// A file after a command, and what that has to say.
pub(crate) struct Edited {
    pub(crate) file: SceneFile,
    warnings: Vec<Diagnostic>,
}

impl From<Applied> for Edited {
    fn from(Applied { file, warnings, .. }: Applied) -> Self {
        Self { file, warnings }
    }
}

impl From<Reconciled> for Edited {
    fn from(Reconciled { file, warnings, .. }: Reconciled) -> Self {
        Self { file, warnings }
    }
}

/// # Edits
///
/// Each works whatever is wrong elsewhere in the file. One that fails changes nothing.
///
/// ```
/// let mut file = vixen_scene::SceneFile::from_ron(r#"(entities: [(id: "hall")])"#);
/// file.create("lamp", Some("hall"))?;
/// file.set_enabled("lamp", None, false)?;
/// file.rename("hall", "crypt")?;
/// assert!(file.text().contains(r#"(id: "lamp", parent: "crypt", disabled: true)"#));
///
/// file.reparent("lamp", None)?;
/// file.delete("crypt")?;
/// assert_eq!(file.scene()?.len(), 1);
/// # Ok::<(), vixen_scene::SceneError>(())
/// ```
impl SceneFile {
    /// Gives the entity `id` a component, writing every field of its default, or else zeroes.
    /// An isotope's name has the key after it, as in `Ammo[Primary]`, and a relation's has the
    /// target, as in `Likes[bob]`. A new target of an exclusive relation replaces the old.
    ///
    /// Here and in `set` and `remove`, the id `resources` stands for the file's resources, unless an entity has it.
    ///
    /// # Errors
    /// If that would add an error, a name is unknown, or the entity has the component.
    pub fn add(&mut self, id: &str, component: &str) -> Result<(), SceneError> {
        self.run(|file| file.row_edit(id, RowEdit::Add(component))).map(drop)
    }

    /// Writes `value`, which is RON, at a path such as `Light.colour.x`. A text or an id may be
    /// given without its quotes. On an instance or a part, it writes an override.
    ///
    /// # Errors
    /// If that would add an error, the path is unknown, or the value does not fit.
    pub fn set(&mut self, id: &str, path: &str, value: &str) -> Result<(), SceneError> {
        self.run(|file| file.row_edit(id, RowEdit::Set { path, value })).map(drop)
    }

    /// Takes a component, which may be an unknown one, from the entity `id`. An isotope's name
    /// takes all its keys and a relation's all its edges, unless one follows it. A path takes a field
    /// or an override that the component's type no longer has.
    ///
    /// # Errors
    /// If the entity lacks the component or is of a kind that needs it.
    pub fn remove(&mut self, id: &str, component: &str) -> Result<(), SceneError> {
        // What keeps an old file from being migrated can be taken out of it as it is.
        let migrated = self.migrated().ok().flatten();
        self.run_on(migrated, |file| file.row_edit(id, RowEdit::Remove(component))).map(drop)
    }

    /// Does what [`Diagnostic::fix`] says, for a warning that [`check`](Self::check) gave of the
    /// present text.
    ///
    /// # Errors
    /// If it has no fix or is about another text, or the file is behind the program's revision.
    pub fn fix(&mut self, warning: &Diagnostic) -> Result<(), SceneError> {
        if self.migrated()?.is_some() {
            let message =
                "the scene is behind the program's revision; `upgrade` it, and check it again";
            return Err(self.refuse(Diagnostic::error(message)));
        }
        self.run_on(None, |file| file.fixed(warning)).map(drop)
    }

    /// Has what lies at `path` in an instance or a part follow its prefab again. The rest of an
    /// override that covers more stays overridden. With no path, it drops all of the entity's
    /// overrides, and brings back a part that is removed.
    ///
    /// # Errors
    /// If nothing is overridden there.
    pub fn revert(&mut self, id: &str, path: Option<&str>) -> Result<(), SceneError> {
        // As in `remove`.
        self.run_on(self.migrated().ok().flatten(), |file| file.reversion(id, path)).map(drop)
    }

    /// Switches the entity `id` on or off, or else its `component`.
    ///
    /// # Errors
    /// If there is no such entity, or it lacks the component.
    pub fn set_enabled(
        &mut self,
        id: &str,
        component: Option<&str>,
        is_on: bool,
    ) -> Result<(), SceneError> {
        self.run(|file| file.row_edit(id, RowEdit::Switch { component, is_on })).map(drop)
    }

    /// Adds an entity with no components, as the last child of `parent` or at the top level.
    ///
    /// # Errors
    /// If the id is empty or taken, or there is no such parent.
    pub fn create(&mut self, id: &str, parent: Option<&str>) -> Result<(), SceneError> {
        self.run(|file| file.creation(id, None, parent)).map(drop)
    }

    /// Adds an instance, as [`create`](Self::create) adds an entity. The path of the `prefab` is
    /// relative to this file.
    ///
    /// # Errors
    /// As `create`, and if the prefab cannot be loaded or one of its parts would get an id that is taken.
    pub fn place(
        &mut self,
        id: &str,
        prefab: &str,
        parent: Option<&str>,
    ) -> Result<(), SceneError> {
        self.run(|file| file.creation(id, Some(&prefab.replace('\\', "/")), parent)).map(drop)
    }

    /// Takes out the entity `id` with all that would be despawned with it. It returns a warning for
    /// each reference and each edge that this cuts. It also takes out the overrides of a part that
    /// its prefab no longer has.
    ///
    /// # Errors
    /// If there is no such entity.
    pub fn delete(&mut self, id: &str) -> Result<Vec<Diagnostic>, SceneError> {
        // As in `remove`.
        self.run_on(self.migrated().ok().flatten(), |file| file.deletion(id))
    }

    /// Makes the entity `id` the last child of `parent`, or moves it to the top level, unless it
    /// is there already. A part becomes an entity of this file, with a warning.
    ///
    /// # Errors
    /// If either does not exist, or they would form a cycle. To move a part, the file must load.
    pub fn reparent(
        &mut self,
        id: &str,
        parent: Option<&str>,
    ) -> Result<Vec<Diagnostic>, SceneError> {
        self.run(|file| file.move_under(id, parent))
    }

    /// Changes an id, and all that names it. It returns a warning for each unknown component that
    /// mentions the old one.
    ///
    /// # Errors
    /// If `old` is no entity of this file's own, or `new` is empty or taken.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<Vec<Diagnostic>, SceneError> {
        self.run(|file| file.renaming(&Renaming::new(file.path.as_deref(), old, new)))
    }

    /// Changes the ids of this file's parts, as a [`rename`](Self::rename) in `prefab` will. Call
    /// it before that file is written.
    ///
    /// # Errors
    /// If a prefab of this file cannot be loaded, or a part would get an id that is taken.
    pub fn rename_in_prefab(
        &mut self,
        prefab: impl AsRef<Path>,
        old: &str,
        new: &str,
    ) -> Result<Vec<Diagnostic>, SceneError> {
        self.run(|file| file.renaming(&Renaming::new(Some(prefab.as_ref()), old, new)))
    }

    /// As [`rename_in_prefab`](Self::rename_in_prefab), by the old ids, all at once.
    pub(crate) fn rename_all_in_prefab(
        &mut self,
        prefab: &Path,
        new_ids: &HashMap<String, String>,
    ) -> Result<Vec<Diagnostic>, SceneError> {
        self.run(|file| file.renaming(&Renaming::of_all(Some(prefab), new_ids.clone())))
    }

    fn run(
        &mut self,
        command: impl FnOnce(&Self) -> Result<Edited, SceneError>,
    ) -> Result<Vec<Diagnostic>, SceneError> {
        self.run_on(self.migrated()?, command)
    }

    /// An old file is edited as it is `migrated`, and stays old if the command changes nothing.
    fn run_on(
        &mut self,
        migrated: Option<Self>,
        command: impl FnOnce(&Self) -> Result<Edited, SceneError>,
    ) -> Result<Vec<Diagnostic>, SceneError> {
        let current = migrated.as_ref().unwrap_or(self);
        current.expect_not_newer()?;
        let Edited { file, mut warnings } = command(current)?;
        if file.text != current.text {
            *self = file;
            self.is_edited = true;
        }
        for warning in &mut warnings {
            warning.file = self.path.as_deref().map(Into::into);
        }
        Ok(warnings)
    }
}
