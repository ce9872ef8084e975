//! Reloading a level over a save, and over a rollback.

use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SceneInstance, id_of};

use crate::components::*;

const LEVEL: &str = r#"(entities: [
    (id: "boss", components: {Health: (current: 500, maximum: 500)}),
    (id: "guard", components: {Speed: 1}),
    (components: {Speed: 2}),
])"#;

fn edited(from: &str, to: &str) -> Scene {
    Scene::from_ron(&LEVEL.replace(from, to)).unwrap()
}

/// The boss is hurt, the guard is dead and a player has come.
fn loaded_game() -> (World, SceneInstance) {
    let (mut world, level) = load(LEVEL);
    world.set_field(level.entity("boss").unwrap(), "Health.current", 120).unwrap();
    world.despawn(level.entity("guard").unwrap()).unwrap();
    let player = world.spawn(Frozen);
    world.set_parent(player, level.root()).unwrap();
    let loaded = save_and_load(&mut world);
    (world, loaded)
}

#[test]
fn reloading_over_a_save_without_adopting_is_refused() {
    let (mut world, mut loaded) = loaded_game();
    let before = world.snapshot();
    let error = loaded.reload(&mut world, &Scene::from_ron(LEVEL).unwrap()).unwrap_err();
    assert!(error.to_string().contains("adopt"), "{error}");
    assert_eq!(world.snapshot().first_difference(&before), None);
}

#[test]
fn after_adopting_a_reload_brings_only_what_the_file_changed() {
    let (mut world, loaded) = loaded_game();
    let level = Scene::from_ron(LEVEL).unwrap();
    let checksum = world.checksum();
    let mut instance = level.adopt(&mut world, loaded.root()).unwrap();
    instance.reload(&mut world, &level).unwrap();
    assert_eq!(world.checksum(), checksum);

    instance.reload(&mut world, &edited("maximum: 500", "maximum: 800")).unwrap();
    let health = Health { current: 120.0, maximum: 800.0 };
    assert_eq!(world.query::<&Health>().single(), Ok(&health));
    assert_eq!(world.query::<&Speed>().single(), Ok(&Speed(2.0)));
    assert_eq!(world.query::<&Frozen>().count(), 1);
}

#[test]
fn an_entity_without_an_id_is_adopted_too() {
    let (mut world, loaded) = loaded_game();
    let mut instance = Scene::from_ron(LEVEL).unwrap().adopt(&mut world, loaded.root()).unwrap();
    instance.reload(&mut world, &edited("Speed: 2", "Speed: 3")).unwrap();
    assert_eq!(world.query::<&Speed>().single(), Ok(&Speed(3.0)));
}

#[test]
fn only_a_level_adopts_and_only_what_is_alive() {
    let (mut world, loaded) = loaded_game();
    let [save, _] = saves_of(&world);
    let error = save.adopt(&mut world, loaded.root()).unwrap_err();
    assert!(error.to_string().contains("a save game cannot adopt"), "{error}");
    let error = Scene::from_ron(LEVEL).unwrap().adopt(&mut world, Entity::NONE).unwrap_err();
    assert!(error.to_string().contains("not alive"), "{error}");
}

#[test]
fn an_id_that_a_rollback_has_undone_names_no_other_entity() {
    let (mut world, mut level) = load(LEVEL);
    let before = world.snapshot();
    level.reload(&mut world, &edited("(components", r#"(id: "door"), (components"#)).unwrap();
    let door = level.entity("door").unwrap();
    world.restore(&before);
    let bullet = world.spawn(Frozen);
    assert_eq!(bullet, door, "the handle is given out again");
    assert_eq!(level.entity("door"), None);
}

#[test]
fn a_save_whose_entities_an_edit_has_moved_is_adopted_by_id() {
    let level = |ids: &str| {
        let rows = ids.chars().map(|id| format!(r#"(id: "{id}", components: {{Frozen: ()}}),"#));
        Scene::from_ron(&format!("(entities: [{}])", String::from_iter(rows))).unwrap()
    };
    let mut world = World::new();
    level("abc").spawn(&mut world);
    let text = Scene::capture_game(&world).unwrap().to_ron();
    let (mut world, loaded) = load(&text.replace("\"c\"", "\"d\"").replace("\"b\"", "\"c\""));

    let adopted = level("abc").adopt(&mut world, loaded.root()).unwrap();
    let found = ["a", "b", "c"].map(|id| adopted.entity(id).and_then(|own| id_of(&world, own)));
    assert_eq!(found, [Some("a"), None, Some("c")]);
}

#[test]
fn the_root_of_another_level_is_refused() {
    let (mut world, _) = load(&one("Frozen: ()"));
    let level = Scene::from_ron(LEVEL).unwrap();
    level.spawn(&mut world);
    let first_root = save_and_load(&mut world).root();
    let error = level.adopt(&mut world, first_root).unwrap_err();
    let second_root = world.query::<Entity>().filtered::<With<SceneRoot>>().iter().nth(1).unwrap();
    assert!(error.to_string().contains(&format!("lies under {second_root}")), "{error}");
    level.adopt(&mut world, second_root).unwrap();
}

#[test]
fn a_rollback_past_an_adopt_asks_for_another() {
    let (mut world, loaded) = loaded_game();
    let level = Scene::from_ron(LEVEL).unwrap();
    let before = world.snapshot();
    let mut adopted = level.adopt(&mut world, loaded.root()).unwrap();
    world.restore(&before);
    let error = adopted.reload(&mut world, &level).unwrap_err();
    assert!(error.to_string().contains("rolling back past an `adopt`"), "{error}");
    level.adopt(&mut world, loaded.root()).unwrap().reload(&mut world, &level).unwrap();
}

#[test]
fn a_level_whose_entities_are_all_gone_adopts_beside_another_spawning_of_it() {
    let level = Scene::from_ron(r#"(entities: [(id: "rat")])"#).unwrap();
    let mut world = World::new();
    let [cleared, _] = [(); 2].map(|()| level.spawn(&mut world));
    world.despawn(cleared.entities()[0]).unwrap();
    let save = Scene::capture_game(&world).unwrap();

    let mut world = World::new();
    let root = save.spawn(&mut world).root();
    assert_eq!(world.children(root).count(), 0);
    assert_eq!(level.adopt(&mut world, root).unwrap().root(), root);
}
