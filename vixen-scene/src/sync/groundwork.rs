//! The edits that come first, since they change what the entities of a draft are compared with:
//! bringing back what the text has taken out, and giving a nested instance a row of its own.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::mem;

use super::draft::Draft;
use super::pairing::Paired;
use crate::contents::{ByEntity, target};
use crate::diagnostic::SceneError;
use crate::diff::{Diff, Sameness};
use crate::document::RowId;
use crate::file::SceneFile;
use crate::file::edit::{Applied, Edit, RowEdit, Subject, View};
use crate::resolve::{Item, Resolved};

/// A file that needs no more groundwork, what it loads as, and how that stands to the draft.
pub(super) struct Prepared<'f> {
    pub(super) file: Cow<'f, SceneFile>,
    pub(super) old: Resolved,
    pub(super) paired: Paired,
}

impl SceneFile {
    /// Each round takes something out of the text or leads one prefab further in, so this ends.
    pub(super) fn prepared(
        &self,
        mut old: Resolved,
        draft: &mut Draft,
    ) -> Result<Prepared<'_>, SceneError> {
        let mut file = Cow::Borrowed(self);
        let mut undeleted = HashSet::new();
        loop {
            let mut edits = file.returns(&old, draft);
            if edits.is_empty() {
                edits = file.lost_edges(&old, mem::take(&mut undeleted));
            }
            for edit in &edits {
                if let Edit::Unremove(row) = *edit {
                    undeleted.insert(file.row_ids.get(row));
                }
            }
            let applied = match file.apply_to_all(&old, edits)? {
                Some(applied) => applied,
                None => {
                    let paired = Paired::of(&old, &file.row_ids, draft);
                    let Some(applied) = file.follow_prefabs(&old, &paired, draft)? else {
                        draft.warnings.extend(paired.warnings(draft));
                        draft.detached.extend(&paired.detached);
                        return Ok(Prepared { file, old, paired });
                    };
                    applied
                }
            };
            undeleted.extend(file.deleted.iter().map(|row| row.id));
            for row in applied.file.deleted.iter() {
                undeleted.remove(&row.id);
            }
            file = Cow::Owned(applied.file);
            old = file.salvaged(&draft.pinned)?;
        }
    }

    /// `None` if the edits change nothing.
    pub(crate) fn apply_to_all(
        &self,
        old: &Resolved,
        edits: Vec<Edit<'_>>,
    ) -> Result<Option<Applied>, SceneError> {
        if edits.is_empty() {
            return Ok(None);
        }
        let rows = Vec::from_iter(0..old.item_count());
        let view = View { scene: old, entities: &ByEntity::new(&old.contents), rows: &rows };
        Ok(Some(self.apply(view, edits)?).filter(|applied| applied.file.text != self.text))
    }

    /// The edits that bring back the deleted rows and the removed parts which the draft has.
    fn returns(&self, old: &Resolved, draft: &Draft) -> Vec<Edit<'static>> {
        if self.deleted.is_empty() && old.prefabs.is_empty() {
            return Vec::new();
        }
        let addresses = HashSet::<_>::from_iter(draft.addresses.iter().flatten().copied());
        let givers = self.deleted.iter().map(|row| row.giver);
        let mut edits = Vec::from_iter(
            givers.filter(|&row| addresses.contains(&row.into())).map(Edit::Undelete),
        );
        for (row, subject) in old.subjects().into_iter().enumerate() {
            if let (Item::Part(part), None) = (old.item(row), subject)
                && addresses.contains(&part.address(&self.row_ids))
            {
                edits.push(Edit::Unremove(row));
            }
        }
        edits
    }

    /// A row that has come back may name targets that have since been renamed or deleted.
    fn lost_edges(&self, old: &Resolved, undeleted: HashSet<RowId>) -> Vec<Edit<'static>> {
        if undeleted.is_empty() {
            return Vec::new();
        }
        let subjects = old.subjects().into_iter().enumerate();
        let returned = subjects.filter(|&(row, _)| undeleted.contains(&self.row_ids.get(row)));
        let edit = |entity| Edit::Row(Subject::Entity(entity), RowEdit::DropLostEdges);
        returned.filter_map(|(_, subject)| subject).map(edit).collect()
    }

    /// Has as much of the draft follow a prefab as can.
    fn follow_prefabs(
        &self,
        old: &Resolved,
        paired: &Paired,
        draft: &mut Draft,
    ) -> Result<Option<Applied>, SceneError> {
        if old.prefabs.is_empty() {
            return Ok(None);
        }
        let [before, after] = [&old.contents, &draft.contents].map(ByEntity::new);
        let edits = readmissions(old, &paired.diff(&before, &after));
        match self.apply_to_all(old, edits)? {
            Some(applied) => Ok(Some(applied)),
            None => self.with_nested_instances(old, paired, draft),
        }
    }
}

/// An edit for each value that an entity has gained, and that its prefab would give it.
fn readmissions(old: &Resolved, diff: &Diff<'_>) -> Vec<Edit<'static>> {
    let mut targets = HashMap::new();
    let mut edits = Vec::new();
    for change in diff.changes(Sameness::Target).iter().filter(|change| change.old.is_none()) {
        let entity = diff.predecessors[change.entity].filter(|&entity| old.base(entity).is_some());
        let Some((entity, was)) = entity.zip(diff.predecessor(change.attachment)) else { continue };
        let name = diff.old.name_of(was);
        let inherited = || HashSet::<_>::from_iter(old.inherited_targets(entity, was.ty));
        let is_inherited = match was.target() {
            Some(end) => {
                targets.entry((entity, was.ty)).or_insert_with(inherited).contains(&target(end))
            }
            None => old.inherits(entity, &name),
        };
        if is_inherited {
            edits.push(Edit::Row(Subject::Entity(entity), RowEdit::Readmit(name)));
        }
    }
    edits
}
