//! Setting a match up, and stepping it.

use std::path::Path;
use std::time::Duration;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{RunError, Time};
use vixen_scene::{Recording, Reloaded, Scene, SceneError, SceneInstance};

use crate::combat::ShotPrefab;
use crate::dice::Dice;
use crate::systems::{self, Match, STEPS_PER_SECOND, Screen};
use crate::{assets, collision, transforms};

pub(crate) const STEP: Duration = Duration::from_secs(1).checked_div(STEPS_PER_SECOND).unwrap();

/// A world with the game's hooks, and nothing in it.
pub fn new_world() -> World {
    let mut world = World::new();
    transforms::install(&mut world);
    collision::install(&mut world);
    world
}

/// A level that is being played.
pub struct Game {
    /// The level and everything in it.
    pub world: World,
    /// The root of the level.
    pub level: Entity,
    /// If there is one, it gets each frame.
    pub recording: Option<Recording>,
    instance: SceneInstance,
    schedule: Schedule,
}

impl Game {
    // ANCHOR: new
    /// Loads a level or a saved game.
    pub fn new(scene: &Scene) -> Self {
        let mut world = new_world();
        // A saved game replaces these.
        world.insert_resource(Screen::Menu);
        world.insert_resource(Time::new());
        world.insert_resource(Match::zeroed());
        world.insert_resource(Dice::zeroed());
        let instance = scene.spawn(&mut world);
        let level = instance.root();
        world.insert_resource(ShotPrefab(assets::shot()));
        world.resource_mut::<Match>().expect("it was inserted above").level = level;
        Self { world, level, recording: None, instance, schedule: systems::frame() }
    }
    // ANCHOR_END: new

    /// Has the bots fire another prefab from now on.
    pub fn arm(&mut self, shot: Scene) -> Result<(), SceneError> {
        // A scene that is no prefab is refused here, and not in the middle of a frame.
        shot.instantiate(&mut World::new(), ())?;
        self.world.insert_resource(ShotPrefab(shot));
        Ok(())
    }

    /// Arms the bots with the shot that lies beside the level at `path`, if one does.
    pub fn arm_from_beside(&mut self, path: &Path) -> Result<(), SceneError> {
        let shot = path.with_file_name(assets::SHOT);
        if shot.exists() { self.arm(Scene::read(shot)?) } else { Ok(()) }
    }

    // ANCHOR: reload
    /// Applies a new version of the level to the match.
    pub fn reload(&mut self, scene: &Scene) -> Result<Reloaded, SceneError> {
        let reloaded = self.instance.reload(&mut self.world, scene)?;
        // What lies under a transform that has changed must move with it.
        _ = self.world.mark_dirty(self.level);
        Ok(reloaded)
    }
    // ANCHOR_END: reload

    // ANCHOR: loop
    /// Goes to a screen, and lets the clock run.
    pub fn show(&mut self, screen: Screen) -> Result<(), RunError> {
        self.world.insert_resource(screen);
        self.time().set_paused(false);
        self.advance(Duration::ZERO)
    }

    /// Plays a frame that comes so long after the last.
    pub fn advance(&mut self, elapsed: Duration) -> Result<(), RunError> {
        self.time().advance(elapsed);
        let Some(recording) = &mut self.recording else {
            return self.schedule.run(&mut self.world);
        };
        let frame = recording.frames().next_back().map_or(0, |last| last + 1);
        recording.run(frame, &mut self.schedule, &mut self.world)
    }

    /// The game's clock, which has the pause.
    pub fn time(&mut self) -> &mut Time {
        self.world.resource_mut().expect("nothing removes it")
    }
    // ANCHOR_END: loop

    /// Plays a frame of just one step.
    pub fn step(&mut self) -> Result<(), RunError> {
        self.advance(STEP)
    }
}
