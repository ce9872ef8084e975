//! The commands that add, move, name and show entities.

use crate::{COURTYARD, Desk};

#[test]
fn a_level_is_built_from_nothing() {
    let desk = Desk::new();
    for command in [
        "new cave.ron",
        "create cave.ron hall",
        "create cave.ron shrine --prefab props/shrine.ron --parent hall",
        "create cave.ron rat --parent shrine/Roof",
        "add cave.ron hall Transform",
        "disable cave.ron shrine/Lamp Light",
        "delete cave.ron shrine/Pillar2",
        "reparent cave.ron shrine",
        "rename cave.ron shrine altar",
        "disable cave.ron hall",
        "check cave.ron",
    ] {
        desk.run(command, 0);
    }
    let text = desk.read("cave.ron");
    for expected in [
        "version: 3",
        r#"(id: "altar", prefab: "props/shrine.ron")"#,
        r#"(part: "altar/Lamp", disabled_components: [Light])"#,
        r#"(part: "altar/Pillar2", removed: true)"#,
        r#"parent: "altar/Roof""#,
        "disabled: true",
    ] {
        assert!(text.contains(expected), "{expected} is not in {text}");
    }
}

#[test]
fn a_command_and_its_opposite_leave_the_bytes() {
    let desk = Desk::new();
    for commands in [
        ["create level.ron well", "delete level.ron well"],
        ["create level.ron well --prefab props/lamp.ron", "delete level.ron well"],
        ["rename level.ron Shrine Altar", "rename level.ron Altar Shrine"],
        ["reparent level.ron Dusk Sun", "reparent level.ron Dusk"],
        ["disable level.ron Sun", "enable level.ron Sun"],
        ["disable level.ron Sun Light", "enable level.ron Sun Light"],
        ["disable level.ron Shrine", "enable level.ron Shrine"],
        ["disable level.ron Shrine/Roof", "enable level.ron Shrine/Roof"],
        ["disable level.ron Shrine/Lamp Light", "enable level.ron Shrine/Lamp Light"],
    ] {
        desk.run(commands[0], 0);
        assert_ne!(desk.read("level.ron"), COURTYARD);
        desk.run(commands[1], 0);
        assert_eq!(desk.read("level.ron"), COURTYARD, "{commands:?}");
    }
}

#[test]
fn a_refusal_names_its_cause_and_changes_nothing() {
    let desk = Desk::new();
    for (command, cause) in [
        ("new level.ron", "the file exists"),
        ("new maps/cave.ron", "the folder maps does not exist"),
        (r#"create level.ron """#, "the new id is empty"),
        (r#"rename level.ron Sun """#, "the new id is empty"),
        ("create level.ron Sun", "already has the id \"Sun\""),
        ("create level.ron a --parent Sunn", "did you mean \"Sun\"?"),
        ("create level.ron a --prefab props/none.ron", "none.ron"),
        ("create props/wall.ron a --prefab props/lamp.ron", "write `lamp.ron`"),
        ("delete level.ron Flor", "did you mean \"Floor\"?"),
        ("rename level.ron Sun Floor", "another entity has the id \"Floor\""),
        ("rename level.ron Shrine/Roof Lid", "is a part, which its prefab names"),
        ("reparent level.ron Shrine Shrine/Roof", "\"Shrine/Roof\" lies under \"Shrine\""),
        ("disable level.ron Sun Health", "has no `Health`"),
        ("show level.ron Sunn", "did you mean \"Sun\"?"),
        ("components Lihgt", "did you mean `Light`?"),
    ] {
        let [_, error] = desk.run(command, 1);
        assert!(error.contains(cause), "{command}: {error}");
        assert_eq!(desk.read("level.ron"), COURTYARD);
    }
}

#[test]
fn rename_mends_the_files_that_name_the_part_at_any_depth() {
    let desk = Desk::new();
    let world = r#"(entities: [
        (id: "yard", prefab: "yard.ron"), // "yard/Shrine/Lamp" is only a comment here.
        (part: "yard/Shrine/Lamp", set: {"CarriedBy[yard/Shrine/Lamp]": ()}),
        (id: "moth", parent: "yard/Shrine/Lamp", components: {CarriedBy: {"yard/Shrine/Lamp": ()}}),
        (id: "Lamp", components: {VfxEmitter: (effect: "yard/Shrine/Lamp"), FromAMod: "yard/Shrine/Lamp"}),
    ])"#;
    let yard = r#"(entities: [(id: "top"), (id: "Shrine", parent: "top", prefab: "props/shrine.ron"),
        (part: "Shrine/Lamp", components: {CarriedBy: {"top": ()}})])"#;
    desk.write("world.ron", world);
    desk.write("yard.ron", yard);
    let [_, warning] =
        desk.run("rename props/shrine.ron Lamp Torch level.ron world.ron yard.ron", 0);
    assert!(warning.contains("`FromAMod` mentions \"yard/Shrine/Lamp\""), "{warning}");
    assert_eq!(desk.read("level.ron"), COURTYARD.replace("Shrine/Lamp", "Shrine/Torch"));
    assert_eq!(desk.read("yard.ron"), yard.replace("Lamp", "Torch"));
    let lines = world.lines().enumerate();
    let mended = lines
        .map(|(at, line)| line.replace("Lamp", if matches!(at, 2 | 3) { "Torch" } else { "Lamp" }));
    assert!(desk.read("world.ron").lines().eq(mended), "{}", desk.read("world.ron"));
    desk.run("check world.ron level.ron --keep-unknown", 0);
}

#[test]
fn rename_tells_a_removed_part_from_the_entity_that_has_its_id() {
    for (rename, part, own) in [
        ("rename level.ron Shrine/Roof Canopy", "Shrine/Roof", "Canopy"),
        ("rename level.ron Shrine Altar", "Altar/Roof", "Shrine/Roof"),
    ] {
        let desk = Desk::new();
        for command in ["reparent level.ron Shrine/Roof", rename, "check level.ron"] {
            desk.run(command, 0);
        }
        let text = desk.read("level.ron");
        assert!(text.contains(&format!("(part: {part:?}, removed: true)")), "{text}");
        assert!(text.contains(&format!("id: {own:?}")), "{text}");
    }
}

#[test]
fn delete_takes_out_the_overrides_of_a_part_that_the_prefab_has_lost() {
    let desk = Desk::new();
    desk.write("props/shrine.ron", &desk.read("props/shrine.ron").replace("\"Lamp\"", "\"Torch\""));
    desk.run("check level.ron", 1);
    desk.run("delete level.ron Shrine/Lamp", 0);
    desk.run("check level.ron", 0);
    assert!(
        desk.read("level.ron")
            .lines()
            .eq(COURTYARD.lines().filter(|it| !it.contains("Shrine/Lamp")))
    );
}

#[test]
fn rename_writes_no_file_unless_it_can_mend_them_all() {
    let (desk, broken) = (Desk::new(), "(entities: [");
    desk.write("broken.ron", broken);
    let shrine = desk.read("props/shrine.ron");
    desk.run("rename props/shrine.ron Lamp Torch level.ron broken.ron", 1);
    assert_eq!((desk.read("props/shrine.ron"), desk.read("level.ron")), (shrine, COURTYARD.into()));
}

#[test]
fn show_and_components_print_only_what_is_named() {
    let desk = Desk::new();
    let [lamp, _] = desk.run("show level.ron Shrine/Lamp", 0);
    assert!(lamp.contains("position: (0.0, 2.6, 2.0)") && lamp.contains("intensity: 900.0"));
    assert_eq!(lamp.matches("id: ").count(), 1);
    let [collision, _] = desk.run("components BoxCollision", 0);
    assert!(collision.contains("friction: f32 (from 0 to 1)") && !collision.contains("Light"));
}

#[test]
fn commands_that_run_at_once_all_take_effect() {
    let desk = Desk::new();
    std::thread::scope(|scope| {
        for number in 0..8 {
            let desk = &desk;
            scope.spawn(move || desk.run(&format!("create level.ron crowd{number}"), 0));
        }
    });
    assert_eq!(desk.read("level.ron").matches("crowd").count(), 8);
}
