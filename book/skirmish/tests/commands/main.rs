//! The binary, run as a person would run it.

mod entities;
mod project;

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::process::Command;

use skirmish::assets::FILES;
use tempfile::TempDir;

const COURTYARD: &str = FILES[0].1;

/// A folder with the game's level in `level.ron`, and its prefabs.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("level.ron", COURTYARD);
        fs::create_dir(desk.0.path().join("props")).unwrap();
        FILES[1..].iter().for_each(|(path, text)| desk.write(path, text));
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
        command
            .args(arguments.split_whitespace().map(|it| it.trim_matches('"')))
            .current_dir(self.0.path());
        let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
        let printed = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(expected_code), "{printed:?}");
        printed
    }
}

#[test]
fn with_no_arguments_it_plays_its_own_level_and_the_save_plays_on() {
    let desk = Desk(tempfile::tempdir().unwrap());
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
    assert_eq!(desk.read("level.ron"), COURTYARD.replacen("friction: 0.6", "friction: -0.25", 1));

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
    assert_eq!(desk.read("level.ron"), COURTYARD);

    let shown = desk.run("show level.ron", 0);
    assert_eq!(
        desk.run("fill level.ron --with zeroes --component Light", 0)[0],
        "level.ron: filled 2 fields\n"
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
fn show_prints_a_binary_scene_of_types_that_the_program_lacks() {
    let desk = Desk::new();
    fs::write(
        desk.0.path().join("old.bin"),
        include_bytes!("../../../../tests/samples/version-2.bin"),
    )
    .unwrap();
    let [out, warning] = desk.run("show old.bin", 0);
    assert!(
        out.contains("Purse: (gold: 12, owner: \"player\")") && out.contains("\"arrow\": 20"),
        "{out}"
    );
    assert!(warning.contains("warning"));
}

#[test]
fn check_reports_a_problem_once_and_in_the_prefab_that_has_it() {
    let desk = Desk::new();
    desk.write("props/wall.ron", &desk.read("props/wall.ron").replace("friction", "fiction"));
    let [out, errors] = desk.run("check level.ron props/wall.ron ./props/screen.ron", 1);
    assert_eq!(out, "checked 3 files: 1 error, 0 warnings\n");
    assert!(
        errors.contains("props/wall.ron:9:") && errors.contains("named at level.ron:13"),
        "{errors}"
    );

    desk.write("props/wall.ron", "(entities: [(prefab: \"screen.ron\")])");
    let [json, _] = desk.run("check props/wall.ron props/screen.ron --json", 1);
    let found: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
    assert_eq!((found.len(), &found[0]["chain"][0]["file"]), (1, &"props/wall.ron".into()));
}

#[test]
fn set_on_a_part_writes_an_override_and_leaves_the_prefab() {
    let desk = Desk::new();
    desk.run("set level.ron Shrine/Roof BoxCollision.friction 0.6", 0);
    let row = "        (part: \"Shrine/Roof\", set: {\"BoxCollision.friction\": 0.6}),\n";
    assert!(desk.read("level.ron").contains(row));
    assert_eq!(desk.read("level.ron").replace(row, ""), COURTYARD);
    assert!(!desk.run("show level.ron", 0)[0].contains("prefab"));
}

#[test]
fn a_watched_match_takes_each_save_and_plays_on_after_a_broken_one() {
    let (desk, (output, input)) = (Desk::new(), io::pipe().unwrap());
    let mut game = Command::new(env!("CARGO_BIN_EXE_skirmish"))
        .args(["play", "level.ron", "--watch", "--frames", "3000"])
        .current_dir(desk.0.path())
        .stdout(input.try_clone().unwrap())
        .stderr(input)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(output).lines().map(Result::unwrap);
    let mut says = |wanted: &str| lines.any(|line| line.contains(wanted));
    let save = |path: &str, old: &str, new: &str| {
        desk.write("draft", &desk.read(path).replace(old, new));
        fs::rename(desk.0.path().join("draft"), desk.0.path().join(path)).unwrap();
    };

    assert!(says("spawned 4 bots"));
    save("props/pillar.ron", "friction", "fiction");
    assert!(says("did you mean `friction`?") && says("playing on"));
    save("props/pillar.ron", "fiction: 0.6", "friction: 0.1");
    assert!(says("level.ron"));
    save("props/shot.ron", "50", "75");
    assert!(says("shot.ron"));
    game.kill().unwrap();
    game.wait().unwrap();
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

#[test]
fn play_ends_quietly_when_nobody_reads_on() {
    let (desk, (reader, writer)) = (Desk::new(), io::pipe().unwrap());
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_skirmish"));
    let output = command.current_dir(desk.0.path()).stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn play_keeps_the_file_that_it_plays() {
    let desk = Desk::new();
    desk.run("play --frames 5", 0);
    let save = desk.read("out/saved.ron");
    assert!(
        desk.run("play ./out/saved.ron --out out --frames 5", 0)[0].contains("saved-again.ron")
    );
    assert!(desk.read("out/saved.ron") == save && desk.read("out/saved-again.ron") != save);
}
