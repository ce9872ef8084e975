//! Every edit works whatever is wrong elsewhere in the file.

use vixen_scene::{Scene, SceneError, SceneFile};

use crate::components::*;
use crate::prefabs::{Folder, scene_of};

type Edit = fn(&mut SceneFile) -> Result<(), SceneError>;

const SOUND: &str = r#"    (id: "b", components: {Speed: 2}),"#;
const FAULTY: [&str; 7] = [
    r#"    (id: "b", components: {Health: (curent: 2)}),"#,
    r#"    (id: "b", components: {Quest: (giver: "nobody")}),"#,
    r#"    (id: "b", prefab: "missing.ron"),"#,
    r#"    (id: "b", components: {Speed: 2 2}), // été"#,
    r#"    (id: "b", components: {Speed: 2),"#,
    r#"    (id: "b", components: {Quest: (title: "never closed)}),"#,
    "    (\n        id: \"b\",\n        components: {Speed: ,\n    ),",
];

fn level(row: &str) -> String {
    format!(
        "    (id: \"a\", components: {{Speed: 1}}),\n{row}\n    (id: \"t\", prefab: \"tower.ron\"),"
    )
}

#[test]
fn an_edit_does_the_same_beside_a_faulty_row() {
    let edits: [Edit; 10] = [
        |file| file.set("a", "Speed", "5"),
        |file| file.add("t/lamp", "Frozen"),
        |file| file.remove("a", "Speed"),
        |file| file.set_enabled("t", None, false),
        |file| file.create("c", Some("a")),
        |file| file.place("c", "tower.ron", None),
        |file| file.delete("a").map(drop),
        |file| file.delete("t/lamp").map(drop),
        |file| file.reparent("a", Some("t")).map(drop),
        |file| file.rename("t", "u").map(drop),
    ];
    let folder = Folder::new();
    for edit in edits {
        let mut sound = SceneFile::read(folder.put("level.ron", &level(SOUND))).unwrap();
        edit(&mut sound).unwrap();
        for row in FAULTY {
            let mut file = SceneFile::read(folder.put("level.ron", &level(row))).unwrap();
            edit(&mut file).unwrap_or_else(|error| panic!("{row}\n{error}"));
            assert_eq!(file.text(), sound.text().replace(SOUND, row));
        }
    }
}

#[test]
fn a_faulty_row_can_be_deleted_and_keeps_its_id_until_then() {
    let folder = Folder::new();
    for row in FAULTY {
        let mut file = SceneFile::read(folder.put("level.ron", &level(row))).unwrap();
        let error = file.create("b", None).unwrap_err();
        assert!(error.to_string().contains("already has the id"), "{error}");
        file.delete("b").unwrap();
        assert_eq!(file.text(), scene_of(&level("").replace("\n\n", "\n")));
    }
}

#[test]
fn an_edit_of_a_row_with_broken_syntax_gives_that_error() {
    let mut file =
        SceneFile::from_ron(r#"(entities: [(id: "a"), (id: "b", parent: "a" oops), (id: "c")])"#);
    for refusal in [file.add("b", "Frozen"), file.rename("a", "z").map(drop)] {
        let error = refusal.unwrap_err();
        assert!(error.to_string().contains("not valid RON"), "{error}");
    }
    file.add("c", "Frozen").unwrap();
    assert!(file.text().ends_with(r#"oops), (id: "c", components: {Frozen: ()})])"#));
}

#[test]
fn broken_syntax_in_one_row_hides_no_error_in_another() {
    let text =
        scene_of("(id: \"a\" oops),\n(components: {Sped: 1}),\n(id: \"c\", parent: \"a\",,),");
    let error = SceneFile::from_ron(&text).check().unwrap_err();
    assert_eq!(Vec::from_iter(error.diagnostics().iter().map(|error| error.line())), [2, 3, 4]);
}

#[test]
fn a_new_error_is_placed_in_the_whole_file() {
    let mut file =
        SceneFile::from_ron(&scene_of("(id: \"guard\"),\n(id: \"a\", components: {Quest: ()}),"));
    let error = file.set("a", "Quest.giver", "gaurd").unwrap_err();
    let first = &error.diagnostics()[0];
    assert!(first.line() == 3 && first.message().contains(r#"did you mean "guard"?"#), "{error}");
}

#[test]
fn delete_cuts_each_reference_as_despawning_would() {
    let text = r#"(resources: {Purse: (gold: 0x1, owner: Some("x"))}, entities: [
        (id: "x"),
        (id: "moon", components: {Orbits: {"x": ()}}),
        (id: "e", components: {"on fire": (by: ("x", "e")), Route: Some(["moon"]), Likes: {"x": ()}}),
    ])"#;
    let mut file = SceneFile::from_ron(text);
    assert_eq!(file.delete("x").unwrap().len(), 5);
    let expected = r#"(resources: {Purse: (gold: 0x1, owner: None)}, entities: [
        (id: "e", components: {"on fire": (by: (Some(None), "e")), Route: Some([None])}),
    ])"#;
    assert_eq!(file.scene().unwrap(), Scene::from_ron(expected).unwrap());
    assert!(file.text().contains("0x1"));
}

#[test]
fn a_comment_that_ends_in_a_bare_carriage_return_hides_nothing() {
    let error = Scene::from_ron("(entities: [\n// the gate\r(id: \"gate\"),\n])").unwrap_err();
    assert!(error.to_string().contains("bare carriage return"), "{error}");
    Scene::from_ron("(entities: [\n// one\r// two\r\r\n])").unwrap();
}

#[test]
fn a_control_character_in_a_name_is_never_printed_raw() {
    let text = one(r#""\u{1b}[2JX": ()"#);
    let errors = [
        Scene::from_ron(&text).unwrap_err(),
        SceneFile::from_ron(&one("")).add("e", "\u{1b}[2JX").unwrap_err(),
    ];
    for error in errors {
        assert!(!error.to_string().contains('\u{1b}'), "{error}");
    }
}

#[test]
fn an_edit_that_what_cannot_be_read_may_depend_on_is_refused() {
    let broken = r#"(id: "a"), (id: "b", parent: "a" oops), (id: "c", parent: "b")"#;
    let missing = r#"(id: "m", prefab: "no.ron"), (part: "m/x", set: {"Quest.giver": "a"}), (id: "a"), (parent: "m/x")"#;
    let cases: [(_, Edit, _); 4] = [
        (broken, |file| file.delete("a").map(drop), "not valid RON"),
        (broken, |file| file.reparent("a", Some("c")).map(drop), "not valid RON"),
        (missing, |file| file.delete("m").map(drop), "no.ron"),
        (missing, |file| file.delete("a").map(drop), "no.ron"),
    ];
    let folder = Folder::new();
    for (rows, edit, cause) in cases {
        let error = edit(&mut SceneFile::read(folder.put("level.ron", rows)).unwrap()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn rename_mends_an_id_that_is_given_twice_and_takes_stray_overrides_along() {
    let folder = Folder::new();
    let rows = r#"(id: "d"), (id: "d"), (parent: "d"), (id: "t", prefab: "tower.ron"), (part: "t/old", disabled: true)"#;
    let mut file = SceneFile::read(folder.put("level.ron", rows)).unwrap();
    file.rename("d", "q").unwrap();
    file.rename("t", "u").unwrap();
    let expected = r#"(id: "d"), (id: "q"), (parent: "d"), (id: "u", prefab: "tower.ron"), (part: "u/old", disabled: true)"#;
    assert_eq!(file.text(), scene_of(expected));
}

#[test]
fn a_deleted_part_keeps_its_overrides_as_it_does_by_sync() {
    let folder = Folder::new();
    let rows = r#"(id: "t", prefab: "tower.ron"), (part: "t/lamp", components: {Speed: 1})"#;
    let mut file = SceneFile::read(folder.put("level.ron", rows)).unwrap();
    file.delete("t/lamp").unwrap();
    assert_eq!(file.text(), scene_of(&rows.replace("components", "removed: true, components")));
}

#[test]
fn a_broken_row_that_may_have_swallowed_another_is_not_deleted() {
    let text =
        "(entities: [\n  (id: \"b\", components: {},\n    (id: \"kid\"),\n  (id: \"c\"),\n])";
    let mut file = SceneFile::from_ron(text);
    assert_eq!(file.delete("b").unwrap_err().diagnostics()[0].line(), 3);
    assert_eq!(file.text(), text);
}
