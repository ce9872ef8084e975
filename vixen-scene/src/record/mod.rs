//! Recordings: the newest state of a world, and a delta for each system that has led to it.

mod bytes;
mod divergence;
mod past;
mod tape;
mod writes;

pub use divergence::Divergence;
pub use writes::{FieldWrite, FieldWrites};

use std::fmt;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use vixen_ecs::__dynamic::{Observer, Reach, observed, with_failure};
use vixen_ecs::{RunError, Schedule, World};

use crate::binary::snapshot::sections::Use;
use crate::diagnostic::SceneError;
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
    /// If a system does. The frame is recorded up to that system.
    pub fn run(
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
        let outcome = outcome.unwrap_or_else(|panic| resume_unwind(panic));
        match &self.tape.refusal {
            Some(why) => Err(with_failure(outcome, "Recording::run", why)),
            None => outcome,
        }
    }

    /// The numbers of the frames that it has, oldest first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + use<'_> {
        self.tape.frames.iter().map(|frame| frame.number)
    }

    /// How many bytes its frames and its copy of the world take.
    pub fn size(&self) -> usize {
        self.tape.size()
    }

    /// Puts `world` back to what it was when `frame` was about to run, as a restore from snapshot
    /// bytes does. It first [clears](World::clear) the world, so an index that hooks keep is made anew. The recording keeps its later frames until they are run again.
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
        let snapshot = self.tape.snapshot(&self.tape.at_start_of(index), Use::Restoring)?;
        world.clear();
        world.restore(&snapshot);
        Ok(())
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames = self.frames().len();
        f.debug_struct("Recording").field("frames", &frames).field("size", &self.size()).finish()
    }
}
