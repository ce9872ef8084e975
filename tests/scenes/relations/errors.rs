//! What is said of a mistake in an edge.

use std::fmt::Write;

use super::{camp, places};
use crate::prefabs::LENIENT;

/// Each case is a mistake, and what the advice leads to.
fn messages(start: &str, cases: &[(&str, &str)]) -> String {
    let (folder, mut messages) = (camp(), String::new());
    let level = |keys| folder.level(&format!("(id: \"bob\"),\n({start},\n{keys})"));
    for &(mistake, mended) in cases {
        let error = level(mistake).expect_err(mistake);
        let [only] = error.diagnostics() else { panic!("{error}") };
        assert_eq!((only.line(), only.entity()), (4, Some("a")), "{error}");
        let (column, path) = (only.column(), only.path().unwrap());
        writeln!(messages, "{mistake}\n    {column}, {path}: {}", only.message()).unwrap();
        level(mended).expect(mended);
    }
    messages
}

#[test]
fn each_mistake_in_a_map_has_its_cause_and_a_fix_that_works() {
    let fixed = r#"components: {Likes: {"bob": ()}}"#;
    let cases = [
        (r#"components: {Likes: {"bbo": ()}}"#, fixed),
        (r#"components: {Likes: {"nobody at all": ()}}"#, "components: {Likes: {}}"),
        (r#"components: {Likes: {bob: ()}}"#, fixed),
        (r#"components: {Likes: {None: ()}}"#, fixed),
        (r#"components: {Likes: {"bob": (), "b\u{6f}b": ()}}"#, fixed),
        (r#"components: {Likes: (amount: 1)}"#, fixed),
        (r#"components: {Likes: ["bob"]}"#, fixed),
        (r#"components: {"Likes[bob]": ()}"#, fixed),
        (r#"components: {Likes: {"bob": (amuont: 1)}}"#, fixed),
        (r#"components: {Likes: {"bob": (witness: "bbo")}}"#, fixed),
        (r#"components: {Wields: {"bob": (), "a": ()}}"#, r#"components: {Wields: {"a": ()}}"#),
        (r#"components: {Likes: {"bob": ()}}, disabled_components: [Likes]"#, "disabled: true"),
        (
            r#"components: {Likes: {"bob": ()}}, disabled_components: ["Likes[bob]"]"#,
            "disabled: true",
        ),
    ];
    insta::assert_snapshot!(messages(r#"id: "a""#, &cases));
}

#[test]
fn each_mistake_in_an_override_has_its_cause_and_a_fix_that_works() {
    let (set, whole) = (r#"set: {"Likes[a/fire]": ()}"#, r#"components: {Likes: {"bob": ()}}"#);
    let cases = [
        (r#"set: {"Likes[a/frie]": ()}"#, set),
        (r#"set: {"Likes[fire].amount": 1}"#, set),
        (r#"set: {"Likes[a/fire].amuont": 1}"#, r#"set: {"Likes[a/fire].amount": 1}"#),
        (r#"set: {"Likes": {"bob": ()}}"#, whole),
        (r#"set: {"Likes.amount": 1}"#, r#"set: {"Likes[a/fire].amount": 1}"#),
        (r#"set: {"Likes[bob].amount": 1}"#, r#"set: {"Likes[bob]": (amount: 1)}"#),
        (r#"set: {"Orbits[bob]": ()}"#, r#"components: {Orbits: {"bob": ()}}"#),
        (r#"set: {"Wields[bob]": (), "Wields[a]": ()}"#, r#"set: {"Wields[a]": ()}"#),
        (r#"set: {"Wields[a/fire].grip": 2, "Wields[a]": ()}"#, r#"set: {"Wields[a]": ()}"#),
        (r#"set: {"Likes[a/fire]": (), "Likes[a/fire].amount": 1}"#, set),
        (r#"set: {"Likes[a/fire]": (), "Likes[\"a/fire\"]": ()}"#, set),
        (r#"set: {"Likes[a/fire]": ()}, components: {Likes: {}}"#, set),
        (r#"set: {"Likes[a/fire]": ()}, remove: [Likes]"#, set),
        (r#"set: {"Likes[a/fire]": ()}, remove: ["Likes[a/fire]"]"#, set),
        (r#"set: {"Likes[a/fire]": ()}), (part: "a/fire", removed: true"#, set),
        (r#"remove: [Likes, "Likes[a/fire]"]"#, "remove: [Likes]"),
        (r#"remove: ["Likes[a/fire]"], components: {Likes: {}}"#, whole),
        (r#"remove: ["Likes[bob]"]"#, "remove: []"),
        (r#"remove: ["Likes[a/frie]"]"#, r#"remove: ["Likes[a/fire]"]"#),
        (r#"remove: ["Likes[a/fire].amount"]"#, r#"remove: ["Likes[a/fire]"]"#),
        (r#"components: {Likes: {"a/fire": ()}}), (part: "a/fire", removed: true"#, whole),
        ("disabled_components: [Likes]", "disabled: true"),
    ];
    insta::assert_snapshot!(messages(r#"id: "a", prefab: "camp.ron""#, &cases));
}

#[test]
fn with_keep_unknown_an_override_of_an_edge_that_is_gone_is_a_warning() {
    let folder = camp();
    let plain = folder.level(r#"(id: "a", prefab: "camp.ron")"#).unwrap();
    let level = r#"(id: "a", prefab: "camp.ron", remove: ["Likes[a/well]"],
        set: {"Likes[a/pot].amount": 1, "Likes[a].amount": 1, "Wields[a/pot]": ()})"#;
    let scene = LENIENT.read(folder.put("level.ron", level)).unwrap();
    assert_eq!(places(scene.warnings()), ["a remove", "a set", "a set", "a set"]);
    assert_eq!(scene, plain);
}
