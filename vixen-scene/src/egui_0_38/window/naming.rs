//! Asking for the name of a file that is to be written.

use std::path::{Path, PathBuf};

use egui::{Button, Id, Key, Role, TextEdit, Ui, WidgetInfo};

use super::dialogs::{show_error, title};
use crate::SceneError;

#[derive(Clone)]
pub(super) enum Purpose {
    New,
    SaveAs,
    MakePrefab,
    /// It has the file or the folder that is to move.
    Move(PathBuf),
}

pub(super) enum Answer {
    Path(PathBuf),
    Cancelled,
}

pub(super) struct Naming {
    pub(super) purpose: Purpose,
    /// A path from the project's root.
    name: String,
    /// Why the last answer was refused.
    pub(super) refusal: Option<SceneError>,
}

impl Naming {
    pub(super) fn new(purpose: Purpose, name: String) -> Self {
        Self { purpose, name, refusal: None }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, root: &Path) -> Option<Answer> {
        let (heading, verb) = match self.purpose {
            Purpose::New => ("Start a level", "Create"),
            Purpose::SaveAs => ("Save under another name", "Save it"),
            Purpose::MakePrefab => ("Save the selection as a prefab", "Make"),
            Purpose::Move(_) => ("Rename or move", "Move it"),
        };
        title(ui, heading);
        ui.weak(format!("Give its path from {}", root.display()));
        let field = TextEdit::singleline(&mut self.name).id(Id::unique("vixen file name"));
        let field = ui.add(field.desired_width(f32::INFINITY));
        field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "File name"));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            // Without a state, the caret is put at the end.
            ui.data_mut(|data| data.remove::<egui::text_edit::TextEditState>(field.id));
            field.request_focus();
        }

        let path = self.path(root);
        if let Some(folder) =
            path.as_deref().and_then(Path::parent).filter(|folder| !folder.exists())
        {
            let folder = folder.strip_prefix(root).unwrap_or(folder).display();
            ui.colored_label(
                ui.visuals().warn_fg_color,
                format!("This makes the folder {folder}."),
            );
        }
        if let Some(refusal) = &self.refusal {
            show_error(ui, refusal);
        }
        ui.add_space(8.0);
        let buttons = ui.horizontal(|ui| {
            let is_confirmed = ui.add_enabled(path.is_some(), Button::new(verb)).clicked();
            if ui.button("Cancel").clicked() {
                return Some(Answer::Cancelled);
            }
            path.filter(|_| is_confirmed || is_entered).map(Answer::Path)
        });
        buttons.inner
    }

    /// A file that is given no extension gets `.ron`, and one that moves into a folder keeps its name.
    fn path(&self, root: &Path) -> Option<PathBuf> {
        let name = self.name.trim();
        let path = root.join(name);
        let is_a_folder = name.ends_with('/') || path.is_dir();
        match &self.purpose {
            Purpose::Move(from) if from.is_dir() => Some(path),
            Purpose::Move(from) if is_a_folder => Some(path.join(from.file_name()?)),
            _ if is_a_folder => None,
            _ if path.extension().is_none() && !path.exists() => Some(path.with_extension("ron")),
            _ => Some(path),
        }
    }
}
