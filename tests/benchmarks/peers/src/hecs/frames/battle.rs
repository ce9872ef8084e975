//! The battle in hecs: a function for each step, and one command buffer.

use hecs::{CommandBuffer, Entity, World};

use crate::checksum::Checksum;
use crate::components::*;
use crate::frames::battle::*;
use crate::frames::time_frames;
use crate::hecs::game::Target;
use crate::sample::Sample;
use crate::workload::integrate;

pub fn frame() -> Sample {
    let (mut roster, mut commands) = (Roster::default(), CommandBuffer::new());
    let frame = |world: &mut World| {
        muster(world, &mut roster);
        fire(world, &roster, &mut commands);
        recover(world, &mut commands);
        fly(world);
        collide(world, &mut commands);
        respawn(world, &mut commands);
        commands.run_on(world);
    };
    let mut world = (0..SHIPS).map(ship).collect();
    time_frames(&mut world, frame, |world| Checksum::of(world.query_mut::<Combatant>()))
}

fn muster(world: &mut World, roster: &mut Roster<Entity>) {
    for (ship, berth, position) in world.query_mut::<(Entity, &Berth, &Position)>() {
        roster.enter(berth.0, ship, position.0);
    }
}

fn fire(world: &mut World, roster: &Roster<Entity>, commands: &mut CommandBuffer) {
    let ships = world.query_mut::<(&Berth, &Position, &mut Gun)>().without::<&Dazed>();
    for (berth, &position, gun) in ships {
        if gun.fires() {
            let (target, velocity) = roster.aim(berth.0, position.0);
            commands.spawn((position, Velocity(velocity), Target(target)));
        }
    }
}

fn recover(world: &mut World, commands: &mut CommandBuffer) {
    for (ship, dazed) in world.query_mut::<(Entity, &mut Dazed)>() {
        if dazed.wears_off() {
            commands.remove_one::<Dazed>(ship);
        }
    }
}

fn fly(world: &mut World) {
    let movers = world.query_mut::<(&mut Position, &Velocity)>().into_iter();
    movers.for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
}

fn collide(world: &World, commands: &mut CommandBuffer) {
    let mut bullets = world.query::<(Entity, &Position, &Velocity, &Target)>();
    let mut ships = world.view::<(&Position, &mut Hull)>();
    for (bullet, position, velocity, &Target(target)) in &mut bullets {
        if let Some((place, hull)) = ships.get_mut(target) {
            match Flight::of(position.0, velocity.0, place.0) {
                Flight::Closing => continue,
                Flight::Missed => {}
                Flight::Hit => {
                    hull.dent();
                    commands.insert_one(target, Dazed::BY_A_HIT);
                }
            }
        }
        commands.despawn(bullet);
    }
}

fn respawn(world: &mut World, commands: &mut CommandBuffer) {
    for (wreck, berth, hull) in world.query_mut::<(Entity, &Berth, &Hull)>() {
        if hull.0 == 0 {
            commands.despawn(wreck);
            commands.spawn(ship(berth.0));
        }
    }
}
