//! Files outlive the code. This is a program of its own, since a program has one revision.
//!
//! Each pair of files in `saves` was written by the game as it was at that revision.

mod game;
mod instances;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use game::*;
use vixen_ecs::prelude::*;
use vixen_scene::cli::SceneCommand;
use vixen_scene::{Loader, Scene, SceneFile};

const SAVES: [(&str, &[u8]); 6] = [
    ("0.ron", include_bytes!("saves/revision-0.ron")),
    ("0.bin", include_bytes!("saves/revision-0.bin")),
    ("1.ron", include_bytes!("saves/revision-1.ron")),
    ("1.bin", include_bytes!("saves/revision-1.bin")),
    ("2.ron", include_bytes!("saves/revision-2.ron")),
    ("2.bin", include_bytes!("saves/revision-2.bin")),
];

const LEVEL: &str = r#"// The bridge.
(
    entities: [
        (
            id: "troll", // he never leaves
            components: {
                Health: (current: 0x28, armour: 0.50, luck: 1), // tough
                Loot: (9, 2, "club"),
            },
        ),
    ],
)
"#;

const FAILING: &str = "(entities: [\n  (),\n  (id: \"hare\", components: {Speed: \"fast\"}),\n])";

fn run(subcommand: &str, files: &[&Path]) -> ExitCode {
    #[derive(Parser)]
    enum Command {
        #[command(flatten)]
        Scene(SceneCommand),
    }

    let files = files.iter().map(|path| path.to_str().unwrap());
    let Command::Scene(command) =
        Command::parse_from(["game", subcommand].into_iter().chain(files));
    command.run()
}

#[track_caller]
fn assert_is_the_save(scene: &Scene) {
    let mut world = World::new();
    let level = scene.spawn(&mut world);
    let [hero, troll] = ["hero", "troll"].map(|id| level.entity(id).unwrap());
    assert_eq!(
        world.query::<(&Health, &Armour, &Speed, &Mood)>().get(hero),
        Some((&Health { current: 9.0 }, &Armour(0.1), &Speed { metres: 2.5 }, &Mood::Calm))
    );
    assert_eq!(world.get(troll), Some(&Mood::Angry(hero)));
    assert_eq!(world.get::<Armour>(troll).unwrap().0.to_bits(), ARMOUR_BITS);
    assert_eq!(world.resource(), Ok(&Purse { gold: 12, owner: hero }));
}

/// Its shortest decimal gives another `f32` if it is read as an `f64` first.
const ARMOUR_BITS: u32 = 0x15AE_43FD;

#[test]
fn the_saves_of_every_revision_load_with_the_right_values() {
    for (_, bytes) in SAVES {
        let scene = Scene::from_bytes(bytes).unwrap();
        assert_is_the_save(&scene);
        assert!(scene.to_ron().contains("revision: 5,"));
        // What is written now is not migrated again.
        assert_is_the_save(&Scene::from_ron(&scene.to_ron()).unwrap());
        assert_is_the_save(&Scene::from_bytes(&scene.to_bytes()).unwrap());
    }
}

#[test]
fn upgrade_rewrites_both_formats_once() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in SAVES {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        assert_eq!(run("upgrade", &[&path]), ExitCode::SUCCESS);
        let upgraded = fs::read(&path).unwrap();
        assert!(upgraded != bytes && upgraded[0] == bytes[0]);
        assert_is_the_save(&Scene::from_bytes(&upgraded).unwrap());

        assert_eq!(run("upgrade", &[&path]), ExitCode::SUCCESS);
        assert_eq!(fs::read(&path).unwrap(), upgraded);
    }
}

#[test]
fn upgrade_keeps_comments_and_spellings() {
    let mut file = SceneFile::from_ron(LEVEL);
    assert!(file.check().unwrap()[0].message().contains("upgrade"));
    assert_eq!(file.upgrade(), Ok(true));
    insta::assert_snapshot!(file.text());
    assert_eq!(file.check().unwrap(), []);
}

#[test]
fn a_failing_migration_gives_a_placed_error_and_changes_no_file() {
    let error = Scene::from_ron(FAILING).unwrap_err();
    let [only] = error.diagnostics() else { panic!("{error}") };
    assert_eq!((only.line(), only.column(), only.entity()), (3, 3, Some("hare")));
    let cause = "cannot read `Speed`: expected a number for `u8`, found `\"fast\"`";
    assert_eq!(only.message(), format!("the migration to revision 2 failed: {cause}"));

    let folder = tempfile::tempdir().unwrap();
    let [good, bad] = ["good.ron", "bad.ron"].map(|name| folder.path().join(name));
    fs::write(&good, LEVEL).and(fs::write(&bad, FAILING)).unwrap();
    assert_eq!(run("upgrade", &[&good, &bad]), ExitCode::FAILURE);
    assert_eq!([good, bad].map(|path| fs::read_to_string(path).unwrap()), [LEVEL, FAILING]);
}

#[test]
fn an_error_after_the_migrations_is_placed_in_the_file_as_it_is() {
    let error = Scene::from_ron(&LEVEL.replace("\"club\"", "true")).unwrap_err();
    let first = &error.diagnostics()[0];
    assert_eq!((first.line(), first.column(), first.path()), (8, 30, Some("Loot.1")));
}

#[test]
fn a_newer_revision_is_refused() {
    let mut bytes = Scene::from_ron(LEVEL).unwrap().to_bytes();
    bytes[36] = 6;
    let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[20..]);
    bytes[12..20].copy_from_slice(&checksum.to_le_bytes());
    for bytes in [&bytes[..], b"(entities: [(components: {New: 1})], revision: 6)"] {
        let error = Scene::from_bytes(bytes).unwrap_err();
        assert!(error.diagnostics()[0].message().contains("revision 6"), "{error}");
    }
}

#[test]
fn each_prefab_is_at_its_own_revision() {
    let level = r#"(revision: 5, entities: [(prefab: "troll.ron", set: {"Armour": 2}, components: {Speed: (metres: 1)})])"#;
    let mut loader =
        Loader::from_fn(move |path| Ok(if path == "troll.ron" { LEVEL } else { level }.into()));
    let mut world = World::new();
    loader.load("level.ron").unwrap().spawn(&mut world);
    assert_eq!(
        world.query::<(&Armour, &Loot)>().single(),
        Ok((&Armour(2.0), &Loot(2, "club".into())))
    );
}

#[test]
fn an_edit_or_a_sync_upgrades_an_old_file_first() {
    let (mut edited, mut synced, mut world) =
        (SceneFile::from_ron(LEVEL), SceneFile::from_ron(LEVEL), World::new());
    edited.set("troll", "Armour", "3.0").unwrap();

    let level = synced.scene().unwrap().spawn(&mut world);
    synced.sync(&mut world, level.root()).unwrap();
    assert_eq!(synced.text(), LEVEL);
    world.insert(level.entities()[0], Armour(3.0)).unwrap();
    synced.sync(&mut world, level.root()).unwrap();

    assert_eq!(edited.text(), synced.text());
    assert_eq!(edited.scene().unwrap(), Scene::capture(&world, level.root()).unwrap());
}

#[test]
fn flags_axes_and_foreign_values_stay_where_they_were() {
    let text = "(entities: [(disabled_components: [Speed, Lamp], components: {
        Speed: 5, Lamp: (at: (1, 2, 3), colours: Some(((4, 5), '\\n')))})])";
    let (scene, mut world) = (Scene::from_ron(text).unwrap(), World::new());
    let lamp = scene.spawn(&mut world).entities()[0];
    let expected = Lamp { at: [1.0, 0.0, 3.0].into(), height: 2.0, colours: ((4, 5), '\n').into() };
    assert_eq!(world.get(lamp), Some(&expected));
    assert!(
        !world.is_component_enabled::<Speed>(lamp) && !world.is_component_enabled::<Lamp>(lamp)
    );
    assert_eq!(Scene::from_ron(&scene.to_ron().replace('\n', "\r\n")), Ok(scene));
}

#[test]
fn a_file_with_a_misspelt_component_is_not_stamped_and_can_be_mended() {
    let text = LEVEL.replace("Loot", "Lot");
    let mut file = SceneFile::from_ron(&text);
    for outcome in [file.upgrade().map(drop), file.set("troll", "Armour", "1")] {
        assert!(outcome.unwrap_err().to_string().contains("did you mean `Loot`?"));
    }
    assert_eq!(file.text(), text);

    for (text, id, component) in [(&*text, "troll", "Lot"), (FAILING, "hare", "Speed")] {
        let mut file = SceneFile::from_ron(text);
        file.remove(id, component).unwrap();
        assert_eq!(file.upgrade(), Ok(true));
    }
}

#[test]
fn a_reference_may_become_an_edge() {
    for id in ["lord", "7", "a.b"] {
        let text = format!(
            "(entities: [(id: {id:?}, components: {{Vassal: (lord: None)}}),
                (components: {{Vassal: (lord: {id:?}, tithe: 3)}})])"
        );
        let mut file = SceneFile::from_ron(&text);
        assert_eq!(file.upgrade(), Ok(true));
        for text in [&text, file.text()] {
            let mut world = World::new();
            let level = Scene::from_ron(text).unwrap().spawn(&mut world);
            let [lord, vassal] = level.entities()[..] else { panic!("two entities") };
            assert!(world.relations().sources(lord).eq([(vassal, &Serves { tithe: 3 })]));
        }
    }
}

#[test]
fn the_readers_places_follow_unread_events_through_a_migration() {
    let text = r#"(revision: 3, resources: {
        "VixenEvents<Blow>": [(), (force: 7)],
        VixenSave: (events: {"Blow": (readers: [(system: "hurt", at: 1)])}),
    })"#;
    let hurt = |mut hits: EventReader<Hit>, mut taken: ResMut<Vec<Hit>>| {
        taken.extend(hits.read().cloned());
    };
    let mut world = World::new();
    world.insert_resource(Vec::<Hit>::new());
    Scene::from_ron(text).unwrap().spawn(&mut world);
    Schedule::new().add_system(hurt.named("hurt")).run(&mut world).unwrap();
    assert_eq!(world.resource(), Ok(&vec![Hit { damage: 7 }]));
}

fn migrated(keys: &str) -> String {
    Scene::from_ron(&format!("(entities: [({keys})])")).unwrap().to_ron()
}

#[test]
fn a_typed_read_takes_every_spelling_and_drops_none() {
    for speed in ["120", "120.0", "(120)", "0x78"] {
        assert!(
            migrated(&format!("components: {{Speed: {speed}}}")).contains("metres: 12.0"),
            "{speed}"
        );
    }
    let error =
        Scene::from_ron("(resources: {Purse: (silver: 99999999999999999999)})").unwrap_err();
    assert!(error.to_string().contains("out of range for `u32`"), "{error}");
}

#[test]
fn a_field_is_found_by_its_alias_and_an_array_may_become_a_list() {
    assert!(
        migrated("components: {Path: (tail: 1, fixed: (7, 8))}")
            .contains("Path: (last: 2, stops: [7, 8])")
    );
}

#[test]
fn a_tag_that_a_later_migration_sets_is_enabled() {
    let text = migrated(r#"id: "banner", disabled_components: [Shadow], components: {Shadow: ()}"#);
    assert!(text.contains("Flag: ()") && !text.contains("disabled"), "{text}");
}

#[test]
fn no_edit_stamps_an_old_file_that_has_an_error() {
    for typo in ["Sped: 25", "Health: (armor: 2)"] {
        let text = format!(r#"(entities: [(id: "a", components: {{{typo}}}), (id: "b")])"#);
        let mut file = SceneFile::from_ron(&text);
        _ = file.create("c", None);
        _ = file.rename("b", "d");
        _ = file.reparent("a", Some("b"));
        _ = file.set_enabled("b", None, false);
        file.delete("b").unwrap();
        let mended = file.text().replace("Sped", "Speed").replace("armor", "armour");
        let loaded = Scene::from_ron(&mended).unwrap().to_ron();
        assert!(loaded.contains("metres: 2.5") || loaded.contains("Armour: 2.0"), "{loaded}");
    }
}
