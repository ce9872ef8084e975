//! A server and its clients, beside bevy_replicon.

use std::hint::black_box;

use bytemuck::Zeroable;
use replicon::{Costs, ENTITIES, Moving, Workload, expect_in_step, mean_of_ticks, position, timed};
use vixen_ecs::prelude::*;
use vixen_scene::{Replica, Replicator};

use crate::Result;
use crate::markdown::{self, figure, times};
use crate::method::Method;
use crate::options::Options;

#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(replicated)]
struct Body(#[vixen(precision = replicon::PRECISION)] [f32; 3]);

#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(replicated)]
struct Actor {
    body: Body,
    gait: Gait,
    is_grounded: bool,
}

#[derive(Clone, Copy, Zeroable, Reflect)]
#[repr(u8)]
enum Gait {
    Standing,
    Walking,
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

/// Vixen's run, and the peer's.
type Runs = [fn(Workload) -> Costs; 2];

const BODIES: Runs = [run::<Body>, replicon::run::<replicon::Body>];
const ACTORS: Runs = [run::<Actor>, replicon::run::<replicon::Actor>];

const WORKLOADS: &[(&str, (Workload, Runs))] = &[
    ("1% move, 1 client", (Workload { one_in: 100, clients: 1 }, BODIES)),
    ("1% move, 20 clients", (Workload { one_in: 100, clients: 20 }, BODIES)),
    ("All move, 1 client", (Workload { one_in: 1, clients: 1 }, BODIES)),
    ("All move, 20 clients", (Workload { one_in: 1, clients: 20 }, BODIES)),
    ("With an enum, 1% move", (Workload { one_in: 100, clients: 1 }, ACTORS)),
    ("With an enum, all move", (Workload { one_in: 1, clients: 1 }, ACTORS)),
];

fn run<T: Moving + Component>(workload: Workload) -> Costs {
    run_with::<T>(workload, World::new)
}

/// A client's microseconds while all move: with no hook, and with one for each value that is written.
pub fn hooked_client(method: Method) -> [f64; 2] {
    fn hooked() -> World {
        let mut world = World::new();
        world.on_set::<Body>(|_, entity| _ = black_box(entity));
        world
    }

    method.vary([World::new, hooked], |&client_world| {
        let costs = run_with::<Body>(Workload { one_in: 1, clients: 1 }, client_world);
        costs.client.as_secs_f64() * 1e6
    })
}

fn run_with<T: Moving + Component>(workload: Workload, client_world: fn() -> World) -> Costs {
    let mut world = World::new();
    let entities = world.spawn_batch((0..ENTITIES).map(|entity| T::at(position(entity, 0))));
    let mut server = Replicator::new();
    let mut clients = Vec::from_iter(
        (0..workload.clients).map(|_| (server.add_client(), client_world(), Replica::new())),
    );

    let costs = mean_of_ticks(workload, |tick, costs| {
        for (index, &entity) in entities.iter().enumerate().step_by(workload.one_in) {
            *world.get_mut::<T>(entity).unwrap().position() = position(index, tick);
        }
        let mut sent = Vec::new();
        timed(&mut costs.server, || {
            server.update(&mut world);
            sent.extend(
                clients.iter().map(|&(id, ..)| Vec::from_iter(server.packets(id, usize::MAX))),
            );
        });
        let mut acks = Vec::new();
        for ((_, world, replica), packets) in clients.iter_mut().zip(sent) {
            costs.bytes += packets.iter().map(Vec::len).sum::<usize>();
            timed(&mut costs.client, || {
                packets.iter().for_each(|packet| replica.receive(world, packet).unwrap());
                acks.push(replica.ack());
            });
        }
        timed(&mut costs.server, || {
            clients.iter().zip(acks).for_each(|(&(id, ..), ack)| server.receive(id, &ack).unwrap())
        });
    });
    for (_, world, _) in &mut clients {
        expect_in_step(
            workload,
            world.query_mut::<&mut T>().into_iter().map(|one| *one.position()),
        );
    }
    costs
}

pub fn print(options: &Options) -> Result<()> {
    type Figure = fn(Costs) -> f64;
    const FIGURES: [(&str, Figure); 3] = [
        ("the server (µs)", |costs| costs.server.as_secs_f64() * 1e6),
        ("a client (µs)", |costs| costs.client.as_secs_f64() * 1e6),
        ("bytes to a client", |costs| costs.bytes as f64),
    ];
    markdown::print_header(
        "A tick of 10,000 entities",
        ["Vixen", "bevy_replicon", "Ratio"].map(String::from),
    );
    for &(name, (workload, libraries)) in options.filter.choose(WORKLOADS)? {
        for (what, read) in FIGURES {
            let [ours, theirs] = options.method.vary(libraries, |run| read(run(workload)));
            markdown::print_row(
                &format!("{name}: {what}"),
                [figure(ours), figure(theirs), times(theirs / ours)],
            );
        }
    }
    Ok(())
}
