//! The level from above, and the match that is played in it.

use std::error::Error;
use std::path::Path;

use eframe::egui::{Color32, Ui};
use glam::{Quat, Vec3, Vec3Swizzles};
use vixen_ecs::prelude::*;
use vixen_scene::Scene;
use vixen_scene::egui_0_38::{Figure, FromAbove, Placing, Pose};

use super::placing;
use crate::actors::Brain;
use crate::game::Game;
use crate::level::{SpawnPoint, Transform};
use crate::map::{self, Colour, Layer, Outline};
use crate::systems::{self, Screen};
use crate::transforms;

pub(super) struct View;

fn colour([red, green, blue, opacity]: Colour) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, opacity)
}

fn for_the_editor(drawn: map::Figure) -> Figure {
    let colour = colour(drawn.colour);
    let figure = match drawn.outline {
        Outline::Quad(corners) => Figure::polygon(corners.map(Into::into), colour),
        Outline::Disc(centre, radius) => Figure::disc(radius, colour).shifted(centre.into()),
    };
    let figure = figure.on_ground().layer(drawn.layer as i32);
    if drawn.layer == Layer::Glow { figure.decorative() } else { figure }
}

/// The ground is the plane of x and z.
impl FromAbove for View {
    type Place = Transform;

    fn pose(place: &Transform) -> Pose {
        let heading = place.usable_rotation() * Vec3::X;
        Pose {
            position: place.position.xz().into(),
            angle: heading.xz().to_angle(),
            scale: place.scale.xz().into(),
        }
    }

    fn move_to(place: &mut Transform, position: [f32; 2]) {
        [place.position.x, place.position.z] = position;
    }

    fn turn_to(place: &mut Transform, angle: f32) {
        let turn = Quat::from_rotation_y(Self::pose(place).angle - angle);
        place.rotation = placing::tidied(turn * place.usable_rotation());
    }

    fn scale_to(place: &mut Transform, scale: [f32; 2]) {
        [place.scale.x, place.scale.z] = scale;
    }

    fn figures(&self, world: &World, entity: Entity) -> Vec<Figure> {
        map::figures_of(world, entity).into_iter().map(for_the_editor).collect()
    }

    fn place(world: &World, placing: Placing<'_>) -> Option<Transform> {
        placing::place(world, placing)
    }

    // ANCHOR: play
    fn prepare(&mut self, world: &mut World) {
        transforms::install(world);
        follow_edits(world);
    }

    fn new_match(
        &mut self,
        level: &Scene,
        path: &Path,
    ) -> Result<(World, Schedule), Box<dyn Error>> {
        let mut game = Game::new(level);
        game.arm_from_beside(path)?;
        game.world.insert_resource(Screen::Battle);
        follow_edits(&mut game.world);
        Ok((game.world, systems::frame()))
    }
    // ANCHOR_END: play

    fn show_score(&self, bar: &mut Ui, world: &World) {
        let brains = world.query::<&Brain>();
        let mut scores = Vec::from_iter(brains.iter().map(|brain| (brain.team, brain.score)));
        scores.sort_unstable();
        if world.query::<&SpawnPoint>().is_empty() {
            bar.label("No bots: the level has no SpawnPoint.");
        }
        for (team, score) in scores {
            bar.colored_label(colour(map::team_colour(team)), format!("team {team}: {score}"));
        }
    }
}

/// An edit of a field fires `on_set`, and what lies under the entity must move with it.
fn follow_edits(world: &mut World) {
    world.on_set::<Transform>(|world, entity| _ = world.mark_dirty(entity));
}
