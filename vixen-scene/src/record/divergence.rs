//! Where two recordings of one game part.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use vixen_ecs::{Difference, Entity};

use super::Recording;
use super::tape::{Frame, Tape};
use crate::binary::delta::{Direction, Edit, State, patches};
use crate::binary::snapshot::labels::{Concern, Label};

/// The first thing that differs between two recordings. It comes from [`Recording::first_difference`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    frame: u64,
    system: Arc<str>,
    difference: Difference,
}

impl Divergence {
    /// The frame in which they part, or before which they do.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The system after which they differ, or `"outside"` if they do when the frame begins.
    pub fn system(&self) -> &str {
        &self.system
    }

    /// What differs then. Its first world is that of the recording which was asked.
    pub fn difference(&self) -> &Difference {
        &self.difference
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {}, {}: {}", self.frame, self.system, self.difference)
    }
}

/// A place on a tape.
struct Cursor<'r> {
    tape: &'r Tape,
    frame: usize,
    /// How many of the frame's steps are in `state`.
    step: usize,
    state: State,
}

/// What a step has done, as far as that can make two worlds differ.
type Work<'r> = BTreeMap<&'r Label, Edit<'r>>;

impl<'r> Cursor<'r> {
    fn at_start_of(tape: &'r Tape, frame: usize) -> Self {
        Self { tape, frame, step: 1, state: tape.at_start_of(frame) }
    }

    fn frame(&self) -> &'r Frame {
        &self.tape.frames[self.frame]
    }

    /// Those of the frame's steps that are to come.
    fn authors(&self) -> impl Iterator<Item = &'r Arc<str>> + use<'r> {
        let authors = &self.tape.authors;
        self.frame().steps[self.step..].iter().map(|step| &authors[step.author])
    }

    fn advance(&mut self) -> Work<'r> {
        let delta = self.frame().delta(self.step);
        self.state.apply(delta, Direction::Forward).expect("the deltas are valid");
        self.step += 1;
        let mut work = Work::new();
        for patch in patches(delta) {
            let (label, concern) = &self.tape.sections.labels[patch.section];
            if *concern != Concern::Nothing {
                work.insert(label, patch.edit);
            }
        }
        work
    }

    /// Goes to where the frame at this index is about to run. Returns the work of its first step,
    /// if that is the only one on the way.
    fn advance_to(&mut self, frame: usize) -> Option<Work<'r>> {
        let is_next = frame == self.frame + 1;
        while self.frame < frame {
            while self.step < self.frame().steps.len() {
                self.advance();
            }
            self.frame += 1;
            self.step = 0;
        }
        Some(self.advance()).filter(|_| is_next)
    }
}

struct Comparison<'r> {
    cursors: [Cursor<'r>; 2],
    /// Handles are set aside before any command applies, so a difference in the next ones is the
    /// answer only if the frame shows no other.
    of_handles: Option<Divergence>,
}

impl Comparison<'_> {
    /// Looks at the two states, to which `system` has led.
    fn inspect(&mut self, system: &Arc<str>) -> Option<Divergence> {
        let [ours, theirs] = self.cursors.each_ref().map(|at| at.tape.world(&at.state).ok());
        let (ours, theirs) = ours.zip(theirs)?;
        let frame = self.cursors[0].frame().number;
        for difference in ours.differences(&theirs) {
            let name = difference.component();
            let is_of_handles = difference.entity() == Entity::NONE && name.is_none();
            let divergence = Divergence { frame, system: system.clone(), difference };
            if !is_of_handles {
                return Some(divergence);
            }
            self.of_handles.get_or_insert(divergence);
        }
        None
    }

    /// Equal work on equal states gives equal states, so only other work is inspected.
    fn rest_of_frame(&mut self) -> Option<Divergence> {
        loop {
            let [ours, theirs] = &mut self.cursors;
            let (system, is_alike) = match (ours.authors().next(), theirs.authors().next()) {
                (None, None) => return self.of_handles.take(),
                (Some(own), Some(other)) if own == other => {
                    (own, ours.advance() == theirs.advance())
                }
                (Some(own), _) if !theirs.authors().any(|later| later == own) => {
                    (own, ours.advance().is_empty())
                }
                (_, Some(other)) => (other, theirs.advance().is_empty()),
                (Some(_), None) => unreachable!("the other has no later step"),
            };
            if !is_alike && let Some(divergence) = self.inspect(system) {
                return Some(divergence);
            }
        }
    }
}

impl Recording {
    /// Where this and another recording of the same game first differ, in the frames that both
    /// have. They are compared after each system, in all that [`World::differences`](vixen_ecs::World::differences)
    /// sees of snapshot bytes, and in the events that the system has sent. If they share no
    /// [frame](Self::frames), nothing is compared.
    pub fn first_difference(&self, other: &Self) -> Option<Divergence> {
        let tapes = [&self.tape, &other.tape];
        let indices = |(own, frame): (usize, &Frame)| Some([own, tapes[1].index_of(frame.number)?]);
        let mut common = tapes[0].frames.iter().enumerate().filter_map(indices);
        let first = common.next()?;
        let cursors = [0, 1].map(|side| Cursor::at_start_of(tapes[side], first[side]));
        let outside = &tapes[0].authors[cursors[0].frame().steps[0].author];
        let mut comparison = Comparison { cursors, of_handles: None };
        let mut is_alike = false;
        loop {
            let at_start = if is_alike { None } else { comparison.inspect(outside) };
            if let Some(divergence) = at_start.or_else(|| comparison.rest_of_frame()) {
                return Some(divergence);
            }
            let next = common.next()?;
            let [ours, theirs] = [0, 1].map(|side| comparison.cursors[side].advance_to(next[side]));
            is_alike = ours.is_some() && ours == theirs;
        }
    }
}
