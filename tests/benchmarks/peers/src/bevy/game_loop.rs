//! What the systems of a game loop do, in bevy.

use std::hint::black_box;

use bevy_ecs::prelude::*;

use super::on_each_executor;
use crate::components::Health;
use crate::sample::{Sample, time_passes};
use crate::workload::tally;

#[derive(Message)]
struct Damage(u32);

#[derive(Resource)]
struct Total(u32);

#[derive(Resource)]
struct Paused(bool);

pub fn events(size: usize) -> Vec<Sample> {
    let send = move |mut damage: MessageWriter<Damage>| {
        (0..size as u32).for_each(|amount| _ = damage.write(Damage(amount)));
    };
    let read = |mut damage: MessageReader<Damage>, mut total: ResMut<Total>| {
        total.0 = damage.read().map(|it| it.0).sum();
    };
    on_each_executor(|schedule| {
        let mut world = World::new();
        world.insert_resource(Total(0));
        world.init_resource::<Messages<Damage>>();
        schedule.add_systems((send, read).chain());
        let frame = || {
            schedule.run(&mut world);
            world.resource_mut::<Messages<Damage>>().update();
            world.resource::<Total>().0
        };
        time_passes(size, frame).checked_by_tally()
    })
}

pub fn skipped_systems(size: usize) -> Vec<Sample> {
    on_each_executor(|schedule| {
        let mut world = World::new();
        world.insert_resource(Paused(true));
        for _ in 0..size {
            let count = |mut total: ResMut<Total>| total.0 += 1;
            schedule.add_systems(count.run_if(|paused: Res<Paused>| !paused.0));
        }
        time_runs(world, schedule, size)
    })
}

pub fn nothing_changed(size: usize) -> Vec<Sample> {
    let count = |changed: Query<&Health, Changed<Health>>, mut total: ResMut<Total>| {
        for health in &changed {
            total.0 = tally(total.0, health.0);
        }
    };
    on_each_executor(|schedule| {
        let mut world = World::new();
        world.spawn_batch((0..size).map(|index| Health(index as f32)));
        time_runs(world, schedule.add_systems(count), size)
    })
}

pub fn missing_single(size: usize) -> Vec<Sample> {
    let ask = move |players: Query<&Health>, mut total: ResMut<Total>| {
        total.0 = (0..size).filter(|_| black_box(&players).single().is_err()).count() as u32;
    };
    on_each_executor(|schedule| time_runs(World::new(), schedule.add_systems(ask), size))
}

fn time_runs(mut world: World, schedule: &mut Schedule, size: usize) -> Sample {
    world.insert_resource(Total(0));
    let frame = || {
        schedule.run(&mut world);
        world.resource::<Total>().0
    };
    time_passes(size, frame).checked_by_tally()
}
