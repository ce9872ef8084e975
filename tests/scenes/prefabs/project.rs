//! Many files together, and the calls that follow an override to its prefab.

use std::fs;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Project, Scene, SceneFile};

use super::{Folder, TOWER, scene_of};

#[derive(Clone, Zeroable, Component)]
struct Skin {
    #[vixen(file = "art/{}.png")]
    layers: List<Text>,
    #[vixen(file = "{}")]
    shot: Text,
}

impl Folder {
    fn project(&self) -> Project {
        Project::open(self.path("")).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Each use of a file, as its name and its line.
    fn users(&self, name: &str) -> Vec<String> {
        let uses = self.project().users(self.path(name)).unwrap();
        let spell = |found: &vixen_scene::FileUse| {
            format!("{}:{}", found.file().file_name().unwrap().display(), found.line())
        };
        uses.iter().map(spell).collect()
    }
}

const INSTANCE: &str = r#"(id: "a", prefab: "tower.ron")"#;

#[test]
fn a_project_passes_over_what_git_ignores_and_what_is_no_scene() {
    let folder = Folder::new();
    folder.write(".gitignore", "out/\n");
    folder.write("keys.ron", r#"(jump: "space", entities: 7, prefab: "tower.ron")"#);
    folder.put("1.ron", &format!("(),\n{INSTANCE}"));
    folder.put("broken.ron", &format!("{INSTANCE} (),"));
    folder.put("out/levels/2.ron", r#"(prefab: "../props/rock.ron"), (prefab: "../../tower.ron")"#);
    folder.put("out/props/rock.ron", "()");
    assert_eq!(folder.users("tower.ron"), ["1.ron:3", "broken.ron:2"]);
    assert_eq!(folder.users("out/props/rock.ron"), ["2.ron:2"]);
    assert_eq!(folder.project().scenes(folder.path("")).unwrap().len(), 3);
}

#[test]
fn a_scene_whose_list_is_misspelt_is_not_passed_over() {
    let folder = Folder::new();
    let scenes = || folder.project().scenes(folder.path("")).unwrap().len();
    let before = scenes();
    folder.write("scores.ron", r#"(entries: [(id: "ann", points: 3)])"#);
    assert_eq!(scenes(), before);
    folder.write("1.ron", &format!("(entites: [{INSTANCE}])"));
    folder.write("2.ron", "(Entities: [(), (components: {})])");
    assert_eq!(scenes(), before + 2);
}

#[test]
fn an_ignored_variant_that_a_level_uses_counts() {
    let folder = Folder::new();
    folder.write(".gitignore", "local/\n");
    folder.put("local/variant.ron", r#"(id: "v", prefab: "../tower.ron")"#);
    let level = folder.put(
        "level.ron",
        r#"(id: "a", prefab: "local/variant.ron"), (part: "a/gun", disabled: true)"#,
    );
    folder.project().rename(folder.path("tower.ron"), "gun", "bow").unwrap();
    folder.project().move_file(folder.path("tower.ron"), folder.path("keep.ron")).unwrap();
    assert!(Scene::read(level).unwrap().to_ron().contains("a/bow"));
}

#[test]
fn an_edit_that_would_break_a_user_names_it_and_needs_force() {
    let folder = Folder::new();
    folder.put("variant.ron", INSTANCE);
    folder
        .put("far.ron", r#"(id: "b", prefab: "variant.ron"), (part: "b/gun", disabled: true), ()"#);
    let delete =
        |project: Project, id| project.edit(folder.path("tower.ron"), |file| file.delete(id));
    let error = delete(folder.project(), "gun").unwrap_err();
    assert!(error.diagnostics()[0].message().contains("far.ron, so nothing"), "{error}");
    assert_eq!(
        (error.diagnostics()[1].entity(), folder.read("tower.ron")),
        (Some("b/gun"), TOWER.into())
    );
    delete(folder.project(), "tassel").unwrap();
    delete(folder.project().force(true), "gun").unwrap();
    assert!(!folder.read("tower.ron").contains("gun"));
}

#[test]
fn a_rename_that_would_give_a_level_an_id_twice_is_refused() {
    let folder = Folder::new();
    let variant = r#"(id: "ruin", prefab: "tower.ron"), (part: "ruin/gun", removed: true), (id: "ivy", parent: "ruin")"#;
    folder.put("ruin.ron", variant);
    folder.put(
        "level.ron",
        r#"(id: "a", prefab: "ruin.ron"), (part: "a/ivy", removed: true), (id: "a/ivy")"#,
    );
    let error = folder.project().rename(folder.path("ruin.ron"), "ivy", "lamp").unwrap_err();
    assert!(error.to_string().contains("lamp"), "{error}");
    assert_eq!(folder.read("ruin.ron"), scene_of(variant));
}

#[test]
fn a_prefab_outside_the_project_is_not_changed() {
    let folder = Folder::new();
    let level =
        folder.put("game/level.ron", r#"(id: "a", prefab: "../tower.ron", set: {"Speed": 7})"#);
    let project = Project::open(folder.path("game")).unwrap();
    let tower = folder.path("tower.ron");
    let outcomes = [
        project.apply(&level, "a", "Speed"),
        project.rename(&tower, "gun", "bow"),
        project.move_file(&tower, folder.path("game")),
        project.edit(&tower, |file| file.delete("gun")),
    ];
    for outcome in outcomes {
        assert!(outcome.unwrap_err().to_string().contains("outside the project"));
    }
    assert_eq!(folder.read("tower.ron"), TOWER);
}

#[test]
fn a_field_that_names_a_file_is_checked_and_follows_a_move() {
    let folder = Folder::new();
    folder.write("art/Moss.png", "green");
    let skin = |layers: &str, shot: &str| {
        format!("(components: {{Skin: (layers: [{layers}], shot: {shot:?})}})")
    };
    let path = folder.put("level.ron", &skin(r#""Moss", "moss", "rust", """#, "tower.ron"));
    let warnings = folder.project().check(&SceneFile::read(&path).unwrap()).unwrap();
    let [case, missing] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(
        case.message().contains(r#"spelt "art/Moss.png""#) && case.path() == Some("Skin.layers[1]")
    );
    assert!(missing.message().contains(r#"no file "art/rust.png""#));
    assert_eq!(folder.users("art/Moss.png"), ["level.ron:2"]);

    let project = folder.project();
    let error =
        project.move_file(folder.path("art/Moss.png"), folder.path("moss.png")).unwrap_err();
    assert!(error.to_string().contains(r#"only files at "art/{}.png""#), "{error}");
    project.move_file(folder.path("art/Moss.png"), folder.path("art/old/Moss.png")).unwrap();
    project.move_file(folder.path("tower.ron"), folder.path("props/")).unwrap();
    project.move_file(folder.path("props"), folder.path("things")).unwrap();
    assert_eq!(
        folder.read("level.ron"),
        scene_of(&skin(r#""old/Moss", "moss", "rust", """#, "things/tower.ron"))
    );
    assert!(folder.read("art/old/Moss.png") == "green" && !folder.path("props").exists());
}

#[test]
fn revert_drops_just_what_is_named() {
    let cases = [
        (r#", set: {"Health.current": 1, "Speed": 3}"#, Some("Health"), r#", set: {"Speed": 3}"#),
        (
            r#", set: {"Health": (current: 1)}"#,
            Some("Health.current"),
            r#", set: {"Health.maximum": 0.0}"#,
        ),
        (
            ", components: {Health: (current: 1, maximum: 2)}",
            Some("Health.maximum"),
            r#", set: {"Health.current": 1.0}"#,
        ),
        (r#", remove: ["Ammo[Primary]", Speed]"#, Some("Ammo[Primary]"), ", remove: [Speed]"),
        (", disabled_components: [Frozen], components: {Frozen: ()}", Some("Frozen"), ""),
        (", disabled: true, remove: [Speed]", Some("disabled"), ", remove: [Speed]"),
        (", disabled: true, remove: [Speed]", None, ""),
    ];
    let folder = Folder::new();
    let row = |keys| format!(r#"(id: "a", prefab: "tower.ron"{keys})"#);
    for (before, path, after) in cases {
        let mut file = SceneFile::read(folder.put("level.ron", &row(before))).unwrap();
        file.revert("a", path).unwrap();
        assert_eq!(file.text(), scene_of(&row(after)));
        assert!(
            file.revert("a", path).unwrap_err().to_string().contains("nothing is overridden")
                || path == Some("Frozen")
        );
    }
    let mut file = SceneFile::read(
        folder.put("level.ron", &format!("{INSTANCE},\n(part: \"a/gun\", removed: true),")),
    )
    .unwrap();
    file.revert("a/gun", None).unwrap();
    assert_eq!(file.text(), scene_of(&format!("{INSTANCE},")));
}

#[test]
fn apply_moves_an_override_into_the_prefab_and_keeps_the_level_as_it_was() {
    let cases = [
        (
            "a",
            r#", set: {"Health.current": 7}"#,
            "Health.current",
            "Health: (current: 7.0, maximum: 50)",
        ),
        ("a", ", components: {Frozen: ()}", "Frozen", "Frozen: ()"),
        ("a", ", remove: [Speed]", "Speed", "maximum: 50), Ammo"),
        ("a", r#", set: {"Ammo[Sidearm]": (rounds: 2)}"#, "Ammo", "Sidearm: (rounds: 2)"),
        (
            "a",
            r#", components: {Likes: {"a/gun": (witness: "a")}}"#,
            "Likes",
            r#""gun": (amount: 0.0, witness: "tower")"#,
        ),
        (
            "a/gun",
            r#"), (part: "a/gun", set: {"Quest.giver": "a/flag"}"#,
            "Quest.giver",
            r#"giver: "tower/flag""#,
        ),
        (
            "a/gun",
            r#"), (part: "a/gun", disabled: true"#,
            "disabled",
            r#"parent: "tower", disabled: true"#,
        ),
    ];
    for (id, keys, path, expected) in cases {
        let folder = Folder::new();
        let level = folder.put("level.ron", &format!(r#"(id: "a", prefab: "tower.ron"{keys})"#));
        let before = Scene::read(&level).unwrap();
        folder.project().apply(&level, id, path).unwrap_or_else(|error| panic!("{error}"));
        assert!(folder.read("tower.ron").contains(expected), "{}", folder.read("tower.ron"));
        let level_text = folder.read("level.ron");
        assert!(level_text.contains(INSTANCE) && !level_text.contains("part"), "{level_text}");
        assert_eq!(Scene::read(&level).unwrap(), before);
    }

    let folder = Folder::new();
    let level = folder.put(
        "level.ron",
        &format!(r#"{INSTANCE}, (part: "a/gun", set: {{"Quest.giver": "b"}}), (id: "b")"#),
    );
    let error = folder.project().apply(&level, "a/gun", "Quest").unwrap_err();
    assert!(error.to_string().contains("no id in the prefab"), "{error}");
}

#[test]
fn explain_names_the_line_that_gives_a_value_or_omits_it() {
    let folder = Folder::new();
    folder.put(
        "variant.ron",
        &format!("{INSTANCE},\n(part: \"a/lamp\", set: {{\"Light.colour.y\": 5}})"),
    );
    let file = SceneFile::read(
        folder
            .put("level.ron", r#"(id: "b", prefab: "variant.ron", set: {"Health": (current: 1)})"#),
    )
    .unwrap();
    let root = format!("{}/", fs::canonicalize(folder.path("")).unwrap().display());
    let explain = |id, path| file.explain(id, path).unwrap().to_string().replace(&root, "");
    assert_eq!(explain("b", "Speed"), "2.0\ntower.ron:2: gives Speed\n");
    assert!(
        explain("b", "Health.maximum")
            .ends_with("level.ron:2: omits Health.maximum, so it is zero\n")
    );
    assert_eq!(
        explain("b/lamp", "Light.kind"),
        "Point\ntower.ron:3: omits Light.kind, so it is zero\n"
    );
    let colour =
        "(1.0, 5.0, 1.0)\nvariant.ron:3: gives Light.colour.y\ntower.ron:3: gives Light.colour\n";
    assert_eq!(explain("b/lamp", "Light.colour"), colour);
}

/// Each file of a project whose prefab has three users.
fn texts(folder: &Folder) -> Vec<String> {
    let mut names = Vec::from_iter(
        fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name()),
    );
    names.sort();
    names
        .iter()
        .map(|name| fs::read_to_string(folder.path("").join(name)).unwrap_or_default())
        .collect()
}

fn with_three_users() -> Folder {
    let folder = Folder::new();
    for name in ["1.ron", "2.ron", "3.ron"] {
        folder.put(name, &format!(r#"{INSTANCE}, (part: "a/gun", disabled: true)"#));
    }
    folder
}

/// The project, which runs `interrupt` just before its write number `write`.
fn interrupted(
    folder: &Folder,
    write: usize,
    interrupt: impl Fn() + Send + Sync + 'static,
) -> Project {
    let journal = folder.path(".vixen-journal");
    folder.project().on_progress(move |done, _| {
        if done == write && journal.exists() {
            interrupt();
        }
    })
}

#[test]
fn a_change_whose_write_fails_changes_no_file() {
    for (write, name) in (1..).zip(["1.ron", "2.ron", "3.ron", "tower.ron"]) {
        let folder = with_three_users();
        let before = texts(&folder);
        let path = folder.path(name);
        let lock = move || {
            let mut permissions = path.metadata().unwrap().permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions).unwrap();
        };
        let error = interrupted(&folder, write, lock)
            .rename(folder.path("tower.ron"), "gun", "bow")
            .unwrap_err();
        assert!(error.to_string().contains("read-only"), "{error}");
        assert_eq!(texts(&folder), before);
    }
}

/// A panic leaves the files as a kill would, since nothing clears up when it is dropped.
fn cut_off(folder: &Folder, write: usize, change: impl FnOnce(Project)) {
    let project = interrupted(folder, write, || std::panic::resume_unwind(Box::new(())));
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| change(project))).unwrap_err();
}

#[test]
fn a_change_that_is_cut_off_is_taken_back_by_the_next_project() {
    for write in 1..=5 {
        let folder = with_three_users();
        let before = texts(&folder);
        cut_off(&folder, write, |project| {
            _ = project.move_file(folder.path("tower.ron"), folder.path("keep.ron"))
        });
        assert_ne!(texts(&folder), before);
        folder.project();
        assert_eq!(texts(&folder), before);
    }
}

#[test]
fn one_that_has_been_built_on_is_finished() {
    let folder = with_three_users();
    cut_off(&folder, 2, |project| _ = project.rename(folder.path("tower.ron"), "gun", "bow"));
    folder.write("1.ron", &(folder.read("1.ron") + " // mine"));
    folder.project();
    assert!(
        texts(&folder).iter().all(|text| text.contains("bow"))
            && folder.read("1.ron").ends_with("mine")
    );
}

#[test]
fn a_journal_that_is_cut_short_or_damaged_changes_nothing() {
    let folder = with_three_users();
    let before = texts(&folder);
    cut_off(&folder, 1, |project| _ = project.rename(folder.path("tower.ron"), "gun", "bow"));
    let journal = fs::read(folder.path(".vixen-journal")).unwrap();
    for at in (0..journal.len()).step_by(7) {
        let mut damaged = journal.clone();
        damaged[at] ^= 0xFF;
        for bytes in [&journal[..at], &damaged] {
            fs::write(folder.path(".vixen-journal"), bytes).unwrap();
            folder.project();
            assert_eq!(texts(&folder), before);
        }
    }
}
