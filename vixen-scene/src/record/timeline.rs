//! A game that a person pauses, steps, and takes back through its recording.

use std::mem;

use vixen_ecs::__dynamic::{Gaps, restore_for_a_look};
use vixen_ecs::{RunError, Schedule, Snapshot, World};

use super::gaps::GapLog;
use super::playhead::{Moment, Playhead};
use super::{FieldWrite, Recording};
use crate::binary::delta::patches;
use crate::binary::snapshot::labels::Concern;
use crate::binary::snapshot::sections::Use;
use crate::diagnostic::SceneError;

/// The game's own world shows the past, so that the game's own code draws it. That fires no hook,
/// so a look changes nothing outside the world's snapshot, and the present comes back exactly.
pub struct Timeline {
    recording: Recording,
    gaps: GapLog,
    /// The number of the frame that the present is about to run.
    next_frame: u64,
    pace: Pace,
    /// While the world shows an earlier moment.
    visit: Option<Visit>,
    /// Whether the present was a recorded frame's start, and so has that frame's inputs.
    has_inputs: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Running,
    Paused,
    /// These two pause after the next frame.
    OneFrame,
    OneSystem,
}

struct Visit {
    playhead: Playhead,
    present: Snapshot,
    gaps_of_present: Gaps,
    /// That of the world when it came to show the moment.
    checksum: u64,
}

/// Which moment the world shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place<'t> {
    pub frame: u64,
    /// The one after which it is. With none, the frame is about to run.
    pub system: Option<&'t str>,
}

impl Timeline {
    pub fn new(most_bytes: usize) -> Self {
        let recording = Recording::new(most_bytes);
        let gaps = GapLog::new(most_bytes / 2);
        Self { recording, gaps, next_frame: 0, pace: Pace::Running, visit: None, has_inputs: false }
    }

    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    pub fn next_frame(&self) -> u64 {
        self.next_frame
    }

    /// Why the last frame is not on it.
    pub fn refusal(&self) -> Option<&str> {
        self.recording.tape.refusal.as_deref()
    }

    pub fn is_running(&self) -> bool {
        self.pace == Pace::Running
    }

    /// Whether the next `run` plays a frame.
    pub fn is_due(&self) -> bool {
        self.pace != Pace::Paused
    }

    pub fn is_in_the_past(&self) -> bool {
        self.visit.is_some()
    }

    fn moment(&self) -> Option<Moment> {
        self.visit.as_ref().map(|visit| visit.playhead.at)
    }

    pub fn place(&self) -> Place<'_> {
        let Some(at) = self.moment() else { return Place { frame: self.next_frame, system: None } };
        let tape = &self.recording.tape;
        let frame = &tape.frames[at.frame];
        let system =
            if at.is_a_start() { None } else { Some(&**tape.author_of(frame, at.steps - 1)) };
        Place { frame: frame.number, system }
    }

    /// Whether the world has been changed while it shows the past. The next move drops that change.
    pub fn is_past_changed(&self, world: &World) -> bool {
        self.visit.as_ref().is_some_and(|visit| visit.checksum != world.checksum())
    }

    /// Plays a frame, if one is due. A failure pauses it.
    pub fn run(
        &mut self,
        schedule: &mut Schedule,
        world: &mut World,
        give_inputs: impl FnOnce(&mut World),
    ) -> Result<(), RunError> {
        if !self.is_due() {
            return Ok(());
        }
        if !mem::take(&mut self.has_inputs) {
            give_inputs(world);
        }
        let frame = self.next_frame;
        self.next_frame += 1;
        self.gaps.note(frame, world);
        let pace = mem::replace(&mut self.pace, Pace::Paused);
        let outcome = self.recording.record(frame, schedule, world);
        if pace == Pace::Running && outcome.is_ok() {
            self.pace = pace;
        } else if pace == Pace::OneSystem
            && let Some(index) = self.recording.tape.index_of(frame)
        {
            // A schedule cannot stop halfway, so the rest of its frame waits in the recording.
            _ = self.go(world, self.system_after(Moment::start_of(index)));
        }
        outcome
    }

    pub fn pause(&mut self) {
        self.pace = Pace::Paused;
    }

    /// It [settles](Self::settle) first.
    pub fn resume(&mut self, world: &mut World) -> Result<bool, SceneError> {
        let is_another = self.settle(world)?;
        self.pace = Pace::Running;
        Ok(is_another)
    }

    /// Makes what the world shows the present, and drops the frames that came after it. From the
    /// middle of a frame, it goes on after that frame. Returns whether that is another present.
    pub fn settle(&mut self, world: &mut World) -> Result<bool, SceneError> {
        let Some(at) = self.moment() else { return Ok(false) };
        let start = if at.is_a_start() { Some(at) } else { self.start_after(at) };
        // Hooks must see the present go, since that is what they know.
        self.go(world, None)?;
        let Some(start) = start else { return Ok(false) };
        let frame = self.recording.tape.frames[start.frame].number;
        if let Err(error) = self.recording.rewind(world, frame) {
            return self.go(world, Some(at)).and(Err(error));
        }
        self.recording.tape.drop_frames_from(frame);
        self.next_frame = frame;
        self.has_inputs = true;
        Ok(true)
    }

    pub fn step_frame(&mut self, world: &mut World) -> Result<(), SceneError> {
        match self.moment() {
            Some(at) => return self.go(world, self.start_after(at)),
            None => self.pace = Pace::OneFrame,
        }
        Ok(())
    }

    /// Goes on to the next system that changes something.
    pub fn step_system(&mut self, world: &mut World) -> Result<(), SceneError> {
        match self.moment() {
            Some(at) => return self.go(world, self.system_after(at)),
            None => self.pace = Pace::OneSystem,
        }
        Ok(())
    }

    /// Shows the start of the first frame from this number on, or else the present.
    pub fn go_to_frame(&mut self, world: &mut World, number: u64) -> Result<(), SceneError> {
        let frames = &self.recording.tape.frames;
        let index = frames.partition_point(|frame| frame.number < number);
        self.go(world, (index < frames.len()).then_some(Moment::start_of(index)))
    }

    /// Shows the start of the last frame before `write` has happened.
    pub fn go_before(&mut self, world: &mut World, write: &FieldWrite) -> Result<(), SceneError> {
        let was_outside = write.step == 0;
        self.go_to_frame(world, write.frame().saturating_sub(was_outside.into()))
    }

    /// `None` is the present.
    fn start_after(&self, at: Moment) -> Option<Moment> {
        let next = at.frame + 1;
        (next < self.recording.tape.frames.len()).then_some(Moment::start_of(next))
    }

    fn system_after(&self, at: Moment) -> Option<Moment> {
        let tape = &self.recording.tape;
        let frame = &tape.frames[at.frame];
        let has_work = |&step: &usize| {
            let mut concerns =
                patches(frame.delta(step)).map(|patch| &tape.sections.labels[patch.section].1);
            concerns.any(|concern| *concern != Concern::Nothing)
        };
        match (at.steps..frame.steps.len()).find(has_work) {
            Some(step) => Some(Moment { steps: step + 1, ..at }),
            None => self.start_after(at),
        }
    }

    /// Has the world show a moment, or the present for `None`. It pauses.
    fn go(&mut self, world: &mut World, moment: Option<Moment>) -> Result<(), SceneError> {
        self.pause();
        if moment == self.moment() {
            return Ok(());
        }
        let tape = &self.recording.tape;
        let Some(moment) = moment else {
            world.restore(&self.visit.take().expect("it is not in the present").present);
            return Ok(());
        };
        let visit = self.visit.get_or_insert_with(|| Visit {
            playhead: Playhead::at_end(tape),
            present: world.snapshot(),
            gaps_of_present: Gaps::of(world),
            checksum: 0,
        });
        visit.playhead.seek(tape, moment);
        let snapshot = match tape.snapshot(&visit.playhead.state, Use::Reading) {
            Ok(snapshot) => snapshot,
            Err(error) => return self.go(world, None).and(Err(error)),
        };
        // An entity that the frame has spawned has those of the next.
        let frame = tape.frames[moment.frame].number;
        let gaps =
            [frame + 1, frame].map(|frame| self.gaps.from(frame).unwrap_or(&visit.gaps_of_present));
        restore_for_a_look(world, &snapshot, &gaps);
        visit.checksum = world.checksum();
        Ok(())
    }
}
