//! A window for editing a level: the inspector, around a view from above.

mod document;
mod view;

use std::error::Error;
use std::path::PathBuf;

use eframe::egui::{
    self, Button, CentralPanel, Id, Key, Modal, Modifiers, Panel, ScrollArea, Ui, ViewportCommand,
};
use vixen_scene::SceneError;

use document::Document;
use view::View;

/// Opens `path` in a window, and returns when that is closed.
pub fn open_window(path: PathBuf) -> Result<(), Box<dyn Error>> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")
    {
        return Err("the editor needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set; \
                    without one, use the commands `add`, `set` and `remove`"
            .into());
    }
    let title = format!("{} - Skirmish", path.display());
    let viewport =
        egui::ViewportBuilder::default().with_inner_size([1280.0, 800.0]).with_title(title);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let editor = Editor::new(path);
    eframe::run_native("Skirmish", options, Box::new(|_| Ok(Box::new(editor))))
        .map_err(|error| format!("cannot open a window; is the display running? ({error})").into())
}

/// Something that would lose work, and so waits for a yes.
#[derive(Clone, Copy)]
enum Question {
    Close,
    Reload,
    Overwrite,
}

/// The whole window.
pub struct Editor {
    path: PathBuf,
    document: Result<Document, SceneError>,
    view: View,
    question: Option<Question>,
    /// What the last save had to say.
    status: String,
    may_close: bool,
}

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

impl Editor {
    /// Reads the level. If it has errors, the window shows those instead.
    pub fn new(path: PathBuf) -> Self {
        let document = Document::open(&path);
        Self {
            path,
            document,
            view: View::default(),
            question: None,
            status: String::new(),
            may_close: false,
        }
    }

    /// Draws one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        if ui.input(|input| input.viewport().close_requested())
            && self.is_modified()
            && !self.may_close
        {
            ui.ctx().send_viewport_cmd(ViewportCommand::CancelClose);
            self.question = Some(Question::Close);
        }
        Panel::top("toolbar").show(ui, |ui| ui.horizontal(|ui| self.toolbar(ui)));
        if !self.status.is_empty() {
            Panel::bottom("status").show(ui, |ui| {
                ScrollArea::vertical().max_height(120.0).show(ui, |ui| ui.monospace(&self.status))
            });
        }
        match &mut self.document {
            // ANCHOR: panels
            Ok(Document { world, inspector, .. }) => {
                Panel::left("tree")
                    .default_size(210.0)
                    .show(ui, |ui| inspector.show_tree(ui, world));
                Panel::right("details")
                    .min_size(400.0)
                    .show(ui, |ui| inspector.show_details(ui, world));
                CentralPanel::no_frame().show(ui, |ui| self.view.show(ui, world, inspector));
            }
            // ANCHOR_END: panels
            Err(error) => {
                CentralPanel::default().show(ui, |ui| {
                    ui.heading("This level cannot be opened");
                    ui.label("Mend the file, and then choose Reload.");
                    ScrollArea::both().show(ui, |ui| {
                        ui.add(
                            egui::Label::new(egui::RichText::new(error.to_string()).monospace())
                                .extend(),
                        )
                    });
                });
            }
        }
        if let Some(question) = self.question {
            self.ask(ui.ctx(), question);
        }
    }

    fn is_modified(&self) -> bool {
        self.document.as_ref().is_ok_and(|document| document.inspector.is_modified())
    }

    fn toolbar(&mut self, ui: &mut Ui) {
        let save_key = ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S));
        if ui.add_enabled(self.document.is_ok(), Button::new("Save")).clicked() || save_key {
            if self.document.as_ref().is_ok_and(|it| it.has_changed_on_disk(&self.path)) {
                self.question = Some(Question::Overwrite);
            } else {
                self.save();
            }
        }
        if ui.button("Reload").clicked() {
            if self.is_modified() {
                self.question = Some(Question::Reload);
            } else {
                *self = Self::new(self.path.clone());
            }
        }
        if let Ok(Document { world, inspector, .. }) = &mut self.document {
            ui.separator();
            inspector.show_toolbar(ui, world);
            if inspector.is_modified() {
                ui.weak("Unsaved changes");
            }
        }
    }

    fn save(&mut self) {
        if let Ok(document) = &mut self.document {
            self.status = document.save(&self.path).unwrap_or_else(|error| error.to_string());
        }
    }

    fn ask(&mut self, context: &egui::Context, question: Question) {
        let (warning, yes) = match question {
            Question::Close => ("The level has unsaved changes.", "Discard and close"),
            Question::Reload => ("The level has unsaved changes.", "Discard and reload"),
            Question::Overwrite => {
                ("The file has changed on disk since it was opened.", "Replace it")
            }
        };
        let modal = Modal::new(Id::unique("question")).show(context, |ui| {
            ui.label(warning);
            ui.add_space(8.0);
            ui.horizontal(|ui| (ui.button(yes).clicked(), ui.button("Cancel").clicked())).inner
        });
        let (is_confirmed, is_cancelled) = modal.inner;
        if is_confirmed || is_cancelled || modal.should_close() {
            self.question = None;
        }
        match question {
            _ if !is_confirmed => {}
            Question::Close => {
                self.may_close = true;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
            Question::Reload => *self = Self::new(self.path.clone()),
            Question::Overwrite => self.save(),
        }
    }
}
