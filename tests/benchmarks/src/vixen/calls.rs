//! Single calls in Vixen.

use peers::Sample;
use peers::calls::*;
use peers::workload::shuffled;
use vixen_ecs::prelude::*;

use super::components::*;
use super::game_calls;

pub(super) struct Total(pub(super) u32);

pub fn run(call: Call, size: usize) -> Sample {
    let mut world = World::new();
    world.insert_resource(Total(0));
    let entities = world.spawn_batch(scores(size));
    let has_families = !matches!(call, Call::Command(CommandCall::Replace));
    for (index, &child) in entities.iter().enumerate().filter(|_| has_families) {
        if let Some(parent) = parent_of(index) {
            world.set_parent(child, entities[parent]).unwrap();
        }
    }
    let loner = world.spawn(Charge(1.0));
    let entities = shuffled(entities);
    match call {
        Call::World(call) => of_world(call, &mut world, &entities, loner),
        Call::Query(call) => of_query(call, &mut world, entities),
        Call::Command(call) => of_commands(call, &mut world, entities, loner),
        Call::Game(call) => game_calls::run(call, &mut world, entities),
    }
}

fn of_world(call: WorldCall, world: &mut World, entities: &[Entity], loner: Entity) -> Sample {
    let size = entities.len();
    let dead = world.spawn(());
    world.despawn(dead).unwrap();
    match call {
        WorldCall::Contains => time_each(world, entities, |world, one| world.contains(one).into()),
        WorldCall::Has => time_each(world, entities, |world, one| world.has::<Score>(one).into()),
        WorldCall::GetMut => time_each(world, entities, |world, one| {
            bump(&mut world.get_mut::<Score>(one).unwrap().0)
        }),
        WorldCall::Overwrite => {
            time_each(world, entities, |world, one| world.insert(one, Score(1)).is_ok().into())
        }
        WorldCall::InsertOnTheDead => {
            time_each(world, entities, |world, _| world.insert(dead, Score(1)).is_err().into())
        }
        WorldCall::DespawnTheDead => {
            time_each(world, entities, |world, _| world.despawn(dead).is_err().into())
        }
        WorldCall::FirstOfAQuery => time_each(world, entities, |world, _| {
            world.query::<&Charge>().iter().next().is_some().into()
        }),
        WorldCall::Resource => {
            time_each(world, entities, |world, _| world.resource::<Total>().unwrap().0)
        }
        WorldCall::ResourceMut => time_each(world, entities, |world, _| {
            bump(&mut world.resource_mut::<Total>().unwrap().0)
        }),
        WorldCall::InsertResource => time_each(world, entities, |world, _| {
            world.insert_resource(Total(1));
            1
        }),
        WorldCall::Parent => {
            time_each(world, entities, |world, one| world.parent(one).is_some().into())
        }
        WorldCall::Children => time_each(world, entities, |world, one| {
            world.children(one).filter(|&child| child != loner).count() as u32
        }),
        WorldCall::Descendants => time_each(world, entities, |world, one| {
            world.descendants(one).filter(|&below| below != loner).count() as u32
        }),
        WorldCall::SetParent => {
            time_each(world, entities, |world, one| world.set_parent(loner, one).is_ok().into())
        }
        WorldCall::Switch => time_each(world, entities, |world, one| {
            world.set_enabled(one, false).and(world.set_enabled(one, true)).is_ok().into()
        }),
        WorldCall::Run => time_each(world, entities, |world, _| {
            let mut seen = 0;
            world.run(|total: Res<Total>| seen = total.0).unwrap();
            seen
        }),
        WorldCall::DespawnAll => time_calls(size, || {
            world.spawn_batch((0..size).map(|_| Gauge0(0.0)));
            world.despawn_all::<With<Gauge0>>() as u32
        }),
        WorldCall::Clear => time_calls(size, || {
            world.clear();
            world.spawn_batch(scores(size)).len() as u32
        }),
    }
}

pub(super) fn time_system<Marker: 'static>(
    world: &mut World,
    size: usize,
    system: impl IntoSystem<Marker> + Send + 'static,
    tally: impl Fn(&World) -> u32,
) -> Sample {
    let mut schedule = Schedule::new().add_system(system);
    time_calls(size, || {
        schedule.run(world).unwrap();
        tally(world)
    })
}

pub(super) fn total_of(world: &World) -> u32 {
    world.resource::<Total>().unwrap().0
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
                bump(&mut scores.get_mut(one).unwrap().0)
            }),
            QueryCall::GetDisjointMut => call_each(scores, &pairs, |scores, pair| {
                let [first, second] = scores.get_disjoint_mut(pair).unwrap();
                bump(&mut first.0) ^ bump(&mut second.0)
            }),
        };
    };
    time_system(world, size, system, total_of)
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
                CommandCall::Overwrite => commands.insert(*one, Score(1)),
                CommandCall::AddOrRemove if are_tagged => commands.remove::<Tag0>(*one),
                CommandCall::AddOrRemove => commands.insert(*one, Tag0),
                CommandCall::Replace => {
                    commands.despawn(*one);
                    *one = commands.spawn(Score(1));
                }
                CommandCall::SetParent => commands.set_parent(loner, *one),
                CommandCall::Queue => {
                    commands.queue(|world| world.resource_mut::<Total>().unwrap().0 += 1);
                }
            }
        }
        are_tagged = !are_tagged;
    };
    time_system(world, size, system, |world| {
        total_of(world) + world.query::<&Score>().count() as u32
    })
}
