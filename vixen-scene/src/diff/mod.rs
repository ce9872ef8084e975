//! Two versions of a scene: which entity has become which, and whether a value is the same.

mod changes;

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use vixen_ecs::__dynamic::{Attachment, walk};
use vixen_ecs::{Entity, Reflect};

use crate::contents::{ByEntity, Contents, id_of_target, reference, target};
pub(crate) use changes::{Cell, Change};

pub(crate) struct Diff<'a> {
    pub(crate) old: &'a ByEntity<'a>,
    pub(crate) new: &'a ByEntity<'a>,
    /// By old entity, and by new entity.
    pub(crate) successors: Vec<Option<usize>>,
    pub(crate) predecessors: Vec<Option<usize>>,
    /// For resources, the scenes that their references lead into, and the successors there.
    targets: Option<([&'a Contents; 2], Vec<Option<usize>>)>,
}

/// What makes two references the same.
#[derive(Clone, Copy)]
pub(crate) enum Sameness {
    /// They lead to one entity, whatever it is now called.
    Target,
    /// As `Target`, and one whose target is gone is the same as one to whatever now has its id.
    /// So a text that has the old one need only follow the renames.
    Written,
    /// As `Target`, and one whose target is gone is the same as `None`, which it will load as.
    /// An edge to such a target is the same as none.
    Inherited,
}

impl<'a> Diff<'a> {
    /// No entities are paired yet.
    pub(crate) fn new(old: &'a ByEntity<'a>, new: &'a ByEntity<'a>) -> Self {
        let [successors, predecessors] = [old, new].map(|scene| vec![None; scene.contents.len()]);
        Self { old, new, successors, predecessors, targets: None }
    }

    /// Of the resources of two `scenes`.
    pub(crate) fn of_resources<'s: 'a>(
        old: &'a ByEntity<'a>,
        new: &'a ByEntity<'a>,
        scenes: &Diff<'s>,
    ) -> Self {
        let targets = Some(([scenes.old.contents, scenes.new.contents], scenes.successors.clone()));
        Self { old, new, successors: vec![Some(0)], predecessors: vec![Some(0)], targets }
    }

    /// Pairs the entities that are still single and have equal keys, in order.
    pub(crate) fn pair_by<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) {
        let mut waiting = HashMap::<_, VecDeque<_>>::new();
        for new in singles(&self.predecessors) {
            if let Some(key) = new_key(new) {
                waiting.entry(key).or_default().push_back(new);
            }
        }
        for old in singles(&self.successors) {
            if let Some(new) = old_key(old).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
                self.pair(old, new);
            }
        }
    }

    pub(crate) fn pair(&mut self, old: usize, new: usize) {
        (self.successors[old], self.predecessors[new]) = (Some(new), Some(old));
    }

    /// Makes the new entity single again, if it is not.
    pub(crate) fn separate(&mut self, new: usize) {
        if let Some(old) = self.predecessors[new].take() {
            self.successors[old] = None;
        }
    }

    /// Each old entity that has a successor, and that, in the order of the new scene.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.predecessors.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)))
    }

    /// As [`pair_by`](Self::pair_by), for keys that no two entities of a scene share.
    pub(crate) fn pair_by_unique<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) {
        // Most are where they were, and so need no hashing.
        for entity in 0..self.successors.len().min(self.predecessors.len()) {
            let is_single = self.successors[entity].or(self.predecessors[entity]).is_none();
            if is_single && old_key(entity).is_some_and(|key| Some(key) == new_key(entity)) {
                self.pair(entity, entity);
            }
        }
        self.pair_by(old_key, new_key);
    }

    pub(crate) fn pair_by_id(&mut self) {
        let Self { old, new, .. } = *self;
        self.pair_by_unique(
            |entity| old.contents.ids[entity].as_deref(),
            |entity| new.contents.ids[entity].as_deref(),
        );
    }

    /// For a scene that does not know where it came from. It pairs entities with equal values.
    /// An old one with no id may also be known by the names of its components, or last by its order.
    pub(crate) fn pair_by_likeness(&mut self) {
        let Self { old, new, .. } = *self;
        let [before, after] = [old.contents, new.contents]
            .map(|scene| scene.fingerprints(|_| true, |target| scene.id_hash(target)));
        self.pair_by(
            |entity| (!old.held(entity).is_empty()).then(|| before[entity]),
            |entity| Some(after[entity]),
        );
        let is_nameless = |entity: usize| old.contents.ids[entity].is_none();
        let names = |scene: &'a ByEntity<'a>, entity| -> Vec<_> {
            scene.held(entity).iter().map(|held| held.name).collect()
        };
        self.pair_by(
            |entity| is_nameless(entity).then(|| names(old, entity)),
            |entity| Some(names(new, entity)),
        );
        let nameless = singles(&self.successors).into_iter().filter(|&entity| is_nameless(entity));
        if nameless.count() == singles(&self.predecessors).len() {
            self.pair_by(|entity| is_nameless(entity).then_some(()), |_| Some(()));
        }
    }

    /// What a value of the old scene is attached as in the new. An edge may have lost its target.
    pub(crate) fn successor(&self, attachment: Attachment) -> Option<Attachment> {
        translated(attachment, &self.successors)
    }

    /// The reverse of [`successor`](Self::successor).
    pub(crate) fn predecessor(&self, attachment: Attachment) -> Option<Attachment> {
        translated(attachment, &self.predecessors)
    }

    pub(crate) fn is_same_reference(&self, old: Entity, new: Entity, sameness: Sameness) -> bool {
        let ([before, after], successors) = match &self.targets {
            Some((scenes, successors)) => (*scenes, successors),
            None => ([self.old.contents, self.new.contents], &self.successors),
        };
        match sameness {
            Sameness::Inherited if !old.is_none() && new.is_none() => {
                successors.get(target(old)).is_none_or(Option::is_none)
            }
            _ if old.is_none() || new.is_none() => old == new,
            Sameness::Written if successors.get(target(old)) == Some(&None) => {
                let id = id_of_target(&before.ids, old);
                id.is_some() && id == id_of_target(&after.ids, new)
            }
            Sameness::Target | Sameness::Written | Sameness::Inherited => {
                successors.get(target(old)) == Some(&Some(target(new)))
            }
        }
    }

    pub(crate) fn is_same_value(
        &self,
        old: &dyn Reflect,
        new: &dyn Reflect,
        sameness: Sameness,
    ) -> bool {
        walk::first_difference(old, new, &|old, new| self.is_same_reference(old, new, sameness))
            .is_none()
    }
}

#[inline]
fn translated(attachment: Attachment, partners: &[Option<usize>]) -> Option<Attachment> {
    let Some(end) = attachment.target() else { return Some(attachment) };
    Some(Attachment::edge(attachment.ty, reference(partners[target(end)]? as u32)))
}

fn singles(partners: &[Option<usize>]) -> Vec<usize> {
    (0..partners.len()).filter(|&entity| partners[entity].is_none()).collect()
}

/// A longest subsequence that rises, last item first. Of things that were reordered, those stay.
pub(crate) fn longest_rising<T: Copy + Ord>(items: &[T]) -> Vec<T> {
    if items.is_sorted() {
        return items.iter().rev().copied().collect();
    }
    // For each length, the item that ends the best run so far; and for each item, the one before.
    let mut tails = Vec::<usize>::new();
    let mut previous = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let length = tails.partition_point(|&tail| items[tail] < *item);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    std::iter::successors(tails.pop(), |&index| previous[index]).map(|index| items[index]).collect()
}
