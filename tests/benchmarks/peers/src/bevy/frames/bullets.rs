//! The bullet hell in bevy, by the slices of its tables.

use std::iter::zip;

use bevy_ecs::prelude::*;

use super::battle::fly;
use super::one_thread;
use crate::checksum::Checksum;
use crate::components::*;
use crate::frames::bullets::*;
use crate::frames::time_frames;
use crate::sample::Sample;

#[derive(Default, Resource)]
struct Grazed(u32);

pub fn frame() -> Sample {
    let mut world = World::new();
    world.init_resource::<Grazed>();
    world.spawn_batch(emitters(EMITTERS));
    let mut schedule = one_thread();
    schedule.add_systems((emit, turn, thrust, fly, age, graze, cull).chain_ignore_deferred());
    time_frames(
        &mut world,
        |world| schedule.run(world),
        |world| {
            let mut checksum = Checksum::of(world.query::<(&Position, &Life)>().iter(world));
            checksum += Checksum::of([world.resource::<Grazed>().0]);
            checksum
        },
    )
}

fn emit(mut emitters: Query<&mut Emitter>, mut commands: Commands) {
    for mut emitter in &mut emitters {
        match emitter.bypass_change_detection().emit() {
            Emitted::Plain(shot) => commands.spawn(shot),
            Emitted::Curving(shot) => commands.spawn(shot),
            Emitted::Thrusting(shot) => commands.spawn(shot),
        };
    }
}

fn turn(mut shots: Query<(&mut Velocity, &Curve)>) {
    for (mut velocities, rates) in shots.contiguous_iter_mut().unwrap() {
        let rows = zip(velocities.bypass_change_detection(), rates);
        rows.for_each(|(velocity, rate)| curve(&mut velocity.0, rate.0));
    }
}

fn thrust(mut shots: Query<(&mut Velocity, &Thrust)>) {
    for (mut velocities, thrusts) in shots.contiguous_iter_mut().unwrap() {
        let rows = zip(velocities.bypass_change_detection(), thrusts);
        rows.for_each(|(velocity, thrust)| velocity.0 *= thrust.0);
    }
}

fn age(mut shots: Query<&mut Life>) {
    for mut lives in shots.contiguous_iter_mut().unwrap() {
        lives.bypass_change_detection().iter_mut().for_each(|life| life.0 -= 1);
    }
}

fn graze(shots: Query<&Position>, mut grazed: ResMut<Grazed>) {
    for positions in shots.contiguous_iter().unwrap() {
        grazed.0 += positions.iter().map(|position| u32::from(grazes(position.0))).sum::<u32>();
    }
}

fn cull(shots: Query<(Entity, &Life)>, mut commands: Commands) {
    shots.iter().for_each(|(shot, life)| {
        if life.0 == 0 {
            commands.entity(shot).despawn();
        }
    });
}
