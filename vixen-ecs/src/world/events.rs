//! The events that a world holds, and how far each reader has got.

use std::any::TypeId;
use std::collections::VecDeque;
use std::marker::PhantomData;

use super::{Marks, World};
use crate::component::Component;
use crate::entity::Entity;
use crate::storage::{AnyResource, CopyFn, Resources, copy_resource};

/// Beyond this many events of one type the oldest go, so that a forgotten reader cannot use up
/// the memory.
pub(crate) const MOST_EVENTS: usize = 1 << 20;

/// The events of one type. They are numbered in the order of sending.
pub(crate) struct Log<E> {
    pub(crate) events: VecDeque<E>,
    /// The number of the oldest.
    pub(crate) first: u64,
    /// The number of each reader's next event.
    pub(crate) readers: Marks,
}

impl<E> Log<E> {
    #[inline]
    pub(crate) fn push(&mut self, event: E) {
        if self.events.len() == MOST_EVENTS {
            self.first += 1;
            self.events.pop_front();
        }
        self.events.push_back(event);
    }
}

impl<E> Default for Log<E> {
    fn default() -> Self {
        Self { events: VecDeque::new(), first: 0, readers: Marks::default() }
    }
}

impl<E: Clone> Clone for Log<E> {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Self) {
        self.events.clone_from(&source.events);
        self.first = source.first;
        self.readers.copy_from(&source.readers);
    }
}

/// What can be done with a log without knowing its type.
pub(crate) trait AnyLog {
    fn readers(&self) -> &Marks;
    fn readers_mut(&mut self) -> &mut Marks;
    /// The numbers of the events that it holds.
    fn held(&self) -> std::ops::Range<u64>;
    fn drop_before(&mut self, number: u64);
    fn shrink_to_fit(&mut self);
}

impl<E> AnyLog for Log<E> {
    fn readers(&self) -> &Marks {
        &self.readers
    }

    fn readers_mut(&mut self) -> &mut Marks {
        &mut self.readers
    }

    #[inline]
    fn held(&self) -> std::ops::Range<u64> {
        self.first..self.first + self.events.len() as u64
    }

    fn drop_before(&mut self, number: u64) {
        let count = number.saturating_sub(self.first);
        self.first += count;
        self.events.drain(..count as usize);
    }

    fn shrink_to_fit(&mut self) {
        self.events.shrink_to_fit();
    }
}

/// One type of log, at run time.
#[derive(Clone, Copy)]
pub(crate) struct LogType {
    id: TypeId,
    new: fn() -> Box<AnyResource>,
    copy: CopyFn,
    view: fn(&AnyResource) -> Option<&dyn AnyLog>,
    view_mut: fn(&mut AnyResource) -> Option<&mut dyn AnyLog>,
    /// Makes a world send these events itself.
    feed: fn(&mut World),
}

impl LogType {
    pub(crate) fn of<E: Clone + Send + Sync + 'static>() -> Self {
        Self {
            id: TypeId::of::<Log<E>>(),
            new: || Box::new(Log::<E>::default()),
            copy: copy_resource::<Log<E>>,
            view: |log| Some(log.downcast_ref::<Log<E>>()?),
            view_mut: |log| Some(log.downcast_mut::<Log<E>>()?),
            feed: |_| {},
        }
    }

    pub(crate) fn of_removals<T: Component>() -> Self {
        Self { feed: World::log_removals::<T>, ..Self::of::<Removal<T>>() }
    }
}

/// The event of an entity losing its `T`.
#[derive(Clone)]
pub(crate) struct Removal<T>(pub(crate) Entity, PhantomData<fn() -> T>);

/// Every log of a world or a snapshot.
#[derive(Default)]
pub(crate) struct Logs {
    /// Kept as resources are, so that systems can write to different ones at once.
    pub(crate) by_type: Resources,
    types: Vec<LogType>,
}

impl Logs {
    pub(crate) fn get(&self, ty: &LogType) -> Option<&dyn AnyLog> {
        (ty.view)(self.by_type.get_any(ty.id)?)
    }

    fn for_each(&mut self, visit: impl Fn(&mut dyn AnyLog)) {
        for ty in &self.types {
            self.by_type.get_any_mut(ty.id).and_then(ty.view_mut).map(&visit);
        }
    }

    /// Drops the events that no reader is waiting for.
    pub(crate) fn drop_read(&mut self) {
        self.for_each(|log| {
            log.readers_mut().forget_dropped();
            log.drop_before(log.readers().values().min().unwrap_or(log.held().end));
        });
    }

    pub(crate) fn drop_all(&mut self) {
        self.for_each(|log| log.drop_before(log.held().end));
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.for_each(|log| log.shrink_to_fit());
    }

    /// After a panic it is of use only for another copy.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        for ty in self.types.iter().filter(|ty| !source.by_type.contains(ty.id)) {
            self.by_type.remove(ty.id);
        }
        self.types.clone_from(&source.types);
        for ty in &source.types {
            let log = source.by_type.get_any(ty.id).expect("each type has its log");
            let kept = self.by_type.remove(ty.id);
            self.by_type.insert((ty.copy)(log, kept));
        }
    }
}

/// # Events
impl World {
    /// Sends an event to each [`EventReader`](crate::EventReader) of its type.
    pub fn send<E: Clone + Send + Sync + 'static>(&mut self, event: E) {
        if let Some(log) = self.logs.by_type.get_mut::<Log<E>>() {
            return log.push(event);
        }
        self.open_log(&LogType::of::<E>());
        self.send(event);
    }

    /// The log of this type, which is made if there is none.
    pub(crate) fn open_log(&mut self, ty: &LogType) -> &mut dyn AnyLog {
        if !self.logs.by_type.contains(ty.id) {
            self.logs.by_type.insert((ty.new)());
            self.logs.types.push(*ty);
            (ty.feed)(self);
        }
        self.logs.by_type.get_any_mut(ty.id).and_then(ty.view_mut).expect("logs go by type")
    }

    /// For logs that came from a snapshot, which may be another world's.
    pub(crate) fn feed_logs(&mut self) {
        (0..self.logs.types.len()).for_each(|index| (self.logs.types[index].feed)(self));
    }

    fn log_removals<T: Component>(&mut self) {
        /// A resource that says that the hook is registered. Both outlast a restore.
        struct Hooked<T>(PhantomData<fn() -> T>);

        if self.resource::<Hooked<T>>().is_err() {
            self.insert_resource(Hooked::<T>(PhantomData));
            self.on_remove::<T>(|world, entity| {
                let log = world.logs.by_type.get_mut::<Log<Removal<T>>>();
                if let Some(log) = log.filter(|log| log.readers.values().next().is_some()) {
                    log.push(Removal(entity, PhantomData));
                }
            });
        }
    }
}
