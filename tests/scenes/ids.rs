//! Reading and setting ids, and who keeps one that two entities have.

use vixen_ecs::prelude::*;
use vixen_scene::{Ids, ReadOptions, Scene, entity_with_id, id_of, set_id};

use crate::components::*;

#[test]
fn an_instance_lists_its_ids_in_the_order_of_the_file() {
    let (world, level) = load(SAMPLE);
    assert!(level.ids().map(|(id, _)| id).eq(["gun", "player", "boss"]));
    assert!(level.ids().all(|(id, entity)| id_of(&world, entity) == Some(id)));
    assert_eq!(
        [level.root(), level.entities()[3], Entity::NONE].map(|it| id_of(&world, it)),
        [None; 3]
    );
}

#[test]
fn an_id_is_set_unless_the_scene_has_it_already() {
    let (mut world, level) = load(SAMPLE);
    let twin = Scene::from_ron(SAMPLE).unwrap().spawn(&mut world);
    let boss = level.entity("boss").unwrap();
    assert!(set_id(&mut world, boss, "gun").unwrap_err().to_string().contains("another entity"));
    set_id(&mut world, boss, "boss").unwrap();
    set_id(&mut world, boss, "king").unwrap();
    set_id(&mut world, twin.entities()[0], "king").unwrap();
    assert!(Scene::capture(&world, level.root()).unwrap().to_ron().contains("Escort: \"king\""));

    world.despawn(boss).unwrap();
    assert!(set_id(&mut world, boss, "ghost").is_err());
    assert_eq!(id_of(&world, boss), None);
}

#[test]
fn the_scene_that_was_loaded_first_keeps_an_id_whatever_slots_are_reused() {
    let door = |speed| Scene::from_ron(&one(&format!("Speed: {speed}"))).unwrap();
    let mut first = World::new();
    let passer_by = first.spawn(());
    let level = door(1).spawn(&mut first);
    first.despawn(passer_by).unwrap();

    let mut restored = World::new();
    restored.restore(&first.snapshot());
    for mut world in [first, restored] {
        let annex = door(2).spawn(&mut world);
        world.set_parent(annex.root(), level.root()).unwrap();
        // Even as an earlier sibling, the later door does not take it.
        for door in [annex.entities()[0], level.entities()[0]] {
            world.set_parent(door, annex.root()).unwrap();
        }
        let (saved, ids) = load(&Scene::capture(&world, level.root()).unwrap().to_ron());
        assert_eq!(saved.get(ids.entity("e").unwrap()), Some(&Speed(1.0)));
    }
}

#[test]
fn an_unknown_component_that_loses_its_target_to_another_instance_is_reported() {
    let text = r#"(entities: [(id: "door", components: {Modded: ("key", "red")}), (id: "key")])"#;
    let (scene, mut world) =
        (ReadOptions::new().keep_unknown(true).from_ron(text).unwrap(), World::new());
    scene.spawn(&mut world);
    assert_eq!(Scene::capture_world(&world).unwrap().warnings(), []);

    scene.spawn(&mut world);
    let saved = Scene::capture_world(&world).unwrap();
    let [warning] = saved.warnings() else { panic!("{:?}", saved.warnings()) };
    assert!(warning.message().contains("`Modded` mentions \"key\""), "{warning}");
}

#[test]
fn a_new_id_is_none_that_an_unknown_component_mentions() {
    let id_of_parent = |mention: &str| {
        let text = format!("(entities: [(), (), (components: {{Modded: r\"{mention}\"}})])");
        let mut world = World::new();
        let level =
            ReadOptions::new().keep_unknown(true).from_ron(&text).unwrap().spawn(&mut world);
        world.set_parent(level.entities()[1], level.entities()[0]).unwrap();
        let saved = Scene::capture_world(&world).unwrap().spawn(&mut world);
        saved.ids().next().unwrap().0.to_owned()
    };
    let usual = id_of_parent("a");
    assert_eq!(id_of_parent("b"), usual);
    assert_ne!(id_of_parent(&usual), usual);
}

#[test]
fn an_id_is_taken_however_it_came_into_the_world() {
    let (mut world, mut level) = load(r#"(entities: [(id: "a"), (id: "b")])"#);
    let ([a, b], start) = ([0, 1].map(|at| level.entities()[at]), world.snapshot());
    world.despawn(b).unwrap();
    set_id(&mut world, a, "b").unwrap();
    world.restore(&start);
    assert!(set_id(&mut world, a, "b").is_err());

    let more = Scene::from_ron(r#"(entities: [(id: "a"), (id: "b"), (id: "c")])"#).unwrap();
    level.reload(&mut world, &more).unwrap();
    assert!(set_id(&mut world, a, "c").is_err());
    set_id(&mut world, a, "d").unwrap();
    assert!(set_id(&mut world, b, "d").is_err());
}

#[test]
fn a_difference_names_its_entity_by_id() {
    let (original, _) = load(SAMPLE);
    let (mut smaller, level) = load(SAMPLE);
    smaller.despawn(level.entity("boss").unwrap()).unwrap();
    let difference = original.first_difference(&smaller).unwrap();
    assert_eq!(difference.id(), Some("boss"));
    assert!(difference.to_string().contains("boss"), "{difference}");
}

#[test]
fn an_id_is_found_from_the_world_and_from_systems_whatever_has_happened() {
    use vixen_scene::{Ids, SnapshotBytes, entity_with_id};

    fn find(world: &mut World, id: &str) -> Option<Entity> {
        let found = entity_with_id(world, id);
        assert_eq!(world.eval(|ids: Ids| ids.entity(id)), Ok(found));
        found
    }

    let scene = Scene::from_ron(r#"(entities: [(id: "gate", disabled: true)])"#).unwrap();
    let mut world = World::new();
    assert_eq!(find(&mut world, "gate"), None);
    let levels = [(); 2].map(|()| scene.spawn(&mut world));
    let [first, second] = levels.each_ref().map(|level| level.entities()[0]);
    let unsearched = world.snapshot();
    world.despawn(first).unwrap();
    assert_eq!(find(&mut world, "gate"), Some(second));
    let searched = world.snapshot();
    set_id(&mut world, second, "door").unwrap();
    assert_eq!([find(&mut world, "gate"), find(&mut world, "door")], [None, Some(second)]);

    world.restore(&searched);
    assert_eq!([find(&mut world, "gate"), find(&mut world, "door")], [Some(second), None]);
    for snapshot in [Snapshot::from_bytes(&unsearched.to_bytes().unwrap()).unwrap(), unsearched] {
        let mut other = World::new();
        for world in [&mut world, &mut other] {
            world.restore(&snapshot);
            assert_eq!(find(world, "gate"), Some(first));
            let look = |ids: Ids| {
                (ids.entity_in(levels[1].root(), "gate"), ids.id_of(first).map(str::to_owned))
            };
            assert_eq!(world.eval(look), Ok((Some(second), Some("gate".to_owned()))));
        }
    }
}

#[test]
fn the_first_scene_still_gives_an_id_once_it_is_reloaded_over_a_save() {
    let scene = Scene::from_ron(r#"(entities: [(id: "gate")])"#).unwrap();
    let mut world = World::new();
    scene.spawn(&mut world);
    scene.spawn(&mut world);
    let save = Scene::capture_game(&world).unwrap();
    world.clear();
    let root = save.spawn(&mut world).root();
    let mut first = scene.adopt(&mut world, root).unwrap();
    first.reload(&mut world, &scene).unwrap();
    assert_eq!(entity_with_id(&world, "gate"), first.entity("gate"));
    assert_eq!(world.eval(|ids: Ids| ids.entity("gate")).unwrap(), first.entity("gate"));

    let gate = first.entity("gate").unwrap();
    world.set_parent(gate, Entity::NONE).unwrap();
    assert_eq!(entity_with_id(&world, "gate"), Some(gate));
    assert_eq!(world.eval(|ids: Ids| ids.entity("gate")).unwrap(), Some(gate));
    world.despawn(root).unwrap();
    assert_eq!(entity_with_id(&world, "gate"), Some(gate));
}

#[test]
fn the_root_of_an_empty_level_is_still_the_first_with_its_id_after_a_save() {
    let mut world = World::new();
    let root = Scene::from_ron("(entities: [])").unwrap().spawn(&mut world).root();
    set_id(&mut world, root, "gate").unwrap();
    let save = Scene::capture_game(&world).unwrap();
    world.clear();
    let root = save.spawn(&mut world).root();
    Scene::from_ron(r#"(entities: [(id: "gate")])"#).unwrap().spawn(&mut world);
    assert_eq!(entity_with_id(&world, "gate"), Some(root));
}

#[test]
fn a_level_gives_an_id_before_what_play_has_made_also_after_a_save() {
    let mut original = World::new();
    let made = original.spawn(());
    set_id(&mut original, made, "gate").unwrap();
    let mut loaded = World::new();
    Scene::capture_game(&original).unwrap().spawn(&mut loaded);
    for world in [&mut original, &mut loaded] {
        let level = Scene::from_ron(r#"(entities: [(id: "gate")])"#).unwrap().spawn(world);
        assert_eq!(entity_with_id(world, "gate"), level.entity("gate"));
    }
}

#[test]
fn of_two_that_play_has_named_alike_the_first_is_found_whatever_their_handles() {
    use vixen_scene::SnapshotBytes;

    let mut original = World::new();
    let [second, first] = [(); 2].map(|()| original.spawn(()));
    let level = Scene::from_ron("(entities: [])").unwrap().spawn(&mut original);
    original.set_parent(second, level.root()).unwrap();
    set_id(&mut original, first, "gate").unwrap();
    set_id(&mut original, second, "gate").unwrap();
    original.set_parent(second, Entity::NONE).unwrap();
    original.set_enabled(second, false).unwrap();

    let mut loaded = World::new();
    let save = Scene::capture_game(&original).unwrap().to_ron();
    Scene::from_ron(&save).unwrap().spawn(&mut loaded);
    let mut restored = World::new();
    restored.restore(&Snapshot::from_bytes(&original.snapshot().to_bytes().unwrap()).unwrap());
    for world in [&mut original, &mut loaded, &mut restored] {
        let found = entity_with_id(world, "gate").unwrap();
        assert!(world.is_enabled(found));
        assert_eq!(world.eval(|ids: Ids| ids.entity("gate")), Ok(Some(found)));
    }
}

#[test]
fn the_older_level_gives_an_id_after_a_save_wherever_its_entity_has_been_moved() {
    let scene = Scene::from_ron(r#"(entities: [(id: "gate"), ()])"#).unwrap();
    let mut original = World::new();
    let [older, newer] = [(); 2].map(|()| scene.spawn(&mut original));
    let gate = older.entity("gate").unwrap();
    original.set_parent(gate, newer.root()).unwrap();
    original.set_enabled(gate, false).unwrap();
    original.despawn(older.root()).unwrap();
    let mut loaded = World::new();
    let save = Scene::capture_game(&original).unwrap().spawn(&mut loaded);
    assert_eq!(save.entity("gate"), entity_with_id(&loaded, "gate"));
    for world in [original, loaded] {
        assert!(!world.is_enabled(entity_with_id(&world, "gate").unwrap()));
    }
}

#[test]
fn an_adopted_level_is_as_old_as_it_was_also_for_what_a_reload_adds() {
    let [empty, gated] = ["", r#"(id: "gate")"#]
        .map(|rows| Scene::from_ron(&format!("(entities: [{rows}])")).unwrap());
    let mut world = World::new();
    empty.spawn(&mut world);
    gated.spawn(&mut world);
    let save = Scene::capture_game(&world).unwrap();
    world.clear();
    let root = save.spawn(&mut world).root();
    let mut older = empty.adopt(&mut world, root).unwrap();
    older.reload(&mut world, &gated).unwrap();
    let gate = older.entity("gate").unwrap();
    world.set_parent(gate, Entity::NONE).unwrap();
    world.despawn(root).unwrap();
    assert_eq!(entity_with_id(&world, "gate"), Some(gate));
}
