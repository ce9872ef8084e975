//! A whole editor of levels, around a view that the game draws.

mod chooser;
mod dialogs;
mod page;
mod problems;

use std::error::Error;
use std::fmt;
use std::path::{Path, PathBuf};

use egui::{
    Button, CentralPanel, Key, Label, Modifiers, Panel, RichText, ScrollArea, Ui, ViewportCommand,
};
use vixen_ecs::World;

use super::Inspector;
use crate::{ReadOptions, Scene, SceneError};
use chooser::ChooserPurpose;
use dialogs::{Dialog, Leave};
use page::{Open, Page};

/// What a [`LevelEditor`] needs from a game: all that knows what a level looks like.
pub trait LevelView {
    /// Gets each new world and its inspector before a level is spawned into it. This is the place
    /// for hooks, for [`Inspector::place_with`], and for a resource that holds the camera.
    fn prepare(&mut self, _world: &mut World, _inspector: &mut Inspector) {}

    /// Draws the level, or the match while one is being played. It selects and edits through
    /// `inspector`, so that what it does can be undone.
    fn show(&mut self, ui: &mut Ui, world: &mut World, inspector: &mut Inspector);

    /// Starts a match of `level`, which is the file at `path` with its unsaved edits. The match
    /// needs a world of its own, so that the editor's stays as it is.
    ///
    /// # Errors
    /// If the level cannot be played. The editor shows why.
    fn play(&mut self, _level: &Scene, _path: &Path) -> Result<(), Box<dyn Error>> {
        Err("this game's editor cannot play a level".into())
    }

    /// Ends the match.
    fn stop(&mut self) {}
}

/// The whole window of an editor: an [`Inspector`] around a game's [`LevelView`], with the files.
///
/// It saves only what was edited, places and makes prefabs, lists what `check` warns of, and merges
/// what other programs write to the level or to its prefabs.
///
/// ```
/// use vixen_ecs::World;
/// use vixen_scene::ReadOptions;
/// use vixen_scene::egui_0_38::{Inspector, LevelEditor, LevelView};
///
/// struct Census;
///
/// impl LevelView for Census {
///     fn show(&mut self, ui: &mut egui::Ui, world: &mut World, _: &mut Inspector) {
///         ui.label(format!("{} entities", world.len()));
///     }
/// }
///
/// let mut editor = LevelEditor::new("levels/1.ron", ReadOptions::new(), Census);
/// # egui::__run_test_ui(|ui| {
/// // In each frame:
/// editor.show(ui);
/// # });
/// assert!(editor.path().ends_with("1.ron"));
/// ```
pub struct LevelEditor<V> {
    view: V,
    options: ReadOptions,
    page: Page,
    /// The levels from which a prefab was opened, the nearest last.
    behind: Vec<Page>,
    dialog: Option<Dialog>,
    /// Where a prefab was last chosen.
    prefab_folder: Option<PathBuf>,
    is_playing: bool,
    may_close: bool,
}

impl<V: LevelView> LevelEditor<V> {
    /// Opens the level at `path`, which is text or binary. If it has errors or does not exist, the
    /// window says so. Unknown components are kept, whatever `options` says.
    pub fn new(path: impl Into<PathBuf>, options: ReadOptions, mut view: V) -> Self {
        let page = Page::open(path.into(), options, &mut view);
        Self {
            view,
            options,
            page,
            behind: Default::default(),
            dialog: None,
            prefab_folder: Default::default(),
            is_playing: false,
            may_close: false,
        }
    }

    /// The file that is being shown.
    pub fn path(&self) -> &Path {
        self.page.path()
    }

    /// Draws one frame, into all the room that `ui` has. It asks before the window is closed with
    /// unsaved work.
    pub fn show(&mut self, ui: &mut Ui) {
        if ui.input(|input| input.viewport().close_requested())
            && !self.may_close
            && self.would_lose(&Leave::Close)
        {
            ui.ctx().send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::Unsaved(Leave::Close));
        }
        self.page.keep_up(ui.ctx(), self.options, &mut self.view);
        Panel::top("vixen files").show(ui, |ui| ui.horizontal(|ui| self.toolbar(ui)));
        let is_playing = self.is_playing;
        let mut to_open = None;
        match &mut self.page {
            Page::Open(open) => {
                let editing = |ui: &mut Ui| {
                    if is_playing {
                        ui.disable()
                    }
                };
                Panel::top("vixen toolbar").show(ui, |ui| {
                    editing(ui);
                    open.inspector.show_toolbar(ui, &mut open.world);
                });
                to_open = open.show_problems(ui);
                let Open { world, inspector, .. } = &mut **open;
                Panel::left("vixen tree").default_size(210.0).show(ui, |ui| {
                    editing(ui);
                    inspector.show_tree(ui, world);
                });
                Panel::right("vixen details").min_size(400.0).show(ui, |ui| {
                    editing(ui);
                    inspector.show_details(ui, world);
                });
                CentralPanel::no_frame().show(ui, |ui| self.view.show(ui, world, inspector));
                to_open = to_open.or(inspector.prefab_to_open.take().map(|file| (file, None)));
            }
            Page::Broken { path, error, .. } => {
                if CentralPanel::default().show(ui, |ui| broken(ui, path, error)).inner {
                    let path = path.clone();
                    self.leave(ui.ctx(), Leave::New(path));
                }
            }
        }
        if let Some((file, problem)) = to_open {
            let page = self.page_for(file);
            self.behind.push(std::mem::replace(&mut self.page, page));
            if let Page::Open(open) = &mut self.page {
                open.inspector.session.level_mut().is_prefab = true;
                let top = open.world.children(open.inspector.session.root).next();
                open.inspector.select(top.unwrap_or_default());
                problem.inspect(|problem| open.go_to_same(problem));
            }
        }
        self.show_dialog(ui.ctx());
    }

    /// Opens a file, to which the clipboard goes along.
    fn page_for(&mut self, path: PathBuf) -> Page {
        self.stop();
        let mut page = Page::open(path, self.options, &mut self.view);
        page.take_clipboard_of(&self.page);
        page
    }

    fn toolbar(&mut self, ui: &mut Ui) {
        let takes_keys = self.dialog.is_none();
        let button = |ui: &mut Ui, is_enabled: bool, text: &str, keys: Option<(Modifiers, Key)>| {
            let is_pressed =
                |(modifiers, key)| ui.input_mut(|input| input.consume_key(modifiers, key));
            let is_pressed = is_enabled && takes_keys && keys.is_some_and(is_pressed);
            ui.add_enabled(is_enabled, Button::new(text)).clicked() || is_pressed
        };
        let command = |key| Some((Modifiers::COMMAND, key));
        let open = self.page.opened();
        let has_selection = open.is_some_and(|open| open.world.contains(open.inspector.shown()));
        let is_open = open.is_some();
        let can_edit = open.is_some() && !self.is_playing;
        // Ctrl+S would take these keys too.
        let is_save_as = takes_keys
            && is_open
            && ui.input_mut(|input| {
                input.consume_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::S)
            });

        if let Some(name) = self.behind.last().map(|page| file_name(page.path())) {
            if button(ui, true, &format!("Back to {name}"), None) {
                self.ask_to_leave(ui.ctx(), Leave::Back);
            }
            ui.separator();
        }
        if button(ui, true, "New", command(Key::N)) {
            self.choose(ChooserPurpose::New);
        }
        if button(ui, true, "Open", command(Key::O)) {
            self.choose(ChooserPurpose::Open);
        }
        if button(ui, is_open, "Save", command(Key::S)) {
            self.save();
        }
        if button(ui, is_open, "Save As", None) || is_save_as {
            self.choose(ChooserPurpose::SaveAs);
        }
        if button(ui, true, "Reload", None) {
            self.ask_to_leave(ui.ctx(), Leave::Reload);
        }
        ui.separator();
        if button(ui, can_edit, "Place prefab", None) {
            self.choose(ChooserPurpose::Place);
        }
        if button(ui, can_edit && has_selection, "Make prefab", None) {
            self.choose(ChooserPurpose::Make);
        }
        ui.separator();
        match button(
            ui,
            is_open,
            if self.is_playing { "Stop" } else { "Play" },
            Some((Modifiers::NONE, Key::F5)),
        ) {
            true if self.is_playing => self.stop(),
            true => self.play(),
            false => {}
        }
        ui.separator();
        ui.strong(file_name(self.path())).on_hover_text(self.path().display().to_string());
        if self.page.is_modified() {
            ui.weak("Unsaved changes");
        }
    }

    fn play(&mut self) {
        let Page::Open(open) = &mut self.page else { return };
        let level = open.level().scene(&open.world);
        match level
            .map_err(Into::into)
            .and_then(|level| self.view.play(&level, open.level().path()))
        {
            Ok(()) => self.is_playing = true,
            Err(error) => open.status = error.to_string(),
        }
    }

    fn stop(&mut self) {
        if std::mem::take(&mut self.is_playing) {
            self.view.stop();
        }
    }
}

impl<V> fmt::Debug for LevelEditor<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LevelEditor").field("path", &self.page.path()).finish_non_exhaustive()
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Says why a level cannot be opened. Returns whether it is to be started from nothing.
fn broken(ui: &mut Ui, path: &Path, error: &SceneError) -> bool {
    ui.heading("This level cannot be opened");
    let is_missing = !path.exists();
    let is_wanted = is_missing && ui.button("Create it").clicked();
    if !is_missing {
        ui.label("It will open once the file is mended.");
    }
    let text = RichText::new(error.to_string()).monospace();
    ScrollArea::both().show(ui, |ui| ui.add(Label::new(text).extend()));
    is_wanted
}
