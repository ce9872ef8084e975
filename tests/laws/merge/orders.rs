//! The order of siblings in a merge.

use std::cell::Cell;

use vixen_scene::id_of;

use super::Desk;
use super::setup::{ALL_MINE, ALL_THEIRS, desk_of};

/// A row for each letter.
fn rows_of(order: &str) -> String {
    order.chars().map(|id| format!("(id: \"{id}\"),\n")).collect()
}

fn order_in(desk: &Desk) -> String {
    let world = &desk.editor.world;
    world.children(desk.editor.session.root).filter_map(|child| id_of(world, child)).collect()
}

/// The order that is saved, and how many conflicts it has taken.
fn merged(base: &str, mine: &str, theirs: &str, choices: u64) -> (String, usize) {
    let mut desk = desk_of(&rows_of(base), r#"(id: "a0")"#);
    let ids = Vec::from_iter(mine.chars().map(String::from));
    ids.windows(2).rev().for_each(|pair| desk.move_before(&pair[0], &pair[1]));
    desk.write_level(&rows_of(theirs));
    let conflicts = Cell::new(0);
    desk.save(choices, &conflicts).unwrap();
    (order_in(&desk), conflicts.get())
}

#[test]
fn two_reorderings_are_joined_where_one_order_has_both_and_nothing_else() {
    assert_eq!(merged("wxyz", "xwyz", "wxzy", ALL_MINE), ("xwzy".to_owned(), 0));
    assert_eq!(merged("xyz", "yxz", "yzx", ALL_MINE), ("yzx".to_owned(), 0));
    assert_eq!(merged("xyz", "yzx", "yxz", ALL_THEIRS), ("yzx".to_owned(), 0));
}

#[test]
fn any_others_are_a_conflict() {
    for [mine, theirs] in [["xzy", "yxz"], ["yxz", "xzy"]] {
        assert_eq!(merged("xyz", mine, theirs, ALL_MINE), (mine.to_owned(), 1));
        assert_eq!(merged("xyz", mine, theirs, ALL_THEIRS), (theirs.to_owned(), 1));
    }
}

#[test]
fn their_move_of_what_i_have_made_a_prefab_is_asked_about() {
    let mut desk = desk_of(&rows_of("xyz"), r#"(id: "a0")"#);
    desk.make_prefab_of("x");
    desk.write_level(&rows_of("yzx"));
    desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
    assert_eq!(order_in(&desk), "yzx");
}

#[test]
fn their_order_under_what_i_have_unpacked_is_asked_about() {
    let level = |first, second| {
        let children = [first, second].map(|id| format!(r#"(id: "{id}", parent: "e0"),"#));
        format!(r#"(id: "e0", prefab: "prefab0.ron"), {}"#, children.join(" "))
    };
    let mut desk = desk_of(&level("x", "y"), r#"(id: "a0")"#);
    let top = desk.entity("e0");
    desk.editor.session.unpack(&mut desk.editor.world, &[top]).unwrap();
    desk.write_level(&level("y", "x"));
    desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
    assert!(desk.editor.world.children(desk.entity("e0")).eq(["y", "x"].map(|id| desk.entity(id))));
}

#[test]
fn my_swap_stays_although_they_have_moved_one_of_the_two_past_what_i_have_deleted() {
    let mut desk = desk_of(&rows_of("xyz"), r#"(id: "a0")"#);
    desk.move_before("z", "x");
    desk.delete("y");
    desk.write_level(&rows_of("xzy"));
    desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
    assert_eq!(order_in(&desk), "zx");
}
