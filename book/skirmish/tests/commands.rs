//! The binary, run as a person would run it.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

/// A folder with the game's level in `level.ron`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("level.ron", skirmish::COURTYARD);
        desk
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Returns standard output and standard error.
    #[track_caller]
    fn run(&self, arguments: &str, expected_code: i32) -> [String; 2] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skirmish"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
        let printed = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(expected_code), "{printed:?}");
        printed
    }
}

#[test]
fn with_no_arguments_it_plays_its_own_level_and_the_save_plays_on() {
    let desk = Desk::new();
    let [out, _] = desk.run("", 0);
    assert!(out.contains("loaded 27 entities") && out.contains("load back the same"));
    assert!(out.contains("add::<Health>         gave Health { current: 0.0, maximum: 0.0 }"));
    assert!(out.contains("add_default::<Health> gave Health { current: 100.0, maximum: 100.0 }"));
    assert!(desk.read("out/level.svg").contains("<polyline"));
    assert!(
        desk.run("play out/saved.ron --out again --frames 50", 0)[0].contains("spawned 0 bots")
    );
}

#[test]
fn check_fails_on_errors_and_on_warnings_only_if_asked() {
    let desk = Desk::new();
    desk.write(
        "flat.ron",
        "(entities: [(id: \"a\", components: {Transform: (rotation: (w: 1))})])",
    );
    desk.write("bad.ron", "(entities: [(components: {Ligth: ()})])");
    desk.run("check level.ron --deny-warnings", 0);
    assert!(
        desk.run("check flat.ron", 0)[1]
            .contains("scale is omitted, so it is (0, 0, 0); a fresh Transform has (1, 1, 1)")
    );
    desk.run("check flat.ron --deny-warnings", 1);
    desk.run("check bad.ron --keep-unknown", 0);
    desk.run("check", 2);

    let [json, _] = desk.run("check bad.ron missing.ron flat.ron --json", 1);
    let found: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!((&found[0]["line"], &found[0]["column"]), (&1.into(), &27.into()));
    assert_eq!(
        (&found[1]["file"], &found[2]["path"]),
        (&"missing.ron".into(), &"Transform.scale".into())
    );
}

#[test]
fn edits_change_only_their_own_line() {
    let desk = Desk::new();
    desk.run("set level.ron Floor BoxCollision.friction -0.25", 0);
    assert_eq!(
        desk.read("level.ron"),
        skirmish::COURTYARD.replacen("friction: 0.6", "friction: -0.25", 1)
    );

    let before = desk.read("level.ron");
    desk.run("add level.ron Floor Health", 0);
    assert!(desk.read("level.ron").contains("Health: (current: 100.0, maximum: 100.0),"));
    desk.run("remove level.ron Floor Health", 0);
    desk.run("set level.ron Floor BoxCollision.friction icy", 1);
    assert_eq!(desk.read("level.ron"), before);
}

#[test]
fn fill_changes_no_file_unless_it_can_change_them_all() {
    let desk = Desk::new();
    desk.write("bad.ron", "(");
    desk.run("fill level.ron bad.ron --with zeroes", 1);
    assert_eq!(desk.read("level.ron"), skirmish::COURTYARD);

    let shown = desk.run("show level.ron", 0);
    assert_eq!(
        desk.run("fill level.ron --with zeroes --component Light", 0)[0],
        "level.ron: filled 8 fields\n"
    );
    assert_eq!(desk.run("show level.ron", 0), shown);
}

#[test]
fn a_cooked_level_shows_and_plays_as_its_text() {
    let desk = Desk::new();
    desk.run("cook level.ron level.bin", 0);
    desk.run("cook level.ron level.bin", 0);
    desk.run("cook level.bin level.ron", 1);
    assert_eq!(desk.run("show level.bin", 0), desk.run("show level.ron", 0));
    assert_eq!(
        desk.run("play level.bin --frames 90", 0),
        desk.run("play level.ron --frames 90", 0)
    );
    assert!(desk.run("add level.bin Floor Health", 1)[1].contains("cannot be edited"));
}

#[test]
fn components_lists_fields_docs_and_defaults() {
    let [out, _] = Desk::new().run("components", 0);
    assert!(out.contains("    range: f32  // How far it reaches, in metres.\n"));
    assert!(out.contains("    default: (current: 100.0, maximum: 100.0)\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn edit_says_what_it_lacks() {
    let lack = if cfg!(feature = "editor") { "needs a display" } else { "--features editor" };
    assert!(Desk::new().run("edit level.ron", 1)[1].contains(lack));
}
