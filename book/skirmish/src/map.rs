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
const FLOOR: Colour = [44, 50, 61, 255];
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

/// From the bottom up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// What is walked on.
    Floor = -1,
    /// The light around a lamp.
    Glow,
    /// What is walked under.
    Roof,
    /// What is in the way.
    Wall,
    /// Where a team starts.
    Home,
    /// A lamp itself.
    Lamp,
    /// A team's bot.
    Bot,
    /// What they fight over.
    Flag,
}

/// One thing to draw.
#[derive(Clone, Copy)]
pub struct Figure {
    /// What it covers, and what covers it.
    pub layer: Layer,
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
}

/// Everything that is active, from the bottom up.
pub fn figures(world: &World) -> Vec<Figure> {
    let placed = world.query::<Entity>().filtered::<With<WorldTransform>>();
    let mut all = Vec::from_iter(placed.iter().flat_map(|entity| figures_of(world, entity)));
    all.sort_by_key(|figure| figure.layer);
    all
}

/// A component that is switched off gives none.
pub fn figures_of(world: &World, entity: Entity) -> Vec<Figure> {
    let Some(placed) = world.get::<WorldTransform>(entity) else { return Vec::new() };
    let disc = |layer, radius: f32, colour| Figure {
        layer,
        outline: Outline::Disc(placed.0.position.xz(), radius.abs()),
        colour,
    };
    let mut all = Vec::new();
    if let Some(shape) = enabled::<BoxCollision>(world, entity) {
        all.push(figure_of_box(&Solid::new((shape, placed))));
    }
    if let Some(light) = enabled::<Light>(world, entity)
        && light.kind != LightKind::Directional
    {
        all.push(disc(Layer::Glow, light.range / 3.0, colour_of(light, GLOW)));
        all.push(disc(Layer::Lamp, 0.35, colour_of(light, 255)));
    }
    if let Some(point) = enabled::<SpawnPoint>(world, entity) {
        let [red, green, blue, _] = team_colour(point.index);
        all.push(disc(Layer::Home, 1.3, [red, green, blue, 90]));
    }
    if let Some(brain) = enabled::<Brain>(world, entity) {
        all.push(disc(Layer::Bot, 0.65, team_colour(brain.team)));
    }
    if enabled::<Flag>(world, entity).is_some() {
        all.push(disc(Layer::Flag, 0.3, FLAG));
    }
    all.retain(|figure| figure.outline.bounds().iter().all(|corner| corner.is_finite()));
    all
}

fn enabled<T: Component>(world: &World, entity: Entity) -> Option<&T> {
    world.get(entity).filter(|_| world.is_component_enabled::<T>(entity))
}

fn figure_of_box(solid: &Solid) -> Figure {
    let corner = |[x, z]: [f32; 2]| {
        (solid.centre + solid.rotation * (solid.half_extents * Vec3::new(x, 0.0, z))).xz()
    };
    let outline = Outline::Quad([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner));
    let (layer, colour) = match solid.centre.y {
        height if height + solid.half_extents.y < 0.2 => (Layer::Floor, FLOOR),
        height if height - solid.half_extents.y > 2.0 => (Layer::Roof, ROOF),
        _ => (Layer::Wall, WALL),
    };
    Figure { layer, outline, colour }
}

/// The middle of the figures, and the side of a square around them with a margin.
pub fn frame(figures: &[Figure]) -> (Vec2, f32) {
    let solid = figures.iter().filter(|figure| figure.layer != Layer::Glow);
    let bounds = solid.map(|figure| figure.outline.bounds());
    let [low, high] = bounds.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]).unwrap_or_default();
    (low.midpoint(high), (high - low).max_element().max(10.0) * 1.08)
}
