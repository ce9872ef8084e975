//! Which part of the ground the view shows.

use egui::{Color32, Key, Painter, PointerButton, Pos2, Rect, Response, Stroke, Vec2, vec2};

use super::FromAbove;
use super::pose::snapped;

/// In steps of the game's grid: what the view of an empty level shows, and the least that is framed.
const FIRST_STEPS: f32 = 80.0;
const FEWEST_STEPS: f32 = 20.0;
const MARGIN: f32 = 1.08;
/// In points: the least gap between two lines of the grid, and the scrolling that zooms by e.
const NARROWEST_GAP: f32 = 12.0;
const SCROLL_FOR_E: f32 = 300.0;
const GRID: Stroke = Stroke { width: 1.0, color: Color32::from_rgba_premultiplied(9, 9, 9, 9) };

/// A resource of each level's world. It does not derive `Resource`, so it is never saved.
#[derive(Clone, Copy)]
pub(super) struct Camera {
    centre: Pos2,
    /// How much of the ground the shorter side of the view shows.
    span: f32,
    is_y_up: bool,
    game_step: f32,
    /// Where it is drawn.
    pub(super) screen: Rect,
    /// Where a prefab that is being dragged would be let go.
    pub(super) drop_point: Option<Pos2>,
    pub(super) snaps: bool,
    pub(super) step: f32,
    pub(super) shows_labels: bool,
}

impl Camera {
    pub(super) fn new<Game: FromAbove>() -> Self {
        Self {
            centre: Pos2::ZERO,
            span: FIRST_STEPS * Game::GRID,
            is_y_up: Game::IS_Y_UP,
            game_step: Game::GRID,
            screen: Rect::ZERO,
            drop_point: None,
            snaps: true,
            step: Game::GRID,
            shows_labels: true,
        }
    }

    /// Shows all of `ground`, unless that is nothing.
    pub(super) fn frame(&mut self, ground: Rect) {
        if ground.is_finite() {
            self.centre = ground.center();
            self.span = ground.size().max_elem().max(FEWEST_STEPS * self.game_step) * MARGIN;
        }
    }

    /// Points on the screen for each unit of the ground.
    pub(super) fn zoom(&self) -> f32 {
        self.screen.size().min_elem().max(1.0) / self.span
    }

    fn axes(&self) -> Vec2 {
        vec2(1.0, if self.is_y_up { -1.0 } else { 1.0 }) * self.zoom()
    }

    pub(super) fn on_screen(&self, ground: Pos2) -> Pos2 {
        self.screen.center() + (ground - self.centre) * self.axes()
    }

    pub(super) fn on_ground(&self, screen: Pos2) -> Pos2 {
        self.centre + (screen - self.screen.center()) / self.axes()
    }

    pub(super) fn ground_under(&self, screen: Rect) -> Rect {
        Rect::from_two_pos(self.on_ground(screen.min), self.on_ground(screen.max))
    }

    /// Without snapping, it still leaves out the digits that no hand can mean.
    pub(super) fn snapped(&self, ground: Pos2) -> Pos2 {
        let step = if self.snaps { self.step } else { 10_f32.powf(-self.zoom().log10().ceil()) };
        [ground.x, ground.y].map(|number| snapped(number, step)).into()
    }

    /// Where a new instance goes.
    pub(super) fn landing(&self) -> Pos2 {
        self.snapped(self.drop_point.unwrap_or(self.centre))
    }

    /// Whether the drag of `canvas` is one that pans.
    pub(super) fn is_panned(canvas: &Response) -> bool {
        let is_space_down = canvas.ctx.input(|input| input.key_down(Key::Space));
        canvas.dragged() && (is_space_down || !canvas.dragged_by(PointerButton::Primary))
    }

    /// Pans, and zooms at the pointer.
    pub(super) fn steer(&mut self, canvas: &Response) {
        if let Some(pointer) = canvas.hover_pos() {
            let before = self.on_ground(pointer);
            let (scroll, pinch) =
                canvas.ctx.input(|input| (input.smooth_scroll_delta.y, input.zoom_delta()));
            let span = self.span * (-scroll / SCROLL_FOR_E).exp() / pinch;
            self.span = span.clamp(self.game_step, self.game_step * 1e7);
            self.centre += before - self.on_ground(pointer);
        }
        if Self::is_panned(canvas) {
            self.centre -= canvas.drag_delta() / self.axes();
        }
    }

    /// A line for each step, or for every second, fourth and so on where those would crowd.
    pub(super) fn draw_grid(&self, painter: &Painter) {
        let crowding = NARROWEST_GAP / (self.step * self.zoom());
        let gap = self.step * crowding.log2().ceil().max(0.0).exp2();
        let ground = self.ground_under(self.screen);
        let first = (ground.min.to_vec2() / gap).floor() * gap;
        for line in 0..=(self.screen.size().max_elem() / (gap * self.zoom())) as u32 + 1 {
            let crossing = self.on_screen((first + Vec2::splat(line as f32 * gap)).to_pos2());
            painter.vline(crossing.x, self.screen.y_range(), GRID);
            painter.hline(self.screen.x_range(), crossing.y, GRID);
        }
    }
}
