//! The trees that one side has deleted, and that the other has worked on.

use std::collections::{BTreeMap, HashSet};

use vixen_ecs::__dynamic::walk;

use super::overrides::Overrides;
use super::sides::{Branch, Side, Sides};
use super::{Choice, Referee};
use crate::contents::{target, visit_references};
use crate::diff::{Cell, Change, Sameness};

/// The entities that are kept after all, each with the side that has it. `by_handle` has, by entity
/// of the base, the one of mine that has its handle.
pub(super) fn contested(
    sides: &Sides<'_>,
    by_handle: &[Option<usize>],
    referee: &mut Referee<'_>,
) -> Vec<(Choice, usize)> {
    let mut kept = Vec::new();
    for (keeper, deleter) in [(Choice::Mine, Choice::Theirs), (Choice::Theirs, Choice::Mine)] {
        let mut tops = deleted_tops(sides, sides.branch(deleter));
        if tops.iter().all(Option::is_none) {
            continue;
        }
        let branch = sides.branch(keeper);
        // A part that its prefab has only now gained goes with the rest of its instance.
        for entity in branch.side.contents().top_down() {
            if branch.side.has(entity) && !sides.base.has(entity) && branch.side.is_part(entity) {
                tops[entity] = branch.side.parent(entity).and_then(|parent| tops[parent]);
            }
        }
        let is_replaced = |entity: usize| {
            let id = sides.base.contents().ids[entity].as_deref();
            let namesake = id.and_then(|id| sides.branch(deleter).side.entities.entity_with(id));
            namesake.is_some()
                || deleter == Choice::Mine && matches!(by_handle.get(entity), Some(Some(_)))
        };
        let mut claims = Claims {
            sides,
            branch,
            deleter: sides.branch(deleter).side,
            is_replaced: &is_replaced,
            tops: &tops,
            by_top: BTreeMap::new(),
        };
        claims.of_changes();
        claims.of_instances();
        claims.of_new_entities();
        claims.of_orders();

        let mut kept_tops = HashSet::new();
        for (top, claim) in claims.by_top {
            let gone = if is_replaced(top) { "replaced by another" } else { "deleted" }.to_owned();
            let texts = if keeper == Choice::Mine { [claim, gone] } else { [gone, claim] };
            if referee.ask(sides.conflict(top, "", texts)) == keeper {
                kept_tops.insert(top);
            }
        }
        let is_kept = |&entity: &usize| {
            sides.base.has(entity) && tops[entity].is_some_and(|top| kept_tops.contains(&top))
        };
        kept.extend(
            branch.side.order.iter().copied().filter(is_kept).map(|entity| (keeper, entity)),
        );
    }
    kept
}

/// For each entity that a side has deleted, the highest of the base that went with it.
fn deleted_tops(sides: &Sides<'_>, deleter: &Branch<'_>) -> Vec<Option<usize>> {
    let mut tops = vec![None; sides.len()];
    for entity in sides.base.contents().top_down() {
        if sides.base.has(entity) && !deleter.side.has(entity) {
            let above = sides.base.parent(entity).and_then(|parent| tops[parent]);
            tops[entity] = above.or(Some(entity));
        }
    }
    tops
}

/// The first reason that one side has to keep each tree which the other has deleted.
struct Claims<'s, 'a> {
    sides: &'s Sides<'a>,
    branch: &'s Branch<'a>,
    deleter: &'s Side<'a>,
    /// Whether that side has another entity in the place of one that it has deleted.
    is_replaced: &'s dyn Fn(usize) -> bool,
    tops: &'s [Option<usize>],
    by_top: BTreeMap<usize, String>,
}

fn targets_of(cell: Cell<'_>) -> HashSet<usize> {
    let mut targets = HashSet::new();
    walk::references(cell.value(), |reference, _| _ = targets.insert(target(reference)));
    targets
}

/// By entity, its index among the siblings that count, and the next of those.
fn places(side: &Side<'_>, counts: impl Fn(usize) -> bool) -> Vec<(usize, Option<usize>)> {
    let counted = Vec::from_iter(side.order.iter().copied().filter(|&entity| counts(entity)));
    let mut places = vec![(0, None); side.contents().len()];
    for family in side.contents().families(&counted) {
        for (index, &child) in family.iter().enumerate() {
            places[child] = (index, family.get(index + 1).copied());
        }
    }
    places
}

impl Claims<'_, '_> {
    fn claim(&mut self, entity: usize, why: impl FnOnce() -> String) {
        if let Some(top) = self.tops[entity] {
            self.by_top.entry(top).or_insert_with(why);
        }
    }

    fn claim_new_targets(&mut self, change: &Change<'_>, holder: impl Fn() -> String) {
        let diff = &self.branch.diff;
        let Some(new) = change.new else {
            // The edge may live on, with the entity that has replaced its target.
            let end = change.attachment.target().map(target);
            if let Some(end) = end.filter(|&end| (self.is_replaced)(end)) {
                self.claim(end, || format!("{} has lost its edge to it", holder()));
            }
            return;
        };
        let old = change.old.map(targets_of).unwrap_or_default();
        // An edge goes with its target, and so would a change to its value.
        let is_changed = change
            .old
            .is_none_or(|old| !diff.is_same_value(old.value(), new.value(), Sameness::Inherited));
        let of_the_edge = change.attachment.target().map(target).filter(|_| is_changed);
        for end in (&targets_of(new) - &old).into_iter().chain(of_the_edge) {
            self.claim(end, || format!("{} refers to it", holder()));
        }
    }

    fn of_changes(&mut self) {
        let Self { sides, branch, .. } = *self;
        let is_explicit = |entity| !sides.is_only_inherited(branch.side, entity);
        for change in branch.changes.iter().filter(|change| is_explicit(change.entity)) {
            let label = || sides.label(change.entity);
            self.claim(change.entity, || {
                format!("{} of {} is changed", sides.name_of(change.attachment), label())
            });
            self.claim_new_targets(change, label);
        }
        for change in &branch.resource_changes {
            self.claim_new_targets(change, || sides.name_of(change.attachment));
        }
        let diff = &branch.diff;
        for (entity, _) in diff.pairs() {
            let is_moved = !diff.keeps_parent(entity, entity);
            // What a prefab has moved there would otherwise be left with no place in it.
            if is_moved && (is_explicit(entity) || self.deleter.has(entity)) {
                self.claim_parent(entity);
            }
            if !is_explicit(entity) {
                continue;
            }
            let is_renamed = !branch.side.is_part(entity)
                && diff.old.contents.ids[entity] != diff.new.contents.ids[entity];
            let is_changed = !diff.keeps_flag(entity, entity)
                || !diff.keeps_unknowns(entity, entity)
                || branch.side.prefab(entity) != sides.base.prefab(entity);
            for (is_so, what) in
                [(is_renamed, "renamed"), (is_moved, "moved"), (is_changed, "changed")]
            {
                if is_so {
                    self.claim(entity, || format!("{} is {what}", sides.label(entity)));
                }
            }
        }
    }

    /// For what no value of a living entity shows: an override that equals the prefab's value, and
    /// a part that is removed or brought back.
    fn of_instances(&mut self) {
        let Self { sides, branch, tops, .. } = *self;
        let both = [sides.base, branch.side];
        let [removed_before, removed_now] = both.map(Side::removed_parts);
        for (entity, _) in branch.diff.pairs().filter(|&(entity, _)| tops[entity].is_some()) {
            let has_other_overrides = || {
                let [before, now] = both.map(|side| Overrides::of(side, entity));
                !before.are_like(&now, |end| both.iter().all(|side| side.has(end)))
            };
            if removed_before.get(&entity) != removed_now.get(&entity)
                || !sides.is_only_inherited(branch.side, entity) && has_other_overrides()
            {
                self.claim(entity, || format!("{} is changed", sides.label(entity)));
            }
        }
        let scene = &branch.side.text.scene;
        for (own, &entity) in branch.side.order.iter().enumerate() {
            let removed = removed_before.get(&branch.side.order[scene.top_of(own)]);
            let name = scene.name_in_instance(own).filter(|_| !sides.base.has(entity));
            if removed.zip(name).is_some_and(|(removed, name)| removed.contains(&**name)) {
                self.claim(entity, || format!("{} is brought back", sides.label(entity)));
            }
        }
    }

    /// What has replaced an entity takes neither its new place, nor the new order of its children.
    fn of_orders(&mut self) {
        let Self { sides, branch, tops, .. } = *self;
        let stays = |entity: usize| {
            branch.diff.successors[entity].is_some()
                && !sides.is_carried(entity)
                && branch.diff.keeps_parent(entity, entity)
                && (tops[entity].is_none() || (self.is_replaced)(entity))
        };
        let [before, now] = [sides.base, branch.side].map(|side| places(side, stays));
        for &entity in sides.base.order {
            if before[entity] != now[entity] && !branch.side.is_part(entity) {
                let why = || format!("{} has another place", sides.label(entity));
                self.claim(entity, why);
                if let Some(parent) =
                    sides.base.parent(entity).filter(|&parent| (self.is_replaced)(parent))
                {
                    self.claim(parent, why);
                }
            }
        }
    }

    fn claim_parent(&mut self, child: usize) {
        let sides = self.sides;
        if let Some(parent) = self.branch.side.parent(child) {
            self.claim(parent, || format!("{} is put under it", sides.label(child)));
        }
    }

    fn of_new_entities(&mut self) {
        let Self { sides, branch, .. } = *self;
        let is_new = |entity| !sides.base.has(entity) && branch.side.row(entity).is_some();
        for &entity in branch.side.order.iter().filter(|&&entity| is_new(entity)) {
            self.claim_parent(entity);
        }
        for column in &branch.side.contents().batch.columns {
            visit_references(column, |holder, end| {
                if is_new(holder) {
                    self.claim(end, || format!("{} refers to it", sides.label(holder)));
                }
            });
        }
    }
}
