//! A component that is nothing but numbers, beside one that has padding, and one that has a text.

use std::hint::black_box;

use bytemuck::Zeroable;
use peers::sample::time;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use crate::method::Method;

const COUNT: usize = 100_000;

#[derive(Clone, Zeroable, Component)]
struct PlainPose([f32; 7], u32);

#[derive(Clone, Zeroable, Component)]
struct PaddedPose([f32; 7], bool);

#[derive(Clone, Zeroable, Component)]
struct NamedPose([f32; 7], Text);

/// What the plain one is set beside.
#[derive(Clone, Copy)]
pub enum Field {
    Flag,
    Text,
}

/// Gives the nanoseconds that some work on a world takes.
pub type Work = fn(&mut World) -> f64;

pub fn checksum(world: &mut World) -> f64 {
    // A column that nothing has borrowed would keep its sum.
    world.query_mut::<&mut PlainPose>().for_each(|pose| pose.0[0] += 1.0);
    world.query_mut::<&mut PaddedPose>().for_each(|pose| pose.0[0] += 1.0);
    world.query_mut::<&mut NamedPose>().for_each(|pose| pose.0[0] += 1.0);
    time(|| black_box(world.checksum())).cost()
}

pub fn write_and_read(world: &mut World) -> f64 {
    let save = Scene::capture_game(world).unwrap();
    time(|| Scene::from_bytes(&save.to_bytes()).unwrap()).cost()
}

fn cost_with<T: Component>(work: Work) -> f64 {
    let mut world = World::new();
    world.spawn_zeroed::<T>(COUNT);
    work(&mut world) / COUNT as f64
}

pub fn compare(method: Method, field: Field, work: Work) -> [f64; 2] {
    let other: fn(Work) -> f64 = match field {
        Field::Flag => cost_with::<PaddedPose>,
        Field::Text => cost_with::<NamedPose>,
    };
    method.vary([cost_with::<PlainPose>, other], |cost| cost(work))
}
