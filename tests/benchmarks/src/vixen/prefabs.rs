//! Prefabs in Vixen.

use peers::checksum::Checksum;
use peers::sample::{Sample, time, warm};
use vixen_ecs::prelude::*;
use vixen_scene::{Scene, set_id};

use super::components::*;

/// A row, with the four parts under it.
pub fn tree() -> Scene {
    let mut world = World::new();
    let top = world.spawn(rows(1).next().unwrap());
    set_id(&mut world, top, "tower").unwrap();
    let parts = parts().map(|(plain, charged)| [world.spawn(plain), world.spawn(charged)]);
    for (&part, id) in parts.as_flattened().iter().zip(["lamp", "gun", "flag", "shield"]) {
        world.set_parent(part, top).unwrap();
        set_id(&mut world, part, id).unwrap();
    }
    Scene::capture_world(&world).unwrap()
}

pub fn checksum_of_trees(world: &World) -> Checksum {
    let all = world.query::<(Entity, &Transform, &Position, Option<&Charge>)>();
    Checksum::of(all.iter().map(|(entity, transform, position, charge)| {
        (transform, position, charge, world.parent(entity).and_then(|it| world.get::<Position>(it)))
    }))
}

pub fn instantiate(mut world: World, size: usize) -> Sample {
    let (prefab, mut tops) = (tree(), Vec::new());
    let places: Vec<_> = rows(size / prefab.len()).map(|row| row.1).collect();
    warm(|| {
        tops.drain(..).for_each(|top| world.despawn(top).unwrap());
        time(|| tops.extend(places.iter().map(|&at| prefab.instantiate(&mut world, at).unwrap())))
            .checked(checksum_of_trees(&world))
    })
}

pub fn spawn_scenes(mut world: World, size: usize) -> Sample {
    let (scene, mut roots) = (tree(), Vec::new());
    let places: Vec<_> = rows(size / scene.len()).map(|row| row.1).collect();
    warm(|| {
        roots.drain(..).for_each(|root| world.despawn(root).unwrap());
        time(|| {
            for &place in &places {
                let instance = scene.spawn(&mut world);
                *world.get_mut(instance.entities()[0]).unwrap() = place;
                roots.push(instance.root());
            }
        })
        .checked(checksum_of_trees(&world))
    })
}
