//! The scenes of the project, as a tree of folders.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::collapsing_header::paint_default_icon;
use egui::{
    Button, Context, Key, Label, PopupAnchor, Response, RichText, ScrollArea, Sense, Tooltip, Ui,
    Vec2,
};

use super::background::{Background, Pace};
use super::{LevelEditor, LevelView};
use crate::SceneError;
use crate::editor::Inventory;
use crate::egui_0_38::menus::{matches, meant, search_box};
use crate::egui_0_38::notice::error_colour;
use crate::egui_0_38::tree::INDENT;

const SECONDS_BETWEEN_INVENTORIES: f64 = 2.0;
/// A large project is listed less often, so that this takes a small share of one core.
const REST_FOR_EACH_SECOND: f64 = 30.0;

/// What dragging a scene carries.
pub(super) struct DraggedFile(pub(super) PathBuf);

/// A name is a path from the project's root, and that of a folder ends with `/`.
pub(super) struct Browser {
    pub(super) inventory: Option<Arc<Inventory>>,
    failure: Option<String>,
    listing: Background<(Result<Inventory, SceneError>, Duration)>,
    pace: Pace,
    seconds_between: f64,
    /// The folder of the first level. Those above and below it start unfolded.
    home: String,
    /// The folders that are not as they started.
    toggled: HashSet<String>,
    pub(super) selected: Option<String>,
    search: String,
    wants_focus: bool,
}

struct Row<'a> {
    name: &'a str,
    text: &'a str,
    depth: usize,
}

#[derive(Clone, Copy)]
enum Verb {
    Open,
    Place,
    ListUsers,
    Move,
}

fn is_folder(name: &str) -> bool {
    name.ends_with('/')
}

/// The name of the folder that holds a file, or of a folder itself.
pub(super) fn folder_of(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}

impl Browser {
    pub(super) fn new(level: &str) -> Self {
        Self {
            inventory: None,
            failure: None,
            listing: Background::IDLE,
            pace: Pace::default(),
            seconds_between: SECONDS_BETWEEN_INVENTORIES,
            home: folder_of(level).to_owned(),
            toggled: HashSet::new(),
            selected: None,
            search: String::new(),
            wants_focus: false,
        }
    }

    pub(super) fn start_search(&mut self) {
        self.search.clear();
        self.wants_focus = true;
    }

    /// The editor itself has changed which files there are.
    pub(super) fn refresh(&mut self) {
        self.pace.hurry();
    }

    fn is_unfolded(&self, folder: &str) -> bool {
        let starts_unfolded = self.home.starts_with(folder) || folder.starts_with(&self.home);
        starts_unfolded != self.toggled.contains(folder)
    }

    /// What no folded folder hides, or else the scenes that are sought.
    fn rows<'a>(&self, scenes: &'a [String]) -> Vec<Row<'a>> {
        let search = self.search.trim();
        if !search.is_empty() {
            let sought = scenes.iter().filter(|name| matches(name, search));
            return sought.map(|name| Row { name, text: name, depth: 0 }).collect();
        }
        let mut rows = Vec::new();
        let mut listed = HashSet::new();
        for scene in scenes {
            let mut end = 0;
            for (depth, text) in scene.split_inclusive('/').enumerate() {
                end += text.len();
                let name = &scene[..end];
                if listed.insert(name) {
                    rows.push(Row { name, text, depth });
                }
                if is_folder(name) && !self.is_unfolded(name) {
                    break;
                }
            }
        }
        rows
    }

    /// Returns the widget of its name.
    fn row(&mut self, ui: &mut Ui, row: &Row<'_>) -> Response {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.add_space(row.depth as f32 * INDENT);
        let (_, arrow) = ui.allocate_exact_size(Vec2::splat(INDENT), Sense::CLICK);
        let is_selected = self.selected.as_deref() == Some(row.name);
        let button = Button::selectable(is_selected, row.text).truncate();
        let button = ui.add(button.sense(Sense::click_and_drag()));
        if button.clicked() || button.secondary_clicked() {
            self.selected = Some(row.name.to_owned());
        }
        if is_folder(row.name) {
            paint_default_icon(ui, if self.is_unfolded(row.name) { 1.0 } else { 0.0 }, &arrow);
            if (arrow.clicked() || button.double_clicked()) && !self.toggled.remove(row.name) {
                self.toggled.insert(row.name.to_owned());
            }
        }
        button
    }
}

impl<V: LevelView> LevelEditor<V> {
    pub(super) fn keep_inventory(&mut self, context: &Context) {
        let browser = &mut self.browser;
        if let Some((outcome, time)) = browser.listing.take(context) {
            let rest = time.as_secs_f64() * REST_FOR_EACH_SECOND;
            browser.seconds_between = rest.max(SECONDS_BETWEEN_INVENTORIES);
            browser.failure = outcome.as_ref().err().map(SceneError::to_string);
            browser.inventory = Some(Arc::new(outcome.unwrap_or_default()));
        }
        if browser.listing.is_idle() && browser.pace.is_due(context, browser.seconds_between) {
            let workspace = self.workspace.clone();
            let open = self.open_paths();
            self.browser.listing.start(move || {
                let start = Instant::now();
                (workspace.inventory(&open), start.elapsed())
            });
            context.request_repaint();
        }
    }

    pub(super) fn show_browser(&mut self, ui: &mut Ui) {
        let inventory = self.browser.inventory.clone().unwrap_or_default();
        ui.add_space(4.0);
        let search = search_box(ui, &mut self.browser.search, "Find scenes", "Find a scene");
        if std::mem::take(&mut self.browser.wants_focus) {
            search.request_focus();
        }
        let rows = self.browser.rows(&inventory.scenes);
        let mut chosen = None;
        if search.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            chosen = self.sought_file(&rows).map(|name| (Verb::Open, name));
        }
        let selected = self.browser.selected.clone().unwrap_or_default();
        if let Some(verb) = ui.horizontal_wrapped(|ui| self.verbs(ui, &selected)).inner {
            chosen = Some((verb, selected));
        }
        if let Some(failure) = &self.browser.failure {
            ui.add(Label::new(RichText::new(failure).color(error_colour(ui))).truncate());
        }
        let list = ScrollArea::vertical().id_salt("vixen project").auto_shrink(false);
        list.show_rows(ui, ui.spacing().interact_size.y, rows.len(), |ui, visible| {
            for row in &rows[visible] {
                let shown =
                    ui.push_id(row.name, |ui| ui.horizontal(|ui| self.browser_row(ui, row)));
                if let Some(verb) = shown.inner.inner {
                    chosen = Some((verb, row.name.to_owned()));
                }
            }
        });
        if let Some((verb, name)) = chosen {
            self.do_with(verb, &name);
        }
    }

    /// What Enter opens: the file at the path that is typed, or else the only scene that is found.
    fn sought_file(&self, rows: &[Row<'_>]) -> Option<String> {
        let search = self.browser.search.trim();
        if self.workspace.root().join(search).is_file() {
            return Some(search.to_owned());
        }
        let names = Vec::from_iter(rows.iter().map(|row| row.name));
        meant(&names, search, str::to_owned).map(str::to_owned)
    }

    fn browser_row(&mut self, ui: &mut Ui, row: &Row<'_>) -> Option<Verb> {
        let button = self.browser.row(ui, row);
        let mut chosen = None;
        button.context_menu(|ui| chosen = self.verbs(ui, row.name));
        if is_folder(row.name) {
            return chosen;
        }
        button.dnd_set_drag_payload(DraggedFile(self.workspace.root().join(row.name)));
        if button.dragged() {
            let anchor = PopupAnchor::Pointer;
            let tooltip = Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), button.id, anchor);
            tooltip.gap(12.0).show(|ui| ui.label(row.text));
        }
        if button.double_clicked() { Some(Verb::Open) } else { chosen }
    }

    /// A button for each thing that can be done with a file or a folder.
    fn verbs(&self, ui: &mut Ui, name: &str) -> Option<Verb> {
        let is_file = !name.is_empty() && !is_folder(name);
        let all = [
            (Verb::Open, is_file, "Open", "Edit it, as a double click does"),
            (Verb::Place, is_file && self.opened().is_some(), "Place", "Or drag it into the view"),
            (Verb::ListUsers, is_file, "Used by", "List the files that name it"),
            (Verb::Move, !name.is_empty(), "Move", "Rename or move it, and mend what names it"),
        ];
        let mut chosen = None;
        for (verb, is_enabled, text, docs) in all {
            if ui.add_enabled(is_enabled, Button::new(text).small()).on_hover_text(docs).clicked() {
                chosen = Some(verb);
            }
        }
        chosen
    }

    fn do_with(&mut self, verb: Verb, name: &str) {
        let path = self.workspace.root().join(name);
        match verb {
            Verb::Open => {
                self.browser.search.clear();
                self.open(path);
            }
            Verb::Place => {
                if let Some(open) = self.opened_mut() {
                    open.inspector.place(&mut open.world, &path);
                }
            }
            Verb::ListUsers => self.list_users(path),
            Verb::Move => self.ask_to_move(path),
        }
    }
}
