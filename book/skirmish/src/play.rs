//! The `play` command: load, simulate, save, verify and draw.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::io::{self, Write, stdout};
use std::path::{Path, PathBuf};

use glam::Vec3Swizzles;
use vixen_ecs::prelude::*;
use vixen_scene::{Recording, Scene};

use crate::actors::{Brain, Health, Velocity};
use crate::collision::CollisionIndex;
use crate::game::Game;
use crate::level::{Light, Transform};
use crate::systems::Screen;
use crate::watch::Watcher;
use crate::{assets, svg};

const OUT: &str = "out";
const FRAMES: u32 = 900;
const RECORDED_BYTES: usize = 256 << 20;

/// The arguments of `play`.
#[derive(clap::Args)]
pub struct PlayOptions {
    /// The level, as text or binary; without one, the game's own
    file: Option<PathBuf>,
    /// The folder for the saved game and the picture
    #[arg(long, value_name = "DIR", default_value = OUT)]
    out: PathBuf,
    /// How many frames to play, at 30 a second [default: 900, or no end with --watch]
    #[arg(long)]
    frames: Option<u32>,
    /// Play in real time, and apply each save of the level or of a prefab to the match
    #[arg(long, requires = "file")]
    watch: bool,
    /// Write a recording of the last frames, for `trace` and `desync`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Default for PlayOptions {
    fn default() -> Self {
        Self { file: None, out: OUT.into(), frames: None, watch: false, record: None }
    }
}

impl PlayOptions {
    /// It is never that of the file which is being played.
    fn save_path(&self) -> PathBuf {
        let usual = self.out.join("saved.ron");
        let played = self.file.as_ref();
        let played = played.and_then(|file| fs::canonicalize(file).ok());
        let is_played = fs::canonicalize(&usual).is_ok_and(|it| Some(it) == played);
        if is_played { self.out.join("saved-again.ron") } else { usual }
    }
}

/// Plays a level, saying what happens.
pub fn play(options: &PlayOptions) -> Result<(), Box<dyn Error>> {
    if let Some(file) = &options.record {
        expect_no_other_work(file)?;
    }
    let (mut watcher, scene) = match &options.file {
        Some(file) if options.watch => Watcher::open(file).map(|(it, scene)| (Some(it), scene))?,
        Some(file) => (None, Scene::read(file)?),
        None => (None, assets::courtyard()),
    };
    let mut game = Game::new(&scene);
    game.recording = options.record.as_ref().map(|_| Recording::new(RECORDED_BYTES));
    if let Some(file) = &options.file {
        game.arm_from_beside(file)?;
    }
    let intensity: f64 = game
        .world
        .query::<&Light>()
        .iter()
        .fold(0.0, |sum, light| sum + f64::from(light.intensity));
    writeln!(
        stdout(),
        "loaded {} entities: {} collision boxes, and {} lights whose intensities sum to {intensity}",
        scene.len(),
        game.world.resource::<CollisionIndex>()?.count(),
        game.world.query::<&Light>().count(),
    )?;

    let veterans = game.world.query::<&Brain>().count();
    game.show(Screen::Battle)?;
    let bots = game.world.query::<Entity>().filtered::<With<Brain>>();
    writeln!(stdout(), "spawned {} bots", bots.count() - veterans)?;
    if let Some(bot) = bots.iter().nth(veterans) {
        let scratch = game.world.spawn(());
        game.world.add::<Health>(scratch)?;
        show::<Velocity>(&game.world, bot, "add::<Velocity>")?;
        show::<Health>(&game.world, scratch, "add::<Health>")?;
        show::<Health>(&game.world, bot, "add_default::<Health>")?;
        game.world.despawn(scratch)?;
    }

    let mut trails = BTreeMap::<_, Vec<_>>::new();
    let frames = options.frames.unwrap_or(if options.watch { u32::MAX } else { FRAMES });
    for frame in 0..frames {
        if let Some(watcher) = &mut watcher {
            watcher.before_frame(frame, &mut game)?;
        }
        game.step()?;
        for (bot, brain, transform) in game.world.query::<(Entity, &Brain, &Transform)>() {
            trails.entry((brain.team, bot)).or_default().push(transform.position.xz());
        }
    }
    game.time().set_paused(true);
    writeln!(stdout(), "played {frames} frames, and paused")?;
    for (brain, health) in
        trails.keys().filter_map(|&(_, bot)| game.world.query::<(&Brain, &Health)>().get(bot))
    {
        writeln!(
            stdout(),
            "  team {}: score {}, health {:.0}",
            brain.team,
            brain.score,
            health.current
        )?;
    }

    let unwritable = |error| format!("cannot write into {}: {error}", options.out.display());
    fs::create_dir_all(&options.out).map_err(unwritable)?;
    save_and_verify(&game, &options.save_path())?;
    let picture = options.out.join("level.svg");
    fs::write(&picture, svg::draw(&game.world, &trails)).map_err(unwritable)?;
    writeln!(stdout(), "drew {}", picture.display())?;
    if let Some((recording, file)) = game.recording.as_ref().zip(options.record.as_ref()) {
        let unwritable = |error| format!("cannot write {}: {error}", file.display());
        fs::write(file, recording.to_bytes()?).map_err(unwritable)?;
        writeln!(stdout(), "recorded {} frames to {}", recording.frames().len(), file.display())?;
    }
    Ok(())
}

/// `play --record level.ron` must not replace the level.
fn expect_no_other_work(file: &Path) -> Result<(), String> {
    if fs::read(file).is_ok_and(|old| !old.is_empty() && !Recording::is_recording(&old)) {
        let file = file.display();
        return Err(format!("{file} is no recording, and would be lost; name another file"));
    }
    Ok(())
}

fn show<T: Component + std::fmt::Debug>(
    world: &World,
    entity: Entity,
    call: &str,
) -> io::Result<()> {
    world.get::<T>(entity).map_or(Ok(()), |value| writeln!(stdout(), "  {call:<21} gave {value:?}"))
}

fn save_and_verify(game: &Game, path: &Path) -> Result<(), Box<dyn Error>> {
    let saved = Scene::capture_game(&game.world)?;
    saved.write(path)?;

    let loaded = Game::new(&Scene::read(path)?);
    if Scene::capture_game(&loaded.world)? != saved {
        return Err(format!("{} did not load back the same", path.display()).into());
    }
    writeln!(
        stdout(),
        "saved {} entities to {}, and they load back the same",
        saved.len(),
        path.display()
    )?;
    Ok(())
}
