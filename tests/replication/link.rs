//! A server and one client.

use vixen_ecs::prelude::*;
use vixen_scene::{ClientId, Replica, Replicator};
use xxhash_rust::xxh3::xxh3_64;

use crate::types::Shout;

pub struct Link {
    pub world: World,
    pub server: Replicator,
    pub client: ClientId,
    pub copy: World,
    pub replica: Replica,
    listener: Schedule,
}

struct Heard(Vec<Shout>);

impl Link {
    pub fn new() -> Self {
        Self::between(Replicator::new(), Replica::new())
    }

    pub fn between(mut server: Replicator, replica: Replica) -> Self {
        let listen = |mut shouts: EventReader<Shout>, mut heard: ResMut<Heard>| {
            heard.0.extend(shouts.read().cloned())
        };
        let mut copy = World::new();
        copy.insert_resource(Heard(Vec::new()));
        let listener = Schedule::new().add_system(listen);
        listener.attach(&mut copy);
        Self { world: World::new(), client: server.add_client(), server, copy, replica, listener }
    }

    /// Makes a tick's packets, and delivers none.
    pub fn send(&mut self, budget: usize) -> Vec<Vec<u8>> {
        self.server.update(&mut self.world);
        self.server.packets(self.client, budget).collect()
    }

    pub fn deliver(&mut self, packets: &[Vec<u8>]) {
        packets.iter().for_each(|packet| self.replica.receive(&mut self.copy, packet).unwrap());
        self.server.receive(self.client, &self.replica.ack()).unwrap();
    }

    /// One tick with no loss. It returns the packets.
    pub fn tick(&mut self, budget: usize) -> Vec<Vec<u8>> {
        let packets = self.send(budget);
        self.deliver(&packets);
        packets
    }

    /// Ticks until there is nothing to send, and returns all the packets.
    pub fn settle(&mut self, budget: usize) -> Vec<Vec<u8>> {
        let ticks = std::iter::repeat_with(|| self.tick(budget));
        ticks.take_while(|packets| !packets.is_empty()).flatten().collect()
    }

    pub fn local(&self, entity: Entity) -> Entity {
        self.replica.local(entity).unwrap_or_default()
    }

    pub fn seen<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.copy.get(self.local(entity))
    }

    /// Those since the last call.
    pub fn shouts(&mut self) -> Vec<Shout> {
        self.listener.run(&mut self.copy).unwrap();
        std::mem::take(&mut self.copy.resource_mut::<Heard>().unwrap().0)
    }
}

/// Gives changed bytes a checksum that fits them.
pub fn reseal(bytes: &mut [u8]) {
    if let Some((body, checksum)) = bytes.split_last_chunk_mut() {
        *checksum = (xxh3_64(body) as u32).to_le_bytes();
    }
}
