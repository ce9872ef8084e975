//! A whole editor of levels, around a view that the game draws.

mod background;
mod browser;
mod checking;
mod dialogs;
mod files;
mod naming;
mod page;
mod playing;
mod problems;
mod standing;
mod tabs;
mod toolbar;

use std::error::Error;
use std::fmt;
use std::path::{Path, PathBuf};

use egui::{
    CentralPanel, Context, DragAndDrop, Label, Panel, RichText, ScrollArea, Ui, ViewportCommand,
};
use vixen_ecs::{Schedule, World};

use super::{Errand, Inspector};
use crate::editor::Workspace;
use crate::egui_0_38::notice::error_colour;
use crate::{ReadOptions, Scene, SceneError};
use browser::{Browser, DraggedFile};
use dialogs::{Dialog, Leave};
use naming::Purpose;
use page::{Open, Page};
use playing::Playing;

pub(super) const CANNOT_PLAY: &str = "this game's editor cannot play a level";
const TREE_WIDTH: f32 = 250.0;
const DETAILS_WIDTH: f32 = 400.0;

/// What a [`LevelEditor`] needs from a game: all that knows what a level looks like. Implement
/// it for a view of your own. [`FromAbove`](super::FromAbove) gives one that is ready.
pub trait LevelView {
    /// Gets each new world and its inspector before a level is spawned into it. This is the place
    /// for hooks, for [`Inspector::place_with`], and for a resource that holds the camera.
    fn prepare(&mut self, _world: &mut World, _inspector: &mut Inspector) {}

    /// Draws `world`, which is the level's, or that of a [match](Self::new_match) while the editor
    /// runs one. It selects and edits through `inspector`, so that what it does can be undone.
    fn show(&mut self, ui: &mut Ui, world: &mut World, inspector: &mut Inspector);

    /// Makes the world and the schedule of a match of `level`, which is the file at `path` with its
    /// unsaved edits. The editor [runs](Inspector::run) those, and advances the world's
    /// [`Time`](vixen_ecs::Time) if it has one. `None` says that the view has started a match of
    /// its own, as it does by default with [`play`](Self::play).
    ///
    /// # Errors
    /// If the level cannot be played. The editor shows why.
    fn new_match(
        &mut self,
        level: &Scene,
        path: &Path,
    ) -> Result<Option<(World, Schedule)>, Box<dyn Error>> {
        self.play(level, path).map(|()| None)
    }

    /// Gives the world of a match its inputs, before each frame that the editor runs.
    fn give_inputs(&mut self, _world: &mut World, _context: &Context) {}

    /// Starts a match that the view runs and draws itself, for a game that is more than a world
    /// and a schedule. The editor cannot see into that.
    ///
    /// # Errors
    /// As [`new_match`](Self::new_match).
    fn play(&mut self, _level: &Scene, _path: &Path) -> Result<(), Box<dyn Error>> {
        Err(CANNOT_PLAY.into())
    }

    /// Ends the match.
    fn stop(&mut self) {}
}

/// The whole window of an editor: an [`Inspector`] around a game's [`LevelView`], with the files.
///
/// It saves only what was edited, places and makes prefabs, lists what `check` warns of, and merges
/// what other programs write to the level or to its prefabs. Unsaved work is kept in the folder
/// `.vixen-unsaved` beside its file, and is offered at the next start.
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
    workspace: Workspace,
    /// One for each tab. There is always one.
    pages: Vec<Page>,
    shown: usize,
    browser: Browser,
    dialog: Option<Dialog>,
    playing: Option<Playing>,
    may_close: bool,
}

impl<V: LevelView> LevelEditor<V> {
    /// Opens the level at `path`, which is text or binary. If it has errors or does not exist, the
    /// window says so. Unknown components are kept, whatever `options` says.
    ///
    /// Its project is the one that a scene command would take, or else the level's own folder.
    pub fn new(path: impl Into<PathBuf>, options: ReadOptions, view: V) -> Self {
        let path = path.into();
        Self::within(Workspace::around(&path, options), path, view)
    }

    /// As [`new`](Self::new), with the project in the folder `root`.
    pub fn in_project(
        root: impl AsRef<Path>,
        path: impl Into<PathBuf>,
        options: ReadOptions,
        view: V,
    ) -> Self {
        Self::within(Workspace::new(root.as_ref(), options), path.into(), view)
    }

    fn within(workspace: Workspace, path: PathBuf, mut view: V) -> Self {
        Self {
            browser: Browser::new(&workspace.name_of(&path)),
            pages: vec![Page::open(path, &workspace, &mut view)],
            shown: 0,
            view,
            workspace,
            dialog: None,
            playing: None,
            may_close: false,
        }
    }

    /// The file that is being shown.
    pub fn path(&self) -> &Path {
        self.page().path()
    }

    /// Draws one frame, into all the room that `ui` has. It asks before the window is closed with
    /// unsaved work.
    pub fn show(&mut self, ui: &mut Ui) {
        let is_closing = ui.input(|input| input.viewport().close_requested());
        if is_closing && !self.may_close && self.would_lose(&Leave::Close) {
            ui.ctx().send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::Unsaved(Leave::Close));
        }
        self.keep_up(ui.ctx());
        Panel::top("vixen files").show(ui, |ui| self.show_toolbar(ui));
        Panel::top("vixen tabs").show(ui, |ui| self.show_tabs(ui));
        match &mut self.playing {
            Some(Playing::InTheEditor(running)) => running.show(ui, &mut self.view),
            Some(Playing::InTheView) | None => self.show_level(ui),
        }
        self.show_dialog(ui.ctx());
    }

    fn show_level(&mut self, ui: &mut Ui) {
        let is_playing = self.playing.is_some();
        let mut elsewhere = None;
        if let Some(open) = self.pages[self.shown].opened_mut() {
            Panel::top("vixen toolbar").show(ui, |ui| {
                disable_if(ui, is_playing);
                open.inspector.show_toolbar(ui, &mut open.world);
            });
            open.show_standing(ui);
            elsewhere = open.show_problems(ui);
        }
        Panel::left("vixen tree").default_size(TREE_WIDTH).show(ui, |ui| {
            disable_if(ui, is_playing);
            self.show_left(ui);
        });
        self.show_middle(ui);

        if let Some((prefab, problem)) = elsewhere {
            self.open_prefab(prefab);
            if let Some(open) = self.opened_mut() {
                open.go_to_same(&problem);
            }
        }
        match self.opened_mut().and_then(|open| open.inspector.errand.take()) {
            Some(Errand::OpenPrefab(prefab)) => self.open_prefab(prefab),
            Some(Errand::MakePrefab) => self.ask_for_name(Purpose::MakePrefab),
            None => {}
        }
    }

    /// The tree, and the project below it.
    fn show_left(&mut self, ui: &mut Ui) {
        let project = Panel::bottom("vixen project").resizable(true).default_size(270.0);
        project.frame(egui::Frame::NONE).show(ui, |ui| self.show_browser(ui));
        if let Some(open) = self.opened_mut() {
            open.inspector.show_tree(ui, &mut open.world);
        }
    }

    /// The view and the details, or else why there are none.
    fn show_middle(&mut self, ui: &mut Ui) {
        match &mut self.pages[self.shown].content {
            Ok(open) => {
                let Open { world, inspector, .. } = &mut **open;
                Panel::right("vixen details").min_size(DETAILS_WIDTH).show(ui, |ui| {
                    disable_if(ui, self.playing.is_some());
                    inspector.show_details(ui, world);
                });
                let view =
                    CentralPanel::no_frame().show(ui, |ui| self.view.show(ui, world, inspector));
                let is_let_go = ui.input(|input| input.pointer.any_released());
                if is_let_go
                    && ui.rect_contains_pointer(view.response.rect)
                    && let Some(dragged) = DragAndDrop::payload::<DraggedFile>(ui.ctx())
                {
                    inspector.place(world, &dragged.0);
                }
            }
            Err(broken) => {
                let path = broken.path.clone();
                let shown =
                    CentralPanel::default().show(ui, |ui| show_broken(ui, &path, &broken.error));
                if shown.inner {
                    self.create_missing(&path);
                }
            }
        }
    }
}

impl<V> fmt::Debug for LevelEditor<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.pages[self.shown].path();
        f.debug_struct("LevelEditor").field("path", &path).finish_non_exhaustive()
    }
}

fn disable_if(ui: &mut Ui, is_playing: bool) {
    if is_playing {
        ui.disable();
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Says why a level cannot be opened. Returns whether it is to be started from nothing.
fn show_broken(ui: &mut Ui, path: &Path, error: &SceneError) -> bool {
    if !path.exists() {
        ui.heading(format!("There is no {}", path.display()));
        return ui.button("Create it").clicked();
    }
    ui.heading(RichText::new("This level cannot be opened").color(error_colour(ui)));
    ui.label("It will open once the file is mended.");
    let text = RichText::new(error.to_string()).monospace();
    ScrollArea::both().show(ui, |ui| ui.add(Label::new(text).extend()));
    false
}
