//! All that the view has to draw of a world, where it lies on the ground.

use std::collections::{HashMap, HashSet};

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke};
use vixen_ecs::{Entity, World};

use super::FromAbove;
use super::camera::Camera;
use super::figure::{Figure, Outline};
use super::pose::Pose;
use crate::editor::everyone;

/// Beyond this, the lowest figures are left out until the view is zoomed in.
const MOST_FIGURES: usize = 20_000;
/// In points: how large a mark is drawn, and how near the pointer must be to it.
const MARK: f32 = 2.5;
const REACH: f32 = 6.0;
const MARK_COLOUR: Color32 = Color32::from_gray(130);

pub(super) struct Chart {
    /// From the bottom up.
    pub(super) figures: Vec<(Entity, Figure)>,
    /// One for each entity that has a place.
    pub(super) pins: Vec<Pin>,
}

pub(super) struct Pin {
    pub(super) entity: Entity,
    pub(super) point: Pos2,
    /// Around the figures by which it can be picked. Without any, it gets a mark.
    pub(super) bounds: Option<Rect>,
}

/// What lies under the pointer.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub(super) entity: Entity,
    pub(super) is_floor: bool,
}

impl Chart {
    /// Of the active entities under `root`.
    pub(super) fn of<Game: FromAbove>(game: &Game, world: &World, root: Entity) -> Self {
        let mut chart = Self { figures: Vec::new(), pins: Vec::new() };
        let mut frames = HashMap::new();
        for entity in everyone(world, root).filter(|&entity| world.is_entity_active(entity)) {
            let frame = world.parent(entity).and_then(|parent| frames.get(&parent));
            let frame = frame.copied().unwrap_or(Pose::ORIGIN);
            let own = world.get(entity).map(Game::pose);
            let pose = own.map_or(frame, |own| own.outside(frame));
            if Game::IS_WITHIN_PARENT && world.children(entity).next().is_some() {
                frames.insert(entity, pose);
            }
            let mut pin = Pin { entity, point: pose.point(), bounds: None };
            for figure in game.figures(world, entity) {
                let figure = figure.placed(pose);
                let bounds = figure.outline.bounds();
                if !bounds.is_finite() || !bounds.is_positive() {
                    continue;
                } else if !figure.is_decorative {
                    pin.bounds = Some(bounds.union(pin.bounds.unwrap_or(bounds)));
                }
                chart.figures.push((entity, figure));
            }
            if own.is_some() && pin.point.is_finite() {
                chart.pins.push(pin);
            }
        }
        chart.figures.sort_by_key(|(_, figure)| figure.layer);
        chart
    }

    fn marks(&self) -> impl DoubleEndedIterator<Item = &Pin> {
        self.pins.iter().filter(|pin| pin.bounds.is_none())
    }

    /// The bounds of each figure and mark that can be picked.
    pub(super) fn extents(&self) -> impl Iterator<Item = (Entity, Rect)> {
        let solid = self.figures.iter().filter(|(_, figure)| !figure.is_decorative);
        let figures = solid.map(|(entity, figure)| (*entity, figure.outline.bounds()));
        figures.chain(self.marks().map(|pin| (pin.entity, Rect::from_pos(pin.point))))
    }

    /// Of those `entities`, or else of all.
    pub(super) fn bounds(&self, entities: &HashSet<Entity>) -> Rect {
        let of = |counts: &dyn Fn(Entity) -> bool| {
            let extents = self.extents().filter(|&(entity, _)| counts(entity));
            extents.fold(Rect::NOTHING, |all, (_, extent)| all.union(extent))
        };
        let own = of(&|entity| entities.contains(&entity));
        if own.is_finite() { own } else { of(&|_| true) }
    }

    /// A mark comes after every figure but a floor.
    pub(super) fn hit(&self, camera: &Camera, pointer: Pos2) -> Option<Hit> {
        let ground = camera.on_ground(pointer);
        let mut solid = self.figures.iter().filter(|(_, figure)| !figure.is_decorative);
        let figure = solid.rfind(|(_, figure)| figure.outline.contains(ground));
        let figure =
            figure.map(|(entity, figure)| Hit { entity: *entity, is_floor: figure.layer < 0 });
        let is_near = |point: Pos2| camera.on_screen(point).distance(pointer) <= REACH;
        let mark = self.marks().rfind(|pin| is_near(pin.point));
        let mark = mark.map(|pin| Hit { entity: pin.entity, is_floor: false });
        figure.filter(|hit| !hit.is_floor).or(mark).or(figure)
    }

    pub(super) fn draw(&self, painter: &Painter, camera: &Camera) {
        let ground = camera.ground_under(camera.screen);
        let figures = self.figures.iter().map(|(_, figure)| figure);
        let in_view = figures.filter(|figure| ground.intersects(figure.outline.bounds()));
        let in_view = Vec::from_iter(in_view);
        let drawn = &in_view[in_view.len().saturating_sub(MOST_FIGURES)..];
        let filled = |figure: &&Figure| shape(camera, &figure.outline, figure.colour, Stroke::NONE);
        painter.extend(drawn.iter().map(filled));
    }

    pub(super) fn draw_marks(&self, painter: &Painter, camera: &Camera) {
        let points = self.marks().map(|pin| camera.on_screen(pin.point));
        let in_view = points.filter(|&point| camera.screen.contains(point)).take(MOST_FIGURES);
        painter.extend(in_view.map(|point| Shape::circle_stroke(point, MARK, (1.0, MARK_COLOUR))));
    }
}

pub(super) fn shape(camera: &Camera, outline: &Outline, fill: Color32, stroke: Stroke) -> Shape {
    match outline {
        Outline::Disc { centre, radius } => {
            let center = camera.on_screen(*centre);
            egui::epaint::CircleShape { center, radius: radius * camera.zoom(), fill, stroke }
                .into()
        }
        Outline::Polygon(corners) => {
            let corners = corners.iter().map(|&corner| camera.on_screen(corner));
            Shape::convex_polygon(corners.collect(), fill, stroke)
        }
    }
}
