//! The level from above, as shapes that the picture and the editor both draw.

use glam::{Vec2, Vec3, Vec3Swizzles};
use vixen_ecs::prelude::*;

use crate::actors::{Brain, Flag};
use crate::collision::Solid;
use crate::level::{BoxCollision, Light, LightKind, SpawnPoint};
use crate::transforms::WorldTransform;

/// Red, green, blue and opacity.
pub type Colour = [u8; 4];

/// What is behind the level.
pub const BACKGROUND: Colour = [22, 25, 32, 255];
/// What is walked on.
pub const FLOOR: Colour = [44, 50, 61, 255];
const WALL: Colour = [141, 151, 168, 255];
const ROOF: Colour = [141, 151, 168, 50];
const LAMP: Colour = [255, 228, 180, 255];
/// The opacity of the disc around a lamp.
const GLOW: u8 = 16;
const FLAG: Colour = [255, 255, 255, 255];
const TEAMS: [Colour; 4] =
    [[240, 98, 98, 255], [86, 168, 245, 255], [110, 205, 130, 255], [200, 135, 240, 255]];

/// The colours and what they stand for.
pub const LEGEND: [(Colour, &str); 4] =
    [(WALL, "wall"), (LAMP, "light"), (FLAG, "flag"), (TEAMS[0], "a team's bot and home")];

/// The colour of a team.
pub fn team_colour(team: u32) -> Colour {
    TEAMS[team as usize % TEAMS.len()]
}

/// At full brightness, so that a dim lamp can be seen too.
fn colour_of(light: &Light, opacity: u8) -> Colour {
    let full = light.colour / light.colour.max_element();
    let [red, green, blue] = if full.is_finite() { full } else { Vec3::ONE }.to_array();
    let channel = |linear: f32| (linear.sqrt() * 255.0) as u8;
    [channel(red), channel(green), channel(blue), opacity]
}

/// A shape on the ground, in metres.
#[derive(Clone, Copy)]
pub enum Outline {
    /// The corners, in order.
    Quad([Vec2; 4]),
    /// A centre and a radius.
    Disc(Vec2, f32),
}

/// One thing to draw.
#[derive(Clone, Copy)]
pub struct Figure {
    /// What it shows; `Entity::NONE` for a glow, which cannot be picked.
    pub entity: Entity,
    /// Its shape.
    pub outline: Outline,
    /// Its colour.
    pub colour: Colour,
}

impl Outline {
    /// The least and the greatest corner of a box around it.
    pub fn bounds(self) -> [Vec2; 2] {
        match self {
            Self::Quad([a, b, c, d]) => [a.min(b).min(c).min(d), a.max(b).max(c).max(d)],
            Self::Disc(centre, radius) => [centre - radius, centre + radius],
        }
    }

    /// Whether `point` is inside it.
    pub fn contains(self, point: Vec2) -> bool {
        match self {
            Self::Quad(corners) => {
                let sides = [0, 1, 2, 3]
                    .map(|i| (corners[(i + 1) % 4] - corners[i]).perp_dot(point - corners[i]));
                sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
            }
            Self::Disc(centre, radius) => centre.distance(point) <= radius,
        }
    }
}

/// Everything that is active, from the bottom up.
pub fn figures(world: &World) -> Vec<Figure> {
    let mut layered = Vec::new();
    let mut add = |layer: u8, entity, outline: Outline, colour| {
        if outline.bounds().iter().all(|corner| corner.is_finite()) {
            layered.push((layer, Figure { entity, outline, colour }));
        }
    };
    for (entity, shape, placed) in world.query::<(Entity, &BoxCollision, &WorldTransform)>() {
        let solid = Solid::new((shape, placed));
        let corner = |[x, z]: [f32; 2]| {
            (solid.centre + solid.rotation * (solid.half_extents * Vec3::new(x, 0.0, z))).xz()
        };
        let outline =
            Outline::Quad([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner));
        match solid.centre.y {
            height if height + solid.half_extents.y < 0.2 => add(0, entity, outline, FLOOR),
            height if height - solid.half_extents.y > 2.0 => add(2, entity, outline, ROOF),
            _ => add(3, entity, outline, WALL),
        }
    }
    let disc =
        |placed: &WorldTransform, radius: f32| Outline::Disc(placed.0.position.xz(), radius.abs());
    for (entity, light, placed) in world.query::<(Entity, &Light, &WorldTransform)>() {
        if light.kind != LightKind::Directional {
            add(1, Entity::NONE, disc(placed, light.range / 3.0), colour_of(light, GLOW));
            add(5, entity, disc(placed, 0.35), colour_of(light, 255));
        }
    }
    for (entity, point, placed) in world.query::<(Entity, &SpawnPoint, &WorldTransform)>() {
        let [red, green, blue, _] = team_colour(point.index);
        add(4, entity, disc(placed, 1.3), [red, green, blue, 90]);
    }
    for (entity, brain, placed) in world.query::<(Entity, &Brain, &WorldTransform)>() {
        add(6, entity, disc(placed, 0.65), team_colour(brain.team));
    }
    for (entity, placed) in world.query::<(Entity, &WorldTransform)>().filtered::<With<Flag>>() {
        add(7, entity, disc(placed, 0.3), FLAG);
    }
    layered.sort_by_key(|&(layer, _)| layer);
    layered.into_iter().map(|(_, figure)| figure).collect()
}

/// The middle of the figures, and the side of a square around them with a margin.
pub fn frame(figures: &[Figure]) -> (Vec2, f32) {
    let solid = figures
        .iter()
        .filter(|figure| !figure.entity.is_none())
        .map(|figure| figure.outline.bounds());
    let [low, high] = solid.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]).unwrap_or_default();
    (low.midpoint(high), (high - low).max_element().max(10.0) * 1.08)
}
