//! Merges that are too rare for the short run of the law to meet.

use std::cell::Cell;
use std::fs;

use vixen_scene::editor::{Step, Unsaved};
use vixen_scene::entity_with_id;

use super::setup::{ALL_MINE, ALL_THEIRS, desk_of, text_of};
use crate::editor::Editor;
use crate::generator::types::*;

#[test]
fn a_component_that_they_have_switched_stays_on_an_instance_if_my_removal_is_overruled() {
    let row =
        |flag| format!(r#"(id: "e0", prefab: "prefab0.ron", {flag} components: {{Frozen: ()}})"#);
    let off = "disabled_components: [Frozen],";
    for (base, theirs) in [("", off), (off, "")] {
        let mut desk = desk_of(&row(base), r#"(id: "a0")"#);
        let world = &mut desk.editor.world;
        let instance = entity_with_id(world, "e0").unwrap();
        world.remove::<Frozen>(instance).unwrap();
        world.insert(instance, Heat(1.0)).unwrap();
        desk.write_level(&row(theirs));
        desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
        assert!(desk.on_disk().contains("Frozen: ()"));
    }
}

#[test]
fn a_part_that_i_keep_against_their_removal_takes_none_out_of_the_prefab() {
    let instance = r#"(id: "e0", prefab: "prefab0.ron"),"#;
    let prefab = r#"(id: "a0"), (id: "a1", parent: "a0"), (id: "a2", parent: "a0"), (id: "a3", parent: "a0")"#;
    for part in ["e0/a1", "e0/a2", "e0/a3"] {
        let mut desk = desk_of(instance, prefab);
        desk.put(part, Heat(1.0));
        let theirs =
            format!(r#"{instance} (part: "{part}", removed: true), (id: "e1", parent: "e0")"#);
        desk.write_level(&theirs);
        desk.save(ALL_MINE, &Cell::new(0)).unwrap();
        assert!(!desk.on_disk().contains("removed"), "{}", desk.on_disk());
    }
}

#[test]
fn a_new_instance_follows_the_rename_of_a_removed_part_that_an_edge_leads_to() {
    let prefab = |part| {
        format!(
            r#"(id: "a0", components: {{Likes: {{"{part}": 1}}}}), (id: "{part}", parent: "a0")"#
        )
    };
    let mut desk = desk_of("", &prefab("a1"));
    let path = desk.folder.path().join("prefab0.ron");
    let Editor { session, world } = &mut desk.editor;
    let top = session.place(world, &path).unwrap().arrived[0];
    session.rename(world, top, "e0", Step::Last).unwrap();
    let part = world.descendants(session.root).last().unwrap();
    world.despawn(part).unwrap();
    fs::write(path, text_of(&prefab("a2"))).unwrap();
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert!(desk.on_disk().contains("/a2\", removed: true"), "{}", desk.on_disk());
}

#[test]
fn unpacking_takes_up_no_change_to_a_prefab_that_has_left_another() {
    let mut desk = desk_of("", r#"(id: "a0")"#);
    let outer = r#"(id: "b0"), (id: "b1", parent: "b0", prefab: "prefab0.ron")"#;
    let path = desk.folder.path().join("prefab1.ron");
    fs::write(&path, text_of(outer)).unwrap();
    let Editor { session, world } = &mut desk.editor;
    let top = session.place(world, &path).unwrap().arrived[0];
    let inner = world.children(top).next().unwrap();
    world.set_parent(inner, session.root).unwrap();
    let changed = text_of(r#"(id: "a0", disabled: true)"#);
    fs::write(desk.folder.path().join("prefab0.ron"), changed).unwrap();
    session.unpack(world, &[top]).unwrap();
    assert!(world.is_enabled(inner));
    assert!(!desk.editor.text().contains("disabled"));
}

#[test]
fn my_edit_follows_the_rename_of_an_empty_entity_between_others() {
    let rows =
        |id| format!(r#"(id: "e0", components: {{Likes: {{"{id}": 2}}}}), (), (id: "{id}"), ()"#);
    let mut desk = desk_of(&rows("e1"), r#"(id: "a0")"#);
    desk.renames.0.insert("e2".to_owned(), "e1".to_owned());
    desk.put("e1", Heat(1.0));
    desk.write_level(&rows("e2"));
    let conflicts = Cell::new(0);
    desk.save(ALL_THEIRS, &conflicts).unwrap();
    assert_eq!(conflicts.get(), 0);
    assert!(desk.on_disk().contains("Heat"));
}

#[test]
fn their_child_of_a_new_part_contests_my_deletion_of_the_instance() {
    let instance = r#"(id: "e0", prefab: "prefab0.ron"),"#;
    let mut desk = desk_of(instance, r#"(id: "a0")"#);
    desk.delete("e0");
    let prefab = text_of(r#"(id: "a0"), (id: "a1", parent: "a0")"#);
    fs::write(desk.folder.path().join("prefab0.ron"), prefab).unwrap();
    let theirs = text_of(&format!(r#"{instance} (id: "e1", parent: "e0/a1")"#));
    fs::write(desk.folder.level(), &theirs).unwrap();
    desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
    assert_eq!(desk.on_disk(), theirs);
}

#[test]
fn my_edit_of_a_part_that_they_have_removed_does_not_go_to_a_new_one() {
    let instance = r#"(id: "e0", prefab: "prefab0.ron"),"#;
    let part = |id| format!(r#"(id: "{id}", parent: "a0"),"#);
    let mut desk = desk_of(instance, &format!(r#"(id: "a0"), {}"#, part("a1")));
    desk.put("e0/a1", Heat(1.0));
    let prefab = text_of(&format!(r#"(id: "a0"), {} {}"#, part("a2"), part("a1")));
    fs::write(desk.folder.path().join("prefab0.ron"), prefab).unwrap();
    let theirs = text_of(&format!(r#"{instance} (part: "e0/a1", removed: true)"#));
    fs::write(desk.folder.level(), &theirs).unwrap();
    desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
    assert_eq!(desk.on_disk(), theirs);
}

#[test]
fn a_component_that_both_have_added_is_off_if_i_have_switched_it_off() {
    let mut desk = desk_of(r#"(id: "e0")"#, r#"(id: "a0")"#);
    desk.put("e0", Frozen);
    let entity = desk.entity("e0");
    desk.editor.world.set_component_enabled::<Frozen>(entity, false).unwrap();
    desk.write_level(r#"(id: "e0", components: {Frozen: ()})"#);
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert!(!desk.editor.world.is_component_enabled::<Frozen>(entity));
}

#[test]
fn an_entity_that_they_have_deleted_is_not_taken_for_one_like_it_that_has_no_id() {
    let frozen = "components: {Frozen: ()}";
    let mut desk = desk_of(&format!(r#"(id: "e0", {frozen}), (id: "e1")"#), r#"(id: "a0")"#);
    desk.put("e0", Heat(1.0));
    desk.write_level(&format!(r#"({frozen}), (id: "e1")"#));
    let conflicts = Cell::new(0);
    desk.save(ALL_THEIRS, &conflicts).unwrap();
    assert_eq!(conflicts.get(), 1);
    assert!(!desk.on_disk().contains("Heat"));
}

#[test]
fn the_id_of_a_part_is_free_once_i_have_renamed_its_instance() {
    let prefab = r#"(id: "a0"), (id: "a1", parent: "a0")"#;
    let rows = r#"(id: "e0", prefab: "prefab0.ron"), (id: "e1"),"#;
    let mut desk = desk_of(rows, prefab);
    for (old, new) in [("e0", "e2"), ("e1", "e0/a1")] {
        let entity = desk.entity(old);
        let Editor { session, world } = &mut desk.editor;
        session.rename(world, entity, new, Step::New).unwrap();
    }
    desk.write_level(&format!(r#"{rows} (id: "e3")"#));
    assert!(desk.editor.save().contains(r#"(id: "e0/a1")"#));
}

#[test]
fn an_entity_with_another_id_is_another_if_anything_leaves_a_doubt() {
    let row = |id, off| {
        format!(r#"(id: "{id}", disabled_components: [{off}], components: {{Frozen: ()}}),"#)
    };
    for theirs in [row("e1", "Frozen"), row("e1", "") + &row("e2", "")] {
        let mut desk = desk_of(&row("e0", ""), r#"(id: "a0")"#);
        desk.put("e0", Heat(1.0));
        desk.write_level(&theirs);
        desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
        assert_eq!(desk.on_disk(), text_of(&theirs));
    }
}

#[test]
fn two_alike_that_they_have_renamed_do_not_go_by_their_order() {
    let group = |id, child| format!(r#"(id: "{id}"), (id: "{child}", parent: "{id}"),"#);
    let mut desk = desk_of(&(group("e0", "e1") + &group("e2", "e3")), r#"(id: "a0")"#);
    desk.put("e0", Heat(1.0));
    desk.write_level(&(group("new2", "e3") + &group("new0", "e1")));
    assert!(matches!(desk.editor.try_to_save(), Err(Unsaved::InConflict)));
}

#[test]
fn my_edit_of_an_edge_contests_their_deletion_of_its_target() {
    let rows = r#"(id: "e0", components: {Likes: {"e1": 1}}), (id: "e1")"#;
    let mut desk = desk_of(rows, r#"(id: "a0")"#);
    let [source, target] = ["e0", "e1"].map(|id| desk.entity(id));
    desk.editor.world.set_field(source, &format!("Likes[{target}]"), 2_u32).unwrap();
    desk.write_level(r#"(id: "e0")"#);
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert!(desk.on_disk().contains(r#""e1": 2"#), "{}", desk.on_disk());
}

#[test]
fn what_i_have_cut_and_pasted_gets_their_edit_and_is_there_once() {
    let rows = r#"(id: "e0", components: {Mass: 1}), (id: "e1", parent: "e0"), (id: "e2")"#;
    let mut desk = desk_of(rows, r#"(id: "a0")"#);
    let top = desk.entity("e0");
    let Editor { session, world } = &mut desk.editor;
    session.cut(world, &[top]).unwrap();
    session.paste(world, None).unwrap();
    desk.write_level(&rows.replace("Mass: 1", "Mass: 2"));
    let saved = desk.editor.save();
    assert!(saved.contains("Mass: 2") && saved.matches("id:").count() == 3, "{saved}");
}

#[test]
fn unpacking_drops_an_override_that_only_the_outer_prefab_gave_a_meaning() {
    let mut desk = desk_of("", r#"(id: "a0"), (id: "a1", parent: "a0")"#);
    desk.write(
        "prefab1.ron",
        r#"(id: "b0"), (id: "b1", parent: "b0", prefab: "prefab0.ron", components: {Mass: 1}),
        (part: "b1/a1", removed: true)"#,
    );
    desk.write_level(
        r#"(id: "e0", prefab: "prefab1.ron"), (part: "e0/b1/a1", removed: true),
        (part: "e0/b1", remove: [Mass])"#,
    );
    desk.editor = Editor::open(&desk.folder.level());
    let top = desk.entity("e0");
    desk.editor.session.unpack(&mut desk.editor.world, &[top]).unwrap();
    assert!(desk.spawn(&desk.editor.text()).is_ok(), "{}", desk.editor.text());
}

#[test]
fn my_new_instance_keeps_its_parent_when_they_win_a_cycle_through_it() {
    let mut desk = desk_of(r#"(id: "a"), (id: "b")"#, r#"(id: "a0")"#);
    desk.place("new", &desk.folder.path().join("prefab0.ron"));
    desk.move_under("new", "a");
    desk.move_under("b", "new");
    desk.write_level(r#"(id: "a", parent: "b"), (id: "b")"#);
    desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
    let parent_of = |id| desk.editor.world.parent(desk.entity(id));
    assert_eq!([parent_of("new"), parent_of("a")], ["a", "b"].map(|id| Some(desk.entity(id))));
}

#[test]
fn a_row_that_refers_to_another_entity_is_no_rename() {
    let friend_of =
        |id, best| format!(r#"(id: "{id}", components: {{Friends: (best: "{best}")}})"#);
    let level = |last: String| format!(r#"(id: "a"), (id: "b"), {last}"#);
    let mut desk = desk_of(&level(friend_of("old", "a")), r#"(id: "a0")"#);
    desk.put("old", Mass(3));
    desk.write_level(&level(friend_of("new", "b")));
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert!(desk.editor.world.get::<Mass>(desk.entity("new")).is_none());
    assert_eq!(desk.editor.world.get::<Mass>(desk.entity("old")).unwrap().0, 3);
}

#[test]
fn a_row_without_an_id_is_the_same_once_its_edge_has_gone_with_the_target() {
    let mut desk =
        desk_of(r#"(id: "a"), (components: {Heat: 1, Likes: {"a": 1}})"#, r#"(id: "a0")"#);
    desk.put("a", Mass(3));
    desk.write_level("(components: {Heat: 1})");
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert_eq!(desk.editor.world.query::<&Heat>().count(), 1);
    assert!(desk.on_disk().contains("Likes"));
}
