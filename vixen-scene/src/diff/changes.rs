//! What differs between the paired entities of two scenes, found column by column.

use std::collections::BTreeSet;

use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::__dynamic::{Attachment, BatchColumn, ComponentType, Hint, Style};
use vixen_ecs::Reflect;

use super::{Diff, Sameness};
use crate::contents::{Name, Unknown, reflected};

/// A component, one key of an isotope, or an edge, that was added, removed, changed or switched.
pub(crate) struct Change<'a> {
    /// In the new scene.
    pub(crate) entity: usize,
    /// As the new scene has it, unless it was removed.
    pub(crate) attachment: Attachment,
    /// For an edge: it now comes after one that is new, or that it used to come before.
    pub(crate) is_moved: bool,
    pub(crate) old: Option<Cell<'a>>,
    pub(crate) new: Option<Cell<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub(crate) column: &'a BatchColumn,
    pub(crate) row: usize,
}

impl<'a> Cell<'a> {
    pub(crate) fn value(self) -> &'a dyn Reflect {
        reflected(self.column, self.row)
    }

    pub(crate) fn is_disabled(self) -> bool {
        self.column.owners[self.row].is_disabled
    }
}

impl<'a> Diff<'a> {
    /// Kinds are left out, with the transient components that they require.
    pub(crate) fn changes(&self, sameness: Sameness) -> Vec<Change<'a>> {
        let columns =
            [self.old, self.new].into_iter().flat_map(|scene| &scene.contents.batch.columns);
        let has_values = |ty: &&ComponentType| ty.info.is_some() && ty.kind().is_none();
        let types: BTreeSet<_> = columns.map(BatchColumn::ty).filter(has_values).collect();
        let mut changes = Vec::new();
        types.into_iter().for_each(|ty| self.changes_of(ty, sameness, &mut changes));
        changes
    }

    fn changes_of(
        &self,
        ty: &'static ComponentType,
        sameness: Sameness,
        out: &mut Vec<Change<'a>>,
    ) {
        let [old, new] = [self.old, self.new].map(|scene| scene.contents.column(ty));
        let [old_owners, new_owners] =
            [old, new].map(|side| side.map_or(&[][..], |column| &column.owners));
        // The same reference may lead to another entity.
        let size = ty.packed_size.filter(|_| !ty.can_refer_to_entities());
        let [old_bytes, new_bytes] = [old, new].map(|column| size.and(column)?.values.packed());
        let size = size.unwrap_or(0);
        let is_same = |old: Cell<'_>, new: Cell<'_>| {
            let span = |cell: Cell<'_>| cell.row * size..(cell.row + 1) * size;
            let bytes = old_bytes.as_ref().zip(new_bytes.as_ref());
            old.is_disabled() == new.is_disabled()
                && (bytes.is_some_and(|(before, after)| before[span(old)] == after[span(new)])
                    || self.is_same_value(old.value(), new.value(), sameness))
        };
        let cell = |column: Option<&'a BatchColumn>, row| Some(Cell { column: column?, row });
        let mut is_met = vec![false; old_owners.len()];
        let mut likely = 0;
        let mut previous = None;
        for (row, owner) in new_owners.iter().enumerate() {
            let entity = owner.entity as usize;
            let attachment = Attachment { ty, key: owner.key };
            let Some(holder) = self.predecessors[entity] else { continue };
            let found = self.predecessor(attachment).and_then(|was| match old_owners.get(likely) {
                Some(next) if (next.entity as usize, next.key) == (holder, was.key) => Some(likely),
                _ => self.old.row(old?, holder, was.key),
            });
            if let Some(found) = found {
                (is_met[found], likely) = (true, found + 1);
            }
            let place = (entity, found.unwrap_or(usize::MAX));
            let is_moved = previous.replace(place).is_some_and(|earlier| earlier > place)
                && ty.relation().is_some();
            let old = found.and_then(|row| cell(old, row));
            let new = cell(new, row);
            if is_moved || old.zip(new).is_none_or(|(old, new)| !is_same(old, new)) {
                out.push(Change { entity, attachment, is_moved, old, new });
            }
        }
        for (row, owner) in old_owners.iter().enumerate().filter(|&(row, _)| !is_met[row]) {
            let attachment = Attachment { ty, key: owner.key };
            let is_cut =
                matches!(sameness, Sameness::Inherited) && self.successor(attachment).is_none();
            if let Some(entity) = self.successors[owner.entity as usize].filter(|_| !is_cut) {
                let old = cell(old, row);
                out.push(Change { entity, attachment, is_moved: false, old, new: None });
            }
        }
    }

    pub(crate) fn name_of(&self, change: &Change<'_>) -> Name {
        let scene = if change.new.is_some() { self.new } else { self.old };
        scene.name_of(change.attachment)
    }

    pub(crate) fn keeps_kind(&self, old: usize, new: usize) -> bool {
        self.old.kinds[old] == self.new.kinds[new]
    }

    pub(crate) fn keeps_parent(&self, old: usize, new: usize) -> bool {
        self.old.contents.parent(old).map(|parent| self.successors[parent])
            == self.new.contents.parent(new).map(Some)
    }

    pub(crate) fn keeps_flag(&self, old: usize, new: usize) -> bool {
        self.old.contents.batch.entities[old].is_disabled
            == self.new.contents.batch.entities[new].is_disabled
    }

    pub(crate) fn keeps_unknowns(&self, old: usize, new: usize) -> bool {
        let [old, new] = [self.old.contents.unknowns_of(old), self.new.contents.unknowns_of(new)]
            .map(|kept| kept.map_or(&[][..], |kept| kept));
        let is_same = |(old, new): (&Unknown, &Unknown)| {
            (&old.name, old.is_disabled) == (&new.name, new.is_disabled)
                && old.text.lines().eq(new.text.lines())
        };
        old.len() == new.len() && old.iter().zip(new).all(is_same)
    }

    /// For each new entity, whether it is single, has one of `changes`, or differs in another way.
    pub(crate) fn changed_entities(&self, changes: &[Change<'_>]) -> Vec<bool> {
        let mut is_changed = vec![true; self.predecessors.len()];
        for (old, new) in self.pairs() {
            is_changed[new] = !(self.keeps_kind(old, new)
                && self.keeps_parent(old, new)
                && self.keeps_flag(old, new)
                && self.keeps_unknowns(old, new));
        }
        changes.iter().for_each(|change| is_changed[change.entity] = true);
        is_changed
    }

    /// The routes to the smallest pieces of a value that differ. A list, a map, an enum and an `Opt` are
    /// one piece each, and so is a quaternion, whose numbers mean nothing apart, and a vector
    /// that differs in every axis. In an override, so is every vector and colour: its other numbers
    /// would follow the prefab to a value that nobody chose.
    ///
    /// It does not look at or into the routes that are `spoken_for`.
    pub(crate) fn differences(
        &self,
        [old, new]: [&dyn Reflect; 2],
        sameness: Sameness,
        spoken_for: &BTreeSet<Vec<usize>>,
    ) -> Vec<Vec<usize>> {
        let is_override = matches!(sameness, Sameness::Inherited);
        let mut found = Vec::new();
        let mut pending = vec![(Vec::new(), old, new, None)];
        while let Some((route, old, new, hint)) = pending.pop() {
            if spoken_for.contains(&route) || self.is_same_value(old, new, sameness) {
                continue;
            }
            let children = || walk::children(old).zip(walk::children(new));
            let differs = |(old, new)| !self.is_same_value(old, new, sameness);
            let is_shared = spoken_for
                .range(route.clone()..)
                .next()
                .is_some_and(|spoken| spoken.starts_with(&route));
            let is_flat = new.child(0).is_some_and(|first| first.leaf().is_some());
            let is_whole = match Group::of(new) {
                Some(Group::Struct(fields)) if fields.style == Style::Vector && !is_shared => {
                    new.info().is_quaternion()
                        || is_flat && (is_override || children().all(differs))
                }
                Some(_)
                    if is_override
                        && is_flat
                        && !is_shared
                        && matches!(hint, Some(Hint::Colour)) =>
                {
                    true
                }
                group => !group.is_some_and(Group::is_fixed),
            };
            if is_whole {
                found.push(route);
                continue;
            }
            for (index, (before, after)) in
                children().enumerate().filter(|&(_, pair)| differs(pair))
            {
                let inner = [&route[..], &[index]].concat();
                pending.push((inner, before, after, walk::hint(new, index, hint)));
            }
        }
        found.reverse();
        found
    }
}
