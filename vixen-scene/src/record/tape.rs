//! The frames of a recording: adding them, dropping them, and going back through them.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use vixen_ecs::__dynamic::Reach;
use vixen_ecs::{Snapshot, World};

use crate::binary::delta::{Direction, State};
use crate::binary::snapshot::sections::{Follower, Sections, Update, Use};
use crate::diagnostic::{Diagnostic, Limits, SceneError};
use crate::live::snapshot::{HIDDEN, annex_of};
use crate::resolve::ReadOptions;

const OUTSIDE: &str = "outside";

pub(super) struct Frame {
    pub(super) number: u64,
    /// The first is that of what happened before the run.
    pub(super) steps: Vec<Step>,
    /// The delta of each step in turn.
    pub(super) deltas: Vec<u8>,
    /// Why the state at its start cannot be restored exactly.
    pub(super) flaw: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Among the tape's authors.
    pub(super) author: usize,
    /// Where its delta ends.
    pub(super) end: usize,
}

impl Frame {
    pub(super) fn delta(&self, step: usize) -> &[u8] {
        let start = step.checked_sub(1).map_or(0, |earlier| self.steps[earlier].end);
        &self.deltas[start..self.steps[step].end]
    }

    pub(super) fn size(&self) -> usize {
        // The queue of frames may have room for twice as many.
        2 * size_of::<Self>()
            + self.steps.capacity() * size_of::<Step>()
            + self.deltas.capacity()
            + self.flaw.as_ref().map_or(0, String::capacity)
    }

    /// Takes `state` from after the frame to before the step `first`. `None` if it does not fit.
    pub(super) fn undo_from(&self, first: usize, state: &mut State) -> Option<()> {
        let mut steps = (first..self.steps.len()).rev();
        steps.try_for_each(|step| state.apply(self.delta(step), Direction::Back))
    }
}

#[derive(Default)]
pub(super) struct Tape {
    pub(super) most_bytes: usize,
    /// With the state after the last step.
    pub(super) sections: Sections,
    /// Their numbers rise.
    pub(super) frames: VecDeque<Frame>,
    pub(super) size_of_frames: usize,
    pub(super) authors: Vec<Arc<str>>,
    /// For a tape that has been read from bytes.
    pub(super) limits: Option<Limits>,
    /// Why the last frame that has run is not on it.
    pub(super) refusal: Option<String>,
    author_indices: HashMap<Arc<str>, usize>,
    follower: Follower,
    /// The one that is running.
    open: Option<Frame>,
    /// Whether a step has been begun and not finished, as when a `Clone` panics.
    is_torn: bool,
}

impl Tape {
    pub(super) fn new(most_bytes: usize) -> Self {
        Self { most_bytes, ..Self::default() }
    }

    pub(super) fn size(&self) -> usize {
        self.size_of_frames + self.sections.state.size()
    }

    pub(super) fn index_of(&self, number: u64) -> Option<usize> {
        self.frames.binary_search_by_key(&number, |frame| frame.number).ok()
    }

    pub(super) fn author_index(&mut self, author: &str) -> usize {
        if let Some(&index) = self.author_indices.get(author) {
            return index;
        }
        self.author_indices
            .insert(self.authors.push_mut(author.into()).clone(), self.authors.len() - 1);
        self.authors.len() - 1
    }

    pub(super) fn begin_frame(&mut self, number: u64, world: &World) {
        let last = self.frames.back();
        let steps = Vec::with_capacity(last.map_or(0, |last| last.steps.len()));
        let deltas = Vec::with_capacity(last.map_or(0, |last| last.deltas.len() * 9 / 8));
        while let Some(replaced) = self.frames.pop_back_if(|last| last.number >= number) {
            self.size_of_frames -= replaced.size();
            self.undo(&replaced);
        }
        self.refusal = None;
        self.open = Some(Frame { number, steps, deltas, flaw: None });
        let mut flaw = None;
        self.step(OUTSIDE, |update| {
            update.changes(world, Reach::Everything)?;
            flaw = update.bookkeeping(world, &annex_of(world))?;
            Ok(())
        });
        let Some(open) = &mut self.open else { return };
        open.flaw = flaw.map(|flaw| flaw.message().to_owned());
        if self.frames.is_empty() {
            // Nothing is known of what came before.
            open.deltas = Vec::new();
            open.steps[0].end = 0;
        }
    }

    pub(super) fn add_step(&mut self, world: &World, author: &str, reach: Reach<'_>) {
        self.step(author, |update| update.changes(world, reach));
    }

    fn step(
        &mut self,
        author: &str,
        write: impl FnOnce(&mut Update<'_>) -> Result<(), Diagnostic>,
    ) {
        let author = self.author_index(author);
        let Some(open) = self.open.as_mut().filter(|_| !self.is_torn) else { return };
        self.is_torn = true;
        let outcome = write(&mut Update::new(
            &mut self.follower,
            &mut self.sections,
            &mut open.deltas,
            &HIDDEN,
        ));
        match outcome {
            Ok(()) => {
                open.steps.push(Step { author, end: open.deltas.len() });
                self.is_torn = false;
            }
            Err(why) => self.refuse(why.message()),
        }
    }

    /// Gives up the frame that is running.
    pub(super) fn refuse(&mut self, why: &str) {
        if let Some(open) = &self.open {
            self.refusal = Some(format!("frame {} is not recorded: {why}", open.number));
        }
        self.drop_torn_frame();
    }

    fn drop_torn_frame(&mut self) {
        self.is_torn = false;
        if let Some(mut torn) = self.open.take() {
            torn.steps.push(Step { author: 0, end: torn.deltas.len() });
            self.undo(&torn);
        }
    }

    fn undo(&mut self, last: &Frame) {
        last.undo_from(0, &mut self.sections.state).expect("the state is that after it");
        self.follower = Follower::default();
    }

    pub(super) fn end_frame(&mut self) {
        if self.is_torn {
            self.drop_torn_frame();
        }
        let Some(mut frame) = self.open.take() else { return };
        frame.deltas.shrink_to_fit();
        self.size_of_frames += frame.size();
        self.frames.push_back(frame);
        let room = self.most_bytes.saturating_sub(self.sections.state.size());
        while self.size_of_frames > room && self.frames.len() > 1 {
            self.size_of_frames -= self.frames.pop_front().map_or(0, |oldest| oldest.size());
        }
    }

    /// The state in which the frame at this index began to run.
    pub(super) fn at_start_of(&self, index: usize) -> State {
        let mut state = self.sections.state.clone();
        for later in self.frames.range(index + 1..).rev() {
            later.undo_from(0, &mut state).expect("the deltas are valid");
        }
        self.frames[index].undo_from(1, &mut state).expect("the deltas are valid");
        state
    }

    pub(super) fn snapshot(&self, state: &State, purpose: Use) -> Result<Snapshot, SceneError> {
        let unlimited = ReadOptions::new().max_decoded_size(u64::MAX);
        let options = ReadOptions { limits: self.limits.unwrap_or(unlimited.limits), ..unlimited };
        options.max_file_size(u64::MAX).snapshot_from_bytes(&self.sections.join(state, purpose))
    }

    /// As it is after the last frame.
    pub(super) fn last_world(&self) -> Result<World, SceneError> {
        if self.frames.is_empty() { Ok(World::new()) } else { self.world(&self.sections.state) }
    }

    /// A world to read a state's values from.
    pub(super) fn world(&self, state: &State) -> Result<World, SceneError> {
        let mut world = World::new();
        world.restore(&self.snapshot(state, Use::Reading)?);
        Ok(world)
    }
}
