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
        assert_eq!(save(&world), COMMENTED.replace('\n', line_end));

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
    assert_eq!(fs::read_to_string(&real).unwrap(), SAMPLE);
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
