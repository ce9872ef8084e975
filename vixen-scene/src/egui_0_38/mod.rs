//! An inspector for egui 0.38, and a level editor that is made of it.
//!
//! [`Inspector`] shows and edits any world. [`LevelEditor`] adds the files: saving, prefabs,
//! problems, and merging what other programs change. A game gets a view of its levels in that by
//! implementing [`FromAbove`], or draws its own as a [`LevelView`].

mod above;
mod actions;
mod component;
mod context_menu;
mod details;
mod fields;
mod keys;
mod menus;
mod notice;
mod overrides;
mod play;
mod prefabs;
mod resources;
mod tree;
mod window;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use egui::{Button, CentralPanel, Key, Panel, Popup, Ui};
use vixen_ecs::__dynamic::Attachment;
use vixen_ecs::{Component, Entity, World};

pub use above::{Figure, FromAbove, Pose};
pub use window::{LevelEditor, LevelView};

use crate::contents::file_name;
#[doc(inline)]
pub use crate::editor::Placing;
use crate::editor::{Inventory, Made, Override, Session, WorldEdit, label};
use crate::{SceneError, Severity};
use actions::Action;
use keys::Attention;
use notice::Notice;
use play::Play;

/// A gesture goes by its widget.
type WidgetStep = crate::editor::Step<egui::Id>;

/// Shows and edits a world, inside a game's own window. Every edit is an ordinary call on the
/// world, so hooks fire, for undo and redo too. It remembers the last 1,000 steps.
///
/// ```
/// use vixen_ecs::prelude::*;
/// use vixen_scene::egui_0_38::Inspector;
///
/// let mut world = World::new();
/// let mut inspector = Inspector::new(Entity::NONE);
///
/// # egui::__run_test_ui(|ui| {
/// // In each frame:
/// egui::Window::new("Inspector").show(ui.ctx(), |ui| inspector.show(ui, &mut world));
/// # });
/// assert!(!inspector.is_modified());
/// ```
pub struct Inspector {
    session: Session<egui::Id>,
    /// The last is the one whose values are shown.
    selection: Vec<Entity>,
    /// Set until the tree has scrolled to the selected entity.
    reveals_selected: bool,
    sought: Option<Sought>,
    collapsed: HashSet<Entity>,
    search: String,
    notice: Option<Notice>,
    attention: Attention,
    /// Only a [`LevelEditor`] takes this.
    errand: Option<Errand>,
    findings: Findings,
    /// Once it has run a frame of the game.
    play: Option<Play>,
}

/// What has been asked for in the inspector, and needs the files.
enum Errand {
    OpenPrefab(PathBuf),
    MakePrefab,
}

/// What a [`LevelEditor`] has found out for its inspector.
#[derive(Default)]
struct Findings {
    /// The worst problem of each entity that has any.
    severities: HashMap<Entity, Severity>,
    /// The top of the instance that is shown, and its overrides.
    overrides: Option<(Entity, Vec<Override>)>,
    inventory: Option<Arc<Inventory>>,
}

/// What the details are to point out.
enum Sought {
    Id,
    Field { value: Attachment, route: Vec<usize>, is_revealed: bool },
}

impl Inspector {
    /// An inspector of what lies under `root`, or of the whole world if that is [`Entity::NONE`].
    pub fn new(root: Entity) -> Self {
        Self {
            session: Session::new(root),
            selection: Vec::new(),
            reveals_selected: false,
            sought: None,
            collapsed: HashSet::new(),
            search: String::new(),
            notice: None,
            attention: Attention::default(),
            errand: None,
            findings: Findings::default(),
            play: None,
        }
    }

    /// Shows the toolbar, the tree, the details and any timeline together.
    /// To arrange them otherwise, call the method of each instead.
    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        Panel::top("vixen toolbar").show(ui, |ui| self.show_toolbar(ui, world));
        if self.play.is_some() {
            Panel::bottom("vixen timeline").show(ui, |ui| self.show_timeline(ui, world));
        }
        Panel::left("vixen tree").default_size(200.0).show(ui, |ui| self.show_tree(ui, world));
        CentralPanel::default().show(ui, |ui| self.show_details(ui, world));
    }

    /// Shows the buttons that create, copy, delete, undo and redo, and what the last edit had to
    /// say. It also takes the keys. All but those of undo and redo are left to the game, unless the
    /// last click was in the inspector.
    pub fn show_toolbar(&mut self, ui: &mut Ui, world: &mut World) {
        self.begin(ui, world);
        let mut actions = self.keys(ui, world);
        let has_selection = self.selection.iter().any(|&entity| world.contains(entity));
        ui.horizontal(|ui| {
            let mut button = |ui: &mut Ui, is_enabled, text, keys: &str, action| {
                let button = ui.add_enabled(is_enabled, Button::new(text));
                if menus::with_docs(button, keys).clicked() {
                    actions.push(action);
                }
            };
            button(ui, true, "New entity", "", Action::Create(self.session.home(world)));
            button(ui, has_selection, "New child", "", Action::Create(self.shown()));
            button(ui, has_selection, "Duplicate", "Ctrl+D", Action::Duplicate);
            button(ui, has_selection, "Copy", "Ctrl+C", Action::Copy);
            button(
                ui,
                !self.session.clipboard.given().is_empty(),
                "Paste",
                "Ctrl+V",
                Action::Paste(None),
            );
            button(ui, has_selection, "Delete", "The Delete key", Action::Delete);
            ui.separator();
            button(ui, self.session.history.can_undo(), "Undo", "Ctrl+Z", Action::Undo);
            button(ui, self.session.history.can_redo(), "Redo", "Ctrl+Shift+Z", Action::Redo);
            if resources::has_resources(world) {
                button(ui, has_selection, "Resources", "", Action::Deselect);
            }
            if let Some(notice) = &self.notice {
                notice.show(ui);
            }
        });
        for action in actions {
            self.act(ui.ctx(), world, action);
        }
    }

    /// The entity that was selected last, which may since have been despawned.
    pub fn selected(&self) -> Option<Entity> {
        self.selection.last().copied()
    }

    /// Every selected entity, in the order in which they were selected.
    pub fn selection(&self) -> &[Entity] {
        &self.selection
    }

    /// Selects `entity` alone and shows it in the tree, or selects nothing for [`Entity::NONE`].
    pub fn select(&mut self, entity: Entity) {
        self.select_all(Vec::from_iter(Some(entity).filter(|entity| !entity.is_none())));
    }

    /// Adds `entity` to the selection, or takes it out, as a click with Ctrl does.
    pub fn toggle_selected(&mut self, entity: Entity) {
        self.sought = None;
        match self.selection.iter().position(|&selected| selected == entity) {
            Some(index) => _ = self.selection.remove(index),
            None => self.selection.extend(Some(entity).filter(|entity| !entity.is_none())),
        }
    }

    /// The top of the instance that `entity` is a part of, or else `entity` itself. Only the
    /// inspector of a [`LevelEditor`] knows of instances.
    pub fn instance_of(&self, world: &World, entity: Entity) -> Entity {
        self.session.instance_of(world, entity)
    }

    /// Has the inspector ask `place` for the component that says where an entity is. The answer
    /// is inserted as a part of the same step. With `None` the entity keeps what it has.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// use vixen_scene::egui_0_38::{Inspector, Placing};
    ///
    /// #[derive(Clone, Zeroable, Component)]
    /// struct Position(f32, f32);
    ///
    /// Inspector::new(Entity::NONE).place_with(|_world, placing| match placing {
    ///     Placing::AtOrigin(_) => Some(Position(0.0, 0.0)),
    ///     _ => None,
    /// });
    /// ```
    pub fn place_with<T: Component>(
        &mut self,
        place: impl Fn(&World, Placing<'_>) -> Option<T> + Send + Sync + 'static,
    ) {
        self.session.place_with(place);
    }

    /// Inserts components, as one step that can be undone. This is how a game's own view edits.
    ///
    /// While the widget `gesture` is being dragged or has the focus, further calls join that step,
    /// and Escape takes it back.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*, vixen_scene::egui_0_38::Inspector};
    /// #[derive(Clone, Zeroable, Component)]
    /// struct Height(f32);
    ///
    /// let (mut world, mut inspector) = (World::new(), Inspector::new(Entity::NONE));
    /// let kite = world.spawn(Height(1.0));
    /// inspector.insert(&mut world, [(kite, Height(9.0))], None);
    /// inspector.undo(&mut world);
    /// assert_eq!(world.get::<Height>(kite).unwrap().0, 1.0);
    /// ```
    pub fn insert<T: Component>(
        &mut self,
        world: &mut World,
        values: impl IntoIterator<Item = (Entity, T)>,
        gesture: Option<egui::Id>,
    ) {
        let puts: Vec<_> =
            values.into_iter().map(|(entity, value)| WorldEdit::put(entity, value)).collect();
        if !puts.is_empty() {
            let step = gesture.map_or(WidgetStep::New, WidgetStep::Of);
            let outcome = self.session.put_all(world, puts, step);
            self.conclude(outcome);
        }
    }

    /// Takes back the last edit, if there is one. An entity whose deletion is undone has a new
    /// handle, and every reflected reference to it follows.
    pub fn undo(&mut self, world: &mut World) {
        let outcome = self.session.undo(world);
        self.conclude(outcome);
    }

    /// Makes the last undone edit again, if there is one.
    pub fn redo(&mut self, world: &mut World) {
        let outcome = self.session.redo(world);
        self.conclude(outcome);
    }

    /// Whether its edits have left the world other than it was at [`mark_saved`](Self::mark_saved).
    pub fn is_modified(&self) -> bool {
        self.session.history.is_modified()
    }

    /// Notes that the world has just been saved.
    pub fn mark_saved(&mut self) {
        self.session.history.mark_saved();
    }

    /// The entity whose values are shown, or `NONE`.
    fn shown(&self) -> Entity {
        self.selected().unwrap_or_default()
    }

    fn select_all(&mut self, entities: Vec<Entity>) {
        self.selection = entities;
        self.reveals_selected = true;
        self.sought = None;
    }

    /// What each of its parts does first.
    fn begin(&mut self, ui: &Ui, world: &mut World) {
        self.attention.note(ui);
        if self.selection.len() > 1 {
            self.selection.retain(|&entity| world.contains(entity));
        }
        let Some(widget) = self.session.history.gesture else { return };
        let context = ui.ctx();
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            context.stop_dragging();
            self.cancel(world);
        } else if !context.is_being_dragged(widget)
            && !context.memory(|memory| memory.has_focus(widget))
            && !Popup::is_id_open(context, widget)
        {
            self.session.history.gesture = None;
        }
    }

    fn cancel(&mut self, world: &mut World) {
        let outcome = self.session.cancel(world);
        self.conclude(outcome);
    }

    /// Returns whether the edit was made.
    fn apply(&mut self, world: &mut World, edit: WorldEdit, step: WidgetStep) -> bool {
        let outcome = self.session.apply(world, edit, step);
        self.conclude(outcome)
    }

    fn conclude(&mut self, outcome: Result<Made, SceneError>) -> bool {
        self.notice =
            outcome.as_ref().err().map(|error| Notice::refusal(error.diagnostics[0].message()));
        let Ok(made) = outcome else { return false };
        if !made.renamed.is_empty() {
            self.collapsed = self.collapsed.iter().map(|&entity| made.current(entity)).collect();
        }
        if !made.arrived.is_empty() {
            self.select_all(made.arrived);
        }
        true
    }
}

impl std::fmt::Debug for Inspector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Inspector").field("root", &self.session.root).finish_non_exhaustive()
    }
}

/// The name of a component, with the key of an isotope or the target of an edge.
fn title(world: &World, attachment: Attachment) -> String {
    let name = file_name(attachment.ty).unwrap_or_default();
    match attachment.target() {
        Some(target) => format!("{name}[{}]", label(world, target)),
        None => attachment.spell(name),
    }
}
