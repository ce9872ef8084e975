//! The bullet hell in hecs.

use hecs::{CommandBuffer, Entity, World};

use crate::checksum::Checksum;
use crate::components::*;
use crate::frames::bullets::*;
use crate::frames::time_frames;
use crate::sample::Sample;
use crate::workload::integrate;

pub fn frame() -> Sample {
    let mut commands = CommandBuffer::new();
    play(|world| {
        for emitter in world.query_mut::<&mut Emitter>() {
            match emitter.emit() {
                Emitted::Plain(shot) => commands.spawn(shot),
                Emitted::Curving(shot) => commands.spawn(shot),
                Emitted::Thrusting(shot) => commands.spawn(shot),
            }
        }
        let grazing = advance(world);
        cull(world, &mut commands);
        commands.run_on(world);
        grazing
    })
}

fn play(mut frame: impl FnMut(&mut World) -> u32) -> Sample {
    let mut game = (emitters(EMITTERS).collect::<World>(), 0);
    time_frames(
        &mut game,
        |(world, grazed)| *grazed += frame(world),
        |(world, grazed)| {
            let mut checksum = Checksum::of(world.query_mut::<(&Position, &Life)>());
            checksum += Checksum::of([*grazed]);
            checksum
        },
    )
}

/// The five loops. Returns how many shots graze the player.
fn advance(world: &mut World) -> u32 {
    let curving = world.query_mut::<(&mut Velocity, &Curve)>().into_iter();
    curving.for_each(|(velocity, rate)| curve(&mut velocity.0, rate.0));
    let thrusting = world.query_mut::<(&mut Velocity, &Thrust)>().into_iter();
    thrusting.for_each(|(velocity, thrust)| velocity.0 *= thrust.0);
    let flying = world.query_mut::<(&mut Position, &Velocity)>().into_iter();
    flying.for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
    world.query_mut::<&mut Life>().into_iter().for_each(|life| life.0 -= 1);
    world.query_mut::<&Position>().into_iter().map(|position| u32::from(grazes(position.0))).sum()
}

fn cull(world: &mut World, commands: &mut CommandBuffer) {
    world.query_mut::<(Entity, &Life)>().into_iter().for_each(|(shot, life)| {
        if life.0 == 0 {
            commands.despawn(shot);
        }
    });
}
