//! Walking back through the steps that may have changed some types.

use vixen_ecs::World;

use super::tape::{Frame, Tape};
use crate::binary::delta::{Direction, State, patches};

pub(super) struct Past<'r> {
    tape: &'r Tape,
    /// The names of the components or resources.
    subjects: Vec<&'static str>,
    /// How many frames have steps that are yet to be undone.
    frames: usize,
    /// How many of the last of those have been.
    undone: usize,
    state: State,
}

/// A step, and the world before it.
pub(super) struct Earlier<'r> {
    pub(super) frame: &'r Frame,
    pub(super) step: usize,
    pub(super) world: World,
}

impl<'r> Past<'r> {
    pub(super) fn new(tape: &'r Tape, subjects: Vec<&'static str>) -> Self {
        let state = tape.sections.state.clone();
        Self { tape, subjects, frames: tape.frames.len(), undone: 0, state }
    }

    fn undo(&mut self) -> Option<(&'r Frame, usize)> {
        let frame = &self.tape.frames[self.frames.checked_sub(1)?];
        self.undone += 1;
        let step = frame.steps.len() - self.undone;
        if step == 0 {
            self.frames -= 1;
            self.undone = 0;
        }
        self.state.apply(frame.delta(step), Direction::Back).expect("the deltas are valid");
        Some((frame, step))
    }
}

impl<'r> Iterator for Past<'r> {
    type Item = Earlier<'r>;

    fn next(&mut self) -> Option<Earlier<'r>> {
        loop {
            let (frame, step) = self.undo()?;
            let labels = &self.tape.sections.labels;
            let mut concerns = patches(frame.delta(step)).map(|patch| &labels[patch.section].1);
            if concerns.any(|concern| self.subjects.iter().any(|name| concern.covers(name)))
                && let Ok(world) = self.tape.world(&self.state)
            {
                return Some(Earlier { frame, step, world });
            }
        }
    }
}
