//! Setting a match up, and stepping it.

use std::path::Path;

use bytemuck::Zeroable;
use glam::Vec3;
use vixen_ecs::prelude::*;
use vixen_ecs::{Error, RunError};
use vixen_scene::{Reloaded, Scene, SceneError, SceneInstance};

use crate::actors::{Ammo, Bot, Brain, Flag, Health, Slot, Velocity};
use crate::combat::ShotPrefab;
use crate::dice::Dice;
use crate::level::{SpawnPoint, Transform};
use crate::systems::{self, Match};
use crate::transforms::WorldTransform;
use crate::{assets, collision, transforms};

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
    instance: SceneInstance,
    schedule: Schedule,
}

impl Game {
    // ANCHOR: new
    /// Loads a level or a saved game.
    pub fn new(scene: &Scene) -> Self {
        let mut world = new_world();
        // A saved game replaces these two.
        world.insert_resource(Match::zeroed());
        world.insert_resource(Dice::zeroed());
        let instance = scene.spawn(&mut world);
        let level = instance.root();
        world.insert_resource(ShotPrefab(assets::shot()));
        world.resource_mut::<Match>().expect("it was inserted above").level = level;
        Self { world, level, instance, schedule: systems::schedule() }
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

    /// Puts a bot on each spawn point and a flag between them, and returns the bots.
    /// A saved game has these already, and gets no more.
    pub fn populate(&mut self) -> Result<Vec<Handle<Bot>>, Error> {
        let points = self.world.query::<(&SpawnPoint, &WorldTransform)>();
        let mut points: Vec<_> =
            points.iter().map(|(point, at)| (point.index, at.0.position)).collect();
        if points.is_empty() || self.world.query::<&Brain>().count() > 0 {
            return Ok(Vec::new());
        }
        points.sort_by_key(|&(team, _)| team);
        let bots = points
            .iter()
            .map(|&(team, home)| self.spawn_bot(team, home))
            .collect::<Result<Vec<_>, _>>()?;
        for (&bot, &rival) in bots.iter().zip(bots.iter().cycle().skip(1)) {
            self.world.view_mut(bot)?.get_mut::<Brain>().rival = rival;
        }
        let base =
            (points.iter().map(|(_, home)| home).sum::<Vec3>() / points.len() as f32).with_y(0.0);
        let flag = self.world.spawn((Transform::at(base), Flag { base }));
        self.world.set_parent(flag, self.level)?;
        Ok(bots)
    }

    // ANCHOR: spawn_bot
    fn spawn_bot(&mut self, team: u32, home: Vec3) -> Result<Handle<Bot>, Error> {
        let world = &mut self.world;
        let brain = Brain { team, home, rival: Handle::NONE, score: 0, detour: 0 };
        let bot = world.spawn_kind::<Bot>((Transform::at(home), brain));
        let entity = bot.entity();
        world.add::<Velocity>(entity)?; // zeroes: it stands still
        world.add_default::<Health>(entity)?; // the declared default: 100 of 100
        world.isotopes_mut::<Ammo>().add_default(entity, Slot::Primary)?;
        world.isotopes_mut().insert(entity, Slot::Sidearm, Ammo { rounds: 8 })?;
        world.set_parent(entity, self.level)?;
        Ok(bot)
    }
    // ANCHOR_END: spawn_bot

    /// Plays one frame.
    pub fn step(&mut self) -> Result<(), RunError> {
        self.schedule.run(&mut self.world)
    }
}
