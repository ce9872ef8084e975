//! The commands that look at more than one file.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use super::{COURTYARD, Desk};

impl Desk {
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skirmish"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }
}

#[test]
fn check_takes_a_folder_and_standard_input() {
    let desk = Desk::new();
    desk.write("props/keys.ron", "(jump: \"space\")");
    assert_eq!(
        desk.run("check . --deny-warnings", 0)[0],
        "checked 8 files: 0 errors, 0 warnings\n"
    );
    desk.write("piped", &COURTYARD.replacen("Light", "Ligth", 1));
    let output = desk
        .command("check -")
        .stdin(File::open(desk.0.path().join("piped")).unwrap())
        .output()
        .unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("--> <stdin>:"));
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "checked 1 file: 1 error, 0 warnings\n");
}

#[test]
fn a_prefab_is_renamed_and_moved_with_its_users_and_each_file_is_named() {
    let desk = Desk::new();
    let [flat, _] = desk.run("show level.ron", 0);
    assert!(desk.run("users props/shrine.ron", 0)[0].starts_with("level.ron:"));
    let [renamed, _] = desk.run("rename props/shrine.ron Lamp Lantern", 0);
    assert_eq!(renamed, "level.ron: renamed\nprops/shrine.ron: renamed\n");
    let [moved, _] = desk.run("move props/shrine.ron holy/shrine.ron", 0);
    assert_eq!(moved, "level.ron: written\nholy/shrine.ron: written\n");
    assert_eq!(desk.run("show level.ron", 0)[0], flat.replace("Shrine/Lamp", "Shrine/Lantern"));
    assert_eq!(desk.run("upgrade .", 0)[0], ".: up to date\n");

    assert!(
        desk.run("delete holy/shrine.ron Lantern", 1)[1].contains("this would break level.ron")
    );
    desk.run("delete holy/shrine.ron Lantern --force", 0);
    desk.run("check level.ron", 1);
}

#[test]
fn an_override_is_explained_applied_and_reverted() {
    let desk = Desk::new();
    let place = "level.ron Shrine/Lamp Light.intensity";
    desk.run(&format!("set {place} 700"), 0);
    assert!(desk.run(&format!("explain {place}"), 0)[0].starts_with("700.0\nlevel.ron:"));
    desk.run(&format!("apply {place}"), 0);
    assert!(desk.run(&format!("explain {place}"), 0)[0].starts_with("700.0\nprops/shrine.ron:"));
    let applied = desk.read("level.ron");
    desk.run(&format!("set {place} 5"), 0);
    desk.run(&format!("revert {place}"), 0);
    assert_eq!(desk.read("level.ron"), applied);
}

#[test]
fn components_prints_json() {
    let [json, _] = Desk::new().run("components BoxCollision --json", 0);
    let found: serde_json::Value = serde_json::from_str(&json).unwrap();
    let friction =
        found[0]["fields"].as_array().unwrap().iter().find(|field| field["name"] == "friction");
    assert_eq!(friction.unwrap()["range"], serde_json::json!([0.0, 1.0]));
}

#[test]
fn after_a_kill_the_next_command_brings_the_project_back_whole() {
    let desk = Desk::new();
    let level =
        r#"(entities: [(id: "s", prefab: "props/shrine.ron"), (part: "s/Lamp", disabled: true)])"#;
    let names = Vec::from_iter((0..60).map(|number| format!("{number:02}.ron")));
    for name in &names {
        desk.write(name, level);
    }
    let mut child =
        desk.command("rename props/shrine.ron Lamp Torch").stdout(Stdio::null()).spawn().unwrap();
    while desk.read(&names[0]) == level && child.try_wait().unwrap().is_none() {}
    child.kill().unwrap();
    child.wait().unwrap();

    desk.run("check .", 0);
    assert!(names.iter().all(|name| desk.read(name) == desk.read(&names[0])));
    let mut entries = fs::read_dir(desk.0.path()).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(entries.all(|name| !name.to_string_lossy().starts_with(".vixen")));
}
