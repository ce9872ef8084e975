//! Edit: one change loads the same by a command and by `sync`, and as the world that it was made to.

use std::fs;

use proptest::prelude::*;
use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SceneFile};

use crate::runner::check;

/// What lies under `root`, whatever the order of its rows and the ids that a `sync` has invented.
fn meaning(world: &World, root: Entity) -> String {
    let mut scratch = World::new();
    scratch.restore(&world.snapshot());
    let copy = scratch.clone_tree(root).unwrap();
    let in_order = Vec::from_iter(scratch.descendants(copy));
    for (entity, rank) in in_order.into_iter().zip(0..) {
        vixen_scene::set_id(&mut scratch, entity, &format!("{rank:04}")).unwrap();
    }
    let text = Scene::capture(&scratch, copy).unwrap().to_ron();
    let mut rows =
        Vec::from_iter(text.split("\n        (\n").map(|row| row.split("\n        ),").next()));
    rows.sort();
    Vec::from_iter(rows.into_iter().flatten()).join("\n")
}

fn meaning_of(file: &SceneFile) -> Result<String, TestCaseError> {
    let mut world = World::new();
    let scene =
        file.scene().map_err(|error| TestCaseError::fail(format!("{error}\n{}", file.text())))?;
    let root = scene.spawn(&mut world).root();
    Ok(meaning(&world, root))
}

#[test]
fn a_change_loads_the_same_by_a_command_and_by_sync() {
    check(|story| {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in story.project.files() {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let mut file = SceneFile::read(folder.path().join("level0-0.ron")).unwrap();
        for (revision, step) in story.revisions.iter().zip(0..) {
            let mut world = World::new();
            let level = file.scene().unwrap().spawn(&mut world);
            let request = revision.of(&level, format!("new{step}"));
            let mut synced = file.clone();
            let before = file.text().to_owned();

            let by_command = request.by_command(&mut file);
            let context = format!("{request:?}: {by_command:?}\n{before}\n{}", file.text());
            let loaded = meaning_of(&file)?;
            if by_command.is_err() {
                prop_assert_eq!(file.text(), &before);
            }
            let mut undone = file.clone();
            if by_command.is_ok() && request.undo(&mut undone) {
                prop_assert_eq!(undone.text(), &before);
            }

            let Some(in_world) = request.in_world(&mut world, &level) else { continue };
            prop_assert_eq!(in_world.is_ok(), by_command.is_ok(), "{:?}, {}", in_world, context);
            prop_assert_eq!(&loaded, &meaning(&world, level.root()), "{}", context);
            synced.sync(&mut world, level.root()).unwrap();
            prop_assert_eq!(&loaded, &meaning_of(&synced)?, "{}", context);
        }
        Ok(())
    });
}
