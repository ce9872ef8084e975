//! The sample game's editor, on a folder of its own.

use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

use egui::{Key, Modifiers, Rect, Role, ViewportCommand, ViewportEvent};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use skirmish::assets::FILES;
use skirmish::editor::Editor;
use tempfile::TempDir;
use vixen_ecs::prelude::*;
use vixen_scene::{ReadOptions, SceneInstance};

use crate::Person;

pub const COURTYARD: &str = FILES[0].1;
const TREE_WIDTH: f32 = 210.0;

pub struct Desk {
    window: Harness<'static, Editor>,
    folder: TempDir,
}

impl Deref for Desk {
    type Target = Harness<'static, Editor>;

    fn deref(&self) -> &Self::Target {
        &self.window
    }
}

impl DerefMut for Desk {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.window
    }
}

/// A scene's text, with a line for each row.
pub fn level(rows: &[&str]) -> String {
    let rows: String = rows.iter().map(|row| format!("    {row},\n")).collect();
    format!("(entities: [\n{rows}])\n")
}

impl Desk {
    /// Opens `level.ron`, which has this text and the game's prefabs beside it.
    pub fn open(text: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("props")).unwrap();
        for (name, text) in &FILES[1..] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let path = folder.path().join("level.ron");
        fs::write(&path, text).unwrap();
        let show = |ui: &mut egui::Ui, editor: &mut Editor| editor.show(ui);
        let builder = Harness::builder().with_size([1280.0, 1000.0]).with_step_dt(0.1);
        Self { window: builder.build_ui_state(show, Editor::new(path)), folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes a file as another program would, and waits for the editor to notice.
    pub fn write(&mut self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
        self.run_steps(8);
    }

    #[track_caller]
    pub fn saved(&mut self) -> String {
        self.click("Save");
        assert!(!self.sees("Nothing was saved") && !self.sees("Unsaved changes"));
        self.read("level.ron")
    }

    /// Saves, and loads that as the game would.
    #[track_caller]
    pub fn loaded(&mut self) -> (World, SceneInstance) {
        self.saved();
        let scene = ReadOptions::new().keep_unknown(true).read(self.path("level.ron")).unwrap();
        let mut world = skirmish::game::new_world();
        let level = scene.spawn(&mut world);
        (world, level)
    }

    /// The names in the tree, from the top.
    pub fn rows(&self) -> Vec<String> {
        let boxes =
            self.query_all_by_role(Role::CheckBox).filter(|it| it.rect().left() < TREE_WIDTH);
        let name =
            |it: Node<'_>| it.accesskit_node().label().unwrap()["Enable ".len()..].to_owned();
        boxes.map(name).collect()
    }

    #[track_caller]
    fn row<'a>(&'a self, name: &'a str) -> Node<'a> {
        let mut buttons = self.query_all_by_role_and_label(Role::Button, name);
        buttons.find(|it| it.rect().left() < TREE_WIDTH).expect(name)
    }

    #[track_caller]
    pub fn rect_of(&self, name: &str) -> Rect {
        self.row(name).rect()
    }

    #[track_caller]
    pub fn click_row(&mut self, name: &str, modifiers: Modifiers) {
        self.row(name).click_modifiers(modifiers);
        self.run_steps(4);
    }

    #[track_caller]
    pub fn select(&mut self, names: &[&str]) {
        self.click_row(names[0], Modifiers::NONE);
        for name in &names[1..] {
            self.click_row(name, Modifiers::COMMAND);
        }
    }

    #[track_caller]
    pub fn type_number(&mut self, label: &str, nth: usize, text: &str) {
        self.start_typing(Role::SpinButton, label, nth, text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Clicks a button that asks for a file, and types one.
    #[track_caller]
    pub fn choose(&mut self, button: &str, name: &str) {
        self.click(button);
        self.type_into(Role::TextInput, "File name", name);
        if self.sees("Confirm to create it") {
            self.press(Modifiers::NONE, Key::Enter);
        }
    }

    /// Asks the window to close. Returns whether the editor has held it back.
    pub fn is_close_held(&mut self) -> bool {
        let viewports = self.input_mut().viewports.values_mut();
        viewports.for_each(|viewport| viewport.events.push(ViewportEvent::Close));
        self.step();
        let is_held = self.has_sent(&ViewportCommand::CancelClose);
        self.run_steps(4);
        is_held
    }

    pub fn has_sent(&self, command: &ViewportCommand) -> bool {
        self.output().viewport_output.values().any(|output| output.commands.contains(command))
    }
}
