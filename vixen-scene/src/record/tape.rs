//! The frames of a recording: adding them, dropping them, and going back through them.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use vixen_ecs::__dynamic::Reach;
use vixen_ecs::{Entity, Snapshot, World};

use crate::binary::delta::{Direction, State};
use crate::binary::snapshot::sections::{Follower, Sections, Update, Use};
use crate::diagnostic::{Diagnostic, Limits, SceneError};
use crate::live::snapshot::{RECORDED, annex_of};
use crate::live::source_file::SourceFile;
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
    pub(super) copies: Vec<PrefabCopy>,
}

/// An entity that a system has instantiated.
#[derive(Clone, Copy)]
pub(super) struct PrefabCopy {
    pub(super) entity: Entity,
    /// Among the tape's.
    pub(super) prefab: u32,
    /// That of its original, in the prefab.
    pub(super) position: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Among the tape's authors.
    pub(super) author: usize,
    /// Where its delta ends.
    pub(super) end: usize,
}

impl Frame {
    pub(super) fn new(number: u64) -> Self {
        Self { number, steps: Vec::new(), deltas: Vec::new(), flaw: None, copies: Vec::new() }
    }

    pub(super) fn delta(&self, step: usize) -> &[u8] {
        let start = step.checked_sub(1).map_or(0, |earlier| self.steps[earlier].end);
        &self.deltas[start..self.steps[step].end]
    }

    pub(super) fn size(&self) -> usize {
        // The queue of frames may have room for twice as many.
        2 * size_of::<Self>()
            + self.steps.capacity() * size_of::<Step>()
            + self.deltas.capacity()
            + self.copies.capacity() * size_of::<PrefabCopy>()
            + self.flaw.as_ref().map_or(0, String::capacity)
    }

    /// Takes `state` from after the frame to before it. `None` if it does not fit.
    pub(super) fn undo(&self, state: &mut State) -> Option<()> {
        let mut steps = (0..self.steps.len()).rev();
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
    pub(super) prefabs: Vec<SourceFile>,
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

    pub(super) fn author_of(&self, frame: &Frame, step: usize) -> &Arc<str> {
        &self.authors[frame.steps[step].author]
    }

    pub(super) fn drop_frames_from(&mut self, number: u64) {
        while let Some(dropped) = self.frames.pop_back_if(|last| last.number >= number) {
            self.size_of_frames -= dropped.size();
            self.undo(&dropped);
        }
    }

    pub(super) fn add_instance(&mut self, prefab: SourceFile, entities: &[Entity]) {
        let Some(open) = &mut self.open else { return };
        let known = self.prefabs.iter().rposition(|known| *known == prefab);
        let prefab = known.unwrap_or_else(|| {
            self.prefabs.push(prefab);
            self.prefabs.len() - 1
        }) as u32;
        let copy = |(&entity, position)| PrefabCopy { entity, prefab, position };
        open.copies.extend(entities.iter().zip(0..).map(copy));
    }

    pub(super) fn begin_frame(&mut self, number: u64, world: &World) {
        let last = self.frames.back();
        let steps = Vec::with_capacity(last.map_or(0, |last| last.steps.len()));
        let deltas = Vec::with_capacity(last.map_or(0, |last| last.deltas.len() * 9 / 8));
        self.drop_frames_from(number);
        self.refusal = None;
        self.open = Some(Frame { steps, deltas, ..Frame::new(number) });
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
            &RECORDED,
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
        last.undo(&mut self.sections.state).expect("the state is that after it");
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

    /// What a state may decode to.
    pub(super) fn options(&self) -> ReadOptions {
        let unlimited = ReadOptions::new().max_decoded_size(u64::MAX);
        let options = ReadOptions { limits: self.limits.unwrap_or(unlimited.limits), ..unlimited };
        options.max_file_size(u64::MAX)
    }

    pub(super) fn snapshot(&self, state: &State, purpose: Use) -> Result<Snapshot, SceneError> {
        self.options().snapshot_from_bytes(&self.sections.join(state, purpose))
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
