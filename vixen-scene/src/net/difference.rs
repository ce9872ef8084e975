//! How one image differs from another, its base.
//!
//! ```text
//! the layout: 0 if it is as long as the base, or else its length plus 1 and how many last words they share
//!             how many masks follow; for each, the words to pass over, and a bit for each of the next eight
//! the steps:  for each bit, how far that word is from the base's, which is 0 past its end
//! ```
//!
//! Things that move alike have one layout, which a packet then has only once.

use super::MOST_WORDS;
use super::packet::{Reader, push_number};

const WORDS_OF_A_MASK: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Difference<'b> {
    pub(super) layout: &'b [u8],
    pub(super) steps: &'b [u8],
}

impl Difference<'_> {
    pub(super) fn len(self) -> usize {
        self.layout.len() + self.steps.len()
    }
}

/// It keeps its buffers from one difference to the next.
#[derive(Default)]
pub(super) struct Differ {
    layout: Vec<u8>,
    masks: Vec<u8>,
    steps: Vec<u8>,
}

impl Differ {
    #[inline]
    pub(super) fn between(&mut self, base: &[u64], new: &[u64]) -> Difference<'_> {
        let Self { layout, masks, steps } = self;
        [&mut *layout, masks, steps].into_iter().for_each(Vec::clear);
        let mut end = new.len();
        if base.len() == new.len() {
            layout.push(0);
        } else {
            let shared = base
                .iter()
                .rev()
                .zip(new.iter().rev())
                .take_while(|(base, new)| base == new)
                .count();
            push_number(layout, new.len() as u64 + 1);
            push_number(layout, shared as u64);
            end -= shared;
        }

        let mut mask_count = 0;
        let mut mask_end = 0;
        for (position, &word) in new[..end].iter().enumerate() {
            let step = word.wrapping_sub(base.get(position).copied().unwrap_or(0)) as i64;
            if step == 0 {
                continue;
            }
            if position >= mask_end {
                push_number(masks, (position - mask_end) as u64);
                masks.push(0);
                mask_count += 1;
                mask_end = position + WORDS_OF_A_MASK;
            }
            *masks.last_mut().expect("one was pushed") |=
                1 << (position + WORDS_OF_A_MASK - mask_end);
            // The sign goes last, so that a small step takes one byte either way.
            push_number(steps, (step << 1 ^ step >> 63) as u64);
        }
        push_number(layout, mask_count);
        masks.iter().for_each(|&byte| layout.push(byte));
        Difference { layout, steps }
    }
}

/// A layout that has been read.
#[derive(Default)]
pub(super) struct Layout {
    /// If the length is another than the base's, that and how many last words they share.
    resized: Option<(usize, usize)>,
    positions: Vec<u32>,
}

impl Layout {
    /// It then changes nothing.
    pub(super) fn clear(&mut self) {
        self.resized = None;
        self.positions.clear();
    }

    pub(super) fn read(&mut self, input: &mut Reader<'_>) -> Option<()> {
        self.resized = match input.up_to(MOST_WORDS + 1)?.checked_sub(1) {
            Some(length) => Some((length, input.up_to(length)?)),
            None => None,
        };
        self.positions.clear();
        let mut position = 0;
        for _ in 0..input.up_to(input.0.len())? {
            position += input.up_to(MOST_WORDS.checked_sub(position)?)?;
            let mask = input.byte()?;
            let bits = (0..WORDS_OF_A_MASK).filter(|bit| mask >> bit & 1 == 1);
            self.positions.extend(bits.map(|bit| (position + bit) as u32));
            position += WORDS_OF_A_MASK;
        }
        Some(())
    }

    #[inline]
    pub(super) fn length_from(&self, base: &[u64]) -> usize {
        self.resized.map_or(base.len(), |(length, _)| length)
    }

    /// Reads the steps, and appends the image that they make of `base`.
    #[inline]
    pub(super) fn apply(
        &self,
        base: &[u64],
        input: &mut Reader<'_>,
        out: &mut Vec<u64>,
    ) -> Option<()> {
        let start = out.len();
        let (length, shared) = self.resized.unwrap_or((base.len(), 0));
        let tail = &base[base.len().checked_sub(shared)?..];
        let end = length - shared;
        out.extend_from_slice(&base[..end.min(base.len())]);
        out.resize(start + end, 0);
        for &position in &self.positions {
            let word = out[start..].get_mut(position as usize)?;
            let step = input.number()?;
            *word = word.wrapping_add(step >> 1 ^ (step & 1).wrapping_neg());
        }
        if !tail.is_empty() {
            out.extend_from_slice(tail);
        }
        Some(())
    }
}
