//! The client's side. A packet is read and checked whole, and only then changes anything.

mod delivery;
mod inbox;
mod mirror;
mod states;
mod units;
mod writing;

use std::collections::VecDeque;
use std::fmt;

use vixen_ecs::__dynamic::{self as ecs, Values};
use vixen_ecs::{Entity, World};

use super::Tick;
use super::image::parts;
use super::packet::{
    self, ACKNOWLEDGEMENT, CHECKSUM, LONGEST_PACKET, MOST_ACKNOWLEDGED, push_number,
};
use super::ranges::Ranges;
use super::types::Purpose;
use super::words::write_valid;
use crate::diagnostic::SceneError;
use delivery::{Delivery, Events};
use inbox::Inbox;
use mirror::Mirror;

const DEFAULT_MOST_BYTES: usize = 256 << 20;

/// The client's side of replication. It keeps a world in step with a
/// [`Replicator`](crate::Replicator)'s, which has an example, and serves one connection.
///
/// The world's own entities and components are left alone. Hooks fire and change ticks move as for
/// a reload: all that a packet brings is in place before its first hook.
pub struct Replica {
    most_bytes: usize,
    /// The server's number for it, or 0 before the first packet.
    client: u64,
    /// The newest that a packet has had.
    tick: Tick,
    /// The numbers of the last packets that it has taken.
    taken: Ranges,
    mirror: Mirror,
    inbox: Inbox,
    /// Those that wait for news of their entities, or behind others that do.
    events: VecDeque<Events>,
    size_of_events: usize,
    delivery: Delivery,
}

impl Replica {
    /// One that holds no more than 256 MiB of the server's values.
    pub fn new() -> Self {
        Self::within(DEFAULT_MOST_BYTES)
    }

    /// One that refuses a packet which would take the server's values past about so many bytes.
    pub fn within(most_bytes: usize) -> Self {
        Self {
            most_bytes,
            client: 0,
            tick: 0,
            taken: Ranges::default(),
            mirror: Mirror::default(),
            inbox: Inbox::default(),
            events: VecDeque::new(),
            size_of_events: 0,
            delivery: Delivery::default(),
        }
    }

    /// Writes what a packet brings into `world`, and sends its events there. One that is repeated,
    /// or older than the newest, is passed over. Any bytes are safe to pass.
    ///
    /// # Errors
    /// If it is damaged, past the limit, for another client or from a build with other replicated
    /// types, or says that the server has [given up](crate::Replicator::failure). Nothing changes then.
    pub fn receive(&mut self, world: &mut World, packet: &[u8]) -> Result<(), SceneError> {
        let mut delivery = std::mem::take(&mut self.delivery);
        let outcome = delivery.read(packet, self);
        if let Ok(Some(header)) = outcome {
            self.client = header.client;
            self.tick = header.tick;
            self.taken.insert(header.number..header.number + 1);
            self.taken.forget_before(header.number.saturating_sub(MOST_ACKNOWLEDGED));
            self.inbox.take_in(&delivery.piece);
            self.size_of_events += delivery.events.iter().map(Events::size).sum::<usize>();
            self.events.extend(delivery.events.drain(..));
            self.mirror.take_in(world, &delivery);
            self.send_events(world);
        }
        delivery.clear();
        self.delivery = delivery;
        outcome
            .map(drop)
            .map_err(|why| SceneError::new(format_args!("the packet is refused: {why}")))
    }

    fn send_events(&mut self, world: &mut World) {
        let is_ready = |events: &mut Events| {
            // What has been found need not be looked for again.
            while events
                .targets
                .pop_if(|&mut target| self.mirror.has_news_of(target, events.tick))
                .is_some()
            {}
            events.targets.is_empty()
        };
        while let Some(events) = self.events.pop_front_if(is_ready) {
            self.size_of_events -= events.size();
            for part in parts(&events.words) {
                let Purpose::Event(event) = part.ty.purpose else { continue };
                let mut list = Values::new(part.ty.ty);
                let resolve = |remote| self.mirror.local_or_former(remote);
                write_valid(
                    &events.words[part.value],
                    list.push_zeroed(),
                    &part.ty.outline,
                    resolve,
                );
                ecs::send_events(world, event, list.get(0));
            }
        }
    }

    fn room(&self) -> usize {
        self.most_bytes.saturating_sub(self.mirror.size() + self.inbox.size() + self.size_of_events)
    }

    /// What to give the server's [`receive`](crate::Replicator::receive), about once in each tick.
    /// It is no longer than 1,200 bytes.
    pub fn ack(&self) -> Vec<u8> {
        const TWO_RUNS: usize = 20;
        let mut bytes = Vec::new();
        packet::begin(&mut bytes, ACKNOWLEDGEMENT, self.client);
        let mut end = self.taken.iter().next_back().map_or(0, |newest| newest.end);
        push_number(&mut bytes, end);
        for run in self.taken.iter().rev() {
            if bytes.len() + TWO_RUNS + CHECKSUM > LONGEST_PACKET {
                break;
            }
            if run.end < end {
                push_number(&mut bytes, end - run.end);
            }
            push_number(&mut bytes, run.end - run.start);
            end = run.start;
        }
        packet::seal(bytes)
    }

    /// The client's entity for one of the server's, if it has that.
    pub fn local(&self, servers_entity: Entity) -> Option<Entity> {
        Some(self.mirror.local(servers_entity)).filter(|entity| !entity.is_none())
    }

    /// The reverse of [`local`](Self::local), as for an entity that an input names.
    pub fn remote(&self, own_entity: Entity) -> Option<Entity> {
        self.mirror.remote(own_entity)
    }

    /// How many updates the server had made when it sent the newest packet. It is 0 before the first.
    pub fn tick(&self) -> u64 {
        self.tick.into()
    }

    /// Puts the server's last values back over whatever the client has predicted: the fields, the
    /// replicated components, the parents and the flags. It also brings back an entity that has been
    /// despawned. Only what differs is written. Call it too after the world has been cleared or restored.
    pub fn reset(&mut self, world: &mut World) {
        self.mirror.reset(world);
    }
}

impl Default for Replica {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Replica {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replica").field("tick", &self.tick).finish_non_exhaustive()
    }
}
