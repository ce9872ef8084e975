//! The server's side.

mod images;
mod imaging;
mod patcher;
mod session;
mod shipment;
mod stream;
mod veils;
mod visibility;
mod watch;

use std::collections::BTreeMap;
use std::iter::FusedIterator;
use std::{fmt, vec};

use vixen_ecs::__dynamic::{self as ecs, Era, Tap};
use vixen_ecs::{Entity, World};

use super::types::{Purpose, TYPES};
use crate::diagnostic::SceneError;
use images::{Encodings, Images};
use imaging::Draft;
use session::Session;
use visibility::Visibility;
use watch::Watch;

/// One client of a [`Replicator`]. It never comes to name another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(u64);

/// The server's side of replication. It makes the packets that keep each client's
/// [`Replica`](crate::Replica) in step with a world, and opens no socket.
///
/// Only the types that say `#[vixen(replicated)]` are sent. Any packet or acknowledgement may be
/// lost, repeated or late.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// use vixen_scene::{Replica, Replicator};
///
/// #[derive(Clone, Zeroable, Component)]
/// #[vixen(replicated)]
/// struct Body {
///     #[vixen(precision = 0.5)]
///     height: f32,
///     #[vixen(private)]
///     seed: u32,
/// }
///
/// let mut world = World::new();
/// let kite = world.spawn(Body { height: 2.1, seed: 7 });
/// let mut server = Replicator::new();
/// let client = server.add_client();
/// let mut clients_world = World::new();
/// let mut replica = Replica::new();
///
/// // In each tick:
/// server.update(&mut world);
/// for packet in server.packets(client, 8_000) {
///     replica.receive(&mut clients_world, &packet)?;
/// }
/// server.receive(client, &replica.ack())?;
///
/// let body = clients_world.get::<Body>(replica.local(kite).unwrap()).unwrap();
/// assert_eq!((body.height, body.seed), (2.0, 0));
/// # Ok::<(), vixen_scene::SceneError>(())
/// ```
pub struct Replicator {
    watch: Watch,
    images: Images,
    encodings: Encodings,
    tap: Tap,
    /// That of the world at the last update.
    era: Option<Era>,
    sessions: BTreeMap<ClientId, Session>,
    client_count: u64,
    shows_by_default: bool,
}

impl Replicator {
    /// One that shows each client every entity that is not [hidden](Self::hide) from it.
    pub fn new() -> Self {
        Self {
            watch: Watch::default(),
            images: Images::default(),
            encodings: Encodings::default(),
            tap: Tap::new("Replicator"),
            era: None,
            sessions: BTreeMap::new(),
            client_count: 0,
            shows_by_default: true,
        }
    }

    /// One that hides every entity from a client until it is [shown](Self::show) to that.
    pub fn hiding_all() -> Self {
        Self { shows_by_default: false, ..Self::new() }
    }

    /// Adds a client, at any time. It gets all that it may see, and the events of later updates.
    pub fn add_client(&mut self) -> ClientId {
        self.client_count += 1;
        let client = ClientId(self.client_count);
        let visibility = Visibility::new(self.shows_by_default);
        self.sessions.insert(client, Session::new(client.0, visibility, &self.images));
        client
    }

    /// Forgets a client, with all that was kept for it.
    pub fn remove_client(&mut self, client: ClientId) {
        self.sessions.remove(&client);
    }

    /// Keeps an entity from a client, which despawns its copy, and sees references to it as `None`.
    /// Its descendants are not hidden with it. That ends if a restore takes its spawning back.
    pub fn hide(&mut self, client: ClientId, entity: Entity) {
        self.set_visible(client, entity, false);
    }

    /// The reverse of [`hide`](Self::hide).
    pub fn show(&mut self, client: ClientId, entity: Entity) {
        self.set_visible(client, entity, true);
    }

    fn set_visible(&mut self, client: ClientId, entity: Entity, is_visible: bool) {
        if let Some(session) = self.sessions.get_mut(&client) {
            session.visibility.set(entity, is_visible);
        }
    }

    /// Takes in what has changed in the world, as one tick. From its first call on, it is a known
    /// reader of the replicated events. The world may have been restored or loaded meanwhile.
    pub fn update(&mut self, world: &mut World) {
        self.images.begin_tick(!self.sessions.is_empty());
        self.encodings.clear();
        let of_values = self.watch.catch_up(world, &mut self.images);
        let era = ecs::era_of(world);
        let is_restored = self.era.replace(era).is_some_and(|earlier| earlier != era);
        self.tap.join(world);
        for session in self.sessions.values_mut() {
            session.note_changes(&self.images);
            if is_restored {
                session
                    .visibility
                    .forget_the_undone(world, |entity| self.tap.is_undone(world, entity));
            }
            session.visibility.grow_older(world, self.images.tick);
        }
        if let Err(why) = of_values.and(self.pass_events_on(world)) {
            self.sessions.values_mut().for_each(|session| session.fail(&why));
        }
    }

    fn pass_events_on(&mut self, world: &mut World) -> Result<(), String> {
        let mut outcome = Ok(());
        for (index, ty) in TYPES.all.iter().enumerate() {
            let Purpose::Event(event) = ty.purpose else { continue };
            let lost = |count| {
                format!("{count} events of `{}` were lost; call `update` in each tick", ty.name)
            };
            let draft = self.tap.read(world, event).map_err(lost).and_then(|events| {
                events
                    .map(|events| Draft::of_events(index, events.get(0), &self.images))
                    .transpose()
            });
            match draft {
                Ok(Some(draft)) => self
                    .sessions
                    .values_mut()
                    .for_each(|session| session.add_events(&draft, &self.images)),
                Ok(None) => {}
                Err(why) => outcome = Err(why),
            }
        }
        outcome
    }

    /// The packets of this tick for a client. None is longer than 1,200 bytes, and together they
    /// stay within `budget`, which must be 64 at least for anything to fit. What does not fit waits
    /// its turn, and what has not been acknowledged is sent again.
    pub fn packets(&mut self, client: ClientId, budget: usize) -> Packets {
        let session = self.sessions.get_mut(&client);
        let packets =
            session.map(|session| session.packets(&self.images, &mut self.encodings, budget));
        Packets(packets.unwrap_or_default().into_iter())
    }

    /// Takes what the client's [`Replica::ack`](crate::Replica::ack) gave. Any bytes are safe to pass.
    ///
    /// # Errors
    /// If they are damaged or another client's, or the client has been removed or has
    /// [failed](Self::failure). Nothing changes then.
    pub fn receive(&mut self, client: ClientId, ack: &[u8]) -> Result<(), SceneError> {
        let session =
            self.sessions.get_mut(&client).ok_or("its client has been removed".to_owned());
        let outcome = session.and_then(|session| session.receive(ack, self.images.tick));
        outcome
            .map_err(|why| SceneError::new(format_args!("the acknowledgement is refused: {why}")))
    }

    /// Why a client can no longer be kept in step, if it cannot: it has left 16 MiB of events
    /// unacknowledged, or the world has a value that cannot be sent. Its packets then only tell it
    /// so. Remove it, and let it join again.
    pub fn failure(&self, client: ClientId) -> Option<&str> {
        self.sessions.get(&client)?.failure.as_deref()
    }
}

impl Default for Replicator {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Replicator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Replicator");
        fields
            .field("tick", &self.images.tick)
            .field("clients", &self.sessions.keys())
            .finish_non_exhaustive()
    }
}

/// The packets of one tick for one client. It comes from [`Replicator::packets`].
#[derive(Clone, Debug)]
#[must_use = "they count as sent"]
pub struct Packets(vec::IntoIter<Vec<u8>>);

impl Iterator for Packets {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Packets {}

impl FusedIterator for Packets {}
