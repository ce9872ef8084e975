//! A level from a real game, in the folder that `VIXEN_PREFAB_LEVEL` names.

use std::path::{Path, PathBuf};
use std::{env, fs};

use bytemuck::Zeroable;
use glam::{Vec2, Vec4};
use vixen_ecs::prelude::*;
use vixen_scene::{Loader, Project, Scene, SceneFile};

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

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for path in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().path()) {
        let target = to.join(path.file_name().unwrap());
        if path.is_dir() {
            copy_folder(&path, &target)
        } else {
            fs::write(target, fs::read(path).unwrap()).unwrap()
        }
    }
}

#[test]
#[ignore = "it needs a level that is not in the repository"]
fn it_is_the_same_after_every_prefab_is_moved_and_has_a_part_renamed() {
    const MARK: &str = " renamed";
    let folder = tempfile::tempdir().unwrap();
    copy_folder(env::var("VIXEN_PREFAB_LEVEL").expect("it names a folder").as_ref(), folder.path());
    let project = Project::open(&folder).unwrap();
    let mut renamed = 0;
    for (number, path) in project.scenes(&folder).unwrap().into_iter().enumerate() {
        if project.users(&path).unwrap().is_empty() {
            continue;
        }
        let moved = folder.path().join(format!("moved/{number}/prefab.ron"));
        project.move_file(&path, &moved).unwrap();
        let level = Scene::read(&moved).unwrap().spawn(&mut World::new());
        let mut parts = level.ids().skip(1).map(|(id, _)| id);
        renamed +=
            usize::from(parts.any(|id| project.rename(&moved, id, &format!("{id}{MARK}")).is_ok()));
    }
    let [level, expected] = ["level.ron", "expected.ron"]
        .map(|name| Scene::read(folder.path().join(name)).unwrap().to_ron());
    assert!(renamed > 0 && level.contains(MARK) && level.replace(MARK, "") == expected);
}
