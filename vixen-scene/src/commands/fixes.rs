//! Making the edit that a diagnostic offers.

use super::Edited;
use crate::diagnostic::{Diagnostic, Fix, SceneError};
use crate::file::SceneFile;
use crate::file::edit::{Edit, RowEdit, Subject};
use crate::file::excerpt::Wanted;
use crate::resolve::Removals;

impl SceneFile {
    pub(super) fn fixed(&self, warning: &Diagnostic) -> Result<Edited, SceneError> {
        let refuse = |message| self.refuse(Diagnostic::error(message));
        let edit = match warning.fix.as_deref() {
            Some(Fix::Set(value)) => RowEdit::Set { path: &warning.path, value },
            Some(Fix::Narrow(name)) => RowEdit::Narrow(name),
            None => return Err(refuse("the diagnostic has no fix; do what its message says")),
        };
        if warning.file() != self.path.as_deref() || !warning.is_placed_in(&self.text) {
            return Err(refuse("the diagnostic is about another text; check this one again"));
        }
        self.edit_row_at(warning.span().start, edit)
    }

    /// Edits the row that has this offset, or else the resources.
    pub(crate) fn edit_row_at(
        &self,
        start: usize,
        edit: RowEdit<'_>,
    ) -> Result<Edited, SceneError> {
        let refuse = |message| self.refuse(Diagnostic::error(message));
        let row = self.rows()?.heads.iter().position(|head| head.span.contains(&start));
        let wanted = Wanted {
            rows: row.into_iter().collect(),
            has_resources: row.is_none(),
            names: vec![edit.path()],
        };
        let salvage = self.salvage_some(&wanted, Removals::Applied, &[])?;
        let subject =
            match row {
                Some(row) => {
                    let mut subjects = salvage.rows.iter().zip(salvage.scene.subjects());
                    let entity = subjects.find_map(|(&own, entity)| entity.filter(|_| own == row));
                    Subject::Entity(entity.ok_or_else(|| {
                        refuse("the row is about no entity; check the file again")
                    })?)
                }
                None => Subject::Resources,
            };
        self.without_new_errors(salvage.apply(self, vec![Edit::Row(subject, edit)])?)
    }
}
