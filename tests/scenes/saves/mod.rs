//! Save games: resources and the order of queries.

mod adopt;
pub mod events;
mod left_out;
mod roots;
mod samples;
mod states;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Fill, Loader, ReadOptions, Scene, SceneFile};

use crate::components::*;

#[derive(Clone, Debug, PartialEq, Zeroable, Resource)]
#[vixen(alias = "Climate", retired = "moon")]
pub struct Weather {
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

#[test]
fn a_resource_that_was_absent_is_removed_and_one_that_the_saver_did_not_know_stays() {
    let rain = Weather { rain: 1.0, wind: 0.0, sound: 0 };
    for save in saves_of(&World::new()) {
        let mut world = World::new();
        world.insert_resource(rain.clone());
        save.spawn(&mut world);
        assert!(world.resource::<Weather>().is_err());

        let of_an_older_program = save.to_ron().replace(r#""Weather""#, r#""Gone""#);
        world.insert_resource(rain.clone());
        Scene::from_ron(&of_an_older_program).unwrap().spawn(&mut world);
        assert_eq!(world.resource(), Ok(&rain));
    }
}

#[test]
fn the_unknown_resources_of_two_scenes_are_both_saved() {
    let options = ReadOptions::new().keep_unknown(true);
    let mut world = World::new();
    for resource in ["Mod: (level: 3)", "Patch: 7"] {
        options.from_ron(&with_resources(resource)).unwrap().spawn(&mut world);
    }
    let text = Scene::capture_game(&world).unwrap().to_ron();
    assert!(text.contains("Mod: (level: 3)") && text.contains("Patch: 7"), "{text}");
}

#[test]
fn a_sparse_query_keeps_its_order_however_many_entities_hold_the_component() {
    let speeds = |world: &World| {
        Vec::from_iter(world.query::<(&Speed, &Burning)>().iter().map(|(speed, _)| speed.0))
    };
    for bystanders in [0, 1, 2, 100] {
        let mut world = World::new();
        let entities = [1.0, 2.0, 3.0, 4.0].map(|speed| world.spawn(Speed(speed)));
        world.spawn_zeroed::<Speed>(bystanders);
        for entity in entities.into_iter().rev() {
            world.add::<Burning>(entity).unwrap();
        }
        assert_eq!(speeds(&world), [4.0, 3.0, 2.0, 1.0]);
        save_and_load(&mut world);
        assert_eq!(speeds(&world), [4.0, 3.0, 2.0, 1.0]);
    }
}

#[test]
fn a_binary_save_has_one_nan() {
    let [positive, negative] = [f32::NAN, -f32::NAN].map(|nan| {
        let mut world = World::new();
        world.spawn(Speed(nan));
        Scene::capture_game(&world).unwrap().to_bytes()
    });
    assert_eq!(positive, negative);
}

#[test]
fn a_save_that_was_edited_as_text_loads_with_the_edit() {
    let mut file = SceneFile::from_ron(SAVE_3);
    file.set("road", "Speed", "8").unwrap();
    file.set("resources", "Purse.gold", "99").unwrap();
    let (world, loaded) = load(file.text());
    assert_eq!(world.get(loaded.entity("road").unwrap()), Some(&Speed(8.0)));
    assert_eq!(world.resource::<Purse>().unwrap().gold, 99);
    assert_eq!(world.query::<&SceneRoot>().count(), 2);
}

#[test]
fn the_order_follows_the_rows_that_an_edit_adds_moves_and_deletes() {
    let text = r#"(entities: [
        (id: "a", components: {Speed: 1}),
        (id: "b", components: {Speed: 2, Likes: {"d": ()}}),
        (id: "c", components: {Speed: 3, Likes: {"d": ()}}),
        (id: "d", components: {Speed: 4}),
        (id: "e", components: {Speed: 5}),
    ], order: (tables: [2, 1, 4, 0, 3], sets: {"Likes[3]": [2, 1]}))"#;
    let mut file = SceneFile::from_ron(text);
    file.delete("a").unwrap();
    file.create("f", Some("b")).unwrap();
    file.create("g", Some("e")).unwrap();
    file.reparent("d", Some("e")).unwrap();
    let (world, level) = load(file.text());
    assert!(world.query::<&Speed>().iter().map(|speed| speed.0).eq([3.0, 2.0, 5.0, 4.0]));
    let [b, c, d] = ["b", "c", "d"].map(|id| level.entity(id).unwrap());
    assert_eq!(sources::<Likes>(&world, d), [c, b]);
}
