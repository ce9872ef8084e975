//! The bullet hell in Vixen.

use peers::Sample;
use peers::checksum::Checksum;
use peers::frames::bullets::*;
use peers::workload::integrate;
use vixen_ecs::prelude::*;

use super::play;
use crate::vixen::components::*;

struct Grazed(u32);

/// At so many `times` its usual size.
pub fn frame(mut world: World, times: u32) -> Sample {
    world.insert_resource(Grazed(0));
    world.spawn_batch(emitters(EMITTERS * times));
    let mut schedule = Schedule::new();
    schedule.add(emit).add(turn).add(thrust).add(fly).add(age).add(graze).add(cull);
    play(world, schedule, |world| {
        let mut checksum = Checksum::of(world.query::<(&Position, &Life)>());
        checksum += Checksum::of([world.resource::<Grazed>().unwrap().0]);
        checksum
    })
}

fn emit(mut emitters: Query<&mut Emitter>, mut commands: Commands) {
    for emitter in &mut emitters {
        match emitter.emit() {
            Emitted::Plain(shot) => commands.spawn(shot),
            Emitted::Curving(shot) => commands.spawn(shot),
            Emitted::Thrusting(shot) => commands.spawn(shot),
        };
    }
}

fn turn(mut shots: Query<(&mut Velocity, &Curve)>) {
    shots.par_for_each(|(velocity, rate)| curve(&mut velocity.0, rate.0));
}

fn thrust(mut shots: Query<(&mut Velocity, &Thrust)>) {
    shots.par_for_each(|(velocity, thrust)| velocity.0 *= thrust.0);
}

fn fly(mut shots: Query<(&mut Position, &Velocity)>) {
    shots.par_for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
}

fn age(mut shots: Query<&mut Life>) {
    shots.par_for_each(|life| life.0 -= 1);
}

fn graze(shots: Query<&Position>, mut grazed: ResMut<Grazed>) {
    grazed.0 += shots.iter().map(|position| u32::from(grazes(position.0))).sum::<u32>();
}

fn cull(mut shots: Query<(Entity, &Life)>, mut commands: Commands) {
    shots.par_for_each_with(&mut commands, |(shot, life), commands| {
        if life.0 == 0 {
            commands.despawn(shot);
        }
    });
}
