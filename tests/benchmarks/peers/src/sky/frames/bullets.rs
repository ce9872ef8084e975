//! The bullet hell in sky_ecs, by the slices of its chunks.

use std::iter::zip;

use sky_ecs::{CommandBuffer, World};

use crate::checksum::Checksum;
use crate::components::*;
use crate::frames::bullets::*;
use crate::frames::time_frames;
use crate::sample::Sample;
use crate::sky::integrate_slices;

pub fn frame() -> Sample {
    let mut world = World::new();
    world.spawn_batch(emitters(EMITTERS));
    let mut commands = CommandBuffer::new();
    let frame = |(world, grazed): &mut (World, u32)| {
        world.query_mut::<&mut Emitter>().for_each(|emitter| match emitter.emit() {
            Emitted::Plain(shot) => commands.spawn(shot),
            Emitted::Curving(shot) => commands.spawn(shot),
            Emitted::Thrusting(shot) => commands.spawn(shot),
        });
        *grazed += advance(world);
        world.query::<&Life>().for_each_with_entity(|shot, life| {
            if life.0 == 0 {
                commands.despawn(shot);
            }
        });
        commands.apply(world);
    };
    time_frames(&mut (world, 0), frame, |(world, grazed)| {
        let mut checksum = Checksum::of([*grazed]);
        let shots = world.query::<(&Position, &Life)>();
        shots.for_each(|position, life| checksum += Checksum::of([(position, life)]));
        checksum
    })
}

/// The five loops. Returns how many shots graze the player.
fn advance(world: &mut World) -> u32 {
    world.query_mut::<(&mut Velocity, &Curve)>().for_each_chunk(|velocities, rates| {
        zip(velocities, rates).for_each(|(velocity, rate)| curve(&mut velocity.0, rate.0));
    });
    world.query_mut::<(&mut Velocity, &Thrust)>().for_each_chunk(|velocities, thrusts| {
        zip(velocities, thrusts).for_each(|(velocity, thrust)| velocity.0 *= thrust.0);
    });
    world.query_mut::<(&mut Position, &Velocity)>().for_each_chunk(integrate_slices);
    world.query_mut::<&mut Life>().for_each(|life| life.0 -= 1);
    let mut grazing = 0;
    world.query::<&Position>().for_each_chunk(|positions| {
        grazing += positions.iter().map(|position| u32::from(grazes(position.0))).sum::<u32>();
    });
    grazing
}
