//! Two versions of a scene: which entity has become which, and what has changed in it.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use vixen_ecs::__private::walk;
use vixen_ecs::{Entity, Reflect};

use super::{ByEntity, Held, HeldValue, id_of_target, target};

pub(crate) struct Diff<'a> {
    pub(crate) old: &'a ByEntity<'a>,
    pub(crate) new: &'a ByEntity<'a>,
    /// By old entity, and by new entity.
    pub(crate) successors: Vec<Option<usize>>,
    pub(crate) predecessors: Vec<Option<usize>>,
}

/// What makes two references the same.
#[derive(Clone, Copy)]
pub(crate) enum Sameness {
    /// They are written alike.
    Id,
    /// They lead to one entity, whatever it is now called.
    Target,
}

impl<'a> Diff<'a> {
    /// No entities are paired yet.
    pub(crate) fn new(old: &'a ByEntity<'a>, new: &'a ByEntity<'a>) -> Self {
        let [successors, predecessors] = [old, new].map(|it| vec![None; it.contents.len()]);
        Self { old, new, successors, predecessors }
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
                (self.successors[old], self.predecessors[new]) = (Some(new), Some(old));
            }
        }
    }

    fn pair_alike<K: Hash + Eq>(&mut self, key: impl Fn(&'a ByEntity<'a>, usize) -> Option<K>) {
        let Self { old, new, .. } = *self;
        self.pair_by(|entity| key(old, entity), |entity| key(new, entity));
    }

    pub(crate) fn pair_by_id(&mut self) {
        self.pair_alike(|scene, entity| scene.contents.ids[entity].as_deref());
    }

    /// For a scene that does not know where it came from. It pairs entities with equal values.
    /// An old one with no id may also be known by the names of its components, or last by its order.
    pub(crate) fn pair_by_likeness(&mut self) {
        self.pair_alike(|scene, entity| {
            (!scene.held(entity).is_empty()).then(|| scene.fingerprint(entity))
        });
        let Self { old, new, .. } = *self;
        let is_nameless = |entity: usize| old.contents.ids[entity].is_none();
        let names = |scene: &'a ByEntity<'a>, entity| -> Vec<_> {
            scene.held(entity).iter().map(|held| held.name).collect()
        };
        self.pair_by(|it| is_nameless(it).then(|| names(old, it)), |it| Some(names(new, it)));
        let nameless = singles(&self.successors).into_iter().filter(|&it| is_nameless(it));
        if nameless.count() == singles(&self.predecessors).len() {
            self.pair_by(|entity| is_nameless(entity).then_some(()), |_| Some(()));
        }
    }

    fn is_same_reference(&self, old: Entity, new: Entity, sameness: Sameness) -> bool {
        match sameness {
            _ if old.is_none() || new.is_none() => old == new,
            Sameness::Id => {
                id_of_target(&self.old.contents.ids, old)
                    == id_of_target(&self.new.contents.ids, new)
            }
            Sameness::Target => self.successors.get(target(old)) == Some(&Some(target(new))),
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

    fn is_same_component(&self, old: &Held<'_>, new: &Held<'_>) -> bool {
        match (&old.value, &new.value) {
            (HeldValue::Unknown(old), HeldValue::Unknown(new)) => old.lines().eq(new.lines()),
            (HeldValue::Rows(_, old_rows), HeldValue::Rows(_, new_rows)) => {
                old_rows.len() == new_rows.len()
                    && old.values().zip(new.values()).all(|((old_key, old), (new_key, new))| {
                        old_key == new_key && self.is_same_value(old, new, Sameness::Id)
                    })
            }
            (HeldValue::Unknown(_) | HeldValue::Rows(..), _) => false,
        }
    }

    /// Whether the component of this name is written the same in two entities, or is in neither.
    pub(crate) fn keeps(&self, old: usize, new: usize, name: &str) -> bool {
        match (self.old.find(old, name), self.new.find(new, name)) {
            (Some(old), Some(new)) => self.is_same_component(old, new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }

    /// Whether two entities are written the same.
    pub(crate) fn is_unchanged(&self, old: usize, new: usize) -> bool {
        let (before, after) = (self.old.held(old), self.new.held(new));
        self.old.keys(old) == self.new.keys(new)
            && before.len() == after.len()
            && before
                .iter()
                .zip(after)
                .all(|(old, new)| old.name == new.name && self.is_same_component(old, new))
    }
}

fn singles(partners: &[Option<usize>]) -> Vec<usize> {
    (0..partners.len()).filter(|&entity| partners[entity].is_none()).collect()
}
