//! The calls that every game makes, in bevy.

use std::time::Duration;

use bevy_app::FixedMain;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_ecs::system::ScheduleSystem;
use bevy_state::prelude::*;
use bevy_state::state::{FreelyMutableState, setup_state_transitions_in_world};
use bevy_time::prelude::*;
use bevy_time::run_fixed_main_schedule;

use super::calls::{Total, time_system};
use crate::calls::*;
use crate::components::*;
use crate::sample::Sample;

#[derive(QueryData)]
struct Entry {
    score: &'static Score,
    charge: Option<&'static Charge>,
}

#[derive(Component)]
struct Fuse(Timer);

#[derive(Clone, Debug, PartialEq, Eq, Hash, States)]
struct Screen(bool);

fn total_of(world: &mut World) -> u32 {
    world.resource::<Total>().0
}

fn count(mut total: ResMut<Total>) {
    total.0 += 1;
}

fn time_runs<Marker>(
    world: &mut World,
    system: impl IntoScheduleConfigs<ScheduleSystem, Marker>,
) -> Sample {
    time_system(world, 1, system, total_of)
}

fn on_one_thread(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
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
                total.0 = all.iter_many(&entities).flatten().map(|score| score.0).sum();
            };
            time_system(world, size, system, total_of)
        }
        GameCall::Sorted => {
            let system = |all: Query<&Score>, mut total: ResMut<Total>| {
                let sorted = all.iter().sort_by_key::<&Score, _>(|score| score.0);
                total.0 = sorted.fold(0, |hash: u32, score| hash.rotate_left(1) ^ score.0);
            };
            time_system(world, size, system, total_of)
        }
        GameCall::Pairs => {
            world.spawn_batch((0..PAIRED).map(|index| Gauge0(index as f32)));
            let system = |mut all: Query<&mut Gauge0>, mut total: ResMut<Total>| {
                let mut pairs = all.iter_combinations_mut();
                let mut near = 0;
                while let Some([one, other]) = pairs.fetch_next() {
                    near += u32::from((one.0 - other.0).abs() < 9.0);
                }
                total.0 = near;
            };
            time_system(world, CALLS, system, total_of)
        }
        GameCall::Ancestors => {
            let system = move |mut tree: Query<&ChildOf>, mut total: ResMut<Total>| {
                total.0 = call_each(&mut tree, &entities, |tree, one| {
                    tree.iter_ancestors(one).count() as u32
                });
            };
            time_system(world, size, system, total_of)
        }
        GameCall::Target => {
            let system = move |mut edges: Query<&ChildOf>, mut total: ResMut<Total>| {
                total.0 = call_each(&mut edges, &entities, |edges, one| {
                    edges.related::<ChildOf>(one).is_some().into()
                });
            };
            time_system(world, size, system, total_of)
        }
        GameCall::SpawnWithEdge => time_each(world, &entities, |world, one| {
            world.spawn((Charge(0.0), ChildOf(one)));
            1
        }),
        GameCall::Timer => {
            world.spawn_batch(
                (0..size).map(|_| Fuse(Timer::from_seconds(0.25, TimerMode::Repeating))),
            );
            let system = |mut all: Query<&mut Fuse>, mut total: ResMut<Total>| {
                let step = Duration::from_secs(1) / STEPS_PER_SECOND;
                let tick = |mut fuse: Mut<Fuse>| {
                    fuse.bypass_change_detection().0.tick(step).times_finished_this_tick()
                };
                total.0 += all.iter_mut().map(tick).sum::<u32>();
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
            world.insert_resource(State::new(Screen(false)));
            time_runs(world, count.run_if(not(in_state(Screen(true)))))
        }
        GameCall::Transition => transitions(world),
        GameCall::FixedStep => fixed_steps(world),
    }
}

fn transitions(world: &mut World) -> Sample {
    setup_state_transitions_in_world(world);
    world.insert_resource(State::new(Screen(false)));
    world.init_resource::<NextState<Screen>>();
    world.init_resource::<Messages<StateTransitionEvent<Screen>>>();
    let mut schedules = world.resource_mut::<Schedules>();
    Screen::register_state(schedules.get_mut(StateTransition).unwrap());
    for flag in [false, true] {
        schedules
            .add_systems(OnExit(Screen(flag)), count)
            .add_systems(OnEnter(Screen(flag)), count);
    }
    on_one_thread(world);
    let mut flag = false;
    time_calls(1, || {
        flag = !flag;
        world.resource_mut::<NextState<Screen>>().set(Screen(flag));
        world.run_schedule(StateTransition);
        world.resource_mut::<Messages<StateTransitionEvent<Screen>>>().update();
        total_of(world)
    })
}

fn fixed_steps(world: &mut World) -> Sample {
    world.init_resource::<Time>();
    world.init_resource::<Time<Virtual>>();
    world.insert_resource(Time::<Fixed>::from_hz(STEPS_PER_SECOND.into()));
    world.get_resource_or_init::<Schedules>().add_systems(FixedMain, count);
    on_one_thread(world);
    let mut frame = Schedule::default();
    frame.set_executor(SingleThreadedExecutor::new()).add_systems(run_fixed_main_schedule);
    time_calls(1, || {
        world.resource_mut::<Time<Virtual>>().advance_by(Duration::from_secs(1) / STEPS_PER_SECOND);
        frame.run(world);
        total_of(world)
    })
}
