//! What the pointer does in the view: clicks, boxes and drags.

use std::collections::HashSet;

use egui::{Color32, Id, Painter, PointerButton, Pos2, Rect, Response, StrokeKind, Ui};
use vixen_ecs::{Entity, World};

use super::camera::Camera;
use super::chart::{Chart, shape};
use super::handles::{self, Handle, Hold};
use super::{FromAbove, SELECTION};
use crate::egui_0_38::Inspector;

/// A resource of the level's world, for as long as the primary button drags a widget of the view.
struct Drag<Game: FromAbove> {
    widget: Id,
    purpose: Purpose<Game>,
}

enum Purpose<Game: FromAbove> {
    Hold(Hold<Game>),
    /// It has the corner at which it started, on the ground.
    Box(Pos2),
}

/// The view as it is in one frame.
pub(super) struct Canvas<'a> {
    pub(super) widget: &'a Response,
    pub(super) painter: &'a Painter,
    pub(super) camera: &'a Camera,
    pub(super) chart: &'a Chart,
}

pub(super) fn selected_trees(world: &World, inspector: &Inspector) -> HashSet<Entity> {
    let mut all = HashSet::new();
    for &top in inspector.selection() {
        if all.insert(top) {
            all.extend(world.descendants(top));
        }
    }
    all
}

fn adds_to_selection(ui: &Ui) -> bool {
    ui.input(|input| input.modifiers.command || input.modifiers.shift)
}

impl Canvas<'_> {
    pub(super) fn draw_selection(&self, world: &World, inspector: &Inspector) {
        let selected = selected_trees(world, inspector);
        for (entity, figure) in &self.chart.figures {
            if !figure.is_decorative && selected.contains(entity) {
                self.painter.add(shape(
                    self.camera,
                    &figure.outline,
                    Color32::TRANSPARENT,
                    SELECTION,
                ));
            }
        }
        let selection = HashSet::<&Entity>::from_iter(inspector.selection());
        for pin in self.chart.pins.iter().filter(|pin| selection.contains(&pin.entity)) {
            self.painter.circle_filled(self.camera.on_screen(pin.point), 3.0, SELECTION.color);
        }
    }

    pub(super) fn interact<Game: FromAbove>(
        &self,
        ui: &Ui,
        world: &mut World,
        inspector: &mut Inspector,
    ) {
        self.click(ui, world, inspector);
        inspector.context_menu(self.widget, world);
        let handles = handles::show::<Game>(ui, self.camera, world, inspector.shown());
        let started = self.start_drag::<Game>(ui, &handles, world, inspector);
        let Some(mut drag) = started.or(world.remove_resource().ok()) else { return };
        let Some(pointer) = ui.ctx().pointer_interact_pos() else { return };
        let goes_on = ui.ctx().is_being_dragged(drag.widget);
        match &mut drag.purpose {
            Purpose::Hold(hold) if goes_on => {
                let places = hold.follow(self.camera, world, self.camera.on_ground(pointer));
                inspector.insert(world, places, Some(drag.widget));
            }
            Purpose::Hold(_) => {}
            Purpose::Box(corner) => {
                let area = Rect::from_two_pos(self.camera.on_screen(*corner), pointer);
                if goes_on {
                    let fill = SELECTION.color.gamma_multiply(0.1);
                    self.painter.rect(area, 0.0, fill, (1.0, SELECTION.color), StrokeKind::Middle);
                } else if ui.input(|input| input.pointer.primary_released()) {
                    self.select_within(ui, area, world, inspector);
                }
            }
        }
        if goes_on {
            world.insert_resource(drag);
        }
    }

    fn click(&self, ui: &Ui, world: &World, inspector: &mut Inspector) {
        let Some(pointer) = self.widget.interact_pointer_pos() else { return };
        if !self.widget.clicked() && !self.widget.secondary_clicked() {
            return;
        }
        let entity = self.chart.hit(self.camera, pointer).map_or(Entity::NONE, |hit| hit.entity);
        let top = inspector.instance_of(world, entity);
        if self.widget.secondary_clicked() {
            if !inspector.selection().contains(&entity) {
                inspector.select_for_menu(top);
            }
        } else if adds_to_selection(ui) {
            inspector.toggle_selected(top);
        } else if inspector.selection() == [top] {
            // A second click goes from an instance to its part.
            inspector.select(entity);
        } else {
            inspector.select(top);
        }
    }

    fn start_drag<Game: FromAbove>(
        &self,
        ui: &Ui,
        handles: &[(Handle, Response)],
        world: &World,
        inspector: &mut Inspector,
    ) -> Option<Drag<Game>> {
        let pointer = ui.input(|input| input.pointer.press_origin())?;
        let from = self.camera.on_ground(pointer);
        let is_taken = |widget: &Response| widget.drag_started_by(PointerButton::Primary);
        if let Some((handle, widget)) = handles.iter().find(|(_, widget)| is_taken(widget)) {
            let hold = Hold::take(*handle, from, world, inspector)?;
            return Some(Drag { widget: widget.id, purpose: Purpose::Hold(hold) });
        } else if !is_taken(self.widget) || Camera::is_panned(self.widget) {
            return None;
        }
        let widget = self.widget.id;
        match self.chart.hit(self.camera, pointer) {
            Some(hit) if selected_trees(world, inspector).contains(&hit.entity) => {}
            Some(hit) if !hit.is_floor => {
                inspector.select(inspector.instance_of(world, hit.entity))
            }
            _ => return Some(Drag { widget, purpose: Purpose::Box(from) }),
        }
        let hold = Hold::take(Handle::Move, from, world, inspector)?;
        Some(Drag { widget, purpose: Purpose::Hold(hold) })
    }

    /// Selects what has a figure that lies wholly within `area`. A part stands for its instance.
    fn select_within(&self, ui: &Ui, area: Rect, world: &World, inspector: &mut Inspector) {
        let ground = self.camera.ground_under(area);
        let mut selection = Vec::new();
        if adds_to_selection(ui) {
            selection.extend(inspector.selection());
        }
        let mut is_selected = HashSet::<Entity>::from_iter(selection.iter().copied());
        for (entity, _) in self.chart.extents().filter(|&(_, extent)| ground.contains_rect(extent))
        {
            let top = inspector.instance_of(world, entity);
            if is_selected.insert(top) {
                selection.push(top);
            }
        }
        inspector.select_all(selection);
    }
}
