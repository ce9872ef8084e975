//! Choosing a file, from the folders and by typing.

use std::fs;
use std::path::{Path, PathBuf};

use egui::{Button, Key, Label, RichText, Role, ScrollArea, TextEdit, Ui, WidgetInfo};

use super::file_name;

const WIDTH: f32 = 460.0;
const HEIGHT: f32 = 220.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChooserPurpose {
    New,
    Open,
    SaveAs,
    Place,
    Make,
}

pub(super) enum Choice {
    File(PathBuf),
    Cancelled,
}

pub(super) struct Chooser {
    pub(super) purpose: ChooserPurpose,
    folder: PathBuf,
    /// Whether each is a file, and its name. Folders come first.
    entries: Vec<(bool, String)>,
    name: String,
    /// Why the last choice was refused.
    pub(super) refusal: String,
    /// A folder that does not exist, and that the next choice may create.
    offered: Option<PathBuf>,
}

impl Chooser {
    pub(super) fn new(purpose: ChooserPurpose, folder: &Path) -> Self {
        let mut chooser = Self {
            purpose,
            folder: PathBuf::new(),
            entries: Default::default(),
            name: Default::default(),
            refusal: Default::default(),
            offered: Default::default(),
        };
        chooser.enter(&Path::new(".").join(folder));
        chooser
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let paths =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let entries = paths.map(|path| (!path.is_dir(), file_name(&path)));
        self.entries = entries.filter(|(_, name)| !name.starts_with('.')).collect();
        self.entries.extend(self.folder.parent().map(|_| (false, "..".to_owned())));
        self.entries.sort();
        self.name.clear();
    }

    pub(super) fn show(&mut self, ui: &mut Ui) -> Option<Choice> {
        let (title, verb) = match self.purpose {
            ChooserPurpose::New => ("Start a level", "Create"),
            ChooserPurpose::Open => ("Open a level", "Open it"),
            ChooserPurpose::SaveAs => ("Save under another name", "Save it"),
            ChooserPurpose::Place => ("Place a prefab", "Place"),
            ChooserPurpose::Make => ("Save the selection as a prefab", "Make"),
        };
        ui.set_width(WIDTH);
        ui.heading(title);
        ui.add(Label::new(RichText::new(self.folder.display().to_string()).weak()).truncate());
        ui.separator();
        let mut is_chosen = self.list(ui);
        ui.separator();
        let field = ui
            .add(TextEdit::singleline(&mut self.name).hint_text("File name").desired_width(WIDTH));
        field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "File name"));
        is_chosen |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        if !self.refusal.is_empty() {
            let text = RichText::new(&self.refusal).monospace().color(ui.visuals().error_fg_color);
            ScrollArea::vertical()
                .id_salt("refusal")
                .max_height(HEIGHT)
                .show(ui, |ui| ui.label(text));
        }
        let has_name = !self.name.trim().is_empty();
        let buttons =
            |ui: &mut Ui| [ui.add_enabled(has_name, Button::new(verb)), ui.button("Cancel")];
        let [confirm, cancel] = ui.horizontal(buttons).inner;
        if cancel.clicked() {
            return Some(Choice::Cancelled);
        }
        if has_name && (is_chosen || confirm.clicked()) { self.chosen() } else { None }
    }

    /// Returns whether a file was chosen by a double click.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let mut clicked = None;
        let height = ui.spacing().interact_size.y;
        let area = ScrollArea::vertical()
            .max_height(HEIGHT)
            .min_scrolled_height(HEIGHT)
            .auto_shrink(false);
        area.show_rows(ui, height, self.entries.len(), |ui, visible| {
            for (is_file, name) in &self.entries[visible] {
                let text = if *is_file { name.clone() } else { format!("{name}/") };
                let row = ui.add(Button::selectable(*name == self.name, text).truncate());
                if row.clicked() {
                    clicked = Some((
                        name.clone(),
                        row.double_clicked() && *name == self.name || !is_file,
                    ));
                }
            }
        });
        let Some((name, is_chosen)) = clicked else { return false };
        self.name = name;
        is_chosen
    }

    /// A folder is entered instead. A name that has no extension and is no file's gets `.ron`.
    fn chosen(&mut self) -> Option<Choice> {
        let path = self.folder.join(self.name.trim());
        if path.is_dir() {
            self.enter(&path);
            return None;
        }
        let writes = !matches!(self.purpose, ChooserPurpose::Open | ChooserPurpose::Place);
        if let Some(missing) = path.parent().filter(|folder| writes && !folder.exists())
            && self.offered.replace(missing.to_owned()).as_deref() != Some(missing)
        {
            self.refusal =
                format!("There is no folder {}. Confirm to create it.", missing.display());
            return None;
        }
        let is_bare = path.extension().is_none() && !path.exists();
        Some(Choice::File(if is_bare { path.with_extension("ron") } else { path }))
    }
}
