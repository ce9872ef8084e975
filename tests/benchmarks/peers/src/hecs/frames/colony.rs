//! The colony in hecs, with a prepared query for each system, and `exchange_one` for a change.

use hecs::{Component, Entity, PreparedQuery, With, World};

use crate::checksum::Checksum;
use crate::components::*;
use crate::frames::colony::*;
use crate::frames::time_frames;
use crate::hecs::move_to_table;
use crate::sample::Sample;
use crate::{for_each_change, for_each_need};

/// A pawn that is to change its state, and the call that does it.
type Change = (Entity, fn(&mut World, Entity));
type System = Box<dyn FnMut(&mut World, &mut Vec<Change>)>;

pub fn frame() -> Sample {
    let mut world = World::new();
    for index in 0..PAWNS {
        let (first, more) = pawn(index);
        let entity = world.spawn(first);
        world.insert(entity, more).unwrap();
        move_to_table(&mut world, entity, traits_of(index));
    }
    let mut systems = Vec::new();
    for_each_need!(add_need(&mut systems));
    for_each_change!(add_change(&mut systems));
    let mut changes = Vec::new();
    let frame = |world: &mut World| {
        systems.iter_mut().for_each(|system| system(world, &mut changes));
        changes.drain(..).for_each(|(pawn, change)| change(world, pawn));
    };
    time_frames(&mut world, frame, |world| Checksum::of(world.query_mut::<Needs>()))
}

fn add_need<G: Need, State: Component, A: Component, B: Component>(systems: &mut Vec<System>) {
    let mut query = PreparedQuery::<With<&mut G, (&State, &A, &B)>>::new();
    systems.push(Box::new(move |world, _| query.query_mut(world).for_each(G::tend)));
}

fn add_change<Old: Component, New: Component + Default>(systems: &mut Vec<System>) {
    let mut query = PreparedQuery::<With<(Entity, &mut Patience), &Old>>::new();
    let change: fn(&mut World, Entity) =
        |world, pawn| _ = world.exchange_one::<Old, New>(pawn, New::default());
    systems.push(Box::new(move |world, changes| {
        for (pawn, patience) in query.query_mut(world) {
            if patience.runs_out() {
                changes.push((pawn, change));
            }
        }
    }));
}
