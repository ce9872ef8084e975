//! The battle in Vixen: a system for each step.

use peers::Sample;
use peers::checksum::Checksum;
use peers::frames::battle::*;
use peers::workload::integrate;
use vixen_ecs::prelude::*;

use super::play;
use crate::vixen::components::*;

pub fn frame(mut world: World) -> Sample {
    let schedule = set_up(&mut world);
    play(world, schedule, |world| Checksum::of(world.query::<Combatant>()))
}

fn set_up(world: &mut World) -> Schedule {
    world.insert_resource(Roster::<Entity>::default());
    world.spawn_batch((0..SHIPS).map(ship));
    Schedule::new()
        .add_system(muster)
        .add_system(fire)
        .add_system(recover)
        .add_system(fly)
        .add_system(collide)
        .add_system(respawn)
}

fn muster(ships: Query<(Entity, &Berth, &Position)>, mut roster: ResMut<Roster<Entity>>) {
    for (ship, berth, position) in &ships {
        roster.enter(berth.0, ship, position.0);
    }
}

fn fire(
    mut ships: Query<(&Berth, &Position, &mut Gun), Without<Dazed>>,
    roster: Res<Roster<Entity>>,
    mut commands: Commands,
) {
    for (berth, &position, gun) in &mut ships {
        if gun.fires() {
            let (target, velocity) = roster.aim(berth.0, position.0);
            commands.spawn((position, Velocity(velocity), Target(target)));
        }
    }
}

fn recover(mut ships: Query<(Entity, &mut Dazed)>, mut commands: Commands) {
    for (ship, dazed) in &mut ships {
        if dazed.wears_off() {
            commands.remove::<Dazed>(ship);
        }
    }
}

pub(super) fn fly(mut movers: Query<(&mut Position, &Velocity)>) {
    movers.for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
}

fn collide(
    bullets: Query<(Entity, &Position, &Velocity, &Target)>,
    mut ships: Query<(&Position, &mut Hull)>,
    mut commands: Commands,
) {
    for (bullet, position, velocity, &Target(target)) in &bullets {
        if let Some((place, hull)) = ships.get_mut(target) {
            match Flight::of(position.0, velocity.0, place.0) {
                Flight::Closing => continue,
                Flight::Missed => {}
                Flight::Hit => {
                    hull.dent();
                    commands.insert(target, Dazed::BY_A_HIT);
                }
            }
        }
        commands.despawn(bullet);
    }
}

fn respawn(ships: Query<(Entity, &Berth, &Hull)>, mut commands: Commands) {
    for (wreck, berth, hull) in &ships {
        if hull.0 == 0 {
            commands.despawn(wreck);
            commands.spawn(ship(berth.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use peers::frames::WARM_UP_FRAMES;

    use super::*;

    #[test]
    fn the_battle_is_under_way_when_timing_starts() {
        let mut world = World::new();
        let mut schedule = set_up(&mut world);
        let first_ships = Vec::from_iter(world.query::<Entity>());
        (0..WARM_UP_FRAMES).for_each(|_| schedule.run(&mut world).unwrap());

        let ships = SHIPS as usize;
        assert_eq!(world.query::<&Hull>().count(), ships);
        assert!(world.query::<&Target>().count() > 2 * ships);
        assert!(world.query::<&Dazed>().count() > ships / 10);
        assert!(first_ships.iter().filter(|&&ship| !world.contains(ship)).count() > ships / 10);
    }
}
