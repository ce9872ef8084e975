//! The components, flags and resources that a merge leaves.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use vixen_ecs::__dynamic::{Attachment, BatchColumn, ComponentType, Owner, path, walk};

use super::overrides::{Overrides, overlap};
use super::sides::{Side, Sides};
use super::{Choice, Conflict, Referee};
use crate::contents::{ByEntity, Contents, Unknown, file_name, target_of};
use crate::diff::{Cell, Change, Diff, Sameness};

/// A value of an entity, by its type, its entity and its key.
type Slot = (&'static ComponentType, usize, u64);

/// Either the entities of the three texts, or their resources.
struct Table<'s, 'a> {
    sides: &'s Sides<'a>,
    is_of_resources: bool,
    /// Of mine and of theirs.
    diffs: [&'s Diff<'a>; 2],
    changes: BTreeMap<Slot, [Option<&'s Change<'a>>; 2]>,
}

/// It has no ids and no parents yet.
pub(super) fn merge(sides: &Sides<'_>, is_alive: &[bool], referee: &mut Referee<'_>) -> Contents {
    let Sides { mine, theirs, .. } = sides;
    let entities =
        Table::new(sides, false, [&mine.diff, &theirs.diff], [&mine.changes, &theirs.changes]);
    let mut contents = entities.merged(is_alive, is_alive, referee);
    let diffs = [&mine.resource_diff, &theirs.resource_diff];
    let resources =
        Table::new(sides, true, diffs, [&mine.resource_changes, &theirs.resource_changes]);
    contents.set_resources(resources.merged(&[true], is_alive, referee));
    contents.order = theirs.side.contents().order.clone();
    contents
}

fn column_of(cell: Cell<'_>) -> BatchColumn {
    cell.column.select([cell.row])
}

impl<'s, 'a> Table<'s, 'a> {
    fn new(
        sides: &'s Sides<'a>,
        is_of_resources: bool,
        diffs: [&'s Diff<'a>; 2],
        of_each: [&'s Vec<Change<'a>>; 2],
    ) -> Self {
        let mut changes = BTreeMap::<_, [_; 2]>::new();
        for (side, own) in of_each.into_iter().enumerate() {
            for change in own {
                let Attachment { ty, key } = change.attachment;
                changes.entry((ty, change.entity, key)).or_default()[side] = Some(change);
            }
        }
        Self { sides, is_of_resources, diffs, changes }
    }

    fn of(&self, side: &'a Side<'a>) -> &'a ByEntity<'a> {
        if self.is_of_resources { &side.resources } else { &side.entities }
    }

    fn home(&self, entity: usize) -> &'a ByEntity<'a> {
        self.of(if self.is_of_resources { self.sides.base } else { self.sides.home(entity) })
    }

    fn conflict(&self, entity: usize, path: String, texts: [String; 2]) -> Conflict {
        let [mine, theirs] = texts;
        if self.is_of_resources {
            return Conflict { entity: "resources".to_owned(), path, mine, theirs, number: 0 };
        }
        self.sides.conflict(entity, path, [mine, theirs])
    }

    fn merged(&self, holders: &[bool], targets: &[bool], referee: &mut Referee<'_>) -> Contents {
        let all = [self.sides.base, self.sides.theirs.side, self.sides.mine.side]
            .map(|side| self.of(side));
        let mut contents = Contents { ids: vec![None; holders.len()], ..Contents::default() };
        contents.batch.entities.resize(holders.len(), Default::default());
        for entity in (0..holders.len()).filter(|&entity| holders[entity]) {
            let has_switched = self
                .diffs
                .iter()
                .any(|diff| diff.successors[entity].is_some() && !diff.keeps_flag(entity, entity));
            let was_disabled = self.home(entity).contents.batch.entities[entity].is_disabled;
            contents.batch.entities[entity].is_disabled = was_disabled != has_switched;
            contents
                .unknowns
                .extend(self.unknowns(entity, referee).map(|kept| (entity as u32, kept)));
        }

        let mut columns = BTreeMap::new();
        for side in all {
            for column in &side.contents.batch.columns {
                let ty = column.ty();
                let merged = columns.entry(ty).or_insert_with(|| BatchColumn::new(ty));
                for (row, &owner) in column.owners.iter().enumerate() {
                    let entity = owner.entity as usize;
                    let is_untouched = !self.changes.contains_key(&(ty, entity, owner.key));
                    if holders[entity] && std::ptr::eq(self.home(entity), side) && is_untouched {
                        merged.values.push_clone(column.values.get(row));
                        merged.owners.push(owner);
                    }
                }
            }
        }
        for (&(ty, entity, _), &changes) in self.changes.iter().filter(|(slot, _)| holders[slot.1])
        {
            if let Some(one) = self.value(entity, changes, referee) {
                let merged = columns.entry(ty).or_insert_with(|| BatchColumn::new(ty));
                merged.values.push_clone(one.values.get(0));
                merged.owners.push(one.owners[0]);
            }
        }
        for column in columns.values_mut().filter(|column| column.ty().relation().is_some()) {
            column.retain(|edge| targets[target_of(edge.key)]);
            self.settle_edges(column, referee);
        }
        contents.batch.columns = columns.into_values().collect();
        contents.settle()
    }

    fn unknowns(&self, entity: usize, referee: &mut Referee<'_>) -> Option<Arc<[Unknown]>> {
        let [mine, theirs] = self.diffs.map(|diff| {
            let is_changed =
                diff.successors[entity].is_some() && !diff.keeps_unknowns(entity, entity);
            Some(diff.new.contents.unknowns_of(entity)).filter(|_| is_changed)
        });
        let spell = |kept: Option<&Arc<[Unknown]>>| {
            let entry = |unknown: &Unknown| format!("{}: {}", unknown.name, unknown.text);
            Vec::from_iter(kept.into_iter().flat_map(|kept| kept.iter()).map(entry)).join(", ")
        };
        let chosen = match (mine, theirs) {
            (None, None) => self.home(entity).contents.unknowns_of(entity),
            (Some(mine), Some(theirs)) if spell(mine) != spell(theirs) => {
                let path = "unknown components".to_owned();
                let conflict = self.conflict(entity, path, [mine, theirs].map(spell));
                if referee.ask(conflict) == Choice::Mine { mine } else { theirs }
            }
            (_, Some(only)) | (Some(only), None) => only,
        };
        chosen.cloned()
    }

    /// The routes to what a side has changed of a value that it still has.
    fn routes(diff: &Diff<'_>, change: &Change<'_>) -> Vec<Vec<usize>> {
        match change.old.zip(change.new) {
            Some((old, new)) => {
                diff.differences([old.value(), new.value()], Sameness::Inherited, &BTreeSet::new())
            }
            None => vec![Vec::new()],
        }
    }

    /// Tells of a route into a value whether what theirs has there has come from a prefab alone.
    fn inheritance(&self, entity: usize, attachment: Attachment) -> impl Fn(&[usize]) -> bool {
        let both = [self.sides.base, self.sides.theirs.side];
        let is_inherited =
            !self.is_of_resources && both.iter().all(|side| side.follows_a_prefab(entity));
        let written = is_inherited.then(|| both.map(|side| Overrides::of(side, entity)));
        move |route| {
            written
                .as_ref()
                .is_some_and(|both| !both.iter().any(|own| own.touch(attachment, route)))
        }
    }

    /// A column of the one value that is left, if one is.
    fn value(
        &self,
        entity: usize,
        changes: [Option<&Change<'a>>; 2],
        referee: &mut Referee<'_>,
    ) -> Option<BatchColumn> {
        let (mine, theirs) = match changes {
            [Some(mine), Some(theirs)] => (mine, theirs),
            [None, Some(theirs)] => {
                return Some(self.with_my_pins(entity, theirs, column_of(theirs.new?)));
            }
            [mine, None] => return Some(column_of(mine?.new?)),
        };
        let is_inherited = self.inheritance(entity, mine.attachment);
        let name = self.sides.name_of(mine.attachment);
        let [my_side, their_side] = [self.sides.mine.side, self.sides.theirs.side];
        let their_routes = Self::routes(self.diffs[1], theirs);
        let Some((my_cell, their_cell)) = mine.new.zip(theirs.new) else {
            let cell = mine.new.or(theirs.new)?;
            let is_switched = theirs.old.is_some_and(|old| old.is_disabled() != cell.is_disabled())
                && !self.sides.is_only_inherited(their_side, entity);
            if mine.new.is_none()
                && !is_switched
                && their_routes.iter().all(|route| is_inherited(route))
            {
                return None;
            }
            let spell = |side: &Side<'_>, cell: Option<Cell<'_>>| {
                cell.map_or("removed".to_owned(), |cell| side.spell(cell.value()))
            };
            let texts = [spell(my_side, mine.new), spell(their_side, theirs.new)];
            let is_mine = referee.ask(self.conflict(entity, name, texts)) == Choice::Mine;
            return if is_mine == mine.new.is_some() { Some(column_of(cell)) } else { None };
        };

        let mut merged = self.with_my_pins(entity, theirs, column_of(their_cell));
        // What is added is on, unless it is switched off.
        let was_disabled = mine.old.is_some_and(|old| old.is_disabled());
        if was_disabled != my_cell.is_disabled() || mine.old.is_none() && is_inherited(&[]) {
            merged.owners[0].is_disabled = my_cell.is_disabled();
        }
        for route in Self::routes(self.diffs[0], mine) {
            let [my_piece, their_piece] = [my_cell, their_cell].map(|cell| {
                path::follow(cell.value(), &route).expect("every value has that route")
            });
            let is_contested = !is_inherited(&route)
                && their_routes.iter().any(|other| overlap(other, &route))
                && walk::first_difference(my_piece, their_piece, &|a, b| a == b).is_some();
            let conflict = || {
                let path = format!("{name}{}", path::spell(my_cell.value(), &route));
                self.conflict(
                    entity,
                    path,
                    [my_side.spell(my_piece), their_side.spell(their_piece)],
                )
            };
            if !is_contested || referee.ask(conflict()) == Choice::Mine {
                copy_piece(my_cell, &route, &mut merged);
            }
        }
        Some(merged)
    }

    /// An override that mine has gained keeps its value through a change to the prefab, also if
    /// that was the prefab's own.
    fn with_my_pins(
        &self,
        entity: usize,
        theirs: &Change<'a>,
        mut merged: BatchColumn,
    ) -> BatchColumn {
        let Sides { base, mine, .. } = self.sides;
        let unedited = theirs.old.filter(|_| !self.is_of_resources);
        let Some(old) = unedited.filter(|_| mine.side.row(entity) != base.row(entity)) else {
            return merged;
        };
        let is_inherited = self.inheritance(entity, theirs.attachment);
        for route in Overrides::of(mine.side, entity).routes(theirs.attachment) {
            if is_inherited(route) {
                copy_piece(old, route, &mut merged);
            }
        }
        merged
    }

    /// Puts the edges of one relation in their order, and leaves one for each source if that is its rule.
    fn settle_edges(&self, column: &mut BatchColumn, referee: &mut Referee<'_>) {
        let ty = column.ty();
        let mut leaders = HashMap::new();
        let of_this_type = self.changes.range((ty, 0, 0)..=(ty, usize::MAX, u64::MAX));
        for (&(_, source, _), [mine, theirs]) in of_this_type {
            let (is_reordered, is_theirs) = leaders.entry(source).or_insert((false, false));
            *is_reordered |= mine.is_some_and(|change| change.is_moved);
            *is_theirs |= theirs.is_some();
        }
        let row_in = |side: &ByEntity<'_>, edge: &Owner| {
            side.row(side.contents.column(ty)?, edge.entity as usize, edge.key)
        };
        let rank = |edge: &Owner| {
            let &(is_reordered, is_theirs) = leaders.get(&(edge.entity as usize))?;
            let [mine, theirs] =
                self.diffs.map(|diff| row_in(diff.new, edge).unwrap_or(usize::MAX));
            Some(if is_theirs && !is_reordered { (theirs, mine) } else { (mine, theirs) })
        };
        let mut rows = Vec::from_iter(0..column.owners.len());
        rows.sort_by_cached_key(|&row| (column.owners[row].entity, rank(&column.owners[row])));
        *column = column.select(rows);

        if ty.relation().is_some_and(|rules| rules.is_exclusive) {
            let mut losers = BTreeSet::new();
            for rivals in
                column.owners.chunk_by(|a, b| a.entity == b.entity).filter(|all| all.len() > 1)
            {
                let of_side =
                    |diff: &Diff<'_>| rivals.iter().find(|edge| row_in(diff.new, edge).is_some());
                let [mine, theirs] = self.diffs.map(|diff| of_side(diff).unwrap_or(&rivals[0]));
                let texts = [mine, theirs].map(|edge| self.sides.label(target_of(edge.key)));
                let name = file_name(ty).unwrap_or_default().to_owned();
                let source = mine.entity as usize;
                let is_inherited = self.inheritance(source, Attachment { ty, key: theirs.key });
                let is_mine = is_inherited(&[])
                    || referee.ask(self.conflict(source, name, texts)) == Choice::Mine;
                let winner = if is_mine { mine } else { theirs };
                let others = rivals.iter().filter(|edge| edge.key != winner.key);
                losers.extend(others.map(|edge| (edge.entity, edge.key)));
            }
            column.retain(|edge| !losers.contains(&(edge.entity, edge.key)));
        }
    }
}

fn copy_piece(from: Cell<'_>, route: &[usize], to: &mut BatchColumn) {
    let place = to.values.get_mut(0).reflect_mut().and_then(|value| path::follow_mut(value, route));
    if let Some((piece, place)) = path::follow(from.value(), route).zip(place) {
        walk::copy(piece, place);
    }
}
