//! Single calls in bevy.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_ecs::system::ScheduleSystem;

use super::game_calls;
use crate::calls::*;
use crate::components::*;
use crate::sample::Sample;
use crate::workload::shuffled;

#[derive(Resource)]
pub(super) struct Total(pub(super) u32);

pub fn run(call: Call, size: usize) -> Vec<Sample> {
    let mut world = World::new();
    world.insert_resource(Total(0));
    let entities = Vec::from_iter(world.spawn_batch(scores(size)));
    let has_families = !matches!(call, Call::Command(CommandCall::Replace));
    for (index, &child) in entities.iter().enumerate().filter(|_| has_families) {
        if let Some(parent) = parent_of(index) {
            world.entity_mut(child).insert(ChildOf(entities[parent]));
        }
    }
    let loner = world.spawn(Charge(1.0)).id();
    let entities = shuffled(entities);
    match call {
        Call::World(call) => Vec::from_iter(of_world(call, &mut world, &entities, loner)),
        Call::Query(call) => vec![of_query(call, &mut world, entities)],
        Call::Command(call) => vec![of_commands(call, &mut world, entities, loner)],
        Call::Game(call) => vec![game_calls::run(call, &mut world, entities)],
    }
}

fn of_world(
    call: WorldCall,
    world: &mut World,
    entities: &[Entity],
    loner: Entity,
) -> Option<Sample> {
    let size = entities.len();
    let dead = world.spawn_empty().id();
    world.despawn(dead);
    Some(match call {
        WorldCall::Contains => {
            time_each(world, entities, |world, one| world.entities().contains_spawned(one).into())
        }
        WorldCall::Has => {
            time_each(world, entities, |world, one| world.entity(one).contains::<Score>().into())
        }
        WorldCall::GetMut => time_each(world, entities, |world, one| {
            bump(&mut world.get_mut::<Score>(one).unwrap().bypass_change_detection().0)
        }),
        WorldCall::Overwrite => time_each(world, entities, |world, one| {
            world.get_entity_mut(one).map(|mut one| _ = one.insert(Score(1))).is_ok().into()
        }),
        WorldCall::InsertOnTheDead => time_each(world, entities, |world, _| {
            world.get_entity_mut(dead).map(|mut one| _ = one.insert(Score(1))).is_err().into()
        }),
        WorldCall::DespawnTheDead => {
            time_each(world, entities, |world, _| world.try_despawn(dead).is_err().into())
        }
        WorldCall::FirstOfAQuery => {
            let mut charges = world.query::<&Charge>();
            time_each(world, entities, |world, _| charges.iter(world).next().is_some().into())
        }
        WorldCall::Resource => time_each(world, entities, |world, _| world.resource::<Total>().0),
        WorldCall::ResourceMut => {
            time_each(world, entities, |world, _| bump(&mut world.resource_mut::<Total>().0))
        }
        WorldCall::InsertResource => time_each(world, entities, |world, _| {
            world.insert_resource(Total(1));
            1
        }),
        WorldCall::Parent => {
            time_each(world, entities, |world, one| world.get::<ChildOf>(one).is_some().into())
        }
        WorldCall::Children => time_each(world, entities, |world, one| {
            let children = world.get::<Children>(one).into_iter().flatten();
            children.filter(|&&child| child != loner).count() as u32
        }),
        WorldCall::Descendants => {
            let mut state = world.query::<&Children>();
            time_each(&mut state.query(world), entities, |tree, one| {
                tree.iter_descendants_depth_first(one).filter(|&below| below != loner).count()
                    as u32
            })
        }
        WorldCall::SetParent => time_each(world, entities, |world, one| {
            world.entity_mut(loner).insert(ChildOf(one));
            1
        }),
        WorldCall::Switch => time_each(world, entities, |world, one| {
            world.entity_mut(one).insert_recursive::<Children>(Disabled);
            world.entity_mut(one).remove_recursive::<Children, Disabled>();
            1
        }),
        WorldCall::Run => time_each(world, entities, |world, _| {
            world.run_system_cached(|total: Res<Total>| total.0).unwrap()
        }),
        WorldCall::DespawnAll => {
            let mut doomed = world.query_filtered::<Entity, With<Gauge0>>();
            time_calls(size, || {
                world.spawn_batch((0..size).map(|_| Gauge0(0.0)));
                let doomed = Vec::from_iter(doomed.iter(world));
                doomed.iter().filter(|&&one| world.despawn(one)).count() as u32
            })
        }
        // bevy's resources are entities, and would go too.
        WorldCall::Clear => return None,
    })
}

/// Times runs of a system, each of which adds to the `Total`.
pub(super) fn time_system<Marker>(
    world: &mut World,
    size: usize,
    system: impl IntoScheduleConfigs<ScheduleSystem, Marker>,
    mut tally: impl FnMut(&mut World) -> u32,
) -> Sample {
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new()).add_systems(system);
    time_calls(size, || {
        schedule.run(world);
        tally(world)
    })
}

fn of_query(call: QueryCall, world: &mut World, entities: Vec<Entity>) -> Sample {
    let size = entities.len();
    let pairs = neighbours(&entities);
    let system = move |mut scores: Query<&mut Score>,
                       mut charges: Query<&Charge>,
                       mut total: ResMut<Total>| {
        let scores = &mut scores;
        total.0 = match call {
            QueryCall::Contains => {
                call_each(scores, &entities, |scores, one| scores.contains(one).into())
            }
            QueryCall::Count => call_each(scores, &entities, |scores, _| scores.count() as u32),
            QueryCall::Single => {
                call_each(&mut charges, &entities, |charges, _| charges.single().unwrap().0 as u32)
            }
            QueryCall::GetMut => call_each(scores, &entities, |scores, one| {
                bump(&mut scores.get_mut(one).unwrap().bypass_change_detection().0)
            }),
            QueryCall::GetDisjointMut => call_each(scores, &pairs, |scores, pair| {
                let [mut first, mut second] = scores.get_many_mut(pair).unwrap();
                let first = bump(&mut first.bypass_change_detection().0);
                first ^ bump(&mut second.bypass_change_detection().0)
            }),
        };
    };
    time_system(world, size, system, |world| world.resource::<Total>().0)
}

fn of_commands(
    call: CommandCall,
    world: &mut World,
    mut entities: Vec<Entity>,
    loner: Entity,
) -> Sample {
    let size = entities.len();
    let mut are_tagged = false;
    let system = move |mut commands: Commands| {
        for one in &mut entities {
            match call {
                CommandCall::Overwrite => _ = commands.entity(*one).insert(Score(1)),
                CommandCall::AddOrRemove if are_tagged => {
                    _ = commands.entity(*one).remove::<Tag0>()
                }
                CommandCall::AddOrRemove => _ = commands.entity(*one).insert(Tag0),
                CommandCall::Replace => {
                    commands.entity(*one).despawn();
                    *one = commands.spawn(Score(1)).id();
                }
                CommandCall::SetParent => _ = commands.entity(loner).insert(ChildOf(*one)),
                CommandCall::Queue => {
                    commands.queue(|world: &mut World| world.resource_mut::<Total>().0 += 1);
                }
            }
        }
        are_tagged = !are_tagged;
    };
    let mut scores = world.query::<&Score>();
    time_system(world, size, system, |world| {
        world.resource::<Total>().0 + scores.query(world).count() as u32
    })
}
