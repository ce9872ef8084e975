//! The level from above, and the match that is played in it.

use std::error::Error;
use std::path::Path;

use eframe::egui::{DragValue, Key, Panel, Response, Role, Sense, Ui, WidgetInfo};
use glam::{Vec2, Vec3Swizzles};
use vixen_ecs::prelude::*;
use vixen_scene::Scene;
use vixen_scene::egui_0_38::{Inspector, LevelView};

use super::camera::{Camera, colour};
use super::picking::{self, Drag};
use super::placing;
use crate::actors::Brain;
use crate::game::Game;
use crate::level::Transform;
use crate::map::{self, Figure, Outline};
use crate::systems::SECONDS_PER_FRAME;
use crate::transforms;

/// A window that was hidden for a while does not catch up.
const MOST_SECONDS_OWED: f32 = 0.25;

#[derive(Default)]
pub(super) struct View {
    drag: Option<Drag>,
    running: Option<Running>,
}

struct Running {
    game: Game,
    seconds_owed: f32,
    /// What has halted the match.
    failure: Option<String>,
}

// ANCHOR: view
impl LevelView for View {
    fn prepare(&mut self, world: &mut World, inspector: &mut Inspector) {
        transforms::install(world);
        // An edit of a field fires `on_set`, and what lies under the entity must move with it.
        world.on_set::<Transform>(|world, entity| _ = world.mark_dirty(entity));
        inspector.place_with(placing::place);
    }

    fn play(&mut self, level: &Scene, path: &Path) -> Result<(), Box<dyn Error>> {
        let mut game = Game::new(level);
        game.arm_from_beside(path)?;
        game.populate()?;
        self.running = Some(Running { game, seconds_owed: 0.0, failure: None });
        Ok(())
    }

    fn stop(&mut self) {
        self.running = None;
    }
    // ANCHOR_END: view

    fn show(&mut self, ui: &mut Ui, world: &mut World, inspector: &mut Inspector) {
        let figures = map::figures(self.running.as_ref().map_or(world, |it| &it.game.world));
        let mut camera = world.resource().copied().unwrap_or_else(|_| Camera::over(&figures));
        Panel::top("view").show(ui, |ui| {
            ui.horizontal(|ui| match &mut self.running {
                Some(running) => running.go_on(ui),
                None => tools(ui, &mut camera, world, inspector, &figures),
            })
        });
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "The level from above"));
        camera.screen = response.rect;
        camera.draw(&painter, &figures);
        if self.running.is_none() {
            camera.draw_grid(&painter);
            picking::draw_selection(&painter, &camera, world, inspector, &figures);
            picking::interact(&mut self.drag, &response, &camera, world, inspector, &figures);
        }
        self.steer(ui, &response, &mut camera);
        world.insert_resource(camera);
    }
}

impl View {
    /// Scrolling zooms at the pointer, and a drag that moves nothing else pans.
    fn steer(&self, ui: &Ui, response: &Response, camera: &mut Camera) {
        if let Some(pointer) = response.hover_pos() {
            let (before, scroll) =
                (camera.on_ground(pointer), ui.input(|it| it.smooth_scroll_delta.y));
            camera.metres = (camera.metres * (-scroll / 300.0).exp()).clamp(1.0, 1e6);
            camera.centre += before - camera.on_ground(pointer);
        }
        if self.drag.is_none() {
            let delta = response.drag_delta();
            camera.centre -= Vec2::new(delta.x, delta.y) / camera.scale();
        }
    }
}

fn tools(
    ui: &mut Ui,
    camera: &mut Camera,
    world: &World,
    inspector: &Inspector,
    figures: &[Figure],
) {
    let is_pressed = !ui.ctx().text_edit_focused() && ui.input(|input| input.key_pressed(Key::F));
    if ui.button("Frame").on_hover_text("F: show the selection, or else everything").clicked()
        || is_pressed
    {
        let is_selected = picking::with_descendants(world, inspector.selection());
        let dot = |&entity| {
            let at = placing::placed(world, entity)?.position.xz();
            Some(Figure { entity, outline: Outline::Disc(at, 0.0), colour: [0; 4] })
        };
        let selected = figures.iter().copied().filter(|it| is_selected.contains(&it.entity));
        let selected = Vec::from_iter(selected.chain(inspector.selection().iter().filter_map(dot)));
        (camera.centre, camera.metres) =
            map::frame(if selected.is_empty() { figures } else { &selected });
    }
    ui.separator();
    let snap = ui.checkbox(&mut camera.snaps, "Snap to");
    let step = DragValue::new(&mut camera.step).range(0.01..=100.0).speed(0.01).suffix(" m");
    ui.add_enabled(camera.snaps, step).labelled_by(snap.id);
}

impl Running {
    /// Plays the frames that are due, and shows the score.
    fn go_on(&mut self, ui: &mut Ui) {
        self.seconds_owed = MOST_SECONDS_OWED.min(self.seconds_owed + ui.input(|it| it.stable_dt));
        while self.failure.is_none() && self.seconds_owed >= SECONDS_PER_FRAME {
            self.seconds_owed -= SECONDS_PER_FRAME;
            self.failure = self.game.step().err().map(|error| error.to_string());
        }
        ui.strong("Playing");
        let mut scores =
            Vec::from_iter(self.game.world.query::<&Brain>().iter().map(|it| (it.team, it.score)));
        scores.sort_unstable();
        if scores.is_empty() {
            ui.label("There are no bots, since the level has no SpawnPoint.");
        }
        for (team, score) in scores {
            ui.colored_label(colour(map::team_colour(team)), format!("team {team}: {score}"));
        }
        match &self.failure {
            Some(failure) => _ = ui.colored_label(ui.visuals().error_fg_color, failure),
            None => ui.ctx().request_repaint(),
        }
    }
}
