//! What a bad file is told. The messages are snapshots.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{ReadOptions, Scene};

use crate::components::*;

macro_rules! assert_snapshot {
    ($messages:expr) => {
        insta::with_settings!({omit_expression => true}, { insta::assert_snapshot!($messages) })
    };
}

fn errors(files: &[&[u8]]) -> String {
    let each = files.iter().map(|file| Scene::from_bytes(file).unwrap_err().to_string());
    each.collect::<Vec<_>>().join("\n\n")
}

/// The errors of one entity, with each component on a line of its own.
fn errors_of(components: &[&str]) -> String {
    errors(&[one(&format!("\n{}\n", components.join(",\n"))).as_bytes()])
}

#[test]
fn unknown_names_get_the_nearest() {
    assert_snapshot!(errors_of(&[
        "Helth: ()",
        "health: ()",
        "Wholly_Different: ()",
        "Health: (curent: 1, Maximum: 2)",
        "Light: (kind: spot, flicker: none)",
        "Quest: (giver: \"E\", steps: [Idle, Either([Rech])])",
        "Ammo: {primary: ()}",
    ]));
}

#[test]
fn repeats_and_cycles_are_named() {
    assert_snapshot!(errors(&[br#"(entities: [
(id: "a", parent: "b", components: {Frozen: (), "Frozen": ()}),
(id: "b", parent: "a", components: {Health: (current: 1, current: 2)}),
(id: "a", id: "c", components: {Ammo: {Sidearm: (), Pistol: ()}}),
])"#]));
}

#[test]
fn values_that_do_not_fit_are_named() {
    assert_snapshot!(errors_of(&[
        "Position: (1, 2, 3, 4)",
        "Speed: 1e40",
        "Numbers: (byte: 1.5, small: 40000, wide: -1)",
        "Quest: (title: Ashes, steps: [Reach(tries: 300)])",
        "Health: (80, 100)",
        "Light: (kind: \"Spot\", colour: Vec2(1, 2))",
        "Ammo: (rounds: 1)",
    ]));
}

#[test]
fn an_entitys_own_keys_are_checked() {
    assert_snapshot!(errors(&[br#"(entities: [
(id: "plain", kind: Tnak, Health: ()),
(id: 5, disabled: yes, disabled_components: [Light]),
(components: {Escort: "plain"}),
])"#]));
}

#[test]
fn a_file_that_is_no_scene_is_told_why() {
    assert_snapshot!(errors(&[
        b"",
        b" // only a comment\n",
        b"(entities: [(id: \"caf\xe9\")])",
        b"(\0e\0",
        b"\xff\xfe\0\0(\0\0\0",
        b"{\"entities\": []}",
        b"(entities: [\n<<<<<<< HEAD\n(),\n=======\n>>>>>>> theirs\n])",
        b"(entities: [(novelty: 1)], version: 4)",
        b"#![enable(unwrap_everything)]\n(entities: [])",
        b"(entities: [(id: \"e\", components: {Health: (current: 1 maximum: 2)})])",
        b"(entities: [(id: \"e\", components: {Health: (current: ",
    ]));
}

#[test]
fn a_diagnostic_has_its_place() {
    let text =
        "(entities: [\n\t(id: \"é\", components: {Quest: (steps: [Idle, Reach(at: (y: a))])}),\n])";
    let error = Scene::from_ron(text).unwrap_err();
    let [only] = error.diagnostics() else { panic!("{error}") };
    assert_eq!((only.line(), only.column()), (2, 61));
    assert_eq!((only.entity(), only.path()), (Some("é"), Some("Quest.steps[1].at.y")));
}

#[test]
fn a_long_line_keeps_its_column() {
    let text = format!("(entities: [{}(oops: 1)])", "(),".repeat(1000));
    let error = Scene::from_ron(&text).unwrap_err();
    assert_eq!(error.diagnostics()[0].column(), 3014);
    assert!(error.to_string().contains("<scene>:1:3014\n") && error.to_string().len() < 1000);
}

#[test]
fn the_first_hundred_errors_are_listed_in_order() {
    let text = format!("(entities: [\n{}])", "(parent: \"nobody\"),\n(oops: 1),\n".repeat(150));
    let error = Scene::from_ron(&text).unwrap_err();
    assert!(error.diagnostics().iter().map(|diagnostic| diagnostic.line()).eq(2..102));
    assert!(error.to_string().ends_with("... and 200 more errors"));
}

#[test]
fn two_types_of_one_name_work_in_code_but_not_in_files() {
    mod first {
        #[derive(Clone, bytemuck::Zeroable, vixen_ecs::Component)]
        pub struct Twin;
    }

    #[derive(Clone, Zeroable, Component)]
    struct Twin;

    let mut world = World::new();
    world.spawn((Twin, first::Twin));
    let read = ReadOptions::new().keep_unknown(true).from_ron(&one("Twin: ()")).unwrap_err();
    for error in [read, Scene::capture_world(&world).unwrap_err()] {
        assert_eq!(error.diagnostics()[0].message().matches("::Twin`").count(), 2, "{error}");
    }
}

#[test]
fn habits_from_rust_get_their_own_advice() {
    for (components, advice) in [
        ("{Speed: Mood::Idle}", "no `::`"),
        ("{game::Speed: 1}", "no `::`"),
        ("{Speed: (current = 1)}", "not `=`"),
        ("{Speed = 1}", "not `=`"),
        ("{Frozen}", "`Frozen: ()`"),
    ] {
        let error =
            Scene::from_ron(&format!("(entities: [(components: {components})])")).unwrap_err();
        assert!(error.diagnostics()[0].message().contains(advice), "{error}");
    }
}

#[test]
fn advice_is_found_among_many_long_ids() {
    let id = |n: u64| {
        format!(
            "{:032x}-big",
            u128::from(n).wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835)
        )
    };
    let typo = |n| id(n).replace("-big", "-bug");
    let entities = (0..20_000).map(|n| match n {
        ..100 => format!("(parent: {:?}),", typo(10_000 + n / 2)),
        _ => format!("(id: {:?}),", id(n)),
    });
    let error =
        Scene::from_ron(&format!("(entities: [{}])", entities.collect::<String>())).unwrap_err();
    assert_eq!(error.diagnostics().len(), 100);
    for (diagnostic, n) in error.diagnostics().iter().zip(0..) {
        assert!(diagnostic.message().ends_with(&format!("did you mean {:?}?", id(10_000 + n / 2))));
    }
}
