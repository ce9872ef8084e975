//! The window of the sample game, from opening a file to saving it.

use std::fs;
use std::path::PathBuf;

use egui::{Role, ViewportCommand, ViewportEvent};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use skirmish::editor::Editor;
use tempfile::TempDir;

use crate::Person;

const LEVEL: &str = r#"(entities: [
    // The only crate.
    (id: "crate", components: {
        Transform: (rotation: (w: 1)), BoxCollision: (half_extents: (1, 1, 1)), FromAMod: (power: 0x10),
    }),
    (id: "lamp"),
])"#;

fn open(text: &str) -> (Harness<'static, Editor>, PathBuf, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.ron");
    fs::write(&path, text).unwrap();
    let builder = Harness::builder().with_size([1280.0, 800.0]);
    (
        builder
            .build_ui_state(|ui, editor: &mut Editor| editor.show(ui), Editor::new(path.clone())),
        path,
        folder,
    )
}

#[test]
fn a_light_arrives_with_its_default_and_is_edited_undone_redone_and_saved() {
    let (mut window, path, _folder) = open(LEVEL);
    let saved = |window: &mut Harness<'_, Editor>| {
        window.click("Save");
        fs::read_to_string(&path).unwrap()
    };
    let light = |range| {
        format!(
            "Light: (kind: Point, unit: Native, colour: (1.0, 1.0, 1.0), intensity: 1.0, temperature: 0.0, range: {range}, radius: 0.0),"
        )
    };

    window.click("lamp");
    window.click("Add Component");
    window.click("Light");
    window.type_into(Role::SpinButton, "range", "25.5");
    window.click("Undo");
    assert!(saved(&mut window).contains(&light("10.0")));
    window.click("Redo");

    window.click("Add Component");
    window.type_into(Role::TextInput, "Search", "vfx");
    assert!(window.query_by_label("Health").is_none());
    window.click("VfxEmitter");

    let text = saved(&mut window);
    assert!(text.contains(&light("25.5")), "{text}");
    assert!(text.contains(r#"VfxEmitter: (effect: "", playing: false, reach: 0.0, rise: 0.0),"#));
    assert!(text.contains("// The only crate.") && text.contains("FromAMod: (power: 0x10),"));
}

#[test]
fn clicking_in_the_view_selects() {
    let (mut window, ..) = open(LEVEL);
    assert!(window.query_by_label("half_extents").is_none());
    window.click("The level from above");
    assert!(window.query_all_by_label("half_extents").next().is_some());
}

#[test]
fn it_asks_before_replacing_a_file_that_changed() {
    let (mut window, path, _folder) = open(LEVEL);
    fs::write(&path, "(entities: [])").unwrap();
    window.click("Save");
    window.click("Cancel");
    assert_eq!(fs::read_to_string(&path).unwrap(), "(entities: [])");
    window.click("Save");
    window.click("Replace it");
    assert!(fs::read_to_string(&path).unwrap().contains("lamp"));
}

#[test]
fn it_asks_before_dropping_unsaved_work() {
    let (mut window, _, _folder) = open(LEVEL);
    window.click("Enable lamp");

    window
        .input_mut()
        .viewports
        .values_mut()
        .for_each(|viewport| viewport.events.push(ViewportEvent::Close));
    window.step();
    let commands = window.output().viewport_output.values().flat_map(|output| &output.commands);
    assert!(commands.into_iter().any(|command| *command == ViewportCommand::CancelClose));
    window.run_steps(4);
    window.click("Cancel");

    window.click("Reload");
    assert!(window.query_by_label("Unsaved changes").is_some());
    window.click("Discard and reload");
    assert!(window.query_by_label("Unsaved changes").is_none());
}

#[test]
fn a_bad_file_shows_its_errors_until_it_is_mended() {
    let (mut window, path, _folder) = open("(entities: [(components: {Light: (rnage: 1)})])");
    assert!(window.query_by_label_contains("did you mean `range`?").is_some());
    fs::write(&path, LEVEL).unwrap();
    window.click("Reload");
    assert!(window.query_by_label("lamp").is_some());
}

#[test]
fn saving_changes_only_what_was_edited_even_after_a_delete_is_undone() {
    let (mut window, path, _folder) = open(LEVEL);
    let saved = |window: &mut Harness<'_, Editor>| {
        window.click("Save");
        fs::read_to_string(&path).unwrap()
    };
    assert_eq!(saved(&mut window), LEVEL);
    window.click("crate");
    window.click("Delete");
    assert!(saved(&mut window).contains("// The only crate.\n    (id: \"lamp\")"));
    window.click("Undo");
    assert_eq!(saved(&mut window), LEVEL);

    window.type_into(Role::TextInput, "id", "box");
    assert_eq!(saved(&mut window), LEVEL.replace("\"crate\"", "\"box\""));
}
