//! The colony in Vixen.

use peers::checksum::Checksum;
use peers::frames::colony::*;
use peers::{Sample, for_each_change, for_each_need};
use vixen_ecs::prelude::*;

use super::play;
use crate::vixen::components::*;
use crate::vixen::move_to_table;

pub fn frame(mut world: World) -> Sample {
    for index in 0..PAWNS {
        let entity = world.spawn(pawn(index));
        move_to_table(&mut world, entity, traits_of(index));
    }
    let mut schedule = Schedule::new();
    for_each_need!(add_need(&mut schedule));
    for_each_change!(add_change(&mut schedule));
    play(world, schedule, |world| Checksum::of(world.query::<Needs>()))
}

fn add_need<G: Need + Component, State: Component, A: Component, B: Component>(
    schedule: &mut Schedule,
) {
    type WithAll<State, A, B> = (With<State>, With<A>, With<B>);
    schedule.add(|mut pawns: Query<&mut G, WithAll<State, A, B>>| pawns.for_each(G::tend));
}

fn add_change<Old: Component, New: Component + Default>(schedule: &mut Schedule) {
    schedule.add(|mut pawns: Query<(Entity, &mut Patience), With<Old>>, mut commands: Commands| {
        for (pawn, patience) in &mut pawns {
            if patience.runs_out() {
                commands.remove::<Old>(pawn);
                commands.insert(pawn, New::default());
            }
        }
    });
}
