//! Running one system, and what can go wrong in any run.

#![allow(unsafe_code)]

use std::fmt;

use super::IntoSystem;
use super::function::{Bound, System};
use super::queue::Queue;
use crate::error::Error;
use crate::query::TypeKey;
use crate::unwind::FirstPanic;
use crate::world::World;

/// What went wrong in a run: the commands that failed, or the resources that were missing.
#[derive(Clone, PartialEq, Eq)]
pub struct RunError(Vec<RunFailure>);

/// One entry of a [`RunError`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunFailure {
    pub(super) system: &'static str,
    pub(super) error: Error,
}

impl RunError {
    /// The failures, in the order in which they happened.
    pub fn failures(&self) -> &[RunFailure] {
        &self.0
    }

    pub(super) fn unless_empty(failures: Vec<RunFailure>) -> Result<(), Self> {
        if failures.is_empty() { Ok(()) } else { Err(Self(failures)) }
    }
}

impl RunFailure {
    /// The name of the system, with its module path.
    pub fn system(&self) -> &str {
        self.system
    }

    /// What the world refused.
    pub fn error(&self) -> &Error {
        &self.error
    }

    pub(super) fn if_missing(
        world: &World,
        resource: TypeKey,
        system: &'static str,
    ) -> Option<Self> {
        let is_missing = !world.resources.contains(resource.id);
        is_missing.then(|| Self { system, error: Error::missing_resource(resource.name) })
    }
}

impl fmt::Display for RunFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in the system `{}`: {}", self.system, self.error)
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(RunFailure::to_string).collect::<Vec<_>>().join("\n"))
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` are readable.
impl fmt::Debug for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for RunError {}

/// Runs `systems`, and then applies what they queued. If they panic, it is dropped instead.
pub(super) fn run_then_apply(
    world: &mut World,
    queue: &mut Queue,
    failures: &mut Vec<RunFailure>,
    systems: impl FnOnce(&mut World, &mut Queue),
) {
    let mut panic = FirstPanic::default();
    match panic.catch(|| systems(world, queue)) {
        Some(()) => queue.apply(world, failures),
        None => queue.discard(world, &mut panic),
    }
    panic.resume();
}

/// # Systems
impl World {
    /// Runs one system, and applies its commands. For a game's loop, use a
    /// [`Schedule`](crate::Schedule): here `Added` and `Changed` mean ever, and a `Local` is new.
    ///
    /// # Errors
    /// If a resource is missing, in which case the system does not run, or a command fails.
    ///
    /// # Panics
    /// If the system's own parameters conflict.
    pub fn run<Marker>(&mut self, system: impl IntoSystem<Marker>) -> Result<(), RunError> {
        let (mut system, claims) = Bound::new(system);
        let missing = claims
            .required_resources()
            .filter_map(|key| RunFailure::if_missing(self, key, claims.name));
        RunError::unless_empty(missing.collect())?;
        let mut failures = Vec::new();
        system.run_exclusive(self);
        run_then_apply(self, &mut Queue::default(), &mut failures, |world, queue| {
            // SAFETY: the world is borrowed mutably, and this is the only system.
            unsafe { system.run_shared(world, world.storage.tick, 0, Some(queue)) }
        });
        RunError::unless_empty(failures)
    }
}
