//! The command line of the sample game.

use std::error::Error;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use skirmish::play::PlayOptions;
use vixen_scene::cli::SceneCommand;

/// Bots fight over a flag. With no command, they do so in the game's own level.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

// ANCHOR: command
#[derive(Subcommand)]
enum Command {
    /// Play a level, save the result and draw it
    Play(PlayOptions),
    /// Open a level in the editor (needs `--features editor`)
    Edit { file: PathBuf },
    /// Play a level for clients to watch
    #[cfg(feature = "net")]
    Serve(skirmish::network::ServeOptions),
    /// Watch the match of a server
    #[cfg(feature = "net")]
    Join(skirmish::network::JoinOptions),
    #[command(flatten)]
    Scene(SceneCommand),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Some(Command::Scene(command)) => return command.run(),
        Some(Command::Play(options)) => skirmish::play::play(&options),
        Some(Command::Edit { file }) => edit(file),
        #[cfg(feature = "net")]
        Some(Command::Serve(options)) => skirmish::network::serve(&options),
        #[cfg(feature = "net")]
        Some(Command::Join(options)) => skirmish::network::join(&options),
        None => skirmish::play::play(&PlayOptions::default()),
    };
    // ANCHOR_END: command
    match result {
        Ok(()) => return ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has seen enough.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) =>
        {
            return ExitCode::SUCCESS;
        }
        Err(error) if error.is::<vixen_scene::SceneError>() => eprintln!("{error}"),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

#[cfg(feature = "editor")]
fn edit(file: PathBuf) -> Result<(), Box<dyn Error>> {
    skirmish::editor::open_window(file)
}

#[cfg(not(feature = "editor"))]
fn edit(file: PathBuf) -> Result<(), Box<dyn Error>> {
    let command = format!("cargo run --release --features editor -- edit {}", file.display());
    Err(format!("this build has no editor; run `{command}`").into())
}
