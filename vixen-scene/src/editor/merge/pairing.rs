//! Which entity of a text each one of a later text is, when little is known but the two texts.
//!
//! A wrong pair would give one entity the edits of another, and a missed one only costs a question.
//! So an entity that has another id is the same only if nothing else about it has changed.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use crate::contents::{ByEntity, Held, HeldValue};
use crate::diff::Diff;
use crate::document::part_id;
use crate::editor::renames::{Names, Renames};
use crate::resolve::Resolved;

const OLD: usize = 0;
const NEW: usize = 1;

/// What is known of the entities of one text.
struct Clues<'a> {
    scene: &'a Resolved,
    entities: &'a ByEntity<'a>,
    /// They leave out where references lead, since a target may have been renamed too.
    fingerprints: Vec<u64>,
}

/// All that an entity is, but for its id and its place.
#[derive(PartialEq, Eq, Hash)]
struct Values<'a> {
    fingerprint: u64,
    prefab: Option<&'a Path>,
    is_disabled: bool,
    disabled_components: Vec<&'a str>,
}

/// An entity's place among those that are paired so far, which go by their old positions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Surroundings {
    previous: Option<usize>,
    /// The inner `None` is for a parent that is single.
    parent: Option<Option<usize>>,
}

impl<'a> Clues<'a> {
    fn new(scene: &'a Resolved, entities: &'a ByEntity<'a>, partners: &[Option<usize>]) -> Self {
        let fingerprints = scene.contents.fingerprints(|entity| partners[entity].is_none(), |_| 1);
        Self { scene, entities, fingerprints }
    }

    fn prefab(&self, entity: usize) -> Option<&'a Path> {
        self.scene.base(entity)?.0.file.as_deref()
    }

    fn is_nameless(&self, entity: usize) -> bool {
        self.scene.contents.ids[entity].is_none()
    }

    fn values(&self, entity: usize) -> Values<'a> {
        Values {
            fingerprint: self.fingerprints[entity],
            prefab: self.prefab(entity),
            is_disabled: self.scene.contents.batch.entities[entity].is_disabled,
            disabled_components: self.entities.keys(entity).disabled_components,
        }
    }

    fn has_values(&self, entity: usize) -> bool {
        !self.entities.held(entity).is_empty()
    }

    /// An edge is left out, since it goes with its target.
    fn component_names(&self, entity: usize) -> Vec<&'a str> {
        let is_an_edge = |held: &Held<'_>| matches!(held.value, HeldValue::Rows(column, _) if column.ty().relation().is_some());
        let held = self.entities.held(entity).iter();
        held.filter(|held| !is_an_edge(held)).map(|held| held.name).collect()
    }

    /// `None` for a part. `pair_of` gives the old position of a paired entity.
    fn surroundings(&self, pair_of: impl Fn(usize) -> Option<usize>) -> Vec<Option<Surroundings>> {
        let mut previous = None;
        let mut all = Vec::new();
        for entity in 0..self.scene.contents.len() {
            if self.scene.is_part(entity) {
                all.push(None);
                continue;
            }
            let parent = self.scene.contents.parent(entity).map(&pair_of);
            all.push(Some(Surroundings { previous, parent }));
            previous = pair_of(entity).or(previous);
        }
        all
    }
}

/// By entity of `old`, the one of `new` that it has become.
pub(in crate::editor) fn pair(
    old: &Resolved,
    new: &Resolved,
    renames: &Renames,
) -> Vec<Option<usize>> {
    let [before, after] = [old, new].map(|scene| ByEntity::new(&scene.contents));
    let mut diff = Diff::new(&before, &after);
    let Names { ids, in_instance } = renames.names_in(old);
    diff.pair_by_unique(|old| ids[old].as_deref(), |entity| new.contents.ids[entity].as_deref());
    if diff.successors.contains(&None) && diff.predecessors.contains(&None) {
        let clues = [
            Clues::new(old, &before, &diff.successors),
            Clues::new(new, &after, &diff.predecessors),
        ];
        pair_rows(&mut diff, &clues);
        pair_by_part_id(&mut diff, [old, new], &in_instance);
        pair_parts(&mut diff, [old, new], renames);
    }
    let keeps_kind = |old, new: &usize| diff.keeps_kind(old, *new);
    let successors = diff.successors.iter().enumerate();
    successors.map(|(old, new)| new.filter(|new| keeps_kind(old, new))).collect()
}

/// Pairs the singles for which `key` is the same. It is told which of the two texts it is asked of.
fn pair_by<K: Hash + Eq>(diff: &mut Diff<'_>, key: impl Fn(usize, usize) -> Option<K>) {
    diff.pair_by(|entity| key(OLD, entity), |entity| key(NEW, entity));
}

/// An entity's place among the rows that follow the same paired one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct InRun {
    before: usize,
    count: usize,
}

fn runs_of(around: &[Option<Surroundings>]) -> Vec<InRun> {
    let previous = |place: &Option<Surroundings>| place.map(|place| place.previous);
    let runs = around.chunk_by(|one, next| previous(one) == previous(next));
    runs.flat_map(|run| (0..run.len()).map(|before| InRun { before, count: run.len() })).collect()
}

/// By some values, how many single rows have those in each text.
fn count_singles<'a>(diff: &Diff<'_>, clues: &[Clues<'a>; 2]) -> HashMap<Values<'a>, [usize; 2]> {
    let mut counts = HashMap::<_, [usize; 2]>::new();
    for (text, partners) in [(OLD, &diff.successors), (NEW, &diff.predecessors)] {
        let is_a_single_row =
            |&entity: &usize| partners[entity].is_none() && !clues[text].scene.is_part(entity);
        for entity in (0..partners.len()).filter(is_a_single_row) {
            counts.entry(clues[text].values(entity)).or_default()[text] += 1;
        }
    }
    counts
}

/// Pairs the rows that have been given other ids, and are as they were in all else.
fn pair_renamed(
    diff: &mut Diff<'_>,
    clues: &[Clues<'_>; 2],
    around: &[Vec<Option<Surroundings>>; 2],
) {
    let was_single = Vec::from_iter(diff.successors.iter().map(Option::is_none));
    // Among several alike, nothing tells which has been renamed to which. For those that had no id,
    // their order does, unless one has been made or deleted.
    let counts = count_singles(diff, clues);
    let in_place = |text: usize, entity| {
        let values = clues[text].values(entity);
        let [old, new] = *counts.get(&values)?;
        let is_clear = match text {
            OLD => old == 1 || clues[OLD].is_nameless(entity),
            // An id is seldom taken away.
            _ => !clues[NEW].is_nameless(entity),
        };
        Some((around[text][entity].filter(|_| is_clear && old == new)?, values))
    };
    // Any two empty rows are alike, so one of those must also be the first of the singles there,
    // or have the same place among as many.
    let runs = around.each_ref().map(|around| runs_of(around));
    pair_by(diff, |text, entity| {
        let is_known = clues[text].has_values(entity) || runs[text][entity].before == 0;
        in_place(text, entity).filter(|_| is_known)
    });
    pair_by(diff, |text, entity| Some((in_place(text, entity)?, runs[text][entity])));

    separate_redirected(diff, clues, &was_single);
    // Two parents that were single have passed for one.
    for old in clues[OLD].scene.contents.top_down().into_iter().filter(|&old| was_single[old]) {
        let parent_is_a_row = |parent| !clues[OLD].scene.is_part(parent);
        let has_moved = |&new: &usize| {
            !diff.keeps_parent(old, new)
                && clues[OLD].scene.contents.parent(old).is_some_and(parent_is_a_row)
        };
        if let Some(new) = diff.successors[old].filter(has_moved) {
            diff.separate(new);
        }
    }
}

/// Parts the new pairs in which the later entity refers to one that the earlier did not.
fn separate_redirected(diff: &mut Diff<'_>, clues: &[Clues<'_>; 2], was_single: &[bool]) {
    let [before, after] = clues.each_ref().map(|text| text.scene.contents.references());
    let is_redirected = |&(holder, end): &(usize, usize)| {
        let earlier = diff.predecessors[holder].zip(diff.predecessors[end]);
        earlier.is_some_and(|(holder, end)| {
            was_single[holder] && !before.contains(&(Some(holder), end))
        })
    };
    let of_entities = after.into_iter().filter_map(|(holder, end)| Some((holder?, end)));
    let redirected = of_entities.filter(is_redirected).map(|(holder, _)| holder);
    for new in BTreeSet::from_iter(redirected) {
        diff.separate(new);
    }
}

fn pair_rows(diff: &mut Diff<'_>, clues: &[Clues<'_>; 2]) {
    let is_a_nameless_row =
        |text: usize, entity| clues[text].is_nameless(entity) && !clues[text].scene.is_part(entity);
    // An instance that has no id is known by its text, and so lasts through a change to its prefab.
    pair_by(diff, |text, entity| {
        clues[text].scene.identities()[entity].filter(|_| is_a_nameless_row(text, entity))
    });
    let surroundings = |diff: &Diff<'_>| {
        [
            clues[OLD].surroundings(|entity| diff.successors[entity].map(|_| entity)),
            clues[NEW].surroundings(|entity| diff.predecessors[entity]),
        ]
    };
    let around = surroundings(diff);
    let in_place = |text: usize, entity| Some((around[text][entity]?, clues[text].values(entity)));
    pair_by(diff, |text, entity| {
        in_place(text, entity).filter(|_| clues[text].is_nameless(entity))
    });
    pair_renamed(diff, clues, &around);
    pair_by(diff, |text, entity| {
        let is_known = is_a_nameless_row(text, entity) && clues[text].has_values(entity);
        Some(clues[text].values(entity)).filter(|_| is_known)
    });
    // What is left of those is a row that has been edited where it stands.
    let around = surroundings(diff);
    pair_by(diff, |text, entity| {
        let place = around[text][entity].filter(|_| clues[text].is_nameless(entity))?;
        Some((place, clues[text].prefab(entity), clues[text].component_names(entity)))
    });
}

/// Pairs the parts of each instance as the entities of its two prefabs pair.
fn pair_parts(diff: &mut Diff<'_>, [old, new]: [&Resolved; 2], renames: &Renames) {
    let mut by_prefabs = HashMap::new();
    for part in (0..old.contents.len()).filter(|&entity| old.is_part(entity)) {
        let (None, Some(top)) = (diff.successors[part], diff.successors[old.top_of(part)]) else {
            continue;
        };
        let Some(((before, position), (after, _))) = old.base(part).zip(new.base(top)) else {
            continue;
        };
        let successors = by_prefabs
            .entry((&before.file, &after.file))
            .or_insert_with(|| pair(before, after, renames));
        let successor = successors[position].and_then(|position| new.fellow(top, position));
        if let Some(successor) = successor.filter(|&new| diff.predecessors[new].is_none()) {
            diff.pair(part, successor);
        }
    }
}

/// Pairs what has the id that an old part would now have, as one that is written out does.
/// `old_names` has what each old entity is now called within its instance.
fn pair_by_part_id(
    diff: &mut Diff<'_>,
    [old, new]: [&Resolved; 2],
    old_names: &[Option<Arc<str>>],
) {
    let successors = diff.successors.clone();
    let id_of_part = |part: usize| {
        let top = successors[old.top_of(part)].filter(|_| old.is_part(part))?;
        part_id(new.contents.ids[top].as_deref(), old_names[part].as_deref())
    };
    diff.pair_by(id_of_part, |entity| new.contents.ids[entity].clone());
}
