//! The handles of the selected entity, and what dragging each does to the selection.

use std::collections::HashSet;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::iter::successors;

use egui::emath::normalized_angle;
use egui::{Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo, vec2};
use vixen_ecs::{Entity, World};

use super::camera::Camera;
use super::placing::{frame_around, on_ground, with_pose};
use super::pose::{Pose, snapped};
use super::{FromAbove, SELECTION};
use crate::egui_0_38::Inspector;

/// In points: how far from the entity the handles are, and how large each is.
const ARM: f32 = 56.0;
const SIZE: f32 = 14.0;
/// The steps with snapping, and without.
const DEGREES: [f32; 2] = [15.0, 1.0];
const FACTORS: [f32; 2] = [0.1, 0.01];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handle {
    Move,
    Turn,
    Scale,
    /// Along the entity's own x or y.
    Stretch(usize),
}

impl Handle {
    /// Those that have an effect in this game.
    fn all_of<Game: FromAbove>(place: &Game::Place) -> Vec<Self> {
        let pose = Game::pose(place);
        let tried = |new: Pose| Game::pose(&with_pose::<Game>(place, new));
        let mut all = vec![Self::Move];
        if tried(Pose { angle: pose.angle + FRAC_PI_2, ..pose }).angle != pose.angle {
            all.push(Self::Turn);
        }
        let size = pose.usable_scale().abs().max_elem();
        let [x, y] = tried(Pose { scale: [size * 2.0, size * 3.0], ..pose }).scale;
        if [x, y] != pose.scale {
            all.push(Self::Scale);
            if x != y {
                all.extend([Self::Stretch(0), Self::Stretch(1)]);
            }
        }
        all
    }

    fn name(self) -> &'static str {
        match self {
            Self::Move => "Drag to move",
            Self::Turn => "Drag to turn",
            Self::Scale => "Drag to scale",
            Self::Stretch(0) => "Drag to stretch along x",
            Self::Stretch(_) => "Drag to stretch along y",
        }
    }

    /// Where it lies from the entity, which has this angle, in arms.
    fn offset(self, angle: f32) -> Vec2 {
        match self {
            Self::Move => Vec2::ZERO,
            Self::Turn => -Vec2::angled(angle + FRAC_PI_2),
            Self::Scale => Vec2::angled(angle + FRAC_PI_4),
            Self::Stretch(axis) => Vec2::angled(angle + axis as f32 * FRAC_PI_2),
        }
    }
}

/// Shows the handles of the entity that was selected last. Returns each with its widget.
pub(super) fn show<Game: FromAbove>(
    ui: &Ui,
    camera: &Camera,
    world: &World,
    entity: Entity,
) -> Vec<(Handle, Response)> {
    let Some((place, pose)) = world.get(entity).zip(on_ground::<Game>(world, entity)) else {
        return Vec::new();
    };
    let painter = ui.painter_at(camera.screen);
    let centre = camera.on_screen(pose.point());
    let mut shown = Vec::new();
    for handle in Handle::all_of::<Game>(place) {
        let tip = camera.on_screen(pose.point() + handle.offset(pose.angle) * ARM / camera.zoom());
        let room = Rect::from_center_size(tip, Vec2::splat(SIZE));
        if !room.is_finite() {
            continue;
        }
        let id = ui.scope_id().with(handle.name());
        let widget = ui.interact(room.intersect(camera.screen), id, Sense::DRAG);
        widget.widget_info(|| WidgetInfo::labeled(Role::Button, true, handle.name()));
        let radius = if widget.hovered() || widget.dragged() { 5.5 } else { 4.0 };
        painter.line_segment([centre, tip], (1.0, SELECTION.color.gamma_multiply(0.5)));
        match handle {
            Handle::Move => painter.circle_filled(tip, radius - 1.0, SELECTION.color),
            Handle::Turn => painter.circle_stroke(tip, radius + 1.0, SELECTION),
            Handle::Scale | Handle::Stretch(_) => {
                painter.rect_filled(Rect::from_pos(tip).expand(radius), 0.0, SELECTION.color)
            }
        };
        shown.push((handle, widget.on_hover_text(handle.name())));
    }
    shown
}

/// The selected entities while they are dragged. Each turns and scales about its own origin.
pub(super) struct Hold<Game: FromAbove> {
    handle: Handle,
    /// Where the pointer took hold, on the ground.
    from: Pos2,
    /// The pose on the ground of the one that snaps. The others change as much as it does.
    lead: Pose,
    /// The pose that it was last given.
    reached: Pose,
    starts: Vec<(Entity, Game::Place)>,
}

impl<Game: FromAbove> Hold<Game> {
    pub(super) fn take(
        handle: Handle,
        from: Pos2,
        world: &World,
        inspector: &Inspector,
    ) -> Option<Self> {
        let has_place = |&entity: &Entity| world.has::<Game::Place>(entity);
        let held = Vec::from_iter(inspector.selection().iter().copied().filter(has_place));
        let is_held = HashSet::<&Entity>::from_iter(&held);
        let is_carried = |entity: Entity| {
            let mut ancestors = successors(world.parent(entity), |&below| world.parent(below));
            Game::IS_WITHIN_PARENT && ancestors.any(|ancestor| is_held.contains(&ancestor))
        };
        let tops = held.iter().filter(|&&entity| !is_carried(entity));
        let starts = tops.filter_map(|&top| Some((top, world.get(top).cloned()?))).collect();
        let lead = on_ground::<Game>(world, *held.last()?)?;
        Some(Self { handle, from, lead, reached: lead, starts })
    }

    /// The new places, unless they are those that it gave last.
    pub(super) fn follow(
        &mut self,
        camera: &Camera,
        world: &World,
        pointer: Pos2,
    ) -> Vec<(Entity, Game::Place)> {
        let goal = self.goal(camera, pointer);
        if std::mem::replace(&mut self.reached, goal) == goal {
            return Vec::new();
        }
        let follow = |(entity, start): &(Entity, Game::Place)| {
            let pose = self.changed(Game::pose(start), frame_around::<Game>(world, *entity));
            (*entity, with_pose::<Game>(start, pose))
        };
        self.starts.iter().filter(|(entity, _)| world.contains(*entity)).map(follow).collect()
    }

    /// The pose that the lead is to have, with the pointer there on the ground.
    fn goal(&self, camera: &Camera, pointer: Pos2) -> Pose {
        let Self { lead, from, .. } = *self;
        let step = |[coarse, fine]: [f32; 2]| if camera.snaps { coarse } else { fine };
        let old_arm = from - lead.point();
        let new_arm = pointer - lead.point();
        let factor = snapped(new_arm.dot(old_arm) / old_arm.length_sq(), step(FACTORS));
        let factor = factor.max(step(FACTORS));
        let scaled = |factors: Vec2| Pose { scale: (lead.usable_scale() * factors).into(), ..lead };
        match self.handle {
            Handle::Move => {
                Pose { position: camera.snapped(lead.point() + (pointer - from)).into(), ..lead }
            }
            Handle::Turn => {
                let turn = normalized_angle(new_arm.angle() - old_arm.angle());
                let degrees = snapped((lead.angle + turn).to_degrees(), step(DEGREES));
                Pose { angle: degrees.to_radians(), ..lead }
            }
            Handle::Scale => scaled(Vec2::splat(factor)),
            Handle::Stretch(0) => scaled(vec2(factor, 1.0)),
            Handle::Stretch(_) => scaled(vec2(1.0, factor)),
        }
    }

    /// A pose within `frame`, changed as the lead has been.
    fn changed(&self, pose: Pose, frame: Pose) -> Pose {
        let Self { lead, reached, .. } = *self;
        match self.handle {
            Handle::Move => {
                let ground = reached.point() + (frame.outwards(pose.point()) - lead.point());
                Pose { position: frame.inwards(ground).into(), ..pose }
            }
            Handle::Turn => Pose { angle: reached.angle + (pose.angle - lead.angle), ..pose },
            Handle::Scale | Handle::Stretch(_) => {
                let factors = reached.usable_scale() / lead.usable_scale();
                Pose { scale: (pose.usable_scale() * factors).into(), ..pose }
            }
        }
    }
}
