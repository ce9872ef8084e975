//! The view from above, in games whose places are unlike the sample's.

use bytemuck::Zeroable;
use egui::{Color32, vec2};
use egui_kittest::kittest::Queryable;
use vixen_ecs::prelude::*;
use vixen_scene::egui_0_38::{Figure, FromAbove, Pose};

use crate::Person;
use crate::desk::{Desk, VIEW, level};

/// Within its parent, with one scale for both axes.
#[derive(Clone, Zeroable, Component)]
struct Perch {
    x: f32,
    y: f32,
    degrees: f32,
    size: f32,
}

#[derive(Default)]
struct Birds;

impl FromAbove for Birds {
    type Place = Perch;
    const IS_Y_UP: bool = true;

    fn pose(place: &Perch) -> Pose {
        Pose {
            position: [place.x, place.y],
            angle: place.degrees.to_radians(),
            scale: [place.size; 2],
        }
    }

    fn move_to(place: &mut Perch, position: [f32; 2]) {
        [place.x, place.y] = position;
    }

    fn turn_to(place: &mut Perch, angle: f32) {
        place.degrees = angle.to_degrees().round();
    }

    fn scale_to(place: &mut Perch, scale: [f32; 2]) {
        place.size = scale[0];
    }

    fn figures(&self, _: &World, _: Entity) -> Vec<Figure> {
        vec![Figure::rectangle([1.0, 1.0], Color32::RED)]
    }
}

/// A square of a board, whatever its parent.
#[derive(Clone, Zeroable, Component)]
struct Square([i32; 2]);

#[derive(Default)]
struct Board;

impl FromAbove for Board {
    type Place = Square;
    const IS_WITHIN_PARENT: bool = false;

    fn pose(place: &Square) -> Pose {
        Pose::at(place.0.map(|number| number as f32))
    }

    fn move_to(place: &mut Square, position: [f32; 2]) {
        place.0 = position.map(|number| number.round() as i32);
    }

    fn figures(&self, _: &World, _: Entity) -> Vec<Figure> {
        Vec::new()
    }
}

const TREE: &str = r#"(id: "tree", components: {Perch: (x: 10, degrees: 90, size: 2)})"#;

#[test]
fn a_drag_within_a_turned_parent_changes_only_the_position() {
    let owl = r#"(id: "owl", parent: "tree", components: {Perch: (x: 1, y: 0, degrees: 33.3, size: 0.7)})"#;
    let mut desk = Desk::of_game::<Birds>(&[], &level(&[TREE, owl]));
    let (middle, metre) = desk.frame("owl");
    assert!(
        desk.sees("Drag to turn") && desk.sees("Drag to scale") && !desk.sees("Drag to stretch")
    );
    desk.drag(middle, middle + vec2(0.0, -3.0) * metre);
    assert_eq!(desk.saved(), level(&[TREE, &owl.replace("x: 1,", "x: 2.5,")]));
}

#[test]
fn an_entity_that_gets_a_parent_stays_where_it_is_and_a_group_lies_among_its_members() {
    let owl = r#"(id: "owl", components: {Perch: (x: 10, y: 4, degrees: 0, size: 1)})"#;
    let mut desk = Desk::of_game::<Birds>(&[], &level(&[TREE, owl]));
    let from = desk.rect_of("owl").center();
    let to = desk.rect_of("tree").center();
    desk.drag(from, to);
    let saved = desk.saved();
    assert!(saved.contains("(x: 2.0, y: 0.0, degrees: -90.0, size: 0.5)"), "{saved}");

    desk.click("Undo");
    desk.select(&["tree", "owl"]);
    desk.choose("Make prefab", "wood");
    let saved = desk.saved();
    assert!(saved.contains(r#"set: {"Perch.x": 10.0, "Perch.y": 2.0}"#), "{saved}");
    assert!(desk.read("wood.ron").contains("(x: 0.0, y: -2.0, degrees: 90.0, size: 2.0)"));
}

#[test]
fn a_placed_instance_stays_where_it_is_when_its_prefab_moves() {
    let pawn = level(&[r#"(id: "pawn", components: {Square: (0, 0)})"#]);
    let mut desk = Desk::of_game::<Board>(&[("pawn.ron", &pawn)], &level(&[]));
    desk.browse("pawn.ron", "Place");
    desk.write("pawn.ron", &pawn.replace("(0, 0)", "(5, 5)"));
    let (world, level) = desk.loaded();
    assert_eq!(world.get::<Square>(level.entities()[0]).unwrap().0, [0, 0]);
}

#[test]
fn where_places_are_absolute_each_selected_entity_is_dragged_by_its_ring() {
    let text = level(&[
        r#"(id: "a", components: {Square: (3, 3)})"#,
        r#"(id: "b", parent: "a", components: {Square: (4, 3)})"#,
    ]);
    let mut desk = Desk::of_game::<Board>(&[], &text);
    desk.select(&["a", "b"]);
    assert!(!desk.sees("Drag to turn") && !desk.sees("Drag to scale"));
    let b = desk.query_all_by_label("Drag to move").last().unwrap().rect().center();
    let metre = desk.get_by_label(VIEW).rect().size().min_elem() / 10.8;
    let a = b - vec2(metre, 0.0);
    desk.drag(a, a + vec2(0.0, 2.0) * metre);
    assert_eq!(desk.saved(), text.replace(", 3)", ", 5)"));
}
