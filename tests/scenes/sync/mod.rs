//! Saving a world into the file that it came from.

pub mod random;

use std::fs;

use vixen_ecs::prelude::*;
use vixen_scene::{Diagnostic, ReadOptions, Scene, SceneFile, SceneInstance, id_of, set_id};

use crate::components::*;

const OPTIONS: ReadOptions = ReadOptions::new().keep_unknown(true);

/// A level that is open in an editor.
struct Desk {
    file: SceneFile,
    world: World,
    level: SceneInstance,
}

impl Desk {
    fn open(text: &str) -> Self {
        let path = tempfile::NamedTempFile::new().unwrap();
        fs::write(&path, text).unwrap();
        let (file, mut world) = (SceneFile::read_with(&path, OPTIONS).unwrap(), World::new());
        let level = file.scene().unwrap().spawn(&mut world);
        Self { file, world, level }
    }

    fn entity(&self, id: &str) -> Entity {
        self.level.entity(id).unwrap()
    }

    fn get<T: Component>(&mut self, id: &str) -> &mut T {
        self.world.get_mut(self.entity(id)).unwrap()
    }

    fn spawn_under(&mut self, parent: Entity, bundle: impl Bundle) -> Entity {
        let entity = self.world.spawn(bundle);
        self.world.set_parent(entity, parent).unwrap();
        entity
    }

    /// Also asserts that the text then loads as the world, and that a second sync changes nothing.
    #[track_caller]
    fn sync(&mut self) -> Vec<Diagnostic> {
        let warnings = self.file.sync(&mut self.world, self.level.root()).unwrap();
        let text = self.file.text().to_owned();
        assert_eq!(
            OPTIONS.from_ron(&text).unwrap(),
            Scene::capture(&self.world, self.level.root()).unwrap(),
            "{text}"
        );
        self.file.sync(&mut self.world, self.level.root()).unwrap();
        assert_eq!(self.file.text(), text);
        warnings
    }
}

const LEVEL: &str = r#"#![type = "Level"]
(entities: [
    // The yard.

    // About the gate.
    (
        id: "gate",
        components: {
            Light: (colour: Vec3(1, .5, 0x0)), // Beside its light.
            Quest: (giver: "key", steps: [
                Idle, // First.
                Reach(tries: 0x2),
            ]),
        },
    ), // After the gate.
    (id: "lamp", parent: "gate", components: {Speed: (1e3), Ammo: {Pistol: ()}}),
    // About the key.
    /* Before it. */ (id: "key", kind: Tank),
    (components: {Mod: "key"})
    // At the end.
])
"#;

/// Asserts that `edit` makes exactly these replacements, whatever the line ends.
#[track_caller]
fn assert_sync(edit: impl Fn(&mut Desk), changes: &[(&str, &str)]) {
    let expected = changes.iter().fold(LEVEL.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    for line_end in ["\n", "\r\n"] {
        let mut desk = Desk::open(&LEVEL.replace('\n', line_end));
        edit(&mut desk);
        desk.sync();
        assert_eq!(desk.file.text(), expected.replace('\n', line_end));
    }
}

#[test]
fn no_edit_changes_no_byte() {
    assert_sync(|_| {}, &[]);
    for text in [SAMPLE, "()", "(version: 1)", "(entities: [])", "(entities:[(),()])"] {
        let mut desk = Desk::open(text);
        assert_eq!((desk.sync().len(), desk.file.text()), (0, text));
    }
}

#[test]
fn a_changed_component_gets_every_field_and_keeps_its_spelling() {
    assert_sync(|desk| desk.get::<Speed>("lamp").0 = 2.0, &[("(1e3)", "(2.0)")]);
    assert_sync(
        |desk| desk.get::<Light>("gate").colour.x = 3.0,
        &[("(1, .5, 0x0))", "(3.0, .5, 0x0), kind: Point, flicker: None)")],
    );
    assert_sync(
        |desk| desk.get::<Health>("key").maximum = 9.0,
        &[("Tank)", "Tank, components: {Health: (current: 0.0, maximum: 9.0)})")],
    );
}

#[test]
fn the_other_elements_of_a_list_keep_their_text() {
    let filled = [
        ("0x2)", "0x2, at: (0.0, 0.0, 0.0), speed: 0.0)"),
        ("]),", "], title: \"\", reward: None),"),
    ];
    let added = ("First.\n", "First.\n                Defeat(None),\n");
    assert_sync(
        |desk| desk.get::<Quest>("gate").steps.insert(1, Step::Defeat(Entity::NONE)),
        &[filled[0], filled[1], added],
    );
    assert_sync(
        |desk| _ = desk.get::<Quest>("gate").steps.remove(0),
        &[filled[0], filled[1], ("Idle, ", "")],
    );
}

#[test]
fn components_keys_and_flags_come_and_go() {
    let edit = |desk: &mut Desk| {
        let (gate, lamp) = (desk.entity("gate"), desk.entity("lamp"));
        desk.world.add::<Frozen>(gate).unwrap();
        desk.world.set_enabled(gate, false).unwrap();
        desk.world.remove::<Speed>(lamp).unwrap();
        desk.world.isotopes_mut::<Ammo>().add(lamp, Slot::Primary).unwrap();
        desk.world.set_component_enabled::<Health>(desk.entity("key"), false).unwrap();
    };
    assert_sync(
        edit,
        &[
            ("]),\n", "]),\n            Frozen: (),\n"),
            ("\"gate\",\n", "\"gate\",\n        disabled: true,\n"),
            ("Speed: (1e3), Ammo: {Pistol: ()", "Ammo: {Pistol: (), Primary: (rounds: 0)"),
            ("Tank)", "Tank, disabled_components: [Health])"),
        ],
    );
}

#[test]
fn a_rename_changes_only_the_id_and_what_names_it() {
    let rename = |desk: &mut Desk| {
        for (old, new) in [("gate", "key 2"), ("key", "gate")] {
            let entity = desk.entity(old);
            set_id(&mut desk.world, entity, new).unwrap();
        }
    };
    assert_sync(
        rename,
        &[
            ("id: \"gate\"", "id: \"key 2\""),
            ("parent: \"gate\"", "parent: \"key 2\""),
            ("id: \"key\"", "id: \"gate\""),
            ("giver: \"key\"", "giver: \"gate\""),
        ],
    );
}

#[test]
fn an_entity_moves_with_its_comments_only_if_its_siblings_need_that() {
    assert_sync(
        |desk| desk.world.set_parent(desk.entity("key"), desk.entity("gate")).unwrap(),
        &[("\"key\", kind", "\"key\", parent: \"gate\", kind")],
    );
    let gate = &LEVEL
        [LEVEL.find("    // About the gate").unwrap()..LEVEL.find("    (id: \"lamp").unwrap()];
    let to_the_end = |desk: &mut Desk| {
        desk.world.set_parent(desk.entity("gate"), Entity::NONE).unwrap();
        desk.world.set_parent(desk.entity("gate"), desk.level.root()).unwrap();
    };
    assert_sync(to_the_end, &[(gate, ""), ("\"key\"})\n", &format!("\"key\"}}),\n{gate}"))]);
}

#[test]
fn a_new_entity_goes_beside_its_siblings() {
    let spawn = |desk: &mut Desk| {
        desk.spawn_under(desk.level.root(), Frozen);
        desk.spawn_under(desk.entity("gate"), Speed(1.0));
    };
    assert_sync(
        spawn,
        &[
            ("()}}),\n", "()}}),\n    (parent: \"gate\", components: {Speed: 1.0}),\n"),
            ("\"key\"})\n", "\"key\"}),\n    (components: {Frozen: ()}),\n"),
        ],
    );
    for (empty, expected) in [
        ("()", "(entities: [\n    (),\n])"),
        ("(entities: [(id: \"a\")])", "(entities: [(id: \"a\"),\n    (),\n])"),
    ] {
        let mut desk = Desk::open(empty);
        desk.spawn_under(desk.level.root(), ());
        desk.sync();
        assert_eq!(desk.file.text(), expected);
    }
}

#[test]
fn a_deleted_entity_takes_only_its_own_lines_and_is_reported_where_it_was_named() {
    let mut desk = Desk::open(LEVEL);
    desk.world.despawn(desk.entity("key")).unwrap();
    let warnings = desk.sync();
    let places: Vec<_> = warnings.iter().map(|it| (it.entity(), it.path())).collect();
    assert_eq!(places, [(Some("gate"), Some("Quest.giver")), (None, Some("Mod"))]);
    let text = desk.file.text();
    assert!(text.contains("giver: None") && text.contains("// About the key.\n    (components"));
    assert!(!text.contains("Before it"));
    assert_eq!(desk.sync(), []);
}

#[test]
fn a_delete_that_is_undone_after_a_sync_gives_the_same_bytes() {
    let mut desk = Desk::open(LEVEL);
    let before = desk.world.snapshot();
    for doomed in [desk.entity("gate"), desk.level.entities()[3], desk.entity("key")] {
        desk.world.despawn(doomed).unwrap();
        desk.sync();
    }
    assert!(
        desk.file.text().contains("// About the gate.\n    // About the key.\n    // At the end")
    );
    desk.world.restore(&before);
    desk.sync();
    assert_eq!(desk.file.text(), LEVEL);
}

#[test]
fn a_world_that_came_from_elsewhere_is_matched_by_ids_and_values() {
    let mut desk = Desk::open(LEVEL);
    let cooked = desk.file.scene().unwrap().to_bytes();
    desk.level = OPTIONS.from_bytes(&cooked).unwrap().spawn(&mut desk.world);
    desk.sync();
    assert_eq!(desk.file.text(), LEVEL);
}

#[test]
fn edits_of_the_text_and_of_the_world_mix() {
    let mut desk = Desk::open(LEVEL);
    desk.spawn_under(desk.level.root(), Frozen);
    desk.sync();
    desk.file.set("lamp", "Speed", "5").unwrap();
    desk.level = desk.file.scene().unwrap().spawn(&mut desk.world);
    let (before, key) = (desk.file.text().to_owned(), desk.entity("key"));
    desk.world.despawn(desk.level.entities()[3]).unwrap();
    set_id(&mut desk.world, key, "k").unwrap();
    desk.sync();
    assert_eq!(
        desk.file.text(),
        before.replace("    (components: {Mod: \"key\"}),\n", "").replace("\"key\"", "\"k\"")
    );
}

#[test]
fn a_value_that_would_change_what_its_brackets_mean_is_printed_whole() {
    #[derive(Clone, bytemuck::Zeroable, Component)]
    struct Maybe(Opt<[Entity; 1]>);

    let mut desk = Desk::open(&one("Maybe: (\"e\")"));
    desk.get::<Maybe>("e").0 = Opt::Some([Entity::NONE]);
    desk.sync();
    assert_eq!(desk.file.text(), one("Maybe: Some((None))"));
}

#[test]
fn a_refused_sync_changes_nothing() {
    let mut desk = Desk::open(LEVEL);
    let mut broken = SceneFile::from_ron(&one("Speed: fast"));
    let error = broken.sync(&mut desk.world, desk.level.root()).unwrap_err();
    assert!(error.to_string().contains("found `fast`"), "{error}");
    assert_eq!(broken.text(), one("Speed: fast"));

    #[derive(Clone, bytemuck::Zeroable, Component)]
    struct Unregistered<T>(T);

    let nameless = desk.spawn_under(desk.level.root(), ());
    desk.spawn_under(nameless, Unregistered(1_u8));
    let error = desk.file.sync(&mut desk.world, desk.level.root()).unwrap_err();
    assert!(error.to_string().contains("register_component!"), "{error}");
    assert_eq!((desk.file.text(), id_of(&desk.world, nameless)), (LEVEL, None));
}

/// Merges two branches of `base` with git, keeping both sides of a conflict if asked to.
fn merge(base: &str, branches: [fn(&mut Desk); 2], keeps_both: bool) -> (World, SceneInstance) {
    let folder = tempfile::tempdir().unwrap();
    let [ours, theirs] = branches.map(|edit| {
        let mut desk = Desk::open(base);
        edit(&mut desk);
        desk.sync();
        desk.file.text().to_owned()
    });
    let mut git = std::process::Command::new("git");
    git.current_dir(&folder).args(["merge-file", "-p"]).args(keeps_both.then_some("--union"));
    for (name, text) in [("ours", &*ours), ("base", base), ("theirs", &theirs)] {
        fs::write(folder.path().join(name), text).unwrap();
        git.arg(name);
    }
    load(&String::from_utf8(git.output().unwrap().stdout).unwrap())
}

#[test]
fn two_branches_that_each_add_an_entity_can_keep_both() {
    let ours = |desk: &mut Desk| _ = desk.spawn_under(desk.level.root(), (Frozen, Speed(1.0)));
    let theirs = |desk: &mut Desk| _ = desk.spawn_under(desk.level.root(), (Frozen, Speed(2.0)));
    let (world, level) = merge(SAMPLE, [ours, theirs], true);
    let speeds = level.entities()[4..].iter().map(|&entity| world.get::<Speed>(entity).unwrap().0);
    assert!(speeds.eq([1.0, 2.0]));
}

#[test]
fn two_branches_that_each_link_to_a_nameless_entity_keep_both_links() {
    fn link(desk: &mut Desk, holder: &str, target: usize) {
        desk.get::<Quest>(holder).giver = desk.level.entities()[target];
    }

    let twin = "(components: {Frozen: ()})";
    let base = format!(
        "(entities: [(id: \"a\", components: {{Quest: ()}}), {twin}, {twin}, (id: \"b\", components: {{Quest: ()}})])"
    );
    let base = Scene::from_ron(&base).unwrap().to_ron();
    let (world, level) =
        merge(&base, [|desk| link(desk, "a", 1), |desk| link(desk, "b", 2)], false);
    let givers = ["a", "b"].map(|id| world.get::<Quest>(level.entity(id).unwrap()).unwrap().giver);
    assert_eq!(givers, level.entities()[1..3]);
}

#[test]
fn a_reference_that_goes_with_its_component_is_not_renamed_too() {
    let row = r#"(id: "a", disabled: true, components: {Escort: None, Grudge: {1: "a"}})"#;
    let mut file = SceneFile::from_ron(&format!("(entities: [{row}])"));
    let mut world = World::new();
    let level = file.scene().unwrap().spawn(&mut world);
    let entity = level.entity("a").unwrap();
    set_id(&mut world, entity, "b").unwrap();
    world.set_enabled(entity, true).unwrap();
    for name in ["Escort", "Grudge[1]"] {
        world.remove_by_name(entity, name).unwrap();
    }
    file.sync(&mut world, level.root()).unwrap();
    assert_eq!(file.text(), r#"(entities: [(id: "b")])"#);
}
