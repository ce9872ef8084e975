//! The view from above, which any game gets by saying where its entities are and what they look like.

mod camera;
mod chart;
mod figure;
mod handles;
mod labels;
mod picking;
mod placing;
mod pose;

use std::collections::HashSet;
use std::error::Error;
use std::path::Path;

use egui::{
    Color32, Context, DragAndDrop, DragValue, Key, Panel, Role, Sense, Stroke, Ui, WidgetInfo,
};
use vixen_ecs::{Component, Entity, Schedule, World};

pub use figure::Figure;
pub use pose::Pose;

use super::window::CANNOT_PLAY;
use super::{Inspector, LevelView, Placing};
use crate::Scene;
use camera::Camera;
use chart::Chart;
use picking::{Canvas, selected_trees};

const BACKGROUND: Color32 = Color32::from_rgb(22, 25, 32);
const SELECTION: Stroke = Stroke { width: 2.0, color: Color32::from_rgb(255, 170, 40) };

/// What a game says of its entities, to get a [`LevelView`] that shows them from above. In that a
/// designer selects, drags, turns and scales them, and places prefabs.
///
/// ```
/// use bytemuck::Zeroable;
/// use egui::Color32;
/// use vixen_ecs::prelude::*;
/// use vixen_scene::ReadOptions;
/// use vixen_scene::egui_0_38::{Figure, FromAbove, LevelEditor, Pose};
///
/// #[derive(Clone, Zeroable, Component)]
/// struct Position([f32; 2]);
///
/// struct Marbles;
///
/// impl FromAbove for Marbles {
///     type Place = Position;
///
///     fn pose(place: &Position) -> Pose {
///         Pose::at(place.0)
///     }
///
///     fn move_to(place: &mut Position, position: [f32; 2]) {
///         place.0 = position;
///     }
///
///     fn figures(&self, world: &World, entity: Entity) -> Vec<Figure> {
///         let marble = world.get::<Position>(entity).map(|_| Figure::disc(0.5, Color32::GOLD));
///         Vec::from_iter(marble)
///     }
/// }
///
/// let mut editor = LevelEditor::new("levels/1.ron", ReadOptions::new(), Marbles);
/// # egui::__run_test_ui(|ui| {
/// // In each frame:
/// editor.show(ui);
/// # });
/// ```
pub trait FromAbove: Sized + 'static {
    /// The component that says where an entity is.
    type Place: Component + Clone;

    /// Whether that is relative to the entity's parent, so that children move with it.
    const IS_WITHIN_PARENT: bool = true;

    /// Whether y grows towards the top of the screen.
    const IS_Y_UP: bool = false;

    /// The step to which a drag snaps at first, in the game's units. It must be above zero.
    const GRID: f32 = 0.5;

    /// Reads a place.
    fn pose(place: &Self::Place) -> Pose;

    /// Gives a place another position.
    fn move_to(place: &mut Self::Place, position: [f32; 2]);

    /// Gives a place another angle. With this, entities get a handle that turns them.
    fn turn_to(_place: &mut Self::Place, _angle: f32) {}

    /// Gives a place another scale. With this, entities get handles that scale them.
    fn scale_to(_place: &mut Self::Place, _scale: [f32; 2]) {}

    /// What an entity looks like. One that has a place and no figure is shown as a small ring.
    fn figures(&self, world: &World, entity: Entity) -> Vec<Figure>;

    /// Answers as for [`Inspector::place_with`], where a pose does not say enough. A game in three
    /// dimensions keeps heights in this way. With `None`, the view goes by the poses.
    fn place(_world: &World, _placing: Placing<'_>) -> Option<Self::Place> {
        None
    }

    /// Gets each new world before a level is spawned into it. This is the place for hooks.
    fn prepare(&mut self, _world: &mut World) {}

    /// Makes the world and the schedule of a match, as [`LevelView::new_match`] does.
    ///
    /// # Errors
    /// If the level cannot be played. The editor shows why.
    fn new_match(
        &mut self,
        _level: &Scene,
        _path: &Path,
    ) -> Result<(World, Schedule), Box<dyn Error>> {
        Err(CANNOT_PLAY.into())
    }

    /// Gives the world of a match its inputs, before each frame.
    fn give_inputs(&mut self, _world: &mut World, _context: &Context) {}

    /// Adds to the row above the view during a match, such as the score.
    fn show_score(&self, _bar: &mut Ui, _world: &World) {}
}

impl<Game: FromAbove> LevelView for Game {
    fn prepare(&mut self, world: &mut World, inspector: &mut Inspector) {
        inspector.place_with(placing::place::<Game>);
        FromAbove::prepare(self, world);
    }

    fn show(&mut self, ui: &mut Ui, world: &mut World, inspector: &mut Inspector) {
        let chart = Chart::of(self, world, inspector.session.root);
        let mut camera = world.resource().copied().unwrap_or_else(|_| {
            let mut camera = Camera::new::<Game>();
            camera.frame(chart.bounds(&HashSet::new()));
            camera
        });
        let is_playing = inspector.play.is_some();
        Panel::top("vixen view").show(ui, |ui| {
            ui.horizontal(|bar| {
                if tools(bar, &mut camera) {
                    camera.frame(chart.bounds(&selected_trees(world, inspector)));
                }
                if is_playing {
                    bar.separator();
                    self.show_score(bar, world);
                }
            })
        });

        let (widget, painter) =
            ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        widget.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "The level from above"));
        camera.screen = widget.rect;
        camera.steer(&widget);
        let is_over = widget.contains_pointer() && DragAndDrop::has_any_payload(ui.ctx());
        let pointer = ui.ctx().pointer_interact_pos().filter(|_| is_over);
        camera.drop_point = pointer.map(|pointer| camera.on_ground(pointer));
        world.insert_resource(camera);

        painter.rect_filled(camera.screen, 0.0, BACKGROUND);
        chart.draw(&painter, &camera);
        if !is_playing {
            camera.draw_grid(&painter);
        }
        chart.draw_marks(&painter, &camera);
        let canvas = Canvas { widget: &widget, painter: &painter, camera: &camera, chart: &chart };
        canvas.draw_selection(world, inspector);
        if camera.shows_labels {
            labels::draw(&painter, &camera, &chart, world, inspector);
        }
        canvas.interact::<Game>(ui, world, inspector);
    }

    fn new_match(
        &mut self,
        level: &Scene,
        path: &Path,
    ) -> Result<Option<(World, Schedule)>, Box<dyn Error>> {
        FromAbove::new_match(self, level, path).map(Some)
    }

    fn give_inputs(&mut self, world: &mut World, context: &Context) {
        FromAbove::give_inputs(self, world, context);
    }
}

/// Has a match start with the camera that its level has, if that is seen from above.
pub(super) fn copy_camera(level: &World, of_match: &mut World) {
    if let Ok(&camera) = level.resource::<Camera>() {
        of_match.insert_resource(camera);
    }
}

/// The row above the view. Returns whether the selection is to be framed.
fn tools(bar: &mut Ui, camera: &mut Camera) -> bool {
    let is_pressed = !bar.ctx().text_edit_focused() && bar.input(|input| input.key_pressed(Key::F));
    let frame = bar.button("Frame").on_hover_text("F: show the selection, or else everything");
    bar.separator();
    let snap = bar.checkbox(&mut camera.snaps, "Snap to");
    let step = DragValue::new(&mut camera.step).range(0.001..=10_000.0).speed(0.01);
    bar.add_enabled(camera.snaps, step).labelled_by(snap.id);
    bar.separator();
    bar.checkbox(&mut camera.shows_labels, "Labels");
    frame.clicked() || is_pressed
}
