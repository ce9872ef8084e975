//! The ways in which people write a value, all of which mean the same.

use glam::Vec3;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use crate::components::*;

#[track_caller]
fn assert_all_mean(clean: &str, spellings: &[&str]) {
    let expected = Scene::from_ron(&one(clean)).unwrap().to_ron();
    assert!(expected.contains(clean), "{clean} is not how it is written:\n{expected}");
    for spelling in spellings {
        assert_eq!(Scene::from_ron(&one(spelling)).unwrap().to_ron(), expected, "{spelling}");
    }
}

#[test]
fn files_as_editors_save_them_read_as_the_clean_one() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(to_bytes).collect()
    };
    let variants: [Vec<u8>; 10] = [
        format!("\u{feff}{SAMPLE}").into(),
        SAMPLE.replace('\n', "\r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        SAMPLE.replace("    ", "\t").into(),
        SAMPLE
            .replace(",\n", ", // a \"comment\" (\n")
            .replace(": ", " /* a /* nested */ one */ : /**/ ")
            .into(),
        SAMPLE.replace("30)", "30,)").replace("3.0)", "3.0, )").into(),
        SAMPLE.replace("    version: 1,\n", "").into(),
        SAMPLE
            .replace("    version: 1,\n", "")
            .replace("    ],\n)", "], version: 1) // end")
            .into(),
        format!("// Header\n#![enable(implicit_some)]\n{SAMPLE}").into(),
    ];
    for bytes in variants {
        assert_eq!(Scene::from_bytes(&bytes).unwrap().to_ron(), *SAMPLE_REWRITTEN);
    }
    assert_eq!(Scene::from_ron(&format!("\u{feff}{SAMPLE}")).unwrap().to_ron(), *SAMPLE_REWRITTEN);
}

#[test]
fn keys_come_in_any_order() {
    let shuffled = r#"(entities: [(disabled_components: [Health], components: {Speed: 1, Health: (maximum: 2, current: 1)}, kind: Tank, id: "e")])"#;
    let sorted = r#"(entities: [(id: "e", kind: Tank, components: {Health: (current: 1, maximum: 2), Speed: 1}, disabled_components: [Health])])"#;
    assert_eq!(Scene::from_ron(shuffled).unwrap(), Scene::from_ron(sorted).unwrap());
}

#[test]
fn a_number_has_many_spellings() {
    assert_all_mean(
        "Speed: 1.0",
        &["Speed: 1", "Speed: 1.", "Speed: +1", "Speed: 1f32", "Speed: 0x1", "Speed: 10e-1"],
    );
    assert_all_mean("Speed: 0.5", &["Speed: .5"]);
    assert_all_mean("Speed: 1000.0", &["Speed: 1e3", "Speed: 1_000", "Speed: 1E+3"]);
    assert_all_mean("Speed: -0.0", &["Speed: -0"]);
    let integers = ["0xFF", "255.0", "2.55e2", "0b1111_1111", "0o377", "255u8", "2550e-1"];
    let spellings = integers.map(|integer| format!("Ammo: {{Primary: (rounds: {integer})}}"));
    assert_all_mean("Ammo: {Primary: (rounds: 255)}", &spellings.each_ref().map(String::as_str));
}

#[test]
fn a_float_is_rounded_once() {
    let (world, level) = load(&one("Speed: 7.038531e-26"));
    assert_eq!(world.get::<Speed>(level.entities()[0]), Some(&Speed(7.038531e-26)));
}

#[test]
fn a_vector_has_many_spellings() {
    let vectors = ["(1, 0, 3)", "[1, 0, 3]", "Vec3(1, 0, 3)", "(x: 1, z: 3)", "Vec3(z: 3, x: 1)"];
    for vector in vectors {
        let around = [
            format!("Position: {vector}"),
            format!("Position: ({vector})"),
            format!("Position: Position({vector})"),
        ];
        assert_all_mean("Position: (1.0, 0.0, 3.0)", &around.each_ref().map(String::as_str));
    }
    assert_all_mean("Position: (1.0, 0.0, 0.0)", &["Position: (1)", "Position: Position(1, 0)"]);
}

#[test]
fn names_and_wrappers_are_optional() {
    assert_all_mean(
        "Health: (current: 1.0, maximum: 0.0)",
        &[r#""Health": (current: 1)"#, "Health: Health(current: 1)"],
    );
    assert_all_mean("Speed: 3.0", &["Speed: (3.0)", "Speed: Speed(3.0)", "Speed: ( 3, )"]);
    assert_all_mean("Speed: 0.0", &["Speed: ()", "Speed: Speed()"]);
    assert_all_mean("Frozen: ()", &["Frozen: ( )", "Frozen: Frozen", "Frozen: Frozen()"]);
    assert_all_mean(
        "Ammo: {Sidearm: (rounds: 0)}",
        &["Ammo: {Pistol: ()}", r#"Ammo: {"Sidearm": Ammo()}"#],
    );
    assert_all_mean(
        "Light: (kind: Spot(angle: 0.0, softness: 0.0), colour: (0.0, 0.0, 0.0), flicker: Some(5.0))",
        &[
            "Light: (kind: Spot, flicker: 5)",
            "Light: (kind: Spot(), flicker: Some(5))",
            "Light: (kind: Spot (angle: 0), flicker: 5.)",
        ],
    );
}

#[test]
fn the_forms_hold_inside_lists_and_variants() {
    assert_all_mean(
        r#"Quest: (title: "a\nb", steps: [Either([Reach(at: (1.0, 0.0, 3.0), speed: 2.0, tries: 16), Defeat(None)], Some((current: 1.0, maximum: 0.0)))], giver: None, reward: None)"#,
        &[
            "Quest: (title: \"a\r\nb\", steps: [Either([Reach(at: [1, 0, 3], speed: (2), tries: 0x10), Defeat], (current: 1))])",
            "Quest: (title: r#\"a\nb\"#, steps: [Either([Reach(tries: 16.0, at: (x: 1, z: 3), speed: Speed(2.)), Defeat(),], Health(current: 1),)])",
        ],
    );
}

#[test]
fn whatever_is_omitted_is_zero_and_never_a_default() {
    let (world, level) = load(
        r#"(entities: [(id: "e", kind: Tank, components: {
            Light: (colour: (1)), Numbers: (pair: (4), grid: [[1], (2, 3)]), Quest: (steps: [Reach(tries: 1)]),
        })])"#,
    );
    let entity = level.entity("e").unwrap();
    assert_eq!(world.get(entity), Some(&Health { current: 0.0, maximum: 0.0 }));
    assert_eq!(world.get(entity), Some(&Cache(0)));
    assert_eq!(
        world.get(entity),
        Some(&Light { kind: Beam::Point, colour: Vec3::X, flicker: Opt::None })
    );
    let numbers = world.get::<Numbers>(entity).unwrap();
    assert_eq!((numbers.pair, numbers.grid, numbers.letter), ((4, 0.0), [[1, 0], [2, 3]], '\0'));
    let reach = Step::Reach { at: Vec3::ZERO, speed: Speed(0.0), tries: 1 };
    assert_eq!(world.get::<Quest>(entity).unwrap().steps, [reach]);
}

#[test]
fn no_default_of_any_sort_is_consulted() {
    #[derive(Clone, bytemuck::Zeroable, Component)]
    struct Touchy {
        given: u8,
        omitted: u8,
    }

    impl Default for Touchy {
        fn default() -> Self {
            panic!("`Default` was consulted")
        }
    }

    impl DefaultComponent for Touchy {
        fn default_value() -> Self {
            panic!("`default_value` was consulted")
        }
    }

    #[derive(Kind)]
    struct Fussy {
        #[vixen(default)]
        touchy: Touchy,
    }

    let (world, _) = load("(entities: [(components: {Touchy: (given: 1)}), (kind: Fussy)])");
    let saved =
        Scene::from_bytes(&Scene::capture_world(&world).unwrap().to_bytes()).unwrap().to_ron();
    assert!(saved.contains("(given: 1, omitted: 0)") && saved.contains("(given: 0, omitted: 0)"));
}

#[test]
fn numbers_in_a_raw_text_stay_after_every_kind_of_white_space() {
    #[derive(Clone, bytemuck::Zeroable, Component)]
    struct Signpost {
        path: Text,
        text: Text,
        at: (u8, u8),
    }

    for space in [' ', '\u{85}', '\u{200e}', '\u{200f}', '\u{2028}', '\u{2029}'] {
        let fields = format!(r##"path:{space}r"C:\", text:{space}r#"say "(1, 2)""#, at: (3, 4)"##);
        let text = format!("(entities: [(components: {{Signpost: ({fields})}})])");
        let mut world = World::new();
        Scene::from_ron(&text).unwrap().spawn(&mut world);
        let sign = world.query::<&Signpost>().single().unwrap();
        assert_eq!((&*sign.path, &*sign.text, sign.at), (r"C:\", r#"say "(1, 2)""#, (3, 4)));
    }
}

#[test]
fn brackets_around_an_option_are_the_newtypes_own() {
    #[derive(Clone, bytemuck::Zeroable, Component)]
    struct Target(Opt<(Entity, f32)>);

    #[derive(Clone, bytemuck::Zeroable, Component)]
    struct Dest(Opt<glam::Vec2>);

    assert_all_mean("Target: None", &["Target: (None)", "Target: Target(None)"]);
    assert_all_mean(
        "Target: Some((None, 0.0))",
        &["Target: (None, 0)", "Target: ((None, 0))", "Target: (Some(()))"],
    );
    assert_all_mean("Dest: None", &["Dest: (None)"]);
    assert_all_mean("Dest: Some((1.0, 0.0))", &["Dest: (1)", "Dest: ((1, 0))", "Dest: Some(1, 0)"]);
}

#[test]
fn bytes_and_the_widest_integers_have_rons_spellings() {
    #[derive(Clone, bytemuck::Zeroable, Component)]
    struct Blob(List<u8>, [u8; 2], u128);

    assert_all_mean(
        "Blob: ([97, 98], (34, 0), 18446744073709551616)",
        &[
            r#"Blob: (b"ab", b"\x22", 0x10000000000000000)"#,
            r##"Blob: ([b'a', b'b'], br#"""#, 18446744073709551616u128)"##,
        ],
    );
    let error = Scene::from_ron(&one(r#"Blob: ([], b"abc")"#)).unwrap_err();
    assert!(error.to_string().contains("at Blob"), "{error}");
}

#[test]
fn a_matrix_may_be_one_run_of_numbers() {
    #[derive(Clone, bytemuck::Zeroable, Component)]
    struct Skew(glam::Mat2);

    assert_all_mean(
        "Skew: ((1.0, 2.0), (3.0, 4.0))",
        &["Skew: (1, 2, 3, 4)", "Skew: ((1, 2, 3, 4))", "Skew: Mat2(1, 2, 3, 4)"],
    );
    let error = Scene::from_ron(&one("Skew: (1, 2, 3)")).unwrap_err();
    assert!(error.to_string().contains("at Skew"), "{error}");

    let mut file = vixen_scene::SceneFile::from_ron(&one("Skew: (1, 2, 3, 4)"));
    file.set("e", "Skew.y_axis.x", "9").unwrap();
    assert_eq!(file.text(), one("Skew: ((1.0, 2.0), (9, 4.0))"));
}

#[test]
fn the_keys_of_an_entity_may_be_options() {
    let options = r#"(entities: [(id: Some("a"), parent: None, kind: None), (id: None, parent: Some("a"), kind: Some(Tank))])"#;
    let plain = r#"(entities: [(id: "a"), (parent: "a", kind: Tank)])"#;
    assert_eq!(Scene::from_ron(options).unwrap(), Scene::from_ron(plain).unwrap());
}
