//! The colony in bevy.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;

use super::one_thread;
use crate::bevy::move_to_table;
use crate::checksum::Checksum;
use crate::components::*;
use crate::frames::colony::*;
use crate::frames::time_frames;
use crate::sample::Sample;
use crate::{for_each_change, for_each_need};

type Systems = Vec<ScheduleConfigs<ScheduleSystem>>;

pub fn frame() -> Sample {
    let mut world = World::new();
    for index in 0..PAWNS {
        let mut entity = world.spawn(pawn(index));
        move_to_table(&mut entity, traits_of(index));
    }
    let mut systems = Vec::new();
    for_each_need!(add_need(&mut systems));
    for_each_change!(add_change(&mut systems));
    let chain = systems.into_iter().reduce(|all, next| (all, next).chain_ignore_deferred());
    let mut schedule = one_thread();
    schedule.add_systems(chain.unwrap());
    let check = |world: &mut World| Checksum::of(world.query::<Needs>().iter(world));
    time_frames(&mut world, |world| schedule.run(world), check)
}

fn add_need<G, State: Component, A: Component, B: Component>(systems: &mut Systems)
where
    G: Need + Component<Mutability = Mutable>,
{
    type WithAll<State, A, B> = (With<State>, With<A>, With<B>);
    let need = |mut pawns: Query<&mut G, WithAll<State, A, B>>| {
        for mut gauges in pawns.contiguous_iter_mut().unwrap() {
            gauges.bypass_change_detection().iter_mut().for_each(G::tend);
        }
    };
    systems.push(need.into_configs());
}

fn add_change<Old: Component, New: Component + Default>(systems: &mut Systems) {
    let change = |mut pawns: Query<(Entity, &mut Patience), With<Old>>, mut commands: Commands| {
        for (pawn, mut patience) in &mut pawns {
            if patience.bypass_change_detection().runs_out() {
                commands.entity(pawn).remove::<Old>().insert(New::default());
            }
        }
    };
    systems.push(change.into_configs());
}
