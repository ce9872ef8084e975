//! Saving and loading in Vixen.

use peers::checksum::Checksum;
use peers::sample::{Sample, time};
use vixen_ecs::World;
use vixen_scene::Scene;

use super::components::{PoseRef, poses};
use super::{checksum_of_rows, with_rows};

pub fn load_ron(world: World, size: usize) -> Sample {
    let text = scene_of_rows(size).to_ron();
    load(world, || Scene::from_ron(&text).unwrap())
}

pub fn load_named_ron(mut world: World, size: usize) -> Sample {
    let mut saved = World::new();
    saved.spawn_batch(poses(size));
    let text = Scene::capture_world(&saved).unwrap().to_ron();
    time(|| Scene::from_ron(&text).unwrap().spawn(&mut world))
        .checked(Checksum::of(world.query::<PoseRef>()))
}

pub fn load_binary(world: World, size: usize) -> Sample {
    let bytes = scene_of_rows(size).to_bytes();
    load(world, || Scene::from_bytes(&bytes).unwrap())
}

pub fn save_ron(world: World, size: usize) -> Sample {
    let (world, _) = with_rows(world, size);
    time(|| Scene::capture_world(&world).unwrap().to_ron())
        .checked_by(|text| load(World::new(), || Scene::from_ron(&text).unwrap()).checksum)
}

fn scene_of_rows(count: usize) -> Scene {
    Scene::capture_world(&with_rows(World::new(), count).0).unwrap()
}

fn load(mut world: World, read: impl Fn() -> Scene) -> Sample {
    time(|| read().spawn(&mut world)).checked(checksum_of_rows(&world))
}
