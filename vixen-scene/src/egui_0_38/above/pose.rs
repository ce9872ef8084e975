//! Where a thing is on the ground.

use egui::emath::Rot2;
use egui::{Pos2, Vec2};

/// Where an entity is, seen [from above](super::FromAbove), in the game's own units.
///
/// ```
/// use vixen_scene::egui_0_38::Pose;
///
/// let turned = Pose { angle: 90_f32.to_radians(), ..Pose::at([3.0, 4.0]) };
/// assert_eq!(turned.scale, [1.0, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Along x and y of the ground.
    pub position: [f32; 2],
    /// In radians, from the x axis towards the y axis.
    pub angle: f32,
    /// Along its own two axes.
    pub scale: [f32; 2],
}

impl Pose {
    pub(super) const ORIGIN: Self = Self::at([0.0, 0.0]);

    /// Neither turned nor scaled.
    pub const fn at(position: [f32; 2]) -> Self {
        Self { position, angle: 0.0, scale: [1.0, 1.0] }
    }

    pub(super) fn point(self) -> Pos2 {
        self.position.into()
    }

    /// Where a point that is given within this pose lies outside it.
    pub(super) fn outwards(self, point: Pos2) -> Pos2 {
        self.point() + Rot2::from_angle(self.angle) * (Vec2::from(self.scale) * point.to_vec2())
    }

    /// The reverse of [`outwards`](Self::outwards).
    pub(super) fn inwards(self, point: Pos2) -> Pos2 {
        (Rot2::from_angle(-self.angle) * (point - self.point()) / self.usable_scale()).to_pos2()
    }

    /// A scale of zero, which an omitted one is, can be neither undone nor multiplied.
    pub(super) fn usable_scale(self) -> Vec2 {
        self.scale.map(|factor| if factor == 0.0 { 1.0 } else { factor }).into()
    }

    /// The pose that this is outside `parent`.
    pub(super) fn outside(self, parent: Self) -> Self {
        Self {
            position: parent.outwards(self.point()).into(),
            angle: parent.angle + self.angle,
            scale: (Vec2::from(parent.scale) * Vec2::from(self.scale)).into(),
        }
    }

    /// The reverse of [`outside`](Self::outside).
    pub(super) fn inside(self, parent: Self) -> Self {
        Self {
            position: parent.inwards(self.point()).into(),
            angle: self.angle - parent.angle,
            scale: (Vec2::from(self.scale) / parent.usable_scale()).into(),
        }
    }
}

/// Rounds to four decimals, since rounding errors would only clutter the file.
pub(super) fn tidy(number: f32) -> f32 {
    // Adding zero takes the sign from a negative zero.
    ((f64::from(number) * 1e4).round() / 1e4) as f32 + 0.0
}

/// The nearest multiple of `step`.
pub(super) fn snapped(number: f32, step: f32) -> f32 {
    tidy((number / step).round() * step)
}
