//! Save games: resources, the order of queries, and version 2 of both formats.

use bytemuck::Zeroable;
use vixen_ecs::Resource;
use vixen_ecs::prelude::*;
use vixen_scene::{Fill, Loader, ReadOptions, Scene, SceneFile};

use crate::components::*;

#[derive(Clone, Debug, PartialEq, Zeroable, Resource)]
#[vixen(alias = "Climate", retired = "moon")]
struct Weather {
    rain: f32,
    wind: f32,
    #[vixen(skip)]
    sound: u32,
}

impl Default for Weather {
    fn default() -> Self {
        panic!("no load consults a default")
    }
}

fn with_resources(resources: &str) -> String {
    format!("(resources: {{{resources}}}, entities: [(id: \"e\", components: {{Speed: 1}})])")
}

/// These two files are frozen.
#[test]
fn the_samples_of_version_2_open_whole() {
    for bytes in [SAVE.as_bytes(), include_bytes!("../samples/version-2.bin")] {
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

#[test]
fn a_resource_is_whole_and_in_place_before_the_first_hook() {
    let mut world = World::new();
    world.insert_resource(Weather { rain: 9.0, wind: 9.0, sound: 9 });
    world.on_add::<Speed>(|world, entity| {
        let rain = world.resource::<Weather>().unwrap().rain;
        world.get_mut::<Speed>(entity).unwrap().0 = rain;
    });
    Scene::from_ron(&with_resources("Climate: (rain: 2, moon: Full)")).unwrap().spawn(&mut world);
    assert_eq!(world.resource(), Ok(&Weather { rain: 2.0, wind: 0.0, sound: 0 }));
    assert_eq!(world.query::<&Speed>().single(), Ok(&Speed(2.0)));
}

#[test]
fn only_capture_game_saves_resources() {
    let (world, level) = load(&with_resources("Purse: (gold: 3)"));
    assert!(
        Scene::capture_game(&world).unwrap().to_ron().contains("Purse: (gold: 3, owner: None)")
    );
    for scene in [Scene::capture_world(&world), Scene::capture(&world, level.root())] {
        assert!(!scene.unwrap().to_ron().contains("Purse"));
    }
}

#[test]
fn a_reference_in_a_resource_gives_its_target_an_id() {
    let mut world = World::new();
    world.spawn(Speed(1.0));
    let owner = world.spawn(Speed(2.0));
    world.insert_resource(Purse { gold: 0, owner });
    let save = Scene::capture_game(&world).unwrap();
    for bytes in [save.to_bytes(), save.to_ron().into()] {
        Scene::from_bytes(&bytes).unwrap().spawn(&mut world);
        let new_owner = world.resource::<Purse>().unwrap().owner;
        assert!(new_owner != owner && world.get(new_owner) == Some(&Speed(2.0)));
    }
}

#[test]
fn errors_in_resources_name_their_cause() {
    for (text, cause) in [
        (with_resources("Purce: ()"), "did you mean `Purse`?"),
        (with_resources("Purse: (gould: 1)"), "did you mean `gold`?"),
        (with_resources("Purse: (owner: \"f\")"), "\"f\""),
        (with_resources("Weather: (), Climate: ()"), "twice"),
        (with_resources("Speed: 1"), "is a component"),
        (one("Purse: ()"), "is a resource"),
        ("(entities: [], order: (tables: [-1]))".to_owned(), "the position of an entity"),
    ] {
        let error = Scene::from_ron(&text).unwrap_err();
        assert!(
            error.diagnostics()[0].message().contains(cause) && error.diagnostics()[0].column() > 0,
            "{error}"
        );
    }
}

#[test]
fn an_unknown_resource_can_be_kept() {
    let (options, mut world) = (ReadOptions::new().keep_unknown(true), World::new());
    let scene = options.from_ron(&with_resources("Mod: (level: 3)")).unwrap();
    assert_eq!(scene.warnings().len(), 1);
    options.from_bytes(&scene.to_bytes()).unwrap().spawn(&mut world);
    assert!(Scene::capture_game(&world).unwrap().to_ron().contains("Mod: (level: 3)"));
}

#[test]
fn a_prefab_cannot_have_resources() {
    let prefab = with_resources("Purse: ()");
    let scene = Scene::from_ron(&prefab).unwrap();
    let read = move |path: &str| {
        Ok(if path == "a.ron" { &prefab } else { "(entities: [(prefab: \"a.ron\")])" }.into())
    };
    let errors = [
        scene.instantiate(&mut World::new(), ()).unwrap_err(),
        Loader::from_fn(read).load("level.ron").unwrap_err(),
    ];
    for error in errors {
        assert!(error.to_string().contains("a prefab cannot have resources"), "{error}");
    }
}

#[test]
fn a_reload_merges_resources_field_by_field() {
    let (mut world, mut level) = load(&with_resources("Weather: (rain: 1, wind: 1)"));
    *world.resource_mut().unwrap() = Weather { rain: 5.0, wind: 5.0, sound: 5 };
    let new =
        Scene::from_ron(&with_resources("Weather: (rain: 2, wind: 1), Purse: (owner: \"e\")"))
            .unwrap();
    let reloaded = level.reload(&mut world, &new).unwrap();
    assert_eq!(world.resource(), Ok(&Weather { rain: 2.0, wind: 5.0, sound: 5 }));
    assert_eq!(world.resource::<Purse>().unwrap().owner, level.entity("e").unwrap());
    assert_eq!(
        Vec::from_iter(reloaded.conflicts().iter().map(|it| it.path())),
        [Some("Weather.rain")]
    );

    level.reload(&mut world, &Scene::from_ron(&with_resources("")).unwrap()).unwrap();
    assert!(world.resource::<Purse>().is_err());
}

#[test]
fn sync_and_fill_reach_the_resources_that_the_file_has() {
    let text = with_resources("/* ours */ Purse: (gold: 0x10, owner: \"e\"), Weather: (rain: 1)");
    let (mut file, mut world) = (SceneFile::from_ron(&text), World::new());
    let level = file.scene().unwrap().spawn(&mut world);
    vixen_scene::set_id(&mut world, level.entities()[0], "f").unwrap();
    file.sync(&mut world, level.root()).unwrap();
    assert_eq!(file.text(), text.replace("\"e\"", "\"f\""));

    assert_eq!(file.fill(Fill::Zeroes, Some("Weather")), Ok(1));
    world.resource_mut::<Weather>().unwrap().wind = 4.0;
    file.sync(&mut world, level.root()).unwrap();
    assert!(file.text().contains("Weather: (rain: 1, wind: 4.0)"), "{}", file.text());
}

#[test]
fn the_order_is_kept_also_where_hooks_move_rows() {
    let new_world = || {
        let mut world = World::new();
        world.on_add::<Speed>(|world, entity| world.add::<Cache>(entity).unwrap());
        world
    };
    let speeds = |world: &World| Vec::from_iter(world.query::<&Speed>().iter().map(|it| it.0));
    let mut world = new_world();
    let entities = [0.0, 1.0, 2.0, 3.0, 4.0].map(|speed| world.spawn(Speed(speed)));
    world.despawn(entities[1]).unwrap();
    assert_eq!(speeds(&world), [0.0, 4.0, 2.0, 3.0]);

    let mut loaded = new_world();
    Scene::capture_game(&world).unwrap().spawn(&mut loaded);
    assert_eq!(speeds(&loaded), speeds(&world));
}

#[test]
fn an_order_that_an_edit_has_outdated_loses_nothing() {
    let text =
        "(entities: [(components: {Speed: 1}), (components: {Speed: 2}), (components: {Speed: 3})],
        order: (tables: [2, 9, 2, 0], sets: {Gone: [1]}))";
    assert!(load(text).0.query::<&Speed>().iter().map(|it| it.0).eq([3.0, 2.0, 1.0]));
}

#[test]
fn add_set_and_remove_reach_resources() {
    let mut file = SceneFile::from_ron(&one("Speed: 1"));
    assert!(
        file.set("resources", "Purse.gold", "1")
            .unwrap_err()
            .to_string()
            .contains("use `add` first")
    );
    assert_eq!(file.text(), one("Speed: 1"));
    file.add("resources", "Purse").unwrap();
    file.set("resources", "Purse.owner", "e").unwrap();
    assert_eq!(file.text(), with_resources("Purse: (gold: 0, owner: \"e\")"));
    assert!(
        file.add("resources", "Purse").is_err() && file.remove("resources", "Purse.gold").is_err()
    );

    let mut file = SceneFile::from_ron(&with_resources("Lost: 1, Climate: (snow: 1), Purse: ()"));
    file.set("resources", "Weather.wind", "2").unwrap();
    ["Climate.snow", "Lost", "Purse"]
        .into_iter()
        .try_for_each(|it| file.remove("resources", it))
        .unwrap();
    assert_eq!(file.text(), with_resources("Climate: (wind: 2)"));
}
