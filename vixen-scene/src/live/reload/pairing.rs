//! Which entity of the old scene each one of the new scene is.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::contents::ByEntity;
use crate::diff::{Change, Diff, Sameness};
use crate::resolve::Resolved;

/// Returns the diff with its pairs made, and what has changed in those.
pub(super) fn pair<'a>(
    [old, new]: [&Resolved; 2],
    mut diff: Diff<'a>,
) -> (Diff<'a>, Vec<Change<'a>>) {
    diff.pair_by_id();
    if !diff.predecessors.contains(&None) || !diff.successors.contains(&None) {
        separate_kinds(&mut diff);
        let changes = diff.changes(Sameness::Target);
        return (diff, changes);
    }
    // An instance that has no id is known by its text, so it lasts through a change to its prefab.
    let [before, after] = [old, new].map(Resolved::identities);
    let is_nameless = |scene: &Resolved, entity: usize| scene.contents.ids[entity].is_none();
    diff.pair_by(
        |entity| before[entity].filter(|_| is_nameless(old, entity)),
        |entity| after[entity].filter(|_| is_nameless(new, entity)),
    );
    separate_kinds(&mut diff);

    // The rest have nothing to be known by, and most are unchanged and in the same order.
    let anonymous = |known: &'_ [Option<u64>]| {
        (0..known.len()).filter(|&entity| known[entity].is_none()).collect::<Vec<_>>()
    };
    let guesses: Vec<_> = anonymous(before).into_iter().zip(anonymous(after)).collect();
    guesses.iter().for_each(|&(old, new)| diff.pair(old, new));
    let mut changes = diff.changes(Sameness::Target);
    let is_changed = diff.changed_entities(&changes);
    guesses.iter().filter(|&&(_, new)| is_changed[new]).for_each(|&(_, new)| diff.separate(new));
    changes.retain(|change| diff.predecessors[change.entity].is_some());

    let paired = diff.pairs().count();
    let before = likenesses(diff.old, before, &diff.successors);
    let after = likenesses(diff.new, after, &diff.predecessors);
    diff.pair_by(|entity| before[entity], |entity| after[entity]);
    if diff.pairs().count() > paired {
        changes = diff.changes(Sameness::Target);
    }
    (diff, changes)
}

/// An entity's kind lasts for its life, so one with another kind is another entity.
fn separate_kinds(diff: &mut Diff<'_>) {
    let changed: Vec<_> = diff.pairs().filter(|&(old, new)| !diff.keeps_kind(old, new)).collect();
    changed.into_iter().for_each(|(_, new)| diff.separate(new));
}

/// A hash of all that is said of each entity which has neither an identity nor a partner.
fn likenesses(
    scene: &ByEntity<'_>,
    identities: &[Option<u64>],
    partners: &[Option<usize>],
) -> Vec<Option<u64>> {
    let is_wanted = |entity: usize| identities[entity].is_none() && partners[entity].is_none();
    let contents = scene.contents;
    let values = contents.fingerprints(is_wanted, |target| identities[target].unwrap_or(0));
    let likeness = |entity: usize| {
        let mut hasher = DefaultHasher::new();
        let parent = contents.parent(entity).map(|parent| identities[parent]);
        (values[entity], parent, scene.kinds[entity], contents.batch.entities[entity].is_disabled)
            .hash(&mut hasher);
        hasher.finish()
    };
    (0..contents.len()).map(|entity| is_wanted(entity).then(|| likeness(entity))).collect()
}
