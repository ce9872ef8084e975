//! The ids of the entities, beside them in the view.

use std::collections::HashSet;

use egui::{Align2, Color32, FontId, Painter, Rect, vec2};
use vixen_ecs::{Entity, World};

use super::camera::Camera;
use super::chart::{Chart, Pin};
use crate::egui_0_38::Inspector;
use crate::id_of;

/// More could not be read, and would cost time.
const MOST_LABELS: usize = 200;
/// In points: a label lies below its entity's figures, unless those reach farther than this.
const FARTHEST: f32 = 28.0;
const GAP: f32 = 4.0;
const FONT: FontId = FontId::proportional(11.0);
const COLOUR: Color32 = Color32::from_gray(215);
const SHADE: Color32 = Color32::from_black_alpha(130);

/// The selected come first, and a label that would cover another is left out. A part has one only
/// while it is selected.
pub(super) fn draw(
    painter: &Painter,
    camera: &Camera,
    chart: &Chart,
    world: &World,
    inspector: &Inspector,
) {
    let selection = HashSet::<&Entity>::from_iter(inspector.selection());
    let in_view =
        chart.pins.iter().filter(|pin| camera.screen.contains(camera.on_screen(pin.point)));
    let selected = in_view.clone().filter(|pin| selection.contains(&pin.entity));
    let others = in_view.filter(|pin| !inspector.session.is_part(world, pin.entity));
    let mut taken: Vec<Rect> = Vec::new();
    for &Pin { entity, point, bounds } in selected.chain(others) {
        let depth = bounds.map_or(0.0, |bounds| bounds.height() / 2.0 * camera.zoom());
        let anchor = camera.on_screen(point) + vec2(0.0, depth.min(FARTHEST) + GAP);
        let is_covered = || taken.iter().any(|other| other.expand(FONT.size).contains(anchor));
        let Some(id) = id_of(world, entity).filter(|_| !is_covered()) else { continue };
        let text = painter.layout_no_wrap(id.to_owned(), FONT, COLOUR);
        let room = Align2::CENTER_TOP.anchor_size(anchor, text.size());
        if taken.iter().all(|other| !other.intersects(room)) {
            painter.rect_filled(room.expand2(vec2(2.0, 0.0)), 2.0, SHADE);
            painter.galley(room.min, text, COLOUR);
            taken.push(room);
        }
        if taken.len() == MOST_LABELS {
            break;
        }
    }
}
