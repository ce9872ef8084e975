//! The editor of a small game, as the guide shows it.

// ANCHOR: main
use bytemuck::Zeroable;
use eframe::egui::Color32;
use vixen_ecs::prelude::*;
use vixen_scene::ReadOptions;
use vixen_scene::egui_0_38::{Figure, FromAbove, LevelEditor, Pose};

#[derive(Clone, Zeroable, Component)]
struct Spot {
    position: [f32; 2],
    degrees: f32,
}

#[derive(Clone, Zeroable, Component)]
struct Tower {
    range: f32,
}

struct Towers;

impl FromAbove for Towers {
    type Place = Spot;

    fn pose(spot: &Spot) -> Pose {
        Pose { angle: spot.degrees.to_radians(), ..Pose::at(spot.position) }
    }

    fn move_to(spot: &mut Spot, position: [f32; 2]) {
        spot.position = position;
    }

    fn turn_to(spot: &mut Spot, angle: f32) {
        spot.degrees = angle.to_degrees().round();
    }

    fn figures(&self, world: &World, entity: Entity) -> Vec<Figure> {
        let Some(tower) = world.get::<Tower>(entity) else { return Vec::new() };
        vec![
            Figure::disc(tower.range, Color32::from_white_alpha(8)).decorative(),
            Figure::rectangle([2.0, 1.0], Color32::LIGHT_BLUE).layer(1),
        ]
    }
}

fn main() -> eframe::Result {
    let level = std::env::args().nth(1).unwrap_or("levels/1.ron".to_owned());
    let mut editor = LevelEditor::new(level, ReadOptions::new(), Towers);
    let mut options = eframe::NativeOptions::default();
    options.viewport.inner_size = Some([1280.0, 800.0].into());
    eframe::run_ui_native("Towers", options, move |ui, _| editor.show(ui))
}
// ANCHOR_END: main
