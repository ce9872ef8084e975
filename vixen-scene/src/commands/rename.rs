//! Giving an entity another id in the text, there and in the files that have it as a part.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Edited;
use super::placement::expect_name;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{Head, RowKind, part_id};
use crate::file::SceneFile;
use crate::file::edit::Edit;
use crate::file::excerpt::{Salvage, Wanted};
use crate::resolve::{Removals, Resolved};

/// Some ids of one file, and what each becomes.
pub(super) struct Renaming {
    /// `None` for a text that has no file.
    file: Option<PathBuf>,
    new_ids: HashMap<String, String>,
}

fn identity(file: Option<&Path>) -> Option<PathBuf> {
    file.map(|file| fs::canonicalize(file).unwrap_or_else(|_| file.to_owned()))
}

impl Renaming {
    pub(super) fn new(file: Option<&Path>, old: &str, new: &str) -> Self {
        Self::of_all(file, [(old.to_owned(), new.to_owned())].into())
    }

    pub(super) fn of_all(file: Option<&Path>, new_ids: HashMap<String, String>) -> Self {
        Self { file: identity(file), new_ids }
    }

    fn starts_in(&self, file: &SceneFile) -> bool {
        identity(file.path.as_deref()) == self.file
    }

    fn is_in(&self, prefab: &Resolved) -> bool {
        self.file.is_some() && identity(prefab.file.as_deref()) == self.file
    }

    /// The ids that a scene will have, and the names that its entities will have as parts.
    fn new_names(&self, scene: &Resolved, is_here: bool, known: &mut KnownNames) -> NewNames {
        for prefab in scene.prefabs.iter().map(|(_, prefab)| prefab.whole()) {
            if !known.contains_key(&Arc::as_ptr(prefab)) {
                let new_names = self.new_names(prefab, self.is_in(prefab), known);
                known.insert(Arc::as_ptr(prefab), new_names);
            }
        }
        let inherited = |entity| {
            let (prefab, position) = scene.base(entity)?;
            known[&Arc::as_ptr(prefab)].names[position].clone()
        };
        let mut ids = scene.contents.ids.clone();
        for (entity, id) in ids.iter_mut().enumerate() {
            let is_own = is_here && !scene.is_part(entity);
            if let Some(new) =
                id.as_deref().filter(|_| is_own).and_then(|old| self.new_ids.get(old))
            {
                *id = Some(new.as_str().into());
            }
        }
        for part in (0..ids.len()).filter(|&entity| scene.is_part(entity)) {
            ids[part] = part_id(ids[scene.top_of(part)].as_deref(), inherited(part).as_deref());
        }
        let names = scene.name_parts(&ids, inherited).map(|parts| parts.names).unwrap_or_default();
        NewNames { ids, names }
    }
}

struct NewNames {
    ids: Vec<Option<Arc<str>>>,
    names: Vec<Option<Arc<str>>>,
}

type KnownNames = HashMap<*const Resolved, NewNames>;

impl SceneFile {
    /// The files on disk must still be as they were.
    pub(super) fn renaming(&self, renaming: &Renaming) -> Result<Edited, SceneError> {
        for (old, new) in &renaming.new_ids {
            expect_name(new).map_err(|error| self.refuse(error))?;
            if renaming.starts_in(self) {
                return self.rename_own(renaming, old, new);
            }
        }
        let all = self.salvage_all(Removals::Ignored)?;
        // The parts of a prefab that cannot be loaded would keep their old ids.
        for (mention, _) in all.scene.prefabs.iter().filter(|(_, prefab)| prefab.is_stand_in()) {
            self.load_prefab(&mention.path, &[])?;
        }
        // The prefab is not written yet, so the result cannot be loaded to look for errors.
        Ok(all.apply(self, self.new_ids(&all, renaming)?)?.into())
    }

    /// A file's own ids are changed one at a time.
    fn rename_own(&self, renaming: &Renaming, old: &str, new: &str) -> Result<Edited, SceneError> {
        let rows = self.rows()?;
        let has_it = |head: &Head| head.kind != RowKind::Part && head.id.as_deref() == Some(old);
        let Some(last) = rows.heads.iter().rposition(has_it) else {
            self.expect_entity(old)?;
            return Err(self.refuse(Diagnostic::error(format_args!(
                "{old:?} is a part, which its prefab names; rename it there, and give this file after the new id"
            ))));
        };
        self.expect_prefab_of(last)?;
        let wanted = Wanted { names: vec![old, new], ..Wanted::default() };
        let salvage = self.salvage_some(&wanted, Removals::Ignored, &[])?;
        let mut edits = self.new_ids(&salvage, renaming)?;
        // If the id is given twice, the last row gets the new one. What names it stays with the first.
        let row_of = |entity| salvage.rows[salvage.scene.provenance(entity).item as usize];
        edits.retain(|edit| matches!(*edit, Edit::Rename { entity, .. } if row_of(entity) == last));
        self.without_new_errors(salvage.apply(self, edits)?)
    }

    /// An edit for each id that changes, unless two entities would then have one.
    fn new_ids(&self, salvage: &Salvage, renaming: &Renaming) -> Result<Vec<Edit<'_>>, SceneError> {
        let scene = &salvage.scene;
        let NewNames { ids, .. } =
            renaming.new_names(scene, renaming.starts_in(self), &mut KnownNames::new());
        let mut former = HashMap::new();
        let mut edits = Vec::new();
        for (entity, (old, new)) in scene.contents.ids.iter().zip(&ids).enumerate() {
            let Some((old, new)) = old.as_ref().zip(new.as_ref()) else { continue };
            if *former.entry(new).or_insert(old) != old {
                let message = format!("another entity has the id {new:?}; rename that one first");
                return Err(self.refuse(Diagnostic::error(message)));
            }
            if new != old {
                edits.push(Edit::Rename { entity, id: Some(new.clone()) });
            }
        }
        Ok(edits)
    }
}
