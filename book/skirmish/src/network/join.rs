//! A client, which watches the match.

use std::error::Error;
use std::io::{Write, stdout};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use renet::{ConnectionConfig, DefaultChannel, RenetClient};
use renet_netcode::{ClientAuthentication, NetcodeClientTransport, NetcodeDisconnectReason};
use vixen_scene::Replica;

use super::{LOOPBACK, Metronome, PROTOCOL, print_standings, time_of_day};
use crate::game::new_world;

/// The arguments of `join`.
#[derive(clap::Args)]
pub struct JoinOptions {
    /// That of the server
    #[arg(default_value_t = LOOPBACK)]
    address: SocketAddr,
}

/// A client of a server on this machine cannot be reached from another.
fn own_address(server: IpAddr) -> SocketAddr {
    match server {
        _ if server.is_loopback() => (server, 0).into(),
        IpAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
        IpAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
    }
}

/// Follows a server's match to its end, and prints how that has ended.
pub fn join(&JoinOptions { address }: &JoinOptions) -> Result<(), Box<dyn Error>> {
    let authentication = ClientAuthentication::Unsecure {
        protocol_id: PROTOCOL,
        client_id: time_of_day().as_nanos() as u64,
        server_addr: address,
        user_data: None,
    };
    let socket = UdpSocket::bind(own_address(address.ip()))?;
    let mut transport = NetcodeClientTransport::new(time_of_day(), authentication, socket)?;
    let mut connection = RenetClient::new(ConnectionConfig::default());
    let mut world = new_world();
    let mut replica = Replica::new();
    let mut metronome = Metronome::start();
    let mut has_joined = false;
    loop {
        let elapsed = metronome.wait();
        connection.update(elapsed);
        match transport.update(elapsed, &mut connection) {
            _ if transport.disconnect_reason()
                == Some(NetcodeDisconnectReason::DisconnectedByServer) =>
            {
                break;
            }
            Err(error) => {
                return Err(format!(
                    "there is no match at {address}: {error}; is `serve` running?"
                )
                .into());
            }
            Ok(()) if !connection.is_connected() => continue,
            Ok(()) => {}
        }
        // ANCHOR: tick
        while let Some(packet) = connection.receive_message(DefaultChannel::Unreliable) {
            replica.receive(&mut world, &packet)?;
        }
        connection.send_message(DefaultChannel::Unreliable, replica.ack());
        // ANCHOR_END: tick
        transport.send_packets(&mut connection)?;
        if !has_joined && replica.tick() > 0 {
            has_joined = true;
            writeln!(stdout(), "joined at tick {}", replica.tick())?;
        }
    }
    Ok(print_standings(&world)?)
}
