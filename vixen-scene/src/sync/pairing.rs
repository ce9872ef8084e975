//! Which entity of the file each one of a draft is, which still follow a prefab, and what they
//! must be called.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use vixen_ecs::__dynamic::{Attachment, path, walk};

use super::draft::Draft;
use crate::contents::{ByEntity, Held, file_name, target, target_of, visit_references};
use crate::diagnostic::{Diagnostic, shortened};
use crate::diff::{Change, Diff, Sameness};
use crate::document::{Address, RowIds, part_id};
use crate::resolve::Resolved;

/// An entity that can no longer follow its prefab is left single, and so is written out.
pub(super) struct Paired {
    /// By entity of the draft.
    predecessors: Vec<Option<usize>>,
    /// The item of each instance that is to be written out, by its entity in the draft.
    pub(super) unpacked: HashMap<usize, u32>,
    /// By entity of the draft, one whose text will name it.
    referrers: Vec<Option<usize>>,
    parts: Vec<PairedPart>,
    /// The entities of the draft that no longer follow their prefabs, each with the reason.
    pub(super) detached: BTreeMap<usize, &'static str>,
}

/// An entity of the draft that is still a part.
struct PairedPart {
    entity: usize,
    instance: usize,
    name: Option<Arc<str>>,
}

impl Paired {
    pub(super) fn of(old: &Resolved, row_ids: &RowIds, draft: &Draft) -> Self {
        let [before, after] = [&old.contents, &draft.contents].map(ByEntity::new);
        let mut pairing =
            Pairing { diff: Diff::new(&before, &after), old, detached: BTreeMap::new() };
        pairing.pair(row_ids, draft);
        pairing.separate_parts(draft);
        let (mut referrers, mut unpacking) = pairing.needs();
        let is_asked_for = |&item: &usize| draft.unpacking.contains(&row_ids.get(item));
        unpacking.extend((0..old.item_count()).filter(is_asked_for).map(|item| item as u32));
        let unpacked = pairing.unpack(&unpacking);
        if !unpacked.is_empty() {
            (referrers, _) = pairing.needs();
        }
        let part = |(part, entity)| PairedPart {
            entity,
            instance: pairing.top_now(part).expect("a part has its top"),
            name: old.name_in_instance(part).cloned(),
        };
        let parts =
            pairing.diff.pairs().filter(|&(entity, _)| old.is_part(entity)).map(part).collect();
        let Pairing { diff, detached, .. } = pairing;
        Self { predecessors: diff.predecessors, unpacked, referrers, parts, detached }
    }

    pub(super) fn warnings(&self, draft: &Draft) -> Vec<Diagnostic> {
        let warning = |(&entity, why): (&usize, _)| {
            let warning = Diagnostic::warning(format_args!(
                "{why}, which no override can say, so it is written out and no longer follows its prefab"
            ));
            warning.within(draft.contents.ids[entity].clone(), "")
        };
        self.detached.iter().map(warning).collect()
    }

    pub(super) fn is_new(&self, entity: usize) -> bool {
        self.predecessors[entity].is_none()
    }

    /// By entity of the draft, the address of the old one that it is.
    pub(super) fn addresses(&self, old: &Resolved, row_ids: &RowIds) -> Vec<Option<Address>> {
        let address = |entity: &Option<usize>| Some(old.provenance((*entity)?).address(row_ids));
        self.predecessors.iter().map(address).collect()
    }

    pub(super) fn diff<'a>(&self, old: &'a ByEntity<'a>, new: &'a ByEntity<'a>) -> Diff<'a> {
        let mut diff = Diff::new(old, new);
        for (new, &old) in self.predecessors.iter().enumerate() {
            if let Some(old) = old {
                diff.pair(old, new);
            }
        }
        diff
    }

    /// Gives the draft the ids that the text will need.
    pub(super) fn name(&self, Draft { contents, stems, warnings, .. }: &mut Draft) {
        self.name_parts(&mut contents.ids);
        let taken: HashSet<_> =
            self.parts.iter().filter_map(|part| contents.ids[part.entity].clone()).collect();
        let is_part: HashSet<_> = self.parts.iter().map(|part| part.entity).collect();
        for (entity, id) in contents.ids.iter_mut().enumerate() {
            if let Some(lost) = id.take_if(|id| taken.contains(id) && !is_part.contains(&entity)) {
                warnings.push(Diagnostic::warning(format_args!(
                    "a part now has the id {:?}, so the entity that had it loses it",
                    shortened(&lost)
                )));
            }
        }
        contents.name_targets(&self.referrers, |entity| stems[entity].as_deref());
        self.name_parts(&mut contents.ids);
    }

    fn name_parts(&self, ids: &mut [Option<Arc<str>>]) {
        for PairedPart { entity, instance, name } in &self.parts {
            ids[*entity] = part_id(ids[*instance].as_deref(), name.as_deref());
        }
    }
}

struct Pairing<'a> {
    diff: Diff<'a>,
    old: &'a Resolved,
    detached: BTreeMap<usize, &'static str>,
}

impl Pairing<'_> {
    /// What has become of the instance that an old entity belongs to.
    fn top_now(&self, old: usize) -> Option<usize> {
        self.diff.successors[self.old.top_of(old)]
    }

    fn pair(&mut self, row_ids: &RowIds, draft: &Draft) {
        let old = self.old;
        let diff = &mut self.diff;
        diff.pair_by_unique(
            |entity| Some(old.provenance(entity).address(row_ids)),
            |entity| draft.addresses[entity],
        );
        let came_from_here = diff.pairs().next().is_some();
        // An entity that has only taken the id of an instance or of a part is neither.
        diff.pair_by(
            |entity| old.contents.ids[entity].as_ref().filter(|_| old.base(entity).is_none()),
            |entity| draft.contents.ids[entity].as_ref(),
        );
        if !came_from_here {
            diff.pair_by_id();
            diff.pair_by_likeness();
        }
    }

    fn detach(&mut self, new: usize, why: &'static str) {
        self.diff.separate(new);
        self.detached.insert(new, why);
    }

    /// Leaves paired only the parts whose place, kind and id are those that the prefab gives.
    fn separate_parts(&mut self, draft: &Draft) {
        let old = self.old;
        let now = self.diff.new.contents;
        if old.prefabs.is_empty() {
            return;
        }
        for (before, new) in
            self.diff.pairs().filter(|&(before, _)| old.base(before).is_some()).collect::<Vec<_>>()
        {
            let name = old.name_in_instance(before).map(|name| &**name);
            let renamed = || part_id(now.ids[self.top_now(before)?].as_deref(), name);
            if !self.diff.keeps_kind(before, new) {
                self.detach(new, "the entity is of another kind");
            } else if self.old.is_part(before)
                && now.ids[new].is_some()
                && now.ids[new] != old.contents.ids[before]
                && now.ids[new] != renamed()
            {
                self.detach(new, "the part has another id");
            }
        }
        let families = draft.families();
        for parent in old.contents.top_down() {
            self.separate_if_moved(parent);
            let Some(children) = self.diff.successors[parent].map(|successor| &families[successor])
            else {
                continue;
            };
            let part = |&new: &usize| {
                self.diff.predecessors[new].filter(|&before| {
                    self.old.is_part(before) && old.contents.parent(before) == Some(parent)
                })
            };
            let runs = children.chunk_by(|a, b| part(a).is_some() && part(a) < part(b));
            let mut runs: Vec<_> = runs.filter(|run| part(&run[0]).is_some()).collect();
            runs.sort_by_key(|run| run.len());
            runs.pop();
            for new in runs.concat() {
                self.detach(new, "the part has another place among its siblings");
            }
        }
    }

    fn separate_if_moved(&mut self, old: usize) {
        let Some(new) = self.diff.successors[old]
            .filter(|&new| self.old.is_part(old) && !self.diff.keeps_parent(old, new))
        else {
            return;
        };
        let parent_is_new = self
            .diff
            .new
            .contents
            .parent(new)
            .is_some_and(|parent| self.diff.predecessors[parent].is_none());
        let old_parent_is_gone = self
            .old
            .contents
            .parent(old)
            .is_some_and(|parent| self.diff.successors[parent].is_none());
        // What lies under a detached part goes with it, and needs no warning of its own.
        if parent_is_new && old_parent_is_gone {
            self.diff.separate(new);
        } else {
            self.detach(new, "the part has another parent");
        }
    }

    /// By new entity, one whose text will name it. It also gives the instances, by item, that have
    /// a part which must be named and has no id in its prefab.
    fn needs(&self) -> (Vec<Option<usize>>, HashSet<u32>) {
        let diff = &self.diff;
        let old = self.old;
        let now = self.diff.new.contents;
        if old.prefabs.is_empty() {
            return (now.referrers(), HashSet::new());
        }
        let instance = |new: usize| {
            diff.predecessors[new]
                .filter(|&before| old.base(before).is_some())
                .map(|before| old.provenance(before).item)
        };
        let mut referrers = vec![None; now.len()];
        let mut parts = Vec::new();
        let mut note = |holder: usize, target: usize| match diff.predecessors[target] {
            Some(part) if self.old.is_part(part) => parts.push(part),
            _ => _ = referrers[target].get_or_insert(holder),
        };
        let changes = diff.changes(Sameness::Inherited);
        for (new, is_changed) in diff.changed_entities(&changes).into_iter().enumerate() {
            match (
                diff.predecessors[new].is_some_and(|before| self.old.is_part(before)),
                now.parent(new),
            ) {
                (true, _) if is_changed => note(new, new),
                (false, Some(parent)) => note(new, parent),
                _ => {}
            }
        }
        for column in &now.batch.columns {
            visit_references(column, |holder, target| {
                // An inherited reference stays within its instance, and is not written.
                let is_within = instance(holder).is_some() && instance(holder) == instance(target);
                if !is_within
                    || diff.predecessors[target]
                        .is_some_and(|before| old.contents.ids[before].is_some())
                {
                    note(holder, target);
                }
            });
        }
        for column in &now.resources().batch.columns {
            visit_references(column, |_, target| note(target, target));
        }
        let mut relations = HashSet::new();
        for change in changes.iter().filter(|change| instance(change.entity).is_some()) {
            let Attachment { ty, .. } = change.attachment;
            let held = || diff.new.find(change.entity, file_name(ty)?);
            // A relation that has changed may be written whole.
            if ty.relation().is_some() && relations.insert((change.entity, ty)) {
                for (key, value) in held().into_iter().flat_map(Held::values) {
                    note(change.entity, target_of(key));
                    walk::references(value, |reference, _| note(change.entity, target(reference)));
                }
            }
            // `remove` names a lost edge, unless it takes the whole relation.
            if let (None, Some(was)) = (change.new, change.attachment.target().map(target))
                && let Some(lost) = diff.successors[was]
                && (held().is_some() || old.contents.ids[was].is_some())
            {
                note(change.entity, lost);
            }
            self.written_targets(change, |target| note(change.entity, target));
        }
        let is_removed = |&part: &usize| {
            diff.successors[part].is_none()
                && old.contents.parent(part).is_some_and(|parent| diff.successors[parent].is_some())
        };
        parts.extend(
            (0..old.contents.len()).filter(|&entity| self.old.is_part(entity)).filter(is_removed),
        );

        let unnameable = parts.iter().filter(|&&part| old.name_in_instance(part).is_none());
        // The row of a part names its instance.
        let subjects = old.subjects();
        let instances =
            (0..old.item_count()).filter_map(|item| subjects[old.instance_of(item)? as usize]);
        for top in instances.chain(parts.iter().copied()).filter_map(|entity| self.top_now(entity))
        {
            referrers[top].get_or_insert(top);
        }
        (referrers, unnameable.map(|&part| old.provenance(part).item).collect())
    }

    /// Visits the targets within those pieces of a value that an override will have.
    fn written_targets(&self, change: &Change<'_>, mut visit: impl FnMut(usize)) {
        let Some(value) = change.new.map(|cell| cell.value()) else { return };
        let differences =
            |old| self.diff.differences([old, value], Sameness::Inherited, &BTreeSet::new());
        for route in change.old.map_or_else(|| vec![Vec::new()], |old| differences(old.value())) {
            let piece = path::follow(value, &route).expect("the value has that route");
            walk::references(piece, |reference, _| visit(target(reference)));
        }
    }

    fn unpack(&mut self, instances: &HashSet<u32>) -> HashMap<usize, u32> {
        let mut tops = HashMap::new();
        let members = self
            .diff
            .pairs()
            .filter(|&(old, _)| instances.contains(&self.old.provenance(old).item));
        for (old, new) in members.collect::<Vec<_>>() {
            if self.old.is_part(old) {
                self.diff.separate(new);
            } else {
                tops.insert(new, self.old.provenance(old).item);
                self.detach(
                    new,
                    "this instance has a change to or at a part that has no id in the prefab",
                );
            }
        }
        tops
    }
}
