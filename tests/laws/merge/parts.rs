//! Merges in which the parts of an instance are removed, brought back or written out.

use std::cell::Cell;

use vixen_scene::editor::Unsaved;

use super::setup::{ALL_MINE, ALL_THEIRS, desk_of, text_of};
use crate::generator::types::{Heat, Likes, Mass};

const INSTANCE: &str = r#"(id: "e0", prefab: "prefab0.ron"),"#;
const REMOVAL: &str = r#"(part: "e0/a1", removed: true),"#;
const PREFAB: &str = r#"(id: "a0"), (id: "a1", parent: "a0", components: {Mass: 1}),"#;

#[test]
fn my_removal_of_a_part_contests_their_deletion_of_the_instance() {
    let mut desk = desk_of(INSTANCE, PREFAB);
    desk.delete("e0/a1");
    desk.write_level(r#"(id: "e1", prefab: "prefab0.ron", components: {Heat: 1})"#);
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert!(desk.on_disk().contains(r#""e0/a1", removed: true"#), "{}", desk.on_disk());
}

#[test]
fn what_they_change_in_an_instance_contests_my_deletion_though_no_value_shows_it() {
    let pinned = format!(r#"{INSTANCE} (part: "e0/a1", set: {{"Mass": 1}})"#);
    let enabled = format!(r#"{INSTANCE} (part: "e0/a1", disabled: false)"#);
    let removed = format!("{INSTANCE} {REMOVAL}");
    for (base, theirs) in [(&*removed, INSTANCE), (INSTANCE, &pinned), (INSTANCE, &enabled)] {
        let mut desk = desk_of(base, PREFAB);
        desk.delete("e0");
        desk.write_level(theirs);
        desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
        assert_eq!(desk.on_disk(), text_of(theirs));
    }
}

#[test]
fn a_part_that_i_keep_follows_its_prefab_and_keeps_its_overrides_and_referrers() {
    let fan = |components| format!(r#"(id: "fan", components: {{{components}}}),"#);
    let liking = fan(r#"Likes: {"e0/a1": 2}"#);
    let part = r#"(part: "e0/a1", components: {Frozen: ()})"#;
    let mut desk = desk_of(&format!("{liking} {INSTANCE} {part}"), PREFAB);
    desk.put("e0/a1", Heat(1.0));
    desk.write_level(&format!("{} {INSTANCE} {REMOVAL}", fan("")));
    desk.write_prefab(
        r#"(id: "a0"), (parent: "a0"), (id: "a1", parent: "a0", components: {Mass: 2}),
        (id: "a2", parent: "a1")"#,
    );
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();

    let text = desk.on_disk();
    assert!(text.contains("Frozen") && text.contains("Heat") && !text.contains("Mass"), "{text}");
    let [fan, part, gained] = ["fan", "e0/a1", "e0/a2"].map(|id| desk.entity(id));
    let world = &desk.editor.world;
    assert_eq!(world.get::<Mass>(part).unwrap().0, 2);
    assert_eq!(world.parent(gained), Some(part));
    assert!(world.relations::<Likes>().targets(fan).any(|(end, _)| end == part));
}

#[test]
fn a_part_that_i_have_brought_back_follows_its_prefab() {
    let mut desk = desk_of(INSTANCE, PREFAB);
    desk.delete("e0/a1");
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    desk.undo().unwrap();
    desk.write_prefab(&PREFAB.replace("Mass: 1", "Mass: 2"));
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert_eq!(desk.on_disk().matches("part:").count(), 0, "{}", desk.on_disk());
    assert_eq!(desk.editor.world.get::<Mass>(desk.entity("e0/a1")).unwrap().0, 2);
}

#[test]
fn my_edit_follows_a_part_that_they_have_written_out_of_a_renamed_instance() {
    let mut desk = desk_of(INSTANCE, PREFAB);
    desk.renames.0.insert("e1".to_owned(), "e0".to_owned());
    desk.put("e0/a1", Heat(1.0));
    let written_out = r#"(id: "e0/a1", components: {Mass: 1})"#;
    desk.write_level(&format!("{INSTANCE} {REMOVAL} {written_out}").replace("e0", "e1"));
    let conflicts = Cell::new(0);
    desk.save(ALL_THEIRS, &conflicts).unwrap();
    assert_eq!(conflicts.get(), 0);
    assert!(desk.editor.world.has::<Heat>(desk.entity("e1/a1")));
}

#[test]
fn an_inner_instance_that_i_have_moved_out_gives_way_to_a_part_with_one_of_its_ids() {
    let mut desk = desk_of("", PREFAB);
    let outer = r#"(id: "b0"), (id: "b1", parent: "b0", prefab: "prefab0.ron"),"#;
    let path = desk.write("prefab1.ron", outer);
    desk.place("e0", &path);
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();

    let inner = desk.entity("e0/b1");
    desk.editor.world.set_parent(inner, desk.editor.session.root).unwrap();
    let moved = r#"(part: "b1/a1", removed: true), (id: "b1/a1", parent: "b0")"#;
    desk.write("prefab1.ron", &format!("{outer} {moved}"));
    let saved = desk.editor.try_to_save().unwrap();
    assert!(saved.warnings.iter().any(|warning| warning.message().contains("yours is now")));
    assert!(desk.spawn(&desk.on_disk()).is_ok(), "{}", desk.on_disk());
}

#[test]
fn children_that_i_move_before_the_parts_leave_those_in_the_order_of_their_prefab() {
    let children = r#"(id: "e1", parent: "e0"), (id: "e2", parent: "e0")"#;
    let mut desk = desk_of(&format!("{INSTANCE} {children}"), PREFAB);
    for child in ["e1", "e2"] {
        desk.move_before(child, "e0/a1");
    }
    desk.write_prefab(&format!(r#"{PREFAB} (id: "a2", parent: "a0")"#));
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert!(!desk.on_disk().contains("removed"), "{}", desk.on_disk());
    let children = Vec::from_iter(desk.editor.world.children(desk.entity("e0")));
    assert_eq!(children, ["e1", "e2", "e0/a1", "e0/a2"].map(|id| desk.entity(id)));
}

#[test]
fn a_part_that_i_have_brought_back_contests_their_removal_of_its_parent() {
    let inner = r#"(part: "e0/a2", removed: true),"#;
    let mut desk = desk_of(INSTANCE, &format!(r#"{PREFAB} (id: "a2", parent: "a1")"#));
    desk.delete("e0/a2");
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    desk.undo().unwrap();
    desk.write_level(&format!("{INSTANCE} {inner} {REMOVAL}"));
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert!(!desk.on_disk().contains("removed"), "{}", desk.on_disk());
}

#[test]
fn a_part_that_has_no_id_is_not_taken_for_one_like_it_that_its_prefab_has_gained() {
    let mut desk = desk_of("", r#"(id: "a0"), (parent: "a0", components: {Mass: 1})"#);
    let inner = |id| format!(r#"(id: "{id}", parent: "b0", prefab: "prefab0.ron"),"#);
    let path = desk.write("prefab1.ron", &format!(r#"(id: "b0"), {}"#, inner("b1")));
    desk.place("e0", &path);
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    desk.delete("e0/b1");
    desk.write("prefab1.ron", &format!(r#"(id: "b0"), {} {}"#, inner("b2"), inner("b1")));
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert_eq!(desk.on_disk().matches("prefab:").count(), 1, "{}", desk.on_disk());
    assert_eq!(desk.editor.world.children(desk.entity("e0/b2")).count(), 1);
}

#[test]
fn an_instance_that_i_place_after_unpacking_the_last_follows_its_prefab() {
    let mut desk = desk_of(INSTANCE, &format!(r#"{PREFAB} (id: "a2", parent: "a0")"#));
    let instance = desk.entity("e0");
    desk.editor.session.unpack(&mut desk.editor.world, &[instance]).unwrap();
    let path = desk.write("prefab0.ron", r#"(id: "a0"), (id: "a2", parent: "a0")"#);
    desk.place("e1", &path);
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert!(!desk.on_disk().contains("part:"), "{}", desk.on_disk());
}

#[test]
fn an_override_that_i_drop_takes_no_value_from_a_part_that_they_have_written_out() {
    let mut desk = desk_of("", r#"(id: "a0")"#);
    let outer =
        r#"(id: "b0"), (id: "b1", parent: "b0", prefab: "prefab0.ron", components: {Mass: 1})"#;
    let path = desk.write("prefab1.ron", outer);
    desk.place("e0", &path);
    desk.put("e0/b1", Mass(2));
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    desk.undo().unwrap();
    desk.write_level(
        r#"(id: "e0", prefab: "prefab1.ron"), (part: "e0/b1", removed: true),
        (id: "e0/b1", prefab: "prefab0.ron", components: {Mass: 2})"#,
    );
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert_eq!(desk.editor.world.get::<Mass>(desk.entity("e0/b1")).unwrap().0, 1);
}

#[test]
fn a_prefab_that_i_place_has_the_inner_prefab_that_the_level_has() {
    let mut desk = desk_of(INSTANCE, r#"(id: "a0")"#);
    let path = desk.write("prefab1.ron", r#"(id: "b0", prefab: "prefab0.ron")"#);
    desk.write_prefab(PREFAB);
    desk.place("e1", &path);
    assert_eq!(desk.editor.world.children(desk.entity("e1")).count(), 0);
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert_eq!(desk.editor.world.parent(desk.entity("e1/a1")), Some(desk.entity("e1")));
}

#[test]
fn a_part_that_its_prefab_puts_under_one_that_i_have_removed_is_asked_about_and_keeps_its_id() {
    let mut desk = desk_of(INSTANCE, &format!(r#"{PREFAB} (id: "a2", parent: "a0")"#));
    desk.delete("e0/a1");
    desk.write_prefab(&format!(r#"{PREFAB} (id: "a2", parent: "a1")"#));
    let conflicts = Cell::new(0);
    desk.save(ALL_MINE, &conflicts).unwrap();
    assert_eq!(conflicts.get(), 1);
    assert_eq!(desk.editor.world.parent(desk.entity("e0/a2")), Some(desk.entity("e0")));
}

#[test]
fn what_they_do_to_an_instance_that_i_have_unpacked_is_asked_about_also_after_a_merge() {
    let fan = r#"(id: "fan", components: {Likes: {"e0": 1}}),"#;
    for theirs in [format!(r#"{INSTANCE} (id: "fan")"#), r#"(id: "fan")"#.to_owned()] {
        let mut desk = desk_of(&format!("{INSTANCE} {fan}"), r#"(id: "a0")"#);
        let instance = desk.entity("e0");
        desk.editor.session.unpack(&mut desk.editor.world, &[instance]).unwrap();
        desk.write_level(&format!("{INSTANCE} {fan} // They have been here.\n"));
        desk.editor.session.poll(&mut desk.editor.world).unwrap();
        desk.write_level(&theirs);
        assert!(matches!(desk.editor.try_to_save(), Err(Unsaved::InConflict)));
    }
}

#[test]
fn a_part_that_they_keep_against_my_moving_it_takes_no_other_out_of_the_prefab() {
    let others = r#"(id: "a2", parent: "a0"), (id: "a3", parent: "a0")"#;
    let mut desk = desk_of(INSTANCE, &format!("{PREFAB} {others}"));
    desk.move_before("e0/a3", "e0/a1");
    let theirs = format!(r#"{INSTANCE} (part: "e0/a3", components: {{Heat: 1}})"#);
    desk.write_level(&theirs);
    desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
    assert_eq!(desk.on_disk(), text_of(&theirs));
}

#[test]
fn a_part_that_i_keep_comes_back_without_an_override_that_its_prefab_has_left_behind() {
    let heated = r#"(id: "a0"), (id: "a1", parent: "a0", components: {Heat: 1})"#;
    let mut desk = desk_of(INSTANCE, heated);
    desk.put("e0/a1", Mass(3));
    desk.write_level(&format!(r#"{INSTANCE} (part: "e0/a1", removed: true, remove: [Heat])"#));
    desk.write_prefab(r#"(id: "a0"), (id: "a1", parent: "a0")"#);
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert_eq!(desk.editor.world.get::<Mass>(desk.entity("e0/a1")).unwrap().0, 3);
    assert!(!desk.on_disk().contains("Heat"), "{}", desk.on_disk());
}

#[test]
fn my_instance_gets_another_id_if_its_parts_would_have_those_of_their_parts() {
    let mut desk = desk_of("", PREFAB);
    let inner = r#"(id: "b0"), (id: "b1", prefab: "prefab0.ron", parent: "b0")"#;
    let path = desk.write("prefab1.ron", inner);
    desk.place("e0", &path);
    desk.delete("e0/b1/a1");
    desk.write_level(r#"(id: "e0/b1", prefab: "prefab0.ron"), (part: "e0/b1/a1", removed: true)"#);
    desk.editor.session.poll(&mut desk.editor.world).unwrap();
    let (world, root) = desk.spawn(&desk.editor.text()).unwrap();
    assert_eq!(world.descendants(root).count(), 3);
}

#[test]
fn no_prefab_is_made_of_an_instance_whose_prefab_has_changed_since_the_last_look() {
    let mut desk = desk_of(INSTANCE, PREFAB);
    desk.delete("e0/a1");
    desk.write_prefab(r#"(id: "a0")"#);
    let top = desk.entity("e0");
    let path = desk.folder.path().join("made.ron");
    let refusal = desk.editor.session.make_prefab(&mut desk.editor.world, &[top], &path).err();
    assert!(refusal.unwrap().to_string().contains("not merged"));
    assert!(!path.exists());
}

#[test]
fn a_part_of_my_new_prefab_stays_one_if_i_keep_it_against_their_deletion() {
    let mut desk = desk_of(r#"(id: "x"), (id: "k", parent: "x")"#, PREFAB);
    desk.make_prefab_of("x");
    desk.write_level(r#"(id: "x")"#);
    desk.save(ALL_MINE, &Cell::new(0)).unwrap();
    assert!(desk.editor.session.is_part(&desk.editor.world, desk.entity("x/k")));
    assert!(!desk.on_disk().contains("x/k"), "{}", desk.on_disk());
}

#[test]
fn a_new_prefab_renames_a_child_that_is_called_as_a_part_of_its_top_is() {
    let child = r#"(id: "a1", parent: "e0", components: {Mass: 3})"#;
    let mut desk = desk_of(&format!("{INSTANCE} {child}"), PREFAB);
    desk.make_prefab_of("e0");
    let (world, root) = desk.spawn(&desk.editor.text()).unwrap();
    assert_eq!(world.descendants(root).count(), 3);
    assert!(desk.editor.text().contains("made0.ron"));
    assert_eq!(desk.editor.world.get::<Mass>(desk.entity("e0/a2")).unwrap().0, 3);
}
