//! Selecting entities in the view, and dragging them.

use std::collections::HashSet;
use std::iter::successors;

use eframe::egui::{Color32, Painter, PointerButton, Pos2, Response, Stroke};
use glam::{Vec2, Vec3, Vec3Swizzles};
use vixen_ecs::prelude::*;
use vixen_scene::egui_0_38::Inspector;

use super::camera::Camera;
use super::placing::{moved_to, placed};
use crate::map::{FLOOR, Figure};

const SELECTION: Stroke = Stroke { width: 2.0, color: Color32::from_rgb(255, 170, 40) };
/// How near, in points, the pointer must be to the dot of a selected entity.
const GRIP: f32 = 7.0;

/// Entities that are being dragged.
pub(super) struct Drag {
    /// Where they were taken hold of.
    from: Vec2,
    /// Where each stood. The last snaps to the grid, and the others keep their distance to it.
    starts: Vec<(Entity, Vec3)>,
    /// How far they have been moved.
    offset: Vec2,
}

pub(super) fn with_descendants(world: &World, tops: &[Entity]) -> HashSet<Entity> {
    tops.iter().flat_map(|&top| world.descendants(top).chain([top])).collect()
}

pub(super) fn draw_selection(
    painter: &Painter,
    camera: &Camera,
    world: &World,
    inspector: &Inspector,
    figures: &[Figure],
) {
    let is_selected = with_descendants(world, inspector.selection());
    let selected = figures.iter().filter(|figure| is_selected.contains(&figure.entity));
    painter.extend(selected.map(|it| camera.shape(it.outline, Color32::TRANSPARENT, SELECTION)));
    for dot in dots(camera, world, inspector) {
        painter.circle_filled(dot, 3.0, SELECTION.color);
    }
}

fn dots(camera: &Camera, world: &World, inspector: &Inspector) -> impl Iterator<Item = Pos2> {
    inspector
        .selection()
        .iter()
        .filter_map(|&it| Some(camera.on_screen(placed(world, it)?.position.xz())))
}

pub(super) fn interact(
    drag: &mut Option<Drag>,
    response: &Response,
    camera: &Camera,
    world: &mut World,
    inspector: &mut Inspector,
    figures: &[Figure],
) {
    let (pressed_at, modifiers) =
        response.ctx.input(|it| (it.pointer.press_origin(), it.modifiers));
    let hit = |pointer| {
        let ground = camera.on_ground(pointer);
        figures.iter().rfind(|it| !it.entity.is_none() && it.outline.contains(ground))
    };
    if response.clicked() {
        let entity =
            response.interact_pointer_pos().and_then(hit).map_or(Entity::NONE, |it| it.entity);
        match inspector.instance_of(world, entity) {
            top if modifiers.command || modifiers.shift => inspector.toggle_selected(top),
            // A second click goes from an instance to its part.
            top if inspector.selection() == [top] => inspector.select(entity),
            top => inspector.select(top),
        }
    }
    if let Some(pointer) = pressed_at.filter(|_| response.drag_started_by(PointerButton::Primary)) {
        *drag = take_hold(pointer, hit(pointer), camera, world, inspector);
    }
    match (&mut *drag, response.interact_pointer_pos().filter(|_| response.dragged())) {
        (Some(drag), Some(pointer)) => {
            let moves = drag.follow(camera, pointer).into_iter();
            let moves =
                Vec::from_iter(moves.filter_map(|(it, to)| Some((it, moved_to(world, it, to)?))));
            inspector.insert(world, moves, Some(response.id));
        }
        _ => *drag = None,
    }
}

/// A floor must be selected first, or there would be nowhere to pan from.
fn take_hold(
    pointer: Pos2,
    hit: Option<&Figure>,
    camera: &Camera,
    world: &World,
    inspector: &mut Inspector,
) -> Option<Drag> {
    let is_selected = with_descendants(world, inspector.selection());
    let is_on_dot = dots(camera, world, inspector).any(|dot| dot.distance(pointer) <= GRIP);
    if !is_on_dot && !is_selected.contains(&hit?.entity) {
        inspector.select(inspector.instance_of(world, hit.filter(|it| it.colour != FLOOR)?.entity));
    }
    let selection: HashSet<_> = inspector.selection().iter().copied().collect();
    let is_carried = |entity| {
        successors(world.parent(entity), |&it| world.parent(it)).any(|it| selection.contains(&it))
    };
    let tops = inspector.selection().iter().copied().filter(|&it| !is_carried(it));
    let starts = tops.filter_map(|it| Some((it, placed(world, it)?.position))).collect();
    Some(Drag { from: camera.on_ground(pointer), starts, offset: Vec2::ZERO })
}

impl Drag {
    /// The new positions, unless they are those that it gave last.
    fn follow(&mut self, camera: &Camera, pointer: Pos2) -> Vec<(Entity, Vec3)> {
        let Some(lead) = self.starts.last().map(|(_, start)| start.xz()) else { return Vec::new() };
        let goal = camera.snapped(lead + camera.on_ground(pointer) - self.from);
        if std::mem::replace(&mut self.offset, goal - lead) == self.offset {
            return Vec::new();
        }
        let moved = |start: Vec3| {
            let ground = goal + (start.xz() - lead);
            Vec3::new(ground.x, start.y, ground.y)
        };
        self.starts.iter().map(|&(entity, start)| (entity, moved(start))).collect()
    }
}
