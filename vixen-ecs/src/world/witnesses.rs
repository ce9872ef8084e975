//! Telling those who keep handles outside the world that a restore may have taken those back.
//!
//! A restore hands out the same handles again, so one that was made after the snapshot would come
//! to name another entity.
#![doc(hidden)]

use std::mem;
use std::sync::Weak;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::World;

pub trait Witness: Send + Sync {
    /// Looks at a world that has just been restored. Says whether all its handles are still good.
    fn check(&self, world: &World) -> bool;
}

/// A point in the life of one world. The default is of none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moment {
    world: u64,
    /// No restore turns this back.
    clock: u64,
}

pub(crate) struct Witnesses {
    pub(crate) now: Moment,
    /// Each with the time since which every state of the world has had its handles, if there is one.
    all: Vec<(Weak<dyn Witness>, Option<u64>)>,
}

impl Witnesses {
    pub(super) fn new() -> Self {
        static NEXT_WORLD: AtomicU64 = AtomicU64::new(1);
        Self { now: Moment { world: NEXT_WORLD.fetch_add(1, Relaxed), clock: 0 }, all: Vec::new() }
    }

    fn tick(&mut self) -> u64 {
        self.now.clock += 1;
        self.now.clock
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.forget_dropped();
        self.all.shrink_to_fit();
    }

    fn forget_dropped(&mut self) {
        self.all.retain(|(witness, _)| witness.strong_count() > 0);
    }
}

/// Has `witness` check each restore that may go back to before now, until it is dropped.
pub fn watch_restores(world: &mut World, witness: Weak<dyn Witness>) {
    let witnesses = &mut world.witnesses;
    if witnesses.all.len() == witnesses.all.capacity() {
        witnesses.forget_dropped();
        witnesses.all.reserve(witnesses.all.len());
    }
    let since = witnesses.tick();
    witnesses.all.push((witness, Some(since)));
}

/// Differs once a restore, a save or another world has taken the place of a world's state.
#[derive(Clone, Copy, PartialEq)]
pub struct Era {
    world: u64,
    replacements: u64,
}

impl World {
    #[inline]
    pub(crate) fn era(&self) -> Era {
        Era { world: self.witnesses.now.world, replacements: self.restores + self.saves_loaded }
    }

    /// Whether the moment is known to be of another world.
    pub(crate) fn is_foreign(&self, moment: Moment) -> bool {
        ![self.witnesses.now.world, Moment::default().world].contains(&moment.world)
    }

    /// Has the witnesses check a snapshot that was `taken` then, and has just been restored.
    pub(crate) fn tell_witnesses(&mut self, taken: Moment) {
        let is_own = taken.world == self.witnesses.now.world;
        let mut all = mem::take(&mut self.witnesses.all);
        for (witness, since) in &mut all {
            let is_sure = is_own && since.is_some_and(|since| since <= taken.clock);
            if !is_sure && let Some(witness) = witness.upgrade() {
                *since = witness.check(self).then(|| self.witnesses.tick());
            }
        }
        self.witnesses.all = all;
    }
}
