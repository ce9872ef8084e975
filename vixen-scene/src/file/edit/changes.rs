//! What edits come to for the rows of a text, and doing that.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Report, SceneError, Source, Span};
use crate::document::{
    Assembly, Document, Outline, RowComments, RowId, RowIds, RowKind, Rows, Splices,
};
use crate::file::SceneFile;
use crate::resolve::read_order;
use crate::syntax;

/// Each number is that of a row before the edits. A row's text has no comma and no margin.
#[derive(Default)]
pub(super) struct Changes {
    pub(super) rewritten: BTreeMap<usize, String>,
    /// Each with the row that it would come back with. The file forgets those that are `discarded`.
    pub(super) deleted: BTreeMap<usize, usize>,
    pub(super) discarded: BTreeSet<usize>,
    pub(super) undeleted: HashSet<RowId>,
    /// Each with the number of rows that come before it.
    pub(super) arriving: Vec<(usize, Arrival)>,
    /// The new map of resources.
    pub(super) resources: Option<String>,
    pub(super) warnings: Vec<Diagnostic>,
}

pub(super) enum Arrival {
    Entity {
        text: String,
        comments: RowComments,
        /// The rows whose comments it takes over.
        replaced: Vec<usize>,
    },
    Part(String),
    /// This row, with the comments above it.
    Moved(usize),
}

/// A file after some edits.
pub(crate) struct Applied {
    pub(crate) file: SceneFile,
    /// The row that each `Create` has made.
    pub(crate) created: Vec<RowId>,
    /// The rows of the old text that have another text now, and those of the new text that do.
    pub(crate) replaced: Vec<usize>,
    pub(crate) written: Vec<usize>,
    pub(crate) has_new_resources: bool,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Changes {
    pub(super) fn takes_out(&self, row: usize) -> bool {
        self.deleted.contains_key(&row) || self.discarded.contains(&row)
    }

    fn rearranges(&self) -> bool {
        let count = self.deleted.len() + self.discarded.len() + self.undeleted.len();
        count + self.arriving.len() > 0
    }
}

impl SceneFile {
    /// It fails if the text would be too long.
    pub(super) fn commit(&self, mut changes: Changes) -> Result<Applied, SceneError> {
        let replaced = Vec::from_iter(changes.rewritten.keys().copied());
        let mut applied = Applied {
            file: self.with_keys_for(&changes)?,
            created: Vec::new(),
            written: replaced.clone(),
            replaced,
            has_new_resources: changes.resources.is_some(),
            warnings: std::mem::take(&mut changes.warnings),
        };
        if applied.replaced.is_empty() && !applied.has_new_resources && !changes.rearranges() {
            return Ok(applied);
        }
        let mut rows = Rows::clone(applied.file.rows()?);
        let mut splices = Splices::default();
        for (&row, text) in &changes.rewritten {
            splices.splice(rows.heads[row].span.clone(), text.clone());
        }
        if let Some((span, map)) = rows.resources.clone().zip(changes.resources.take()) {
            splices.splice(span, map);
        }
        applied.file.replace_in(&mut rows, splices);
        if changes.rearranges() {
            applied.rearrange(&mut rows, changes);
        }
        // The error of a broken row has its line, which may now be another.
        if rows.broken.is_empty() {
            applied.file.rows = Arc::new(rows).into();
        }
        self.check_size(applied.file.text.len())?;
        Ok(applied)
    }

    /// The file with the keys that new resources and new rows need.
    fn with_keys_for(&self, changes: &Changes) -> Result<Self, SceneError> {
        let rows = self.rows()?;
        let mut keys = Vec::new();
        if changes.resources.is_some() && rows.resources.is_none() {
            keys.push(("resources", "{}".to_owned()));
        }
        if changes.rearranges() && rows.list.is_none() {
            keys.push(("entities", "[]".to_owned()));
        }
        if keys.is_empty() {
            return Ok(self.clone());
        }
        let text = rows.readable(&self.text);
        let source = Source { text: &text, ..self.source() };
        let mut splices = Splices::default();
        Document::parse(source, self.options.limits)?.set_keys(&mut splices, keys);
        self.with_splices(splices)
    }

    /// For splices of whole rows and of the values of the scene's keys.
    fn replace_in(&mut self, rows: &mut Rows, mut splices: Splices) {
        let replaced = splices.edits();
        *self = self.with_text(splices.apply(&self.text, 0..self.text.len()));
        rows.follow(&replaced, &self.text, self.options.limits);
    }

    /// A save's order goes by position, so it must follow the rows. A save has no instances.
    fn renumbered_order(&self, rows: &Rows, assembly: &Assembly) -> Option<String> {
        let span: Span = rows.order.clone()?;
        let mut positions = vec![None; rows.heads.len()];
        for (row, position) in assembly.rows.iter().zip(0..) {
            if let Some(old) = row.was {
                positions[old] = Some(position);
            }
        }
        let is_flat = rows.heads.iter().all(|head| head.kind == RowKind::Entity);
        if !is_flat || positions.iter().zip(0..).all(|(&new, old)| new == Some(old)) {
            return None;
        }
        let (tree, _) = syntax::parse(&self.text[span], self.options.limits, None);
        let order = read_order(tree.root()?, &mut Report::default());
        Some(order.renumbered(|old| *positions.get(old as usize)?).spell())
    }
}

impl Applied {
    fn rearrange(&mut self, rows: &mut Rows, changes: Changes) {
        let file = &self.file;
        let spans = Vec::from_iter(rows.heads.iter().map(|head| head.span.clone()));
        let list = rows.list.clone().expect("the key was added");
        let mut outline = Outline::new(&file.text, list, &spans, &file.row_ids, &file.deleted);
        for (&row, &giver) in &changes.deleted {
            outline.delete(row, file.row_ids.get(giver));
        }
        for &row in &changes.discarded {
            outline.discard(row);
        }
        outline.restore(&changes.undeleted);

        let live = (0..spans.len()).map(|row| file.row_ids.get(row));
        let highest = live.chain(file.deleted.iter().map(|row| row.id)).max();
        let mut next_id = highest.map_or(RowId::FIRST, |highest| highest.plus(1));
        let mut blocks = Vec::new();
        for (rows_before, arrival) in changes.arriving {
            let block = match arrival {
                Arrival::Moved(row) => outline.take(row),
                Arrival::Part(text) => outline.new_block(next_id, &text, &RowComments::default()),
                Arrival::Entity { text, mut comments, replaced } => {
                    comments
                        .above
                        .extend(replaced.iter().flat_map(|&row| outline.comments_in(row)));
                    self.created.push(next_id);
                    outline.new_block(next_id, &text, &comments)
                }
            };
            next_id = next_id.plus(1);
            blocks.push((rows_before, block));
        }
        blocks.sort_by_key(|&(rows_before, _)| rows_before);
        let assembly = outline.assemble(blocks);

        let order = file.renumbered_order(rows, &assembly);
        rows.rearrange(&assembly, file.text.len(), file.options.limits);
        let is_written = |&row: &usize| {
            assembly.rows[row].was.is_none_or(|old| changes.rewritten.contains_key(&old))
        };
        self.written = (0..assembly.rows.len()).filter(is_written).collect();
        self.file = SceneFile {
            row_ids: RowIds::Listed(assembly.rows.iter().map(|row| row.id).collect()),
            deleted: assembly.deleted.into(),
            ..file.with_text(assembly.text)
        };
        if let Some((span, order)) = rows.order.clone().zip(order) {
            let mut splices = Splices::default();
            splices.splice(span, order);
            self.file.replace_in(rows, splices);
        }
    }
}
