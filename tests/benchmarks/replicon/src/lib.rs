//! The workload of replication, and how bevy_replicon runs it.

use std::time::{Duration, Instant};

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::ServerTestAppExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const ENTITIES: usize = 10_000;
pub const PRECISION: f32 = 0.01;
const WARM_TICKS: u32 = 10;
const TICKS: u32 = 60;

#[derive(Clone, Copy)]
pub struct Workload {
    /// So many entities have one that moves.
    pub one_in: usize,
    pub clients: usize,
}

/// Those of one tick. The last two are for one client.
#[derive(Clone, Copy, Default)]
pub struct Costs {
    pub server: Duration,
    pub client: Duration,
    pub bytes: usize,
}

/// They walk at up to 6 m/s over a square kilometre of hills, at 30 ticks a second.
pub fn position(entity: usize, tick: u32) -> [f32; 3] {
    let random = |salt: u32| {
        ((entity as u32 ^ salt).wrapping_mul(0x9E37_79B9) >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    let along = |salt: u32, extent: f32, speed: f32| {
        random(salt) * extent + random(!salt) * speed * tick as f32 / 30.0
    };
    [along(0x1234_5678, 500.0, 6.0), along(0x0BAD_CAFE, 20.0, 1.0), along(0x7777_1111, 500.0, 6.0)]
}

pub fn timed(total: &mut Duration, work: impl FnOnce()) {
    let start = Instant::now();
    work();
    *total += start.elapsed();
}

/// `tick` adds its costs for all clients. Joining is not counted.
pub fn mean_of_ticks(workload: Workload, mut tick: impl FnMut(u32, &mut Costs)) -> Costs {
    (1..=WARM_TICKS).for_each(|number| tick(number, &mut Costs::default()));
    let mut total = Costs::default();
    (WARM_TICKS + 1..=LAST_TICK).for_each(|number| tick(number, &mut total));
    let shares = TICKS * workload.clients as u32;
    Costs {
        server: total.server / TICKS,
        client: total.client / shares,
        bytes: total.bytes / shares as usize,
    }
}

pub const LAST_TICK: u32 = WARM_TICKS + TICKS;

/// Panics unless a client has these last positions, in any order.
pub fn expect_in_step(workload: Workload, positions: impl Iterator<Item = [f32; 3]>) {
    let last = |entity: usize| {
        position(entity, if entity.is_multiple_of(workload.one_in) { LAST_TICK } else { 0 })
    };
    let steps = |position: [f32; 3]| position.map(|metres| (metres / PRECISION).round() as i64);
    let mut seen = Vec::from_iter(positions.map(steps));
    let mut expected = Vec::from_iter((0..ENTITIES).map(last).map(steps));
    assert_eq!(seen.len(), ENTITIES);
    for axis in 0..3 {
        [&mut seen, &mut expected].into_iter().for_each(|all| all.sort_by_key(|steps| steps[axis]));
        assert!(
            seen.iter()
                .zip(&expected)
                .all(|(seen, expected)| (seen[axis] - expected[axis]).abs() <= 1)
        );
    }
}

/// A component that has a position.
pub trait Moving {
    fn at(position: [f32; 3]) -> Self;
    fn position(&mut self) -> &mut [f32; 3];
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[serde(from = "Rounded", into = "Rounded")]
pub struct Body([f32; 3]);

/// It is not numbers alone.
#[derive(Component, Serialize, Deserialize)]
pub struct Actor {
    body: Body,
    gait: Gait,
    is_grounded: bool,
}

#[derive(Serialize, Deserialize)]
enum Gait {
    Standing,
    Walking,
}

/// Its format writes a small integer in few bytes.
#[derive(Serialize, Deserialize)]
struct Rounded([i32; 3]);

impl From<Body> for Rounded {
    fn from(Body(position): Body) -> Self {
        Self(position.map(|metres| (metres / PRECISION + 0.5_f32.copysign(metres)) as i32))
    }
}

impl From<Rounded> for Body {
    fn from(Rounded(steps): Rounded) -> Self {
        Self(steps.map(|steps| steps as f32 * PRECISION))
    }
}

impl Moving for Body {
    fn at(position: [f32; 3]) -> Self {
        Self(position)
    }

    fn position(&mut self) -> &mut [f32; 3] {
        &mut self.0
    }
}

impl Moving for Actor {
    fn at(position: [f32; 3]) -> Self {
        Self { body: Body(position), gait: Gait::Walking, is_grounded: true }
    }

    fn position(&mut self) -> &mut [f32; 3] {
        self.body.position()
    }
}

fn app<T: Component<Mutability = Mutable> + Serialize + DeserializeOwned>() -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        StatesPlugin,
        RepliconPlugins.set(ServerPlugin::new(PostUpdate)),
    ));
    app.replicate::<T>().finish();
    app
}

/// The time of an app's update in which there is nothing to replicate, which is not held against it.
fn idle_time() -> Duration {
    let mut idle = App::new();
    idle.add_plugins((MinimalPlugins, StatesPlugin)).finish();
    mean_of_ticks(Workload { one_in: 1, clients: 1 }, |_, costs| {
        timed(&mut costs.server, || idle.update())
    })
    .server
}

pub fn run<T>(workload: Workload) -> Costs
where
    T: Moving + Component<Mutability = Mutable> + Serialize + DeserializeOwned,
{
    let mut server = app::<T>();
    let mut clients = Vec::from_iter((0..workload.clients).map(|_| app::<T>()));
    clients.iter_mut().for_each(|client| server.connect_client(client));
    let bodies = (0..ENTITIES).map(|entity| (Replicated, T::at(position(entity, 0))));
    let entities = Vec::from_iter(server.world_mut().spawn_batch(bodies));

    let mut costs = mean_of_ticks(workload, |tick, costs| {
        for (index, &entity) in entities.iter().enumerate().step_by(workload.one_in) {
            *server.world_mut().get_mut::<T>(entity).unwrap().position() = position(index, tick);
        }
        timed(&mut costs.server, || server.update());
        server.world_mut().resource_mut::<ServerMessages>().retain_sent(|(_, _, message)| {
            costs.bytes += message.len();
            true
        });
        for client in &mut clients {
            server.exchange_with_client(client);
            timed(&mut costs.client, || client.update());
            server.exchange_with_client(client);
        }
    });
    for client in &mut clients {
        let world = client.world_mut();
        let mut all = world.query::<&mut T>();
        expect_in_step(workload, all.iter_mut(world).map(|mut one| *one.position()));
    }
    let idle = idle_time();
    costs.server = costs.server.saturating_sub(idle);
    costs.client = costs.client.saturating_sub(idle);
    costs
}
