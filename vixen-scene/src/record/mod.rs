//! Recordings: the newest state of a world, and a delta for each system that has led to it.

mod bytes;
mod divergence;
mod gaps;
mod playhead;
mod search;
mod tape;
#[doc(hidden)]
pub(crate) mod timeline;
mod writes;

pub use divergence::Divergence;
pub use writes::{FieldWrite, FieldWrites};

use std::any::Any;
use std::fmt;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use vixen_ecs::__dynamic::{Observer, Reach, observed, restore_as_a_load, with_failure};
use vixen_ecs::{Entity, RunError, Schedule, World};

use crate::binary::snapshot::sections::Use;
use crate::diagnostic::SceneError;
use crate::live::source_file::SourceFile;
use playhead::{Moment, Playhead};
use tape::Tape;

/// The last frames of a game, with what each system has changed in them.
///
/// It holds what [snapshot bytes](crate::SnapshotBytes) do, so it needs no inputs and runs nothing
/// again. The changes of a command, and of its hooks, are those of the system that queued it. The
/// changes between runs are those of `"outside"`.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// use vixen_scene::Recording;
///
/// #[derive(Clone, Zeroable, Component)]
/// struct Walker { speed: f32 }
///
/// let halve = |mut walkers: Query<&mut Walker>| walkers.for_each(|walker| walker.speed /= 2.0);
/// let mut schedule = Schedule::new().add_system(halve.named("mud"));
/// let mut world = World::new();
/// let goblin = world.spawn(Walker { speed: 8.0 });
///
/// let mut recording = Recording::new(1 << 20);
/// for frame in 0..3 {
///     recording.run(frame, &mut schedule, &mut world)?;
/// }
/// let last = recording.writes(goblin, "Walker.speed")?.next().unwrap();
/// assert_eq!(last.to_string(), "frame 2, mud: 2.0 -> 1.0");
///
/// recording.rewind(&mut world, 1)?;
/// assert_eq!(world.get::<Walker>(goblin).unwrap().speed, 4.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Recording {
    tape: Tape,
}

/// A tape while its world runs.
struct Recorder(Mutex<Tape>);

impl Recorder {
    fn tape(&self) -> MutexGuard<'_, Tape> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Recorder {
    fn observe(&self, world: &World, author: &str, reach: Reach<'_>) {
        self.tape().add_step(world, author, reach);
    }

    fn observe_instance(&self, prefab: &dyn Any, entities: &[Entity]) {
        if let Some(file) = prefab.downcast_ref().and_then(SourceFile::of) {
            self.tape().add_instance(file, entities);
        }
    }
}

impl Recording {
    /// One that keeps the newest frames that fit in so many bytes, and always the last.
    pub fn new(most_bytes: usize) -> Self {
        Self { tape: Tape::new(most_bytes) }
    }

    /// As [`Schedule::run`], with the same result, and records that as `frame`. A number that has
    /// come before, as after a rollback, replaces its frame and those after it.
    ///
    /// # Errors
    /// As [`Schedule::run`]. Also if the world has a value that [snapshot bytes](crate::SnapshotBytes::to_bytes)
    /// cannot carry, or a system replaces the `World` with another. The frame has then run, and is not recorded.
    ///
    /// # Panics
    /// If a system does. The frame is recorded up to its panic.
    pub fn run(
        &mut self,
        frame: u64,
        schedule: &mut Schedule,
        world: &mut World,
    ) -> Result<(), RunError> {
        let outcome = self.record(frame, schedule, world);
        match &self.tape.refusal {
            Some(why) => Err(with_failure(outcome, "Recording::run", why)),
            None => outcome,
        }
    }

    /// Gives the schedule's own outcome, whether or not the frame could be recorded.
    fn record(
        &mut self,
        frame: u64,
        schedule: &mut Schedule,
        world: &mut World,
    ) -> Result<(), RunError> {
        let recorder = Arc::new(Recorder(Mutex::new(mem::take(&mut self.tape))));
        let observer: Arc<dyn Observer> = recorder.clone();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            recorder.tape().begin_frame(frame, world);
            let (outcome, has_seen_all) = observed(world, &observer, |world| schedule.run(world));
            if !has_seen_all {
                recorder.tape().refuse(
                    "a system has replaced the `World`; have it call `clear` or `restore` instead",
                );
            }
            outcome
        }));
        self.tape = mem::take(&mut recorder.tape());
        self.tape.end_frame();
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// The numbers of the frames that it has, oldest first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + use<'_> {
        self.tape.frames.iter().map(|frame| frame.number)
    }

    /// How many bytes its frames and its copy of the world take.
    pub fn size(&self) -> usize {
        self.tape.size()
    }

    /// Puts `world` back to what it was when `frame` was about to run, in all that snapshot bytes
    /// hold. Hooks fire as for a [`clear`](World::clear) and a load, so they make their indexes anew.
    /// The recording keeps its later frames until they are run again.
    ///
    /// # Errors
    /// If it lacks the frame, or an event that does not derive `Event` was unread at its start.
    /// The world is then unchanged.
    pub fn rewind(&self, world: &mut World, frame: u64) -> Result<(), SceneError> {
        let Some(index) = self.tape.index_of(frame) else {
            return Err(match self.frames().next().zip(self.frames().next_back()) {
                Some((first, last)) => SceneError::new(format_args!(
                    "the recording has no frame {frame}; its first is {first} and its last is {last}"
                )),
                None => SceneError::new("the recording has no frames; call `run` first"),
            });
        };
        if let Some(why) = &self.tape.frames[index].flaw {
            return Err(SceneError::new(format_args!("cannot go back to frame {frame}: {why}")));
        }
        let start = Playhead::at(&self.tape, Moment::start_of(index));
        let snapshot = self.tape.snapshot(&start.state, Use::Restoring)?;
        restore_as_a_load(world, &snapshot);
        Ok(())
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames = self.frames().len();
        f.debug_struct("Recording").field("frames", &frames).field("size", &self.size()).finish()
    }
}
