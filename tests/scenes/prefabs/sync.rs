//! Saving a world into a file that has instances.

use std::path::PathBuf;

use glam::{Quat, Vec3};
use vixen_ecs::prelude::*;
use vixen_scene::{Diagnostic, Scene, SceneFile, SceneInstance, id_of, set_id};

use super::{Folder, LENIENT, TOWER, scene_of};
use crate::components::*;

#[derive(Clone, Copy, bytemuck::Zeroable, Component)]
struct Facing(Quat);

pub struct Desk {
    path: PathBuf,
    /// Whether the file loaded without `keep_unknown`, as it then must after every sync.
    pub is_strict: bool,
    pub file: SceneFile,
    pub world: World,
    pub level: SceneInstance,
}

impl Desk {
    pub fn open(path: PathBuf) -> Self {
        let (file, mut world) = (SceneFile::read_with(&path, LENIENT).unwrap(), World::new());
        let level = file.scene().unwrap().spawn(&mut world);
        Self { is_strict: Scene::read(&path).is_ok(), path, file, world, level }
    }

    pub fn entity(&self, id: &str) -> Entity {
        self.level.entity(id).unwrap()
    }

    /// Also asserts that a fresh load gives the world, and that a second sync changes nothing.
    #[track_caller]
    pub fn sync(&mut self) -> Vec<Diagnostic> {
        let root = self.level.root();
        let warnings = self.file.sync(&mut self.world, root);
        let warnings = warnings.unwrap_or_else(|error| panic!("{error}\n{}", self.file.text()));
        let text = self.file.text().to_owned();
        std::fs::write(&self.path, &text).unwrap();
        assert_eq!(
            LENIENT.read(&self.path).unwrap(),
            Scene::capture(&self.world, root).unwrap(),
            "{text}"
        );
        if self.is_strict {
            Scene::read(&self.path).unwrap_or_else(|error| panic!("{error}\n{text}"));
        }
        self.file.sync(&mut self.world, root).unwrap();
        assert_eq!(self.file.text(), text);
        warnings
    }

    #[track_caller]
    pub fn assert_syncs_to(&mut self, rows: &str) {
        self.sync();
        assert_eq!(self.file.text(), scene_of(rows));
    }
}

const ROWS: &str = r#"    (id: "a", prefab: "tower.ron", set: {"Health.current": 5e1}), // the gate
    // Dim.
    (part: "a/lamp", set: {"Light.flicker": 0.25}),
    (id: "b"),"#;

fn desk() -> (Folder, Desk) {
    let folder = Folder::new();
    let desk = Desk::open(folder.put("level.ron", ROWS));
    (folder, desk)
}

#[test]
fn overrides_stay_and_each_new_difference_gets_the_smallest_set() {
    let (_folder, mut desk) = desk();
    desk.assert_syncs_to(ROWS);
    let [a, lamp, gun] = ["a", "a/lamp", "a/gun"].map(|id| desk.entity(id));
    desk.world.insert(a, Speed(3.0)).unwrap();
    *desk.world.get_mut(lamp).unwrap() =
        Light { kind: Beam::Point, colour: Vec3::new(1.0, 2.0, 1.0), flicker: Opt::Some(0.5) };
    desk.world.remove::<Quest>(gun).unwrap();
    desk.assert_syncs_to(
        r#"    (id: "a", prefab: "tower.ron", set: {"Health.current": 5e1, "Speed": 3.0}), // the gate
    // Dim.
    (part: "a/lamp", set: {"Light.flicker": Some(0.5), "Light.colour": (1.0, 2.0, 1.0)}),
    (part: "a/gun", remove: [Quest]),
    (id: "b"),"#,
    );
}

#[test]
fn a_rotation_is_overridden_whole() {
    let folder = Folder::new();
    folder.put("arrow.ron", "(components: {Facing: (0, 0, 0, 1)})");
    let mut desk = Desk::open(folder.put("level.ron", r#"(prefab: "arrow.ron")"#));
    desk.world
        .insert(desk.level.entities()[0], Facing(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)))
        .unwrap();
    desk.assert_syncs_to(r#"(prefab: "arrow.ron", set: {"Facing": (0.0, 1.0, 0.0, 0.0)})"#);
}

#[test]
fn deleting_an_instance_or_a_part_and_undoing_it_gives_the_same_text() {
    let (_folder, mut desk) = desk();
    let start = desk.world.snapshot();
    for (id, rows) in [
        ("a", "    // Dim.\n    (id: \"b\"),".to_owned()),
        ("a/lamp", ROWS.replace("lamp\", ", "lamp\", removed: true, ")),
        (
            "a/flag",
            ROWS.replace("    (id: \"b", "    (part: \"a/flag\", removed: true),\n    (id: \"b"),
        ),
    ] {
        desk.world.despawn(desk.entity(id)).unwrap();
        desk.assert_syncs_to(&rows);
        desk.world.restore(&start);
        desk.assert_syncs_to(ROWS);
    }
}

#[test]
fn parts_follow_their_instance_through_a_rename_and_a_move() {
    let (_folder, mut desk) = desk();
    let [a, lamp, b] = ["a", "a/lamp", "b"].map(|id| desk.entity(id));
    set_id(&mut desk.world, a, "gate").unwrap();
    desk.world.set_parent(a, b).unwrap();
    desk.assert_syncs_to(
        &ROWS.replace("\"a/", "\"gate/").replace(
            "\"a\", prefab: \"tower.ron\"",
            "\"gate\", prefab: \"tower.ron\", parent: \"b\"",
        ),
    );
    assert_eq!(id_of(&desk.world, lamp), Some("gate/lamp"));
}

#[test]
fn a_part_with_a_new_parent_becomes_an_entity_of_the_file() {
    let (_folder, mut desk) = desk();
    desk.world.set_parent(desk.entity("a/flag"), desk.entity("b")).unwrap();
    let [warning] = &desk.sync()[..] else { panic!("one warning") };
    assert_eq!(warning.entity(), Some("a/flag"));
    let text = desk.file.text();
    assert!(
        text.contains(r#"(part: "a/flag", removed: true)"#)
            && text.contains(r#"(id: "a/flag", parent: "b""#)
    );
}

#[test]
fn an_instance_gets_an_id_only_when_a_part_must_be_named() {
    let folder = Folder::new();
    let mut desk = Desk::open(folder.put("level.ron", r#"(prefab: "tower.ron")"#));
    let (top, lamp) = (desk.level.entities()[0], desk.level.entities()[1]);
    desk.world.set_enabled(top, false).unwrap();
    desk.assert_syncs_to(r#"(prefab: "tower.ron", disabled: true)"#);
    desk.world.set_enabled(lamp, false).unwrap();
    desk.sync();
    assert!(desk.file.text().contains(&format!(
        "(part: \"{}/lamp\", disabled: true)",
        id_of(&desk.world, top).unwrap()
    )));
}

#[test]
fn a_prefab_that_has_changed_on_disk_is_not_taken_for_an_edit() {
    let (folder, mut desk) = desk();
    folder.write("tower.ron", &TOWER.replace("Speed: 2", "Speed: 3"));
    desk.file.sync(&mut desk.world, desk.level.root()).unwrap();
    assert_eq!(desk.file.text(), scene_of(ROWS));
}

#[test]
fn an_override_whose_target_is_gone_is_kept_until_it_would_overlap() {
    let folder = Folder::new();
    let rows = r#"(id: "a", prefab: "tower.ron", set: {"Position.x": 1, "Mod.x": 1}), (part: "a/bell", disabled: true)"#;
    let mut desk = Desk::open(folder.put("level.ron", rows));
    desk.assert_syncs_to(rows);
    desk.world.add::<Position>(desk.entity("a")).unwrap();
    desk.assert_syncs_to(&rows.replace(
        r#""Position.x": 1, "Mod.x": 1}"#,
        r#""Mod.x": 1}, components: {Position: (0.0, 0.0, 0.0)}"#,
    ));
}

#[test]
fn the_row_of_a_part_that_is_gone_follows_its_instance() {
    let (folder, rows) =
        (Folder::new(), "(id: \"a\", prefab: \"tower.ron\"),\n(part: \"a/bell\", disabled: true),");
    let mut desk = Desk::open(folder.put("level.ron", rows));
    let a = desk.entity("a");
    set_id(&mut desk.world, a, "b").unwrap();
    desk.assert_syncs_to(&rows.replace("\"a", "\"b"));
    desk.world.despawn(a).unwrap();
    desk.sync();
    assert!(!desk.file.text().contains("bell"));
}

#[test]
fn comments_outlast_the_overrides_and_the_instance_that_they_were_in() {
    let folder = Folder::new();
    folder.put("post.ron", r#"(id: "post", components: {Speed: 1}), (parent: "post")"#);
    let rows = "(prefab: \"post.ron\", set: { /* tuned */ \"Speed\": 2}), // west";
    let mut desk = Desk::open(folder.put("level.ron", rows));
    let (top, nameless) = (desk.level.entities()[0], desk.level.entities()[1]);
    desk.world.remove::<Speed>(top).unwrap();
    desk.sync();
    desk.world.add::<Frozen>(nameless).unwrap();
    assert_eq!(desk.sync().len(), 1);
    let text = desk.file.text();
    assert!(
        text.contains("/* tuned */") && text.contains("// west") && !text.contains("prefab"),
        "{text}"
    );
}

#[test]
fn it_warns_where_the_disk_has_moved_on() {
    let (folder, mut desk) = desk();
    let root = desk.level.root();
    folder.write("tower.ron", &TOWER.replace("\"lamp\"", "\"torch\""));
    let [warning] = &desk.file.sync(&mut desk.world, root).unwrap()[..] else { panic!("one") };
    assert!(warning.message().contains("there is no part \"a/lamp\""), "{warning}");

    folder.write("tower.ron", TOWER);
    desk.level.reload(&mut desk.world, &folder.level(ROWS).unwrap()).unwrap();
    assert_eq!(desk.sync(), []);
    let edited = folder.level(&format!("{ROWS} (prefab: \"tower.ron\")")).unwrap();
    desk.level.reload(&mut desk.world, &edited).unwrap();
    assert!(desk.sync()[0].message().contains("read the `SceneFile` again"));
}

#[test]
fn a_level_that_is_saved_into_another_folder_keeps_its_prefabs() {
    let (folder, desk) = desk();
    let (old, new) = (folder.path("level.ron"), folder.write("drafts/old/level.ron", ""));
    desk.file.write(&new).unwrap();
    assert_eq!(Scene::read(&new).unwrap(), Scene::read(old).unwrap());
    assert!(std::fs::read_to_string(new).unwrap().contains("\"../../tower.ron\""));
}

#[test]
fn a_nested_instance_that_is_moved_out_stays_an_instance() {
    let folder = Folder::new();
    let fort =
        r#"(id: "fort"), (id: "keep", parent: "fort", prefab: "tower.ron", set: {"Speed": 9})"#;
    folder.put("fort.ron", fort);
    let mut desk = Desk::open(folder.put("level.ron", r#"(id: "a", prefab: "fort.ron")"#));
    desk.world.set_parent(desk.entity("a/keep"), desk.level.root()).unwrap();
    desk.sync();
    let text = desk.file.text();
    assert!(text.contains(r#"(id: "a/keep", prefab: "tower.ron", set: {"Speed": 9.0})"#), "{text}");
    assert!(
        text.contains(r#"(part: "a/keep", removed: true)"#) && !text.contains("Health"),
        "{text}"
    );
}

#[test]
fn a_nested_instance_that_is_moved_out_keeps_the_overrides_of_the_level() {
    let folder = Folder::new();
    folder.put("fort.ron", r#"(id: "fort"), (id: "keep", parent: "fort", prefab: "tower.ron")"#);
    let gun =
        "// pinned\n(part: \"a/keep/gun\", set: {\"Quest.title\": \"Guard\" /* as it is */}),";
    let rows = format!(
        "(id: \"a\", prefab: \"fort.ron\"),\n(part: \"a/keep\", set: {{\"Speed\": 0x2}}),\n{gun}"
    );
    let mut desk = Desk::open(folder.put("level.ron", &rows));
    desk.world.set_parent(desk.entity("a/keep"), desk.level.root()).unwrap();
    desk.sync();
    let text = desk.file.text();
    assert!(text.contains(r#"(id: "a/keep", prefab: "tower.ron", set: {"Speed": 0x2})"#), "{text}");
    assert!(text.contains(gun), "{text}");
}

#[test]
fn after_a_refused_write_a_reload_keeps_the_edits_of_both_sides() {
    let folder = Folder::new();
    let mut desk = Desk::open(folder.put("level.ron", r#"(id: "a", components: {Speed: 1})"#));
    let root = desk.level.root();
    desk.world.insert(desk.entity("a"), Speed(2.0)).unwrap();
    let mine = desk.world.spawn(Frozen);
    desk.world.set_parent(mine, root).unwrap();
    desk.file.sync(&mut desk.world, root).unwrap();
    let path = folder.put("level.ron", r#"(id: "a", components: {Speed: 1}), (id: "theirs")"#);
    assert!(desk.file.write(&path).unwrap_err().to_string().contains("has changed"));

    desk.file = SceneFile::read(&path).unwrap();
    desk.level.reload(&mut desk.world, &desk.file.scene().unwrap()).unwrap();
    desk.sync();
    let text = desk.file.text();
    assert!(["Speed: 2.0", "theirs", "Frozen"].iter().all(|piece| text.contains(piece)), "{text}");
}

#[test]
fn sync_does_not_undo_a_command_that_the_level_has_not_been_reloaded_from() {
    let folder = Folder::new();
    let mut desk = Desk::open(folder.put("level.ron", r#"(id: "a", components: {Speed: 1})"#));
    desk.file.set("a", "Speed", "5").unwrap();
    let error = desk.file.sync(&mut desk.world, desk.level.root()).unwrap_err();
    assert!(error.to_string().contains("first `reload`"), "{error}");
    desk.level.reload(&mut desk.world, &desk.file.scene().unwrap()).unwrap();
    desk.world.add::<Frozen>(desk.entity("a")).unwrap();
    desk.assert_syncs_to(r#"(id: "a", components: {Speed: 5, Frozen: ()})"#);
}
