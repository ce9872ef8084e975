//! What can go wrong in a run.

use std::any::Any;
use std::error::Error as StdError;
use std::fmt;
use std::panic::Location;
use std::sync::{Mutex, PoisonError};

use super::name::{SystemName, shown_place};
use crate::error::{Error, ErrorKind};
use crate::storage::Tick;
use crate::world::Unclaimed;

/// What went wrong in a run: the systems and commands that failed, or the resources that were
/// missing.
#[derive(Clone, PartialEq, Eq)]
pub struct RunError(Vec<RunFailure>);

/// One entry of a [`RunError`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunFailure {
    system: String,
    place: Option<&'static Location<'static>>,
    error: Error,
}

impl RunError {
    /// The failures, in the order in which they happened.
    pub fn failures(&self) -> &[RunFailure] {
        &self.0
    }

    pub(crate) fn with(outcome: Result<(), Self>, system: &'static str, error: Error) -> Self {
        let mut failures = outcome.err().map(|earlier| earlier.0).unwrap_or_default();
        failures.push(RunFailure::new(&SystemName::new(system), error));
        Self(failures)
    }

    pub(super) fn unless_empty(failures: Vec<RunFailure>) -> Result<(), Self> {
        if failures.is_empty() { Ok(()) } else { Err(Self(failures)) }
    }
}

impl RunFailure {
    #[cold]
    pub(super) fn new(system: &SystemName, error: Error) -> Self {
        Self { system: system.to_string(), place: system.place, error }
    }

    #[cold]
    pub(super) fn of_unclaimed(Unclaimed { system, event }: Unclaimed) -> Self {
        let message = format_args!(
            "the loaded save has unread `{event}` events for it, but no schedule that has run has \
             a reader of that name; give the reader its old name with `named`, or if its schedule \
             runs seldom, call `attach` on that before the first frame"
        );
        Self {
            system: system.into(),
            place: None,
            error: Error::new(ErrorKind::EventsLost, message),
        }
    }

    /// The [name](crate::IntoSystem::named) of the system.
    pub fn system(&self) -> &str {
        &self.system
    }

    /// What the world refused, or what the system returned. A foreign error is of the kind
    /// [`ErrorKind::SystemFailed`], and keeps its message.
    pub fn error(&self) -> &Error {
        &self.error
    }
}

impl fmt::Display for RunFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in the system `{}`{}: {}", self.system, shown_place(self.place), self.error)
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

/// The failures of a run so far. Each has the tick of its system, which puts them in order
/// whichever thread came first.
#[derive(Default)]
pub(super) struct Failures(Mutex<Vec<(Tick, RunFailure)>>);

impl Failures {
    #[inline]
    pub(super) fn report<'a>(&'a self, system: &'a SystemName, tick: Tick) -> Report<'a> {
        Report { failures: self, system, tick }
    }

    #[cold]
    fn push(&self, tick: Tick, failure: RunFailure) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((tick, failure));
    }

    /// Moves them to the end of `settled`, in order.
    #[inline]
    pub(super) fn settle(&mut self, settled: &mut Vec<RunFailure>) {
        let failures = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !failures.is_empty() {
            failures.sort_by_key(|&(tick, _)| tick);
            settled.extend(failures.drain(..).map(|(_, failure)| failure));
        }
    }
}

/// Where one system's failures go.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    failures: &'a Failures,
    pub(super) system: &'a SystemName,
    tick: Tick,
}

impl Report<'_> {
    pub(super) fn fail(self, error: Error) {
        self.failures.push(self.tick, RunFailure::new(self.system, error));
    }

    /// For what a system returned, which is given as both arguments. Vixen's own errors stay whole.
    #[cold]
    pub(super) fn fail_with(self, error: &dyn Any, message: &dyn fmt::Display) {
        if let Some(RunError(nested)) = unboxed(error) {
            return nested
                .iter()
                .for_each(|failure| self.failures.push(self.tick, failure.clone()));
        }
        let other = || Error::new(ErrorKind::SystemFailed, format_args!("{message:#}"));
        self.fail(unboxed(error).cloned().unwrap_or_else(other));
    }
}

/// The `E` that `error` is, or is a box of.
fn unboxed<E: StdError + 'static>(error: &dyn Any) -> Option<&E> {
    error
        .downcast_ref()
        .or_else(|| error.downcast_ref::<Box<dyn StdError>>()?.downcast_ref())
        .or_else(|| error.downcast_ref::<Box<dyn StdError + Send + Sync>>()?.downcast_ref())
}
