//! The edits that come first, since they change what the entities of a draft are compared with:
//! bringing back what the text has taken out, and giving a nested instance a row of its own.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::iter::successors;
use std::mem;
use std::sync::Arc;

use super::draft::Draft;
use super::pairing::Paired;
use crate::contents::{ByEntity, target};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::diff::{Diff, Sameness};
use crate::document::{Address, PartIndex, RowId};
use crate::file::SceneFile;
use crate::file::edit::{Applied, Edit, NewRow, RowEdit, Subject, View};
use crate::file::moving::path_from;
use crate::resolve::{Item, Mention, Resolved};

/// A file that needs no more groundwork, what it loads as, and how that stands to the draft.
pub(super) struct Prepared<'f> {
    pub(super) file: Cow<'f, SceneFile>,
    pub(super) old: Resolved,
    pub(super) paired: Paired,
}

/// An instance within a prefab, which has left the instance of that prefab.
struct Nested {
    path: String,
    /// Its entities in the draft, each with what it is there.
    members: Vec<(usize, Option<PartIndex>)>,
}

/// Tells one instance within the prefabs of a row: by the item that it has at each depth.
type NestedKey = (RowId, Vec<u32>);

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
    fn apply_to_all(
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
        let nested = self.nested_instances(old, paired, draft);
        let [before, after] = [&old.contents, &draft.contents].map(ByEntity::new);
        let mut edits = readmissions(old, &paired.diff(&before, &after));
        let row = |nested: &Nested| NewRow::bare(None, Some(&nested.path), None, old.item_count());
        edits.extend(nested.iter().map(row).map(Edit::Create));
        let Some(applied) = self.apply_to_all(old, edits)? else { return Ok(None) };
        for (Nested { path, members }, &row) in nested.into_iter().zip(&applied.created) {
            let (top, _) = members[0];
            if let Some(why) = paired.detached.get(&top) {
                let warning = Diagnostic::warning(format_args!(
                    "{why}, which no override can say, so it is now an instance of {path:?}"
                ));
                draft.warnings.push(warning.within(draft.contents.ids[top].clone(), ""));
            }
            for (entity, part) in members {
                draft.addresses[entity] = Some(Address { row, part });
            }
        }
        Ok(Some(applied))
    }

    /// It has the draft keep their prefabs.
    fn nested_instances(&self, old: &Resolved, paired: &Paired, draft: &mut Draft) -> Vec<Nested> {
        let prefab_of = |row| match old.item(row) {
            Item::Instance { prefab, .. } => Some((self.row_ids.get(row), &old.prefabs[prefab].1)),
            _ => None,
        };
        let prefabs = HashMap::<_, _>::from_iter((0..old.item_count()).filter_map(prefab_of));
        let mut found = Vec::<Nested>::new();
        let mut indices = HashMap::<NestedKey, usize>::new();
        for entity in draft.tree().into_iter().filter(|&entity| paired.is_new(entity)) {
            let Some(Address { row, part: Some(part) }) = draft.addresses[entity] else { continue };
            let outer = prefabs.get(&row).map(|&prefab| (prefab, part.position()));
            let outer = outer.filter(|(prefab, position)| *position < prefab.contents.len());
            let mut key = (row, Vec::new());
            for (prefab, position) in successors(outer, |(prefab, position)| prefab.base(*position))
            {
                let part = prefab.part_at(position);
                if let Some(&index) = indices.get(&key) {
                    found[index].members.push((entity, part));
                    break;
                }
                if part.is_none()
                    && outer.is_some_and(|(prefab, top)| has_its_own_ids(prefab, top))
                    && let Some(path) = self.pin(prefab, draft)
                {
                    indices.insert(key, found.len());
                    found.push(Nested { path, members: vec![(entity, part)] });
                    break;
                }
                key.1.push(prefab.provenance(position).item);
            }
        }
        found
    }

    /// The path by which this file names `prefab`, unless that stands for another version of it.
    fn pin(&self, prefab: &Arc<Resolved>, draft: &mut Draft) -> Option<String> {
        let path = path_from(self.path.as_deref()?, prefab.file.as_deref()?)?;
        match draft.pinned.iter().find(|(mention, _)| *mention.path == path) {
            Some((_, known)) => Some(path).filter(|_| known.version == prefab.version),
            None => {
                draft.pinned.push((Mention::of(&path), prefab.clone()));
                Some(path)
            }
        }
    }
}

/// Whether each id that starts with that of the part at `top` lies under that part. Otherwise it
/// could clash with the id of a part of the new instance.
fn has_its_own_ids(prefab: &Resolved, top: usize) -> bool {
    let Some(name) = prefab.name_of_part(top) else { return true };
    let starts_alike = |&other: &usize| {
        let rest = prefab.name_of_part(other).and_then(|other| other.strip_prefix(&**name));
        rest.is_some_and(|rest| rest.starts_with('/'))
    };
    let is_under = |other| {
        successors(Some(other), |&below| prefab.contents.parent(below)).any(|above| above == top)
    };
    (0..prefab.contents.len()).filter(starts_alike).all(is_under)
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
