//! A level from a real game, in the folder that `VIXEN_PREFAB_LEVEL` names.

use std::env;
use std::path::PathBuf;

use bytemuck::Zeroable;
use glam::{Vec2, Vec4};
use vixen_ecs::prelude::*;
use vixen_scene::{Loader, Scene, SceneFile};

#[derive(Clone, Zeroable, Component)]
struct Node {
    class: Text,
}

#[derive(Clone, Copy, Zeroable, Component)]
struct Placement {
    position: Vec2,
    rotation: f32,
    scale: Vec2,
}

#[derive(Clone, Copy, Zeroable, Component)]
struct Look {
    visible: bool,
    z_index: i32,
    tint: Vec4,
}

#[derive(Clone, Copy, Zeroable, Component)]
struct Frame {
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
    mode: u8,
}

#[derive(Clone, Zeroable, Component)]
struct Label {
    text: Text,
}

#[test]
#[ignore = "it needs a level that is not in the repository"]
fn it_loads_as_its_flat_twin_and_syncs_unchanged() {
    let folder = PathBuf::from(env::var_os("VIXEN_PREFAB_LEVEL").expect("it names a folder"));
    let expected = Scene::read(folder.join("expected.ron")).unwrap();
    assert_eq!(Scene::read(folder.join("level.ron")).unwrap(), expected);
    assert_eq!(Loader::new(&folder).load("level.ron").unwrap(), expected);

    let (mut file, mut world) =
        (SceneFile::read(folder.join("src/main.ron")).unwrap(), World::new());
    let (text, level) = (file.text().to_owned(), file.scene().unwrap().spawn(&mut world));
    assert_eq!(file.sync(&mut world, level.root()).unwrap(), []);
    assert_eq!(file.text(), text);
}
