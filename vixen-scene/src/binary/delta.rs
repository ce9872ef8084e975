//! Deltas: the exact difference between two states, each of which is some sections of bytes.
//!
//! A delta has a patch for each section that differs. A patch has the XOR of the old bytes and the
//! new, so it applies in both directions:
//!
//! ```text
//! the section, its length before and its length after, the length of the runs
//! the runs, each with its start, its length and its XOR
//! the bytes that only the longer of the two has
//! ```

use super::container::{Input, push_index};

/// Bytes are compared so many at a time.
const BLOCK: usize = 32;
/// So a run is still in the nearest cache when it has been found.
const LONGEST_RUN: usize = 256 * BLOCK;
/// Lengths are written in 32 bits, and a patch is less than twice as long as its section.
pub(crate) const LONGEST_SECTION: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Forward,
    Back,
}

/// The bytes of each section.
#[derive(Clone, Default)]
pub(crate) struct State(pub(crate) Vec<Vec<u8>>);

pub(crate) struct Patch<'a> {
    pub(crate) section: usize,
    pub(crate) edit: Edit<'a>,
}

#[derive(PartialEq)]
pub(crate) struct Edit<'a> {
    before: usize,
    after: usize,
    runs: &'a [u8],
    tail: &'a [u8],
}

impl<'a> Patch<'a> {
    fn read(input: &mut Input<'a>) -> Option<Self> {
        let section = input.index()?;
        let before = input.index()?;
        let after = input.index()?;
        let length = input.index()?;
        let runs = input.bytes(length as u64)?;
        let tail = input.bytes(before.abs_diff(after) as u64)?;
        Some(Self { section, edit: Edit { before, after, runs, tail } })
    }
}

/// Those of a delta that is known to be valid.
pub(crate) fn patches(delta: &[u8]) -> impl Iterator<Item = Patch<'_>> {
    let mut input = Input(delta);
    std::iter::from_fn(move || Patch::read(&mut input))
}

impl State {
    pub(crate) fn size(&self) -> usize {
        self.0.iter().map(|bytes| bytes.capacity() + size_of::<Vec<u8>>()).sum()
    }

    /// Gives a section new bytes, and adds the patch to `delta`, which has none for that section yet.
    pub(crate) fn put(&mut self, section: usize, new: &[u8], delta: &mut Vec<u8>) {
        let old = &mut self.0[section];
        let common = old.len().min(new.len());
        let equal = leading(&old[..common], &new[..common], true);
        if equal == old.len() && equal == new.len() {
            return;
        }
        let head = [section, old.len(), new.len(), 0].map(|number| (number as u32).to_le_bytes());
        delta.extend_from_slice(head.as_flattened());
        let start = delta.len();
        push_runs(delta, &mut old[..common], &new[..common], equal);
        let length = ((delta.len() - start) as u32).to_le_bytes();
        delta[start - length.len()..start].copy_from_slice(&length);
        delta.extend_from_slice(&old[common..]);
        delta.extend_from_slice(&new[common..]);
        old.truncate(common);
        old.extend_from_slice(&new[common..]);
    }

    /// `None` unless the delta is valid and fits. The state is then of no use.
    pub(crate) fn apply(&mut self, delta: &[u8], direction: Direction) -> Option<()> {
        let mut input = Input(delta);
        while !input.0.is_empty() {
            let Patch { section, edit } = Patch::read(&mut input)?;
            edit.apply(self.0.get_mut(section)?, direction)?;
        }
        Some(())
    }
}

/// Makes `old` equal to `new`, which is as long, and first differs in the block at `start`.
fn push_runs(delta: &mut Vec<u8>, old: &mut [u8], new: &[u8], mut start: usize) {
    while start < new.len() {
        let limit = new.len().min(start + LONGEST_RUN);
        let end = start + leading(&old[start..limit], &new[start..limit], false);
        push_index(delta, start);
        push_index(delta, end - start);
        let pairs = old[start..end].iter_mut().zip(&new[start..end]);
        delta.extend(pairs.map(|(old, &new)| std::mem::replace(old, new) ^ new));
        start = end + leading(&old[end..], &new[end..], true);
    }
}

/// How many bytes are in the first blocks that all are equal, or all differ.
#[inline]
fn leading(old: &[u8], new: &[u8], are_equal: bool) -> usize {
    let (old_blocks, old_rest) = old.as_chunks::<BLOCK>();
    let (new_blocks, new_rest) = new.as_chunks::<BLOCK>();
    let mut pairs = old_blocks.iter().zip(new_blocks);
    match pairs.position(|(old, new)| (old == new) != are_equal) {
        Some(blocks) => blocks * BLOCK,
        None if (old_rest == new_rest) == are_equal => new.len(),
        None => new_blocks.len() * BLOCK,
    }
}

impl Edit<'_> {
    fn apply(&self, bytes: &mut Vec<u8>, direction: Direction) -> Option<()> {
        let (from, to) = match direction {
            Direction::Forward => (self.before, self.after),
            Direction::Back => (self.after, self.before),
        };
        if bytes.len() != from {
            return None;
        }
        bytes.truncate(to);
        let mut runs = Input(self.runs);
        while !runs.0.is_empty() {
            let start = runs.index()?;
            let length = runs.index()?;
            let place = bytes.get_mut(start..)?.get_mut(..length)?;
            place.iter_mut().zip(runs.bytes(length as u64)?).for_each(|(byte, xor)| *byte ^= xor);
        }
        if to > from {
            bytes.extend_from_slice(self.tail);
        }
        Some(())
    }
}
