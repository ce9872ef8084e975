//! Undoing a merge that has been saved, and merging again.

use std::cell::Cell;

use vixen_scene::editor::{Consent, Step, WorldEdit};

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

#[test]
fn an_edit_of_mine_that_has_yielded_its_id_does_not_land_on_theirs() {
    let mut desk = desk_of(ROWS, r#"(id: "a0")"#);
    let path = desk.folder.path().join("prefab0.ron");
    desk.place("new", &path);
    desk.write_level(&format!(r#"{ROWS} (id: "new", prefab: "prefab0.ron", disabled: true)"#));
    desk.editor.save();
    desk.undo().unwrap();
    let mine = desk.entity("new");
    desk.put("new", Heat(1.0));
    desk.editor.session.merge(&mut desk.editor.world).unwrap();
    let world = &desk.editor.world;
    assert!(world.has::<Heat>(mine) && world.is_enabled(mine));
    assert!(!world.has::<Heat>(desk.entity("new")));
    assert_eq!(world.children(desk.editor.session.root).count(), 4);
}

#[test]
fn an_undone_edit_of_what_the_merge_brought_stays_undone_also_after_a_crash() {
    for crashes in [false, true] {
        let mut desk = desk_of(ROWS, r#"(id: "a0")"#);
        merge_their_edit_and_save(&mut desk);
        let theirs = desk.on_disk();
        desk.delete("e1");
        desk.save(ALL_MINE, &Cell::new(0)).unwrap();
        for _ in ["the deletion", "the merge"] {
            desk.undo().unwrap();
        }
        if crashes {
            desk.restart().unwrap();
        }
        desk.save(ALL_MINE, &Cell::new(0)).unwrap();
        assert_eq!(desk.on_disk(), theirs);
    }
}

#[test]
fn a_merge_is_not_redone_once_the_file_has_been_replaced() {
    let mut desk = desk_of(ROWS, r#"(id: "a0")"#);
    merge_their_edit_and_save(&mut desk);
    desk.undo().unwrap();
    let Editor { session, world } = &mut desk.editor;
    let consent = Consent { replaces: true, ..Consent::default() };
    session.save(world, &desk.folder.level(), consent).unwrap();
    assert!(!session.history.can_redo());
}

#[test]
fn no_prefab_is_made_of_instances_that_lack_a_change_to_theirs() {
    let mut desk = desk_of(r#"(id: "e0", prefab: "prefab0.ron")"#, r#"(id: "a0")"#);
    desk.write_prefab(r#"(id: "a0", disabled: true)"#);
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    desk.undo().unwrap();
    let (top, path) = (desk.entity("e0"), desk.folder.path().join("new.ron"));
    assert!(desk.editor.session.make_prefab(&mut desk.editor.world, &[top], &path).is_err());
    assert!(!path.exists());
}

#[test]
fn deleting_the_file_leaves_an_undone_merge_undone() {
    let mut desk = desk_of(ROWS, r#"(id: "a0")"#);
    desk.put("e0", Frozen);
    merge_their_edit_and_save(&mut desk);
    desk.undo().unwrap();
    std::fs::remove_file(desk.folder.level()).unwrap();
    assert!(desk.editor.session.poll(&mut desk.editor.world).is_none());
    let saved = desk.editor.save();
    assert_eq!(["Frozen", "Stun"].map(|name| saved.contains(name)), [true, false]);
}

#[test]
fn a_move_that_i_undo_past_a_saved_merge_contests_theirs() {
    let [a, b, c] =
        ["(id: \"a\"),\n", "(id: \"b\", parent: \"a\"),\n", "(id: \"c\", parent: \"b\"),\n"];
    let mut desk = desk_of(&[a, b, c].concat(), r#"(id: "a0")"#);
    desk.write_level(&[c, a, b].concat());
    desk.move_before("b", "a");
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    desk.undo().unwrap();
    desk.undo().unwrap();
    desk.write_level(&[c, a, "(id: \"d\"),\n(id: \"b\", parent: \"d\"),\n"].concat());
    let conflicts = Cell::new(0);
    desk.save(ALL_MINE, &conflicts).unwrap();
    assert_eq!(conflicts.get(), 1);
}
