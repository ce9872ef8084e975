//! Applying a new version of a level to a world that has played on.

use std::sync::Arc;

use glam::Vec3;
use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SceneFile, SceneInstance};

use super::{Folder, LENIENT, TOWER, scene_of};
use crate::components::*;

pub struct Match {
    pub world: World,
    pub level: SceneInstance,
}

impl Match {
    pub fn of(entities: &str) -> Self {
        let mut world = World::new();
        let level = LENIENT.from_ron(&scene_of(entities)).unwrap().spawn(&mut world);
        Self { world, level }
    }

    pub fn entity(&self, id: &str) -> Entity {
        self.level.entity(id).unwrap()
    }

    fn get<T: Component>(&mut self, id: &str) -> &mut T {
        self.world.get_mut(self.entity(id)).unwrap()
    }

    /// Returns the entity and the path of each conflict.
    pub fn reload(&mut self, entities: &str) -> Vec<String> {
        let scene = LENIENT.from_ron(&scene_of(entities)).unwrap();
        let reloaded = self.level.reload(&mut self.world, &scene).unwrap();
        let conflicts = reloaded.conflicts().iter();
        conflicts
            .map(|it| format!("{} {}", it.entity().unwrap(), it.path().unwrap_or("-")))
            .collect()
    }
}

#[test]
fn only_what_the_file_changed_is_written_and_the_file_wins_a_conflict() {
    let mut game =
        Match::of(r#"(id: "a", components: {Position: (1, 2, 3), Sound: (volume: 1), Speed: 1})"#);
    let (a, voice) = (game.entity("a"), Arc::new(7));
    *game.get("a") = Position(Vec3::new(10.0, 20.0, 3.0));
    game.get::<Sound>("a").voice = Opt::Some(voice.clone());
    *game.get("a") = Speed(2.0);
    game.world.insert(a, Frozen).unwrap();

    let conflicts = game
        .reload(r#"(id: "a", components: {Position: (1, 5, 6), Sound: (volume: 2), Speed: 2})"#);
    assert_eq!(conflicts, ["a Position.y"]);
    assert_eq!((game.entity("a"), game.get::<Position>("a").0), (a, Vec3::new(10.0, 5.0, 6.0)));
    assert_eq!((game.get::<Sound>("a").volume, Arc::strong_count(&voice)), (2, 2));
    assert!(game.world.has::<Frozen>(a));
}

#[test]
fn what_play_despawned_stays_dead_and_what_it_removed_comes_back_only_if_changed() {
    let before =
        r#"(id: "a", components: {Speed: 1}), (id: "b", components: {Speed: 1, Frozen: ()})"#;
    let mut game = Match::of(before);
    game.world.despawn(game.entity("a")).unwrap();
    game.world.remove::<(Speed, Frozen)>(game.entity("b")).unwrap();

    let after = format!(r#"{}, (id: "c", parent: "a")"#, before.replace('1', "2"));
    assert_eq!(game.reload(&after), ["c parent", "a -", "b Speed"]);
    assert_eq!((game.world.len(), game.level.entity("c")), (2, None));
    assert!(*game.get::<Speed>("b") == Speed(2.0) && !game.world.has::<Frozen>(game.entity("b")));
    assert!(game.reload(&after).is_empty());

    game.reload(&after.replace("parent: \"a\"", "parent: \"b\""));
    assert_eq!(game.world.parent(game.entity("c")), game.level.entity("b"));
}

#[test]
fn survivors_leave_a_deleted_parent_before_it_goes() {
    let mut game = Match::of(r#"(id: "cart"), (id: "a", parent: "cart"), (id: "b")"#);
    let [cart, a, b] = ["cart", "a", "b"].map(|id| game.entity(id));
    let smoke = game.world.spawn(());
    game.world.set_parent(smoke, cart).unwrap();
    game.world.set_parent(b, smoke).unwrap();

    assert!(game.reload(r#"(id: "a", parent: "b"), (id: "b")"#).is_empty());
    assert_eq!(game.world.descendants(game.level.root()).collect::<Vec<_>>(), [b, a]);
    assert!(!game.world.contains(cart) && !game.world.contains(smoke));
}

#[test]
fn a_parent_that_play_has_put_under_its_new_child_is_a_conflict() {
    let mut game = Match::of(r#"(id: "a"), (id: "b")"#);
    game.world.set_parent(game.entity("b"), game.entity("a")).unwrap();
    assert_eq!(game.reload(r#"(id: "a", parent: "b"), (id: "b")"#), ["a parent"]);
}

#[test]
fn an_entity_without_an_id_lasts_only_while_it_is_unchanged() {
    let speeds = |speeds: &[u8]| {
        speeds.iter().map(|it| format!("(components: {{Speed: {it}}}),")).collect::<String>()
    };
    let mut game = Match::of(&speeds(&[1, 2, 3]));
    let old = game.level.entities().to_vec();
    game.reload(&speeds(&[0, 3, 1, 4]));
    assert_eq!(
        (&game.level.entities()[1..3], game.world.contains(old[1])),
        (&[old[2], old[0]][..], false)
    );
}

#[test]
fn an_instance_without_an_id_lasts_through_a_change_to_its_prefab() {
    let (folder, mut world) = (Folder::new(), World::new());
    let entities = r#"(prefab: "tower.ron"), (prefab: "tower.ron")"#;
    let mut level = folder.level(entities).unwrap().spawn(&mut world);
    let old = level.entities().to_vec();
    folder.write("tower.ron", &TOWER.replace("Speed: 2", "Speed: 3").replace("Guard", "Rest"));
    level.reload(&mut world, &folder.level(entities).unwrap()).unwrap();
    assert_eq!((level.entities(), world.get(old[5])), (&old[..], Some(&Speed(3.0))));
}

#[test]
fn a_new_kind_is_a_new_entity_that_references_follow() {
    let mut game = Match::of(r#"(id: "a"), (id: "b", components: {Quest: (giver: "a")})"#);
    let old = game.entity("a");
    assert!(
        game.reload(r#"(id: "a", kind: Tank), (id: "b", components: {Quest: (giver: "a")})"#)
            .is_empty()
    );
    assert!(!game.world.contains(old) && game.world.has::<Cache>(game.entity("a")));
    assert_eq!(game.entity("a"), game.get::<Quest>("b").giver);
}

#[test]
fn hooks_see_the_finished_world_and_a_changed_component_once() {
    let mut game = Match::of(r#"(id: "a", components: {Health: (), Speed: 1, Frozen: ()})"#);
    game.world.insert_resource(Vec::<&str>::new());
    let log = |event| {
        move |world: &mut World, _| {
            assert_eq!(world.query::<&Position>().count() + world.query::<&Light>().count(), 2);
            world.resource_mut::<Vec<&str>>().unwrap().push(event);
        }
    };
    game.world.on_set::<Health>(log("set"));
    game.world.on_set::<Speed>(log("unchanged"));
    game.world.on_replace::<Speed>(log("unchanged"));
    game.world.on_remove::<Frozen>(log("removed"));
    game.world.on_loaded::<Light>(log("new component"));
    game.world.on_loaded::<Position>(log("new entity"));
    game.reload(r#"(id: "a", components: {Health: (current: 1, maximum: 2), Speed: 1, Light: ()}), (components: {Position: ()})"#);
    assert_eq!(
        game.world.resource::<Vec<&str>>().unwrap(),
        &["set", "new entity", "new component", "removed"]
    );
}

#[test]
fn on_replace_reads_the_value_that_a_reload_overwrites() {
    let mut game = Match::of(r#"(id: "a", components: {Speed: 1})"#);
    game.world.insert_resource(Vec::<(f32, usize)>::new());
    let log = |world: &mut World, entity| {
        let seen = (world.get::<Speed>(entity).unwrap().0, world.query::<&Light>().count());
        world.resource_mut::<Vec<(f32, usize)>>().unwrap().push(seen);
    };
    game.world.on_replace::<Speed>(log);
    game.world.on_set::<Speed>(log);
    game.reload(r#"(id: "a", components: {Speed: 2}), (components: {Light: ()})"#);
    assert_eq!(game.world.resource::<Vec<(f32, usize)>>().unwrap(), &[(1.0, 1), (2.0, 1)]);
}

#[test]
fn after_a_rollback_a_reload_starts_from_the_version_that_the_world_then_had() {
    let versions =
        [r#"(id: "a", components: {Speed: 1})"#, r#"(id: "a", components: {Speed: 2}), (id: "b")"#];
    let mut game = Match::of(versions[0]);
    let snapshot = game.world.snapshot();
    game.reload(versions[1]);
    let checksum = game.world.checksum();
    game.world.restore(&snapshot);
    assert!(game.reload(versions[1]).is_empty());
    assert_eq!(game.world.checksum(), checksum);
}

#[test]
fn reloading_what_sync_has_just_saved_adds_nothing() {
    let (mut file, mut world) = (SceneFile::from_ron(TOWER), World::new());
    let mut level = file.scene().unwrap().spawn(&mut world);
    let new = world.spawn(Speed(1.0));
    world.set_parent(new, level.root()).unwrap();
    file.sync(&mut world, level.root()).unwrap();
    level.reload(&mut world, &Scene::from_ron(file.text()).unwrap()).unwrap();
    assert_eq!((world.len(), level.entities()[5]), (7, new));
}

#[test]
fn an_unloaded_level_is_an_error() {
    let Match { mut world, mut level } = Match::of("()");
    world.despawn(level.root()).unwrap();
    assert!(
        level.reload(&mut world, &Scene::from_ron(TOWER).unwrap()).is_err() && world.is_empty()
    );
}
