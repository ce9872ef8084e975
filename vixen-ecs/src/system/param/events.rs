//! Sending and reading events in systems.

use std::any::type_name;
use std::collections::vec_deque;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Frame, RawParam, ReadOnlyParam, SystemParam};
use crate::component::Component;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind};
use crate::opaque::debug_by_name;
use crate::query::TypeKey;
use crate::storage::ComponentType;
use crate::system::claims::{Claim, Claims};
use crate::world::{EventType, Log, MOST_EVENTS, Ticket, Topic};

/// A system parameter that sends events. An event is any `Clone + Send + Sync + 'static` type.
///
/// See [`EventReader`] for an example.
pub struct EventWriter<'w, E>(&'w mut Log<E>);

impl<E> EventWriter<'_, E> {
    /// Sends `event`. A reader that runs later sees it at once.
    #[inline]
    pub fn send(&mut self, event: E) {
        self.0.events.push_back(event);
    }
}

impl<E: Clone + Send + Sync + 'static> SystemParam for EventWriter<'_, E> {}

impl<E: Clone + Send + Sync + 'static> RawParam for EventWriter<'_, E> {
    type State = ();
    type Item<'w> = EventWriter<'w, E>;

    fn declare(claims: &mut Claims) {
        claims.add(Claim::Events { key: TypeKey::of::<E>(), writes: true });
        claims.logs.push((Topic::Events(EventType::of::<E>()), None));
    }

    #[inline]
    unsafe fn fetch<'w>(_: &'w mut (), frame: &mut Frame<'w>) -> Self::Item<'w> {
        // SAFETY: the caller's promise.
        let log = unsafe { frame.world.logs.by_type.get_unchecked_mut() };
        EventWriter(log.expect("logs are opened before a run").0)
    }
}

/// A system parameter that sees each event once, in the order of sending, however seldom it runs.
///
/// Events wait for the readers of every schedule that has run or been
/// [attached](crate::Schedule::attach). One that a condition skips passes over its events. If more than
/// 1,048,576 are unread between runs the oldest go, and the reader's next run reports that.
///
/// ```
/// use vixen_ecs::prelude::*;
///
/// #[derive(Clone)]
/// struct Coin(u32);
/// struct Purse(u32);
///
/// fn loot(mut coins: EventWriter<Coin>) {
///     coins.send(Coin(3));
/// }
///
/// fn collect(mut coins: EventReader<Coin>, mut purse: ResMut<Purse>) {
///     purse.0 += coins.read().map(|coin| coin.0).sum::<u32>();
/// }
///
/// let mut world = World::new();
/// world.insert_resource(Purse(0));
/// world.send(Coin(10));
/// Schedule::new().add(loot).add(collect).run(&mut world)?;
/// assert_eq!(world.resource::<Purse>()?.0, 13);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct EventReader<'w, E> {
    log: &'w Log<E>,
    /// The number of the next event, which the log holds unless it is yet to be sent.
    next: &'w AtomicU64,
}

impl<'w, E> EventReader<'w, E> {
    /// The unread events. Those that the iterator does not reach stay unread.
    #[inline]
    pub fn read(
        &mut self,
    ) -> impl ExactSizeIterator<Item = &'w E> + FusedIterator + use<'_, 'w, E> {
        let events = self.log.events.range(self.log.events.len() - self.len()..);
        Unread { events, reader: self }
    }

    /// How many events are unread.
    #[inline]
    pub fn len(&self) -> usize {
        (self.log.end() - self.next.load(Relaxed)) as usize
    }

    /// Whether no event is unread.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Passes over the unread events.
    pub fn clear(&mut self) {
        self.leave_unread(0);
    }

    #[inline]
    fn leave_unread(&mut self, count: usize) {
        self.next.store(self.log.end() - count as u64, Relaxed);
    }
}

/// Moves its reader on when it is dropped, which keeps that out of the loop.
struct Unread<'r, 'w, E> {
    events: vec_deque::Iter<'w, E>,
    reader: &'r mut EventReader<'w, E>,
}

impl<'w, E> Iterator for Unread<'_, 'w, E> {
    type Item = &'w E;

    #[inline]
    fn next(&mut self) -> Option<&'w E> {
        self.events.next()
    }

    #[inline]
    fn fold<B, Step: FnMut(B, &'w E) -> B>(mut self, start: B, step: Step) -> B {
        mem::take(&mut self.events).fold(start, step)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.events.size_hint()
    }
}

impl<E> ExactSizeIterator for Unread<'_, '_, E> {}
impl<E> FusedIterator for Unread<'_, '_, E> {}

impl<E> Drop for Unread<'_, '_, E> {
    #[inline]
    fn drop(&mut self) {
        self.reader.leave_unread(self.events.len());
    }
}

/// What a system keeps for one of its readers.
#[derive(Default)]
pub struct Bookmark {
    ticket: Ticket,
    /// Serves under `World::run`, where the world keeps no place for it.
    fleeting: AtomicU64,
}

impl Bookmark {
    fn declare(claims: &mut Claims, topic: Topic) -> Self {
        let bookmark = Self::default();
        claims.logs.push((topic, Some(bookmark.ticket.clone())));
        bookmark
    }

    #[inline]
    fn open<'w, E>(&'w self, log: &'w Log<E>, frame: &Frame<'w>, name: &str) -> EventReader<'w, E> {
        let ledger = &log.ledger;
        let next = ledger.readers.get(&self.ticket).unwrap_or_else(|| {
            self.fleeting.store(ledger.oldest, Relaxed);
            &self.fleeting
        });
        if next.load(Relaxed) < ledger.first {
            frame.report.fail(lost_events(ledger.first - next.swap(ledger.first, Relaxed), name));
        }
        EventReader { log, next }
    }
}

#[cold]
fn lost_events(count: u64, reader: &str) -> Error {
    let message = format_args!(
        "its `{reader}` has lost {count} events, as no more than {MOST_EVENTS} are held, and after \
         a load only for a while; read them more often, call `attach` on a schedule that runs \
         seldom, or drop one that is no longer run"
    );
    Error::new(ErrorKind::EventsLost, message)
}

impl<E: Clone + Send + Sync + 'static> SystemParam for EventReader<'_, E> {}
impl<E> ReadOnlyParam for EventReader<'_, E> {}

impl<E: Clone + Send + Sync + 'static> RawParam for EventReader<'_, E> {
    type State = Bookmark;
    type Item<'w> = EventReader<'w, E>;

    fn declare(claims: &mut Claims) -> Bookmark {
        claims.add(Claim::Events { key: TypeKey::of::<E>(), writes: false });
        Bookmark::declare(claims, Topic::Events(EventType::of::<E>()))
    }

    #[inline]
    unsafe fn fetch<'w>(bookmark: &'w mut Bookmark, frame: &mut Frame<'w>) -> Self::Item<'w> {
        // By the caller's promise nothing writes to this log for `'w`.
        let log = frame.world.logs.by_type.get().expect("logs are opened before a run");
        bookmark.open(log, frame, type_name::<Self>())
    }
}

/// A system parameter that tells which entities have lost a `T`, by any path, despawning too.
/// It is an [`EventReader`] in all else, and knows of no loss before its schedule was attached.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Body;
/// fn forget(mut gone: Removed<Body>, mut bodies: ResMut<Vec<Entity>>) {
///     for entity in gone.read() {
///         bodies.retain(|&body| body != entity);
///     }
/// }
///
/// let (mut world, mut schedule) = (World::new(), Schedule::new().add_system(forget));
/// let bodies = world.spawn_zeroed::<Body>(2);
/// world.insert_resource(bodies.clone());
/// schedule.attach(&mut world);
/// world.despawn(bodies[0])?;
/// schedule.run(&mut world)?;
/// assert_eq!(world.resource::<Vec<Entity>>()?, &[bodies[1]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Removed<'w, T>(EventReader<'w, Entity>, PhantomData<fn() -> T>);

impl<'w, T> Removed<'w, T> {
    /// As [`EventReader::read`]. An entity may be gone by now, or have a `T` again.
    #[inline]
    pub fn read(
        &mut self,
    ) -> impl ExactSizeIterator<Item = Entity> + FusedIterator + use<'_, 'w, T> {
        self.0.read().copied()
    }

    /// As [`EventReader::len`].
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// As [`EventReader::is_empty`].
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// As [`EventReader::clear`].
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T: Component> SystemParam for Removed<'_, T> {}
impl<T> ReadOnlyParam for Removed<'_, T> {}

impl<T: Component> RawParam for Removed<'_, T> {
    type State = Bookmark;
    type Item<'w> = Removed<'w, T>;

    fn declare(claims: &mut Claims) -> Bookmark {
        Bookmark::declare(claims, Topic::Removals(ComponentType::of::<T>()))
    }

    #[inline]
    unsafe fn fetch<'w>(bookmark: &'w mut Bookmark, frame: &mut Frame<'w>) -> Self::Item<'w> {
        let log = frame.world.logs.removals_of(ComponentType::id_of::<T>());
        let log = log.expect("logs are opened before a run");
        Removed(bookmark.open(log, frame, type_name::<Self>()), PhantomData)
    }
}

debug_by_name!(EventWriter<'w, E>);
debug_by_name!(EventReader<'w, E>);
debug_by_name!(Removed<'w, T>);
