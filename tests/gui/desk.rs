//! An editor on a folder of its own: the sample game's, unless a test brings another.

use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use egui::epaint::ClippedShape;
use egui::{Color32, Key, Modifiers, Pos2, Rect, Role, Shape, ViewportCommand, ViewportEvent};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use skirmish::assets::FILES;
use skirmish::editor::Editor;
use tempfile::TempDir;
use vixen_ecs::prelude::*;
use vixen_scene::egui_0_38::{FromAbove, LevelEditor};
use vixen_scene::{ReadOptions, SceneInstance};

use crate::Person;

pub const COURTYARD: &str = FILES[0].1;
pub const VIEW: &str = "The level from above";
const TREE_WIDTH: f32 = 250.0;

/// Draws a frame of an editor.
type Window = Box<dyn FnMut(&mut egui::Ui)>;

pub struct Desk {
    window: Harness<'static, Window>,
    folder: TempDir,
    start: fn(PathBuf) -> Window,
}

impl Deref for Desk {
    type Target = Harness<'static, Window>;

    fn deref(&self) -> &Self::Target {
        &self.window
    }
}

impl DerefMut for Desk {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.window
    }
}

fn harness(window: Window) -> Harness<'static, Window> {
    let builder = Harness::builder().with_size([1280.0, 1300.0]).with_step_dt(0.1);
    builder.build_ui_state(|ui, window: &mut Window| window(ui), window)
}

/// A scene's text, with a line for each row.
pub fn level(rows: &[&str]) -> String {
    let rows: String = rows.iter().map(|row| format!("    {row},\n")).collect();
    format!("(entities: [\n{rows}])\n")
}

impl Desk {
    /// Opens `level.ron`, which has this text and the game's prefabs beside it.
    pub fn open(text: impl AsRef<[u8]>) -> Self {
        Self::with(&FILES[1..], text, |path| {
            let mut editor = Editor::new(path);
            Box::new(move |ui| editor.show(ui))
        })
    }

    pub fn of_game<Game: FromAbove + Default>(files: &[(&str, &str)], text: &str) -> Self {
        Self::with(files, text, |path| {
            let mut editor = LevelEditor::new(path, ReadOptions::new(), Game::default());
            Box::new(move |ui| editor.show(ui))
        })
    }

    fn with(files: &[(&str, &str)], text: impl AsRef<[u8]>, start: fn(PathBuf) -> Window) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let path = folder.path().join("level.ron");
        fs::write(&path, text).unwrap();
        Self { window: harness(start(path)), folder, start }
    }

    /// Ends the editor with no question, a while after the last edit, and starts it on `level.ron`.
    pub fn kill_and_restart(&mut self) {
        self.run_steps(25);
        *self.state_mut() = Box::new(|_| ());
        self.window = harness((self.start)(self.path("level.ron")));
        self.run_steps(4);
    }

    /// For what another thread brings.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        for _ in 0..2_000 {
            if self.sees(text) {
                return self.run_steps(4);
            }
            thread::sleep(Duration::from_millis(10));
            self.step();
        }
        panic!("{text:?} never came");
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
        let is_in_tree = |node: &Node<'_>| node.rect().left() < TREE_WIDTH;
        let name =
            |node: Node<'_>| node.accesskit_node().label().unwrap()["Enable ".len()..].to_owned();
        self.query_all_by_role(Role::CheckBox).filter(is_in_tree).map(name).collect()
    }

    #[track_caller]
    fn row<'a>(&'a self, name: &'a str) -> Node<'a> {
        let mut buttons = self.query_all_by_role_and_label(Role::Button, name);
        buttons.find(|button| button.rect().left() < TREE_WIDTH).expect(name)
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
    }

    /// Selects a scene in the browser, and clicks one of the buttons there.
    #[track_caller]
    pub fn browse(&mut self, name: &str, button: &str) {
        self.start_typing(Role::TextInput, "Find scenes", 0, name);
        let has_row = |desk: &Self| desk.query_by_role_and_label(Role::Button, name).is_some();
        for _ in 0..2_000 {
            if has_row(self) {
                break;
            }
            thread::sleep(Duration::from_millis(10));
            self.step();
        }
        self.click_role(Role::Button, name);
        self.click_role(Role::Button, button);
    }

    #[track_caller]
    pub fn open_menu_of(&mut self, row: &str) {
        self.row(row).click_secondary();
        self.run_steps(4);
    }

    /// Clicks in the menu that is open, whose entries the toolbar may have too.
    #[track_caller]
    pub fn click_entry(&mut self, label: &str) {
        let all = self.query_all_by_role_and_label(Role::Button, label);
        all.last().expect(label).click();
        self.run_steps(4);
    }

    /// Frames an entity, which puts it in the middle of a view of 10.8 m. Returns where that is, and
    /// how many points a metre has.
    pub fn frame(&mut self, id: &str) -> (Pos2, f32) {
        self.select(&[id]);
        self.press(Modifiers::NONE, Key::F);
        let view = self.get_by_label(VIEW).rect();
        (view.center(), view.size().min_elem() / 10.8)
    }

    /// The colours in which a text is painted, anywhere in the window.
    pub fn colours_of(&self, wanted: &str) -> Vec<Color32> {
        let colour = |clipped: &ClippedShape| match &clipped.shape {
            Shape::Text(text) if text.galley.text() == wanted => {
                let own = text.galley.job.sections[0].format.color;
                Some(if own == Color32::PLACEHOLDER { text.fallback_color } else { own })
            }
            _ => None,
        };
        self.output().shapes.iter().filter_map(colour).collect()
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
