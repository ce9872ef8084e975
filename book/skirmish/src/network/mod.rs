//! The `serve` and `join` commands: replication over renet's UDP transport.

mod join;
mod serve;

use std::io::{self, Write, stdout};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant, SystemTime};

use vixen_ecs::prelude::*;

pub use join::{JoinOptions, join};
pub use serve::{ServeOptions, serve};

use crate::actors::{Brain, Health};
use crate::game::STEP;
use crate::level::Transform;
use crate::systems::Match;

const LOOPBACK: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 5_000);
const PROTOCOL: u64 = u64::from_be_bytes(*b"skirmish");

fn time_of_day() -> Duration {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

/// Keeps a loop to the game's steps.
struct Metronome(Instant);

impl Metronome {
    fn start() -> Self {
        Self(Instant::now())
    }

    /// Returns how long it has been since the last tick.
    fn wait(&mut self) -> Duration {
        std::thread::sleep(STEP.saturating_sub(self.0.elapsed()));
        std::mem::replace(&mut self.0, Instant::now()).elapsed()
    }
}

/// The server and its clients print the same.
fn print_standings(world: &World) -> io::Result<()> {
    let frame = world.resource::<Match>().map_or(0, |game| game.frame);
    let placed = world.query::<&Transform>().filtered::<IncludeDisabled>().count();
    writeln!(stdout(), "frame {frame}: {placed} entities have a place")?;
    let bots = world.query::<(&Brain, &Health, &Transform)>();
    let mut bots = Vec::from_iter(bots.iter());
    bots.sort_by_key(|(brain, ..)| brain.team);
    for (brain, health, Transform { position, .. }) in bots {
        let Brain { team, score, .. } = brain;
        let [x, z] = [position.x, position.z];
        writeln!(
            stdout(),
            "  team {team}: score {score}, health {:.0}, at {x:.2} {z:.2}",
            health.current
        )?;
    }
    Ok(())
}
