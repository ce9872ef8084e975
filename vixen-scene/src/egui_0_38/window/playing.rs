//! Playing the level that is shown.

use std::time::Duration;

use egui::{CentralPanel, Panel, Ui};
use vixen_ecs::{Entity, Schedule, Time, World};

use super::page::Open;
use super::{DETAILS_WIDTH, LevelEditor, LevelView, TREE_WIDTH};
use crate::SceneFile;
use crate::egui_0_38::play::Play;
use crate::egui_0_38::{Inspector, above};

pub(super) enum Playing {
    /// It runs and draws the match itself.
    InTheView,
    InTheEditor(Box<Match>),
}

pub(super) struct Match {
    world: World,
    schedule: Schedule,
    inspector: Inspector,
}

impl Match {
    /// `text` is that of `level`, with its unsaved edits.
    fn new((mut world, schedule): (World, Schedule), level: &Open, text: SceneFile) -> Self {
        let mut inspector = Inspector::new(Entity::NONE);
        inspector.session.place_as(&level.inspector.session);
        inspector.play = Some(Play::new(Some(text)));
        above::copy_camera(&level.world, &mut world);
        Self { world, schedule, inspector }
    }

    /// Plays a frame if one is due, and draws all that lies below the tabs.
    pub(super) fn show(&mut self, ui: &mut Ui, view: &mut impl LevelView) {
        let Self { world, schedule, inspector } = self;
        let give_inputs = |world: &mut World| {
            if let Ok(time) = world.resource_mut::<Time>() {
                let seconds = ui.input(|input| input.stable_dt);
                time.advance(Duration::try_from_secs_f32(seconds).unwrap_or_default());
            }
            view.give_inputs(world, ui.ctx());
        };
        // The inspector shows a failure.
        _ = inspector.run(schedule, world, give_inputs);
        Panel::top("vixen toolbar").show(ui, |ui| inspector.show_toolbar(ui, world));
        Panel::bottom("vixen timeline").show(ui, |ui| inspector.show_timeline(ui, world));
        Panel::left("vixen tree")
            .default_size(TREE_WIDTH)
            .show(ui, |ui| inspector.show_tree(ui, world));
        Panel::right("vixen details")
            .min_size(DETAILS_WIDTH)
            .show(ui, |ui| inspector.show_details(ui, world));
        CentralPanel::no_frame().show(ui, |ui| view.show(ui, world, inspector));
    }
}

impl<V: LevelView> LevelEditor<V> {
    pub(super) fn play(&mut self) {
        let Some(open) = self.pages[self.shown].opened_mut() else { return };
        let (text, level) = match open.level().as_if_saved(&open.world) {
            Ok(saved) => saved,
            Err(error) => return open.status.fail(error),
        };
        match self.view.new_match(&level, open.level().path()) {
            Ok(Some(game)) => {
                self.playing = Some(Playing::InTheEditor(Box::new(Match::new(game, open, text))));
            }
            Ok(None) => self.playing = Some(Playing::InTheView),
            Err(error) => open.status.fail(error),
        }
    }

    pub(super) fn stop(&mut self) {
        if self.playing.take().is_some() {
            self.view.stop();
        }
    }
}
