//! `set`, `add`, `remove` and `fill` on instances and parts.

use vixen_ecs::prelude::*;
use vixen_scene::{Fill, SceneError, SceneFile};

use super::{Folder, TOWER, scene_of};

type Edit = fn(&mut SceneFile) -> Result<(), SceneError>;

#[test]
fn an_edit_becomes_an_override() {
    let cases: &[(&str, Edit, &str)] = &[
        ("", |it| it.set("a", "Health.current", "50"), r#", set: {"Health.current": 50}"#),
        (
            r#", set: {"Health": (current: 1)}"#,
            |it| it.set("a", "Health.maximum", "2"),
            r#", set: {"Health": (current: 1, maximum: 2)}"#,
        ),
        (
            r#", set: {"Health.current": 1}"#,
            |it| it.set("a", "Health", "()"),
            r#", set: {"Health": ()}"#,
        ),
        (", components: {Speed: 1}", |it| it.set("a", "Speed", "4"), ", components: {Speed: 4}"),
        (
            "",
            |it| it.set("a/gun", "Quest.steps[0].0", "a/lamp"),
            "),\n    (part: \"a/gun\", set: {\"Quest.steps\": [Defeat(\"a/lamp\")]}",
        ),
        ("", |it| it.add("a", "Frozen"), ", components: {Frozen: ()}"),
        ("", |it| it.add("a", "Ammo[Sidearm]"), r#", set: {"Ammo[Sidearm]": (rounds: 0)}"#),
        (", remove: [Speed]", |it| it.add("a", "Speed"), ", components: {Speed: 0.0}"),
        ("", |it| it.remove("a", "Ammo[Primary]"), r#", remove: ["Ammo[Primary]"]"#),
        (r#", set: {"Speed": 1}"#, |it| it.remove("a", "Speed"), ", remove: [Speed]"),
        (", components: {Frozen: ()}", |it| it.remove("a", "Frozen"), ""),
        (
            r#", set: {"Health": ()}"#,
            |it| it.fill(Fill::Defaults, None).map(drop),
            r#", set: {"Health": (current: 100.0, maximum: 100.0)}"#,
        ),
    ];
    let (folder, row) =
        (Folder::new(), |keys| format!("    (id: \"a\", prefab: \"tower.ron\"{keys}),"));
    for (before, edit, after) in cases {
        let mut file = SceneFile::read(folder.put("level.ron", &row(before))).unwrap();
        edit(&mut file).unwrap();
        assert_eq!(file.text(), scene_of(&row(after)));
    }
}

#[test]
fn a_refused_edit_leaves_no_row_behind() {
    let cases: [(Edit, &str); 5] = [
        (|it| it.set("a/lmap", "Speed", "1"), "did you mean \"a/lamp\"?"),
        (|it| it.set("a/lamp", "Speed", "1"), "use `add` first"),
        (|it| it.set("a/lamp", "Light.colour.x", "red"), "expected a number"),
        (|it| it.add("a/lamp", "Light"), "already has"),
        (|it| it.remove("a", "Health"), "requires"),
    ];
    let (folder, row) = (Folder::new(), r#"(id: "a", prefab: "tower.ron")"#);
    let mut file = SceneFile::read(folder.put("level.ron", row)).unwrap();
    for (edit, cause) in cases {
        let error = edit(&mut file).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(file.text(), scene_of(row));
    }
}

#[test]
fn a_new_row_does_not_make_sync_lose_track_of_the_others() {
    let (folder, mut world) = (Folder::new(), World::new());
    let rows = "(id: \"a\", prefab: \"tower.ron\"),\n(components: {Speed: 0x1}), // mine";
    let mut file = SceneFile::read(folder.put("level.ron", rows)).unwrap();
    let level = file.scene().unwrap().spawn(&mut world);
    file.set("a/lamp", "Light.flicker", "0.5").unwrap();
    let text = file.text().to_owned();
    file.sync(&mut world, level.root()).unwrap();
    assert_eq!(file.text(), text);
}

#[test]
fn an_edit_and_its_opposite_leave_the_bytes() {
    let pairs: [[Edit; 2]; 4] = [
        [|file| file.add("a/lamp", "Frozen"), |file| file.remove("a/lamp", "Frozen")],
        [|file| file.add("a", "Ammo[Sidearm]"), |file| file.remove("a", "Ammo[Sidearm]")],
        [
            |file| file.set_enabled("a/lamp", None, false),
            |file| file.set_enabled("a/lamp", None, true),
        ],
        [|file| file.place("b", "tower.ron", Some("a/lamp")), |file| file.delete("b").map(drop)],
    ];
    let folder = Folder::new();
    let row = r#"    (id: "a", prefab: "tower.ron"),"#;
    let mut file = SceneFile::read(folder.put("level.ron", row)).unwrap();
    for [edit, opposite] in pairs {
        edit(&mut file).unwrap();
        assert_ne!(file.text(), scene_of(row));
        opposite(&mut file).unwrap();
        assert_eq!(file.text(), scene_of(row));
    }
}

#[test]
fn check_says_what_a_whole_override_takes_from_the_prefab_and_offers_set() {
    let rows = |top: &str, lamp: &str| {
        format!(r#"(id: "a", prefab: "tower.ron", {top}), (part: "a/lamp", {lamp})"#)
    };
    let folder = Folder::new();
    let lamp = "components: {Light: (kind: Point, colour: (y: 2), flicker: None)}";
    let path = folder.put("level.ron", &rows("components: {Health: (current: 7)}", lamp));
    let mut file = SceneFile::read(path).unwrap();
    let own = |file: &SceneFile| {
        let mut warnings = file.check().unwrap();
        warnings.retain(|warning| warning.file().unwrap().ends_with("level.ron"));
        warnings
    };
    let warnings = own(&file);
    let paths = Vec::from_iter(warnings.iter().map(|warning| warning.path().unwrap()));
    assert_eq!(paths, ["Health.maximum", "Light.colour.x", "Light.colour.z"]);
    assert_eq!(
        warnings[0].message(),
        "maximum is omitted, so it is 0; to keep the prefab's 50, give each of the others its own path in `set`"
    );

    while let Some(warning) = own(&file).first() {
        file.fix(warning).unwrap();
    }
    let lamp = r#"set: {"Light.kind": Point, "Light.colour.y": 2, "Light.flicker": None}"#;
    assert_eq!(file.text(), scene_of(&rows(r#"set: {"Health.current": 7}"#, lamp)));
}

#[test]
fn an_override_that_its_prefab_has_moved_under_a_removed_part_is_an_error() {
    let folder = Folder::new();
    let rows = r#"(id: "a", prefab: "tower.ron"), (part: "a/lamp", removed: true),
        (part: "a/gun", set: {"Quest.giver": None})"#;
    let file = SceneFile::read(folder.put("level.ron", rows)).unwrap();
    file.check().unwrap();
    folder.write(
        "tower.ron",
        &TOWER.replace(r#""gun", parent: "tower""#, r#""gun", parent: "lamp""#),
    );
    let error = file.check().unwrap_err();
    assert_eq!(error.diagnostics()[0].entity(), Some("a/gun"), "{error}");
    assert!(error.to_string().contains("removed"), "{error}");
}

#[test]
fn an_instance_that_is_moved_keeps_its_parts_before_its_own_children() {
    let rows = [
        r#"(id: "hill"),"#,
        r#"(id: "a", prefab: "tower.ron", parent: "hill"),"#,
        r#"(id: "bird", parent: "a"),"#,
        r#"(id: "lake"),"#,
    ];
    let folder = Folder::new();
    let mut file = SceneFile::read(folder.put("level.ron", &rows.join("\n"))).unwrap();
    file.reparent("a", None).unwrap();
    let moved = [rows[0], rows[3], r#"(id: "a", prefab: "tower.ron"),"#, rows[2]];
    assert_eq!(file.text(), scene_of(&moved.join("\n")));
}

#[test]
fn the_overrides_of_a_removed_part_are_not_warned_of() {
    let folder = Folder::new();
    let rows = r#"(id: "a", prefab: "tower.ron"), (part: "a/gun", components: {Health: ()})"#;
    let mut file = SceneFile::read(folder.put("level.ron", rows)).unwrap();
    file.delete("a/gun").unwrap();
    assert!(file.check().unwrap().iter().all(|warning| warning.entity() != Some("a/gun")));
}
