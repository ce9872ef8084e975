//! The transient values and skipped fields of earlier frames, so that a game can draw those.

use vixen_ecs::__dynamic::Gaps;
use vixen_ecs::World;

/// Those at the starts of frames, whose numbers rise. When they are too large, the old ones are thinned out.
pub(super) struct GapLog {
    most_bytes: usize,
    size: usize,
    frames: Vec<(u64, Gaps)>,
}

impl GapLog {
    pub(super) fn new(most_bytes: usize) -> Self {
        Self { most_bytes, size: 0, frames: Vec::new() }
    }

    /// `frame` is about to run.
    pub(super) fn note(&mut self, frame: u64, world: &World) {
        while let Some((_, replaced)) = self.frames.pop_if(|(number, _)| *number >= frame) {
            self.size -= replaced.size();
        }
        let (_, gaps) = self.frames.push_mut((frame, Gaps::of(world)));
        self.size += gaps.size();
        if self.size > self.most_bytes {
            let older = self.frames.len().div_ceil(2);
            let mut positions = 0..;
            self.frames.retain(|_| {
                positions.next().is_some_and(|position| position >= older || position % 2 == 1)
            });
            self.size = self.frames.iter().map(|(_, gaps)| gaps.size()).sum();
        }
    }

    /// Those of the first frame from this one on that it has.
    pub(super) fn from(&self, frame: u64) -> Option<&Gaps> {
        let (_, gaps) =
            self.frames.get(self.frames.partition_point(|&(number, _)| number < frame))?;
        Some(gaps)
    }
}
