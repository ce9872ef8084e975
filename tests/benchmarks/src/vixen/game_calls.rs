//! The calls that every game makes, in Vixen.

use std::time::Duration;

use bytemuck::Zeroable;
use peers::Sample;
use peers::calls::*;
use vixen_ecs::prelude::*;
use vixen_ecs::{Edge, FixedStep, Time, Timer, in_state, not};

use super::calls::{Total, time_system, total_of};
use super::components::*;

#[derive(QueryData)]
struct Entry<'w> {
    score: &'w Score,
    charge: Option<&'w Charge>,
}

#[derive(Clone, Zeroable, Component)]
struct Fuse(Timer);

#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(relation, exclusive)]
struct Follows;

#[derive(Clone, PartialEq, Zeroable, Resource)]
struct Screen(bool);

fn count(mut total: ResMut<Total>) {
    total.0 += 1;
}

fn time_runs<Marker: 'static>(
    world: &mut World,
    system: impl IntoSystem<Marker> + Send + 'static,
) -> Sample {
    time_system(world, 1, system, total_of)
}

pub(super) fn run(call: GameCall, world: &mut World, entities: Vec<Entity>) -> Sample {
    let size = entities.len();
    match call {
        GameCall::Has => {
            let system = |all: Query<(&Score, Has<Tag0>)>, mut total: ResMut<Total>| {
                let mut sum = 0;
                for (score, is_tagged) in &all {
                    sum += score.0 + u32::from(is_tagged);
                }
                total.0 = sum;
            };
            time_system(world, size, system, total_of)
        }
        GameCall::NamedTerms => {
            let system = |all: Query<Entry>, mut total: ResMut<Total>| {
                let mut sum = 0;
                for entry in &all {
                    sum += entry.score.0 + u32::from(entry.charge.is_some());
                }
                total.0 = sum;
            };
            time_system(world, size, system, total_of)
        }
        GameCall::IsEmpty => {
            let system = move |mut all: Query<&Score>, mut total: ResMut<Total>| {
                total.0 = call_each(&mut all, &entities, |all, _| all.is_empty().into());
            };
            time_system(world, size, system, total_of)
        }
        GameCall::IterMany => {
            let system = move |all: Query<&Score>, mut total: ResMut<Total>| {
                total.0 = all.iter_many(&entities).map(|score| score.0).sum();
            };
            time_system(world, size, system, total_of)
        }
        GameCall::Sorted => {
            let system = |mut all: Query<&Score>, mut total: ResMut<Total>| {
                let sorted = all.sorted_by_key(|score| score.0);
                total.0 = sorted.fold(0, |hash: u32, score| hash.rotate_left(1) ^ score.0);
            };
            time_system(world, size, system, total_of)
        }
        GameCall::Pairs => {
            world.spawn_batch((0..PAIRED).map(|index| Gauge0(index as f32)));
            let system = |mut all: Query<&mut Gauge0>, mut total: ResMut<Total>| {
                let mut near = 0;
                all.for_each_pair(|one, other| near += u32::from((one.0 - other.0).abs() < 9.0));
                total.0 = near;
            };
            time_system(world, CALLS, system, total_of)
        }
        GameCall::Ancestors => {
            let system = move |mut tree: Hierarchy, mut total: ResMut<Total>| {
                total.0 =
                    call_each(&mut tree, &entities, |tree, one| tree.ancestors(one).count() as u32);
            };
            time_system(world, size, system, total_of)
        }
        GameCall::Target => {
            for &one in &entities {
                if let Some(parent) = world.parent(one) {
                    world.relations_mut::<Follows>().add(one, parent).unwrap();
                }
            }
            let system = move |mut edges: Relations<Follows>, mut total: ResMut<Total>| {
                total.0 = call_each(&mut edges, &entities, |edges, one| {
                    edges.target(one).is_some().into()
                });
            };
            time_system(world, size, system, total_of)
        }
        GameCall::SpawnWithEdge => time_each(world, &entities, |world, one| {
            world.spawn((Charge(0.0), Edge::new(one, Follows)));
            1
        }),
        GameCall::Timer => {
            world.spawn_batch((0..size).map(|_| Fuse(Timer::repeating(0.25))));
            let system = |mut all: Query<&mut Fuse>, mut total: ResMut<Total>| {
                let step = 1.0 / STEPS_PER_SECOND as f32;
                total.0 += all.iter_mut().map(|fuse| fuse.0.tick(step)).sum::<u32>();
            };
            time_system(world, size, system, total_of)
        }
        GameCall::Single => {
            time_runs(world, |charge: Single<&Charge>, mut total: ResMut<Total>| {
                total.0 += charge.0 as u32;
            })
        }
        GameCall::IsChanged => {
            time_runs(world, count.run_if(|total: Res<Total>| !total.is_changed()))
        }
        GameCall::NotInState => {
            world.insert_resource(Screen(false));
            time_runs(world, count.run_if(not(in_state(Screen(true)))))
        }
        GameCall::Transition => transitions(world),
        GameCall::FixedStep => fixed_steps(world),
    }
}

fn transitions(world: &mut World) -> Sample {
    let mut schedule = Schedule::new();
    for flag in [false, true] {
        schedule.on_exit(Screen(flag)).add(count);
        schedule.on_enter(Screen(flag)).add(count);
    }
    world.insert_resource(Screen(false));
    schedule.run(world).unwrap();
    world.insert_resource(Total(0));
    time_calls(1, || {
        world.resource_mut::<Screen>().unwrap().0 ^= true;
        schedule.run(world).unwrap();
        total_of(world)
    })
}

fn fixed_steps(world: &mut World) -> Sample {
    world.insert_resource(Time::new());
    let mut frame = Schedule::new();
    frame.add(FixedStep::new(STEPS_PER_SECOND, Schedule::new().add_system(count)));
    time_calls(1, || {
        world.resource_mut::<Time>().unwrap().advance(Duration::from_secs(1) / STEPS_PER_SECOND);
        frame.run(world).unwrap();
        total_of(world)
    })
}
