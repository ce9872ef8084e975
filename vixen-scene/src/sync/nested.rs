//! Keeping an instance that has left the instance of its outer prefab an instance, with the
//! overrides that the file has for it.

use std::collections::{HashMap, HashSet};
use std::iter::successors;
use std::sync::Arc;

use super::draft::Draft;
use super::pairing::Paired;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{Address, PartIndex, RowId, RowKind, WrittenEntity};
use crate::file::SceneFile;
use crate::file::edit::{Applied, Edit, NewRow};
use crate::file::moving::path_from;
use crate::migration::with_node;
use crate::resolve::{Item, Mention, Resolved};
use crate::syntax::Node;

/// An instance within a prefab, which has left the instance of that prefab.
struct Nested {
    path: String,
    prefab: Arc<Resolved>,
    /// Its entities in the draft, each with what it is there.
    members: Vec<(usize, Option<PartIndex>)>,
}

/// Tells one instance within the prefabs of a row: by the item that it has at each depth.
type NestedKey = (RowId, Vec<u32>);

impl SceneFile {
    /// Gives each such instance a row, and has the draft's entities belong to that.
    pub(super) fn with_nested_instances(
        &self,
        old: &Resolved,
        paired: &Paired,
        draft: &mut Draft,
    ) -> Result<Option<Applied>, SceneError> {
        let nested = self.nested_instances(old, paired, draft);
        let bare = |nested: &Nested| NewRow::bare(None, Some(&nested.path), None, old.item_count());
        let mut edits = Vec::new();
        let mut has_overrides = Vec::new();
        for (index, one) in nested.iter().enumerate() {
            let own = self.with_its_overrides(old, one, draft, index)?;
            has_overrides.push(own.is_some());
            edits.extend(own.unwrap_or_else(|| vec![Edit::Create(bare(one))]));
        }
        let mut applied = self.apply_to_all(old, edits)?;
        // An override may be of something that only the outer prefab gave.
        let is_sound = |applied: &Applied| {
            let both = self.loaded(&draft.pinned).ok().zip(applied.file.loaded(&draft.pinned).ok());
            both.is_some_and(|(before, after)| !has_a_new_warning(&before, &after))
        };
        let keeps_overrides =
            !has_overrides.contains(&true) || applied.as_ref().is_some_and(is_sound);
        if !keeps_overrides {
            applied =
                self.apply_to_all(old, nested.iter().map(bare).map(Edit::Create).collect())?;
        }
        let Some(applied) = applied else { return Ok(None) };
        for (Nested { path, members, .. }, &row) in nested.into_iter().zip(&applied.created) {
            let (top, _) = members[0];
            if let Some(why) = paired.detached.get(&top) {
                let loss = if keeps_overrides {
                    ""
                } else {
                    ", and overrides only what differs from that"
                };
                let warning = Diagnostic::warning(format_args!(
                    "{why}, which no override can say, so it is now an instance of {path:?}{loss}"
                ));
                draft.warnings.push(warning.within(draft.contents.ids[top].clone(), ""));
                draft.detached.insert(top, why);
            }
            for (entity, part) in members {
                draft.addresses[entity] = Some(Address { row, part });
            }
        }
        Ok(Some(applied))
    }

    /// The edits that give it a row and hand its overrides over, if it has any. The row has an id
    /// of its own for now, since the part that it replaces is still there.
    fn with_its_overrides(
        &self,
        old: &Resolved,
        nested: &Nested,
        draft: &Draft,
        index: usize,
    ) -> Result<Option<Vec<Edit<'static>>>, SceneError> {
        let rows = self.rows()?;
        let (top, _) = nested.members[0];
        let is_the_top = |&entity: &usize| {
            Some(old.provenance(entity).address(&self.row_ids)) == draft.addresses[top]
        };
        let Some(was) = (0..old.contents.len()).find(is_the_top) else { return Ok(None) };
        let Some(old_id) = old.contents.ids[was].as_deref() else { return Ok(None) };
        let id = format!("{old_id} {}-{index}", rows.heads.len());

        let names = nested.prefab.part_names().map_or(&[][..], |parts| &parts.names);
        let mut edits = Vec::new();
        for (row, head) in
            rows.heads.iter().enumerate().filter(|(_, head)| head.kind == RowKind::Part)
        {
            let name =
                head.id.as_deref().and_then(|part| part.strip_prefix(old_id)?.strip_prefix('/'));
            let Some(name) =
                name.filter(|_| old.instance_of(row) == Some(old.provenance(was).item))
            else {
                continue;
            };
            if matches!(old.item(row), Item::Stray(_))
                || names.iter().flatten().any(|own| **own == *name)
            {
                edits.push(Edit::Repoint { row, part: format!("{id}/{name}") });
            }
        }
        let overrides = |node: Node<'_>| {
            let entry = |key| Some(format!(", {key}: {}", node.entry(key)?.source()));
            WrittenEntity::OVERRIDE_KEYS.into_iter().filter_map(entry).collect::<String>()
        };
        let own = rows
            .of_part(old_id)
            .and_then(|row| with_node(self.row_text(rows, row), overrides))
            .unwrap_or_default();
        if edits.is_empty() && own.is_empty() {
            return Ok(None);
        }
        let mut row = NewRow::bare(Some(&id), Some(&nested.path), None, old.item_count());
        row.text.insert_str(row.text.len() - ")".len(), &own);
        edits.push(Edit::Create(row));
        Ok(Some(edits))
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
                    found.push(Nested {
                        path,
                        prefab: prefab.clone(),
                        members: vec![(entity, part)],
                    });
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

/// The row of a part that does not exist was so before, though it now has another id.
fn has_a_new_warning(before: &Resolved, after: &Resolved) -> bool {
    let known = HashSet::<_>::from_iter(before.warnings.iter().map(Diagnostic::message));
    let mut of_values = after.warnings.iter().filter(|warning| warning.path() != Some("part"));
    of_values.any(|warning| !known.contains(warning.message()))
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
