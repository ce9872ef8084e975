//! The level from above. Clicking selects, dragging pans and scrolling zooms.

use eframe::egui::{Color32, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2};
use glam::{Vec2, Vec3Swizzles};
use vixen_ecs::prelude::*;
use vixen_scene::egui_0_38::Inspector;

use crate::map::{self, BACKGROUND, Colour, Outline};
use crate::transforms::WorldTransform;

/// Beyond this, the lowest figures are left out until the view is zoomed in.
const MOST_FIGURES: usize = 20_000;
const SELECTION: Stroke = Stroke { width: 2.0, color: Color32::from_rgb(255, 170, 40) };

/// The middle of the view and how many metres it shows, once the level has been framed.
#[derive(Default)]
pub(super) struct View(Option<(Vec2, f32)>);

fn colour([red, green, blue, opacity]: Colour) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, opacity)
}

impl View {
    pub(super) fn show(&mut self, ui: &mut Ui, world: &World, inspector: &mut Inspector) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "The level from above"));
        let figures = map::figures(world);
        let (centre, metres) = self.0.get_or_insert_with(|| map::frame(&figures));
        if response.hovered() {
            *metres = (*metres * (-ui.input(|input| input.smooth_scroll_delta.y) / 300.0).exp())
                .clamp(1.0, 1e6);
        }
        let (middle, scale) =
            (response.rect.center(), response.rect.size().min_elem().max(1.0) / *metres);
        *centre -= Vec2::new(response.drag_delta().x, response.drag_delta().y) / scale;
        let to_screen = |ground: Vec2| {
            pos2(middle.x + (ground.x - centre.x) * scale, middle.y + (ground.y - centre.y) * scale)
        };
        let to_ground =
            |screen: Pos2| *centre + Vec2::new(screen.x - middle.x, screen.y - middle.y) / scale;

        if response.clicked()
            && let Some(pointer) = response.interact_pointer_pos()
        {
            let hit = figures.iter().rfind(|figure| {
                !figure.entity.is_none() && figure.outline.contains(to_ground(pointer))
            });
            inspector.select(hit.map_or(Entity::NONE, |figure| figure.entity));
        }

        let shape = |outline, fill, stroke| match outline {
            Outline::Quad(corners) => {
                Shape::convex_polygon(corners.map(to_screen).into(), fill, stroke)
            }
            Outline::Disc(at, radius) => Shape::Circle(eframe::epaint::CircleShape {
                center: to_screen(at),
                radius: radius * scale,
                fill,
                stroke,
            }),
        };
        let is_in_view = |outline: Outline| {
            response.rect.intersects(Rect::from_points(&outline.bounds().map(to_screen)))
        };
        let in_view: Vec<_> = figures.iter().filter(|figure| is_in_view(figure.outline)).collect();
        painter.rect_filled(response.rect, 0.0, colour(BACKGROUND));
        let drawn = &in_view[in_view.len().saturating_sub(MOST_FIGURES)..];
        painter.extend(
            drawn.iter().map(|figure| shape(figure.outline, colour(figure.colour), Stroke::NONE)),
        );

        let Some(selected) = inspector.selected() else { return };
        let own = in_view.iter().filter(|figure| figure.entity == selected);
        painter.extend(own.map(|figure| shape(figure.outline, Color32::TRANSPARENT, SELECTION)));
        if let Some(WorldTransform(placed)) = world.get(selected) {
            painter.circle_filled(to_screen(placed.position.xz()), 3.0, SELECTION.color);
        }
    }
}
