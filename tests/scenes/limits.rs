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
    assert!(ReadOptions::new().max_depth(34).capture_world(&world).is_ok());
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

#[test]
fn what_was_read_with_a_higher_limit_can_be_saved_with_it() {
    let (options, mut world) = (ReadOptions::new().max_depth(64), World::new());
    let scene = options.from_ron(&nested(34)).unwrap();
    let root = scene.spawn(&mut world).root();
    assert_eq!(Scene::capture(&world, root).unwrap(), scene);
    assert_eq!(options.from_ron(&Scene::capture_world(&world).unwrap().to_ron()).unwrap(), scene);
    assert_names(ReadOptions::new().capture(&world, root), "32", "max_depth");
}

#[test]
fn a_file_that_the_reader_would_refuse_is_not_written() {
    #[derive(Clone, Zeroable, Component)]
    struct Ledger(List<u64>);

    // Each number is three bytes as text, and eight in binary.
    let mut world = World::new();
    world.spawn(Ledger(vec![0; 1000].into()));
    let scene = ReadOptions::new().max_file_size(4096).capture_world(&world).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let old = format!("// {}\n()", "long ".repeat(400));
    std::fs::write(&file, &old).unwrap();
    for written in [scene.write_binary(&file), scene.write(&file)] {
        assert_names(written.map(|()| scene.clone()), "4 KiB", "max_file_size");
    }
    assert_eq!(std::fs::read_to_string(&file).unwrap(), old);
}

#[test]
fn a_small_file_of_huge_components_is_not_written_out() {
    #[derive(Clone, Zeroable, Reflect)]
    #[repr(u8)]
    enum Tile {
        ThisNameIsSoLongThatAFewMillionTilesAreMoreThanAFileMayHoldWhichKeepsTheTestQuickEvenInABuildThatIsNotOptimisedAtAll =
            0,
    }

    #[derive(Clone, Zeroable, Component)]
    struct Floor([Tile; 65536]);

    let file = tempfile::NamedTempFile::new().unwrap();
    let text = format!("(entities: [{}])", "(components: {Floor: ()}),".repeat(2800));
    std::fs::write(&file, &text).unwrap();
    let scene = Scene::read(&file).unwrap();
    assert_names(scene.write(&file).map(|()| scene), "512 MiB", "max_file_size");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
}
