//! The files that are open, each with its own world and history.

use std::path::{Path, PathBuf};

use egui::{Button, Color32, Context, RichText, Ui};

use super::dialogs::Leave;
use super::page::{Open, Page};
use super::{LevelEditor, LevelView, file_name};
use crate::editor::{KeptWork, Standing};
use crate::egui_0_38::menus::named;
use crate::egui_0_38::notice::error_colour;
use crate::file::moving::located;

impl<V: LevelView> LevelEditor<V> {
    pub(super) fn page(&self) -> &Page {
        &self.pages[self.shown]
    }

    pub(super) fn opened(&self) -> Option<&Open> {
        self.page().opened()
    }

    pub(super) fn opened_mut(&mut self) -> Option<&mut Open> {
        self.pages[self.shown].opened_mut()
    }

    pub(super) fn open_paths(&self) -> Vec<PathBuf> {
        self.pages.iter().map(|page| page.path().to_owned()).collect()
    }

    pub(super) fn tab_of(&self, path: &Path) -> Option<usize> {
        let place = located(path);
        self.pages.iter().position(|page| located(page.path()) == place)
    }

    /// The tab of a file, which is opened if it has none.
    fn tab_for(&mut self, path: PathBuf) -> usize {
        self.tab_of(&path).unwrap_or_else(|| {
            self.pages.push(Page::open(path, &self.workspace, &mut self.view));
            self.pages.len() - 1
        })
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        let tab = self.tab_for(path);
        self.switch_to(tab);
    }

    /// Opens a prefab of the level that is shown.
    pub(super) fn open_prefab(&mut self, path: PathBuf) {
        let origin = self.path().to_owned();
        self.open(path);
        self.pages[self.shown].origin = Some(origin);
        if let Some(Open { world, inspector, .. }) = self.opened_mut() {
            inspector.session.level_mut().is_prefab = true;
            inspector.select(inspector.session.home(world));
        }
    }

    /// The clipboard goes along.
    pub(super) fn switch_to(&mut self, tab: usize) {
        let Ok([old, new]) = self.pages.get_disjoint_mut([self.shown, tab]) else { return };
        new.polls.hurry();
        if let Some((old, new)) = old.opened_mut().zip(new.opened_mut()) {
            old.inspector.session.history.gesture = None;
            new.inspector.session.clipboard.follow(&old.inspector.session.clipboard);
        }
        self.stop();
        self.shown = tab;
    }

    /// The last one stays.
    pub(super) fn close_tab(&mut self, tab: usize) {
        if self.pages.len() == 1 {
            return;
        }
        if tab == self.shown {
            self.switch_to(if tab == 0 { 1 } else { tab - 1 });
        }
        self.pages.remove(tab).drop_kept_work();
        if self.shown > tab {
            self.shown -= 1;
        }
    }

    /// Once in each frame. Only the file that is shown follows the disk, but all keep their work.
    pub(super) fn keep_up(&mut self, context: &Context) {
        let is_first_inventory = self.browser.inventory.is_none();
        self.keep_inventory(context);
        if is_first_inventory {
            self.open_those_with_kept_work();
        }
        if self.dialog.is_none() {
            self.pages[self.shown].poll(context, &self.workspace, &mut self.view);
        }
        for open in self.pages.iter_mut().filter_map(Page::opened_mut) {
            open.inspector.findings.inventory.clone_from(&self.browser.inventory);
            open.check(context);
        }
    }

    fn open_those_with_kept_work(&mut self) {
        let Some(inventory) = self.browser.inventory.clone() else { return };
        for scene in &inventory.scenes {
            let path = self.workspace.root().join(scene);
            if KeptWork::of(&path).is_some() {
                self.tab_for(path);
            }
        }
    }

    pub(super) fn show_tabs(&mut self, ui: &mut Ui) {
        let mut chosen = None;
        let mut closed = None;
        ui.horizontal_wrapped(|ui| {
            for (tab, page) in self.pages.iter().enumerate() {
                let name = file_name(page.path());
                let lit = ui.visuals().widgets.hovered.bg_fill;
                let fill = if tab == self.shown { lit } else { Color32::TRANSPARENT };
                let button = ui.add(Button::new(title(ui, page)).fill(fill));
                let button = button.on_hover_text(page.path().display().to_string());
                if named(button, || format!("Show {name}")).clicked() {
                    chosen = Some(tab);
                }
                let cross = ui.add_visible(self.pages.len() > 1, Button::new("x").frame(false));
                if named(cross, || format!("Close {name}")).clicked() {
                    closed = Some(tab);
                }
                ui.separator();
            }
        });
        if let Some(tab) = chosen {
            self.switch_to(tab);
        } else if let Some(tab) = closed {
            self.ask_to_leave(ui.ctx(), Leave::Tab(tab));
        }
    }
}

/// It has a star while it is unsaved, and is red while it cannot be opened or saved.
fn title(ui: &Ui, page: &Page) -> RichText {
    let name = file_name(page.path());
    let text = RichText::new(if page.has_unsaved_work() { format!("{name} *") } else { name });
    match page.opened().map(|open| open.level().standing()) {
        None | Some(Standing::Broken(_) | Standing::InConflict(_)) => text.color(error_colour(ui)),
        Some(_) if page.has_unsaved_work() => text.color(ui.visuals().warn_fg_color),
        Some(_) => text,
    }
}
