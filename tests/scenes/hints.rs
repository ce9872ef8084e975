//! What `check` says of ranges, of NaNs, of enums, of quaternions and of the elements of a list. No load is changed by any.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Fill, Scene, SceneFile};

use crate::components::{Metal, one};

const MOST_FLOORS: u8 = 9;

#[derive(Clone, Zeroable, Reflect)]
struct Storey {
    height: f32,
    #[vixen(range = 1..=MOST_FLOORS)]
    floors: u8,
}

impl DefaultComponent for Storey {
    fn default_value() -> Self {
        Self { height: 3.0, floors: 1 }
    }
}

#[derive(Clone, Zeroable, Component)]
struct Keep {
    #[vixen(range = -0.1..=0.1)]
    lean: [f32; 2],
    #[vixen(range = 0.0..=1.0)]
    decay: Opt<f64>,
    #[vixen(colour)]
    paint: [f32; 3],
    storeys: List<Storey>,
    cellar: Opt<Storey>,
}

fn warnings(fields: &str) -> Vec<String> {
    let found = SceneFile::from_ron(&one(&format!("Keep: ({fields})"))).check().unwrap();
    found.iter().map(|it| format!("{}: {}", it.path().unwrap(), it.message())).collect()
}

#[test]
fn a_number_outside_its_range_and_a_nan_are_warned_of_and_loaded() {
    assert_eq!(warnings("lean: (-0.1, 0.1), decay: 1, paint: (7, -1, inf)"), [""; 0]);
    let fields = "lean: (0, 0.2), decay: -1, paint: (0, NaN, 0)";
    let expected = [
        "Keep.lean[1]: this is 0.2, outside its range of -0.1 to 0.1",
        "Keep.decay: this is -1, outside its range of 0 to 1",
        "Keep.paint[1]: this is NaN, which spreads to whatever is computed from it; write a number",
    ];
    assert_eq!(warnings(fields), expected);
    let scene = Scene::from_ron(&one(&format!("Keep: ({fields})"))).unwrap();
    assert!(
        scene.warnings().is_empty()
            && scene.to_ron().contains("lean: (0.0, 0.2), decay: Some(-1.0)")
    );
}

#[test]
fn check_and_fill_look_inside_lists_and_opts() {
    let fields = "storeys: [(height: 2, floors: 10), (floors: 1)], cellar: (floors: 2)";
    let expected = [
        "Keep.storeys[0].floors: this is 10, outside its range of 1 to 9",
        "Keep.storeys[1].height: storeys[1].height is omitted, so it is 0; a fresh Storey has 3",
        "Keep.cellar.height: cellar.height is omitted, so it is 0; a fresh Storey has 3",
    ];
    assert_eq!(warnings(fields), expected);

    let text = one(&format!("Keep: ({fields})"));
    assert!(Scene::from_ron(&text).unwrap().to_ron().contains("(height: 0.0, floors: 1)"));
    for (with, height) in [(Fill::Defaults, "height: 3.0"), (Fill::Zeroes, "height: 0.0")] {
        let mut file = SceneFile::from_ron(&text);
        file.fill(with, None).unwrap();
        assert_eq!(file.text().matches(height).count(), 2);
    }
}

#[derive(Clone, Zeroable, Component)]
struct Vane {
    facing: glam::Quat,
    metal: Metal,
    spares: [(u8, Metal); 2],
    #[vixen(range = 1..=3)]
    blades: u8,
}

fn vane(fields: &str) -> SceneFile {
    SceneFile::from_ron(&one(&format!("Vane: ({fields})")))
}

fn messages(file: &SceneFile) -> Vec<String> {
    file.check().unwrap().iter().map(|warning| warning.message().to_owned()).collect()
}

#[test]
fn an_omitted_field_is_warned_of_once_if_its_zero_may_surprise() {
    let reordering = "write it, since reordering an enum's variants changes which is zero";
    let expected = [
        "facing is omitted, so it is (0, 0, 0, 0); a quaternion that turns nothing is (0, 0, 0, 1)",
        &format!("metal is omitted, so it is Iron; {reordering}"),
        &format!("spares is omitted, so it is ((0, Iron), (0, Iron)); {reordering}"),
        "blades is omitted, so it is 0; its range is 1 to 3",
    ];
    assert_eq!(messages(&vane("")), expected);
    // It has a default, and a range too.
    let floors = "Keep.cellar.floors: cellar.floors is omitted, so it is 0; a fresh Storey has 1";
    assert_eq!(warnings("cellar: (height: 3)"), [floors]);
}

#[test]
fn a_quaternion_that_is_no_rotation_is_warned_of() {
    let rest = "metal: Gold, spares: ((1, Iron), (2, Gold)), blades: 3";
    let facing = |numbers| messages(&vane(&format!("facing: {numbers}, {rest}")));
    assert_eq!(facing("(0, 0.7, 0, 0.7)"), [""; 0]);
    let [message] = &facing("(0, 90, 0, 0)")[..] else { panic!() };
    assert!(message.starts_with("(0, 90, 0, 0) is no rotation"), "{message}");
}

#[test]
fn a_fix_writes_the_field_that_its_warning_is_about() {
    let level = |rows: [&str; 3]| format!("(entities: [{}])", rows.join(",\n"));
    let mut file = SceneFile::from_ron(&level([
        "(components: {Keep: (storeys: [(floors: 1)])})",
        "(components: {Vane: (facing: (0, 0, 0, 1), spares: ((1, Gold), (2,)), blades: 1)})",
        "(kind: Tank)",
    ]));
    let stale = file.check().unwrap().pop().unwrap();
    while let Some(warning) = file.check().unwrap().first() {
        file.fix(warning).unwrap();
    }
    let expected = level([
        "(components: {Keep: (storeys: [(floors: 1, height: 3.0)])})",
        "(components: {Vane: (facing: (0, 0, 0, 1), spares: ((1, Gold), (2, Iron,)), blades: 1, metal: Iron)})",
        "(kind: Tank, components: {Health: (current: 100.0, maximum: 100.0)})",
    ]);
    assert_eq!(file.text(), expected);
    assert!(file.fix(&stale).unwrap_err().to_string().contains("about another text"));
}
