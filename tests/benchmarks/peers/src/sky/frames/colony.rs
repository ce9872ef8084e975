//! The colony in sky_ecs, with a prepared query for each system.

use sky_ecs::{EntityId, PreparedQuery, With, World};

use crate::checksum::Checksum;
use crate::components::*;
use crate::frames::colony::*;
use crate::frames::time_frames;
use crate::sample::Sample;
use crate::sky::move_to_table;
use crate::{for_each_change, for_each_need};

/// A pawn that is to change its state, and the calls that do it.
type Change = (EntityId, fn(&mut World, EntityId));
type System = Box<dyn FnMut(&mut World, &mut Vec<Change>)>;

pub fn frame() -> Sample {
    let mut world = World::new();
    for index in 0..PAWNS {
        let (first, more) = pawn(index);
        let entity = world.spawn(first);
        world.insert(entity, more.0);
        world.insert(entity, more.1);
        world.insert(entity, more.2);
        world.insert(entity, more.3);
        world.insert(entity, more.4);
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
    time_frames(&mut world, frame, |world| {
        let mut checksum = Checksum::default();
        world.query::<Needs>().for_each(|a, b, c, d| checksum += Checksum::of([(a, b, c, d)]));
        checksum
    })
}

fn add_need<G: Need, State: 'static, A: 'static, B: 'static>(systems: &mut Vec<System>) {
    let mut query = PreparedQuery::<&mut G, (With<State>, With<A>, With<B>)>::new();
    systems.push(Box::new(move |world, _| query.for_each(world, G::tend)));
}

fn add_change<Old: 'static, New: Default + 'static>(systems: &mut Vec<System>) {
    let mut query = PreparedQuery::<&mut Patience, With<Old>>::new();
    let change: fn(&mut World, EntityId) = |world, pawn| {
        world.remove::<Old>(pawn);
        world.insert(pawn, New::default());
    };
    systems.push(Box::new(move |world, changes| {
        query.for_each_with_entity(world, |pawn, patience| {
            if patience.runs_out() {
                changes.push((pawn, change));
            }
        });
    }));
}
