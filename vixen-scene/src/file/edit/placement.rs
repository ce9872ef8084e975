//! Giving an entity its place among the rows: a new one, or one that gets another parent.

use std::iter::successors;
use std::path::Path;

use super::Outcome;
use super::changes::{Arrival, Changes};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{RowKind, Rows};
use crate::file::SceneFile;
use crate::file::moving::path_from;
use crate::syntax::literal::{push_text, spelt};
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
        Some(giver) => rows.last_under(giver) + 1,
        None => rows.heads.len(),
    }
}

impl SceneFile {
    pub(super) fn creation(
        &self,
        id: &str,
        parent: Option<&str>,
        prefab: Option<&str>,
    ) -> Result<Changes, SceneError> {
        expect_name(id).map_err(|error| self.refuse(error))?;
        let rows = self.rows()?;
        if let Some(parent) = parent {
            self.expect_entity(parent)?;
        }
        if rows.giver_of(id).is_some() && self.expect_entity(id).is_ok() {
            let message = format_args!("an entity already has the id {id:?}; choose another");
            return Err(self.refuse(Diagnostic::error(message)));
        }
        if let Some(path) = prefab {
            self.load_prefab(path, &[]).map_err(|error| self.path_advice(path).unwrap_or(error))?;
        }
        let keys = [("id", Some(id)), ("prefab", prefab), ("parent", parent)].into_iter();
        let keys =
            keys.filter_map(|(key, text)| Some(format!("{key}: {}", spelt(push_text, text?))));
        let row = format!("({})", Vec::from_iter(keys).join(", "));
        let arriving = vec![(rows_before_a_child_of(parent, rows), Arrival::New(row))];
        Ok(Changes { arriving, ..Changes::default() })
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

    pub(super) fn move_under(&self, id: &str, parent: Option<&str>) -> Result<Outcome, SceneError> {
        let rows = self.rows()?;
        for id in [id].into_iter().chain(parent) {
            self.expect_entity(id)?;
        }
        let Some(row) = rows.with_id(id) else { return Ok(Outcome::Unpacks) };
        if rows.heads[row].parent.as_deref() == parent {
            return Ok(Outcome::Rows(Changes::default()));
        }
        let giver = parent.and_then(|parent| rows.giver_of(parent));
        // A file may have a cycle already.
        for ancestor in successors(giver, |&below| rows.above(below)).take(rows.heads.len()) {
            if ancestor == row {
                return Err(self.refuse(Diagnostic::error(cycle(id, parent.unwrap_or(id)))));
            }
            // Its parent cannot be read, and may be the one that closes a cycle.
            if let Some(error) = rows.error_in(ancestor)
                && pieces::has_key(&self.text[rows.heads[ancestor].span.clone()], "parent", 0)
            {
                return Err(error.clone());
            }
        }

        let key = vec![("parent", parent.map(|parent| spelt(push_text, parent)))];
        let mut changes = self.edit_row(id, "parent", |edit| {
            edit.splices.edit_keys(&edit.entity, key);
            Ok(())
        })?;
        let gives_a_sibling = |other: usize| match &rows.heads[other] {
            head if head.kind == RowKind::Part => false,
            head if head.kind == RowKind::Instance && Some(other) == giver => true,
            head => head.parent.as_deref() == parent,
        };
        if (row + 1..rows.heads.len()).any(gives_a_sibling) {
            let rows_before = rows_before_a_child_of(parent, rows);
            let moved = rows.with_parts(row).into_iter().map(Arrival::Moved);
            changes.arriving.extend(moved.map(|arrival| (rows_before, arrival)));
        }
        Ok(Outcome::Rows(changes))
    }
}
