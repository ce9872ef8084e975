//! Which entity of the file each one of the world is, which still follow a prefab, and what they
//! must be called.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use vixen_ecs::__dynamic::{Attachment, path, walk};

use crate::contents::{ByEntity, Contents, Held, file_name, target, target_of, visit_references};
use crate::diagnostic::{Diagnostic, shortened};
use crate::diff::{Change, Diff, Sameness};
use crate::live::origin::Origin;
use crate::live::roster::Marks;
use crate::resolve::Resolved;

pub(super) struct Paired {
    /// Of old and new entities.
    pub(super) pairs: Vec<(usize, usize)>,
    /// The item of each instance that is to be written out, by its new entity.
    pub(super) unpacked: HashMap<usize, u32>,
}

/// Pairs the old entities with the new, and gives `new` the ids that the text will need.
/// An entity that can no longer follow its prefab is left single, and so is written out.
pub(super) fn pair_and_name(
    old: &Resolved,
    marks: &Marks,
    new: &mut Contents,
    origins: &[Origin],
    warnings: &mut Vec<Diagnostic>,
) -> Paired {
    let before = ByEntity::new(&old.contents);
    let after = ByEntity::new(new);
    let mut pairing =
        Pairing { diff: Diff::new(&before, &after), old, subjects: old.subjects(), warnings };
    pairing.pair(marks, origins);
    pairing.separate_parts();
    let (mut referrers, unnameable) = pairing.needs();
    let unpacked = pairing.unpack(&unnameable);
    if !unpacked.is_empty() {
        (referrers, _) = pairing.needs();
    }
    let pairs: Vec<_> = pairing.diff.pairs().collect();
    let parts = pairs.iter().filter(|&&(old, _)| pairing.is_part(old));
    let parts: Vec<_> = parts
        .map(|&(part, new)| {
            (new, pairing.top_now(part).expect("a part has its top"), old.name_in_instance(part))
        })
        .collect();

    let name_parts = |ids: &mut [Option<Arc<str>>]| {
        parts.iter().for_each(|&(part, top, name)| ids[part] = part_id(ids[top].as_ref(), name));
    };
    name_parts(&mut new.ids);
    let taken: HashSet<_> = parts.iter().filter_map(|&(part, ..)| new.ids[part].clone()).collect();
    let is_part: HashSet<_> = parts.iter().map(|&(part, ..)| part).collect();
    for (_, id) in new.ids.iter_mut().enumerate().filter(|(entity, _)| !is_part.contains(entity)) {
        if let Some(lost) = id.take_if(|id| taken.contains(id)) {
            let message = format_args!(
                "a part now has the id {:?}, so the entity that had it loses it",
                shortened(&lost)
            );
            warnings.push(Diagnostic::warning(message));
        }
    }
    new.name_targets(&referrers, |entity| origins[entity].id.map(|id| &**id));
    name_parts(&mut new.ids);
    Paired { pairs, unpacked }
}

pub(super) fn part_id(instance: Option<&Arc<str>>, name: Option<&Arc<str>>) -> Option<Arc<str>> {
    Some(format!("{}/{}", instance?, name?).into())
}

struct Pairing<'a> {
    diff: Diff<'a>,
    old: &'a Resolved,
    subjects: Vec<Option<usize>>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Pairing<'_> {
    fn is_part(&self, old: usize) -> bool {
        self.old.provenance(old).part > 0
    }

    /// What has become of the instance that an old entity belongs to.
    fn top_now(&self, old: usize) -> Option<usize> {
        let instance = self.old.provenance(old).item as usize;
        self.diff.successors[self.subjects[instance]?]
    }

    fn pair(&mut self, marks: &Marks, origins: &[Origin]) {
        let old = self.old;
        let new = self.diff.new.contents;
        let diff = &mut self.diff;
        let origin = |entity| old.provenance(entity);
        diff.pair_by(
            |entity| Some(marks.origin(origin(entity))),
            |entity| Some((origins[entity].mark, origins[entity].part)),
        );
        let came_from_here = diff.pairs().next().is_some();
        // An entity of the file may have the id of a part that is removed. One that has only taken
        // the id of an instance is no instance.
        diff.pair_by(
            |entity| old.contents.ids[entity].as_ref().filter(|_| old.base(entity).is_none()),
            |entity| new.ids[entity].as_ref(),
        );
        if !came_from_here {
            diff.pair_by_id();
            diff.pair_by_likeness();
        }
    }

    fn detach(&mut self, new: usize, why: &str) {
        self.diff.separate(new);
        let message = format_args!(
            "{why}, which no override can say, so it is written out and no longer follows its prefab"
        );
        self.warnings
            .push(Diagnostic::warning(message).within(self.diff.new.contents.ids[new].clone(), ""));
    }

    /// Leaves paired only the parts whose place, kind and id are those that the prefab gives.
    fn separate_parts(&mut self) {
        let old = self.old;
        let now = self.diff.new.contents;
        if old.prefabs.is_empty() {
            return;
        }
        for (before, new) in
            self.diff.pairs().filter(|&(before, _)| old.base(before).is_some()).collect::<Vec<_>>()
        {
            let renamed =
                || part_id(now.ids[self.top_now(before)?].as_ref(), old.name_in_instance(before));
            if !self.diff.keeps_kind(before, new) {
                self.detach(new, "the entity is of another kind");
            } else if self.is_part(before)
                && now.ids[new].is_some()
                && now.ids[new] != old.contents.ids[before]
                && now.ids[new] != renamed()
            {
                self.detach(new, "the part has another id");
            }
        }
        let mut families = vec![Vec::new(); now.len()];
        (0..now.len())
            .filter_map(|child| Some((now.parent(child)?, child)))
            .for_each(|(parent, child)| families[parent].push(child));
        for parent in old.contents.top_down() {
            self.separate_if_moved(parent);
            let Some(children) = self.diff.successors[parent].map(|successor| &families[successor])
            else {
                continue;
            };
            let part = |&new: &usize| {
                self.diff.predecessors[new].filter(|&before| {
                    self.is_part(before) && old.contents.parent(before) == Some(parent)
                })
            };
            let runs = children.chunk_by(|a, b| part(a).is_some() && part(a) < part(b));
            let mut runs: Vec<_> = runs.filter(|run| part(&run[0]).is_some()).collect();
            runs.sort_by_key(|run| run.len());
            runs.pop();
            runs.concat()
                .into_iter()
                .for_each(|new| self.detach(new, "the part has another place among its siblings"));
        }
    }

    fn separate_if_moved(&mut self, old: usize) {
        let Some(new) = self.diff.successors[old]
            .filter(|&new| self.is_part(old) && !self.diff.keeps_parent(old, new))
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
            Some(part) if self.is_part(part) => parts.push(part),
            _ => _ = referrers[target].get_or_insert(holder),
        };
        let changes = diff.changes(Sameness::Inherited);
        for (new, is_changed) in diff.changed_entities(&changes).into_iter().enumerate() {
            match (
                diff.predecessors[new].is_some_and(|before| self.is_part(before)),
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
            (0..old.contents.len()).filter(|&entity| self.is_part(entity)).filter(is_removed),
        );

        let unnameable = parts.iter().filter(|&&part| old.name_in_instance(part).is_none());
        let described =
            self.subjects.iter().flatten().copied().filter(|&entity| self.is_part(entity));
        for top in described.chain(parts.iter().copied()).filter_map(|part| self.top_now(part)) {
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
            if self.is_part(old) {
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
