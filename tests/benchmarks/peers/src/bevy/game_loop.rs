//! Events and conditions, in bevy.

use bevy_ecs::prelude::*;

use super::on_each_executor;
use crate::sample::{Sample, time_passes};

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
        world.insert_resource(Total(0));
        world.insert_resource(Paused(true));
        for _ in 0..size {
            let count = |mut total: ResMut<Total>| total.0 += 1;
            schedule.add_systems(count.run_if(|paused: Res<Paused>| !paused.0));
        }
        let frame = || {
            schedule.run(&mut world);
            world.resource::<Total>().0
        };
        time_passes(size, frame).checked_by_tally()
    })
}
