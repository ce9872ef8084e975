//! Angles, colours, ranges, and the defaults of new elements.

use bytemuck::Zeroable;
use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;
use glam::{EulerRot, Quat};
use skirmish::level::{BoxCollision, Light, Transform};
use vixen_ecs::prelude::*;

use crate::Person;
use crate::desk::{Desk, level};
use crate::inspector::{open, text};

fn one(components: &str) -> Desk {
    let mut desk = Desk::open(level(&[&format!("(id: \"a\", components: {{{components}}})")]));
    desk.select(&["a"]);
    desk
}

fn saved<T: Component + Copy>(desk: &mut Desk) -> T {
    let (world, level) = desk.loaded();
    *world.get(level.entities()[0]).unwrap()
}

#[test]
fn a_quaternion_is_edited_as_angles_and_becomes_a_unit_one() {
    for angles in
        [[0.0, 90.0, 0.0], [30.0, -120.0, 45.0], [90.0, 20.0, 0.0], [135.0, 10.0, 400.0_f32]]
    {
        let mut desk = one("Transform: ()");
        (0..3).for_each(|axis| desk.type_number("rotation", axis, &angles[axis].to_string()));
        let [x, y, z] = angles.map(f32::to_radians);
        let rotation = saved::<Transform>(&mut desk).rotation;
        assert!(rotation.abs_diff_eq(Quat::from_euler(EulerRot::YXZ, y, x, z), 1e-6), "{angles:?}");
    }
}

#[test]
fn a_loaded_quaternion_shows_its_angles() {
    for angles in [[0.0, 90.0, 0.0], [30.0, -120.0, 45.0], [-90.0, 20.0, 0.0_f32]] {
        let [x, y, z] = angles.map(f32::to_radians);
        let [x, y, z, w] = (Quat::from_euler(EulerRot::YXZ, y, x, z) * 3.0).to_array();
        let desk = one(&format!("Transform: (rotation: ({x}, {y}, {z}, {w}))"));
        let shown = desk.query_all_by_role_and_label(Role::SpinButton, "rotation");
        assert_eq!(
            Vec::from_iter(shown.filter_map(|it| it.value())),
            angles.map(|it| format!("{it}°"))
        );
    }
}

#[test]
fn a_colour_is_picked_in_one_step_and_escape_takes_it_back() {
    let mut desk = one("Light: (colour: (4, 0, 0))");
    let before = desk.read("level.ron");
    let pick = |desk: &mut Desk| {
        desk.click("Pick a colour");
        let square = desk.get_by_label("Pick a colour").rect().center_bottom() + vec2(0.0, 150.0);
        desk.drag(square, square + vec2(-20.0, 20.0));
        desk.drag(square, square + vec2(-30.0, -20.0));
    };
    pick(&mut desk);
    assert!(desk.sees("Unsaved changes"));
    desk.press(Modifiers::NONE, Key::Escape);
    assert_eq!(desk.saved(), before);

    pick(&mut desk);
    desk.click("The level from above");
    let colour = saved::<Light>(&mut desk).colour;
    assert!(colour.min_element() > 0.0 && colour.max_element() <= 1.0, "{colour}");
    desk.click("Undo");
    assert_eq!(desk.saved(), before);
}

#[test]
fn a_slider_stays_within_its_range_and_leaves_a_value_outside_alone() {
    let mut desk = one("BoxCollision: (friction: 7)");
    assert_eq!(saved::<BoxCollision>(&mut desk).friction, 7.0);
    let slider = desk.get_by_role_and_label(Role::Slider, "friction").rect();
    desk.drag(slider.center(), slider.right_center() + vec2(50.0, 0.0));
    assert_eq!(saved::<BoxCollision>(&mut desk).friction, 1.0);
    desk.click("Undo");
    assert_eq!(saved::<BoxCollision>(&mut desk).friction, 7.0);
}

#[test]
fn a_new_element_entry_or_value_of_an_opt_has_its_declared_default() {
    #[derive(Clone, Zeroable, Reflect)]
    struct Wave {
        size: u8,
    }

    impl DefaultComponent for Wave {
        fn default_value() -> Self {
            Self { size: 12 }
        }
    }

    #[derive(Clone, Zeroable, Component)]
    struct Siege {
        waves: List<Wave>,
        last: Opt<Wave>,
        by_gate: vixen_ecs::Map<u8, Wave>,
    }

    let mut window = open(r#"(entities: [(id: "a", components: {Siege: (waves: [()])})])"#);
    window.click("a");
    window.click("Add element");
    window.click_role(Role::CheckBox, "last");
    window.type_into(Role::TextInput, "New key", "3");
    window.click("Add entry");
    let expected =
        "Siege: (waves: [(size: 0), (size: 12)], last: Some((size: 12)), by_gate: {3: (size: 12)})";
    assert!(text(&window).contains(expected), "{}", text(&window));
}
