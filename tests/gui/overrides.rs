//! The list of an instance's overrides: reverting, applying and unpacking.

use skirmish::level::Light;

use crate::Person;
use crate::desk::{Desk, level};

const PLACED: &str =
    r#"(id: "a", prefab: "props/shrine.ron", set: {"Transform.position": (1, 0, 2)})"#;
const LIT: &str = r#"(part: "a/Lamp", set: {"Light.range": 3, "Light.intensity": 4})"#;
const OTHER: &str = r#"(id: "b", prefab: "props/shrine.ron")"#;

fn listing(rows: &[&str], count: usize) -> Desk {
    let mut desk = Desk::open(level(rows));
    desk.select(&["a"]);
    desk.click(&format!("Overrides ({count})"));
    desk
}

fn range_and_intensity(desk: &mut Desk, id: &str) -> [f32; 2] {
    let (world, level) = desk.loaded();
    let light = world.get::<Light>(level.entity(id).unwrap()).unwrap();
    [light.range, light.intensity]
}

#[test]
fn one_override_is_applied_and_every_instance_gets_it() {
    let mut desk = listing(&[PLACED, LIT, OTHER], 3);
    let [_, intensity] = range_and_intensity(&mut desk, "b/Lamp");
    desk.click("Apply a/Lamp: Light.range");
    assert_eq!(range_and_intensity(&mut desk, "b/Lamp"), [3.0, intensity]);
    assert_eq!(desk.saved(), level(&[PLACED, &LIT.replace(r#""Light.range": 3, "#, ""), OTHER]));
}

#[test]
fn all_are_applied_but_the_position() {
    let removals =
        r#"(part: "a/Roof", remove: [BoxCollision]), (part: "a/Pillar1", removed: true)"#;
    let mut desk = listing(&[PLACED, LIT, removals, OTHER], 5);
    desk.click("Apply all to prefab");
    assert_eq!(range_and_intensity(&mut desk, "b/Lamp"), [3.0, 4.0]);
    assert_eq!(desk.saved(), level(&[PLACED, OTHER]));
    assert!(!desk.rows().contains(&"b/Pillar1".to_owned()));
}

#[test]
fn a_part_that_is_deleted_in_the_prefab_takes_its_saved_overrides_along() {
    let mut desk = listing(&[PLACED, LIT, OTHER], 3);
    desk.select(&["a/Lamp"]);
    desk.click("Delete");
    desk.select(&["a"]);
    desk.click("Apply a/Lamp: removed");
    assert_eq!(desk.read("level.ron"), level(&[PLACED, OTHER]));
    assert!(!desk.rows().contains(&"b/Lamp".to_owned()) && !desk.sees("conflict"));
    assert_eq!(desk.saved(), level(&[PLACED, OTHER]));
}

#[test]
fn all_are_reverted_but_the_position_as_one_step() {
    let rows = [PLACED, LIT, r#"(part: "a/Roof", removed: true)"#];
    let mut desk = listing(&rows, 4);
    desk.click("Revert all");
    assert!(desk.rows().contains(&"a/Roof".to_owned()));
    assert_eq!(desk.saved(), level(&[PLACED]));
    desk.click("Revert Transform.position");
    assert!(!desk.saved().contains("set:"));
    (0..2).for_each(|_| desk.click("Undo"));
    assert_eq!(desk.saved(), level(&rows));
}

#[test]
fn an_override_that_would_break_another_instance_is_not_applied() {
    let rows = [PLACED, r#"(part: "a/Lamp", removed: true)"#, OTHER, &LIT.replace("a/", "b/")];
    let mut desk = listing(&rows, 2);
    let before = desk.read("props/shrine.ron");
    desk.click("Apply a/Lamp: removed");
    assert!(desk.sees("this would break") && desk.read("props/shrine.ron") == before);
}

#[test]
fn an_unpacked_instance_keeps_its_values_and_no_longer_follows() {
    let mut desk = listing(&[PLACED, LIT], 3);
    desk.click("Unpack");
    assert_eq!(range_and_intensity(&mut desk, "a/Lamp"), [3.0, 4.0]);
    assert!(!desk.saved().contains("shrine.ron") && !desk.sees("Unpack it"));
    desk.click("Undo");
    assert_eq!(desk.saved(), level(&[PLACED, LIT]));
}
