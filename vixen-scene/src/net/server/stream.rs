//! The bytes that must all reach one client, in their order.

use std::collections::VecDeque;
use std::ops::Range;

use crate::net::difference::Difference;
use crate::net::packet::push_number;
use crate::net::ranges::Ranges;
use crate::net::{STREAM_WINDOW, Tick, UnitId};

#[derive(Default)]
pub(super) struct Stream {
    /// From the first that the client has not acknowledged.
    bytes: VecDeque<u8>,
    start: u64,
    acknowledged: Ranges,
    /// Where the next piece is to start. It goes round and round what is missing.
    cursor: u64,
}

impl Stream {
    pub(super) fn backlog(&self) -> usize {
        self.bytes.len()
    }

    /// The client has all before this.
    pub(super) fn start(&self) -> u64 {
        self.start
    }

    pub(super) fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    /// With no `unit`, it is of events.
    pub(super) fn add_record(
        &mut self,
        unit: Option<UnitId>,
        tick: Tick,
        age: Tick,
        difference: Difference<'_>,
    ) {
        let mut head = Vec::new();
        for number in [unit.map_or(0, |unit| u64::from(unit) + 1), tick.into(), age.into()] {
            push_number(&mut head, number);
        }
        let mut length = Vec::new();
        push_number(&mut length, (head.len() + difference.len()) as u64);
        for bytes in [&length, &head, difference.layout, difference.steps] {
            self.bytes.extend(bytes);
        }
    }

    /// The stretches that one tick may send, from the cursor on and then up to there.
    pub(super) fn lap(&self) -> [Range<u64>; 2] {
        let end = self.end().min(self.start + STREAM_WINDOW);
        let cursor = self.cursor.clamp(self.start, end);
        [cursor..end, self.start..cursor]
    }

    pub(super) fn first_missing(&self, within: Range<u64>) -> Option<Range<u64>> {
        self.acknowledged.first_gap(within)
    }

    /// Gives the bytes of a piece, and has the next start after it.
    pub(super) fn take(&mut self, piece: &Range<u64>) -> impl ExactSizeIterator<Item = u8> {
        self.cursor = piece.end;
        self.bytes
            .range((piece.start - self.start) as usize..(piece.end - self.start) as usize)
            .copied()
    }

    /// For a tick in which all has fitted.
    pub(super) fn start_over(&mut self) {
        self.cursor = 0;
    }

    pub(super) fn acknowledge(&mut self, piece: Range<u64>) {
        self.acknowledged.insert(piece);
        let start = self.acknowledged.end_of_run(0);
        self.bytes.drain(..(start - self.start) as usize);
        self.start = start;
        if self.bytes.capacity() > 4 * self.bytes.len() + STREAM_WINDOW as usize {
            self.bytes.shrink_to_fit();
        }
    }
}
