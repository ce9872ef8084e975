//! Undoing a merge that has been saved, and merging again.

use std::cell::Cell;

use vixen_scene::editor::{Step, WorldEdit};

use super::Desk;
use super::setup::{ALL_MINE, desk_of};
use crate::editor::Editor;
use crate::generator::types::{Frozen, Heat, Mass};

const ROWS: &str = "(id: \"e0\"),\n(id: \"e1\"),\n";

fn merge_their_edit_and_save(desk: &mut Desk) {
    desk.write_level(&ROWS.replace("\"e1\"", "\"e1\", components: {Stun: 1}"));
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
}

#[test]
fn what_i_made_before_the_merge_is_not_there_twice() {
    let mut desk = desk_of(ROWS, r#"(id: "a0")"#);
    let Editor { session, world } = &mut desk.editor;
    session.apply(world, WorldEdit::create(session.root), Step::New).unwrap();
    merge_their_edit_and_save(&mut desk);
    let saved = desk.on_disk();
    desk.undo().unwrap();
    assert!(!desk.editor.session.has_unsaved_work());
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert_eq!(desk.on_disk(), saved);
}

#[test]
fn what_i_undo_on_either_side_of_the_merge_stays_undone() {
    let mut desk = desk_of(ROWS, r#"(id: "a0")"#);
    desk.put("e0", Frozen);
    desk.put("e0", Heat(1.0));
    merge_their_edit_and_save(&mut desk);
    desk.put("e0", Mass(1));
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    for _ in ["Mass", "the merge", "Heat"] {
        desk.undo().unwrap();
    }
    assert!(desk.editor.session.has_unsaved_work());
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    let has = ["Frozen", "Stun", "Heat", "Mass"].map(|name| desk.on_disk().contains(name));
    assert_eq!(has, [true, true, false, false], "{}", desk.on_disk());
}
