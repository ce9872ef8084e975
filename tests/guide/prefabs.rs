use std::error::Error;
use std::fs;

use vixen_ecs::prelude::*;
use vixen_scene::{Loader, Scene, SceneInstance};

use crate::components::*;

#[test]
fn placing_and_instantiating() -> Result<(), Box<dyn Error>> {
    let (folder, mut world) = ("guide/assets", World::new());

    // ANCHOR: load
    let mut loader = Loader::new(folder);
    let level = loader.load("levels/1.ron")?.spawn(&mut world);

    let [east, guard] = ["east", "east/guard"].map(|id| level.entity(id).unwrap());
    assert_eq!(world.get(east), Some(&Health { current: 50.0, maximum: 200.0 }));
    assert_eq!(world.get::<Quest>(guard).unwrap().giver, east); // its own tower
    // ANCHOR_END: load
    assert!(level.ids().map(|(id, _)| id).skip(6).eq(["torch", "keep", "keep/flag", "keep/ivy"]));

    // ANCHOR: instantiate
    let tower: Scene = loader.load("props/tower.ron")?;
    let top = tower.instantiate(&mut world, Position(12.0))?;
    world.set_parent(top, level.root())?; // so that it is saved and unloaded with the level
    let twin = world.clone_tree(top)?;
    // ANCHOR_END: instantiate
    assert_eq!(world.children(twin).count(), 2);

    // ANCHOR: commands
    use vixen_scene::{Instantiate, SceneError};

    fn build_tower(mut loader: ResMut<Loader>, mut commands: Commands) -> Result<(), SceneError> {
        let top = commands.instantiate(&loader.load("props/tower.ron")?, Position(80.0));
        commands.add::<Frozen>(top);
        Ok(())
    }

    world.insert_resource(loader);
    // ANCHOR_END: commands
    world.run(build_tower)?;
    assert_eq!(world.query::<&Frozen>().count(), 2);
    Ok(())
}

// ANCHOR: reload
/// Call this a few times a second, between frames.
fn apply_edits(loader: &mut Loader, level: &mut SceneInstance, world: &mut World) {
    for path in loader.changed().iter().filter(|path| *path == "levels/1.ron") {
        match loader.load(path).and_then(|scene| level.reload(world, &scene)) {
            Ok(reloaded) => reloaded.conflicts().iter().for_each(|it| eprintln!("{it}")),
            Err(error) => eprintln!("{error}"), // nothing has changed, so play on
        }
    }
}
// ANCHOR_END: reload

#[test]
fn reloading() -> Result<(), Box<dyn Error>> {
    let (folder, mut world) = (tempfile::tempdir()?, World::new());
    for file in ["levels/1.ron", "props/tower.ron", "props/ruin.ron"] {
        fs::create_dir_all(folder.path().join(file).parent().unwrap())?;
        fs::copy(format!("guide/assets/{file}"), folder.path().join(file))?;
    }
    let mut loader = Loader::new(&folder);
    let mut level = loader.load("levels/1.ron")?.spawn(&mut world);
    let guard = level.entity("west/guard").unwrap();
    world.get_mut::<Health>(guard).unwrap().current = 12.0;

    let tower = folder.path().join("props/tower.ron");
    fs::write(&tower, fs::read_to_string(&tower)?.replace("maximum: 30", "maximum: 45"))?;
    apply_edits(&mut loader, &mut level, &mut world);
    assert_eq!(world.get(guard), Some(&Health { current: 12.0, maximum: 45.0 }));
    Ok(())
}
