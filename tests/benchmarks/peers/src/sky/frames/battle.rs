//! The battle in sky_ecs: a function for each step, and one command buffer.

use sky_ecs::{CommandBuffer, EntityId, PreparedEntityAccessor, Without, World};

use crate::checksum::Checksum;
use crate::components::*;
use crate::frames::battle::*;
use crate::frames::time_frames;
use crate::sample::Sample;
use crate::sky::game::Target;
use crate::workload::integrate;

pub fn frame() -> Sample {
    let (mut roster, mut commands) = (Roster::default(), CommandBuffer::new());
    let mut collisions = Collisions::default();
    let frame = |world: &mut World| {
        muster(world, &mut roster);
        fire(world, &roster, &mut commands);
        recover(world, &mut commands);
        fly(world);
        collisions.collide(world, &mut commands);
        respawn(world, &mut commands);
        commands.apply(world);
    };
    let mut world = World::new();
    world.spawn_batch((0..SHIPS).map(ship));
    time_frames(&mut world, frame, checksum)
}

fn checksum(world: &mut World) -> Checksum {
    let mut checksum = Checksum::default();
    world.query::<Combatant>().for_each(|position, hull, gun, dazed| {
        checksum += Checksum::of([(position, hull, gun, dazed)]);
    });
    checksum
}

fn muster(world: &World, roster: &mut Roster<EntityId>) {
    let ships = world.query::<(&Berth, &Position)>();
    ships.for_each_with_entity(|ship, berth, position| roster.enter(berth.0, ship, position.0));
}

fn fire(world: &mut World, roster: &Roster<EntityId>, commands: &mut CommandBuffer) {
    let mut ships = world.query_mut::<(&Berth, &Position, &mut Gun)>().filter::<Without<Dazed>>();
    ships.for_each(|berth, position, gun| {
        if gun.fires() {
            let (target, velocity) = roster.aim(berth.0, position.0);
            commands.spawn((*position, Velocity(velocity), Target(target)));
        }
    });
}

fn recover(world: &mut World, commands: &mut CommandBuffer) {
    world.query_mut::<&mut Dazed>().for_each_with_entity(|ship, dazed| {
        if dazed.wears_off() {
            commands.remove::<Dazed>(ship);
        }
    });
}

fn fly(world: &mut World) {
    let mut movers = world.query_mut::<(&mut Position, &Velocity)>();
    movers.for_each(|position, velocity| integrate(&mut position.0, velocity.0));
}

#[derive(Default)]
struct Collisions {
    positions: PreparedEntityAccessor<Position>,
    hulls: PreparedEntityAccessor<Hull>,
    /// A query borrows the whole world, so the hulls are dented after it.
    ships_hit: Vec<EntityId>,
}

impl Collisions {
    fn collide(&mut self, world: &mut World, commands: &mut CommandBuffer) {
        let positions = self.positions.bind(world);
        let bullets = world.query::<(&Position, &Velocity, &Target)>();
        bullets.for_each_with_entity(|bullet, position, velocity, target| {
            if let Some(place) = positions.get(target.0) {
                match Flight::of(position.0, velocity.0, place.0) {
                    Flight::Closing => return,
                    Flight::Missed => {}
                    Flight::Hit => self.ships_hit.push(target.0),
                }
            }
            commands.despawn(bullet);
        });
        let mut hulls = self.hulls.bind_mut(world);
        for ship in self.ships_hit.drain(..) {
            hulls.get_mut(ship).unwrap().dent();
            commands.insert(ship, Dazed::BY_A_HIT);
        }
    }
}

fn respawn(world: &World, commands: &mut CommandBuffer) {
    world.query::<(&Berth, &Hull)>().for_each_with_entity(|wreck, berth, hull| {
        if hull.0 == 0 {
            commands.despawn(wreck);
            commands.spawn(ship(berth.0));
        }
    });
}
