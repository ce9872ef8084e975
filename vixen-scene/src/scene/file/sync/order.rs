//! Where entities go in a file, so that siblings stand in order and as few as possible move.

/// An entity of the world. They are listed as a walk of the tree meets them, parents first.
pub(super) struct Placing {
    pub(super) parent: Option<usize>,
    /// The row that it has in the file, if any.
    pub(super) row: Option<usize>,
    pub(super) has_new_parent: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// How many of the file's rows come before it, counting its own if it stays in that.
    pub(super) rows_before: usize,
    pub(super) stays: bool,
    /// Whether no sibling after it stays.
    pub(super) is_last: bool,
}

pub(super) fn arrange(entities: &[Placing]) -> Vec<Place> {
    // The children of the root, and then those of each entity.
    let mut families = vec![Vec::new(); entities.len() + 1];
    for (index, entity) in entities.iter().enumerate() {
        families[entity.parent.map_or(0, |parent| parent + 1)].push(index);
    }
    let mut kept_rows = vec![None; entities.len()];
    for family in &families {
        let settled = family.iter().filter(|&&child| !entities[child].has_new_parent);
        let rows: Vec<_> =
            settled.filter_map(|&child| Some((entities[child].row?, child))).collect();
        for (row, child) in longest_rising(&rows) {
            kept_rows[child] = Some(row);
        }
    }
    // The last row that stays in each entity's subtree.
    let mut ends = kept_rows.clone();
    for (index, entity) in entities.iter().enumerate().rev() {
        if let Some(parent) = entity.parent {
            ends[parent] = ends[parent].max(ends[index]);
        }
    }

    let mut places = vec![Place { rows_before: 0, stays: false, is_last: false }; entities.len()];
    for (head, family) in families.iter().enumerate() {
        let mut kept = family.iter().filter_map(|&child| kept_rows[child]).peekable();
        let after_parent = head.checked_sub(1).map_or(0, |parent| places[parent].rows_before);
        let (mut floor, mut wish) = (0, kept.peek().copied().unwrap_or(after_parent));
        for &child in family {
            kept.next_if(|&row| Some(row) == kept_rows[child]);
            let ceiling = kept.peek().copied().unwrap_or(usize::MAX);
            let row = entities[child].row.filter(|row| (floor..ceiling).contains(row));
            floor = row.map_or(wish.min(ceiling), |row| row + 1);
            wish = floor.max(ends[child].map_or(0, |row| row + 1));
            places[child] =
                Place { rows_before: floor, stays: row.is_some(), is_last: kept.peek().is_none() };
        }
    }
    places
}

/// A longest subsequence that rises.
fn longest_rising<T: Copy + Ord>(items: &[T]) -> Vec<T> {
    // For each length, the item that ends the best run so far; and for each item, the one before.
    let (mut tails, mut previous) = (Vec::<usize>::new(), Vec::new());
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
