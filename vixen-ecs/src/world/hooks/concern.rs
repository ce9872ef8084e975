//! Whether a hook is concerned.
//!
//! Each type has a set of the events that it has hooks for. The set of a bundle or of an entity is
//! the union of its types', and a change concerns a hook if it can fire an event in that set.

use super::HookEvent;
use crate::entity::Entity;
use crate::storage::{
    Attachment, Bundle, ComponentType, InfoOf, NAME_BUCKETS, Storage, grown_to, name_bucket,
};
use crate::world::{SceneRoot, World};

/// A set of events.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::world) struct Events(u16);

impl Events {
    pub(in crate::world) const NONE: Self = Self(0);
    pub(in crate::world) const ALL: Self = Self((1 << HookEvent::COUNT) - 1);
    /// No event, but in the set of `SceneRoot`: it changes the scene of what lies under it.
    pub(in crate::world) const SCOPE: Self = Self::numbered(HookEvent::COUNT);

    pub(in crate::world) const fn of(events: &[HookEvent]) -> Self {
        match events {
            [] => Self::NONE,
            [first, rest @ ..] => Self::numbered(*first as usize).and(Self::of(rest)),
        }
    }

    pub(super) const fn numbered(event: usize) -> Self {
        Self(1 << event)
    }

    #[inline]
    pub(in crate::world) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub(in crate::world) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<Self> for Events {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::and)
    }
}

/// The events that have hooks, indexed so that most answers take one load.
pub(in crate::world) struct Watched {
    /// The types whose set is not empty.
    types: Vec<&'static ComponentType>,
    /// Those of them that live outside the tables.
    loose: Vec<&'static ComponentType>,
    by_id: Vec<Events>,
    /// The union over the types in each `name_bucket`, which a bundle knows at compile time.
    by_bucket: [Events; NAME_BUCKETS],
    by_table: Vec<Option<InTable>>,
    of_no_type: Events,
    of_any: Events,
}

struct InTable {
    events: Events,
    /// The watched ones, by name.
    types: Box<[(&'static ComponentType, Events)]>,
}

impl Default for Watched {
    fn default() -> Self {
        let mut watched = Self {
            types: Vec::new(),
            loose: Vec::new(),
            by_id: Vec::new(),
            by_bucket: [Events::NONE; NAME_BUCKETS],
            by_table: Vec::new(),
            of_no_type: Events::NONE,
            of_any: Events::NONE,
        };
        watched.set(Some(ComponentType::of::<SceneRoot>()), Events::NONE);
        watched
    }
}

impl Watched {
    #[inline]
    pub(in crate::world) fn of_type(&self, ty: &ComponentType) -> Events {
        self.by_id.get(ty.id).copied().unwrap_or_default()
    }

    /// Records which events a type, or no type, now has hooks for.
    pub(super) fn set(&mut self, ty: Option<&'static ComponentType>, mut events: Events) {
        if let Some(ty) = ty {
            if ty == ComponentType::of::<SceneRoot>() {
                events = events.and(Events::SCOPE);
            }
            if std::mem::replace(grown_to(&mut self.by_id, ty.id), events) == events {
                return;
            }
            self.types.retain(|&other| other != ty);
            self.types.extend(Some(ty).filter(|_| events != Events::NONE));
            self.loose = self.types.iter().copied().filter(|ty| !ty.is_in_tables()).collect();
            let bucket = name_bucket(ty.name);
            let alike = self.types.iter().filter(|other| name_bucket(other.name) == bucket);
            self.by_bucket[bucket] = alike.map(|ty| self.of_type(ty)).collect();
            self.by_table.clear();
        } else {
            self.of_no_type = events;
        }
        self.of_any =
            self.types.iter().map(|ty| self.of_type(ty)).chain([self.of_no_type]).collect();
    }

    /// What is watched in the table of a live entity.
    #[inline]
    fn in_table(&mut self, storage: &Storage, entity: Entity) -> Option<&InTable> {
        let table = storage.locate(entity)?.table;
        if self.by_table.get(table as usize).is_none_or(Option::is_none) {
            self.learn(table as usize, &storage.tables()[table].key().types);
        }
        self.by_table[table as usize].as_ref()
    }

    #[cold]
    fn learn(&mut self, table: usize, types: &[&'static ComponentType]) {
        let events = types.iter().map(|ty| self.of_type(ty)).collect();
        let types = types
            .iter()
            .map(|&ty| (ty, self.of_type(ty)))
            .filter(|watched| watched.1 != Events::NONE)
            .collect();
        *grown_to(&mut self.by_table, table) = Some(InTable { events, types });
    }

    /// Replaces `found` with what the entity holds that has a hook for one of `events`, by name.
    #[inline(always)]
    pub(in crate::world) fn list(
        &mut self,
        storage: &Storage,
        entity: Entity,
        events: Events,
        found: &mut Vec<Attachment>,
    ) {
        found.clear();
        if let Some(table) = self.in_table(storage, entity) {
            for &(ty, own) in &table.types {
                if own.meets(events) {
                    found.push(ty.into());
                }
            }
        }
        if !self.loose.is_empty() {
            self.list_loose(storage, entity, events, found);
        }
    }

    fn list_loose(
        &self,
        storage: &Storage,
        entity: Entity,
        events: Events,
        found: &mut Vec<Attachment>,
    ) {
        let in_table = found.len();
        for ty in self.loose.iter().filter(|ty| self.of_type(ty).meets(events)) {
            found.extend(storage.held_of(entity, ty));
        }
        if found.len() > in_table {
            found.sort_by_key(|attachment| attachment.ty);
        }
    }
}

/// What a change is made to.
pub(in crate::world) trait Subject {
    /// Whether it has a hook for one of `events`. A wrong "yes" costs only time.
    fn hears(self, events: Events, watched: &mut Watched, storage: &Storage) -> bool;
}

/// Whatever there is in the world.
pub(in crate::world) struct Anything;

impl Subject for Anything {
    #[inline]
    fn hears(self, events: Events, watched: &mut Watched, _: &Storage) -> bool {
        watched.of_any.meets(events)
    }
}

impl Subject for &ComponentType {
    #[inline]
    fn hears(self, events: Events, watched: &mut Watched, _: &Storage) -> bool {
        watched.of_type(self).meets(events)
    }
}

impl<B: Bundle> Subject for InfoOf<B> {
    #[inline]
    fn hears(self, events: Events, watched: &mut Watched, _: &Storage) -> bool {
        B::any_bucket(&|bucket| watched.by_bucket[bucket].meets(events))
    }
}

impl Subject for Entity {
    #[inline]
    fn hears(self, events: Events, watched: &mut Watched, storage: &Storage) -> bool {
        Anything.hears(events, watched, storage)
            && (watched.of_no_type.meets(events)
                || watched.in_table(storage, self).is_some_and(|table| table.events.meets(events))
                || watched.loose.iter().any(|ty| {
                    watched.of_type(ty).meets(events)
                        && (storage.held_of(self, ty).next().is_some()
                            || storage.is_target_of(self, ty))
                }))
    }
}

impl World {
    /// Whether `subject` has a hook for one of `events`. Every structural call asks this.
    #[inline]
    pub(in crate::world) fn concerns(&mut self, subject: impl Subject, events: Events) -> bool {
        self.storage.home.check();
        subject.hears(events, &mut self.hooks.watched, &self.storage)
    }

    /// Whether a change to a live entity can go straight to storage: it concerns no hook, and
    /// there is no operation whose guards might refuse it.
    #[inline]
    pub(in crate::world) fn is_quiet(&mut self, subject: impl Subject, events: Events) -> bool {
        self.lifecycle.is_idle() && !self.concerns(subject, events)
    }
}
