//! A set of numbers, as ranges.

use std::collections::BTreeMap;
use std::ops::Range;

/// By its start, the end of each. No two touch.
#[derive(Default)]
pub(super) struct Ranges(BTreeMap<u64, u64>);

impl Ranges {
    pub(super) fn insert(&mut self, Range { mut start, mut end }: Range<u64>) {
        if start >= end {
            return;
        }
        while let Some((&other, &other_end)) = self.0.range(..=end).next_back()
            && other_end >= start
        {
            self.0.remove(&other);
            start = start.min(other);
            end = end.max(other_end);
        }
        self.0.insert(start, end);
    }

    /// The first number from `start` on that it lacks.
    pub(super) fn end_of_run(&self, start: u64) -> u64 {
        self.0.range(..=start).next_back().map_or(start, |(_, &end)| end.max(start))
    }

    pub(super) fn contains(&self, number: u64) -> bool {
        self.end_of_run(number) > number
    }

    /// The first stretch within `bounds` that it lacks.
    pub(super) fn first_gap(&self, bounds: Range<u64>) -> Option<Range<u64>> {
        let start = self.end_of_run(bounds.start);
        let end =
            self.0.range(start..).next().map_or(bounds.end, |(&next, _)| next.min(bounds.end));
        Some(start..end).filter(|gap| !gap.is_empty())
    }

    /// Drops the ranges that end before `number`.
    pub(super) fn forget_before(&mut self, number: u64) {
        while self.0.first_key_value().is_some_and(|(_, &end)| end < number) {
            self.0.pop_first();
        }
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = Range<u64>> {
        self.0.iter().map(|(&start, &end)| start..end)
    }
}
