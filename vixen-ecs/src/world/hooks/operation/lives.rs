//! What the hooks of each planned component have been told so far.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::{MOST_KEPT, recycle};
use crate::entity::Entity;
use crate::storage::Attachment;
use crate::world::hooks::Delivery;

/// Searching this many is faster than indexing them.
const MOST_UNINDEXED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    OwedAdd,
    Attached,
    Gone,
}

pub(super) struct Life {
    pub(super) entity: Entity,
    pub(super) attachment: Attachment,
    pub(super) progress: Progress,
    /// Whether it was attached during the operations in progress.
    pub(super) is_new: bool,
    pub(super) is_detaching: bool,
    /// The scene that it has entered and not left.
    pub(super) scene: Entity,
    /// Looked up only before a change that may alter it.
    pub(super) is_active: Option<bool>,
    /// A paired event that some hooks have yet to see. They see it before the next one.
    pub(super) unfinished: Option<Delivery>,
}

impl Life {
    #[inline]
    pub(super) fn is_attached(&self) -> bool {
        self.progress != Progress::Gone && !self.is_detaching
    }

    fn key(&self) -> (Entity, Attachment) {
        (self.entity, self.attachment)
    }
}

/// Most operations never look a life up, so they are indexed only when one does.
#[derive(Default)]
pub(super) struct Lives {
    all: Vec<Life>,
    /// The latest of each component, among the first `indexed`.
    index: FxHashMap<(Entity, Attachment), usize>,
    indexed: usize,
}

impl Lives {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    #[inline]
    pub(super) fn push(&mut self, life: Life) -> usize {
        self.all.push(life);
        self.all.len() - 1
    }

    /// The life of a component, unless it has none or that has ended.
    pub(super) fn find(&mut self, entity: Entity, attachment: Attachment) -> Option<usize> {
        if self.all.len() - self.indexed > MOST_UNINDEXED {
            self.index.extend(self.all[self.indexed..].iter().map(Life::key).zip(self.indexed..));
            self.indexed = self.all.len();
        }
        let key = (entity, attachment);
        let recent = (self.indexed..self.all.len()).rfind(|&life| self.all[life].key() == key);
        let latest = recent.or_else(|| self.index.get(&key).copied());
        latest.filter(|&life| self.all[life].progress != Progress::Gone)
    }

    pub(super) fn end(&mut self, entity: Entity, attachment: Attachment) {
        if let Some(life) = self.find(entity, attachment) {
            self.all[life].progress = Progress::Gone;
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        if self.indexed > 0 {
            self.clear_index();
        }
        recycle(&mut self.all);
    }

    fn clear_index(&mut self) {
        if self.index.capacity() > MOST_KEPT {
            self.index = FxHashMap::default();
        }
        // One by one, because clearing a map costs as much as its capacity.
        self.all[..self.indexed].iter().for_each(|life| _ = self.index.remove(&life.key()));
        self.indexed = 0;
    }
}

impl Index<usize> for Lives {
    type Output = Life;

    #[inline]
    fn index(&self, life: usize) -> &Life {
        &self.all[life]
    }
}

impl IndexMut<usize> for Lives {
    #[inline]
    fn index_mut(&mut self, life: usize) -> &mut Life {
        &mut self.all[life]
    }
}
