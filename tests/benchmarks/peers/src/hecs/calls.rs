//! Single calls in hecs, which has no resources, systems or hierarchy.

use hecs::{CommandBuffer, Entity, World};

use crate::calls::*;
use crate::components::*;
use crate::sample::Sample;
use crate::workload::shuffled;

pub fn run(call: Call, size: usize) -> Vec<Sample> {
    let mut world = World::new();
    let entities = shuffled(world.spawn_batch(scores(size).map(|score| (score,))).collect());
    world.spawn((Charge(1.0),));
    let sample = match call {
        Call::World(call) => of_world(call, &mut world, &entities),
        Call::Query(call) => of_query(call, &mut world, &entities),
        Call::Command(call) => of_commands(call, &mut world, entities),
        Call::Game(_) => None,
    };
    Vec::from_iter(sample)
}

fn of_world(call: WorldCall, world: &mut World, entities: &[Entity]) -> Option<Sample> {
    let size = entities.len();
    let dead = world.spawn(());
    world.despawn(dead).unwrap();
    Some(match call {
        WorldCall::Contains => time_each(world, entities, |world, one| world.contains(one).into()),
        WorldCall::Has => {
            time_each(world, entities, |world, one| world.satisfies::<&Score>(one).into())
        }
        WorldCall::GetMut => time_each(world, entities, |world, one| {
            bump(&mut world.query_one_mut::<&mut Score>(one).unwrap().0)
        }),
        WorldCall::Overwrite => {
            time_each(world, entities, |world, one| world.insert_one(one, Score(1)).is_ok().into())
        }
        WorldCall::InsertOnTheDead => {
            time_each(world, entities, |world, _| world.insert_one(dead, Score(1)).is_err().into())
        }
        WorldCall::DespawnTheDead => {
            time_each(world, entities, |world, _| world.despawn(dead).is_err().into())
        }
        WorldCall::FirstOfAQuery => time_each(world, entities, |world, _| {
            world.query_mut::<&Charge>().into_iter().next().is_some().into()
        }),
        WorldCall::DespawnAll => time_calls(size, || {
            world.spawn_batch((0..size).map(|_| (Gauge0(0.0),)));
            let doomed = world.query_mut::<Entity>().with::<&Gauge0>();
            let doomed = Vec::from_iter(doomed);
            doomed.iter().for_each(|&one| world.despawn(one).unwrap());
            doomed.len() as u32
        }),
        WorldCall::Clear => time_calls(size, || {
            world.clear();
            world.spawn_batch(scores(size).map(|score| (score,))).count() as u32
        }),
        _ => return None,
    })
}

fn of_query(call: QueryCall, world: &mut World, entities: &[Entity]) -> Option<Sample> {
    if let QueryCall::Count = call {
        let count = |world: &mut World, _| world.query_mut::<&Score>().into_iter().len() as u32;
        return Some(time_each(world, entities, count));
    }
    let view = &mut world.view_mut::<&mut Score>();
    Some(match call {
        QueryCall::Contains => time_each(view, entities, |view, one| view.contains(one).into()),
        QueryCall::GetMut => {
            time_each(view, entities, |view, one| bump(&mut view.get_mut(one).unwrap().0))
        }
        QueryCall::GetDisjointMut => time_each(view, &neighbours(entities), |view, pair| {
            let [first, second] = view.get_disjoint_mut(pair).map(Option::unwrap);
            bump(&mut first.0) ^ bump(&mut second.0)
        }),
        _ => return None,
    })
}

fn of_commands(call: CommandCall, world: &mut World, mut entities: Vec<Entity>) -> Option<Sample> {
    if matches!(call, CommandCall::SetParent | CommandCall::Queue) {
        return None;
    }
    let mut commands = CommandBuffer::new();
    let mut are_tagged = false;
    Some(time_calls(entities.len(), || {
        for one in &mut entities {
            match call {
                CommandCall::AddOrRemove if are_tagged => commands.remove_one::<Tag0>(*one),
                CommandCall::AddOrRemove => commands.insert_one(*one, Tag0),
                CommandCall::Replace => {
                    commands.despawn(*one);
                    *one = world.reserve_entity();
                    commands.insert_one(*one, Score(1));
                }
                _ => commands.insert_one(*one, Score(1)),
            }
        }
        are_tagged = !are_tagged;
        commands.run_on(world);
        world.query_mut::<&Score>().into_iter().len() as u32
    }))
}
