//! The limits, on reading and on capture.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{ReadOptions, Scene, SceneError};

use crate::components::*;

#[derive(Clone, Zeroable, Component)]
struct Terrain([u8; 1 << 20]);

#[derive(Clone, Zeroable, Component)]
struct Nest(Opt<List<Nest>>);

#[track_caller]
fn assert_names(result: Result<Scene, SceneError>, limit: &str, option: &str) {
    let error = result.map(|_| ()).unwrap_err();
    let message = error.diagnostics()[0].message();
    assert!(message.contains(limit) && message.contains(option), "{message}");
}

fn nested(levels: usize) -> String {
    one(&format!("Nest: {}None{}", "Some([".repeat(levels / 2), "])".repeat(levels / 2)))
}

#[test]
fn a_large_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((512 << 20) + 1).unwrap();
    assert_names(Scene::read(file.path()), "512 MiB", "max_file_size");
    assert_names(
        ReadOptions::new().max_file_size(10).from_ron(SAMPLE),
        "10 bytes",
        "max_file_size",
    );
}

#[test]
fn nesting_stops_at_the_limit_in_both_formats() {
    assert!(Scene::from_bytes(&Scene::from_ron(&nested(32)).unwrap().to_bytes()).is_ok());
    assert_names(Scene::from_ron(&nested(34)), "32", "max_depth");
    assert_names(Scene::from_ron(&"(".repeat(1_000_000)), "32", "max_depth");

    let deepest = ReadOptions::new().max_depth(usize::MAX);
    assert_names(
        Scene::from_bytes(&deepest.from_ron(&nested(128)).unwrap().to_bytes()),
        "32",
        "max_depth",
    );
    assert_names(deepest.from_ron(&nested(100_000)), "128", "max_depth");
}

#[test]
fn what_would_be_saved_too_deep_is_not_accepted() {
    let implicit = one(&format!("Nest: {}{}", "[".repeat(20), "]".repeat(20)));
    assert_names(Scene::from_ron(&implicit), "32", "max_depth");
}

#[test]
fn capture_refuses_what_the_reader_would() {
    let mut world = World::new();
    world.spawn((0..17).fold(Nest(Opt::None), |inner, _| Nest(Opt::Some([inner].into()))));
    assert_names(Scene::capture_world(&world), "32", "max_depth");
}

#[test]
fn a_small_file_of_huge_components_is_refused() {
    let terrains =
        |count| format!("(entities: [{}])", "(components: {Terrain: ()}),".repeat(count));
    assert_names(Scene::from_ron(&terrains(100_000)), "2 GiB", "max_decoded_size");
    // This is more than is allocated on trust, so it is measured first and then read.
    assert_eq!(Scene::from_ron(&terrains(70)).unwrap().len(), 70);

    let tight = ReadOptions::new().max_decoded_size(100);
    assert_names(tight.from_ron(SAMPLE), "100 bytes", "max_decoded_size");
    assert_names(
        tight.from_bytes(&Scene::from_ron(SAMPLE).unwrap().to_bytes()),
        "100 bytes",
        "max_decoded_size",
    );
}

#[test]
fn a_hierarchy_of_any_depth_fits() {
    let children: String =
        (1..30_000).rev().map(|n| format!("(id: \"{n}\", parent: \"{}\"),", n - 1)).collect();
    let (mut world, level) = load(&format!("(entities: [{children} (id: \"0\")])"));
    assert_eq!(world.scene_of(level.entity("29999").unwrap()), Some(level.root()));
    assert_eq!(Scene::capture(&world, level.root()).unwrap().len(), 30_000);
    world.despawn(level.root()).unwrap();
    assert!(world.is_empty());
}
