//! The code of "Replication".

use std::collections::VecDeque;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Replica, Replicator, SceneError};

// ANCHOR: types
#[derive(Clone, Zeroable, Component)]
#[vixen(replicated)]
struct Runner {
    #[vixen(precision = 0.01)]
    at: f32,
    /// The number of the last input that the server has applied.
    last_input: u32,
    #[vixen(private)]
    seed: u32,
}
// ANCHOR_END: types

#[test]
fn a_server_and_a_client() -> Result<(), SceneError> {
    let mut world = World::new();
    let mut clients_world = World::new();
    // ANCHOR: loop
    use vixen_scene::{Replica, Replicator};

    let mut server = Replicator::new();
    let client = server.add_client();
    let mut replica = Replica::new();

    let hero = world.spawn(Runner { at: 1.004, last_input: 0, seed: 7 });
    let spy = world.spawn(Runner::zeroed());
    server.hide(client, spy);

    // In each tick. A real game has its transport between the two sides.
    server.update(&mut world);
    for packet in server.packets(client, 8_000) {
        replica.receive(&mut clients_world, &packet)?;
    }
    server.receive(client, &replica.ack())?;

    let copy = replica.local(hero).unwrap();
    let runner = clients_world.get::<Runner>(copy).unwrap();
    assert_eq!((runner.at, runner.seed), (1.0, 0));
    assert_eq!(replica.local(spy), None);
    // ANCHOR_END: loop
    Ok(())
}

// ANCHOR: predict
#[derive(Clone, Copy)]
struct Input {
    number: u32,
    step: f32,
}

/// Both sides run this.
fn advance(runner: &mut Runner, input: Input) {
    runner.at += input.step;
    runner.last_input = input.number;
}

/// Call it after the packets of each frame. `sent` has the inputs that have gone to the server.
fn predict(world: &mut World, replica: &mut Replica, player: Entity, sent: &mut VecDeque<Input>) {
    replica.reset(world);
    if let Some(runner) = world.get_mut::<Runner>(player) {
        sent.retain(|input| input.number > runner.last_input);
        sent.iter().for_each(|&input| advance(runner, input));
    }
}
// ANCHOR_END: predict

// ANCHOR: smooth
/// Where a runner is drawn. Only the client has it.
#[derive(Clone, Zeroable, Component)]
struct Drawn(f32);

fn draw_each_new_runner(world: &mut World) {
    world.on_add::<Runner>(|world, entity| {
        let at = world.get::<Runner>(entity).map_or(0.0, |runner| runner.at);
        _ = world.insert(entity, Drawn(at));
    });
}

/// `blend` is the share of the way to go in this frame.
fn smooth(world: &mut World, player: Entity, blend: f32) {
    world.query_mut::<(Entity, &Runner, &mut Drawn)>().for_each(|(entity, runner, drawn)| {
        let share = if entity == player { 1.0 } else { blend };
        drawn.0 += (runner.at - drawn.0) * share;
    });
}
// ANCHOR_END: smooth

#[test]
fn a_client_predicts_its_player_and_smooths_the_others() -> Result<(), SceneError> {
    const LATENCY: usize = 3;
    let mut world = World::new();
    let [hero, rival] = [0.0, 8.0].map(|at| world.spawn(Runner { at, ..Runner::zeroed() }));
    let mut server = Replicator::new();
    let client = server.add_client();
    let mut clients_world = World::new();
    draw_each_new_runner(&mut clients_world);
    let mut replica = Replica::new();
    let mut sent = VecDeque::new();
    let mut on_the_way = VecDeque::new();
    let mut drawn = Vec::new();
    for number in 1..=6 {
        let input = Input { number, step: 1.0 };
        sent.push_back(input);
        on_the_way.push_back(input);
        if on_the_way.len() > LATENCY {
            advance(world.get_mut(hero).unwrap(), on_the_way.pop_front().unwrap());
        }
        if number == 5 {
            world.get_mut::<Runner>(hero).unwrap().at -= 0.5;
            world.get_mut::<Runner>(rival).unwrap().at = 12.0;
        }
        server.update(&mut world);
        for packet in server.packets(client, 8_000) {
            replica.receive(&mut clients_world, &packet)?;
        }
        server.receive(client, &replica.ack())?;

        let copies = [hero, rival].map(|entity| replica.local(entity).unwrap());
        predict(&mut clients_world, &mut replica, copies[0], &mut sent);
        smooth(&mut clients_world, copies[0], 0.5);
        drawn.push(copies.map(|copy| clients_world.get::<Drawn>(copy).unwrap().0));
    }
    assert_eq!(drawn, [[1.0, 8.0], [2.0, 8.0], [3.0, 8.0], [4.0, 8.0], [4.5, 10.0], [5.5, 11.0]]);
    Ok(())
}
