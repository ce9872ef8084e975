//! The client's end of the stream.

use crate::net::packet::Reader;
use crate::net::ranges::Ranges;
use crate::net::{LONGEST_RECORD, STREAM_WINDOW};

#[derive(Default)]
pub(super) struct Inbox {
    /// From the first record that is not whole. What has not come is zero.
    bytes: Vec<u8>,
    start: u64,
    received: Ranges,
}

/// What a packet has of the stream.
#[derive(Default)]
pub(super) struct Piece {
    pub(super) offset: u64,
    pub(super) bytes: Vec<u8>,
    /// How many bytes the records have that it makes whole.
    pub(super) completed: usize,
}

impl Inbox {
    pub(super) fn size(&self) -> usize {
        self.bytes.capacity()
    }

    /// How many bytes it would hold with the piece. `None` if the server cannot have sent that.
    pub(super) fn length_with(&self, piece: &Piece) -> Option<usize> {
        let end = piece.offset.checked_add(piece.bytes.len() as u64)?;
        let is_in_window = end <= self.received.end_of_run(0) + STREAM_WINDOW;
        is_in_window.then(|| self.bytes.len().max(end.saturating_sub(self.start) as usize))
    }

    /// Writes the piece into a copy of the first of its bytes, or into all of them.
    fn write(&self, piece: &Piece, bytes: &mut [u8]) {
        let passed = self.start.saturating_sub(piece.offset).min(piece.bytes.len() as u64) as usize;
        let place = bytes.iter_mut().skip(piece.offset.saturating_sub(self.start) as usize);
        let offsets = piece.offset + passed as u64..;
        // What has come once stays, since it may have been checked.
        let missing = self.received.end_of_run(0);
        for ((old, &new), _) in
            place.zip(&piece.bytes[passed..]).zip(offsets).filter(|&(_, offset)| offset >= missing)
        {
            *old = new;
        }
    }

    /// Its first bytes as they would be with the piece, if that makes a record whole. `None` if one is too long.
    pub(super) fn preview(&self, piece: &Piece) -> Option<Vec<u8>> {
        const LONGEST_LENGTH: usize = 10;
        let missing = self.received.end_of_run(0);
        let end = piece.offset + piece.bytes.len() as u64;
        if piece.offset > missing || end <= missing {
            return Some(Vec::new());
        }
        let whole = (self.received.end_of_run(end) - self.start) as usize;
        let copy = |length: usize| {
            let mut bytes = self.bytes[..length.min(self.bytes.len())].to_vec();
            bytes.resize(length, 0);
            self.write(piece, &mut bytes);
            bytes
        };
        match Reader(&copy(whole.min(LONGEST_LENGTH))).number() {
            Some(length) if length > LONGEST_RECORD => None,
            Some(length) if length < whole as u64 => Some(copy(whole)),
            None if whole >= LONGEST_LENGTH => None,
            _ => Some(Vec::new()),
        }
    }

    pub(super) fn take_in(&mut self, piece: &Piece) {
        let Some(length) = self.length_with(piece).filter(|_| !piece.bytes.is_empty()) else {
            return;
        };
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.resize(length, 0);
        self.write(piece, &mut bytes);
        bytes.drain(..piece.completed);
        if piece.completed > 0 {
            bytes.shrink_to(2 * bytes.len() + piece.bytes.len());
        }
        self.bytes = bytes;
        self.start += piece.completed as u64;
        self.received.insert(piece.offset..piece.offset + piece.bytes.len() as u64);
    }
}
