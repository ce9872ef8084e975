//! The shapes that stand for an entity.

use egui::{Color32, Pos2, Rect, Vec2};

use super::pose::Pose;

/// One shape of an entity, seen [from above](super::FromAbove). It is given around the entity's own
/// origin, and moves, turns and scales with it.
///
/// ```
/// use egui::Color32;
/// use vixen_scene::egui_0_38::Figure;
///
/// let tower = [
///     Figure::disc(6.0, Color32::from_white_alpha(8)).decorative(), // its range
///     Figure::rectangle([1.0, 1.0], Color32::GRAY).layer(1),
///     Figure::rectangle([0.8, 0.2], Color32::RED).shifted([0.5, 0.0]).layer(2), // its barrel
/// ];
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure {
    pub(super) outline: Outline,
    pub(super) colour: Color32,
    pub(super) layer: i32,
    pub(super) is_decorative: bool,
    is_on_ground: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Outline {
    Disc { centre: Pos2, radius: f32 },
    Polygon(Vec<Pos2>),
}

impl Figure {
    fn new(outline: Outline, colour: Color32) -> Self {
        Self { outline, colour, layer: 0, is_decorative: false, is_on_ground: false }
    }

    /// A filled circle. It stays round, and takes the greater of its entity's two scales.
    pub fn disc(radius: f32, colour: Color32) -> Self {
        Self::new(Outline::Disc { centre: Pos2::ZERO, radius: radius.abs() }, colour)
    }

    /// A rectangle of this width and height, around the origin.
    pub fn rectangle(size: [f32; 2], colour: Color32) -> Self {
        let [x, y] = size.map(|side| side / 2.0);
        Self::polygon([[-x, -y], [x, -y], [x, y], [-x, y]], colour)
    }

    /// A convex polygon with these corners, in either order.
    pub fn polygon(corners: impl IntoIterator<Item = [f32; 2]>, colour: Color32) -> Self {
        Self::new(Outline::Polygon(corners.into_iter().map(Pos2::from).collect()), colour)
    }

    /// Moves it away from the origin.
    pub fn shifted(mut self, offset: [f32; 2]) -> Self {
        self.outline.carry(Pose::at(offset));
        self
    }

    /// A higher layer covers a lower one, and the usual one is 0. Those below that are floors: a
    /// drag that starts on one selects by a box, unless the floor is selected itself.
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// Lets clicks through to what lies beneath, as a glow or a range should.
    pub fn decorative(self) -> Self {
        Self { is_decorative: true, ..self }
    }

    /// Says that it is given where it lies on the ground, so that its entity's pose is not applied.
    pub fn on_ground(self) -> Self {
        Self { is_on_ground: true, ..self }
    }

    /// Puts it on the ground, as the figure of an entity that has this pose there.
    pub(super) fn placed(mut self, pose: Pose) -> Self {
        if !self.is_on_ground {
            self.outline.carry(pose);
        }
        self.on_ground()
    }
}

impl Outline {
    /// Takes it from within `pose` to outside that.
    fn carry(&mut self, pose: Pose) {
        match self {
            Self::Disc { centre, radius } => {
                *centre = pose.outwards(*centre);
                *radius *= Vec2::from(pose.scale).abs().max_elem();
            }
            Self::Polygon(corners) => {
                for corner in corners {
                    *corner = pose.outwards(*corner);
                }
            }
        }
    }

    pub(super) fn bounds(&self) -> Rect {
        match self {
            Self::Disc { centre, radius } => Rect::from_pos(*centre).expand(*radius),
            Self::Polygon(corners) => Rect::from_points(corners),
        }
    }

    pub(super) fn contains(&self, point: Pos2) -> bool {
        match self {
            Self::Disc { centre, radius } => centre.distance(point) <= *radius,
            Self::Polygon(corners) => {
                let edges = corners.iter().zip(corners.iter().cycle().skip(1));
                let sides = edges.map(|(&from, &to)| (to - from).rot90().dot(point - from));
                // Inside, it has every edge on the same hand.
                sides.clone().any(|side| side > 0.0) != sides.clone().any(|side| side < 0.0)
            }
        }
    }
}
