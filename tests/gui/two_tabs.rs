//! Unsaved work in a level, while its prefab is edited or moved in the same editor.

use bytemuck::Zeroable;
use egui::Role;
use egui_kittest::kittest::Queryable;
use vixen_ecs::prelude::*;
use vixen_scene::egui_0_38::{Figure, FromAbove, Pose};

use crate::Person;
use crate::desk::{Desk, level};

#[derive(Clone, Zeroable, Component)]
struct Plating {
    plates: i32,
    bolts: i32,
}

#[derive(Clone, Zeroable, Component)]
#[vixen(relation, despawn_with_target)]
struct MooredTo;

#[derive(Default)]
struct Fortress;

impl FromAbove for Fortress {
    type Place = Plating;

    fn pose(_: &Plating) -> Pose {
        Pose { position: [0.0; 2], angle: 0.0, scale: [1.0; 2] }
    }

    fn move_to(_: &mut Plating, _: [f32; 2]) {}

    fn figures(&self, _: &World, _: Entity) -> Vec<Figure> {
        Vec::new()
    }
}

const TOWER: &str = r#"(entities: [
    (id: "tower"),
    (id: "gun", parent: "tower", components: {Plating: (plates: 2, bolts: 2)}),
    (id: "flag", parent: "tower", components: {Plating: (plates: 3, bolts: 3)}),
])
"#;
const VARIANT: &str = r#"(entities: [(id: "keep", prefab: "tower.ron")])"#;
const INSTANCE: &str = r#"(id: "a", prefab: "p/tower.ron")"#;
const OVERRIDE: &str = r#"(part: "a/gun", set: {"Plating.bolts": 77})"#;

fn open(rows: &[&str]) -> Desk {
    Desk::of_game::<Fortress>(&[("p/tower.ron", TOWER), ("p/keep.ron", VARIANT)], &level(rows))
}

fn set(desk: &mut Desk, id: &str, field: &str, value: &str) {
    desk.select(&[id]);
    desk.type_number(field, 0, value);
}

fn rename(desk: &mut Desk, old: &str, new: &str) {
    desk.select(&[old]);
    desk.type_into(Role::TextInput, "id", new);
}

fn edit_tower(desk: &mut Desk, edit: impl FnOnce(&mut Desk)) {
    desk.browse("p/tower.ron", "Open");
    edit(desk);
    desk.click("Save");
    desk.click("Show level.ron");
}

fn move_tower(desk: &mut Desk) {
    desk.browse("p/tower.ron", "Move");
    desk.type_into(Role::TextInput, "File name", "q/tower");
}

#[test]
fn the_first_override_of_an_instance_is_typed_whole() {
    let mut desk = open(&[INSTANCE]);
    set(&mut desk, "a/gun", "bolts", "77");
    assert_eq!(desk.saved(), level(&[INSTANCE, OVERRIDE]));
}

#[test]
fn an_unsaved_override_follows_a_part_that_swaps_ids_with_another_and_is_edited() {
    for instance in [INSTANCE, &INSTANCE.replace("tower", "keep")] {
        let mut desk = open(&[instance]);
        set(&mut desk, "a/gun", "bolts", "77");
        edit_tower(&mut desk, |desk| {
            rename(desk, "gun", "spare");
            desk.click("Save");
            rename(desk, "flag", "gun");
            rename(desk, "spare", "flag");
            set(desk, "flag", "plates", "9");
        });
        assert_eq!(desk.saved(), level(&[instance, &OVERRIDE.replace("gun", "flag")]));
    }
}

#[test]
fn an_unsaved_unpacking_outlasts_a_change_to_the_prefab() {
    let mut desk = open(&[INSTANCE]);
    desk.select(&["a"]);
    desk.click("Unpack");
    edit_tower(&mut desk, |desk| set(desk, "gun", "plates", "9"));
    let text = desk.saved();
    assert!(!text.contains("prefab") && text.contains("plates: 2"), "{text}");
}

#[test]
fn the_overrides_of_a_deleted_part_do_not_pass_to_one_that_takes_its_id() {
    let mut desk = open(&[INSTANCE, OVERRIDE]);
    desk.browse("p/tower.ron", "Open");
    desk.select(&["gun"]);
    desk.click("Delete");
    rename(&mut desk, "flag", "gun");
    desk.click("Save");
    assert!(desk.query_by_label("Save anyway").is_some());
    assert_eq!(desk.read("p/tower.ron"), TOWER);
}

#[test]
fn what_is_cut_follows_a_rename_and_a_move() {
    let mut desk = open(&[INSTANCE, OVERRIDE]);
    desk.open_menu_of("a");
    desk.click_entry("Cut");
    desk.click("Save");
    edit_tower(&mut desk, |desk| rename(desk, "gun", "cannon"));
    move_tower(&mut desk);
    desk.click("Paste");
    let rows = [INSTANCE.replace("p/", "q/"), OVERRIDE.replace("gun", "cannon")];
    assert_eq!(desk.saved(), level(&[&rows[0], &rows[1]]));
}

#[test]
fn an_instance_that_an_undo_brings_back_after_a_move_is_saved_with_the_new_path() {
    let mut desk = open(&[INSTANCE]);
    desk.select(&["a"]);
    desk.click("Delete");
    desk.click("Save");
    move_tower(&mut desk);
    // The first takes back the merge of the move.
    (0..2).for_each(|_| desk.click("Undo"));
    assert_eq!(desk.saved(), level(&[&INSTANCE.replace("p/", "q/")]));
    set(&mut desk, "a/gun", "bolts", "77");
    assert_eq!(desk.saved(), level(&[&INSTANCE.replace("p/", "q/"), OVERRIDE]));
}

#[test]
fn a_deletion_names_what_goes_with_its_target() {
    let mut desk =
        open(&[r#"(id: "pier")"#, r#"(id: "boat", components: {MooredTo: {"pier": ()}})"#]);
    desk.select(&["pier"]);
    desk.click("Delete");
    assert!(desk.query_by_label_contains("went too").is_some());
}

#[test]
fn choosing_their_instance_over_my_unpacking_leaves_it_once() {
    let mut desk = open(&[INSTANCE]);
    desk.select(&["a"]);
    desk.click("Unpack");
    desk.write("level.ron", &level(&[INSTANCE, OVERRIDE]));
    desk.click("All theirs");
    assert_eq!(desk.saved(), level(&[INSTANCE, OVERRIDE]));
}

#[test]
fn a_new_empty_row_is_not_taken_for_one_that_is_renamed_and_edited() {
    let mut desk = open(&[r#"(id: "old")"#]);
    desk.click("Enable old");
    desk.write(
        "level.ron",
        &level(&[r#"(id: "new", components: {Plating: ()})"#, r#"(id: "other")"#]),
    );
    assert!(desk.query_by_label("All theirs").is_some());
}
