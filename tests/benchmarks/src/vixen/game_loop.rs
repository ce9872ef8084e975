//! What the systems of a game loop do, in Vixen.

use std::hint::black_box;

use peers::sample::{Sample, time_passes};
use peers::workload::tally;
use vixen_ecs::prelude::*;

use super::components::Health;

#[derive(Clone)]
struct Damage(u32);
struct Total(u32);
struct Paused(bool);

pub fn events(world: World, size: usize) -> Sample {
    let send = move |mut damage: EventWriter<Damage>| {
        (0..size as u32).for_each(|amount| damage.send(Damage(amount)));
    };
    let read = |mut damage: EventReader<Damage>, mut total: ResMut<Total>| {
        total.0 = damage.read().map(|it| it.0).sum();
    };
    time_runs(world, Schedule::new().add_system(send).add_system(read), size)
}

pub fn skipped_systems(mut world: World, size: usize) -> Sample {
    world.insert_resource(Paused(true));
    let mut schedule = Schedule::new();
    for _ in 0..size {
        let count = |mut total: ResMut<Total>| total.0 += 1;
        schedule.add(count.run_if(|paused: Res<Paused>| !paused.0));
    }
    time_runs(world, schedule, size)
}

fn time_runs(mut world: World, mut schedule: Schedule, size: usize) -> Sample {
    world.insert_resource(Total(0));
    let frame = || {
        schedule.run(&mut world).unwrap();
        world.resource::<Total>().unwrap().0
    };
    time_passes(size, frame).checked_by_tally()
}

pub fn nothing_changed(mut world: World, size: usize) -> Sample {
    let count = |changed: Query<&Health, Changed<Health>>, mut total: ResMut<Total>| {
        for health in &changed {
            total.0 = tally(total.0, health.0);
        }
    };
    world.spawn_batch((0..size).map(|index| Health(index as f32)));
    time_runs(world, Schedule::new().add_system(count), size)
}

pub fn missing_single(world: World, size: usize) -> Sample {
    let ask = move |players: Query<&Health>, mut total: ResMut<Total>| {
        total.0 = (0..size).filter(|_| black_box(&players).single().is_err()).count() as u32;
    };
    time_runs(world, Schedule::new().add_system(ask), size)
}
