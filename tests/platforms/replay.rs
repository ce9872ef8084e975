//! Loads prefabs, plays the sample game, rolls back and saves, and prints every checksum and every
//! saved byte. Then it hosts a match, or joins that one from its snapshot bytes, and prints those
//! checksums too. `.ci/platforms` compares what a native host and a guest under node print.

use std::error::Error;
use std::fmt::Write;
use std::io;

use skirmish::assets;
use skirmish::game::Game;
use skirmish::systems::Screen;
use vixen_ecs::prelude::*;
use vixen_platforms as _;
use vixen_scene::{Loader, Scene, SnapshotBytes};

type Outcome<T> = Result<T, Box<dyn Error>>;

const ROUNDS: usize = 30;
const FRAMES_IN_A_ROUND: usize = 20;
const ROUNDS_BEFORE_JOINING: usize = 15;

fn loader() -> Loader {
    let files = assets::FILES.into_iter().chain([("oddities.ron", include_str!("oddities.ron"))]);
    Loader::from_fn(move |wanted| {
        let file = files.clone().find(|(path, _)| *path == wanted);
        file.map(|(_, text)| text.into()).ok_or(io::ErrorKind::NotFound.into())
    })
}

/// Returns the checksum of each frame.
fn play_a_round(game: &mut Game) -> Outcome<Vec<u64>> {
    let frame = |_| game.step().map(|()| game.world.checksum());
    Ok((0..FRAMES_IN_A_ROUND).map(frame).collect::<Result<_, _>>()?)
}

fn new_game() -> Outcome<Game> {
    let mut loader = loader();
    let mut game = Game::new(&loader.load("courtyard.ron")?);
    loader.load("oddities.ron")?.spawn(&mut game.world);
    game.show(Screen::Battle)?;
    Ok(game)
}

fn host() -> Outcome<Game> {
    let mut game = new_game()?;
    for _ in 0..ROUNDS_BEFORE_JOINING {
        play_a_round(&mut game)?;
    }
    Ok(game)
}

fn join(bytes: &[u8]) -> Outcome<Game> {
    let mut game = Game::new(&assets::courtyard());
    game.world.clear();
    game.world.restore(&Snapshot::from_bytes(bytes)?);
    Ok(game)
}

/// `shared` is the host's match, or the guest's.
fn replay(mut shared: Game) -> Outcome<String> {
    let mut game = new_game()?;
    let mut out = String::new();
    writeln!(out, "{:?}", Vec::from_iter(vixen_ecs::registry().iter().map(ComponentInfo::name)))?;

    for _ in 0..ROUNDS {
        let snapshot = game.world.snapshot();
        let checksums = play_a_round(&mut game)?;
        game.world.restore(&snapshot);
        assert_eq!(play_a_round(&mut game)?, checksums);
        writeln!(out, "{checksums:x?}")?;
    }

    let save = Scene::capture_game(&game.world)?;
    let (text, bytes) = (save.to_ron(), save.to_bytes());
    writeln!(out, "{text}{bytes:02x?}")?;
    for saved in [Scene::from_ron(&text)?, Scene::from_bytes(&bytes)?] {
        writeln!(out, "{:x?}", play_a_round(&mut Game::new(&saved))?)?;
    }

    writeln!(out, "{:02x?}", host()?.world.snapshot().to_bytes()?)?;
    for _ in 0..ROUNDS {
        writeln!(out, "{:x?}", play_a_round(&mut shared)?)?;
    }
    Ok(out)
}

#[cfg(not(target_family = "wasm"))]
fn main() -> Outcome<()> {
    let shared = match Vec::from_iter(std::env::args().skip(1)).as_slice() {
        [role, path] if role == "host" => {
            let game = host()?;
            std::fs::write(path, game.world.snapshot().to_bytes()?)?;
            game
        }
        [role, path] if role == "join" => join(&std::fs::read(path)?)?,
        _ => return Err("expected `host FILE` or `join FILE`".into()),
    };
    print!("{}", replay(shared)?);
    Ok(())
}

#[cfg(target_family = "wasm")]
fn main() -> Outcome<()> {
    #[allow(unsafe_code)]
    #[link(wasm_import_module = "host")]
    // SAFETY: `node.mjs` gives these signatures, and only reads the module's memory.
    unsafe extern "C" {
        safe fn print(start: *const u8, len: usize);
        safe fn snapshot_len() -> usize;
        safe fn snapshot_byte(index: usize) -> u8;
    }
    let say = |text: &str| print(text.as_ptr(), text.len());
    std::panic::set_hook(Box::new(move |panic| say(&panic.to_string())));

    // A schedule sees two threads, as with web workers. The second never starts, so this one does it all.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).use_current_thread();
    let _pool = pool.spawn_handler(|_| Ok(())).build()?;
    assert_eq!(rayon::current_num_threads(), 2);
    let bytes = Vec::from_iter((0..snapshot_len()).map(|index| snapshot_byte(index)));
    let printed = join(&bytes).and_then(replay);
    say(&printed.inspect_err(|error| say(&error.to_string()))?);
    Ok(())
}
