//! Entities that have a parent, or that came from a scene.

use std::fmt::Write;

use peers::heap;
use peers::sample::time;
use peers::workload::shuffled;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use crate::method::Method;
use crate::vixen::components::*;
use crate::vixen::despawn_each;

const COUNT: usize = 100_000;
const HOOKED_COUNT: usize = 200_000;

/// Which of a scene's entities have an id.
#[derive(Clone, Copy, PartialEq)]
pub enum Ids {
    None,
    All,
}

/// Fills a world with [`COUNT`] movers.
type Fill<'a> = &'a dyn Fn(&mut World) -> Vec<Entity>;

fn plain(world: &mut World) -> Vec<Entity> {
    world.spawn_batch(movers(COUNT))
}

fn parented(world: &mut World) -> Vec<Entity> {
    let (root, children) = (world.spawn(()), plain(world));
    children.iter().for_each(|&child| world.set_parent(child, root).unwrap());
    children
}

fn loaded(ids: Ids) -> impl Fn(&mut World) -> Vec<Entity> {
    let mut text = "(entities: [".to_owned();
    for (index, (position, velocity)) in movers(COUNT).enumerate() {
        let id = if ids == Ids::All { format!("id: \"e{index}\", ") } else { String::new() };
        let [position, velocity] = [position.0, velocity.0].map(|vector| vector.to_array());
        writeln!(text, "({id}components: {{Position: {position:?}, Velocity: {velocity:?}}}),")
            .unwrap();
    }
    let scene = Scene::from_ron(&(text + "])")).unwrap();
    // A scene keeps what its first use works out, which is no part of a world.
    scene.spawn(&mut World::new());
    move |world| scene.spawn(world).entities().to_vec()
}

pub fn despawn_parented(method: Method) -> [f64; 2] {
    despawn_beside_plain(method, &parented)
}

pub fn despawn_loaded(method: Method, ids: Ids) -> [f64; 2] {
    despawn_beside_plain(method, &loaded(ids))
}

fn despawn_beside_plain(method: Method, fill: Fill) -> [f64; 2] {
    method.vary([&plain, fill], |fill| {
        let mut world = World::new();
        let entities = shuffled(fill(&mut world));
        time(|| despawn_each(&mut world, &entities)).cost() / COUNT as f64
    })
}

pub fn weigh_loaded(ids: Ids) -> [f64; 2] {
    let fills: [Fill; 2] = [&plain, &loaded(ids)];
    fills.map(|fill| {
        let mut world = World::new();
        heap::weigh(|| drop(fill(&mut world))).cost() / COUNT as f64
    })
}

/// Movers, and one entity with a `Charge`.
fn scene_with_one_charge() -> Scene {
    let mut world = World::new();
    world.spawn_batch(movers(HOOKED_COUNT - 1));
    world.spawn(Charge(1.0));
    let scene = Scene::capture_world(&world).unwrap();
    scene.spawn(&mut World::new());
    scene
}

fn watching_charges() -> World {
    let mut world = World::new();
    world.on_add::<Charge>(|_, _| {});
    world
}

pub fn spawn_hooked(method: Method) -> [f64; 2] {
    let scene = scene_with_one_charge();
    method.vary([World::new, watching_charges], |new_world| {
        let mut world = new_world();
        time(|| scene.spawn(&mut world)).cost() / HOOKED_COUNT as f64
    })
}

pub fn weigh_hooked() -> [f64; 2] {
    let scene = scene_with_one_charge();
    [World::new(), watching_charges()]
        .map(|mut world| heap::weigh(|| drop(scene.spawn(&mut world))).cost() / HOOKED_COUNT as f64)
}
