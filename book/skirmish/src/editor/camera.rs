//! Which part of the ground the view shows, and drawing that.

use eframe::egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, pos2};
use eframe::epaint::CircleShape;
use glam::Vec2;

use crate::map::{self, Colour, Figure, Outline};

/// Beyond this, the lowest figures are left out until the view is zoomed in.
const MOST_FIGURES: usize = 20_000;
/// What the view of an empty level shows.
const FIRST_METRES: f32 = 40.0;
const GRID: Stroke = Stroke { width: 1.0, color: Color32::from_rgba_premultiplied(9, 9, 9, 9) };

/// A resource of each level's world. It does not derive `Resource`, so it is never saved.
#[derive(Clone, Copy)]
pub(super) struct Camera {
    pub(super) centre: Vec2,
    /// Along the shorter side of the view.
    pub(super) metres: f32,
    /// Where it is drawn.
    pub(super) screen: Rect,
    pub(super) snaps: bool,
    /// In metres.
    pub(super) step: f32,
}

pub(super) fn colour([red, green, blue, opacity]: Colour) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, opacity)
}

impl Camera {
    pub(super) fn over(figures: &[Figure]) -> Self {
        let (centre, metres) =
            if figures.is_empty() { (Vec2::ZERO, FIRST_METRES) } else { map::frame(figures) };
        Self { centre, metres, screen: Rect::ZERO, snaps: true, step: 0.5 }
    }

    /// Points on the screen for each metre.
    pub(super) fn scale(&self) -> f32 {
        self.screen.size().min_elem().max(1.0) / self.metres
    }

    pub(super) fn on_screen(&self, ground: Vec2) -> Pos2 {
        let offset = (ground - self.centre) * self.scale();
        self.screen.center() + pos2(offset.x, offset.y).to_vec2()
    }

    pub(super) fn on_ground(&self, screen: Pos2) -> Vec2 {
        let offset = screen - self.screen.center();
        self.centre + Vec2::new(offset.x, offset.y) / self.scale()
    }

    pub(super) fn snapped(&self, ground: Vec2) -> Vec2 {
        let step = if self.snaps { f64::from(self.step) } else { 0.01 };
        ground.map(|it| ((f64::from(it) / step).round() * step * 1e4).round() as f32 / 1e4 + 0.0)
    }

    pub(super) fn shape(&self, outline: Outline, fill: Color32, stroke: Stroke) -> Shape {
        match outline {
            Outline::Quad(corners) => {
                Shape::convex_polygon(corners.map(|it| self.on_screen(it)).into(), fill, stroke)
            }
            Outline::Disc(at, radius) => CircleShape {
                center: self.on_screen(at),
                radius: radius * self.scale(),
                fill,
                stroke,
            }
            .into(),
        }
    }

    pub(super) fn draw(&self, painter: &Painter, figures: &[Figure]) {
        let is_in_view = |figure: &&Figure| {
            self.screen.intersects(Rect::from_points(
                &figure.outline.bounds().map(|it| self.on_screen(it)),
            ))
        };
        let in_view: Vec<_> = figures.iter().filter(is_in_view).collect();
        let drawn = &in_view[in_view.len().saturating_sub(MOST_FIGURES)..];
        painter.rect_filled(self.screen, 0.0, colour(map::BACKGROUND));
        painter
            .extend(drawn.iter().map(|it| self.shape(it.outline, colour(it.colour), Stroke::NONE)));
    }

    /// A line for each metre, or for each five or 25 where those would crowd.
    pub(super) fn draw_grid(&self, painter: &Painter) {
        let metres = 5_f32.powf((12.0 / self.scale()).log(5.0).ceil().max(0.0));
        let (first, gap) =
            ((self.on_ground(self.screen.min) / metres).floor() * metres, metres * self.scale());
        for line in 0..=(self.screen.size().max_elem() / gap) as u32 + 1 {
            let at = self.on_screen(first + line as f32 * metres);
            painter.vline(at.x, self.screen.y_range(), GRID);
            painter.hline(self.screen.x_range(), at.y, GRID);
        }
    }
}
