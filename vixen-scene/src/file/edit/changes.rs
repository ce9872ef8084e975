//! What an edit does to the rows of a text, and doing that.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Diagnostic, Report, SceneError, Source, Span};
use crate::document::{Document, Outline, Row, RowKind, Rows, Slot, Splices};
use crate::file::SceneFile;
use crate::resolve::read_order;
use crate::syntax;

/// Each number is that of a row before the edit. A row's text has no comma and no margin.
#[derive(Clone, Default)]
pub(super) struct Changes {
    pub(super) rewritten: BTreeMap<usize, String>,
    pub(super) removed: BTreeSet<usize>,
    /// Each with the number of rows that come before it.
    pub(super) arriving: Vec<(usize, Arrival)>,
    /// The new map of resources.
    pub(super) resources: Option<String>,
    pub(super) warnings: Vec<Diagnostic>,
}

#[derive(Clone)]
pub(super) enum Arrival {
    New(String),
    /// This row, with the comments above it.
    Moved(usize),
}

impl Changes {
    /// The text of each row that is new or rewritten.
    pub(super) fn new_texts(&self) -> impl Iterator<Item = &str> {
        let new = self.arriving.iter().filter_map(|(_, arrival)| match arrival {
            Arrival::New(text) => Some(text),
            Arrival::Moved(_) => None,
        });
        self.rewritten.values().chain(new).map(String::as_str)
    }

    pub(super) fn touches(&self, row: usize) -> bool {
        self.rewritten.contains_key(&row) || self.removed.contains(&row)
    }
}

impl SceneFile {
    /// It fails, and changes nothing, if the text would be too long.
    pub(super) fn commit(&mut self, changes: Changes) -> Result<(), SceneError> {
        let Changes { rewritten, removed, arriving, resources, .. } = changes;
        let mut edited = self.with_room_for(resources.is_some(), !arriving.is_empty())?;
        let mut rows = edited.rows()?.clone();
        let mut splices = Splices::default();
        for (row, text) in rewritten {
            splices.splice(rows.heads[row].span.clone(), text);
        }
        if let Some((span, map)) = rows.resources.clone().zip(resources) {
            splices.splice(span, map);
        }
        if let Some((span, order)) = edited.renumbered_order(&rows, &removed, &arriving) {
            splices.splice(span, order);
        }
        let replaced = splices.edits();
        edited.text = splices.apply(&edited.text, 0..edited.text.len());
        Arc::make_mut(&mut rows).follow(&replaced, &edited.text, self.options.limits);

        edited.rows = OnceLock::new();
        if !removed.is_empty() || !arriving.is_empty() {
            let (text, slots) = edited.rearranged(&rows, &removed, arriving);
            edited.text = text;
            edited.slots = Some(slots);
        } else if rows.broken.is_empty() {
            // The error of a broken row has its line, which may now be another.
            edited.rows = rows.into();
        }
        self.check_size(edited.text.len())?;
        *self = edited;
        Ok(())
    }

    /// A save's order goes by position, so it must follow the rows. A save has no instances.
    fn renumbered_order(
        &self,
        rows: &Rows,
        removed: &BTreeSet<usize>,
        arriving: &[(usize, Arrival)],
    ) -> Option<(Span, String)> {
        let span = rows.order.clone()?;
        if rows.heads.iter().any(|head| head.kind != RowKind::Entity) {
            return None;
        }
        // Each row of the new text, by where it stands among the old ones.
        let mut sequence = Vec::new();
        let mut leaving = removed.clone();
        for (rows_before, arrival) in arriving {
            let row = if let Arrival::Moved(row) = *arrival { Some(row) } else { None };
            leaving.extend(row);
            sequence.push((*rows_before, row));
        }
        let staying = (0..rows.heads.len()).filter(|row| !leaving.contains(row));
        sequence.extend(staying.map(|row| (row, Some(row))));
        sequence.sort_by_key(|&(rows_before, _)| rows_before);
        let mut positions = vec![None; rows.heads.len()];
        for ((_, row), position) in sequence.into_iter().zip(0..) {
            if let Some(row) = row {
                positions[row] = Some(position);
            }
        }
        if positions.iter().zip(0..).all(|(&new, old)| new == Some(old)) {
            return None;
        }
        let (tree, _) = syntax::parse(&self.text[span.clone()], self.options.limits, None);
        let order = read_order(tree.root()?, &mut Report::default());
        Some((span, order.renumbered(|old| *positions.get(old as usize)?).spell()))
    }

    /// The file with the keys that new resources and new rows need.
    fn with_room_for(&self, resources: bool, new_rows: bool) -> Result<Self, SceneError> {
        let rows = self.rows()?;
        let (key, empty) = match (&rows.resources, &rows.list) {
            (None, _) if resources => ("resources", "{}"),
            (_, None) if new_rows => ("entities", "[]"),
            _ => return Ok(self.clone()),
        };
        let text = rows.readable(&self.text);
        let document =
            Document::parse(Source { text: &text, ..self.source() }, self.options.limits)?;
        let mut splices = Splices::default();
        document.set_keys(&mut splices, [(key, empty.to_owned())]);
        self.with_splices(splices)
    }

    fn rearranged(
        &self,
        rows: &Rows,
        removed: &BTreeSet<usize>,
        mut arriving: Vec<(usize, Arrival)>,
    ) -> (String, Vec<Slot>) {
        let is_part = |row: usize| rows.heads[row].kind == RowKind::Part;
        let instance_of = |row| rows.above(row).filter(|_| is_part(row));
        let slots = self.slots_of(rows.heads.len(), instance_of);
        let spans = rows.heads.iter().map(|head| head.span.clone()).collect();
        let list = rows.list.clone().expect("room was made");
        let mut outline = Outline::of_spans(&self.text, list, spans, &slots);
        let slot_of =
            Vec::from_iter((0..slots.len()).filter(|&slot| slots[slot].deleted.is_none()));

        for &row in removed {
            let gone = &mut outline.rows[slot_of[row]];
            // The text of an entity is remembered, in case a `sync` finds that it is still there.
            if is_part(row) && instance_of(row).is_none_or(|instance| !removed.contains(&instance))
            {
                gone.entity = None;
            } else {
                gone.is_deleted = true;
            }
        }
        arriving.sort_by_key(|&(rows_before, _)| rows_before);
        let mut last_mark = slots.iter().map(|slot| slot.mark).max().unwrap_or(0);
        let mut placed = Vec::new();
        for (rows_before, arrival) in arriving {
            let row = match arrival {
                Arrival::Moved(row) => outline.rows[slot_of[row]].take_entity(),
                Arrival::New(text) => {
                    last_mark += 1;
                    Row::new(last_mark, [&outline.margin, &text, ",", outline.line_end].concat())
                }
            };
            placed.push((rows_before.checked_sub(1).map_or(0, |last| slot_of[last] + 1), row));
        }
        outline.insert(placed);
        outline.assemble()
    }
}
