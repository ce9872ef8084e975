//! Saving a world's edges into the file that it came from.

use vixen_scene::set_id;

use super::{camp, places};
use crate::components::*;
use crate::prefabs::Folder;
use crate::prefabs::sync::Desk;

const PLAIN: &str = r#"(id: "a", components: {Likes: {
    // Old friends.
    r"b": (amount: 0x1, witness: "c"), // dearly
    "c": (),
}}),
(id: "b", components: {Wields: {"c": (grip: 0x2)}}),
(id: "c"),"#;

const INSTANCE: &str = "(id: \"b\"),\n(id: \"a\", prefab: \"camp.ron\"),";

fn open(rows: &str) -> (Folder, Desk) {
    let folder = camp();
    let desk = Desk::open(folder.put("level.ron", rows));
    (folder, desk)
}

/// `INSTANCE`, with more keys for `a`.
fn instance_with(keys: &str) -> String {
    INSTANCE.replace(".ron\"", &format!(".ron\", {keys}"))
}

fn move_last(desk: &mut Desk, source: &str, target: &str) {
    let [source, target] = [source, target].map(|id| desk.entity(id));
    let mut likes = desk.world.relations_mut::<Likes>();
    let edge = likes.remove(source, target).unwrap();
    likes.insert(source, target, edge).unwrap();
}

#[test]
fn an_edge_keeps_its_comments_and_its_spelling_through_a_change_and_a_rename() {
    let (_folder, mut desk) = open(PLAIN);
    desk.assert_syncs_to(PLAIN);
    let [a, b, c] = ["a", "b", "c"].map(|id| desk.entity(id));
    set_id(&mut desk.world, c, "d").unwrap();
    let renamed = PLAIN.replace("\"c\"", "\"d\"");
    desk.assert_syncs_to(&renamed);

    desk.world.relations_mut::<Likes>().get_mut(a, b).unwrap().witness = a;
    desk.assert_syncs_to(&renamed.replace("witness: \"d\"", "witness: \"a\""));
}

#[test]
fn a_new_order_loses_no_comment() {
    let (_folder, mut desk) = open(PLAIN);
    move_last(&mut desk, "a", "b");
    desk.sync();
    let text = desk.file.text();
    assert!(text.contains("// Old friends.") && text.contains("// dearly"), "{text}");
}

#[test]
fn each_edge_to_a_deleted_entity_goes_with_a_warning() {
    let (_folder, mut desk) = open(PLAIN);
    desk.world.despawn(desk.entity("c")).unwrap();
    assert_eq!(places(&desk.sync()), ["a Likes[b].witness", "a Likes[c]", "b Wields[c]"]);
    assert_eq!(desk.sync(), []);
}

#[test]
fn an_instance_gets_the_smallest_override() {
    let (_folder, mut desk) = open(INSTANCE);
    let [a, b, fire, tent] = ["a", "b", "a/fire", "a/tent"].map(|id| desk.entity(id));
    let mut likes = desk.world.relations_mut::<Likes>();
    likes.get_mut(a, tent).unwrap().amount = 2.0;
    likes.remove(a, fire).unwrap();
    likes.add(a, b).unwrap();
    desk.assert_syncs_to(&instance_with(
        r#"set: {"Likes[a/tent].amount": 2.0, "Likes[b]": (amount: 0.0, witness: None)}, remove: ["Likes[a/fire]"]"#,
    ));
}

#[test]
fn a_part_without_a_row_gets_the_smallest_override() {
    let (_folder, mut desk) = open(INSTANCE);
    let [a, fire, tent] = ["a", "a/fire", "a/tent"].map(|id| desk.entity(id));
    let mut likes = desk.world.relations_mut::<Likes>();
    likes.get_mut(tent, a).unwrap().amount = 2.0;
    likes.remove(tent, fire).unwrap();
    let row = r#"(part: "a/tent", set: {"Likes[a].amount": 2.0}, remove: ["Likes[a/fire]"]),"#;
    desk.assert_syncs_to(&format!("{INSTANCE}\n{row}"));
}

#[test]
fn a_new_order_of_inherited_edges_is_written_whole() {
    let (_folder, mut desk) = open(&instance_with(r#"set: {"Likes[a/tent].amount": 2}"#));
    move_last(&mut desk, "a", "a/tent");
    desk.assert_syncs_to(&instance_with(
        r#"components: {Likes: {"a/fire": (amount: 0.0, witness: None), "a/tent": (amount: 2.0, witness: None)}}"#,
    ));
}

#[test]
fn overrides_follow_the_renames_of_their_targets() {
    let rows = instance_with(
        r#"set: {"Likes[a/tent].amount": 0x2, "Likes[b]": ()}, remove: ["Likes[a/fire]"]"#,
    );
    let (_folder, mut desk) = open(&rows);
    let [a, b] = ["a", "b"].map(|id| desk.entity(id));
    set_id(&mut desk.world, a, "z").unwrap();
    set_id(&mut desk.world, b, "a").unwrap();
    let renamed = rows.replace("[a/", "[z/").replace("\"a\"", "\"z\"");
    desk.assert_syncs_to(&renamed.replace("\"b\"", "\"a\"").replace("[b]", "[a]"));
}

#[test]
fn an_edge_to_a_deleted_part_goes_with_one_warning() {
    let rows = INSTANCE.replace(r#""b""#, r#""b", components: {Likes: {"a/tent": ()}}"#);
    let (_folder, mut desk) = open(&rows);
    desk.world.despawn(desk.entity("a/tent")).unwrap();
    assert_eq!(places(&desk.sync()), ["b Likes[a/tent]", "a Likes[a/tent]"]);
    assert_eq!(desk.sync(), []);
}

#[test]
fn an_edge_to_a_part_that_has_left_its_instance_is_not_cut() {
    let (_folder, mut desk) = open(INSTANCE);
    desk.world.set_parent(desk.entity("a/tent"), desk.entity("b")).unwrap();
    let [warning] = &desk.sync()[..] else { panic!("{}", desk.file.text()) };
    assert!(warning.message().contains("another parent"), "{warning}");
}

#[test]
fn an_instance_needs_no_id_to_lose_a_whole_relation() {
    let rows = r#"(prefab: "camp.ron", remove: [Likes]),"#;
    let (_folder, mut desk) = open(rows);
    desk.assert_syncs_to(rows);
    let [top, fire, _] = desk.level.entities()[..] else { panic!("its parts") };
    desk.world.relations_mut::<Wields>().remove(top, fire).unwrap();
    desk.assert_syncs_to(&rows.replace("Likes", "Likes, Wields"));
}
