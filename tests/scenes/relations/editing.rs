//! `add`, `set`, `remove`, `check` and `fill` on edges.

use vixen_ecs::prelude::*;
use vixen_scene::{Fill, SceneError, SceneFile};

use super::{camp, places};
use crate::components::*;
use crate::prefabs::scene_of;

type Edit = fn(&mut SceneFile) -> Result<(), SceneError>;

const FRESH: &str = "(amount: 1.0, witness: None)";

/// Each case has the keys of `a` before and after. `#` stands for a fresh `Likes`.
#[track_caller]
fn assert_edits(start: &str, cases: &[(&str, Edit, &str)]) {
    let rows = |keys: &str| format!("(id: \"b\"),\n({start}{}),", keys.replace('#', FRESH));
    let folder = camp();
    for (before, edit, after) in cases {
        let mut file = SceneFile::read(folder.put("level.ron", &rows(before))).unwrap();
        edit(&mut file).expect(after);
        assert_eq!(file.text(), scene_of(&rows(after)));
        folder.level(&rows(after)).expect(after);
    }
}

#[test]
fn an_edit_changes_only_its_edge() {
    let (one, two) =
        (r#", components: {Likes: {"b": ()}}"#, r#", components: {Likes: {"b": (), "a": #}}"#);
    let cases: &[(&str, Edit, &str)] = &[
        ("", |it| it.add("a", "Likes[b]"), r#", components: {Likes: {"b": #}}"#),
        (one, |it| it.add("a", "Likes[a]"), two),
        (
            "), (id: \"3v1\"",
            |it| it.add("a", "Likes[3v1]"),
            r##", components: {Likes: {"3v1": #}}), (id: "3v1""##,
        ),
        (
            one,
            |it| it.set("a", "Likes[b].witness", "a"),
            r#", components: {Likes: {"b": (witness: "a")}}"#,
        ),
        (one, |it| it.fill(Fill::Defaults, None).map(drop), r#", components: {Likes: {"b": #}}"#),
        (two, |it| it.remove("a", "Likes[a]"), one),
        (two, |it| it.remove("a", "Likes"), ""),
        (one, |it| it.remove("a", "Likes[b]"), ""),
        (
            r#", components: {Likes: {"b": (), "gone": ()}}"#,
            |it| it.remove("a", "Likes[gone]"),
            one,
        ),
        (
            r#", components: {Wields: {"b": (grip: 1)}}"#,
            |it| it.add("a", "Wields[a]"),
            r#", components: {Wields: {"a": (grip: 0)}}"#,
        ),
    ];
    assert_edits(r#"id: "a""#, cases);
}

#[test]
fn an_edit_of_an_inherited_edge_becomes_an_override() {
    let (added, replaced) = (r#", set: {"Likes[b]": #}"#, r#", set: {"Wields[b]": (grip: 0)}"#);
    let cases: &[(&str, Edit, &str)] = &[
        (
            "",
            |it| it.set("a", "Likes[a/fire].amount", "2"),
            r#", set: {"Likes[a/fire].amount": 2}"#,
        ),
        ("", |it| it.add("a", "Likes[b]"), added),
        ("", |it| it.add("a", "Orbits[b]"), r#", components: {Orbits: {"b": ()}}"#),
        ("", |it| it.remove("a", "Likes[a/fire]"), r#", remove: ["Likes[a/fire]"]"#),
        (added, |it| it.remove("a", "Likes[b]"), ""),
        (added, |it| it.remove("a", "Likes"), ", remove: [Likes]"),
        (
            added,
            |it| it.set("a", "Likes[b].amount", "2"),
            r#", set: {"Likes[b]": (amount: 2, witness: None)}"#,
        ),
        (r#", set: {"Likes[b]": ()}"#, |it| it.fill(Fill::Defaults, None).map(drop), added),
        (r#", set: {"Likes[b]": #, "Likes[gone]": ()}"#, |it| it.remove("a", "Likes[gone]"), added),
        (
            r#", remove: ["Likes[a/fire]"]"#,
            |it| it.add("a", "Likes[a/fire]"),
            r#", set: {"Likes[a/fire]": #}"#,
        ),
        (", remove: [Likes]", |it| it.add("a", "Likes[b]"), r#", components: {Likes: {"b": #}}"#),
        (
            r#", components: {Likes: {"b": ()}}"#,
            |it| it.remove("a", "Likes[b]"),
            ", remove: [Likes]",
        ),
        (r#", set: {"Wields[a/fire].grip": 2}"#, |it| it.add("a", "Wields[b]"), replaced),
        (replaced, |it| it.add("a", "Wields[a/fire]"), r#", set: {"Wields[a/fire]": (grip: 0)}"#),
        (replaced, |it| it.remove("a", "Wields[b]"), ", remove: [Wields]"),
        ("", |it| it.add("a/tent", "Likes[b]"), "),\n(part: \"a/tent\", set: {\"Likes[b]\": #}"),
        ("", |it| it.remove("a/tent", "Likes[a]"), "),\n(part: \"a/tent\", remove: [\"Likes[a]\"]"),
        (
            "",
            |it| it.set("a/tent", "Likes[a].witness", "a/fire"),
            "),\n(part: \"a/tent\", set: {\"Likes[a].witness\": \"a/fire\"}",
        ),
    ];
    assert_edits(r#"id: "a", prefab: "camp.ron""#, cases);
}

#[test]
fn a_refused_edit_says_why_and_changes_nothing() {
    let rows = r#"(id: "bob", components: {Wields: {"a": ()}}), (id: "a", prefab: "camp.ron")"#;
    let folder = camp();
    let mut file = SceneFile::read(folder.put("level.ron", rows)).unwrap();
    let refusals = [
        (file.add("bob", "Likes"), "needs a target"),
        (file.add("bob", "Likes[bbo]"), "did you mean \"bob\"?"),
        (file.add("bob", "Wields[bbo]"), "did you mean \"bob\"?"),
        (file.add("a", "Likes[bbo]"), "\"bbo\""),
        (file.add("a/tent", "Likes[bbo]"), "\"bbo\""),
        (file.add("a", "Wields[bbo]"), "\"bbo\""),
        (file.add("bob", "Wields[a]"), "already has `Wields[a]`"),
        (file.add("a", "Likes[a/fire]"), "already has `Likes[a/fire]`"),
        (file.set("bob", "Wields[bob].grip", "1"), "use `add` first"),
        (file.set("a", "Likes[a/fire].amuont", "1"), "did you mean `amount`?"),
        (file.remove("bob", "Wields[bob]"), "has no `Wields[bob]`"),
        (file.remove("a", "Wields[bob]"), "has no `Wields[bob]`"),
        (file.remove("a", "Likes[a/fire].amount"), "use `set`"),
    ];
    for (result, cause) in refusals {
        let error = result.expect_err(cause).to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(file.text(), scene_of(rows));
}

#[test]
fn check_names_the_edge_that_omits_a_field() {
    let rows = r#"(id: "b", components: {Likes: {"b": (amount: 0), "a/fire": ()}}),
        (id: "a", prefab: "camp.ron", set: {"Likes[b]": ()})"#;
    let folder = camp();
    let warnings = SceneFile::read(folder.put("level.ron", rows)).unwrap().check().unwrap();
    let expected = ["b Likes[a/fire].amount", "a Likes[b].amount", "camp Likes[fire].amount"];
    assert_eq!(places(&warnings)[..3], expected);
}

#[test]
fn any_id_can_stand_in_a_path() {
    let plain = ["x/y", "x.y", " x y ", ".", "..", "x[y", "x\\", "7", "None", "é", "L"];
    let quoted = [
        ("x]y", r#""x]y""#),
        ("\"", r#""\"""#),
        ("\\\"].amount", r#""\\\"].amount""#),
        ("x", "\"x\""),
        // In a world, this would be a handle without its quotes.
        ("3v1", "\"3v1\""),
    ];
    let folder = camp();
    for (id, spelt) in plain.map(|id| (id, id)).into_iter().chain(quoted) {
        let rows = format!(r#"(id: {id:?}), (id: "a", prefab: "camp.ron"), (id: "b")"#);
        let mut file = SceneFile::read(folder.put("level.ron", &rows)).unwrap();
        let (edge, field) = (format!("Likes[{spelt}]"), format!("Likes[{spelt}].amount"));
        for source in ["a", "b"] {
            file.add(source, &edge).expect(id);
            file.set(source, &field, "5").expect(id);

            let mut world = World::new();
            let level = file.scene().expect(id).spawn(&mut world);
            let [from, to] = [source, id].map(|id| level.entity(id).unwrap());
            assert_eq!(world.relations::<Likes>().get(from, to).expect(id).amount, 5.0);
            world.set_field(from, &field, 6).expect(id);
            assert_eq!(world.relations::<Likes>().get(from, to).expect(id).amount, 6.0);
            file.sync(&mut world, level.root()).expect(id);
            file.remove(source, &edge).expect(id);
        }
        assert_eq!(file.scene(), folder.level(&rows));
    }
}
