//! What is said of mistakes across files.

use std::fmt::Write;

use vixen_scene::{ReadOptions, Scene, SceneFile};

use super::{Folder, LENIENT, scene_of};

/// The text of a diagnostic, without the folder that differs from run to run.
fn shown(folder: &Folder, diagnostic: impl ToString) -> String {
    let inside = format!("{}/", folder.path("").canonicalize().unwrap().display());
    diagnostic.to_string().replace(&inside, "")
}

#[test]
fn each_mistake_has_its_cause_and_its_fix() {
    let folder = Folder::new();
    folder.put("two.ron", "(), ()");
    folder.put("none.ron", "");
    folder.put("twins.ron", r#"(id: "t"), (id: "t/a", parent: "t"), (id: "a", parent: "t")"#);
    folder.put("folder.ron/inside.ron", "()");
    let mut messages = String::new();
    for keys in [
        r#"prefab: "towre.ron""#,
        r#"prefab: "folder.rno/inside.ron""#,
        r#"prefab: "nowhere/at/all.ron""#,
        r#"prefab: "folder.ron""#,
        r#"prefab: "tower""#,
        r#"prefab: "/tower.ron""#,
        r#"prefab: "C:\\tower.ron""#,
        r#"prefab: "props\tower.ron""#,
        r#"prefab: "props\ower.ron""#,
        r#"prefab: "gone.ron""#,
        r#"prefab: "tower.ron", set: {Health.current: 1}"#,
        r#"prefab: "tower.ron", set: {"lamp/Light.flicker": 1}"#,
        r#"prefab: "tower.ron"), (part: "a/portcullis""#,
        r#"prefab: "tower.ron"), (part: "watchtower/lantern""#,
        r#"prefab: tower"#,
        r#"prefab: "level.ron""#,
        r#"prefab: "two.ron""#,
        r#"prefab: "none.ron""#,
        r#"prefab: "twins.ron""#,
        r#"set: {"Speed": 1}"#,
        r#"prefab: "tower.ron", kind: Tank"#,
        r#"prefab: "tower.ron", removed: true"#,
        r#"prefab: "tower.ron", parent: "a/lamp""#,
        r#"prefab: "tower.ron", set: {"Health.curent": 1}"#,
        r#"prefab: "tower.ron", set: {"Health.current": "full"}"#,
        r#"prefab: "tower.ron", set: {"Position.x": 1}"#,
        r#"prefab: "tower.ron", set: {"Ammo[Sidearm].rounds": 1}"#,
        r#"prefab: "tower.ron", set: {"Health.current": 1, "Health": ()}"#,
        r#"prefab: "tower.ron", set: {"Speed": 1}, components: {Speed: 2}"#,
        r#"prefab: "tower.ron", set: {"Speed": 1}, remove: [Speed]"#,
        r#"prefab: "tower.ron", remove: [Ammo, "Ammo[Primary]"]"#,
        r#"prefab: "tower.ron", remove: [Health]"#,
        r#"prefab: "tower.ron", remove: [Frozen]"#,
        r#"prefab: "tower.ron", remove: [Sped]"#,
        r#"prefab: "tower.ron", disabled_components: [Light]"#,
        r#"prefab: "tower.ron"), (part: "a/lmap""#,
        r#"prefab: "tower.ron"), (part: "a""#,
        r#"prefab: "tower.ron"), (part: "a/gun"), (part: "a/gun""#,
        r#"prefab: "tower.ron"), (part: "a/gun", parent: "a""#,
        r#"prefab: "tower.ron"), (part: "a/gun", set: {"Quest.steps[0]": Idle}"#,
        r#"prefab: "tower.ron"), (part: "a/flag", set: {"Escort": "a/gun"}"#,
        r#"prefab: "tower.ron"), (part: "a/flag", removed: true), (parent: "a/tassel""#,
        r#"prefab: "tower.ron"), (id: "a/gun""#,
    ] {
        let error = folder.level(&format!("(id: \"a\", {keys})")).unwrap_err();
        let [only] = error.diagnostics() else { panic!("{error}") };
        assert_eq!((only.line(), error.io_error_kind()), (2, None), "{error}");
        writeln!(messages, "{keys}\n    {}: {}", only.column(), shown(&folder, only.message()))
            .unwrap();
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn one_run_has_the_errors_of_every_file_once_with_the_chain_that_led_there() {
    let folder = Folder::new();
    folder.put("props/lamp.ron", "(components: {Light: (color: (1, 1, 1))})");
    folder.put("props/post.ron", "(id: \"post\"),\n(parent: \"post\", prefab: \"lamp.ron\")");
    let level = r#"(prefab: "props/post.ron"),
(prefab: "props/../props/lamp.ron", set: {"Speed": "fast"})"#;
    insta::assert_snapshot!(shown(&folder, folder.level(level).unwrap_err()));
}

#[test]
fn a_text_alone_cannot_have_prefabs() {
    let text = scene_of(r#"(prefab: "tower.ron")"#);
    let file = SceneFile::from_ron(&text);
    for result in [Scene::from_ron(&text), Scene::from_bytes(text.as_bytes()), file.scene()] {
        assert!(result.unwrap_err().to_string().contains("`Loader`"));
    }
}

#[test]
fn with_keep_unknown_an_override_whose_target_is_gone_is_a_warning() {
    let folder = Folder::new();
    let plain = folder.level(r#"(id: "a", prefab: "tower.ron")"#).unwrap();
    let level = r#"(id: "a", prefab: "tower.ron", remove: [Frozen],
        set: {"Health.armour": 1, "Position.x": 1, "FromAMod.power": 1}), (part: "a/bell")"#;
    let scene = LENIENT.read(folder.put("level.ron", level)).unwrap();
    assert_eq!((scene.warnings().len(), scene), (5, plain));
}

#[test]
fn check_warns_of_omissions_in_prefabs_and_in_overrides() {
    let folder = Folder::new();
    folder.put("lamp.ron", "(components: {Light: (kind: Point, flicker: None)})");
    let level = r#"(prefab: "lamp.ron"), (prefab: "lamp.ron", set: {"Light.colour": (1, 1)})"#;
    let warnings = SceneFile::read(folder.put("level.ron", level)).unwrap().check().unwrap();
    let places: Vec<_> = warnings
        .iter()
        .map(|it| (it.file().unwrap().file_name().unwrap().to_str().unwrap(), it.path().unwrap()))
        .collect();
    assert_eq!(places, [("level.ron", "Light.colour.z"), ("lamp.ron", "Light.colour")]);
}

/// Each file has a top and `count` instances of the one before.
fn tower_of_files(levels: usize, count: usize, leaf: &str) -> (Folder, std::path::PathBuf) {
    let folder = Folder::new();
    let mut path = folder.put("0.ron", leaf);
    for level in 1..levels {
        let instance = format!(r#"(parent: "top", prefab: "{}.ron"),"#, level - 1);
        path = folder
            .put(&format!("{level}.ron"), &format!("(id: \"top\"), {}", instance.repeat(count)));
    }
    (folder, path)
}

#[test]
fn the_limits_apply_to_the_expanded_scene() {
    let refusal = |options: ReadOptions, (_folder, path): (Folder, _)| {
        let error = options.read(&path).unwrap_err();
        assert_eq!(error.diagnostics().len(), 1, "{error}");
        error.to_string()
    };
    let options = ReadOptions::new();
    assert!(refusal(options, tower_of_files(12, 10, "()")).contains("--max-expanded-entities"));
    assert!(refusal(options, tower_of_files(65, 1, "()")).contains("more than 64 files deep"));
    assert!(
        refusal(options.max_expanded_entities(110), tower_of_files(3, 10, "()")).contains("110")
    );
    let quest = format!("(components: {{Quest: (title: \"{}\")}})", "x".repeat(10_000));
    let small = options.max_decoded_size(1 << 20);
    assert!(refusal(small, tower_of_files(4, 10, &quest)).contains("--max-decoded-size"));

    let len =
        |options: ReadOptions, (_folder, path): (Folder, _)| options.read(&path).unwrap().len();
    assert_eq!(len(options, tower_of_files(64, 1, "()")), 64);
    assert_eq!(len(options.max_expanded_entities(111), tower_of_files(3, 10, "()")), 111);
}
