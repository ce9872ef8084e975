//! The edits that give a text the entities of a draft, with their ids, their parents and their order.

use std::collections::HashMap;

use super::draft::Draft;
use super::order::{self, Candidate, RowPlace};
use crate::contents::ByEntity;
use crate::diagnostic::SceneError;
use crate::diff::Diff;
use crate::document::{Comments, Writer};
use crate::file::SceneFile;
use crate::file::edit::{Edit, NewRow, RowEdit, Subject};
use crate::resolve::Resolved;
use crate::syntax::trivia::line_end;

/// `diff` leads from `old`, which is all of `file`, to the draft. It also gives the entity of the
/// draft that each `Create` is for.
pub(super) fn of_the_tree<'a>(
    file: &SceneFile,
    old: &Resolved,
    diff: &Diff<'a>,
    draft: &Draft,
    unpacked: &HashMap<usize, u32>,
) -> Result<(Vec<Edit<'a>>, Vec<usize>), SceneError> {
    let rows = file.rows()?;
    let new = diff.new.contents;
    let gone = (0..old.contents.len()).filter(|&entity| diff.successors[entity].is_none());
    let mut edits = Vec::from_iter(gone.map(Edit::Delete));
    for (entity, successor) in diff.pairs().filter(|&(entity, _)| !old.is_part(entity)) {
        if old.contents.ids[entity] != new.ids[successor] {
            edits.push(Edit::Rename { entity, id: new.ids[successor].clone() });
        }
        let parent = new.parent(successor).and_then(|parent| new.ids[parent].as_deref());
        // A row that has come back may name a parent that has not, which reads as none.
        let has_parent = rows.heads[old.provenance(entity).item as usize].parent.is_some();
        if !diff.keeps_parent(entity, successor) || has_parent != parent.is_some() {
            edits.push(Edit::Row(Subject::Entity(entity), RowEdit::Parent(parent)));
        }
    }

    let margin = rows.margin(&file.text);
    let mut created = Vec::new();
    for (successor, slot) in slots(old, diff, draft) {
        let rows_before = slot.rows_before;
        match diff.predecessors[successor] {
            Some(_) if slot.stays => {}
            Some(entity) => {
                edits.push(Edit::Move { row: old.provenance(entity).item as usize, rows_before })
            }
            None => {
                let writer = Writer::at(&margin, line_end(&file.text));
                let text = print(diff.new, successor, slot, writer, file.options.limits.file_size);
                let replaces = unpacked.get(&successor).map(|&item| item as usize);
                let id = new.ids[successor].clone();
                let row = NewRow { text, id, rows_before, replaces, ..NewRow::default() };
                edits.push(Edit::Create(row));
                created.push(successor);
            }
        }
    }
    Ok((edits, created))
}

/// The entities of the draft but for parts, in the order that their rows are to have.
fn slots(old: &Resolved, diff: &Diff<'_>, draft: &Draft) -> Vec<(usize, RowPlace)> {
    let mut rows = vec![None; old.contents.len()];
    for (row, subject) in old.subjects().into_iter().enumerate() {
        if let Some(entity) = subject {
            rows[entity] = Some(row);
        }
    }
    let tree = draft.tree();
    let mut ranks = vec![0; tree.len()];
    for (rank, &entity) in tree.iter().enumerate() {
        ranks[entity] = rank;
    }
    let is_part = |new: usize| diff.predecessors[new].is_some_and(|entity| old.is_part(entity));
    let candidate = |&new: &usize| Candidate {
        parent: draft.contents.parent(new).map(|parent| ranks[parent]),
        row: diff.predecessors[new].and_then(|entity| rows[entity]),
        has_new_parent: diff.predecessors[new].is_none_or(|entity| !diff.keeps_parent(entity, new)),
        is_part: is_part(new),
    };
    let slots = order::arrange(&Vec::from_iter(tree.iter().map(candidate)));
    let mut slots = Vec::from_iter(tree.into_iter().zip(slots).filter(|&(new, _)| !is_part(new)));
    slots.sort_by_key(|(_, slot)| (slot.rows_before, !slot.stays, slot.precedence));
    slots
}

/// The text of an entity that is new.
fn print(
    scene: &ByEntity<'_>,
    entity: usize,
    slot: RowPlace,
    mut writer: Writer<'_>,
    room: u64,
) -> String {
    if slot.is_last {
        let entries = scene.held(entity).iter().map(|held| held.entry(scene.printer(room)));
        writer.entity_on_one_line(&scene.keys(entity), &Vec::from_iter(entries));
    } else {
        scene.write(&mut writer, entity, &Comments::NONE, room);
    }
    writer.out.trim().trim_end_matches(',').to_owned()
}
