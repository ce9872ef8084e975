//! Giving an entity its place among the rows: a new one, or one that gets another parent.

use std::iter::successors;
use std::path::Path;

use super::Edited;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{RowKind, Rows};
use crate::file::SceneFile;
use crate::file::edit::{Edit, NewRow, RowEdit, Subject};
use crate::file::excerpt::Wanted;
use crate::file::moving::path_from;
use crate::resolve::Removals;
use crate::sync::Draft;
use crate::syntax::pieces;

/// An empty argument is most often a variable that a script has not set.
pub(super) fn expect_name(id: &str) -> Result<(), Diagnostic> {
    if id.is_empty() {
        return Err(Diagnostic::error("the new id is empty; give it a name"));
    }
    Ok(())
}

/// Why one entity cannot be the parent of another, by their names.
pub(crate) fn cycle(child: &str, parent: &str) -> String {
    if child == parent {
        return format!("{child:?} cannot be its own parent, which would be a cycle");
    }
    format!(
        "{parent:?} lies under {child:?}, so as its parent it would make a cycle; move {parent:?} out first"
    )
}

/// How many rows come before one that is to be the last child of `parent`.
fn rows_before_a_child_of(parent: Option<&str>, rows: &Rows) -> usize {
    match parent.and_then(|parent| rows.giver_of(parent)) {
        Some(giver) => rows.tree(giver).into_iter().fold(giver, usize::max) + 1,
        None => rows.heads.len(),
    }
}

/// `row`, and those that must stay after it. An instance that passed its own children would have
/// them come before its parts.
fn moving_with(row: usize, rows_before: usize, rows: &Rows) -> Vec<usize> {
    if rows.heads[row].kind != RowKind::Instance {
        return vec![row];
    }
    let mut moving = rows.tree(row);
    moving.retain(|&other| (row..rows_before).contains(&other) && rows.giver(other) == other);
    moving.sort_unstable();
    moving
}

impl SceneFile {
    pub(super) fn creation(
        &self,
        id: &str,
        prefab: Option<&str>,
        parent: Option<&str>,
    ) -> Result<Edited, SceneError> {
        expect_name(id).map_err(|error| self.refuse(error))?;
        let rows = self.rows()?;
        if let Some(parent) = parent {
            self.expect_entity(parent)?;
        }
        if self.has_entity(id)? {
            let message = format_args!("an entity already has the id {id:?}; choose another");
            return Err(self.refuse(Diagnostic::error(message)));
        }
        if let Some(path) = prefab {
            self.load_prefab(path, &[]).map_err(|error| self.path_advice(path).unwrap_or(error))?;
        }
        let row = NewRow::bare(Some(id), prefab, parent, rows_before_a_child_of(parent, rows));
        let wanted = Wanted { names: vec![id], ..Wanted::default() };
        let salvage = self.salvage_some(&wanted, Removals::Applied, &[])?;
        self.without_new_errors(salvage.apply(self, vec![Edit::Create(row)])?)
    }

    /// A shell completes a path from the current folder, so that is the likeliest mistake.
    fn path_advice(&self, prefab: &str) -> Option<SceneError> {
        let level = self.path.as_deref()?;
        if !Path::new(prefab).is_file() || level.with_file_name(prefab).is_file() {
            return None;
        }
        let meant = path_from(level, prefab.as_ref())?;
        let message =
            format_args!("a prefab's path is relative to the level's file; write `{meant}`");
        Some(self.refuse(Diagnostic::error(message)))
    }

    pub(super) fn move_under(&self, id: &str, parent: Option<&str>) -> Result<Edited, SceneError> {
        let rows = self.rows()?;
        for id in [id].into_iter().chain(parent) {
            self.expect_entity(id)?;
        }
        let Some(row) = rows.with_id(id) else { return self.move_part(id, parent) };
        if rows.heads[row].parent.as_deref() == parent {
            return Ok(Edited { file: self.clone(), warnings: Vec::new() });
        }
        let giver = parent.and_then(|parent| rows.giver_of(parent));
        // A file may have a cycle already.
        for ancestor in successors(giver, |&below| rows.above(below)).take(rows.heads.len()) {
            if ancestor == row {
                return Err(self.refuse(Diagnostic::error(cycle(id, parent.unwrap_or(id)))));
            }
            // Its parent cannot be read, and may be the one that closes a cycle.
            if let Some(error) = rows.error_in(ancestor)
                && pieces::has_key(self.row_text(rows, ancestor), "parent", 0)
            {
                return Err(error.clone());
            }
        }

        let wanted = Wanted { rows: [row].into(), ..Wanted::default() };
        let salvage = self.salvage_some(&wanted, Removals::Applied, &[])?;
        let entity = salvage.entity_with(id).ok_or_else(|| self.no_entity(id))?;
        let mut edits = vec![Edit::Row(Subject::Entity(entity), RowEdit::Parent(parent))];
        let gives_a_sibling = |other: usize| match &rows.heads[other] {
            head if head.kind == RowKind::Part => false,
            head if head.kind == RowKind::Instance && Some(other) == giver => true,
            head => head.parent.as_deref() == parent,
        };
        if (row + 1..rows.heads.len()).any(gives_a_sibling) {
            let rows_before = rows_before_a_child_of(parent, rows);
            let moving = moving_with(row, rows_before, rows);
            edits.extend(moving.into_iter().map(|row| Edit::Move { row, rows_before }));
        }
        self.without_new_errors(salvage.apply(self, edits)?)
    }

    /// No override can say this, so the part is written out.
    fn move_part(&self, id: &str, parent: Option<&str>) -> Result<Edited, SceneError> {
        let scene = self.loaded(&[])?;
        let mut draft = Draft::of(&scene, &self.row_ids);
        let position = |id| {
            let found = scene.contents.ids.iter().position(|own| own.as_deref() == Some(id));
            found.ok_or_else(|| self.no_entity(id))
        };
        let part = position(id)?;
        let new_parent = parent.map(position).transpose()?;
        if successors(new_parent, |&below| scene.contents.parent(below)).any(|above| above == part)
        {
            return Err(self.refuse(Diagnostic::error(cycle(id, parent.unwrap_or(id)))));
        }
        draft.set_parent(part, new_parent);
        Ok(self.reconciled(scene, draft)?.into())
    }
}
