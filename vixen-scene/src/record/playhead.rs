//! A place on a tape, and the state there.

use super::tape::{Frame, Tape};
use crate::binary::delta::{Direction, State};

/// The moment after so many steps of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    /// Its index on the tape.
    pub(crate) frame: usize,
    pub(crate) steps: usize,
}

impl Moment {
    /// When the frame is about to run. Its first step is what came before that.
    pub(crate) fn start_of(frame: usize) -> Self {
        Self { frame, steps: 1 }
    }

    pub(crate) fn is_a_start(self) -> bool {
        self == Self::start_of(self.frame)
    }
}

/// It is of use only for as long as its tape does not change.
pub(super) struct Playhead {
    pub(super) at: Moment,
    pub(super) state: State,
}

/// One step of a tape.
#[derive(Clone, Copy)]
pub(super) struct Passed<'t> {
    pub(super) frame: &'t Frame,
    pub(super) step: usize,
}

impl<'t> Passed<'t> {
    pub(super) fn delta(self) -> &'t [u8] {
        self.frame.delta(self.step)
    }
}

impl Playhead {
    pub(super) fn at_end(tape: &Tape) -> Self {
        let frame = tape.frames.len().saturating_sub(1);
        let steps = tape.frames.back().map_or(0, |last| last.steps.len());
        Self { at: Moment { frame, steps }, state: tape.sections.state.clone() }
    }

    pub(super) fn at(tape: &Tape, moment: Moment) -> Self {
        let mut playhead = Self::at_end(tape);
        playhead.seek(tape, moment);
        playhead
    }

    /// Takes back one step.
    pub(super) fn back<'t>(&mut self, tape: &'t Tape) -> Option<Passed<'t>> {
        if self.at.steps == 0 {
            let frame = self.at.frame.checked_sub(1)?;
            self.at = Moment { frame, steps: tape.frames[frame].steps.len() };
        }
        self.at.steps -= 1;
        Some(self.pass(tape, Direction::Back))
    }

    /// Makes the next step, which the tape must have.
    pub(super) fn forward<'t>(&mut self, tape: &'t Tape) -> Passed<'t> {
        if self.at.steps == tape.frames[self.at.frame].steps.len() {
            self.at = Moment { frame: self.at.frame + 1, steps: 0 };
        }
        let passed = self.pass(tape, Direction::Forward);
        self.at.steps += 1;
        passed
    }

    fn pass<'t>(&mut self, tape: &'t Tape, direction: Direction) -> Passed<'t> {
        let passed = Passed { frame: &tape.frames[self.at.frame], step: self.at.steps };
        self.state.apply(passed.delta(), direction).expect("the deltas are valid");
        passed
    }

    /// `moment` has one step at least.
    pub(super) fn seek(&mut self, tape: &Tape, moment: Moment) {
        while self.at > moment {
            self.back(tape);
        }
        while self.at < moment {
            self.forward(tape);
        }
    }
}
