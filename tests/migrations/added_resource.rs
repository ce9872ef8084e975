//! A migration that gives every file a resource. This is a program of its own, as it has its own revision.

use std::fs;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{OldEntity, Project, Scene, SceneError, register_migration};

#[derive(Clone, Debug, PartialEq, Zeroable, Resource)]
struct Gravity(f32);

fn add_gravity(old: &mut OldEntity) -> Result<(), SceneError> {
    if old.is_resources() { old.set("Gravity", 9.5) } else { Ok(()) }
}
register_migration!(1, add_gravity);

#[test]
fn prefabs_still_load_and_are_upgraded_without_it() {
    let folder = tempfile::tempdir().unwrap();
    let [prefab, level] = ["rock.ron", "level.ron"].map(|name| folder.path().join(name));
    fs::write(&prefab, r#"(entities: [(id: "rock")])"#).unwrap();
    fs::write(&level, r#"(entities: [(prefab: "rock.ron")])"#).unwrap();
    for _ in 0..2 {
        let mut world = World::new();
        Scene::read(&level).unwrap().spawn(&mut world);
        assert_eq!(world.resource(), Ok(&Gravity(9.5)));
        Scene::read(&prefab).unwrap().instantiate(&mut world, ()).unwrap();
        Project::open(&folder).unwrap().upgrade(&[&folder]).unwrap();
    }
    assert_eq!(fs::read_to_string(&prefab).unwrap(), r#"(revision: 1, entities: [(id: "rock")])"#);

    fs::write(&prefab, r#"(revision: 1, resources: {Gravity: 2}, entities: [(id: "rock")])"#)
        .unwrap();
    assert!(Scene::read(&level).unwrap_err().to_string().contains("cannot have resources"));
}
