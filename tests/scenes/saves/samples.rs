//! The frozen save games of each version.

use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use super::Weather;
use super::events::{gold, paying};
use crate::components::*;

/// These two files are frozen.
#[test]
fn the_samples_of_version_2_open_whole() {
    for bytes in [SAVE.as_bytes(), include_bytes!("../../samples/version-2.bin")] {
        let mut world = World::new();
        let level = Scene::from_bytes(bytes).unwrap().spawn(&mut world);
        let [player, smith, bomb] = ["player", "smith", "bomb"].map(|id| level.entity(id).unwrap());
        assert_eq!(world.resource(), Ok(&Purse { gold: 12, owner: player }));
        let bag = world.get::<Bag>(player).unwrap();
        assert_eq!((bag.items["arrow"], bag.owed[&(Metal::Gold, 3)]), (20, smith));
        assert_eq!(bag.tiles[&[0, 7]][&'é'].current, 0.5);
        assert_eq!(world.get::<Fuse>(smith).unwrap().0.get().unwrap().as_nanos(), 3_000_000_500);
        assert!(world.query::<Entity>().filtered::<With<Fuse>>().iter().eq([bomb, smith]));
        assert!(
            world.isotopes::<Ammo>().with_key(Slot::Primary).map(|it| it.0).eq([smith, player])
        );
        assert_eq!(Scene::from_bytes(bytes).unwrap(), Scene::from_ron(SAVE).unwrap());
    }
}

#[test]
fn what_is_written_afresh_has_the_newest_version() {
    for text in [SAMPLE, SAVE, "()"] {
        let scene = Scene::from_ron(text).unwrap();
        assert!(scene.to_ron().contains("version: 3,"));
        assert_eq!(scene.to_bytes()[8], 3);
    }
}

/// These two files are frozen.
#[test]
fn the_samples_of_version_3_open_whole() {
    for bytes in [SAVE_3.as_bytes(), include_bytes!("../../samples/version-3.bin")] {
        let mut world = World::new();
        world.insert_resource(Weather { rain: 1.0, wind: 1.0, sound: 1 });
        let loaded = Scene::from_bytes(bytes).unwrap().spawn(&mut world);
        assert!(world.resource::<Weather>().is_err());

        let roots = Vec::from_iter(world.query::<Entity>().filtered::<With<SceneRoot>>());
        let roads = roots.iter().map(|&root| world.children(root).next().unwrap());
        let roads = Vec::from_iter(roads);
        assert!(roads.iter().map(|&road| vixen_scene::id_of(&world, road)).eq([Some("road"); 2]));
        assert_eq!(loaded.root(), roots[0]);

        let player = world.resource::<Purse>().unwrap().owner;
        assert_eq!(world.parent(player), None);
        assert_eq!(world.get::<Route>(player).unwrap().0.get(), Some(&vec![roads[1], roads[0]]));

        // One of the two rewards had been paid.
        assert_eq!(gold(&world), 12);
        paying().run(&mut world).unwrap();
        assert_eq!(gold(&world), 42);
    }
}

/// The hash of a level's rows is part of the format.
#[test]
fn the_level_of_the_sample_of_version_3_still_adopts_by_row() {
    let level = r#"(entities: [(id: "road", components: {Speed: 1}), (components: {Frozen: ()})])"#;
    let (mut world, loaded) = load(SAVE_3);
    let nameless = world.children(loaded.root()).nth(1).unwrap();
    world.insert(nameless, Speed(9.0)).unwrap();
    let adopted = Scene::from_ron(level).unwrap().adopt(&mut world, loaded.root()).unwrap();
    assert_eq!(adopted.entities()[1], nameless);
}
