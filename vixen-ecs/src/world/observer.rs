//! Showing a world to an observer after each system of a schedule.
#![doc(hidden)]

use std::any::Any;
use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use super::World;
use crate::entity::Entity;
use crate::stopwatch::Stopwatch;
use crate::storage::Reach;
use crate::unwind::FirstPanic;

pub trait Observer: Send + Sync {
    /// Whatever has changed since the last call is the work of `author`.
    fn observe(&self, world: &World, author: &str, reach: Reach<'_>);

    /// `entities` are new copies of those of `prefab`, in its order.
    fn observe_instance(&self, prefab: &dyn Any, entities: &[Entity]);
}

pub(crate) struct Observation {
    /// A system may move the world away, and this with it.
    observer: Weak<dyn Observer>,
    /// Who has the whole world now, and so may run a schedule of its own.
    author: Option<String>,
    /// The time that the observer has taken, which is no system's.
    spent: Mutex<Duration>,
}

/// Has `observer` see each schedule that `run` runs, with its systems one at a time. It also says
/// whether the observer has seen all, as it has unless a system has put another world in the place of this.
pub fn observed<R>(
    world: &mut World,
    observer: &Arc<dyn Observer>,
    run: impl FnOnce(&mut World) -> R,
) -> (R, bool) {
    let own =
        Observation { observer: Arc::downgrade(observer), author: None, spent: Mutex::default() };
    let outer = world.observation.replace(Box::new(own));
    let mut panic = FirstPanic::default();
    let result = panic.catch(|| run(world));
    if result.is_none() {
        panic.catch(|| world.show_work_so_far());
    }
    let last = std::mem::replace(&mut world.observation, outer);
    panic.resume();
    let has_seen_all = last.is_some_and(|last| last.observer.ptr_eq(&Arc::downgrade(observer)));
    (result.expect("nothing panicked"), has_seen_all)
}

/// Tells the observer, if there is one, which prefab the last `Batch::instantiate` was of.
#[inline]
pub fn show_instance(world: &World, prefab: &dyn Any) {
    if let Some(observation) = &world.observation
        && let Some(observer) = observation.observer.upgrade()
    {
        observer.observe_instance(prefab, &world.spare_handles);
    }
}

impl World {
    /// A hook meets the world in the middle of a change, which is no state of it.
    #[inline]
    pub(crate) fn is_observed(&self) -> bool {
        self.observation.is_some() && !self.is_in_hook()
    }

    pub(crate) fn show(&self, author: &str, reach: Reach<'_>) {
        if let Some(observation) = &self.observation
            && let Some(observer) = observation.observer.upgrade()
        {
            let mut watch = Stopwatch::start_if(true);
            observer.observe(self, author, reach);
            watch.lap(&mut observation.spent.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    #[inline]
    pub(crate) fn time_of_observer(&self) -> Duration {
        let Some(observation) = &self.observation else { return Duration::ZERO };
        *observation.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Shows what has been done so far by whoever is about to run a schedule.
    pub(crate) fn show_work_so_far(&self) {
        if let Some(observation) = &self.observation
            && let Some(author) = &observation.author
        {
            self.show(author, Reach::Stamped);
        }
    }

    /// Does work that has the whole world, and if `is_shown`, shows it as that of `author`.
    #[inline(always)]
    pub(crate) fn work_as<R>(
        &mut self,
        author: impl Display,
        is_shown: bool,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = self.begin_work_if(is_shown, &author);
        let result = work(self);
        if is_shown {
            self.end_work(outer);
        }
        result
    }

    /// Returns who had the world before, for [`end_work`](Self::end_work).
    #[inline(always)]
    pub(crate) fn begin_work_if(&mut self, is_shown: bool, author: &dyn Display) -> Option<String> {
        if is_shown { self.begin_work(author) } else { None }
    }

    #[cold]
    fn begin_work(&mut self, author: &dyn Display) -> Option<String> {
        self.observation.as_mut()?.author.replace(author.to_string())
    }

    #[cold]
    pub(crate) fn end_work(&mut self, outer: Option<String>) {
        self.show_work_so_far();
        if let Some(observation) = &mut self.observation {
            observation.author = outer;
        }
    }
}
