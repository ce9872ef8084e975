//! Old overrides.

use std::fs;

use tempfile::TempDir;
use vixen_ecs::prelude::*;
use vixen_scene::editor::{Session, Step, WorldEdit};
use vixen_scene::{Project, ReadOptions, Scene, SceneFile};

const TROLL: &str = r#"(entities: [
    (id: "troll", components: {Health: (current: 9, armour: 1), Speed: 20, Shadow: ()}),
    (id: "cub", parent: "troll", components: {Vassal: (lord: "troll", tithe: 1), Loot: (9, 2, "club")}),
])"#;

fn level(rows: &str) -> String {
    format!("(entities: [(id: \"a\", prefab: \"troll.ron\"{rows})])")
}

fn folder_with(rows: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("troll.ron"), TROLL).unwrap();
    fs::write(folder.path().join("level.ron"), level(rows)).unwrap();
    folder
}

#[test]
fn an_override_is_written_back_as_what_it_has_become() {
    let cases = [
        (r#", set: {"Speed": 35}"#, r#", set: {"Speed": (metres: 3.5)}"#),
        // It stays an override, although the prefab has the same.
        (r#", set: {"Health.armour": 1}"#, r#", set: {"Armour": 1.0}"#),
        (
            r#", set: {"Health.current": 0x9 /* as ever */}"#,
            r#", set: {"Health.current": 0x9 /* as ever */}"#,
        ),
        (
            ", components: {Health: (current: 5, armour: 2)}",
            r#", components: {Health: (current: 5)}, set: {"Armour": 2.0}"#,
        ),
        (", remove: [Health]", ", remove: [Health, Armour]"),
        (", remove: [Shadow]", ""),
        (r#"), (part: "a/cub", set: {"Loot.1": 2}"#, r#"), (part: "a/cub", set: {"Loot.0": 2}"#),
        (r#"), (part: "a/cub", set: {"Loot.1": 5}"#, r#"), (part: "a/cub", set: {"Loot.0": 5}"#),
        (
            r#"), (part: "a/cub", set: {"Vassal.tithe": 3}"#,
            r#"), (part: "a/cub", set: {"Serves[a].tithe": 3}"#,
        ),
    ];
    for (old, new) in cases {
        let folder = folder_with(old);
        let path = folder.path().join("level.ron");
        let before = Scene::read(&path).unwrap();
        let changed =
            Project::open(&folder).unwrap().upgrade(&[folder.path().join("troll.ron")]).unwrap();
        assert_eq!(changed.upgraded().len(), 1);
        assert_eq!(fs::read_to_string(&path).unwrap().replace("revision: 5, ", ""), level(new));
        assert_eq!(Scene::read(&path).unwrap(), before);
    }
}

#[test]
fn an_edit_of_an_old_prefab_upgrades_its_users_with_it() {
    let folder = folder_with(r#", set: {"Speed": 35}"#);
    let set = |file: &mut SceneFile| file.set("troll", "Armour", "4").map(|()| Vec::new());
    let changed =
        Project::open(&folder).unwrap().edit(folder.path().join("troll.ron"), set).unwrap();
    assert_eq!(changed.files().len(), 2);
    assert!(fs::read_to_string(folder.path().join("level.ron")).unwrap().contains("metres: 3.5"));
}

#[test]
fn so_does_saving_it_in_the_editor() {
    let folder = folder_with(", remove: [Health]");
    fs::write(folder.path().join("Cargo.toml"), "").unwrap();
    let [prefab, level] = ["troll.ron", "level.ron"].map(|name| folder.path().join(name));
    let mut world = World::new();
    let mut session = Session::<()>::new(Entity::NONE);
    session.open(&prefab, ReadOptions::new(), &mut world).unwrap();
    let create = WorldEdit::create(world.children(session.root).next().unwrap());
    session.apply(&mut world, create, Step::New).unwrap();
    session.save(&mut world, &prefab, Default::default()).unwrap();
    assert!(!Scene::read(level).unwrap().to_ron().contains("Armour"));
}

#[test]
fn behind_a_prefab_that_has_run_ahead_an_override_is_exact_or_an_error() {
    let load = |rows| {
        let folder = folder_with(rows);
        SceneFile::update(folder.path().join("troll.ron"), ReadOptions::new(), SceneFile::upgrade)
            .unwrap();
        Scene::read(folder.path().join("level.ron"))
    };
    assert!(load(r#", set: {"Speed": 35}"#).unwrap().to_ron().contains("metres: 3.5"));
    let error = load(", remove: [Health]").unwrap_err();
    let [only] = error.diagnostics() else { panic!("{error}") };
    assert!(only.message().contains("cannot be migrated") && only.column() == 53, "{error}");
}

#[test]
fn the_advice_for_an_override_that_cannot_be_migrated_works() {
    let folder = folder_with(", remove: [Health]");
    let [prefab, level] = ["troll.ron", "level.ron"].map(|name| folder.path().join(name));
    SceneFile::update(prefab, ReadOptions::new(), SceneFile::upgrade).unwrap();
    let mut file = SceneFile::read(level).unwrap();
    file.revert("a", None).unwrap();
    assert_eq!(file.upgrade(), Ok(true));
}

#[test]
fn a_file_of_a_newer_revision_is_not_edited() {
    let mut file = SceneFile::from_ron(r#"(revision: 9, entities: [(id: "a")])"#);
    assert!(file.rename("a", "b").unwrap_err().to_string().contains("newer than this program"));
}
