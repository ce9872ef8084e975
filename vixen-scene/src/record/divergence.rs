//! Where two recordings of one game part.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use vixen_ecs::{Difference, Entity};

use super::Recording;
use super::playhead::{Moment, Playhead};
use super::tape::{Frame, Tape};
use crate::binary::delta::{Edit, patches};
use crate::binary::snapshot::labels::{Concern, Label};

/// The first thing that differs between two recordings. It comes from [`Recording::first_difference`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    frame: u64,
    system: Arc<str>,
    difference: Difference,
    sequel: Option<Box<Self>>,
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

    /// If this is of an order, of handles or of events, where the checksums first differ after it.
    pub fn sequel(&self) -> Option<&Self> {
        self.sequel.as_deref()
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {}, {}: {}", self.frame, self.system, self.difference)?;
        match &self.sequel {
            Some(sequel) => write!(f, "\nthe values part in {sequel}"),
            None => Ok(()),
        }
    }
}

/// One of the two recordings.
struct Side<'r> {
    tape: &'r Tape,
    playhead: Playhead,
}

/// What a step has done, as far as that can make two worlds differ.
type Work<'r> = BTreeMap<&'r Label, Edit<'r>>;

/// The index of one frame on each tape.
type CommonFrame = [usize; 2];

impl<'r> Side<'r> {
    fn frame(&self) -> &'r Frame {
        &self.tape.frames[self.playhead.at.frame]
    }

    /// Those of the frame's steps that are to come.
    fn authors(&self) -> impl Iterator<Item = &'r Arc<str>> + use<'r> {
        let tape = self.tape;
        let frame = self.frame();
        (self.playhead.at.steps..frame.steps.len()).map(move |step| tape.author_of(frame, step))
    }

    fn advance(&mut self) -> Work<'r> {
        let mut work = Work::new();
        for patch in patches(self.playhead.forward(self.tape).delta()) {
            let (label, concern) = &self.tape.sections.labels[patch.section];
            if *concern != Concern::Nothing {
                work.insert(label, patch.edit);
            }
        }
        work
    }

    /// Goes from the end of a frame to where the one at this index is about to run. Returns the
    /// work of the step between them, if there is only one.
    fn advance_to(&mut self, frame: usize) -> Option<Work<'r>> {
        if frame == self.playhead.at.frame + 1 {
            return Some(self.advance());
        }
        self.playhead.seek(self.tape, Moment::start_of(frame));
        None
    }
}

struct Comparison<'r> {
    sides: [Side<'r>; 2],
    /// Whether it passes over what leaves the checksums equal.
    seeks_values: bool,
    /// Whether they were equal at the last difference that it has found.
    had_equal_checksums: bool,
    /// Handles are set aside before any command applies, so a difference in the next ones is the
    /// answer only if the frame shows no other.
    of_handles: Option<Divergence>,
}

impl Comparison<'_> {
    fn go_to(&mut self, frame: CommonFrame) {
        for (side, index) in self.sides.iter_mut().zip(frame) {
            side.playhead.seek(side.tape, Moment::start_of(index));
        }
    }

    /// Looks at the two states, to which `system` has led.
    fn inspect(&mut self, system: &Arc<str>) -> Option<Divergence> {
        let [ours, theirs] =
            self.sides.each_ref().map(|side| side.tape.world(&side.playhead.state));
        let (ours, theirs) = ours.ok().zip(theirs.ok())?;
        self.had_equal_checksums = ours.checksum() == theirs.checksum();
        if self.seeks_values && self.had_equal_checksums {
            return None;
        }
        let frame = self.sides[0].frame().number;
        for difference in ours.differences(&theirs) {
            let name = difference.component();
            let is_of_handles = difference.entity() == Entity::NONE && name.is_none();
            let divergence = Divergence { frame, system: system.clone(), difference, sequel: None };
            if !is_of_handles {
                return Some(divergence);
            }
            self.of_handles.get_or_insert(divergence);
        }
        None
    }

    fn inspect_start(&mut self) -> Option<Divergence> {
        let ours = &self.sides[0];
        self.inspect(ours.tape.author_of(ours.frame(), 0))
    }

    /// Equal work on equal states gives equal states, so only other work is inspected.
    fn rest_of_frame(&mut self) -> Option<Divergence> {
        loop {
            let [ours, theirs] = &mut self.sides;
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
            // With rows in another order, the same bytes are other work.
            let is_alike = is_alike && !self.seeks_values;
            if !is_alike && let Some(divergence) = self.inspect(system) {
                return Some(divergence);
            }
        }
    }

    /// It starts at the first of `frames`, and also gives those from that of the difference on.
    fn first<'f>(
        &mut self,
        mut frames: &'f [CommonFrame],
    ) -> Option<(Divergence, &'f [CommonFrame])> {
        let mut is_alike = false;
        loop {
            let at_start = if is_alike { None } else { self.inspect_start() };
            if let Some(divergence) = at_start.or_else(|| self.rest_of_frame()) {
                return Some((divergence, frames));
            }
            frames = &frames[1..];
            let next = frames.first()?;
            let [ours, theirs] = [0, 1].map(|side| self.sides[side].advance_to(next[side]));
            is_alike = ours.is_some() && ours == theirs;
        }
    }

    /// The first of `frames` begins with equal values. As every step may differ from here on, it
    /// looks only at their starts, and then into the one frame that has made them unequal.
    fn first_of_values(&mut self, frames: &[CommonFrame]) -> Option<Divergence> {
        self.seeks_values = true;
        self.of_handles = None;
        let mut last_equal = frames[0];
        let mut at_start = None;
        for &next in &frames[1..] {
            self.go_to(next);
            at_start = self.inspect_start();
            if at_start.is_some() {
                break;
            }
            last_equal = next;
        }
        self.go_to(last_equal);
        self.rest_of_frame().or(at_start)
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
        let common = Vec::from_iter(tapes[0].frames.iter().enumerate().filter_map(indices));
        let sides = tapes.map(|tape| Side { tape, playhead: Playhead::at_end(tape) });
        let mut comparison =
            Comparison { sides, seeks_values: false, had_equal_checksums: false, of_handles: None };
        comparison.go_to(*common.first()?);
        let (mut divergence, later) = comparison.first(&common)?;
        if comparison.had_equal_checksums {
            divergence.sequel = comparison.first_of_values(later).map(Box::new);
        }
        Some(divergence)
    }
}
