//! The server, which plays the match.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{Write, stdout};
use std::net::{SocketAddr, UdpSocket};
use std::path::PathBuf;
use std::time::Duration;

use renet::{ConnectionConfig, DefaultChannel, RenetServer, ServerEvent};
use renet_netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};
use vixen_ecs::World;
use vixen_scene::{ClientId, Replicator, Scene};

use super::{LOOPBACK, Metronome, PROTOCOL, print_standings, time_of_day};
use crate::assets;
use crate::game::Game;
use crate::systems::{STEPS_PER_SECOND, Screen};

const MOST_CLIENTS: usize = 16;
const BYTES_FOR_A_TICK: usize = 8_000;
/// After the match, it waits no longer for its clients.
const TICKS_OF_GRACE: u32 = 30 * STEPS_PER_SECOND;

/// The arguments of `serve`.
#[derive(clap::Args)]
pub struct ServeOptions {
    /// The level, as text or binary; without one, the game's own
    file: Option<PathBuf>,
    /// Where to listen. Anyone who can reach it can watch
    #[arg(long, default_value_t = LOOPBACK)]
    address: SocketAddr,
    /// How many ticks to play, at 30 a second
    #[arg(long, default_value_t = 900)]
    ticks: u32,
    /// After the match, wait a while until so many clients have joined
    #[arg(long, default_value_t = 0)]
    clients: usize,
}

struct Server {
    connections: RenetServer,
    transport: NetcodeServerTransport,
    replicator: Replicator,
    /// By renet's number.
    clients: BTreeMap<u64, ClientId>,
    joined: usize,
}

/// Plays a match for whoever joins, and prints how it has ended.
pub fn serve(options: &ServeOptions) -> Result<(), Box<dyn Error>> {
    let scene = options.file.as_ref().map_or_else(|| Ok(assets::courtyard()), Scene::read)?;
    let mut game = Game::new(&scene);
    if let Some(file) = &options.file {
        game.arm_from_beside(file)?;
    }
    game.show(Screen::Battle)?;
    let mut server = Server::listen(options.address)?;
    let mut metronome = Metronome::start();
    for _ in 0..options.ticks {
        game.step()?;
        server.tick(&mut game.world, metronome.wait())?;
    }
    for _ in 0..TICKS_OF_GRACE {
        let are_in_step = server.tick(&mut game.world, metronome.wait())?;
        if are_in_step && server.joined >= options.clients {
            break;
        }
    }
    server.transport.disconnect_all(&mut server.connections);
    Ok(print_standings(&game.world)?)
}

impl Server {
    fn listen(address: SocketAddr) -> Result<Self, Box<dyn Error>> {
        let socket = UdpSocket::bind(address).map_err(|error| {
            format!("cannot listen on {address}: {error}; give another `--address`")
        })?;
        let address = socket.local_addr()?;
        let config = ServerConfig {
            current_time: time_of_day(),
            max_clients: MOST_CLIENTS,
            protocol_id: PROTOCOL,
            public_addresses: vec![address],
            authentication: ServerAuthentication::Unsecure,
        };
        writeln!(stdout(), "listening on {address}")?;
        Ok(Self {
            connections: RenetServer::new(ConnectionConfig::default()),
            transport: NetcodeServerTransport::new(config, socket)?,
            replicator: Replicator::new(),
            clients: BTreeMap::new(),
            joined: 0,
        })
    }

    /// Returns whether every client has all that there is.
    fn tick(&mut self, world: &mut World, elapsed: Duration) -> Result<bool, Box<dyn Error>> {
        self.connections.update(elapsed);
        self.transport.update(elapsed, &mut self.connections)?;
        while let Some(event) = self.connections.get_event() {
            match event {
                ServerEvent::ClientConnected { client_id } => {
                    self.clients.insert(client_id, self.replicator.add_client());
                    self.joined += 1;
                }
                ServerEvent::ClientDisconnected { client_id, .. } => {
                    if let Some(client) = self.clients.remove(&client_id) {
                        self.replicator.remove_client(client);
                    }
                }
            }
        }

        let mut are_in_step = true;
        // ANCHOR: tick
        self.replicator.update(world);
        for (&connection, &client) in &self.clients {
            while let Some(ack) =
                self.connections.receive_message(connection, DefaultChannel::Unreliable)
            {
                if let Err(error) = self.replicator.receive(client, &ack) {
                    eprintln!("{error}");
                    self.connections.disconnect(connection);
                }
            }
            for packet in self.replicator.packets(client, BYTES_FOR_A_TICK) {
                self.connections.send_message(connection, DefaultChannel::Unreliable, packet);
                are_in_step = false;
            }
        }
        // ANCHOR_END: tick
        self.transport.send_packets(&mut self.connections);
        Ok(are_in_step)
    }
}
