//! Where entities go in a file, so that siblings stand in order and as few as possible move.

use std::ops::Range;

use crate::diff::longest_rising;

/// An entity of a draft. They are listed as a walk of the tree meets them, parents first.
pub(super) struct Candidate {
    pub(super) parent: Option<usize>,
    /// The row that it has in the file, if any.
    pub(super) row: Option<usize>,
    pub(super) has_new_parent: bool,
    /// A part stands where its instance does. It has only other parts between itself and those.
    pub(super) is_part: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RowPlace {
    /// How many of the file's rows come before it, counting its own if it stays in that.
    pub(super) rows_before: usize,
    pub(super) stays: bool,
    /// Of those that go between the same two rows, the lowest is first.
    pub(super) precedence: isize,
    /// Whether no sibling after it stays.
    pub(super) is_last: bool,
}

const ANYWHERE: Range<usize> = 0..usize::MAX;

struct Arranger<'a> {
    entities: &'a [Candidate],
    /// The last row that stays in each entity's subtree.
    ends: Vec<Option<usize>>,
    slots: Vec<RowPlace>,
}

pub(super) fn arrange(entities: &[Candidate]) -> Vec<RowPlace> {
    // The children of the root, and then those of each entity.
    let mut families = vec![Vec::new(); entities.len() + 1];
    for (index, entity) in entities.iter().enumerate() {
        families[entity.parent.map_or(0, |parent| parent + 1)].push(index);
    }
    let mut ends = vec![None; entities.len()];
    for (row, child) in families.iter().flat_map(|family| kept_rows(entities, family, ANYWHERE)) {
        ends[child] = Some(row);
    }
    for (index, entity) in entities.iter().enumerate().rev() {
        if let Some(parent) = entity.parent {
            ends[parent] = ends[parent].max(ends[index]);
        }
    }

    let mut arranger =
        Arranger { entities, ends, slots: vec![RowPlace::default(); entities.len()] };
    for (head, family) in families.iter().enumerate() {
        let parent =
            head.checked_sub(1).map_or(RowPlace::default(), |parent| arranger.slots[parent]);
        let Some(first_part) = family.iter().position(|&child| entities[child].is_part) else {
            arranger.place(family, ANYWHERE, parent.rows_before, parent.precedence);
            continue;
        };
        let (before, rest) = family.split_at(first_part);
        let (parts, after) = rest.split_at(rest.partition_point(|&child| entities[child].is_part));
        for &part in parts {
            arranger.slots[part] = parent;
        }
        let instance = parent.rows_before - usize::from(parent.stays);
        arranger.place(before, 0..instance, instance, parent.precedence - 1);
        let after_parts =
            parts.iter().filter_map(|&part| arranger.ends[part]).max().map_or(0, |row| row + 1);
        arranger.place(
            after,
            parent.rows_before..usize::MAX,
            after_parts.max(parent.rows_before),
            parent.precedence,
        );
    }
    arranger.slots
}

/// As many of the siblings as can keep their rows within `bounds`, each with its row, last first.
fn kept_rows(
    entities: &[Candidate],
    siblings: &[usize],
    bounds: Range<usize>,
) -> Vec<(usize, usize)> {
    let settled = siblings.iter().filter(|&&child| !entities[child].has_new_parent);
    let rows = settled.filter_map(|&child| Some((entities[child].row?, child)));
    longest_rising(&rows.filter(|(row, _)| bounds.contains(row)).collect::<Vec<_>>())
}

impl Arranger<'_> {
    /// Gives slots to siblings, within `bounds`, and from `start` on if none of them stays.
    fn place(&mut self, siblings: &[usize], bounds: Range<usize>, start: usize, precedence: isize) {
        let mut kept = kept_rows(self.entities, siblings, bounds.clone());
        let mut floor = bounds.start;
        let mut wish = kept.last().map_or(start, |&(row, _)| row);
        for &child in siblings {
            kept.pop_if(|&mut (_, next)| next == child);
            let ceiling = kept.last().map_or(bounds.end, |&(row, _)| row);
            let row = self.entities[child].row.filter(|row| (floor..ceiling).contains(row));
            floor = row.map_or(wish.min(ceiling), |row| row + 1);
            wish = floor.max(self.ends[child].map_or(0, |row| row + 1));
            self.slots[child] = RowPlace {
                rows_before: floor,
                stays: row.is_some(),
                precedence,
                is_last: kept.is_empty(),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For entities with these parents and rows: how many rows come before each that has to move.
    fn moves(entities: &[(Option<usize>, Option<usize>)]) -> Vec<Option<usize>> {
        let candidate = |&(parent, row): &(_, Option<_>)| Candidate {
            parent,
            row,
            has_new_parent: row.is_none(),
            is_part: false,
        };
        let places = arrange(&Vec::from_iter(entities.iter().map(candidate)));
        places.iter().map(|place| Some(place.rows_before).filter(|_| !place.stays)).collect()
    }

    #[test]
    fn only_the_row_that_is_out_of_order_moves() {
        let siblings = [3, 0, 1, 2].map(|row| (None, Some(row)));
        assert_eq!(moves(&siblings), [Some(0), None, None, None]);
    }

    #[test]
    fn a_new_row_follows_all_that_lies_under_its_elder_sibling() {
        let entities = [(None, Some(0)), (Some(0), Some(1)), (None, None), (None, Some(2))];
        assert_eq!(moves(&entities), [None, None, Some(2), None]);
    }
}
