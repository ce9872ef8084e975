//! The level from above, and the match that is played in it.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use eframe::egui::{Color32, Ui};
use glam::{Quat, Vec3, Vec3Swizzles};
use vixen_ecs::prelude::*;
use vixen_scene::Scene;
use vixen_scene::egui_0_38::{Figure, FromAbove, Placing, Pose};

use super::placing;
use crate::actors::Brain;
use crate::game::Game;
use crate::level::Transform;
use crate::map::{self, Colour, Layer, Outline};
use crate::systems::Screen;
use crate::transforms;

#[derive(Default)]
pub(super) struct View {
    running: Option<Running>,
}

struct Running {
    game: Game,
    /// What has halted the match.
    failure: Option<String>,
}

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
        // An edit of a field fires `on_set`, and what lies under the entity must move with it.
        world.on_set::<Transform>(|world, entity| _ = world.mark_dirty(entity));
    }

    fn play(&mut self, level: &Scene, path: &Path) -> Result<(), Box<dyn Error>> {
        let mut game = Game::new(level);
        game.arm_from_beside(path)?;
        game.show(Screen::Battle)?;
        self.running = Some(Running { game, failure: None });
        Ok(())
    }

    fn playing(&self) -> Option<&World> {
        Some(&self.running.as_ref()?.game.world)
    }

    fn advance(&mut self, bar: &mut Ui) {
        if let Some(running) = &mut self.running {
            running.go_on(bar);
        }
    }

    fn stop(&mut self) {
        self.running = None;
    }
    // ANCHOR_END: play
}

impl Running {
    /// Plays a frame, and shows the score.
    fn go_on(&mut self, ui: &mut Ui) {
        let elapsed = Duration::from_secs_f32(ui.input(|input| input.stable_dt));
        if self.failure.is_none() {
            self.failure = self.game.advance(elapsed).err().map(|error| error.to_string());
        }
        ui.strong("Playing");
        let brains = self.game.world.query::<&Brain>();
        let mut scores = Vec::from_iter(brains.iter().map(|brain| (brain.team, brain.score)));
        scores.sort_unstable();
        if scores.is_empty() {
            ui.label("There are no bots, since the level has no SpawnPoint.");
        }
        for (team, score) in scores {
            ui.colored_label(colour(map::team_colour(team)), format!("team {team}: {score}"));
        }
        if let Some(failure) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, failure);
        }
    }
}
