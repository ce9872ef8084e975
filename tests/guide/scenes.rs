use std::error::Error;

use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SceneFile, id_of, set_id};

use crate::components::*;

#[test]
fn loading_and_saving() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("level.ron");
    std::fs::write(&path, include_str!("level.ron"))?;
    let mut world = World::new();

    // ANCHOR: scenes
    let scene = Scene::read(&path)?; // checks everything
    let level = scene.spawn(&mut world); // cannot fail, and may be repeated
    let boss = level.entity("boss").unwrap();
    assert_eq!(world.get::<Health>(boss).unwrap().current, 0.0); // omitted, so zero

    Scene::capture(&world, level.root())?.write(&path)?;
    // ANCHOR_END: scenes
    Ok(())
}

#[test]
fn keeping_a_level_in_step() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("level.ron");
    std::fs::write(&path, include_str!("level.ron"))?;
    let mut world = World::new();

    // ANCHOR: sync
    let mut file = SceneFile::read(&path)?;
    let level = file.scene()?.spawn(&mut world);

    let boss = level.entity("boss").unwrap();
    world.get_mut::<Health>(boss).unwrap().maximum = 650.0;
    set_id(&mut world, boss, "dragon")?; // references to it follow
    assert_eq!(id_of(&world, boss), Some("dragon"));

    for warning in file.sync(&mut world, level.root())? {
        eprintln!("{warning}"); // a reference that was cut
    }
    file.write(&path)?;
    // ANCHOR_END: sync
    assert_eq!(Scene::read(&path)?, Scene::capture(&world, level.root())?);
    Ok(())
}

#[test]
fn a_scene_goes_to_bytes_and_back() -> Result<(), vixen_scene::SceneError> {
    // ANCHOR: binary
    let scene = Scene::from_ron(r#"(entities: [(id: "boss", components: {Frozen: ()})])"#)?;
    let bytes = scene.to_bytes();
    assert_eq!(Scene::from_bytes(&bytes)?.to_ron(), scene.to_ron());
    // ANCHOR_END: binary
    Ok(())
}

/// It reads the process's arguments, so it is only compiled.
#[expect(dead_code)]
mod command {
    use std::process::ExitCode;

    // ANCHOR: command
    fn main() -> ExitCode {
        if std::env::args_os().len() > 1 {
            return vixen_scene::cli::run(); // return this, or a failed `check` would exit with 0
        }
        play()
    }
    // ANCHOR_END: command

    fn play() -> ExitCode {
        ExitCode::SUCCESS
    }
}

#[test]
fn commands_from_code() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("level.ron");
    std::fs::write(&path, include_str!("level.ron"))?;

    // ANCHOR: commands
    use vixen_scene::ReadOptions;

    SceneFile::update(&path, ReadOptions::new(), |file| {
        file.create("imp", Some("boss"))?;
        file.add("imp", "Health")?;
        file.set("imp", "Health.maximum", "40")
    })?;
    // ANCHOR_END: commands
    let mut world = World::new();
    let imp = Scene::read(&path)?.spawn(&mut world).entity("imp").unwrap();
    assert_eq!(world.get::<Health>(imp).unwrap().maximum, 40.0);
    Ok(())
}
