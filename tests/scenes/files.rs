//! Saving over a file loses nothing.

use std::fs;

use tempfile::tempdir;
use vixen_ecs::prelude::*;
use vixen_scene::{Scene, SceneFile};

use crate::components::*;

const COMMENTED: &str = r#"// The header.
(
    version: 1,
    entities: [
        // About the first.
        (
            // Inside it.
            id: "first",
            components: {
                // About its tag.
                Frozen: (), // Beside its tag.
                /* About its speed. */
                Speed: 1.0,
            },
        ), // After the first.
        // About a doomed one.
        (
            components: {
                Speed: 2.0,
            },
        ),
        // About one with no id.
        (
            components: {
                Speed: 3.0, // Beside its speed.
                // Frozen: (),
            },
        ),
        // (id: "gone"),
    ],
)
// The footer.
"#;

#[test]
fn comments_stay_with_what_is_still_there() {
    for line_end in ["\n", "\r\n"] {
        let folder = tempdir().unwrap();
        let path = folder.path().join("level.ron");
        fs::write(&path, COMMENTED.replace('\n', line_end)).unwrap();
        let (mut world, level) = load(COMMENTED);
        let save = |world: &World| {
            Scene::capture_world(world).unwrap().write(&path).unwrap();
            fs::read_to_string(&path).unwrap()
        };
        assert_eq!(save(&world), rewritten(COMMENTED).replace('\n', line_end));

        world.remove::<Frozen>(level.entities()[0]).unwrap();
        world.despawn(level.entities()[1]).unwrap();
        let saved = save(&world);
        let comments: Vec<_> =
            saved.lines().filter_map(|line| Some(&line[line.find('/')?..])).collect();
        let expected = "// The header.|// About the first.|// Inside it.|/* About its speed. */|// After the first.|\
                        // About one with no id.|// Beside its speed.|// Frozen: (),|// (id: \"gone\"),|// The footer.";
        assert_eq!(comments.join("|"), expected);
    }
}

#[test]
fn a_comment_inside_a_value_moves_above_it() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("level.ron");
    fs::write(&path, one("Health: (\ncurrent: 1, // hurt\n)")).unwrap();
    Scene::read(&path).unwrap().write(&path).unwrap();
    assert!(
        fs::read_to_string(&path)
            .unwrap()
            .contains("// hurt\n                Health: (current: 1.0, maximum: 0.0),")
    );
}

#[test]
fn saving_over_a_broken_file_keeps_its_comments_and_loads() {
    let scene = Scene::from_ron(
        r#"(entities: [(id: "e", components: {Speed: 1}), (components: {Frozen: ()})])"#,
    )
    .unwrap();
    let old_files = [
        one("Speed: 1 // kept\n") + "/* never closed",
        one("Speed: 1, // one\nSpeed: 2, /* kept\n*/"),
        "(entities: [(id: \"x\" oops),\n// kept\n(id: \"e\")])".to_owned(),
        "(entities: [// kept\n(components: {Frozen: (typo: 1)})])".to_owned(),
        "(entities: [// kept\n(id: \"renamed\", components: {Speed: 1})])".to_owned(),
    ];
    for old in old_files {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &old).unwrap();
        scene.write(&file).unwrap();
        assert_eq!(Scene::read(&file).unwrap(), scene);
        assert!(fs::read_to_string(&file).unwrap().contains(" kept"), "{old}");
    }
}

#[test]
fn an_edit_keeps_the_encoding() {
    let utf16 = |text: String| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let folder = tempdir().unwrap();
    let path = folder.path().join("level.ron");
    fs::write(&path, utf16(one("Speed: 1"))).unwrap();
    let mut file = SceneFile::read(&path).unwrap();
    file.set("e", "Speed", "2").unwrap();
    file.write(&path).unwrap();
    assert_eq!(fs::read(&path).unwrap(), utf16(one("Speed: 2")));
}

#[test]
fn a_failed_write_names_the_file_and_leaves_the_old_one_whole() {
    let (folder, scene) = (tempdir().unwrap(), Scene::from_ron(SAMPLE).unwrap());
    let path = folder.path().join("locked.ron");
    fs::write(&path, "old").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();

    for target in [&path, &folder.path().join("missing/level.ron"), &folder.path().to_owned()] {
        assert_eq!(
            scene.write(target).unwrap_err().diagnostics()[0].file(),
            Some(target.as_path())
        );
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_write_goes_through_links_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, scene) = (tempdir().unwrap(), Scene::from_ron(SAMPLE).unwrap());
    let [real, link] = ["real.ron", "link.ron"].map(|name| folder.path().join(name));
    symlink("real.ron", &link).unwrap();
    scene.write_binary(&link).unwrap();
    assert_eq!(Scene::read(&real).unwrap(), scene);

    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    scene.write(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), *SAMPLE_REWRITTEN);
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_missing_file_is_told_from_a_damaged_one() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("save.ron");
    assert_eq!(Scene::read(&path).unwrap_err().io_error_kind(), Some(std::io::ErrorKind::NotFound));
    fs::write(&path, "(entities: [").unwrap();
    assert_eq!(Scene::read(&path).unwrap_err().io_error_kind(), None);
}

#[test]
fn attributes_and_a_comment_before_an_unknown_value_are_kept() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let head = "// A level.\n#![type = \"Level\"]\n#![enable(unwrap_newtypes)]\n";
    fs::write(&file, head.to_owned() + &one("FromAMod: // note\n(power: /* own */ 1), Speed: 1"))
        .unwrap();
    let options = vixen_scene::ReadOptions::new().keep_unknown(true);
    let scene = options.read(&file).unwrap();
    scene.write(&file).unwrap();
    let expected = scene.to_ron().replace("FromAMod", "// note\n                FromAMod");
    assert_eq!(fs::read_to_string(&file).unwrap(), head.to_owned() + &expected);
    assert_eq!(options.read(&file).unwrap(), scene);
}

#[test]
fn the_longest_names_can_be_written() {
    let (folder, scene) = (tempdir().unwrap(), Scene::from_ron(SAMPLE).unwrap());
    let path = folder.path().join("x".repeat(250));
    scene.write(&path).unwrap();
    assert_eq!(Scene::read(&path).unwrap(), scene);
}

/// It runs itself again as another user, which only root can do.
#[cfg(unix)]
#[test]
#[ignore = "it needs root"]
fn another_users_file_keeps_its_group_or_is_left_alone() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::CommandExt;

    let files =
        [("shared", 1001, 2000, 0o660), ("theirs", 1001, 2000, 0o644), ("lent", 1002, 3000, 0o640)];
    if std::env::var_os("VIXEN_AS_TEAMMATE").is_some() {
        let saved = files.map(|(name, ..)| Scene::from_ron(SAMPLE).unwrap().write(name).is_ok());
        return assert_eq!(saved, [true, false, false]);
    }
    let folder = tempdir().unwrap();
    // New files take the folder's group, as they would otherwise take the user's own.
    chown(&folder, Some(1002), Some(1002)).unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o2775)).unwrap();
    for (name, user, group, mode) in files {
        let path = folder.path().join(name);
        fs::write(&path, "old").unwrap();
        chown(&path, Some(user), Some(group)).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
    }
    // The user may not reach this program where it is. A copy that this process made could still
    // be open in a child of another test, and so could not be run.
    let (program, copy) = (std::env::current_exe().unwrap(), folder.path().join("test"));
    assert!(std::process::Command::new("cp").args([&program, &copy]).status().unwrap().success());
    let mut teammate = std::process::Command::new(copy);
    teammate
        .args(["another_users_file", "--ignored"])
        .env("VIXEN_AS_TEAMMATE", "1")
        .current_dir(&folder);
    let output = teammate.uid(1002).gid(2000).output().unwrap();
    assert!(output.status.success(), "{output:?}");

    for ((name, _, group, mode), text) in files.into_iter().zip([&SAMPLE_REWRITTEN, "old", "old"]) {
        let (path, after) =
            (folder.path().join(name), fs::metadata(folder.path().join(name)).unwrap());
        assert_eq!(
            (after.gid(), after.mode() & 0o777, &*fs::read_to_string(path).unwrap()),
            (group, mode, text)
        );
    }
}
