//! Checks, and edits that change only what they must.

use vixen_scene::{Fill, SceneError, SceneFile};

use crate::components::*;

const LEVEL: &str = r#"// The level.
(entities: [
    (
        id: "lamp",
        disabled_components: [Speed, Mod],
        components: {
            Speed: (0x10), // fast
            /* kept */ Light: (kind: Spot, colour: [1]),
            Mod: Thing( 1 ),
            Ammo: {Pistol: ()}
        },
    ),
    (id: "tank", kind: Tank),
    (
        id: "bare",
    ),
])
"#;

/// Asserts that `edit` makes exactly these replacements, whatever the line ends.
#[track_caller]
fn assert_edit(edit: impl Fn(&mut SceneFile) -> Result<(), SceneError>, changes: &[(&str, &str)]) {
    let expected = changes.iter().fold(LEVEL.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    for line_end in ["\n", "\r\n"] {
        let mut file = SceneFile::from_ron(&LEVEL.replace('\n', line_end));
        edit(&mut file).unwrap();
        assert_eq!(file.text(), expected.replace('\n', line_end));
    }
}

#[test]
fn set_replaces_a_value_that_is_written() {
    assert_edit(|file| file.set("lamp", "Speed", "2"), &[("(0x10)", "2")]);
    assert_edit(|file| file.set("lamp", "Light.colour.x", " 0.5 // no"), &[("[1]", "[0.5]")]);
    assert_edit(|file| file.set("lamp", "Light.kind", "Point"), &[("Spot", "Point")]);
}

#[test]
fn set_writes_in_a_value_that_is_omitted() {
    assert_edit(|file| file.set("lamp", "Light.flicker", "2"), &[("[1])", "[1], flicker: 2)")]);
    assert_edit(|file| file.set("lamp", "Light.colour.z", "3"), &[("[1]", "[1, 0.0, 3]")]);
    assert_edit(
        |file| file.set("lamp", "Light.kind.softness", "1"),
        &[("Spot", "Spot(softness: 1)")],
    );
    assert_edit(
        |file| file.set("lamp", "Ammo[Sidearm].rounds", "4"),
        &[("Pistol: ()", "Pistol: (rounds: 4)")],
    );
    assert_edit(
        |file| file.set("tank", "Health.maximum", "9"),
        &[("Tank)", "Tank, components: {Health: (current: 0.0, maximum: 9)})")],
    );
}

#[test]
fn set_quotes_texts_and_ids() {
    let mut file = SceneFile::from_ron(&one("Quest: ()"));
    for (field, value) in
        [("title", "two \"words\""), ("giver", "e"), ("steps", "[Defeat]"), ("steps[0].0", "\"e\"")]
    {
        file.set("e", &format!("Quest.{field}"), value).unwrap();
    }
    assert_eq!(
        file.text(),
        one(r#"Quest: (title: "two \"words\"", giver: "e", steps: [Defeat("e")])"#)
    );
}

#[test]
fn add_writes_every_field_of_the_default_or_zeroes() {
    let health = "Health: (current: 100.0, maximum: 100.0)";
    assert_edit(
        |file| file.add("lamp", "Health"),
        &[("()}\n", &format!("()}},\n            {health}\n"))],
    );
    assert_edit(|file| file.add("lamp", "Ammo[Primary]"), &[("()}", "(), Primary: (rounds: 0)}")]);
    let block = "\"bare\",\n        components: {\n            \"on fire\": (by: (None, None)),\n        },\n";
    assert_edit(|file| file.add("bare", "on fire"), &[("\"bare\",\n", block)]);
}

#[test]
fn remove_takes_the_flag_too_and_leaves_the_comments() {
    assert_edit(|file| file.remove("lamp", "Speed"), &[("Speed, ", ""), ("Speed: (0x10), ", "")]);
    assert_edit(
        |file| file.remove("lamp", "Mod"),
        &[(", Mod]", "]"), ("            Mod: Thing( 1 ),\n", "")],
    );
    assert_edit(
        |file| file.remove("lamp", "Ammo[Sidearm]"),
        &[("            Ammo: {Pistol: ()}\n", "")],
    );
}

#[test]
fn fill_writes_what_is_omitted() {
    assert_edit(
        |file| file.fill(Fill::Defaults, Some("Light")).map(|count| assert_eq!(count, 5)),
        &[(
            "Spot, colour: [1])",
            "Spot(angle: 0.5, softness: 0.25), colour: [1, 1.0, 1.0], flicker: None)",
        )],
    );
    assert_edit(
        |file| file.fill(Fill::Zeroes, None).map(|count| assert_eq!(count, 7)),
        &[
            (
                "Spot, colour: [1])",
                "Spot(angle: 0.0, softness: 0.0), colour: [1, 0.0, 0.0], flicker: None)",
            ),
            ("Pistol: ()", "Pistol: (rounds: 0)"),
            ("Tank)", "Tank, components: {Health: (current: 0.0, maximum: 0.0)})"),
        ],
    );
}

#[test]
fn a_refused_edit_says_why_and_changes_nothing() {
    let mut file = SceneFile::from_ron(LEVEL);
    let refusals = [
        (file.set("lmap", "Speed", "1"), "did you mean \"lamp\"?"),
        (file.set("lamp", "Light.color", "1"), "did you mean `colour`?"),
        (file.set("lamp", "Speed", "fast"), "expected a number"),
        (file.set("lamp", "Speed", "1, Frozen: ()"), "not one value"),
        (file.set("lamp", "Health.current", "1"), "use `add` first"),
        (file.add("lamp", "Light"), "already has"),
        (file.add("lamp", "Ammo"), "needs a key"),
        (file.remove("tank", "Health"), "requires `Health`"),
        (file.remove("bare", "Ligth"), "did you mean `Light`?"),
        (file.fill(Fill::Zeroes, Some("light")).map(drop), "did you mean `Light`?"),
    ];
    for (result, cause) in refusals {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(file.text(), LEVEL);
}

#[test]
fn an_edit_may_mend_a_file() {
    let mut file = SceneFile::from_ron(&one("Speed: _1"));
    let error = file.set("e", "Speed", "_2").unwrap_err();
    assert!(error.to_string().contains("found `_2`"), "{error}");
    file.set("e", "Speed", "1").unwrap();
    assert_eq!(file.text(), one("Speed: 1"));
}

#[test]
fn names_need_not_be_ascii() {
    #[derive(Clone, bytemuck::Zeroable, vixen_ecs::Component)]
    struct Café {
        größe: u8,
    }

    let mut file = SceneFile::from_ron(&one("Café: Café, Mod: r#é"));
    file.fill(Fill::Zeroes, None).unwrap();
    file.remove("e", "Mod").unwrap();
    assert_eq!(file.text(), one("Café: Café(größe: 0)"));
}

#[test]
fn check_warns_where_zero_differs_from_a_fresh_component() {
    let file = SceneFile::from_ron(
        r#"(entities: [(kind: Tank, components: {Light: (kind: Spot(angle: 2)), Quest: ()}),
                       (components: {Light: (kind: Point, colour: (0, 0)), Health: (current: 0, maximum: 0)})])"#,
    );
    let warnings = file.check().unwrap();
    assert_eq!(
        warnings.iter().map(|warning| warning.message()).collect::<Vec<_>>(),
        [
            "Health is omitted, so it is (current: 0, maximum: 0); a fresh Health has (current: 100, maximum: 100)",
            "colour is omitted, so it is (0, 0, 0); a fresh Light has (1, 1, 1)",
            "kind.softness is omitted, so it is 0; a fresh Light has 0.25",
            "colour.z is omitted, so it is 0; a fresh Light has 1",
        ]
    );
}
