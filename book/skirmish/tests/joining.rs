//! A player who joins late gets the match as bytes, and plays on in step with the host.

use std::error::Error;
use std::process::Command;
use std::{env, fs};

use skirmish::assets;
use skirmish::game::Game;
use skirmish::systems::Screen;
use vixen_ecs::Snapshot;
use vixen_scene::{SceneError, SnapshotBytes};

const FRAMES_BEFORE: usize = 300;
const FRAMES_AFTER: usize = 600;
const FOLDER: &str = "SKIRMISH_JOIN_FOLDER";

// ANCHOR: join
fn invite(host: &Game) -> Result<Vec<u8>, SceneError> {
    host.world.snapshot().to_bytes()
}

fn join(bytes: &[u8]) -> Result<Game, SceneError> {
    // The guest has the same hooks, systems and plain resources as the host.
    let mut guest = Game::new(&assets::courtyard());
    guest.world.clear(); // so that the hooks take its own level out of their index
    guest.world.restore(&Snapshot::from_bytes(bytes)?);
    Ok(guest)
}
// ANCHOR_END: join

fn play(game: &mut Game, frames: usize) -> Vec<String> {
    let frame = |_| {
        game.step().unwrap();
        format!("{:016x}", game.world.checksum())
    };
    (0..frames).map(frame).collect()
}

/// The test starts itself again as the guest, which finds the folder in its environment.
#[test]
fn a_second_process_joins_at_frame_300() -> Result<(), Box<dyn Error>> {
    if let Ok(folder) = env::var(FOLDER) {
        let mut guest = join(&fs::read(format!("{folder}/match"))?)?;
        fs::write(format!("{folder}/checksums"), play(&mut guest, FRAMES_AFTER).join("\n"))?;
        return Ok(());
    }

    let mut host = Game::new(&assets::courtyard());
    host.show(Screen::Battle)?;
    play(&mut host, FRAMES_BEFORE);
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("match"), invite(&host)?)?;

    let guest = Command::new(env::current_exe()?).env(FOLDER, folder.path()).output()?;
    assert!(guest.status.success(), "{}", String::from_utf8_lossy(&guest.stdout));
    let checksums = fs::read_to_string(folder.path().join("checksums"))?;
    assert_eq!(Vec::from_iter(checksums.lines()), play(&mut host, FRAMES_AFTER));
    Ok(())
}
