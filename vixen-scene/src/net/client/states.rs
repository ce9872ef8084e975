//! The images that a client has had of one unit, any of which the server may take as a base.

use std::hint::black_box;

use crate::net::{MEMORY, Tick};

#[derive(Default)]
pub(super) struct States {
    /// Oldest first. Each image follows a word with its tick and its length.
    words: Vec<u64>,
    newest: usize,
}

impl States {
    /// The tick and the image of the one that starts at a position.
    #[inline]
    fn at(&self, start: usize) -> Option<(Tick, &[u64])> {
        let (&head, rest) = self.words.get(start..)?.split_first()?;
        Some(((head >> 32) as Tick, &rest[..head as u32 as usize]))
    }

    /// Where the first one from `start` on is whose tick is not `passed`.
    #[inline]
    fn skip(&self, mut start: usize, is_passed: impl Fn(Tick) -> bool) -> usize {
        while let Some((_, image)) = self.at(start).filter(|&(tick, _)| is_passed(tick)) {
            start += 1 + image.len();
        }
        start
    }

    /// That of a unit which has had none is 0, and empty.
    #[inline]
    pub(super) fn newest(&self) -> (Tick, &[u64]) {
        self.at(self.newest).unwrap_or((0, &[]))
    }

    #[inline]
    pub(super) fn of(&self, wanted: Tick) -> Option<&[u64]> {
        let (tick, image) = self.at(self.skip(0, |tick| tick < wanted))?;
        Some(image).filter(|_| tick == wanted)
    }

    /// The server goes back to no base before `base`, and takes up no other that is old.
    #[inline]
    pub(super) fn push(&mut self, tick: Tick, base: Tick, image: &[u64]) {
        let is_old = |own: Tick| tick - own > MEMORY;
        let first = self.skip(0, |own| own < base || own != base && is_old(own));
        if let Some((_, kept)) = self.at(first) {
            let second = first + 1 + kept.len();
            let end = self.skip(second, is_old);
            if end > second {
                self.words.drain(second..end);
            }
        }
        self.words.drain(..first);
        self.newest = self.words.len();
        self.words.push(u64::from(tick) << 32 | image.len() as u64);
        self.words.extend_from_slice(image);
        if self.words.capacity() > 4 * self.words.len() {
            self.words.shrink_to(2 * self.words.len());
        }
    }

    /// Brings its ends into the cache.
    #[inline]
    pub(super) fn touch(&self) {
        black_box((self.words.first().copied(), self.words.last().copied()));
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        self.words.capacity() * size_of::<u64>()
    }
}
