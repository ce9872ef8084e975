//! A window for editing a level: Vixen's editor, with its view from above.

mod placing;
mod view;

use std::error::Error;
use std::path::PathBuf;

use eframe::egui::{self, Ui};
use vixen_scene::ReadOptions;
use vixen_scene::egui_0_38::LevelEditor;

use view::View;

/// Opens `path` in a window, and returns when that is closed.
pub fn open_window(path: PathBuf) -> Result<(), Box<dyn Error>> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")
    {
        return Err("the editor needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set; \
                    without one, use the commands `create`, `add` and `set`"
            .into());
    }
    let viewport = egui::ViewportBuilder::default().with_inner_size([1280.0, 800.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let editor = Editor::new(path);
    eframe::run_native("Skirmish", options, Box::new(|_| Ok(Box::new(editor))))
        .map_err(|error| format!("cannot open a window; is the display running? ({error})").into())
}

/// The whole window.
pub struct Editor(LevelEditor<View>);

impl Editor {
    /// Reads the level. If it has errors, the window shows those instead.
    pub fn new(path: PathBuf) -> Self {
        Self(LevelEditor::new(path, ReadOptions::new(), View))
    }

    /// Draws one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        self.0.show(ui);
    }
}

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
