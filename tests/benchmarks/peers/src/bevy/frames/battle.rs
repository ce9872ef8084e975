//! The battle in bevy: a system for each step.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;

use super::one_thread;
use crate::bevy::game::Target;
use crate::checksum::Checksum;
use crate::components::*;
use crate::frames::battle::*;
use crate::frames::time_frames;
use crate::sample::Sample;
use crate::workload::integrate;

/// With `Dazed` in the tables, and in a sparse set, as bevy advises for what comes and goes.
pub fn frame() -> Vec<Sample> {
    vec![frame_with::<Dazed>(), frame_with::<SparseDazed>()]
}

#[derive(Clone, Copy, Component)]
#[component(storage = "SparseSet")]
struct SparseDazed(Dazed);

trait Status: Component<Mutability = Mutable> + Copy {
    const BY_A_HIT: Self;

    fn dazed(&mut self) -> &mut Dazed;
}

impl Status for Dazed {
    const BY_A_HIT: Self = Dazed::BY_A_HIT;

    fn dazed(&mut self) -> &mut Dazed {
        self
    }
}

impl Status for SparseDazed {
    const BY_A_HIT: Self = Self(Dazed::BY_A_HIT);

    fn dazed(&mut self) -> &mut Dazed {
        &mut self.0
    }
}

#[derive(Default, Resource)]
struct Fleet(Roster<Entity>);

fn frame_with<S: Status>() -> Sample {
    let mut world = World::new();
    world.init_resource::<Fleet>();
    world.spawn_batch((0..SHIPS).map(ship));
    let steps = (muster, fire::<S>, recover::<S>, fly, collide::<S>, respawn);
    let mut schedule = one_thread();
    schedule.add_systems(steps.chain_ignore_deferred());
    time_frames(&mut world, |world| schedule.run(world), checksum::<S>)
}

fn checksum<S: Status>(world: &mut World) -> Checksum {
    let mut all = world.query::<(Combatant, Option<&S>)>();
    Checksum::of(all.iter(world).map(|((position, hull, gun, _), status)| {
        (position, hull, gun, status.copied().map(|mut status| *status.dazed()))
    }))
}

fn muster(ships: Query<(Entity, &Berth, &Position)>, mut fleet: ResMut<Fleet>) {
    let roster = &mut fleet.0;
    for (ship, berth, position) in &ships {
        roster.enter(berth.0, ship, position.0);
    }
}

fn fire<S: Status>(
    mut ships: Query<(&Berth, &Position, &mut Gun), Without<S>>,
    fleet: Res<Fleet>,
    mut commands: Commands,
) {
    for (berth, &position, mut gun) in &mut ships {
        if gun.bypass_change_detection().fires() {
            let (target, velocity) = fleet.0.aim(berth.0, position.0);
            commands.spawn((position, Velocity(velocity), Target(target)));
        }
    }
}

fn recover<S: Status>(mut ships: Query<(Entity, &mut S)>, mut commands: Commands) {
    for (ship, mut status) in &mut ships {
        if status.bypass_change_detection().dazed().wears_off() {
            commands.entity(ship).remove::<S>();
        }
    }
}

pub(super) fn fly(mut movers: Query<(&mut Position, &Velocity)>) {
    for (mut positions, velocities) in movers.contiguous_iter_mut().unwrap() {
        let rows = positions.bypass_change_detection().iter_mut().zip(velocities);
        rows.for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
    }
}

fn collide<S: Status>(
    bullets: Query<(Entity, &Position, &Velocity, &Target)>,
    mut ships: Query<(&Position, &mut Hull)>,
    mut commands: Commands,
) {
    for (bullet, position, velocity, &Target(target)) in &bullets {
        if let Ok((place, mut hull)) = ships.get_mut(target) {
            match Flight::of(position.0, velocity.0, place.0) {
                Flight::Closing => continue,
                Flight::Missed => {}
                Flight::Hit => {
                    hull.bypass_change_detection().dent();
                    commands.entity(target).insert(S::BY_A_HIT);
                }
            }
        }
        commands.entity(bullet).despawn();
    }
}

fn respawn(ships: Query<(Entity, &Berth, &Hull)>, mut commands: Commands) {
    for (wreck, berth, hull) in &ships {
        if hull.0 == 0 {
            commands.entity(wreck).despawn();
            commands.spawn(ship(berth.0));
        }
    }
}
