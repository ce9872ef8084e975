//! Merges that are too rare for the short run of the law to meet.

use std::cell::Cell;
use std::fs;

use vixen_scene::editor::Step;
use vixen_scene::entity_with_id;

use super::{ALL_MINE, Desk};
use crate::editor::Editor;
use crate::folder::Folder;
use crate::generator::types::{Frozen, Heat};

const ALL_THEIRS: u64 = u64::MAX;

/// A desk whose level has these rows, and whose `prefab0.ron` has those.
fn desk_of(level: &str, prefab: &str) -> Desk {
    let files = [("level0-0.ron", level), ("prefab0.ron", prefab)];
    Desk::new(Folder::of(files.map(|(name, rows)| (name.to_owned(), text_of(rows))).into()))
}

fn text_of(rows: &str) -> String {
    format!("(revision: 3, entities: [\n{rows}])")
}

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
        fs::write(desk.folder.level(), text_of(&row(theirs))).unwrap();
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
        let world = &mut desk.editor.world;
        world.insert(entity_with_id(world, part).unwrap(), Heat(1.0)).unwrap();
        let theirs =
            format!(r#"{instance} (part: "{part}", removed: true), (id: "e1", parent: "e0")"#);
        fs::write(desk.folder.level(), text_of(&theirs)).unwrap();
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
    let world = &mut desk.editor.world;
    world.insert(entity_with_id(world, "e1").unwrap(), Heat(1.0)).unwrap();
    fs::write(desk.folder.level(), text_of(&rows("e2"))).unwrap();
    let conflicts = Cell::new(0);
    desk.save(ALL_THEIRS, &conflicts).unwrap();
    assert_eq!(conflicts.get(), 0);
    assert!(desk.on_disk().contains("Heat"));
}

#[test]
fn their_child_of_a_new_part_contests_my_deletion_of_the_instance() {
    let instance = r#"(id: "e0", prefab: "prefab0.ron"),"#;
    let mut desk = desk_of(instance, r#"(id: "a0")"#);
    let world = &mut desk.editor.world;
    world.despawn(entity_with_id(world, "e0").unwrap()).unwrap();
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
    let world = &mut desk.editor.world;
    world.insert(entity_with_id(world, "e0/a1").unwrap(), Heat(1.0)).unwrap();
    let prefab = text_of(&format!(r#"(id: "a0"), {} {}"#, part("a2"), part("a1")));
    fs::write(desk.folder.path().join("prefab0.ron"), prefab).unwrap();
    let theirs = text_of(&format!(r#"{instance} (part: "e0/a1", removed: true)"#));
    fs::write(desk.folder.level(), &theirs).unwrap();
    desk.save(ALL_THEIRS, &Cell::new(0)).unwrap();
    assert_eq!(desk.on_disk(), theirs);
}
