//! What the hooks keep, and what a frame costs.

#[allow(dead_code)] // It needs only the count.
#[path = "../../../tests/allocations/counter.rs"]
mod counter;

use counter::{Cost, cost_of};
use glam::Vec3;
use skirmish::actors::{Flag, Shot, Stunned};
use skirmish::assets;
use skirmish::collision::CollisionIndex;
use skirmish::game::{Game, new_world};
use skirmish::level::{BoxCollision, Transform};
use skirmish::systems::{Match, Screen};
use skirmish::transforms::WorldTransform;
use vixen_ecs::prelude::*;
use vixen_scene::{Loader, Scene};

#[test]
fn a_warm_frame_with_no_structural_change_allocates_nothing() {
    let structure = |world: &World| {
        let changing =
            world.query::<Entity>().filtered::<Or<(With<Shot>, With<Stunned>, With<Flag>)>>();
        changing.iter().map(|entity| (entity, world.parent(entity))).collect::<Vec<_>>()
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let mut game = Game::new(&assets::courtyard());
        game.show(Screen::Battle).unwrap();
        (0..500).for_each(|_| game.step().unwrap());
        let mut quiet_frames = 0;
        for _ in 0..300 {
            let before = structure(&game.world);
            let cost = cost_of(|| game.step().unwrap());
            if structure(&game.world) == before {
                assert_eq!(cost, Cost::NOTHING);
                quiet_frames += 1;
            }
        }
        assert!(quiet_frames > 200);
    });
}

#[test]
fn world_transforms_follow_parents_in_any_order_of_the_file() {
    let text = r#"(entities: [
        (id: "child", parent: "top", components: {Transform: (position: (1, 0, 0))}),
        (id: "top", components: {Transform: (position: (0, 5, 0), scale: (2, 2, 2))}),
    ])"#;
    let mut world = new_world();
    let level = Scene::from_ron(text).unwrap().spawn(&mut world);
    let [child, top] = ["child", "top"].map(|id| level.entity(id).unwrap());
    assert_eq!(world.get::<WorldTransform>(child).unwrap().0.position, Vec3::new(2.0, 5.0, 0.0));

    world.get_mut::<Transform>(top).unwrap().position = Vec3::Z;
    world.mark_dirty(top).unwrap();
    assert_eq!(world.get::<WorldTransform>(child).unwrap().0.position, Vec3::new(2.0, 0.0, 1.0));
}

#[test]
fn the_collision_index_follows_loading_enabling_and_removal() {
    let mut world = new_world();
    let level = assets::courtyard().spawn(&mut world);
    let gate = level.entity("Gate").unwrap();
    let is_shut = |world: &World| {
        world.resource::<CollisionIndex>().unwrap().blocks(Vec3::new(-14.0, 0.0, 0.0))
    };
    assert!(!is_shut(&world));
    world.set_enabled(gate, true).unwrap();
    assert!(is_shut(&world));
    world.remove::<BoxCollision>(gate).unwrap();
    assert!(!is_shut(&world));

    world.despawn(level.root()).unwrap();
    assert_eq!(world.resource::<CollisionIndex>().unwrap().count(), 0);
}

#[test]
fn a_reloaded_prefab_moves_the_boxes_of_its_instances() {
    let mut game = Game::new(&assets::courtyard());
    let blocks = |game: &Game, x| {
        game.world.resource::<CollisionIndex>().unwrap().blocks(Vec3::new(x, 0.0, -6.0))
    };
    assert!(blocks(&game, 11.0) && !blocks(&game, 14.0) && !blocks(&game, 5.0));

    let mut edited = Loader::from_fn(|wanted| {
        let (_, text) = assets::FILES.iter().find(|(path, _)| *path == wanted).unwrap();
        Ok(text
            .replace("extents: (1, 1, 1)", "extents: (4, 1, 1)")
            .replace("(11, 0, -6)", "(12, 0, -6)")
            .into())
    });
    assert_eq!(game.reload(&edited.load("courtyard.ron").unwrap()).unwrap().conflicts(), []);
    assert!(blocks(&game, 16.0) && !blocks(&game, 7.0));
}

#[test]
fn a_battle_can_be_paused_and_left_for_the_menu() {
    let mut game = Game::new(&assets::courtyard());
    game.step().unwrap();
    let in_the_menu = game.world.len();
    let steps = |game: &Game| game.world.resource::<Match>().unwrap().frame;

    game.show(Screen::Battle).unwrap();
    while game.world.query::<&Shot>().is_empty() {
        game.step().unwrap();
    }
    let played = steps(&game);
    game.time().set_paused(true);
    game.step().unwrap();
    assert_eq!(steps(&game), played);

    game.show(Screen::Menu).unwrap();
    game.step().unwrap();
    assert_eq!((game.world.len(), steps(&game)), (in_the_menu, played));
}
