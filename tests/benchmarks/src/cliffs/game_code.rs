//! Two ways to write the same game code.

use bytemuck::Zeroable;
use peers::Sample;
use peers::frames::Frame;
use peers::sample::time_passes;
use peers::workload::integrate;
use vixen_ecs::Snapshot;
use vixen_ecs::prelude::*;

use crate::method::Method;
use crate::vixen::components::*;
use crate::vixen::frames::{self, Watching, on_threads};

const ROWS: usize = 10_000;

type Moving<'a> = (&'a mut Position, &'a Velocity);

fn per_row(pass: &fn(&mut World)) -> f64 {
    let mut world = World::new();
    world.spawn_batch(movers(ROWS));
    time_passes(ROWS, || pass(&mut world)).cost() / ROWS as f64
}

fn step((position, velocity): Moving<'_>) {
    integrate(&mut position.0, velocity.0);
}

/// Too long for the optimiser to inline at more than one place.
#[inline(always)]
fn steer((position, velocity): Moving<'_>) {
    let mut heading = velocity.0;
    for pull in [0.5, 0.25, 0.125, 0.0625] {
        let away = position.0 - heading * pull;
        heading += away.normalize_or_zero().cross(velocity.0) * pull;
        heading = heading.clamp_length_max(9.0);
    }
    integrate(&mut position.0, heading);
}

pub fn long_body(method: Method) -> [f64; 2] {
    let by_for: fn(&mut World) = |world| {
        for item in world.query_mut::<Moving<'_>>() {
            steer(item);
        }
    };
    let by_for_each: fn(&mut World) = |world| world.query_mut::<Moving<'_>>().for_each(steer);
    method.vary([by_for, by_for_each], per_row)
}

fn step_all(world: &mut World) {
    world.query_mut::<Moving<'_>>().for_each(step);
}

pub fn adapters(method: Method) -> [f64; 2] {
    let adapted: fn(&mut World) = |world| {
        let all = world.query_mut::<Moving<'_>>().into_iter();
        all.map(|(position, velocity)| (position, velocity.0))
            .for_each(|(position, velocity)| integrate(&mut position.0, velocity));
    };
    method.vary([step_all, adapted], per_row)
}

pub fn light_work_on_threads(method: Method) -> [f64; 2] {
    let shared: fn(&mut World) = |world| world.query_mut::<Moving<'_>>().par_for_each(step);
    method.vary([step_all, shared], per_row)
}

#[derive(Clone, Zeroable, Component)]
struct Awake;

#[derive(Clone, Zeroable, Component)]
struct Asleep;

pub fn exchange_tags(method: Method) -> [f64; 2] {
    method.vary([false, true], |&is_exchange| {
        let mut world = World::new();
        world.spawn_batch(movers(ROWS));
        let flip = move |all: Query<(Entity, Option<&Awake>)>, mut commands: Commands| {
            for (entity, awake) in &all {
                if awake.is_some() {
                    commands.remove::<Awake>(entity);
                    if is_exchange {
                        commands.insert(entity, Asleep);
                    }
                } else {
                    if is_exchange {
                        commands.try_remove::<Asleep>(entity);
                    }
                    commands.insert(entity, Awake);
                }
            }
        };
        let mut schedule = Schedule::new().add_system(flip);
        time_passes(ROWS, || schedule.run(&mut world).unwrap()).cost() / ROWS as f64
    })
}

pub fn roll_back(method: Method) -> [f64; 2] {
    const ALL: usize = 100_000;
    method.vary([ALL / 100, ALL], |&moving| {
        let mut world = World::new();
        world.spawn_batch(movers(moving));
        world.spawn_batch(movers(ALL - moving).map(|(position, _)| (position, Charge(0.0))));
        let mut snapshot = Snapshot::new();
        let frame = || {
            step_all(&mut world);
            world.snapshot_into(&mut snapshot);
            step_all(&mut world);
            world.restore(&snapshot);
        };
        time_passes(ALL, frame).cost() / 1e3
    })
}

/// The two must leave the same world.
pub fn on_two_threads(method: Method, frame: fn(World, u32) -> Sample) -> [f64; 2] {
    let play = |contender: usize| vec![on_threads(2 - contender, || frame(World::new(), 10))];
    let costs = method.race("two threads", &["two threads", "one"], play).unwrap();
    [0, 1].map(|contender| costs[contender].unwrap_or_default() / 1e3)
}

/// The two must leave the same world.
pub fn watched(method: Method, frame: Frame, watching: Watching) -> [f64; 2] {
    let play = |contender: usize| {
        let mut world = World::new();
        if contender == 1 {
            world.insert_resource(watching);
        }
        vec![on_threads(1, || frames::run(frame, world))]
    };
    let costs = method.race("watching", &["plain", "watched"], play).unwrap();
    [0, 1].map(|contender| costs[contender].unwrap_or_default() / 1e3)
}
