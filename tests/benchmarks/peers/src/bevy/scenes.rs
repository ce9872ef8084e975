//! Saving and loading in bevy, through reflection.

use std::any::TypeId;

use bevy_asset::{AssetPath, LoadFromPath, UntypedHandle};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::{Mat4, Vec3};
use bevy_reflect::{Reflect, TypeRegistry};
use bevy_world_serialization::DynamicWorldBuilder;
use bevy_world_serialization::serde::{DynamicWorldSerializer, WorldDeserializer};

use crate::checksum::Checksum;
use crate::sample::{Sample, time};
use crate::{declare_pose, declare_row};

// bevy reflects only its own version of glam. The short path spares it a long name for each value.
declare_row! {
    #[derive(Component, Reflect)]
    #[reflect(Component)]
    #[type_path = "game"]
}

declare_pose! {
    #[derive(Component, Reflect)]
    #[reflect(Component)]
    #[type_path = "game"]
}

pub fn load_named_ron(size: usize) -> Sample {
    let (mut registry, mut saved, mut world) = (TypeRegistry::new(), World::new(), World::new());
    registry.register::<Pose>();
    saved.spawn_batch(poses(size));
    let text = to_ron::<Place>(&mut saved, &registry);
    time(|| spawn_ron(&text, &mut world, &registry))
        .checked(Checksum::of(world.query::<PoseRef>().iter(&world)))
}

pub fn load_ron(size: usize) -> Sample {
    let registry = registry();
    let text = to_ron::<Position>(&mut with_rows(size), &registry);
    let mut world = World::new();
    time(|| spawn_ron(&text, &mut world, &registry)).checked(checksum_of_rows(&mut world))
}

pub fn save_ron(size: usize) -> Sample {
    let registry = registry();
    let mut world = with_rows(size);
    time(|| to_ron::<Position>(&mut world, &registry)).checked_by(|text| {
        let mut loaded = World::new();
        spawn_ron(&text, &mut loaded, &registry);
        checksum_of_rows(&mut loaded)
    })
}

fn registry() -> TypeRegistry {
    let mut registry = TypeRegistry::new();
    registry.register::<Row>();
    registry
}

fn with_rows(count: usize) -> World {
    let mut world = World::new();
    world.spawn_batch(rows(count));
    world
}

fn checksum_of_rows(world: &mut World) -> Checksum {
    Checksum::of(world.query::<RowRef>().iter(world))
}

/// Without white space, which is the faster form to write and to read.
fn to_ron<Marker: Component>(world: &mut World, registry: &TypeRegistry) -> String {
    let mut rows = world.query_filtered::<Entity, With<Marker>>();
    let builder = DynamicWorldBuilder::from_world(world, registry);
    let scene = builder.extract_entities(rows.iter(world)).build();
    ron::to_string(&DynamicWorldSerializer::new(&scene, registry)).unwrap()
}

fn spawn_ron(text: &str, world: &mut World, type_registry: &TypeRegistry) {
    let seed = WorldDeserializer { type_registry, load_from_path: &mut NoAssets };
    let scene = ron::Options::default().from_str_seed(text, seed).unwrap();
    scene.write_to_world_with(world, &mut EntityHashMap::new(), type_registry).unwrap();
}

struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, path: AssetPath<'static>) -> UntypedHandle {
        unreachable!("a row holds no asset, yet {path} was asked for")
    }
}
