//! Taking rows from one text to another.
//!
//! A world says all of a plain entity but its comments, and of an instance not which values are
//! overrides. Only such rows travel. A `sync` then gives them their ids, their parents and their places.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Draft;
use crate::contents::FreshIds;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::layout::{comments_in, with_margin};
use crate::document::{RowId, RowKind, Splices};
use crate::file::SceneFile;
use crate::file::edit::{Edit, NewRow};
use crate::file::excerpt::{Wanted, stem};
use crate::file::prefabs::Pinned;
use crate::resolve::{Removals, Resolved};
use crate::syntax::pieces::{has_comments, line_indent};
use crate::syntax::trivia::line_end;

#[derive(Clone)]
pub(crate) struct CarriedRows {
    /// It has no other rows, and names none.
    file: SceneFile,
    pinned: Vec<Pinned>,
    /// Whether only their comments and their prefabs are to arrive.
    is_bare: bool,
}

impl SceneFile {
    /// Of the rows that `givers` and their parts have, those that must travel, if any must.
    pub(crate) fn rows_to_carry(
        &self,
        givers: &HashSet<RowId>,
        pinned: &[Pinned],
    ) -> Result<Option<CarriedRows>, SceneError> {
        let rows = self.rows()?;
        let must_travel = |&row: &usize| {
            givers.contains(&self.row_ids.get(row))
                && (rows.heads[row].kind == RowKind::Instance
                    || has_comments(self.row_text(rows, row))
                    || !rows.comments_around(&self.text, row).is_empty())
        };
        let travelling = HashSet::<_>::from_iter((0..rows.heads.len()).filter(must_travel));
        if travelling.is_empty() {
            return Ok(None);
        }
        let scene = self.loaded(pinned)?;
        let stays = |entity| !travelling.contains(&(scene.provenance(entity).item as usize));
        let stays = Vec::from_iter((0..scene.contents.len()).map(stays));
        let draft = Draft::of(&scene, &self.row_ids).without(&stays);
        let pinned = scene.prefabs.to_vec();
        let alone = self.with_only_the_comments_of(&travelling)?;
        let file = alone.reconciled(scene, draft)?.file;
        Ok(Some(CarriedRows { file, pinned, is_bare: false }))
    }

    /// The comments above a deleted row stay, and would then seem to be about the next.
    fn with_only_the_comments_of(&self, givers: &HashSet<usize>) -> Result<Self, SceneError> {
        let rows = self.rows()?;
        let mut splices = Splices::default();
        let mut copied = rows.list.as_ref().map_or(0, |list| list.start);
        for row in (0..rows.heads.len()).filter(|&row| givers.contains(&rows.giver(row))) {
            let start = rows.lines_above(&self.text, row).start;
            let starts_a_line = self.text[..start].ends_with('\n');
            if starts_a_line && start > copied {
                splices.insert(start, line_end(&self.text).to_owned());
            }
            copied = rows.heads[row].span.end;
        }
        self.with_splices(splices)
    }

    /// The file without the comments above the rows of `givers` and of their parts, which have travelled.
    pub(crate) fn without_comments_above(
        &self,
        givers: &HashSet<RowId>,
    ) -> Result<Self, SceneError> {
        let rows = self.rows()?;
        let mut splices = Splices::default();
        for row in 0..rows.heads.len() {
            if givers.contains(&self.row_ids.get(rows.giver(row))) {
                splices.splice(rows.lines_above(&self.text, row), String::new());
            }
        }
        self.with_splices(splices)
    }

    /// The file with these rows at its end, and the id that each has there by the one that it had.
    pub(crate) fn with_rows(
        &self,
        carried: &CarriedRows,
    ) -> Result<(Self, HashMap<RowId, RowId>), SceneError> {
        let moved = self.path.as_deref().map(|path| carried.file.text_for(path)).transpose()?;
        let source = carried.file.with_text(moved.flatten().unwrap_or(carried.file.text.clone()));
        let rows = source.rows()?;
        let rows_before = self.rows()?.heads.len();
        let margin = self.rows()?.margin(&self.text);
        let mut old_ids = Vec::new();
        let mut edits = Vec::new();
        for (row, head) in rows.heads.iter().enumerate() {
            let id = head.id.clone().filter(|_| head.kind != RowKind::Part);
            let text = source.row_text(rows, row);
            let mut comments = rows.comments_around(&source.text, row);
            let new = if !carried.is_bare {
                let margins = [line_indent(&source.text, head.span.start), &margin];
                let text = with_margin(text, margins, line_end(&self.text));
                NewRow { text, id, rows_before, ..NewRow::default() }
            } else if head.kind == RowKind::Part {
                continue;
            } else {
                comments.above.extend(comments_in(text));
                NewRow::bare(id.as_deref(), head.prefab.as_deref(), None, rows_before)
            };
            old_ids.push(source.row_ids.get(row));
            edits.push(Edit::Create(NewRow { comments, ..new }));
        }
        let nothing = self.salvage_some(&Wanted::default(), Removals::Applied, &[])?;
        let applied = nothing.apply(self, edits)?;
        Ok((applied.file, old_ids.into_iter().zip(applied.created).collect()))
    }
}

impl CarriedRows {
    /// The same rows as each of some files can take them, with the prefabs that are pinned there.
    pub(crate) fn fitted_to(
        &self,
        targets: &[(&SceneFile, &[Pinned])],
    ) -> Result<Self, SceneError> {
        let scene = self.file.loaded(&self.pinned)?;
        let has_warnings = !scene.warnings.is_empty();
        let mut fitted = Self { file: self.renamed(scene, targets)?, ..self.clone() };
        // A warning may name an id, so these come from the renamed rows.
        let old =
            if has_warnings { fitted.file.loaded(&self.pinned)?.warnings } else { Vec::new() };
        let known = HashSet::<_>::from_iter(old.iter().map(Diagnostic::message));
        let is_known = |warning: &Diagnostic| known.contains(warning.message());
        for &(target, pinned) in targets {
            // The target may have other attributes, or another version of a prefab.
            let frame = target.framed(target.rows()?, "", None);
            let empty = SceneFile::beside(target.path.as_deref(), frame, target.options);
            let trial = empty.with_rows(&fitted)?.0.loaded(pinned);
            fitted.is_bare |= !trial.is_ok_and(|trial| trial.warnings.iter().all(is_known));
        }
        Ok(fitted)
    }

    /// Its file, in which each row has an id that no row of `targets` has or gives a part.
    fn renamed(
        &self,
        scene: Resolved,
        targets: &[(&SceneFile, &[Pinned])],
    ) -> Result<SceneFile, SceneError> {
        let mut taken = Vec::new();
        for (target, _) in targets {
            let ids = target.rows()?.heads.iter().filter_map(|head| head.id.as_deref());
            taken.extend(ids.map(stem).map(Arc::from));
        }
        let mut fresh_ids = FreshIds::besides(taken.into_iter());
        let mut draft = Draft::of(&scene, &self.file.row_ids);
        for (entity, id) in draft.contents.ids.iter_mut().enumerate() {
            let wanted = id.take().map_or("row".to_owned(), |own| own.replace('/', "_"));
            if !scene.is_part(entity) {
                *id = Some(fresh_ids.like(&wanted));
            }
        }
        Ok(self.file.reconciled(scene, draft)?.file)
    }
}
