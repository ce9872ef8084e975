//! Which entities a merge leaves, under which parents and in which order.

use std::collections::{HashMap, HashSet};

use super::order::Orders;
use super::sides::{Side, Sides};
use super::{Choice, Conflict, Referee};
use crate::diagnostic::shortened;
use crate::diff::longest_rising;

pub(super) struct Places {
    pub(super) is_alive: Vec<bool>,
    pub(super) parents: Vec<Option<usize>>,
    /// The living, with siblings in their order.
    pub(super) order: Vec<usize>,
}

/// The tree of one side.
struct Tree<'s, 'a> {
    side: &'s Side<'a>,
    /// The children of each entity, and last those at the top.
    families: Vec<Vec<usize>>,
    /// By entity, whether it has another parent or another place than in the base.
    is_moved: Vec<bool>,
}

impl<'s, 'a> Tree<'s, 'a> {
    fn of(side: &'s Side<'a>, base: &Side<'_>) -> Self {
        let families = side.contents().families(side.order);
        let mut is_moved = vec![true; side.contents().len()];
        let keeps_parent =
            |&child: &usize| base.has(child) && base.parent(child) == side.parent(child);
        // The numbers of the base's entities rise with its order.
        for family in &families {
            let staying = Vec::from_iter(family.iter().copied().filter(keeps_parent));
            // A part has no other place, so what has passed one is what has moved.
            let part = staying.iter().position(|&child| side.is_part(child));
            let keeps_its_side = |&(place, child): &(usize, usize)| {
                part.is_none_or(|part| (place < part) == (child < staying[part]))
            };
            let candidates = staying.iter().copied().enumerate().filter(keeps_its_side);
            for child in longest_rising(&Vec::from_iter(candidates.map(|(_, child)| child))) {
                is_moved[child] = false;
            }
        }
        Self { side, families, is_moved }
    }

    fn describe_parent(&self, entity: usize, sides: &Sides<'_>) -> String {
        let under = |parent| format!("under {}", sides.label(parent));
        self.side.parent(entity).map_or("at the top".to_owned(), under)
    }
}

struct Arranging<'s, 'a> {
    sides: &'s Sides<'a>,
    mine: Tree<'s, 'a>,
    theirs: Tree<'s, 'a>,
    is_alive: Vec<bool>,
    /// By entity, the side whose place it takes. With none, it goes last at the top.
    placers: Vec<Option<Choice>>,
}

pub(super) fn merge(sides: &Sides<'_>, referee: &mut Referee<'_>) -> Places {
    let mut arranging = Arranging {
        sides,
        mine: Tree::of(sides.mine.side, sides.base),
        theirs: Tree::of(sides.theirs.side, sides.base),
        is_alive: living(sides),
        placers: vec![None; sides.len()],
    };
    arranging.choose_placers(referee);
    arranging.break_cycles(referee);
    arranging.settle_orders(referee);
    Places { parents: arranging.parents(), order: arranging.order(), is_alive: arranging.is_alive }
}

/// What is new dies with its parent, whose deletion somebody has chosen by now.
fn living(sides: &Sides<'_>) -> Vec<bool> {
    let [mine, theirs] = [sides.mine.side, sides.theirs.side];
    let mut is_alive =
        Vec::from_iter((0..sides.len()).map(|entity| mine.has(entity) && theirs.has(entity)));
    for side in [theirs, mine] {
        for entity in side.contents().top_down() {
            if side.has(entity) && !sides.base.has(entity) {
                is_alive[entity] = side.parent(entity).is_none_or(|parent| is_alive[parent]);
            }
        }
    }
    is_alive
}

impl Arranging<'_, '_> {
    fn can_place(&self, choice: Choice, entity: usize) -> bool {
        let side = self.sides.branch(choice).side;
        side.has(entity) && side.parent(entity).is_none_or(|parent| self.is_alive[parent])
    }

    fn parents(&self) -> Vec<Option<usize>> {
        let parent = |entity: usize| self.sides.branch(self.placers[entity]?).side.parent(entity);
        (0..self.placers.len()).map(parent).collect()
    }

    fn choose_placers(&mut self, referee: &mut Referee<'_>) {
        for entity in (0..self.placers.len()).filter(|&entity| self.is_alive[entity]) {
            let possible = [Choice::Mine, Choice::Theirs].map(|side| self.can_place(side, entity));
            self.placers[entity] = match possible {
                [false, false] => None,
                [true, false] => Some(Choice::Mine),
                [true, true] if self.mine.is_moved[entity] && self.sides.base.has(entity) => {
                    Some(self.placer_of_moved(entity, referee))
                }
                _ => Some(Choice::Theirs),
            };
        }
    }

    fn placer_of_moved(&self, entity: usize, referee: &mut Referee<'_>) -> Choice {
        let Self { sides, mine, theirs, .. } = self;
        let has_one_parent = mine.side.parent(entity) == theirs.side.parent(entity);
        // Among its siblings, a part has only the place that its prefab gives it.
        if has_one_parent && theirs.side.is_part(entity) {
            return Choice::Theirs;
        }
        if !theirs.is_moved[entity] {
            return Choice::Mine;
        }
        if has_one_parent {
            return Choice::Theirs;
        }
        let texts = [mine, theirs].map(|tree| tree.describe_parent(entity, sides));
        referee.ask(sides.conflict(entity, "parent", texts))
    }

    /// Leaves the children of each parent with the changes of both sides, or in the order of one.
    fn settle_orders(&mut self, referee: &mut Referee<'_>) {
        let base = self.sides.base;
        for (parent, family) in base.contents().families(base.order).iter().enumerate() {
            let Some(orders) = self.changed_orders(parent, family) else { continue };
            let mut merged =
                self.family(&self.mine.families[parent], &self.theirs.families[parent]);
            merged.retain(|&child| self.stays(child));
            if orders.are_joined_in(&merged) {
                continue;
            }
            let choice = self.leader(parent, &orders, referee);
            for child in orders.base {
                let is_moved = self.mine.is_moved[child] || self.theirs.is_moved[child];
                if is_moved && !self.theirs.side.is_part(child) {
                    self.placers[child] = Some(choice);
                }
            }
        }
    }

    /// Whether it keeps the parent that all three give it.
    fn stays(&self, entity: usize) -> bool {
        let base = self.sides.base;
        let keeps_parent = |tree: &Tree<'_, '_>| tree.side.parent(entity) == base.parent(entity);
        self.placers[entity].is_some()
            && base.has(entity)
            && !self.sides.is_carried(entity)
            && keeps_parent(&self.mine)
            && keeps_parent(&self.theirs)
    }

    /// `None` unless a side has reordered the children that stay. `family` is that of the base.
    fn changed_orders(&self, parent: usize, family: &[usize]) -> Option<Orders> {
        let staying = |family: &[usize]| {
            Vec::from_iter(family.iter().copied().filter(|&child| self.stays(child)))
        };
        let base = staying(family);
        let [mine, theirs] = [&self.mine, &self.theirs].map(|tree| staying(&tree.families[parent]));
        (mine != base || theirs != base).then_some(Orders { base, mine, theirs })
    }

    /// The side whose order the children of `parent` are to have.
    fn leader(&self, parent: usize, orders: &Orders, referee: &mut Referee<'_>) -> Choice {
        if orders.are_joined_in(&orders.theirs) {
            return Choice::Theirs;
        }
        if orders.are_joined_in(&orders.mine) {
            return Choice::Mine;
        }
        let texts = orders.differing().map(|siblings| {
            let labels = Vec::from_iter(siblings.iter().map(|&child| self.sides.label(child)));
            shortened(&labels.join(", ")).into_owned()
        });
        let is_the_top = parent == self.sides.len();
        let entity = if is_the_top { "the level".to_owned() } else { self.sides.label(parent) };
        let [mine, theirs] = texts;
        referee.ask(Conflict { entity, path: "order".to_owned(), mine, theirs, number: parent })
    }

    /// Each side may have put one entity under the other.
    fn break_cycles(&mut self, referee: &mut Referee<'_>) {
        let mut decided = HashSet::new();
        while let Some(cycle) = cycle_in(&self.parents()) {
            let is_disputed = |&&entity: &&usize| {
                self.sides.base.has(entity)
                    && !self.sides.is_carried(entity)
                    && self.mine.side.parent(entity) != self.theirs.side.parent(entity)
            };
            let subject = *cycle.iter().filter(is_disputed).min().unwrap_or(&cycle[0]);
            // Decisions that are each sound may close a cycle together.
            if !decided.insert(subject) {
                self.placers[subject] = None;
                continue;
            }
            let texts =
                [&self.mine, &self.theirs].map(|tree| tree.describe_parent(subject, self.sides));
            let choice = referee.ask(self.sides.conflict(subject, "parent", texts));
            for member in cycle {
                if self.can_place(choice, member) && !self.sides.is_carried(member) {
                    self.placers[member] = Some(choice);
                }
            }
        }
    }

    fn order(&self) -> Vec<usize> {
        let mut order = Vec::new();
        for (mine, theirs) in self.mine.families.iter().zip(&self.theirs.families) {
            if !mine.is_empty() || !theirs.is_empty() {
                order.extend(self.family(mine, theirs));
            }
        }
        let is_homeless = |&entity: &usize| self.is_alive[entity] && self.placers[entity].is_none();
        order.extend((0..self.placers.len()).filter(is_homeless));
        order
    }

    /// Their children of one parent, with each that mine has placed before the one that follows it there.
    fn family(&self, mine: &[usize], theirs: &[usize]) -> Vec<usize> {
        let is_theirs = |&child: &usize| self.placers[child] == Some(Choice::Theirs);
        let frame = Vec::from_iter(theirs.iter().copied().filter(is_theirs));
        if !mine.iter().any(|&child| self.placers[child] == Some(Choice::Mine)) {
            return frame;
        }
        // Anything between two parts would take one of them out of its prefab.
        let is_part = |child: usize| self.theirs.side.is_part(child);
        let first_part = frame.iter().position(|&child| is_part(child));
        let mut places = HashMap::new();
        for (place, &child) in frame.iter().enumerate() {
            places.insert(child, first_part.filter(|_| is_part(child)).unwrap_or(place));
        }

        let mut arriving = vec![Vec::new(); frame.len() + 1];
        let mut place = frame.len();
        for &child in mine.iter().rev() {
            if let Some(&own) = places.get(&child) {
                place = own;
            } else if self.placers[child] == Some(Choice::Mine) {
                arriving[place].push(child);
            }
        }
        let mut family = Vec::new();
        for (place, before) in arriving.into_iter().enumerate() {
            family.extend(before.into_iter().rev());
            family.extend(frame.get(place));
        }
        family
    }
}

fn cycle_in(parents: &[Option<usize>]) -> Option<Vec<usize>> {
    let mut is_reached = vec![false; parents.len()];
    for start in 0..parents.len() {
        let mut path = Vec::new();
        let mut next = Some(start);
        while let Some(entity) = next.filter(|&entity| !is_reached[entity]) {
            is_reached[entity] = true;
            path.push(entity);
            next = parents[entity];
        }
        if let Some(first) = path.iter().position(|&entity| Some(entity) == next) {
            return Some(path.split_off(first));
        }
    }
    None
}
