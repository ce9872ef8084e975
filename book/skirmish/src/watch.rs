//! Playing in real time, while the files are being edited.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;
use std::{fs, thread};

use vixen_scene::{Loader, Scene, SceneError};

use crate::assets::SHOT;
use crate::game::{Game, STEP};

const FRAMES_BETWEEN_POLLS: u32 = 5;

/// The files of a match.
pub(crate) struct Watcher {
    loader: Loader,
    level: String,
    next_frame: Instant,
}

impl Watcher {
    /// Returns it with the level. The level's prefabs may lie anywhere, as they may without a watch.
    pub(crate) fn open(file: &Path) -> Result<(Self, Scene), Box<dyn Error>> {
        let file = fs::canonicalize(file)
            .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        let top_folder = file.ancestors().last().unwrap_or(&file);
        let relative =
            |path: &Path| path.strip_prefix(top_folder).map(|it| it.to_string_lossy().into_owned());
        let mut loader = Loader::new(top_folder);
        let level = relative(&file)?;
        let scene = loader.load(&level)?;
        // This only has the loader watch the file, which need not exist yet.
        _ = loader.load(&relative(&file.with_file_name(SHOT))?);
        Ok((Self { loader, level, next_frame: Instant::now() }, scene))
    }

    /// Waits until it is time for a frame, and applies what has been saved.
    pub(crate) fn before_frame(&mut self, frame: u32, game: &mut Game) -> io::Result<()> {
        thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
        self.next_frame = self.next_frame.max(Instant::now()) + STEP;
        if frame.is_multiple_of(FRAMES_BETWEEN_POLLS) {
            self.poll(game)?;
        }
        Ok(())
    }

    // ANCHOR: poll
    fn poll(&mut self, game: &mut Game) -> io::Result<()> {
        for path in self.loader.changed() {
            match self.apply(&path, game) {
                Ok(()) => writeln!(io::stdout(), "reloaded {path}")?,
                Err(error) => eprintln!("{error}\n\nplaying on with the last version that loaded"),
            }
        }
        Ok(())
    }

    fn apply(&mut self, path: &str, game: &mut Game) -> Result<(), SceneError> {
        let scene = self.loader.load(path)?;
        if path == self.level {
            game.reload(&scene)?.conflicts().iter().for_each(|conflict| eprintln!("{conflict}"));
            return Ok(());
        }
        game.arm(scene)
    }
    // ANCHOR_END: poll
}
