//! Comparing the orders that the texts give some siblings, by the pairs that have changed places.

use std::collections::HashMap;

/// The same siblings, as the base and each side have them.
pub(super) struct Orders {
    pub(super) base: Vec<usize>,
    pub(super) mine: Vec<usize>,
    pub(super) theirs: Vec<usize>,
}

impl Orders {
    /// Whether `merged` has swapped each pair that a side has swapped, and no other.
    pub(super) fn are_joined_in(&self, merged: &[usize]) -> bool {
        let Self { base, mine, theirs } = self;
        lies_between(base, mine, merged)
            && lies_between(base, theirs, merged)
            && lies_between(mine, merged, theirs)
    }

    /// Mine and theirs, without the start and the end that those share.
    pub(super) fn differing(&self) -> [&[usize]; 2] {
        let pairs = || self.mine.iter().zip(&self.theirs);
        let start = pairs().position(|(mine, theirs)| mine != theirs).unwrap_or(0);
        let end = pairs().rposition(|(mine, theirs)| mine != theirs).map_or(0, |last| last + 1);
        [&self.mine[start..end], &self.theirs[start..end]]
    }
}

/// Whether `middle` has each pair in the order on which the other two agree.
fn lies_between(first: &[usize], middle: &[usize], last: &[usize]) -> bool {
    distance(first, middle) + distance(middle, last) == distance(first, last)
}

/// How many pairs two orders have the other way round.
fn distance(one: &[usize], other: &[usize]) -> usize {
    let places = HashMap::<_, _>::from_iter(other.iter().zip(0..));
    sort_counting_swaps(&mut Vec::from_iter(one.iter().map(|entity| places[entity])))
}

fn sort_counting_swaps(places: &mut [usize]) -> usize {
    if places.len() < 2 {
        return 0;
    }
    let (front, back) = places.split_at_mut(places.len() / 2);
    let within = sort_counting_swaps(front) + sort_counting_swaps(back);
    let passed = |place| back.partition_point(|other| other < place);
    let across: usize = front.iter().map(passed).sum();
    places.sort();
    within + across
}
