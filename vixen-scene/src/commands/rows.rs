//! The commands that change one row: `add`, `set`, `remove`, `enable` and `disable`.

use super::Edited;
use crate::diagnostic::SceneError;
use crate::file::SceneFile;
use crate::file::edit::{Edit, RowEdit, Subject};
use crate::file::excerpt::Wanted;
use crate::resolve::Removals;

/// What stands for the resources where an id is asked for, unless an entity has it.
pub(super) const RESOURCES: &str = "resources";

impl SceneFile {
    pub(super) fn row_edit(&self, id: &str, edit: RowEdit<'_>) -> Result<Edited, SceneError> {
        let rows = self.rows()?;
        let row = rows.with_id(id).or_else(|| rows.of_part(id));
        if let Some(error) = row.and_then(|row| rows.error_in(row)) {
            return Err(error.clone());
        }
        let has_resources = row.is_none() && id == RESOURCES;
        let wanted =
            Wanted { rows: row.into_iter().collect(), has_resources, names: vec![id, edit.path()] };
        let salvage = self.salvage_some(&wanted, Removals::Applied, &[])?;
        let subject = match salvage.entity_with(id) {
            _ if has_resources => Subject::Resources,
            Some(entity) => Subject::Entity(entity),
            None => return Err(self.no_entity(id)),
        };
        if let Some((Subject::Entity(entity), row)) = Some(subject).zip(row)
            && salvage.scene.base(entity).is_some_and(|(prefab, _)| prefab.is_stand_in())
        {
            self.expect_prefab_of(row)?;
        }
        self.without_new_errors(salvage.apply(self, vec![Edit::Row(subject, edit)])?)
    }
}
